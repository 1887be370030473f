"""Per-group rates, from confusion counts. Any axes before the group's, such as bootstrap samples, are kept."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairtwin.data.arrays import Floats

RATES = ("tpr", "fpr", "acceptance", "ppv", "npv", "coverage")


def ratio(part: Floats, whole: Floats) -> Floats:
    """A rate with an empty denominator is missing, never 0."""
    part, whole = np.broadcast_arrays(part, whole)
    return np.asarray(np.divide(part, whole, out=np.full(whole.shape, np.nan), where=whole > 0))


@dataclass(frozen=True, eq=False)
class Confusion:
    """Each class against the rest, with the shape (…, groups, classes). Of two classes only the favourable is kept.

    >>> counts = np.array([[[6, 2, 0], [1, 3, 1]]])  # one group; by label, then predicted no, yes, or abstained
    >>> Confusion.of(counts).rate("tpr").tolist()
    [[0.75]]
    """

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    abstained: Floats

    @classmethod
    def of(cls, counts: Floats) -> Confusion:
        """From counts shaped as `Outcome.counts`."""
        answered = counts[..., :-1]
        tp = np.diagonal(answered, axis1=-2, axis2=-1)
        others = 1 - np.eye(tp.shape[-1])
        # Sums rather than differences, so that with fractional weights an empty count is exactly 0.
        fp, fn = (answered * others).sum(axis=-2), (answered * others).sum(axis=-1)
        tn = ((others @ answered) * others).sum(axis=-1)
        abstained = np.broadcast_to(counts[..., -1].sum(axis=-1, keepdims=True), tp.shape)
        first = 1 if tp.shape[-1] == 2 else 0
        return cls(*(count[..., first:] for count in (tp, fp, fn, tn, abstained)))

    def fraction(self, name: str) -> tuple[Floats, Floats]:
        """The numerator and denominator of one of `RATES`."""
        answered = self.tp + self.fp + self.fn + self.tn
        return {
            "tpr": (self.tp, self.tp + self.fn),
            "fpr": (self.fp, self.fp + self.tn),
            "acceptance": (self.tp + self.fp, answered),
            "ppv": (self.tp, self.tp + self.fp),
            "npv": (self.tn, self.tn + self.fn),
            "coverage": (answered, answered + self.abstained),
        }[name]

    def rate(self, name: str) -> Floats:
        return ratio(*self.fraction(name))

    def differences(self, name: str) -> Floats:
        """The signed difference in a rate, with the shape (…, pairs, classes); pairs are in `np.triu_indices` order."""
        rate = self.rate(name)
        first, second = np.triu_indices(rate.shape[-2], 1)
        return np.asarray(rate[..., first, :] - rate[..., second, :])
