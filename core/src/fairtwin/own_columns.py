"""Gives an estimator that prepares its own input the user's columns, in the user's values and dtypes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from fairtwin.adapters import EstimatorClassifier
from fairtwin.data.arrays import Matrix
from fairtwin.data.features import Features
from fairtwin.errors import InputError
from fairtwin.tables.dates import from_days

DATES = "datetime64"


@dataclass(frozen=True)
class OwnColumns:
    """An encoding that undoes the typing of a table."""

    dtypes: dict[str, str]
    """Each column's dtype, in the user's order."""
    values: dict[str, dict[str, Any]]
    """For a column of categories, the user's value for each."""
    constants: dict[str, Any]
    """The columns that are no features because they never varied."""

    @classmethod
    def of(cls, features: pd.DataFrame, own: pd.DataFrame, dates: Collection[str] = ()) -> OwnColumns:
        """`own` has the same rows as the user gave them. Any further column in it is constant."""
        values, constants = {}, {}
        for name, column in own.items():
            if (feature := features.get(name.strip())) is None:
                constants[name] = _storable(column.iloc[0])
            elif feature.dtype == "category":
                firsts = feature.reset_index(drop=True).dropna().drop_duplicates()
                values[name] = dict(zip(map(str, firsts), map(_storable, column.iloc[firsts.index]), strict=True))
        return cls(
            {name: DATES if name.strip() in dates else str(dtype) for name, dtype in own.dtypes.items()},
            values,
            constants,
        )

    def encode(self, features: Features) -> Matrix:
        assert isinstance(features, pd.DataFrame)
        features = features.reset_index(drop=True)
        return pd.DataFrame({name: self._column(name, features) for name in self.dtypes})

    def _column(self, name: str, features: pd.DataFrame) -> pd.Series:
        dtype = self.dtypes[name]
        if name in self.constants:
            return _as_dtype(pd.Series(self.constants[name], features.index, object), dtype)
        column = features[name.strip()]
        if name not in self.values:
            if dtype == DATES:
                return from_days(column.to_numpy(np.float64))
            return column.astype(dtype) if dtype.startswith("float") else column
        known = self.values[name]
        is_numeric = all(type(value) in (int, float) for value in known.values())
        levels = [
            known.get(level, pd.to_numeric(level, errors="coerce") if is_numeric else level)
            for level in map(str, column.cat.categories)
        ]
        own = pd.Series(np.array([*levels, np.nan], object)[column.cat.codes], dtype=object)
        if dtype == "category":
            # Training's categories come first, so that their codes are the same in every batch.
            return own.astype(pd.CategoricalDtype(pd.Index([*known.values(), *levels]).dropna().unique()))
        return _as_dtype(own, dtype)


class OwnColumnsClassifier(EstimatorClassifier):
    """An estimator, and the columns that it is to be given."""

    columns: Any


def reads_columns(estimator: Any) -> bool:
    """Whether it picks columns, or deals with categories, by itself."""
    return any(
        isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder)
        or not isinstance(getattr(part, "categorical_features", None), str | None)
        or isinstance(getattr(part, "monotonic_cst", None), dict)
        for part in (estimator, *estimator.get_params().values())
    )


def check_selections(estimator: Any, columns: Sequence[str], withheld: dict[str, str]) -> None:
    """Refuse a `ColumnTransformer` that asks for a withheld column, or whose positions would shift without them."""
    first_gap = min(map(list(columns).index, withheld), default=None)
    for selected in _selections(estimator):
        for one in selected if isinstance(selected, list | tuple | np.ndarray | pd.Index) else [selected]:
            if isinstance(one, str) and one in withheld:
                raise InputError(
                    f"the estimator's ColumnTransformer asks for {one!r}, which is withheld from it ({withheld[one]}); "
                    "take it out of the transformer"
                )
            if first_gap is not None and _shifts(one, first_gap):
                raise InputError(
                    f"the estimator's ColumnTransformer picks columns by position, and these shift when "
                    f"{columns[first_gap]!r} is withheld from it ({withheld[columns[first_gap]]}); pick them by name"
                )


def _selections(estimator: Any) -> Iterator[Any]:
    if isinstance(estimator, ColumnTransformer):
        yield from (selected for _, _, selected in estimator.transformers)
    elif isinstance(estimator, Pipeline):
        yield from _selections(estimator.steps[0][1])
    elif hasattr(estimator, "estimator"):
        yield from _selections(estimator.estimator)


def _shifts(position: object, first_gap: int) -> bool:
    if isinstance(position, slice):
        return any(_shifts(end, first_gap + 1) for end in (position.start, position.stop))
    if isinstance(position, bool | np.bool_):
        return True
    return isinstance(position, int | np.integer) and not 0 <= position < first_gap


def _as_dtype(column: pd.Series, dtype: str) -> pd.Series:
    return column if dtype == "object" else column.astype(dtype) if dtype.startswith("str") else column.infer_objects()


def _storable(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) else np.nan if pd.isna(value) is True else str(value)
