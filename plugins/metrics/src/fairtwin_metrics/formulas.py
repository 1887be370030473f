"""The metrics' arithmetic. Those made from counts keep any leading axes of `outcome.counts`."""

import numpy as np

from fairtwin import Confusion, Floats, Mask, Outcome, ratio

MISSING = np.array(np.nan)


def accuracy(outcome: Outcome) -> Floats:
    answered = _answered(outcome)
    return ratio(np.trace(answered, axis1=-2, axis2=-1), answered.sum(axis=(-2, -1)))


def balanced_accuracy(outcome: Outcome) -> Floats:
    return _mean_of_known(_recalls(outcome))


def recall(outcome: Outcome) -> Floats:
    return _mean_of_known(_of_favourable(_recalls(outcome)))


def f1(outcome: Outcome, average: str) -> Floats:
    answered = _answered(outcome)
    support = answered.sum(axis=-1)
    scores = ratio(2 * np.diagonal(answered, axis1=-2, axis2=-1), support + answered.sum(axis=-2))
    if average == "weighted":
        return ratio(np.nansum(scores * support, axis=-1), support.sum(axis=-1))
    return _mean_of_known(scores if average == "macro" else _of_favourable(scores))


def auc(outcome: Outcome) -> Floats:
    if outcome.probabilities is None:
        return MISSING
    weights = _weights_of_answered(outcome)
    classes = _of_favourable(np.arange(outcome.classes))
    return _mean_of_known(np.array([_area(outcome.probabilities[:, c], outcome.labels == c, weights) for c in classes]))


def brier(outcome: Outcome) -> Floats:
    if outcome.probabilities is None:
        return MISSING
    errors = outcome.probabilities - np.eye(outcome.classes)[outcome.labels]
    weights = _weights_of_answered(outcome)
    return ratio(weights @ np.einsum("ij,ij->i", errors, errors) / 2, weights.sum())


def mean_gap(outcome: Outcome, rate: str) -> Floats:
    return _mean_of_known(np.abs(Confusion.of(outcome.counts).differences(rate)), axis=(-2, -1))


def eo_gap(outcome: Outcome) -> Floats:
    confusion = Confusion.of(outcome.counts)
    tpr, fpr = (np.fmax.reduce(abs(confusion.differences(r)), axis=(-2, -1), initial=np.nan) for r in ("tpr", "fpr"))
    # Missing if either is: half of equalized odds must not pass for the whole.
    return np.asarray(np.maximum(tpr, fpr))


def acceptance_ratio(outcome: Outcome) -> Floats:
    rates = Confusion.of(outcome.counts).rate("acceptance")
    has_pair = np.isfinite(rates).sum(axis=-2) > 1
    return _mean_of_known(ratio(np.fmin.reduce(rates, axis=-2), np.fmax.reduce(rates, axis=-2) * has_pair))


def coverage(outcome: Outcome) -> Floats:
    return ratio(_answered(outcome).sum(axis=(-2, -1)), outcome.counts.sum(axis=(-3, -2, -1)))


def _answered(outcome: Outcome) -> Floats:
    return np.asarray(outcome.counts.sum(axis=-3)[..., :-1])


def _weights_of_answered(outcome: Outcome) -> Floats:
    return outcome.weights * (outcome.predicted >= 0)


def _recalls(outcome: Outcome) -> Floats:
    answered = _answered(outcome)
    return ratio(np.diagonal(answered, axis1=-2, axis2=-1), answered.sum(axis=-1))


def _of_favourable(by_class: np.ndarray) -> np.ndarray:
    return by_class[..., 1:] if by_class.shape[-1] == 2 else by_class


def _mean_of_known(values: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))


def _area(scores: Floats, positive: Mask, weights: Floats) -> Floats:
    """The chance that a positive outscores a negative, with ties counting half."""
    rank = np.unique(scores, return_inverse=True)[1]
    positives, negatives = np.bincount(rank, weights * positive), np.bincount(rank, weights * ~positive)
    return ratio(positives @ (np.cumsum(negatives) - negatives / 2), positives.sum() * negatives.sum())
