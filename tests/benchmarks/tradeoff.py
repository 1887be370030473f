"""Accuracy against fairness: `auto` and `stargan` beside the peers, on shared splits.

Each finished fit is appended to a CSV file, so a stopped run carries on. `tradeoff_table.py` sums that file up.
Times are CPU seconds on one thread, and include prediction. Every method gets the same classifier and encoding.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fairtwin import Classifier, Context, Method, create, load_dataset, split, train

LEAST_POSITIVES = 200
ACS = {"target": "PINCP", "categorical": ["POBP", "OCCP", "RELP", "COW", "MAR"]}
TASKS = {
    "adult": ("adult", {}),
    "bank": ("bank-full.csv", {"target": "y", "positive": "yes", "protected": "marital"}),
    "credit": ("credit-card-clients.csv", {"target": "default payment", "positive": "1", "protected": "SEX"}),
    "acs-sex": ("acs-income.parquet", ACS | {"protected": "SEX"}),
    "acs-race": ("acs-income.parquet", ACS | {"protected": "RAC1P"}),
}


def ours(method, training, test, classifier, context):
    model = train(training, Method.parse(method), classifier, context)
    return {method: model.predict(test.features).labels}


def encoded(training, test, classifier, context):
    encoding = context.encoding(training.features, frames=classifier.capabilities.frames)
    return encoding.encode(training.features), encoding.encode(test.features)


class ByNumber:
    """fairlearn refuses sparse matrices and categories, so it is given the number of a part, and this looks it up."""

    def __init__(self, estimator, parts):
        self.estimator, self.parts = estimator, parts

    def __sklearn_clone__(self):
        from sklearn.base import clone

        return ByNumber(clone(self.estimator), self.parts)

    def __sklearn_tags__(self):
        return self.estimator.__sklearn_tags__()

    def __sklearn_is_fitted__(self):
        return hasattr(self.estimator, "classes_")

    def fit(self, X, y, sample_weight=None):
        self.estimator.fit(self.parts[X[0, 0]], y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.estimator.predict(self.parts[X[0, 0]])

    def predict_proba(self, X):
        return self.estimator.predict_proba(self.parts[X[0, 0]])


def for_fairlearn(training, test, classifier, context):
    estimator = ByNumber(classifier.build(0), encoded(training, test, classifier, context))
    return estimator, np.zeros((len(training), 1), int), np.ones((len(test), 1), int)


def reduction(bound, training, test, classifier, context):
    from fairlearn.reductions import EqualizedOdds, ExponentiatedGradient

    estimator, X, X_test = for_fairlearn(training, test, classifier, context)
    model = ExponentiatedGradient(estimator, EqualizedOdds(difference_bound=bound))
    model.fit(X, training.labels, sensitive_features=training.groups.codes)
    return {f"fairlearn reduction {bound}": model.predict(X_test, random_state=0)}


def thresholds(training, test, classifier, context):
    from fairlearn.postprocessing import ThresholdOptimizer

    estimator, X, X_test = for_fairlearn(training, test, classifier, context)
    model = ThresholdOptimizer(estimator=estimator, constraints="equalized_odds", predict_method="predict_proba")
    model.fit(X, training.labels, sensitive_features=training.groups.codes)
    return {"group thresholds": model.predict(X_test, sensitive_features=test.groups.codes, random_state=0)}


def oxonfair(training, test, classifier, context):
    """With inferred groups.

    Its search grows exponentially with their number, and did not end with four. So more than three are merged into the
    largest group, those with a lower share of positives, and those with a higher. Version 0.3 fails on three if one of
    them is never the likeliest, so three are merged into the largest and the rest.
    """
    from oxonfair import DataDict, FairPredictor, group_metrics

    sizes = np.bincount(training.groups.codes)
    shares = np.bincount(training.groups.codes, training.labels) / sizes
    rank = (sizes < sizes.max()) * 1 if len(sizes) <= 3 else 1 + np.sign(shares - shares[sizes.argmax()]).astype(int)
    fitted, held = split(training, 0.25, context.seed)
    encode = context.encoding(fitted.features, frames=classifier.capabilities.frames).encode
    X = encode(fitted.features)
    models = [classifier.build(0).fit(X, y) for y in (fitted.labels, rank[fitted.groups.codes])]
    scores, test_scores = (np.hstack([m.predict_proba(encode(p.features)) for m in models]) for p in (held, test))
    validation = DataDict(held.labels, scores, rank[held.groups.codes])
    answers = {}
    for bound in (0.01, 0.02, 0.04, 0.08):
        model = FairPredictor(lambda s: s[:, :2].copy(), validation, inferred_groups=lambda s: s[:, 2:].copy())
        model.fit(group_metrics.accuracy, group_metrics.equalized_odds_max, bound)
        answers[f"OxonFair {bound}"] = np.asarray(model.predict(DataDict(test.labels, test_scores)))
    return answers


def scikit_fair(training, test, classifier, context):
    """Its methods that take mixed tables at this size. The best of them is picked afterwards, on the test rows."""
    from skfair.preprocessing import FairBalance, Reweighing

    X, X_test = encoded(training, test, classifier, context)
    groups, answers = pd.DataFrame({"group": training.groups.codes}), {}
    for name, method in {
        "Reweighing": Reweighing("group"),
        "FairBalance": FairBalance("group"),
        "FairBalanceVariant": FairBalance("group", variant=True),
    }.items():
        weights = np.asarray(method.fit_transform(groups, training.labels)[1], float)
        model = classifier.build(0).fit(X, training.labels, sample_weight=weights / weights.mean())
        answers[f"scikit-fair {name}"] = model.predict(X_test)
    return answers


OURS = ("none", "auto", "stargan", "auto(twins=always)")
RUNNERS = {
    **{method: partial(ours, method) for method in OURS},
    **{f"reduction-{bound}": partial(reduction, bound) for bound in (0.01, 0.02)},
    "thresholds": thresholds,
    "oxonfair": oxonfair,
    "scikit-fair": scikit_fair,
}


def measure(test, predicted):
    """Gaps among the groups with enough test positives, and the worst gap that a perfectly fair model would show."""
    rows, accepted = (
        np.bincount(test.strata, weights, 2 * len(test.groups)).reshape(-1, 2) for weights in (None, predicted)
    )
    large = rows[:, 1] >= LEAST_POSITIVES
    rows, accepted = rows[large], accepted[large]
    fpr_gap, tpr_gap = np.ptp(accepted / rows, axis=0)
    fair = np.random.default_rng(0).binomial(rows, accepted.sum(axis=0) / rows.sum(axis=0), (2000, *rows.shape)) / rows
    return {
        "accuracy": np.mean(predicted == test.labels),
        "recall": predicted[test.labels == 1].mean(),
        "tpr_gap": tpr_gap,
        "fpr_gap": fpr_gap,
        "worst_gap": max(tpr_gap, fpr_gap),
        "noise": np.ptp(fair, axis=1).max(axis=1).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tables/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=TASKS)
    parser.add_argument("--runners", nargs="+", default=list(RUNNERS), choices=RUNNERS)
    parser.add_argument("--classifiers", nargs="+", default=["logistic", "boosting"])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000, help="auto was developed on seeds below 200")
    given = parser.parse_args()
    key = ["task", "split", "classifier", "runner"]
    done = set(pd.read_csv(given.out)[key].itertuples(index=False, name=None)) if given.out.exists() else set()
    for task in given.tasks:
        source, options = TASKS[task]
        data = load_dataset(given.data / "tables" / source if options else source, **options)
        for seed in range(given.first_seed, given.first_seed + given.splits):
            training, test = split(data, 0.33, seed)
            shared = Context(seed)
            for classifier in given.classifiers:
                for runner in given.runners:
                    if (cell := (task, seed, classifier, runner)) in done:
                        continue
                    # auto starts from nothing, so that its time is whole; the others may share a trained generator.
                    context = Context(seed) if runner == "auto" else shared
                    start = time.process_time()
                    answers = RUNNERS[runner](training, test, create(Classifier, classifier), context)
                    about = dict(zip(key, cell, strict=True)) | {
                        "seconds": (time.process_time() - start) / len(answers)
                    }
                    lines = pd.DataFrame([about | {"method": m} | measure(test, p) for m, p in answers.items()])
                    lines.to_csv(given.out, mode="a", header=not given.out.exists(), index=False)


if __name__ == "__main__":
    import fairlearn.reductions  # noqa: F401  (so that no method pays for an import)
    import sklearn.ensemble  # noqa: F401

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
