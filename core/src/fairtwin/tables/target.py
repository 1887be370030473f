"""The classes of the target, and which of them is favourable."""

from dataclasses import replace

from fairtwin.errors import InputError
from fairtwin.tables import limits
from fairtwin.tables.attributes import Attribute, few_categories, level_named
from fairtwin.tables.cells import Cells
from fairtwin.tables.columns import Category
from fairtwin.tables.detection import Detector
from fairtwin.tables.spelling import MARKERS, key, words

# Answers to the question that the target's name asks.
YES = {"1", "true", "t", "yes", "y", "ja", "oui", "si", "sí", "sim"}
NO = {"0", "-1", "false", "f", "no", "n", "nein", "non", "não"}
# Outcomes that speak for themselves.
GOOD = {
    "good",
    "approved",
    "approve",
    "accepted",
    "accept",
    "granted",
    "admitted",
    "hired",
    "pass",
    "passed",
    "success",
}
BAD = {"bad", "denied", "deny", "rejected", "reject", "declined", "refused", "fail", "failed", "failure"}
# A yes to a target whose name has a word that starts like this is no good news.
HARMS: tuple[str, ...] = (
    "default",
    "fraud",
    "churn",
    "recid",
    "reoffen",
    "arrest",
    "delinq",
    "dlq",
    "bankrupt",
    "overdue",
)
HARMS += (
    "attrit",
    "risk",
    "death",
    "dead",
    "died",
    "mortal",
    "diseas",
    "readmi",
    "dropout",
    "fired",
    "terminat",
    "denial",
    *BAD,
)


def learn_target(cells: Cells, positive: object, detector: Detector, *, insist: bool) -> tuple[Attribute, bool]:
    """The classes, and whether the second is known to be favourable; if not, they are in sorted order.

    With `insist`, two classes of which neither is obviously favourable need `positive`.
    """
    column = few_categories(cells, detector.mark(cells), limits.CLASSES, "classes")
    answers = [level for level in column.levels if key(level) not in MARKERS]
    if len(answers) == 2 and _obvious(answers) and (positive is None or key(str(positive)) not in MARKERS):
        column = replace(column, levels=answers, marks_missing=True)
    levels = column.levels
    if len(levels) > max(limits.FEW, len(cells.codes) / 2):
        raise InputError(f"the target {cells.name!r} differs in most rows, so it holds no classes; choose another")
    if len(levels) < 2:
        found = f"only one class, {levels[0]!r}" if levels else "no labels"
        raise InputError(f"the target {cells.name!r} has {found}; it needs at least two classes")
    if positive is not None:
        favourable: str | None = level_named(column, str(positive))
    elif len(levels) == 2:
        favourable = _favourable(column, detector.notes if insist else [])
        if favourable is None and insist:
            choice = " or ".join(map(repr, levels))
            raise InputError(f"which value of {cells.name!r} is the favourable one? Give it with --positive: {choice}")
    else:
        favourable = None
    if favourable is None:
        return Attribute.of(column), False
    if len(levels) > 2:
        return Attribute.against(column, favourable), True
    return Attribute.of(replace(column, levels=sorted(levels, key=favourable.__eq__))), True


def _obvious(pair: list[str]) -> str | None:
    for this, other in (pair, pair[::-1]):
        good, bad = key(this), key(other)
        if (good in YES and bad in NO) or (good in GOOD and (bad in BAD or bad == f"not {good}")):
            return this
    return None


def _favourable(column: Category, notes: list[str]) -> str | None:
    level = _obvious(column.levels)
    if level is not None and key(level) in YES:
        if any(word.startswith(HARMS) for word in words(column.name)):
            return None
        notes.append(f"{level} is taken as the favourable value of {column.name!r}; if it is not, use --positive.")
    return level
