"""A model's answers on test rows, beside the truth: what metrics measure."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fairtwin.data.arrays import Floats, Ints, Mask
from fairtwin.data.groups import Groups
from fairtwin.rates import Confusion

if TYPE_CHECKING:
    from fairtwin.data.dataset import Dataset
    from fairtwin.models import Prediction
    from fairtwin.statistics.bootstrap import Bootstrap


@dataclass(frozen=True, eq=False)
class Outcome:
    """Labels and predictions are places among the classes; of two, 1 is favourable. A prediction of -1 abstains."""

    labels: Ints
    predicted: Ints
    probabilities: Floats | None
    groups: Groups
    weights: Floats
    classes: int
    bootstrap: Bootstrap | None = None
    """Given only to a `BatchMetric`. `counts`, `confusion` and `total` then have a first axis of samples."""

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
        if self.bootstrap:
            return self.bootstrap.totals(self.weights, cells, int(np.prod(shape))).reshape(-1, *shape)
        return np.bincount(cells, self.weights, int(np.prod(shape))).reshape(shape).astype(np.float64)

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.counts)

    def total(self, values: Floats | Mask) -> Floats:
        """The weighted sum of a value for each row."""
        weighted = self.weights * values
        return self.bootstrap.totals(weighted)[:, 0] if self.bootstrap else np.asarray(weighted.sum())

    def take(self, rows: Ints) -> Outcome:
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        groups, weights = self.groups.take(rows), self.weights[rows]
        return Outcome(self.labels[rows], self.predicted[rows], probabilities, groups, weights, self.classes)
