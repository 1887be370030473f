"""Has fairlearn choose each group's thresholds, on held-out scores of the real rows."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator

from fairtwin import Dataset, Floats, Learner, Mask, Model, Unsuited, folds
from fairtwin_fairlearn import Threshold
from fairtwin_fairlearn.models import GroupThresholds, consult

CONSTRAINTS = {
    "equalized-odds": "equalized_odds",
    "equal-opportunity": "true_positive_rate_parity",
    "demographic-parity": "demographic_parity",
    "false-positive-rate": "false_positive_rate_parity",
}
OBJECTIVES = {"accuracy": "accuracy_score", "balanced-accuracy": "balanced_accuracy_score"}
RESAMPLED_ROWS = 200_000
"""fairlearn takes no weights here, so rows are repeated by weight; this many keep the rounding small."""


def fit_thresholds(options: Threshold, data: Dataset, learner: Learner, seed: int) -> GroupThresholds:
    counted = data.origin.is_real & (data.weights > 0)
    counts = np.bincount(data.strata[counted], minlength=2 * len(data.groups)).reshape(-1, 2)
    large = counts.min(axis=1) >= options.min_rows
    if large.sum() < 2:
        raise Unsuited(
            f"threshold needs two groups with at least {options.min_rows} real rows of each class, and there are "
            f"{large.sum()}; merge small groups, or lower min_rows"
        )
    scorer = learner.fit(data)
    scores = pd.DataFrame({"score": _scores(data, learner, scorer, options.folds, seed)})
    scored = _unweighted(replace(data, features=scores).take(counted & large[data.groups.codes]), seed)
    thresholds, shares = _optimise(options, scored)
    small = [name for name, rows, own in zip(data.groups.names, counts, large, strict=True) if rows.any() and not own]
    note = f"threshold: these groups have under {options.min_rows} rows of a class, and get the common threshold: "
    return GroupThresholds(scorer, thresholds, shares, seed, (note + "; ".join(small),) if small else ())


def _scores(data: Dataset, learner: Learner, scorer: Model, count: int, seed: int) -> Floats:
    """Each real row's score from a model that did not see it. A flexible classifier's own look nearly perfect."""
    if count == 1:
        return consult(scorer, data.features, data.groups)[1]
    scores = np.zeros(len(data))
    for kept, held in folds(data, count, seed):
        if held.all() or not kept.any():
            raise Unsuited("threshold cannot hold out any rows, as all are of one unit; use threshold(folds=1)")
        if held.any():
            part = data.take(held)
            scores[held] = consult(learner.fit(_same_blend(data, kept)), part.features, part.groups)[1]
    return scores


def _same_blend(data: Dataset, kept: Mask) -> Dataset:
    """The kept rows, weighted so that made rows count for as much among them as in the whole.

    A made row leaves with any row that went into it, so more made rows leave than real ones. That would shift the
    held-out scores away from those of the final model.
    """
    kinds = data.strata * len(data.origin.makers) + data.origin.maker
    whole = np.bincount(kinds, data.weights)
    left = np.bincount(kinds[kept], data.weights[kept], len(whole))
    boost = np.divide(whole * kept[data.origin.is_real].mean(), left, out=np.ones(len(whole)), where=left > 0)
    return data.reweighted(data.weights * np.where(data.origin.is_real, 1, boost[kinds])).take(kept)


def _unweighted(scored: Dataset, seed: int) -> Dataset:
    if np.ptp(scored.weights) == 0:
        return scored
    repeated = scored.take(np.repeat(np.arange(len(scored)), 1 + RESAMPLED_ROWS // len(scored)))
    return repeated.resampled(seed)


def _optimise(options: Threshold, scored: Dataset) -> tuple[Floats, Floats]:
    """Four thresholds for each group and their chances: two on the scores, one that accepts all, one that none."""
    scores, groups = scored.table["score"].to_numpy(), scored.groups.codes
    # Resampling can leave a group of little weight without a class.
    whole = np.bincount(scored.strata, minlength=2 * len(scored.groups)).reshape(-1, 2).all(axis=1)[groups]
    optimizer = ThresholdOptimizer(
        estimator=_Scores(),
        constraints=CONSTRAINTS[options.constraint],
        objective=OBJECTIVES[options.objective],
        predict_method="predict",
    ).fit(scores[whole, None], scored.labels[whole], sensitive_features=groups[whole])
    rules = optimizer.interpolated_thresholder_.interpolation_dict
    thresholds, shares = np.zeros((2, len(scored.groups) + 1, 4))
    for group, rule in rules.items():
        ignored, constant = rule.get("p_ignore", 0.0), rule.get("prediction_constant", 0.0)
        thresholds[group] = rule.operation0.threshold, rule.operation1.threshold, -np.inf, np.inf
        shares[group] = (1 - ignored) * rule.p0, (1 - ignored) * rule.p1, ignored * constant, ignored * (1 - constant)
    # Any other group gets the one threshold that would accept as many rows as the groups' own do.
    accepted = ((scores[whole, None] > thresholds[groups[whole]]) * shares[groups[whole]]).sum(axis=1).mean()
    others = np.setdiff1d(np.arange(len(thresholds)), list(rules))
    thresholds[others], shares[others, 0] = _cut_accepting(scores[whole], accepted), 1
    return thresholds, shares.clip(0)


def _cut_accepting(scores: Floats, share: float) -> float:
    """The threshold above which the share of the scores is nearest to `share`."""
    values, counts = np.unique(scores, return_counts=True)
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    above = 1 - np.append(0, np.cumsum(counts)) / len(scores)
    return float(cuts[np.abs(above - share).argmin()])


class _Scores(BaseEstimator):  # type: ignore[misc]
    """Hands fairlearn the scores that it is given as features."""

    def fit(self, X: Any, y: Any) -> Self:
        self.fitted_ = True
        return self

    def predict(self, X: Any) -> Any:
        return X[:, 0]
