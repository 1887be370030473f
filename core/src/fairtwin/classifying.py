"""Fits a scikit-learn classifier to a dataset, and consults it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from fairtwin.adapters import EstimatorClassifier
from fairtwin.components import Classifier, Encoding
from fairtwin.context import Context, check_suits
from fairtwin.data.arrays import Matrix
from fairtwin.data.dataset import Dataset
from fairtwin.data.features import Features
from fairtwin.data.groups import Groups
from fairtwin.errors import InputError, did_you_mean
from fairtwin.holding_out import holding_out, last_step
from fairtwin.models import Model, Prediction
from fairtwin.own_columns import OwnColumns, OwnColumnsClassifier, reads_columns


@dataclass(frozen=True)
class Inputs:
    """Turns rows into what the estimator takes."""

    encoding: Encoding
    takes_sparse: bool

    def of(self, features: Features) -> Matrix:
        matrix = self.encoding.encode(features)
        return matrix.toarray() if sparse.issparse(matrix) and not self.takes_sparse else matrix


@dataclass(frozen=True)
class ClassifierModel(Model):
    inputs: Inputs
    estimator: Any
    classes: int
    own_rule: bool
    """Whether the estimator may predict other than its likeliest class."""

    def predict(self, features: Features, groups: Groups | None = None) -> Prediction:
        matrix = self.inputs.of(features)
        if hasattr(self.estimator, "predict_proba"):
            shares = self.estimator.predict_proba(matrix)
        elif hasattr(self.estimator, "decision_function"):
            # Margins on the scale of probabilities: right in order and in sign, but not calibrated.
            margins = self.estimator.decision_function(matrix)
            shares = special.softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)
        else:
            return Prediction(np.asarray(self.estimator.predict(matrix), np.intp))
        probabilities = np.zeros((len(features), self.classes))
        probabilities[:, self.estimator.classes_] = shares  # a rare class may be absent from training
        labels = self.estimator.predict(matrix) if self.own_rule else probabilities.argmax(axis=1)
        return Prediction(np.asarray(labels, np.intp), probabilities)


@dataclass(frozen=True)
class ClassifierLearner:
    classifier: Classifier
    inputs: Inputs
    context: Context

    @classmethod
    def of(cls, classifier: Classifier, data: Dataset, context: Context) -> ClassifierLearner:
        """Fit the encoder to the real rows; every later fit shares it."""
        check_suits(classifier, data)
        encoding = _encoding(classifier, data.real().features, context)
        takes_sparse = get_tags(classifier.build(0)).input_tags.sparse
        return cls(classifier, Inputs(encoding, takes_sparse), context.of(classifier))

    def fit(self, data: Dataset) -> Model:
        seed = self.context.seed
        if not data.weights.all():
            data = data.take(data.weights > 0)
        estimator = self.classifier.build(seed) if np.ptp(data.labels) else DummyClassifier()
        _recode_class_weights(estimator, data.classes)
        last, prefix = last_step(estimator)
        if not (self.classifier.capabilities.weights and has_fit_parameter(last, "sample_weight")):
            data = data.resampled(seed)
        # With the caller's metadata routing on, a pipeline would refuse arguments that are addressed to a step.
        with (
            config_context(enable_metadata_routing=False),
            holding_out(estimator, data, self._encode, seed) as (data, arguments),
        ):
            if data.is_weighted:
                arguments[f"{prefix}sample_weight"] = data.weights
            estimator.fit(self._encode(data), data.labels, **arguments)
        if hasattr(last, "_sample_weight"):
            # Forests keep each training row's weight, which tells its group and label. Prediction has no use for it.
            last._sample_weight = None
        return ClassifierModel(self.inputs, estimator, len(data.classes), not self.classifier.predicts_likeliest)

    def _encode(self, data: Dataset) -> Matrix:
        return self.inputs.of(data.features)


def _encoding(classifier: Classifier, features: Features, context: Context) -> Encoding:
    if isinstance(classifier, OwnColumnsClassifier):
        columns: OwnColumns = classifier.columns
        return columns
    if isinstance(classifier, EstimatorClassifier) and isinstance(features, pd.DataFrame) and context.encoder is None:
        texts = {name: object for name, column in features.items() if column.dtype == "category"}
        if reads_columns(classifier.wrapped):
            return OwnColumns.of(features, features.astype(texts))
    return context.encoding(features, frames=classifier.capabilities.frames)


def _recode_class_weights(estimator: Any, classes: tuple[Any, ...]) -> None:
    """The estimator is shown each label's place in `classes`, while its `class_weight` names the labels themselves."""
    places = {label: place for place, label in enumerate(classes)}
    for name, weights in estimator.get_params().items():
        if name.endswith("class_weight") and isinstance(weights, dict):
            if unknown := [label for label in weights if label not in places]:
                raise InputError(f"{name} names {unknown[0]!r}, which is no label; {did_you_mean(unknown[0], classes)}")
            estimator.set_params(**{name: {places[label]: weight for label, weight in weights.items()}})
