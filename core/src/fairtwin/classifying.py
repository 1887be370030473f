"""Fits a scikit-learn classifier to a dataset, and consults it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from fairtwin.components import Classifier, Encoding
from fairtwin.context import Context, check_suits
from fairtwin.data.arrays import Matrix
from fairtwin.data.dataset import Dataset
from fairtwin.data.features import Features
from fairtwin.data.groups import Groups
from fairtwin.data.splits import split
from fairtwin.errors import InputError, Unsuited
from fairtwin.models import Model, Prediction


@dataclass(frozen=True)
class Inputs:
    """Turns rows into what the estimator takes."""

    encoding: Encoding
    takes_sparse: bool
    show_protected: bool

    def of(self, features: Features, groups: Groups | None) -> Matrix:
        matrix = self.encoding.encode(_with_protected(features, groups) if self.show_protected else features)
        return matrix.toarray() if sparse.issparse(matrix) and not self.takes_sparse else matrix


@dataclass(frozen=True)
class ClassifierModel(Model):
    inputs: Inputs
    estimator: Any
    classes: int
    own_rule: bool
    """Whether the estimator may predict other than its likeliest class."""

    def predict(self, features: Features, groups: Groups | None = None) -> Prediction:
        matrix = self.inputs.of(features, groups)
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
    def of(cls, classifier: Classifier, data: Dataset, context: Context, show_protected: bool) -> ClassifierLearner:
        """Fit the encoder to the real rows; every later fit shares it."""
        check_suits(classifier, data)
        real = data.real()
        features = _with_protected(real.features, real.groups) if show_protected else real.features
        encoding = context.encoding(features, frames=classifier.capabilities.frames)
        takes_sparse = get_tags(classifier.build(0)).input_tags.sparse
        return cls(classifier, Inputs(encoding, takes_sparse, show_protected), context.of(classifier))

    def fit(self, data: Dataset) -> Model:
        seed = self.context.seed
        if not data.weights.all():
            data = data.take(data.weights > 0)
        estimator = self.classifier.build(seed) if np.ptp(data.labels) else DummyClassifier()
        last, prefix = _last_step(estimator)
        if not (self.classifier.capabilities.weights and has_fit_parameter(last, "sample_weight")):
            data = data.resampled(seed)
        arguments = {}
        if _stops_early(last, data) and np.bincount(data.origin.source).max() > 1:
            # Its own split would put a row on one side and that row's twin or copy on the other.
            if not prefix and has_fit_parameter(last, "X_val"):
                data, held = split(data, last.validation_fraction or 0.1, seed)
                arguments = {"X_val": self.inputs.of(held.features, held.groups), "y_val": held.labels}
                arguments["sample_weight_val"] = held.weights
                last.set_params(early_stopping=True)
            else:
                last.set_params(
                    **{"early_stopping": False} if hasattr(last, "early_stopping") else {"n_iter_no_change": None}
                )
        if data.is_weighted:
            arguments[f"{prefix}sample_weight"] = data.weights
        estimator.fit(self.inputs.of(data.features, data.groups), data.labels, **arguments)
        return ClassifierModel(self.inputs, estimator, len(data.classes), not self.classifier.predicts_likeliest)


def _last_step(estimator: Any) -> tuple[Any, str]:
    """The estimator that does the classifying, and the prefix of its parameters in a pipeline."""
    if not isinstance(estimator, Pipeline):
        return estimator, ""
    name, step = estimator.steps[-1]
    last, prefix = _last_step(step)
    return last, f"{name}__{prefix}"


def _stops_early(estimator: Any, data: Dataset) -> bool:
    setting = getattr(estimator, "early_stopping", getattr(estimator, "n_iter_no_change", None))
    return len(data) > 10_000 if setting == "auto" else bool(setting)


def _with_protected(features: Features, groups: Groups | None) -> pd.DataFrame:
    if not isinstance(features, pd.DataFrame):
        raise Unsuited("only a table can show its protected attributes to the classifier")
    if groups is None:
        raise InputError("this model was shown the protected attributes, so it needs them to predict")
    return pd.concat([features.reset_index(drop=True), groups.frame()], axis=1)
