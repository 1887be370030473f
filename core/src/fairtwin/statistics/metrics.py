"""Two kinds of metric whose intervals are quicker or truer than a plain `Metric`'s. Entry modules import this one."""

from typing import ClassVar, Literal

from fairtwin.components import Metric


class BatchMetric(Metric):
    """A metric that measures all bootstrap samples in one call.

    It reads the rows only through `outcome.counts`, `outcome.confusion` and `outcome.total`, and keeps their
    first axis.
    """


class GapMetric(Metric):
    """A summary of how some rates differ between groups. Its interval is built from each pair's signed difference."""

    higher_is_better: ClassVar[bool] = False
    rates: ClassVar[tuple[str, ...]]
    """Some of `tpr`, `fpr`, `acceptance`, `ppv` and `npv`."""
    summary: ClassVar[Literal["mean", "largest", "ratio"]] = "mean"
    """The mean or the largest absolute difference, or the mean over classes of the lowest rate over the highest."""
