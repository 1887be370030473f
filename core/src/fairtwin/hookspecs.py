"""The hooks. A plugin is a module in the entry-point group `fairtwin` that implements any of them.

Each hook returns classes. The module may also set `API_VERSION` to the version that it was built for.
"""

from collections.abc import Iterable

import pluggy

from fairtwin.components import Analysis, Classifier, Encoder, Generator, Loader, Metric, Preset, Reporter, Wrapper

API_VERSION = 1

hookspec = pluggy.HookspecMarker("fairtwin")
hookimpl = pluggy.HookimplMarker("fairtwin")


@hookspec
def fairtwin_datasets() -> Iterable[type[Loader]]:
    """Loaders, which read a dataset."""


@hookspec
def fairtwin_generators() -> Iterable[type[Generator]]:
    """Generators, which add twins or rows to a training set, or set its weights."""


@hookspec
def fairtwin_wrappers() -> Iterable[type[Wrapper]]:
    """Wrappers, which control how a classifier is fitted or consulted."""


@hookspec
def fairtwin_classifiers() -> Iterable[type[Classifier]]:
    """Classifiers, which build a scikit-learn estimator."""


@hookspec
def fairtwin_encoders() -> Iterable[type[Encoder]]:
    """Encoders, which turn raw features into a matrix."""


@hookspec
def fairtwin_metrics() -> Iterable[type[Metric]]:
    """Metrics, each a column of the results."""


@hookspec
def fairtwin_analyses() -> Iterable[type[Analysis]]:
    """Analyses, which look at what a method made."""


@hookspec
def fairtwin_reporters() -> Iterable[type[Reporter]]:
    """Reporters, which turn results into files for people."""


@hookspec
def fairtwin_presets() -> Iterable[type[Preset]]:
    """Presets: grid files that `fairtwin run` knows by name."""
