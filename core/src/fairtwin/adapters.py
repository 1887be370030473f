"""Lets ordinary Python objects stand where a component is expected."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from fairtwin.components import Classifier, Component, Generator, Loader
from fairtwin.data.dataset import Dataset
from fairtwin.errors import InputError
from fairtwin.functions import component_of

if TYPE_CHECKING:
    from fairtwin.context import Context

LONGEST_TITLE = 60

C = TypeVar("C", bound=Component)


class Adapter(Component):
    """A component around an object from the caller. A grid file cannot name one."""

    wrapped: Any

    @property
    def title(self) -> str:
        """Its class's name, with the parameters that were set if they are few, so that two of a class differ."""
        name, written = type(self.wrapped).__name__, " ".join(repr(self.wrapped).split())
        is_plain = written.startswith(f"{name}(") and len(written) <= LONGEST_TITLE and "<" not in written
        return written.removesuffix("()") if is_plain else name

    def seeded(self, seed: int) -> Any:
        """An unfitted copy of the object, with this seed wherever its owner left none."""
        from sklearn.base import clone

        copy = clone(self.wrapped, safe=False)
        if not hasattr(copy, "get_params"):
            return copy
        unseeded = [
            name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None
        ]
        return copy.set_params(**dict.fromkeys(unseeded, seed))


class EstimatorClassifier(Adapter, Classifier):
    """Any scikit-learn classifier."""

    name = "estimator"

    def build(self, seed: int) -> Any:
        return self.seeded(seed)


class SamplerGenerator(Adapter, Generator):
    """Any imbalanced-learn sampler."""

    name = "sampler"

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin.samplers import resample

        return resample(self.seeded(context.seed), data, context.seed)


class GivenData(Adapter, Loader):
    """A DataFrame, or a Dataset, that is already in memory."""

    name = "data"

    keep_protected: bool = False

    @property
    def title(self) -> str:
        return self.wrapped.about.name if isinstance(self.wrapped, Dataset) else self.name

    def read(self) -> pd.DataFrame:
        return self.wrapped

    def load(self) -> Dataset:
        from fairtwin.tables import understand

        if not isinstance(self.wrapped, Dataset):
            return understand(self.read(), self, self.name, keep_protected=self.keep_protected)
        for option, value in self:
            if option != "wrapped" and value != GivenData.model_fields[option].default:
                raise InputError(f"a Dataset is already loaded, so it takes no {option!r}; give that to load_dataset")
        return self.wrapped


def adapt(given: object, kind: type[C]) -> C:
    """`given` as a component of this kind."""
    noun = getattr(kind, "kind", "method")
    made = component_of(given, getattr(kind, "kind", None)) if inspect.isfunction(given) else given
    if isinstance(made, type):
        if not issubclass(made, Component):
            raise InputError(f"cannot use the class {made.__name__} as a {noun}; pass an object: {made.__name__}()")
        made = made.parse({}, made.__name__)
    elif isinstance(made, pd.DataFrame | Dataset):
        made = GivenData(wrapped=made)
    elif not isinstance(made, Component) and hasattr(made, "fit") and hasattr(made, "predict"):
        made = EstimatorClassifier(wrapped=made)
    elif hasattr(made, "fit_resample"):
        made = SamplerGenerator(wrapped=made)
    if not isinstance(made, kind):
        raise InputError(f"cannot use {given!r:.80} as a {noun}")
    return made
