"""A fitted method, with all that it needs to answer for a user's new rows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairtwin.components import Classifier
from fairtwin.context import Context, check_suits
from fairtwin.data.dataset import Dataset
from fairtwin.data.groups import Groups
from fairtwin.data.images import Images
from fairtwin.errors import InputError
from fairtwin.learning import train
from fairtwin.method import Method, spell
from fairtwin.models import ABSTAIN, Model, Prediction
from fairtwin.rates import ratio
from fairtwin.tables import Recipe
from fairtwin.tables.spelling import counted, listed

OVERALL, UNKNOWN = "(all)", "(unknown)"


def default_classifier(data: Dataset) -> str:
    return "logistic" if isinstance(data.features, Images) else "boosting"


@dataclass(frozen=True, eq=False)
class Predictor:
    """What a stored model holds. Its fields are part of the stored format."""

    recipe: Recipe
    model: Model
    method: str
    classifier: str
    needs_groups: bool
    abstains: bool
    has_probabilities: bool
    image_size: int | None
    """The side of the training images, or None for a table."""
    python: dict[str, Any] = field(default_factory=dict)
    """What a `FairClassifier` needs besides, to come back as it was."""

    @classmethod
    def fit(cls, data: Dataset, method: Method, classifier: Classifier, context: Context) -> Predictor:
        if data.about.recipe is None:
            raise InputError(f"the dataset {data.about.name} does not say how to read new rows, so it gives no model")
        for component in (*method.steps, classifier):
            check_suits(component, data)  # before a generator is trained for nothing
        model, first = train(data, method, classifier, context), data.take(np.arange(1))
        return cls(
            data.about.recipe,
            model,
            str(method),
            spell(classifier),
            method.needs_groups or data.keeps_protected,
            method.abstains,
            model.predict(first.features, first.groups if method.needs_groups else None).probabilities is not None,
            data.features.size if isinstance(data.features, Images) else None,
        )

    @property
    def attributes(self) -> list[str]:
        return [attribute.name for attribute in self.recipe.protected]

    @property
    def _group_reader(self) -> str:
        """What needs the groups: the classifier if they are among its features, and otherwise the method."""
        is_feature = any(column.name in self.attributes for column in self.recipe.columns)
        return self.classifier if is_feature else self.method

    def cautions(self) -> list[str]:
        """How using this model differs from using an ordinary one."""
        reader = self._group_reader
        needs = f"{reader} needs each row's {listed(self.attributes)} to predict, and treats the groups apart."
        abstains = f"{self.method} abstains: some rows get no prediction."
        return [needs] * self.needs_groups + [abstains] * self.abstains

    def predict(self, frame: pd.DataFrame, name: str, images: Images | None = None) -> tuple[Prediction, list[str]]:
        """The answers for the table's rows or for their images, and notes on them. An abstention has NaN chances."""
        if (images is None) != (self.image_size is None):
            form = "tables" if self.image_size is None else "images"
            raise InputError(f"this model was fitted on {form}, so it predicts only for {form}")
        reader = self._group_reader
        groups = self.groups(frame, name, f"{reader} needs each row's group") if self.needs_groups else None
        features = self.recipe.features(frame, name) if images is None else replace(images, size=self.image_size or 0)
        prediction = self.model.predict(features, groups)
        if prediction.probabilities is not None:
            answered = (prediction.labels != ABSTAIN)[:, None]
            prediction = Prediction(prediction.labels, np.where(answered, prediction.probabilities, np.nan))
        notes = []
        if groups is not None and (unknown := int(np.count_nonzero(groups.codes < 0))):
            notes.append(f"The group of {counted(unknown)} is missing or new, so {reader} has no rule made for it.")
        if isinstance(features, pd.DataFrame) and (blank := int(features.isna().all(axis=1).sum())):
            notes.append(f"Every feature is missing in {counted(blank)}, so the prediction there rests on nothing.")
        return prediction, notes

    def groups(self, frame: pd.DataFrame, name: str, why: str) -> Groups:
        try:
            return self.recipe.groups(frame, name)
        except InputError as error:
            raise InputError(f"{why}: {error}") from None

    def coverage(self, prediction: Prediction, groups: Groups) -> pd.DataFrame:
        """The number of rows and the share of them that got an answer: overall, then for each group."""
        places, answered = groups.codes % (len(groups) + 1), prediction.labels != ABSTAIN
        rows, kept = (np.bincount(places, weights, len(groups) + 1) for weights in (None, answered))
        rows, kept = np.append(rows.sum(), rows), np.append(kept.sum(), kept)
        table = pd.DataFrame(
            {"rows": rows, "coverage": ratio(kept.astype(float), rows.astype(float))},
            pd.Index([OVERALL, *groups.names, UNKNOWN], name="group"),
        )
        return table if rows[-1] else table[:-1]
