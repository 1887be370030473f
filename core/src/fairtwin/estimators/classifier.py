"""Any classifier, trained by a fairness method."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, clone, is_regressor
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fairtwin.adapters import EstimatorClassifier
from fairtwin.components import Classifier, Component, Encoder
from fairtwin.data.images import Images
from fairtwin.errors import InputError
from fairtwin.estimators.base import (
    MethodEstimator,
    parse_component,
    parse_method,
    take_options,
    warn,
    with_classifier_options,
)
from fairtwin.estimators.frames import as_frame, as_groups, as_labels, as_weights, has_names
from fairtwin.estimators.sample import NAME, Sample, flags_as_parameters, joined
from fairtwin.method import spell
from fairtwin.models import Prediction
from fairtwin.own_columns import OwnColumns, OwnColumnsClassifier, check_selections, reads_columns
from fairtwin.predictor import Predictor, default_classifier
from fairtwin.tables.columns import Quantity
from fairtwin.tables.selection import CONSTANT, EMPTY
from fairtwin.writing import check_output

OWN_COLUMNS = "passthrough"


class FairClassifier(ClassifierMixin, MethodEstimator):  # type: ignore[misc]
    """Trains a classifier by a fairness method. The classifier never sees a protected column.

    Args:
        estimator: a scikit-learn classifier, or a name such as `"logistic(C=0.1)"`. By default, `boosting`.
        method: a chain such as `"stargan+reduction"` or `"auto(goal=equal-opportunity)"`, or its components.
        protected: columns of X, such as `["sex", "age<25"]`; or else pass `sensitive_features` to `fit`.
        positive: the favourable label. It is needed only if it is not obvious and the method depends on it.
        features, drop, categorical: the only columns to learn from, those to leave out, and those that hold codes.
        encoder: an encoder's name, or `"passthrough"` to give the estimator X's own columns. By default, an estimator
            that picks columns or encodes categories by itself gets those, and any other gets a matrix.
        random_state: the seed of every step, and of the estimator if it has none.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.

    >>> X = pd.DataFrame({"income": [1, 2, 8, 9, 1, 3, 7, 9], "sex": list("ffffmmmm")})
    >>> model = FairClassifier("logistic", "reweigh", protected=["sex"]).fit(X, ["no", "no", "yes", "yes"] * 2)
    >>> model.predict(pd.DataFrame({"income": [0, 10]})).tolist()
    ['no', 'yes']
    """

    notes_: tuple[str, ...]

    # With metadata routing on, the groups arrive without being asked for.
    __metadata_request__fit: ClassVar = {"sensitive_features": True}
    __metadata_request__predict: ClassVar = {"sensitive_features": True}
    __metadata_request__predict_proba: ClassVar = {"sensitive_features": True}
    __metadata_request__score: ClassVar = {"sensitive_features": True}

    def __init__(
        self,
        estimator: Any = None,
        method: Any = "auto",
        protected: Any = None,
        *,
        positive: Any = None,
        features: Any = None,
        drop: Any = None,
        categorical: Any = None,
        encoder: Any = None,
        random_state: Any = 0,
        device: str = "auto",
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.protected = protected
        self.positive = positive
        self.features = features
        self.drop = drop
        self.categorical = categorical
        self.encoder = encoder
        self.random_state = random_state
        self.device = device

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn, and `method__OPTION`. A named classifier's options are `estimator__OPTION` too."""
        estimator = params.get("estimator", self.estimator)
        if isinstance(estimator, str | Classifier | None) and (options := take_options(params, "estimator")):
            params["estimator"] = with_classifier_options(estimator or "boosting", options)
        return super().set_params(**params)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None) -> Self:
        """Learn from a pandas or Polars table, an array or `Images`. What the user must know is a `FairnessWarning`."""
        self.__dict__.pop("predictor_", None)  # a fit that fails must not leave the old model beside new attributes
        method = parse_method(self.method)
        sample = self._sample(X, y, sensitive_features, sample_weight, method.steps)
        encoder = None if self.encoder in (None, OWN_COLUMNS) else parse_component(self.encoder, Encoder)
        predictor = Predictor.fit(sample.data, method, self._classifier(sample), self._context(encoder=encoder))
        labels = np.asarray(sample.frame.iloc[:1, -1])
        python = {
            "labels": np.array(sample.recipe.labels, object if labels.dtype.kind in "OUS" else labels.dtype),
            "columns": sample.columns,
            "guarded": list(sample.guarded),
            "has_names": has_names(X),
        }
        self._adopt(replace(predictor, python=python))
        self.notes_ = (*sample.notes(sample.recipe.set_aside), *self.notes_)
        warn(self.notes_)
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None) -> Any:
        """Each row's label. For a method that abstains the array holds objects, and None where there is no answer."""
        places = self._predict(X, sensitive_features).labels
        return (np.append(self._labels.astype(object), [None]) if self.abstains_ else self._labels)[places]

    @available_if(lambda self: not hasattr(self, "predictor_") or self.predictor_.has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, *, sensitive_features: Any = None) -> Any:
        """A column for each of `classes_`. A row on which the method abstains is NaN."""
        probabilities = self._predict(X, sensitive_features).probabilities
        assert probabilities is not None
        return probabilities[:, np.argsort(self._labels)]

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None) -> float:
        """The accuracy. An abstention counts as an error, so that no search prefers a model for answering less."""
        predicted = self.predict(X, sensitive_features=sensitive_features)
        right = predicted.astype(object) == as_labels(y, len(predicted)).to_numpy(object)
        return float(np.average(right, weights=as_weights(sample_weight, len(right))))

    def coverage(self, X: Any, *, sensitive_features: Any = None) -> pd.DataFrame:
        """The number of rows, and the share of them that get an answer: overall, as `(all)`, and for each group."""
        prediction = self._predict(X, sensitive_features)
        groups = self.predictor_.groups(self._frame(X, sensitive_features), NAME, "coverage needs each row's group")
        return self.predictor_.coverage(prediction, groups)

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Store the model without pickle, for `load_model` or `fairtwin predict`. `force` replaces an existing file."""
        from fairtwin.store import save

        check_is_fitted(self)
        check_output(Path(path), force, "force=True")
        params = {name: _storable(value) for name, value in self.get_params(deep=False).items()}
        params["method"] = self.predictor_.method
        save(replace(self.predictor_, python={**self.predictor_.python, "params": params}), Path(path))

    @property
    def tables_(self) -> dict[str, pd.DataFrame]:
        """What the method found while fitting, by name."""
        check_is_fitted(self)
        return dict(self.predictor_.model.tables())

    @property
    def curve_(self) -> pd.DataFrame:
        """The trade-off between accuracy and fairness that `auto` explored."""
        if "curve" not in (tables := self.tables_):
            raise AttributeError(f"the method {self.predictor_.method} gives no curve_")
        return tables["curve"]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def _adopt(self, predictor: Predictor) -> None:
        self.predictor_ = predictor
        self._labels = predictor.python["labels"]
        self.classes_ = np.sort(self._labels)
        self.positive_ = self._labels[1] if predictor.recipe.positive_known else None
        self.needs_groups_, self.abstains_ = predictor.needs_groups, predictor.abstains
        self.notes_ = (*predictor.cautions(), *predictor.model.notes())

    def _classifier(self, sample: Sample) -> Classifier:
        given = default_classifier(sample.data) if self.estimator is None else self.estimator
        classifier: Classifier = parse_component(given, Classifier)
        if not isinstance(classifier, EstimatorClassifier):
            if self.encoder == OWN_COLUMNS:
                raise InputError(f"encoder={OWN_COLUMNS!r} is for an estimator of your own, and not for {given}")
            return classifier
        if is_regressor(given):
            raise InputError(f"{classifier.title} is a regressor, and a classifier is needed")
        if self.encoder != OWN_COLUMNS and (self.encoder is not None or not reads_columns(given)):
            return classifier
        recipe, names = sample.recipe, sample.names
        reasons = {c: recipe.set_aside.get(n, "not a feature") for c, n in names.items() if n not in sample.data.table}
        withheld = {c: why for c, why in (reasons | sample.guarded).items() if why not in (CONSTANT, EMPTY)}
        check_selections(given, sample.columns, withheld)
        own = sample.frame[[column for column in sample.columns if column not in withheld]].iloc[sample.rows]
        dates = [column.name for column in recipe.columns if isinstance(column, Quantity) and column.kind == "date"]
        return OwnColumnsClassifier(wrapped=given, columns=OwnColumns.of(sample.data.table, own, dates))

    def _predict(self, X: Any, groups: Any) -> Prediction:
        check_is_fitted(self)
        with flags_as_parameters():
            frame = self._frame(X, groups)
            prediction, notes = self.predictor_.predict(frame, NAME, X if isinstance(X, Images) else None)
        warn(notes)
        return prediction

    def _frame(self, X: Any, groups: Any) -> pd.DataFrame:
        """The rows under the names that training used. Columns go by name if both tables have names."""
        frame, python = as_frame(X), self.predictor_.python
        if not isinstance(X, Images) and not (has_names(X) and python["has_names"]):
            unguarded = [name for name in python["columns"] if name not in python["guarded"]]
            names = next((one for one in (python["columns"], unguarded) if len(one) == frame.shape[1]), None)
            if names is None:
                raise InputError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame = frame.set_axis(names, axis=1)
        if groups is None:
            return frame
        given, attributes = as_groups(groups, len(frame)), self.predictor_.attributes
        if not set(attributes) <= set(given.columns):
            if given.shape[1] != len(attributes):
                raise InputError(f"sensitive_features has {given.shape[1]} columns, and training had {len(attributes)}")
            given = given.set_axis(attributes, axis=1)
        return joined(frame, given[attributes])


def load_model(path: str | Path, *, trusted: Iterable[str | type] = ()) -> FairClassifier:
    """A model from `FairClassifier.save` or `fairtwin fit`. No code in the file is run.

    `trusted` has any types that neither skops, fairtwin nor a plugin vouches for, such as your own estimator's.
    """
    from fairtwin.store import load

    predictor = load(Path(path), [trusted] if isinstance(trusted, str | type) else trusted)
    recipe = predictor.recipe
    as_from_a_command: dict[str, Any] = {
        "labels": np.array(recipe.target.values, object if isinstance(recipe.target.values[0], str) else None),
        "columns": [column.name for column in recipe.columns],
        "guarded": [],
        "has_names": True,
        "params": {"estimator": predictor.classifier, "method": predictor.method},
    }
    python = as_from_a_command | predictor.python
    model = FairClassifier(**python["params"])
    model._adopt(replace(predictor, python=python))
    model.n_features_in_ = len(python["columns"])
    if python["has_names"]:
        model.feature_names_in_ = np.array(python["columns"], object)
    return model


def _storable(parameter: Any) -> Any:
    if isinstance(parameter, Component):
        return spell(parameter)
    if isinstance(parameter, pd.Index | pd.Series):
        return parameter.tolist()
    return clone(parameter, safe=False)
