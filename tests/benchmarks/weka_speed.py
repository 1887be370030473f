"""Fit C4.5 and Weka's J48 on Adult side by side, and check that they agree. Needs Java and Weka 3.6.

Both are timed warm and without reading the file: Weka after its JVM has compiled the hot code, ours after numba has.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from fairtwin import Loader, create
from fairtwin_classic.c45 import C45Classifier

J48 = "weka.classifiers.trees.J48"
TRAINING_ROWS = 32_561
GOAL = 2


def write_arff(path, X, y, weights=None):
    """Levels are written as their positions, so that none needs quoting."""
    table = X.assign(label=y)
    header = ["@relation rows"]
    for j, (name, column) in enumerate(table.items()):
        nominal = isinstance(column.dtype, pd.CategoricalDtype)
        kind = "{" + ",".join(map(str, range(len(column.cat.categories)))) + "}" if nominal else "numeric"
        header.append(f"@attribute c{j} {kind}")
        if nominal:
            table[name] = column.cat.codes.astype("Int64").where(column.notna())
    if weights is not None:
        table["row weight"] = [f"{{{weight}}}" for weight in weights]
    path.write_text("\n".join([*header, "@data", table.to_csv(header=False, index=False, na_rep="?")]))
    return path


def weka(jar, *arguments):
    command = ["java", "-cp", jar, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def weka_proba(jar, classifier, train, test, *options):
    """Weka's class probabilities for the test file, to three decimals."""
    output = weka(jar, classifier, "-t", train, "-T", test, "-p", 0, "-distribution", *options)
    rows = [line.split()[-1].replace("*", "") for line in output.splitlines() if re.match(r"\s*\d+\s", line)]
    return np.array([row.split(",") for row in rows], dtype=float)


def weka_fit(jar, train, test, copies):
    """Seconds to build several trees in one JVM, as the members of a vote."""
    output = weka(jar, "weka.classifiers.meta.Vote", "-t", train, "-T", test, "-o", *["-B", J48] * copies)
    return float(re.search(r"Time taken to build model: ([\d.]+)", output)[1])


def our_fit(X, y):
    start = time.perf_counter()
    C45Classifier().fit(X, y)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jar", default="/usr/share/java/weka.jar")
    parser.add_argument("--fits", type=int, default=5)
    args = parser.parse_args()
    if not Path(args.jar).is_file():
        parser.error(f"no Weka at {args.jar}; install Debian's weka package, or give --jar")

    X = create(Loader, "adult", {"complete": False}).read()
    y = X.pop("income")
    X_train, y_train = X[:TRAINING_ROWS], y[:TRAINING_ROWS]
    with tempfile.TemporaryDirectory() as folder:
        train = write_arff(Path(folder, "train.arff"), X_train, y_train)
        test = write_arff(Path(folder, "test.arff"), X[TRAINING_ROWS:], y[TRAINING_ROWS:])
        # The first two trees warm the JVM up; only the time of the further ones counts.
        theirs = (weka_fit(args.jar, train, test, 2 + args.fits) - weka_fit(args.jar, train, test, 2)) / args.fits
        expected = weka_proba(args.jar, J48, train, test)
    proba = C45Classifier().fit(X_train, y_train).predict_proba(X[TRAINING_ROWS:])
    ours = np.mean([our_fit(X_train, y_train) for _ in range(args.fits)])
    agreement = np.mean(proba.argmax(axis=1) == expected.argmax(axis=1))
    print(f"Adult, {TRAINING_ROWS:,} rows: J48 {theirs:.2f} s, c45 {ours:.2f} s, {theirs / ours:.1f} times as fast")
    print(f"The same prediction on {agreement:.2%} of test rows")

    # Mere copies would give the same splits; shifted numbers make new values and a larger tree.
    rng = np.random.default_rng(0)
    large = pd.concat([X_train] * 10, ignore_index=True)
    numeric = large.select_dtypes("number").columns
    large[numeric] = (large[numeric] * rng.normal(1, 0.05, (len(large), len(numeric)))).round()
    print(f"Ten times the rows, with jittered numbers: c45 {our_fit(large, np.tile(y_train, 10)):.2f} s")
    return int(theirs / ours < GOAL or agreement < 0.99)


if __name__ == "__main__":
    sys.exit(main())
