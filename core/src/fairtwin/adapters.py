"""Lets ordinary Python objects stand where a component is expected."""

from __future__ import annotations

from typing import Any, TypeVar

import pandas as pd

from fairtwin.components import Classifier, Component, Loader
from fairtwin.data.dataset import Dataset
from fairtwin.errors import InputError

C = TypeVar("C", bound=Component)


class Adapter(Component):
    """A component around an object from the caller. A grid file cannot name one."""

    wrapped: Any

    @property
    def title(self) -> str:
        return str(getattr(self.wrapped, "__name__", type(self.wrapped).__name__))


class EstimatorClassifier(Adapter, Classifier):
    """Any scikit-learn classifier."""

    name = "estimator"

    def build(self, seed: int) -> Any:
        from sklearn.base import clone

        estimator = clone(self.wrapped)
        unseeded = [n for n, value in estimator.get_params().items() if n.endswith("random_state") and value is None]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))


class GivenData(Adapter, Loader):
    """A DataFrame, or a Dataset, that is already in memory."""

    name = "data"

    @property
    def title(self) -> str:
        return self.wrapped.about.name if isinstance(self.wrapped, Dataset) else self.name

    def read(self) -> pd.DataFrame:
        return self.wrapped

    def load(self) -> Dataset:
        return self.wrapped if isinstance(self.wrapped, Dataset) else super().load()


def adapt(given: object, kind: type[C]) -> C:
    """`given` as a component of this kind."""
    made = given() if isinstance(given, type) and issubclass(given, Component) else given
    if isinstance(made, pd.DataFrame | Dataset):
        made = GivenData(wrapped=made)
    elif not isinstance(made, Component | type) and hasattr(made, "fit") and hasattr(made, "predict"):
        made = EstimatorClassifier(wrapped=made)
    if not isinstance(made, kind):
        raise InputError(f"cannot use {given!r:.80} as a {getattr(kind, 'kind', 'method')}")
    return made
