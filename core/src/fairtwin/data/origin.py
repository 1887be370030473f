"""Where each row came from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairtwin.data.arrays import Ints, Mask

REAL = "real"


@dataclass(frozen=True, eq=False)
class Origin:
    """For each row, who made it and from which real rows. A real row's number is its place in the loaded dataset."""

    parents: Ints
    """Shape (rows, k): the row's source, then any other real row that went into it. A real row is its own source."""
    maker: Ints
    """For each row, its maker's place in `makers`."""
    makers: tuple[str, ...] = (REAL,)

    @classmethod
    def of_real_rows(cls, count: int) -> Origin:
        return cls(np.arange(count)[:, None], np.zeros(count, np.int16))

    @property
    def source(self) -> Ints:
        return self.parents[:, 0]

    @property
    def is_real(self) -> Mask:
        return np.asarray(self.maker == 0)

    def take(self, rows: Ints) -> Origin:
        return Origin(self.parents[rows], self.maker[rows], self.makers)

    def extended(self, by: str, source: Ints, partners: Ints | None) -> Origin:
        """This, followed by the origins of rows that `by` made from the rows at `source` and `partners`."""
        used = source[:, None] if partners is None else np.column_stack([source, partners])
        made = self.parents[used].reshape(len(source), used.shape[1] * self.parents.shape[1])
        makers = tuple(dict.fromkeys([*self.makers, by]))
        maker = np.concatenate([self.maker, np.full(len(source), makers.index(by), np.int16)])
        return Origin(np.vstack([np.tile(self.parents, used.shape[1]), made]), maker, makers)
