"""A model's answers on test rows, beside the truth: what metrics measure."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fairtwin.data.arrays import Floats, Ints
from fairtwin.data.groups import Groups

if TYPE_CHECKING:
    from fairtwin.data.dataset import Dataset
    from fairtwin.models import Prediction


@dataclass(frozen=True, eq=False)
class Outcome:
    """Labels and predictions are places among the classes; of two, 1 is favourable. A prediction of -1 abstains."""

    labels: Ints
    predicted: Ints
    probabilities: Floats | None
    groups: Groups
    weights: Floats
    classes: int

    @classmethod
    def of(cls, test: Dataset, prediction: Prediction) -> Outcome:
        return cls(
            test.labels, prediction.labels, prediction.probabilities, test.groups, test.weights, len(test.classes)
        )

    @cached_property
    def counts(self) -> Floats:
        """The weight of rows by group, label and prediction. The last prediction is to abstain."""
        shape = (len(self.groups), self.classes, self.classes + 1)
        cells = np.ravel_multi_index((self.groups.codes, self.labels, self.predicted % shape[2]), shape)
        return np.bincount(cells, self.weights, int(np.prod(shape))).reshape(shape).astype(np.float64)
