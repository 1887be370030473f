"""Time `nn` beside scikit-learn's brute-force neighbours on ACS income, or show how the neighbour methods grow.

scikit-learn answers a random sample of each group and label's rows, and its time is scaled up to all of them: brute
force costs the same for every query. Ours is the whole generator, encoding included. Times are CPU seconds.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from fairtwin import Context, Dataset, Method

CATEGORIES = ["POBP", "OCCP", "RELP", "COW", "MAR"]
GOAL = 2


def load(folder, protected, times=1):
    """Beyond the real rows, each is a real one with a third of its values from other rows, so that few are equal."""
    table = pd.read_parquet(folder / "tables" / "acs-income.parquet")
    features = table.drop(columns=["PINCP", protected]).astype(dict.fromkeys(CATEGORIES, "category"))
    rng = np.random.default_rng(0)
    rows = np.tile(np.arange(len(table)), times)
    columns = {}
    for name, column in features.items():
        swapped = (rng.random(len(rows)) < 1 / 3) & (np.arange(len(rows)) >= len(table))
        columns[name] = column.array.take(np.where(swapped, rng.permutation(rows), rows))
    return Dataset.of(pd.DataFrame(columns), table["PINCP"].to_numpy()[rows], table[[protected]].take(rows))


def timed(method, data):
    generator = Method.parse(method).generators[0]
    generator.generate(data.take(np.arange(500)), Context(0, "cpu"))
    start = time.process_time()
    made = generator.generate(data, Context(0, "cpu"))
    return made, time.process_time() - start


def compare(data, queries):
    made, ours = timed("nn", data)
    source, partner = made.origin.parents[len(data) :].T
    matrix = Context(0).encoding(data.features).encode(data.features)
    forms = {"sparse": lambda part: part, "dense float32": lambda part: part.astype(np.float32).toarray()}
    theirs, worst = dict.fromkeys(forms, 0.0), 0.0
    for stratum in np.unique(data.strata):
        asking = np.flatnonzero(made.strata[len(data) :] == stratum)
        sample = np.random.default_rng(0).permutation(asking)[:queries]
        steps = (matrix[source[sample]] - matrix[partner[sample]]).toarray()
        for name, form in forms.items():
            search = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(form(matrix[data.strata == stratum]))
            probes = form(matrix[source[sample]])
            start = time.process_time()
            distances = search.kneighbors(probes)[0][:, 0]
            theirs[name] += (time.process_time() - start) * len(asking) / len(sample)
            if name == "sparse":
                worst = max(worst, np.abs(distances**2 - (steps**2).sum(axis=1)).max())
    print(f"{len(data):,} rows, {matrix.shape[1]} columns; nn, every row: {ours:.1f} s")
    for name, seconds in theirs.items():
        print(f"scikit-learn, {name}, scaled up from {queries} queries a group and label: {seconds:.0f} s")
    ratio = min(theirs.values()) / ours
    print(f"{ratio:.0f} times as fast (goal {GOAL}); squared distances differ by at most {worst:.1e}")
    return ratio >= GOAL and worst < 1e-9


def grow(folder, protected, methods, times):
    for data in (load(folder, protected, count) for count in (1, times)):
        for method in methods:
            seconds = timed(method, data)[1]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{method}, {len(data):,} rows: {seconds:.1f} s; peak memory so far {peak:.1f} GB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tables/acs-income.parquet")
    parser.add_argument("--protected", default="SEX")
    parser.add_argument("--queries", type=int, default=512)
    parser.add_argument("--grow", nargs="+", metavar="METHOD", help="time these methods on more rows instead")
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    if options.grow:
        grow(options.data, options.protected, options.grow, options.times)
    else:
        sys.exit(not compare(load(options.data, options.protected), options.queries))
