"""Time `fair-smote` beside scikit-fair's on Adult, and `smote` alone. Times are CPU seconds, after a warm-up."""

import argparse
import sys
import time

import numpy as np
from skfair.preprocessing import FairSmote

from fairtwin import Context, Generator, Loader, create

GOAL = 20


def timed(work, data):
    work(data.take(np.arange(200)))
    start = time.process_time()
    return work(data), time.process_time() - start


def ours(name):
    return lambda data: np.bincount(create(Generator, name).generate(data, Context(0)).strata).tolist()


def theirs(data):
    table = data.table.assign(sex=data.groups.codes)
    made, labels = FairSmote("sex", random_state=0).fit_resample(table, data.labels)
    return np.bincount(2 * made["sex"] + labels).tolist()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=15_000, help="how many of Adult's rows both are given")
    rows = parser.parse_args().rows
    adult = create(Loader, "adult").load()
    part = adult.take(np.random.default_rng(0).permutation(len(adult))[:rows])
    (our_counts, our_time), (their_counts, their_time) = timed(ours("fair-smote"), part), timed(theirs, part)
    print(f"{len(part):,} rows: fair-smote {our_time:.2f} s, scikit-fair {their_time:.1f} s")
    print(f"{their_time / our_time:.0f} times as fast (goal {GOAL}); counts {our_counts} and {their_counts}")
    for name in "oversample", "smote", "fair-smote":
        print(f"{len(adult):,} rows: {name} {timed(ours(name), adult)[1]:.2f} s")
    sys.exit(our_counts != their_counts or their_time / our_time < GOAL)
