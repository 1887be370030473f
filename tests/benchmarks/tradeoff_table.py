"""Sums up the file that `tradeoff.py` wrote: Markdown tables, the cases that `auto` loses, and a plot of Adult."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

FIGURES = ["accuracy", "recall", "tpr_gap", "fpr_gap", "worst_gap", "noise"]
TEST_SHARE = 0.33
FAMILIES = {
    "none": "ks",
    "auto": "r*",
    "stargan": "mD",
    "fairlearn": "bo-",
    "OxonFair": "g^-",
    "scikit-fair": "yv",
    "group": "cx",
}


def margin(differences):
    """Half a 95% interval for the mean over overlapping splits (Nadeau and Bengio, 2003)."""
    count = len(differences)
    spread = differences.std() * np.sqrt(1 / count + TEST_SHARE / (1 - TEST_SHARE))
    return stats.t.ppf(0.975, count - 1) * spread if count > 1 else np.nan


def summary(block):
    """Each method's means, and its differences from the plain model and from `auto` on the splits that it ran."""
    by_split = {method: own.set_index("split") for method, own in block.groupby("method", sort=False)}
    for method, own in by_split.items():
        plain, auto = (by_split[name].loc[own.index] for name in ("none", "auto"))
        gains = {"accuracy": own["accuracy"] - auto["accuracy"], "gap": auto["worst_gap"] - own["worst_gap"]}
        ahead = all(gain.mean() > 0 for gain in gains.values())
        clearly = all(gain.mean() > margin(gain) for gain in gains.values())
        yield {
            "method": method,
            "splits": len(own),
            "cost": (plain["accuracy"] - own["accuracy"]).mean(),
            **own[FIGURES].mean(),
            "seconds": own["seconds"].mean(),
            "accuracy over auto": gains["accuracy"].mean(),
            "gap under auto": gains["gap"].mean(),
            "beats auto": "beyond noise" if clearly else "on average" if ahead else "",
        }


def plot(adult, path):
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (classifier, block) in zip(figure.subplots(1, 2), adult.groupby("classifier", sort=False), strict=True):
        means = block.groupby("method")[FIGURES].mean()
        means["gap"] = means[["tpr_gap", "fpr_gap"]].max(axis=1)
        for family, style in FAMILIES.items():
            own = means[means.index.str.split().str[0] == family]
            label = {"group": "group thresholds (needs sex)", "fairlearn": "fairlearn's reduction"}.get(family, family)
            axes.plot(own["gap"], own["accuracy"], style, label=label, markersize=12 if family == "auto" else 6)
        axes.set(title=f"Adult by sex, {classifier}", xlabel="larger mean gap, TPR or FPR (points)")
        axes.set(ylabel="accuracy (%)", xlim=(0, None))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    given = parser.parse_args()
    results = pd.read_csv(given.results)
    results[FIGURES] *= 100
    for (task, classifier), block in results.groupby(["task", "classifier"], sort=False):
        table = pd.DataFrame(summary(block)).round(2)
        print(f"\n{task}, {classifier}\n")
        for line in (table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)):
            print("|", " | ".join(map(str, line)), "|")
    plot(results[results["task"] == "adult"], given.picture)


if __name__ == "__main__":
    main()
