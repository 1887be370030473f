"""Keeps a classifier's own held-out rows honest.

An estimator that stops early or cross-validates splits its rows at random. That would put a row on one side and its
twin or copy on the other, and score made rows as if they were real.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV, StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from fairtwin.data.arrays import Matrix
from fairtwin.data.dataset import Dataset
from fairtwin.data.splits import folds, split
from fairtwin.errors import FairnessWarning

EARLY_STOPPING_ROWS = 10_000
"""Above this many rows, scikit-learn's `early_stopping="auto"` is on."""


def last_step(estimator: Any) -> tuple[Any, str]:
    """The estimator that does the classifying, and the prefix of its parameters in a pipeline."""
    if not isinstance(estimator, Pipeline):
        return estimator, ""
    name, step = estimator.steps[-1]
    last, prefix = last_step(step)
    return last, f"{name}__{prefix}"


@contextmanager
def holding_out(
    estimator: Any, data: Dataset, encode: Callable[[Dataset], Matrix], seed: int
) -> Iterator[tuple[Dataset, dict[str, Any]]]:
    """The rows and the further arguments with which to fit the estimator inside the block."""
    arguments: dict[str, Any] = {}
    if not _has_related_rows(data):
        yield data, arguments
        return
    last, prefix = last_step(estimator)
    parts = [estimator, *estimator.get_params().values()]
    for part in {id(part): part for part in parts if _stops_early(part, data)}.values():
        if part is last and has_fit_parameter(last, "X_val"):
            data, held = _validation_split(data, last.validation_fraction, seed)
            last.set_params(early_stopping=True)
            matrix = _as_last_step_sees(estimator, data, encode, encode(held))
            given = {"X_val": matrix, "y_val": held.labels, "sample_weight_val": held.weights}
            arguments = {prefix + name: value for name, value in given.items()}
        else:
            _switch_off(part)
    if not _cross_validates(last):
        yield data, arguments
        return
    own = last.cv
    last.cv = [tuple(map(np.flatnonzero, fold)) for fold in folds(data, check_cv(own).get_n_splits(), seed)]
    yield data, arguments
    last.cv = own  # the folds grow with the rows, and prediction has no use for them


def _has_related_rows(data: Dataset) -> bool:
    owners = data.origin.source if data.units is None else data.units
    return not data.origin.is_real.all() or len(np.unique(owners)) < len(data)


def _stops_early(part: Any, data: Dataset) -> bool:
    if getattr(part, "validation_fraction", None) is None:
        return False
    setting = getattr(part, "early_stopping", getattr(part, "n_iter_no_change", None))
    return len(data) > EARLY_STOPPING_ROWS if setting == "auto" else bool(setting)


def _validation_split(data: Dataset, size: float, seed: int) -> tuple[Dataset, Dataset]:
    """`size` is a share of the real rows, or their number."""
    train, held = split(data, size if size < 1 else min(size / data.origin.is_real.sum(), 0.5), seed)
    return train, held.take(np.isin(held.labels, train.labels))


def _as_last_step_sees(estimator: Any, train: Dataset, encode: Callable[[Dataset], Matrix], held: Matrix) -> Matrix:
    """A pipeline hands its last step's arguments on as they are, so they go through copies of the earlier steps."""
    earlier = []
    while isinstance(estimator, Pipeline):
        earlier += [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")]
        estimator = estimator.steps[-1][1]
    if not earlier:
        return held
    steps = Pipeline([(f"step{number}", clone(step)) for number, step in enumerate(earlier)])
    return steps.fit(encode(train), train.labels).transform(held)


def _switch_off(part: Any) -> None:
    part.set_params(**{"early_stopping": False} if hasattr(part, "early_stopping") else {"n_iter_no_change": None})
    warnings.warn(
        f"early stopping is switched off in {type(part).__name__}, which would test itself on twins or copies of its "
        "own training rows; set its number of iterations yourself",
        FairnessWarning,
        stacklevel=2,
    )


def _cross_validates(last: Any) -> bool:
    """Whether it draws plain folds, and can do with folds that leave some rows out."""
    takes_any_folds = isinstance(last, GridSearchCV | RandomizedSearchCV | LogisticRegressionCV) or (
        isinstance(last, CalibratedClassifierCV) and last.ensemble is not False
    )
    return takes_any_folds and isinstance(last.cv, int | KFold | StratifiedKFold | None)
