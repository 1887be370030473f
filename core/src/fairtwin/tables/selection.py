"""Which columns become features, and why the others are set aside. Nothing here sees the labels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairtwin.data.arrays import Floats
from fairtwin.errors import InputError
from fairtwin.tables import limits
from fairtwin.tables.attributes import Attribute, few_categories
from fairtwin.tables.cells import Cells, Table
from fairtwin.tables.columns import Category, Quantity, feature_of
from fairtwin.tables.dependence import Sample, derives_from, judged_rows, reveals
from fairtwin.tables.detection import Detector
from fairtwin.tables.spelling import words

IDENTIFIER, FREE_TEXT, CONSTANT, EMPTY = "an identifier", "free text", "constant", "empty"

ID_WORDS = {"id", "uuid", "guid", "identifier", "ssn", "email"}
SERIAL_WORDS = {"no", "nr", "number", "key", "ref", "reference", "index", "phone"}
PERSON_WORDS = {"customer", "client", "patient", "user", "applicant", "person", "member", "employee", "student"}


@dataclass
class Selection:
    columns: list[Category | Quantity] = field(default_factory=list)
    features: dict[str, Any] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)
    """Why each column is no feature."""
    copies: dict[str, str] = field(default_factory=dict)
    """For each copy of a protected column, that column."""


def select(
    table: Table, names: list[str], protected: list[Attribute], detector: Detector, wanted: set[str], coded: set[str]
) -> Selection:
    """Convert the named columns. `wanted` ones are never identifiers or text, and `coded` ones are categories."""
    chosen, rows = Selection(), judged_rows(len(table))
    guarded = [(a.name, a.codes(table)[rows], Sample.of(a.column.convert(table[a.name]), rows)) for a in protected]
    for name in names:
        cells = table[name]
        learnt = _learn(cells, detector, wanted=name in wanted or name in coded, coded=name in coded)
        if isinstance(learnt, str):
            chosen.set_aside[name] = learnt
            continue
        column, feature = learnt
        sample = Sample.of(feature, rows)
        for attribute, codes, source in guarded:
            if reveals(sample, codes) or derives_from(sample, source):
                chosen.copies[name], chosen.set_aside[name] = attribute, f"gives away {attribute!r}"
                break
        else:
            chosen.columns.append(column)
            chosen.features[name] = feature
    return chosen


def _learn(cells: Cells, detector: Detector, *, wanted: bool, coded: bool) -> tuple[Category | Quantity, Any] | str:
    """The column and its values, or the reason to set it aside."""
    different, filled = np.count_nonzero(~cells.blank), cells.counts[~cells.blank].sum()
    if not filled:
        return EMPTY
    doubtful = not wanted and different > limits.FEW
    if doubtful and different > filled / 50 and _is_named_as_identifier(cells):
        return IDENTIFIER
    found = None if coded or cells.is_categorical else detector.quantity(cells)
    column: Category | Quantity
    if found:
        column, numbers = found
        if doubtful and column.kind == "number" and _is_serial(cells, numbers):
            return IDENTIFIER
        feature = feature_of(cells, numbers)
        is_constant = bool((feature == feature[0]).all())
    else:
        if doubtful and (reason := _kind_of_text(cells, different / filled)):
            return reason
        try:
            column = few_categories(cells, detector.mark(cells) if coded else None, limits.CATEGORIES, "categories")
        except InputError as error:
            raise InputError(f"{error}, or name it in --drop (or in --split-by, if it identifies people)") from None
        feature = column.convert(cells)
        is_constant = bool((feature.codes == feature.codes[0]).all())
    return CONSTANT if is_constant else (column, feature)


def _is_named_as_identifier(cells: Cells) -> bool:
    name = words(cells.name)
    is_fraction = cells.values.dtype.kind == "f" and (cells.numbers % 1).any()
    if not name or is_fraction:
        return False
    is_person = name[0] in PERSON_WORDS and set(name[1:]) <= {*SERIAL_WORDS, "name", "code"}
    return name[-1] in ID_WORDS or name[0] == "id" or is_person


def _is_serial(cells: Cells, numbers: Floats) -> bool:
    """Whole numbers that count the rows, or that hardly repeat and are named as a serial number is."""
    known = numbers[~np.isnan(numbers)]
    share = len(known) / cells.counts[~np.isnan(numbers)].sum()
    if (known % 1).any():
        return False
    is_named = bool(set(words(cells.name)[-1:]) & SERIAL_WORDS)
    return bool((is_named and share > 0.9) or (share > 0.99 and np.ptp(known) < 2 * len(known)))


def _kind_of_text(cells: Cells, share: float) -> str | None:
    """`share` is the number of different values a row."""
    spaces = cells.texts.head(1000).str.count(" ").mean()
    if spaces >= 3 and (share > 0.5 or (spaces >= 6 and share > 0.1)):
        return FREE_TEXT
    return IDENTIFIER if share > 0.5 else None
