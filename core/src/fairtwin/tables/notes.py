"""What is pointed out about a table. Nothing here changes the dataset."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from fairtwin.data.arrays import Ints
from fairtwin.data.dataset import Dataset
from fairtwin.data.features import row_hashes
from fairtwin.data.groups import Groups
from fairtwin.tables import limits
from fairtwin.tables.cells import Cells, Table
from fairtwin.tables.columns import Category, Quantity
from fairtwin.tables.dependence import Sample, judged_rows, reveals
from fairtwin.tables.spelling import MARKERS, counted, key, listed, words

SMALL = 30
CODE_WORDS = {"code", "zip", "zipcode", "postcode", "postal", "id", "type", "category"}
COUNT_WORDS = {"n", "num", "count", "number", "years", "months", "days", "hours", "age", "rate", "score", "amount"}
COUNT_WORDS |= {"duration", "since", "length", "size", "total"}


def on_groups(data: Dataset, groups: Groups) -> Iterator[str]:
    width = len(data.classes)
    counts = np.bincount(groups.codes * width + data.labels, minlength=len(groups) * width).reshape(-1, width)
    sizes = counts.sum(axis=1)
    if small := [f"{name!r} ({size})" for name, size in zip(groups.names, sizes, strict=True) if size < SMALL]:
        yield f"Groups of under {SMALL} rows stay, but their rates are mostly noise: {listed(small, limits.GROUPS)}."
    for label, column in zip(data.classes, counts.T, strict=True):
        if width == 2 and (lacking := [repr(groups.names[group]) for group in np.flatnonzero(column == 0)]):
            yield f"No row is labelled {label!r} in {listed(lacking)}, so some rates are undefined there."
    if odd := sorted({repr(v) for level in groups.levels for v in level if key(str(v)) in MARKERS}):
        yield f"{listed(odd)} is taken as a group's name; if it means a missing value, empty those cells."


def on_classes(data: Dataset) -> Iterator[str]:
    sizes = dict(zip(data.classes, np.bincount(data.labels, minlength=len(data.classes)), strict=True))
    if rare := [f"{label!r} ({size})" for label, size in sizes.items() if size < 5]:
        yield f"Some classes have too few rows to learn, and may be typing mistakes: {listed(rare)}."
    if odd := [repr(label) for label in data.classes if key(str(label)) in MARKERS]:
        yield f"{listed(odd)} is taken as a class; if it means a missing label, empty those cells."


def on_spellings(table: Table, columns: Iterable[Category | Quantity]) -> Iterator[str]:
    merged = []
    for column in {c.name: c for c in columns if isinstance(c, Category)}.values():
        cells = table[column.name]
        texts = cells.texts[~cells.blank].drop_duplicates()
        places = pd.Series(column.find(texts.tolist()), texts.to_numpy(object))
        if len(shared := places[places.duplicated(keep=False) & (places >= 0)]):
            merged.append(f"{column.name!r} ({listed(sorted(shared.index[shared == shared.iloc[0]]), 3)})")
    if merged:
        yield f"Different spellings are read as one value in {listed(merged)}."


def on_features(data: Dataset, numbers: set[str], identifiers: list[Cells]) -> Iterator[str]:
    """Leaks, repeated people and category codes. `numbers` names the features that were read as numbers."""
    rows = judged_rows(len(data))
    columns = {name: c.array if c.dtype == "category" else c.to_numpy() for name, c in data.table.items()}
    samples = {name: Sample.of(column, rows) for name, column in columns.items()}
    for name, sample in samples.items():
        if reveals(sample, data.labels[rows]):
            yield f"{name!r} gives the target away; if it is not known before the decision, name it in --drop."
    if data.units is None:
        yield from _on_repeats(data, samples.values(), identifiers)
    if coded := [repr(name) for name, sample in samples.items() if name in numbers and _is_coded(name, sample)]:
        yield f"These are read as quantities; name any that hold category codes in --categorical: {listed(coded, 20)}."


def _on_repeats(data: Dataset, samples: Iterable[Sample], identifiers: list[Cells]) -> Iterator[str]:
    risk = "One person on both sides of a split flatters the results"
    for cells in identifiers:
        if repeats := int((cells.counts[~cells.marked] - 1).sum()):
            yield f"{cells.name!r} repeats in {counted(repeats)}. {risk}; if it names people, use --split-by with it."
            return
    # The number of pairs of rows that would be alike by chance, if the columns were independent.
    chance = len(data) ** 2 / 2 * np.prod([_agreement(sample.codes) for sample in samples])
    if chance < len(data) / 1000:
        repeats = len(data) - len(pd.unique(row_hashes(data.table)))
        if repeats > max(100 * chance, len(data) / 100):
            yield f"An earlier row's features repeat in {counted(repeats)}. {risk}; remove them, or use --split-by."


def _agreement(codes: Ints) -> float:
    counts = np.bincount(codes)
    return float((counts * (counts - 1)).sum() / max(len(codes) * (len(codes) - 1), 1))


def _is_coded(name: str, sample: Sample) -> bool:
    """Whole numbers that are few, or whose neighbours are not about as common as they are."""
    assert sample.numbers is not None
    named = set(words(name))
    if not 2 < sample.size <= limits.CATEGORIES or (named & COUNT_WORDS and not named & CODE_WORDS):
        return False
    values, counts = np.unique(sample.numbers[sample.codes > 0], return_counts=True)
    if len(values) < 3 or (values % 1).any() or values[0] < 0:
        return False
    if named & CODE_WORDS:
        return True
    if counts.mean() < 5 or counts.max() > 0.8 * counts.sum():
        return False
    if len(values) <= limits.FEW / 2:
        return bool(values[-1] <= limits.FEW)
    # People round amounts, so round numbers are commoner than their neighbours without being codes.
    gaps = np.unique(np.diff(values[counts >= 5]), return_counts=True)[1]
    if counts[values % 5 == 0].sum() > 0.7 * counts.sum() and gaps.max(initial=0) > 0.7 * gaps.sum():
        return False
    steps = np.abs(np.diff(np.log(counts[counts >= 5])))
    return len(steps) > 2 and bool(np.median(steps) > 0.6)
