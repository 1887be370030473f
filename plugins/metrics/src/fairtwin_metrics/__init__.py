"""Accuracy and group-fairness metrics, and analyses of twins."""

from fairtwin import Analysis, Metric, hookimpl
from fairtwin_metrics.analyses import ANALYSES
from fairtwin_metrics.columns import METRICS

API_VERSION = 1


@hookimpl
def fairtwin_metrics() -> tuple[type[Metric], ...]:
    return METRICS


@hookimpl
def fairtwin_analyses() -> tuple[type[Analysis], ...]:
    return ANALYSES
