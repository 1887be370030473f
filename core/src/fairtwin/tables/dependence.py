"""Whether one column gives another away: a copy of a protected attribute, or a leak of the target."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fairtwin.data.arrays import Floats, Ints
from fairtwin.tables import limits

ROWS = 50_000
"""A longer table is judged by a fixed sample of this many rows."""

SLIPS = 0.02
"""A copy may have typing mistakes: it may leave this share of the errors that a blind guess would make."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A column's values in the rows that are judged."""

    codes: Ints
    """0 where the value is missing."""
    numbers: Floats | None = None

    @classmethod
    def of(cls, column: Any, rows: Ints) -> "Sample":
        if isinstance(column, pd.Categorical):
            return cls(column.codes[rows].astype(np.intp) + 1)
        numbers = column[rows].astype(np.float64)
        return cls(pd.factorize(numbers)[0] + 1, numbers)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))


def judged_rows(count: int) -> Ints:
    return np.arange(count) if count <= ROWS else np.sort(np.random.default_rng(0).choice(count, ROWS, replace=False))


def reveals(column: Sample, outcome: Ints) -> bool:
    """Whether the column's value, or its being empty, tells the outcome in nearly every row."""
    filled = column.codes > 0
    # Many different numbers tell anything about a person who has several rows, so only their order counts.
    by_value = column.numbers is None or column.size <= limits.FEW
    if _determines(column.codes if by_value else filled.astype(np.intp), outcome):
        return True
    if filled.mean() < 0.5:
        return False
    if by_value:
        return not filled.all() and _determines(column.codes[filled], outcome[filled])
    assert column.numbers is not None
    return _separates(column.numbers[filled], outcome[filled])


def derives_from(column: Sample, source: Sample) -> bool:
    """Whether the column is worked out from the source alone, as an age band or a year of birth is from age."""
    both = (column.codes > 0) & (source.codes > 0)
    if column.size <= source.size + 1 <= 2 * limits.GROUPS and _determines(source.codes[both], column.codes[both]):
        return True
    if column.numbers is None or source.numbers is None or both.sum() < max(limits.FEW, len(both) / 2):
        return False
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(column.numbers[both], source.numbers[both])[0, 1]) >= 0.99)


def _determines(codes: Ints, outcome: Ints) -> bool:
    if not len(codes):
        return False
    width = int(outcome.max()) + 1
    counts = np.bincount(codes * width + outcome, minlength=(int(codes.max()) + 1) * width).reshape(-1, width)
    totals = counts.sum(axis=0)
    errors = len(codes) - counts.max(axis=1).sum()
    if errors > SLIPS * (len(codes) - totals.max()):
        return False
    # Few of all the ways to deal out the outcomes may fit a rule as simple as this one, or it could be chance.
    rules = np.count_nonzero(counts.any(axis=1)) * math.log(np.count_nonzero(totals)) + errors * math.log(len(codes))
    return bool(_log_arrangements(totals) - rules > 2)


def _separates(numbers: Floats, outcome: Ints) -> bool:
    """Whether each outcome has a range of the numbers to itself."""
    totals = np.bincount(outcome)
    if _log_arrangements(totals) < limits.FEW:
        return False
    tail = SLIPS / 4
    ranges = sorted(tuple(np.quantile(numbers[outcome == value], [tail, 1 - tail])) for value in np.flatnonzero(totals))
    return all(lower[1] < upper[0] for lower, upper in pairwise(ranges))


def _log_arrangements(totals: Ints) -> float:
    return math.lgamma(totals.sum() + 1) - sum(math.lgamma(total + 1) for total in totals)
