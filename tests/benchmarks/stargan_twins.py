"""Measure StarGAN's table twins: their effect on Adult and their speed.

The exit status is 1 if a goal is missed. Times are CPU seconds on one core.
"""

import argparse
import resource
import sys
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fairtwin import Classifier, Context, Method, create, load_dataset, split, train
from fairtwin_stargan import StarGAN

FIGURES = ["accuracy", "tpr_gap", "fpr_gap", "signed_tpr_gap", "coverage"]


def score(labels, test):
    """Percentages over the answered rows, for two groups. The signed gap is the second group's less the first's."""
    answered = labels >= 0
    rows = pd.Series(labels[answered]).groupby([test.labels[answered], test.groups.codes[answered]])
    fpr, tpr = np.diff(rows.mean().unstack().to_numpy()).ravel()
    return 100 * np.array([(labels == test.labels)[answered].mean(), abs(tpr), abs(fpr), tpr, answered.mean()])


def means(data, methods, classifiers, seeds):
    scores = {}
    for seed in seeds:
        training, test = split(data, 1 / 3, seed)
        context = Context(seed, "cpu")
        for name in classifiers:
            for method in methods:
                model = train(training, Method.parse(method), create(Classifier, name), context)
                scores[name, method, seed] = score(model.predict(test.features, test.groups).labels, test)
    table = pd.DataFrame(scores, index=FIGURES).T.groupby(level=[0, 1], sort=False).mean()
    print(table.round(1).to_string(), flush=True)
    return table


def effect(arguments):
    table = means(load_dataset("adult"), ["none", "stargan"], ["logistic", "boosting"], range(arguments.splits))
    (plain, logistic), (trees, boosting) = (table.loc[name].itertuples() for name in ("logistic", "boosting"))
    return {
        "logistic halves the FPR gap": logistic.fpr_gap <= plain.fpr_gap / 2,
        "logistic does not raise the TPR gap": logistic.tpr_gap <= plain.tpr_gap,
        "logistic scores 82%": logistic.accuracy >= 82,
        "boosting halves both gaps": boosting.tpr_gap <= trees.tpr_gap / 2 and boosting.fpr_gap <= trees.fpr_gap / 2,
        "boosting loses at most 1.5 points": boosting.accuracy >= trees.accuracy - 1.5,
    }


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def speed(_):
    adult, context = load_dataset("adult"), Context(0, "cpu")
    StarGAN(steps=2).fit(adult, context)  # torch loads parts of itself on first use
    seconds = {}
    for rows in (30_000, 3_000_000):
        data = adult.take(np.arange(rows) % len(adult))
        translator, fitting = timed(StarGAN().fit, data, context)
        _, translating = timed(translator.translate, data.features, data.groups.codes, 1 - data.groups.codes)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{rows:,} rows: fit {fitting:.1f} s, translate {translating:.2f} s, peak {peak:.1f} GB", flush=True)
        seconds[rows] = fitting, translating / rows
    return {
        "a fit takes at most 30 s": max(fitting for fitting, _ in seconds.values()) <= 30,
        "translating is linear": seconds[3_000_000][1] <= 1.2 * seconds[30_000][1],
    }


def main():
    parts = {part.__name__: part for part in (effect, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--splits", type=int, default=10)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        goals = parts[arguments.part](arguments)
    for goal, met in goals.items():
        print(f"{'met' if met else 'MISSED'}: {goal}")
    return int(not all(goals.values()))


if __name__ == "__main__":
    sys.exit(main())
