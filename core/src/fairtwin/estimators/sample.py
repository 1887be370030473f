"""The arguments of `fit`, understood as a dataset."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairtwin.components import Roles
from fairtwin.data.arrays import Ints
from fairtwin.data.dataset import Dataset
from fairtwin.data.images import Images
from fairtwin.errors import InputError
from fairtwin.estimators.frames import as_frame, as_groups, as_labels, as_weights, has_names
from fairtwin.tables import Recipe, understand
from fairtwin.tables.selection import CONSTANT, EMPTY
from fairtwin.tables.spelling import counted, listed

NAME = "X"
LISTS = ("protected", "features", "drop", "categorical")


@dataclass(frozen=True, eq=False)
class Sample:
    data: Dataset
    recipe: Recipe
    frame: pd.DataFrame
    """X's columns, then any groups that were given apart, then y."""
    columns: list[str]
    """The names of X's columns."""
    rows: Ints
    """The places in X of the dataset's rows."""

    @classmethod
    def of(
        cls, X: Any, y: Any, groups: Any, weights: Any, roles: dict[str, Any], *, need_positive: bool = False
    ) -> Sample:
        """`roles` has the estimator's parameters that say what the columns are for."""
        frame = as_frame(X)
        columns, labels = list(frame.columns), as_labels(y, len(frame))
        weights = as_weights(weights, len(frame))
        if len(frame) == 1:
            raise InputError("there is only 1 sample, and so only one class and one group")
        frame, protected = with_groups(frame, X, roles.get("protected"), groups)
        if (target := "y" if labels.name is None else str(labels.name)) in frame:
            if labels.name is not None and frame[target].astype(object).equals(labels.astype(object)):
                raise InputError(f"X holds the target, {target!r}; drop that column")
            target = unused_name(target, frame)
        frame = frame.assign(**{target: labels})
        lists = {role: column_names(roles.get(role), X, columns) for role in LISTS}
        positive = roles.get("positive")
        positive = positive.item() if isinstance(positive, np.generic) else positive
        parsed = Roles.parse({**lists, "protected": protected, "target": target, "positive": positive}, "the estimator")
        with flags_as_parameters():
            data = understand(frame, parsed, NAME, features=not isinstance(X, Images), need_positive=need_positive)
        recipe = data.about.recipe
        assert recipe is not None
        if recipe.target.against_rest:
            raise InputError(f"positive is for two classes, and y has more; pass y == {positive!r} as the target")
        rows = np.arange(len(frame)) if len(data) == len(frame) else recipe.rows(frame)
        if isinstance(X, Images):
            data = replace(data, features=X.take(rows))
        return cls(data.reweighted(weights[rows]), recipe, frame, columns, rows)

    @property
    def names(self) -> dict[str, str]:
        """For each column of X, its name in the recipe."""
        return {column: column.strip() for column in self.columns}

    @property
    def guarded(self) -> dict[str, str]:
        """The columns of X that no classifier may see, each with the reason."""
        reasons = {name: self.recipe.set_aside[name] for name in self.recipe.copies}
        reasons |= {attribute.name: "protected" for attribute in self.recipe.protected}
        return {column: reasons[name] for column, name in self.names.items() if name in reasons}

    def notes(self, set_aside: dict[str, str]) -> Iterator[str]:
        """What is left out of the training set without the user's having asked for it."""
        if lost := len(self.frame) - len(self.rows):
            yield f"Left out: {counted(lost)} without a label or a protected value."
        if named := [f"{name!r} ({why})" for name, why in set_aside.items() if why not in (CONSTANT, EMPTY)]:
            yield f"Set aside, and not learnt from: {listed(named, 20)}."


def with_groups(frame: pd.DataFrame, X: Any, protected: Any, groups: Any) -> tuple[pd.DataFrame, list[str]]:
    """The table with the groups among its columns, and the protected attributes."""
    named = column_names(protected, X, list(frame.columns))
    if groups is None:
        if not named:
            raise InputError(
                "there are no groups to be fair to; name columns of X with protected=, or pass sensitive_features=. "
                "To pass that through a pipeline or a search, use sklearn.set_config(enable_metadata_routing=True)"
            )
        return frame, named
    if named:
        raise InputError("the groups are given twice; use protected= or sensitive_features=, and not both")
    return joined(frame, given := as_groups(groups, len(frame))), list(given.columns)


def joined(frame: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """A group's column takes the place of one with its name."""
    return frame.assign(**dict(groups.items()))


def column_names(given: Any, X: Any, columns: list[str]) -> list[str]:
    """One name or several. A number is a position, unless it is a column's own label."""
    names = []
    for one in [] if given is None else [given] if isinstance(given, str | int | np.integer) else given:
        if not isinstance(one, int | np.integer) or (has_names(X) and str(one) in columns):
            names.append(str(one))
        elif -len(columns) <= one < len(columns):
            names.append(columns[one])
        else:
            raise InputError(f"there is no column {one} in X, which has {len(columns)}")
    return names


def unused_name(name: str, frame: pd.DataFrame) -> str:
    while name in frame:
        name += "_"
    return name


def as_parameters(text: str) -> str:
    """A message that names the command line's flags, for someone who passes parameters."""
    return re.sub(rf"--({'|'.join(LISTS)}|positive)\b", r"\1=", text)


@contextmanager
def flags_as_parameters() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(as_parameters(str(error))) from None
