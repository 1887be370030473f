"""Adult, German Credit, and the user's own tables."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from fairtwin import Loader, hookimpl

if TYPE_CHECKING:
    import pandas as pd

API_VERSION = 1

Label = str | int | float | bool | None


class Adult(Loader):
    """UCI Adult: who earns over $50,000, from the 1994 US census."""

    name = "adult"

    target: str | None = "income"
    protected: tuple[str, ...] = ("sex",)
    positive: Label = ">50K"
    drop: tuple[str, ...] = ("fnlwgt",)
    complete: bool = Field(True, description="keep only the rows with no missing value")
    form: Literal["original", "paper"] = Field("original", description="paper: native-country is the US or other")

    def read(self) -> pd.DataFrame:
        from fairtwin_datasets.adult import against_rest, read_adult

        table = read_adult(complete=self.complete)
        if self.form == "paper":
            table["native-country"] = against_rest(table["native-country"], "United-States", "Other")
        return table


class Census(Loader):
    """Adult as the second paper has it: no duplicates, two races, and <=50K as the positive class."""

    name = "census"

    target: str | None = "income"
    protected: tuple[str, ...] = ("sex",)
    positive: Label = "<=50K"

    def read(self) -> pd.DataFrame:
        from fairtwin_datasets.adult import against_rest, read_adult

        table = read_adult(complete=True).drop_duplicates(ignore_index=True)
        return table.assign(race=against_rest(table["race"], "White", "Minorities"))


class German(Loader):
    """UCI German Credit: 1,000 loan applicants, each a good or a bad risk."""

    name = "german"

    target: str | None = "credit"
    protected: tuple[str, ...] = ("sex",)
    positive: Label = "good"
    codes: bool = Field(False, description="keep the file's codes, such as A11, rather than words")

    def read(self) -> pd.DataFrame:
        from fairtwin_datasets.german import read_german

        return read_german(codes=self.codes)


class File(Loader):
    """Your own table."""

    name = "file"

    path: Path = Field(description="the table")

    def read(self) -> pd.DataFrame:
        import pandas as pd

        return pd.read_csv(self.path)


@hookimpl
def fairtwin_datasets() -> list[type[Loader]]:
    return [Adult, Census, German, File]
