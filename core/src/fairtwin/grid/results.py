"""A grid's results, and the run folder that keeps them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from fairtwin.components import Reporter
from fairtwin.errors import InputError
from fairtwin.plugins import catalogue, create
from fairtwin.spreadsheet import unguarded, write_csv
from fairtwin.writing import write_atomically

FORMAT = 1
RECORD = "run.json"
CELLS = "results"


@dataclass(frozen=True, eq=False)
class Results:
    cells: pd.DataFrame
    """A row per cell: its place in the grid, how it ended, and each metric."""
    tables: dict[str, pd.DataFrame]
    """Further tables, whose lines each begin with their cell: `groups`, `training`, `notes` and plugins' own."""
    pictures: dict[str, bytes]
    record: dict[str, Any]
    """The resolved grid, the datasets as they were understood, and the versions."""

    @property
    def failed(self) -> bool:
        return bool((self.cells["status"] == "failed").any())

    def summary(self) -> pd.DataFrame:
        """The mean of each metric over the repeats that ended well."""
        done = self.cells[self.cells["status"] == "ok"]
        return done.groupby(["dataset", "classifier", "method"], sort=False)[list(self.record["metrics"])].mean()

    def save(self, folder: str | Path, *, force: bool = False) -> None:
        """Write the run folder and its reports. Another run's results are replaced only with `force`."""
        folder = Path(folder)
        old = check_run_folder(folder, self.record["identity"], force)
        folder.mkdir(parents=True, exist_ok=True)
        tables = {**self.tables, CELLS: self.cells}
        contents = {
            "tables": {name: {str(c): _stored_type(table[c]) for c in table} for name, table in tables.items()},
            "pictures": list(self.pictures),
        }
        # The record goes first: it is what marks a half-written folder as this run's, to be finished.
        write_atomically(folder / RECORD, json.dumps({"format": FORMAT, **self.record, **contents}, indent=2))
        for name in set(_files(old)) - set(_files(contents)):
            (folder / name).unlink(missing_ok=True)
        write_atomically(folder / "grid.toml", tomli_w.dumps(self.record["grid"]))
        for name, table in tables.items():
            write_csv(table, folder / f"{name}.csv")
        for name, picture in self.pictures.items():
            write_atomically(folder / f"{name}.png", picture)
        self.report(folder)

    def report(self, folder: str | Path) -> list[Path]:
        """Write every installed reporter's files into the folder."""
        written = []
        for entry in catalogue().of_kind("reporter"):
            for name, content in create(Reporter, entry.full_name).report(self).items():
                written.append(Path(folder, name))
                write_atomically(written[-1], content)
        return written

    @classmethod
    def load(cls, folder: str | Path) -> Results:
        """The results in a run folder."""
        folder = Path(folder)
        record = _read_record(folder)
        if not record:
            raise InputError(f"{folder} is not a run folder: it has no readable {RECORD}")
        if (found := record.pop("format")) != FORMAT:
            raise InputError(f"{folder} has format {found}, and this fairtwin reads format {FORMAT}; upgrade it")
        try:
            tables = {name: _read_table(folder / f"{name}.csv", types) for name, types in record.pop("tables").items()}
            pictures = {name: (folder / f"{name}.png").read_bytes() for name in record.pop("pictures")}
            return cls(tables.pop(CELLS), tables, pictures, record)
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"{folder} is incomplete or was edited ({error}); run its grid again") from None


def check_run_folder(folder: Path, identity: str, force: bool) -> dict[str, Any]:
    """Refuse a folder that holds anything but this same run, unless forced. Gives the record of the run in it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the results need a folder")
    record = _read_record(folder)
    occupied = any(not path.name.startswith(".") for path in folder.glob("*"))
    if occupied and record.get("identity") != identity and not force:
        holds = "the results of another run" if record else "other files"
        raise InputError(f"{folder} holds {holds}; choose another folder, or write there anyway with --force")
    return record


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        # A folder may come from someone else, and must not name files outside itself.
        return dict(record) if "format" in record and all(Path(name).name == name for name in _files(record)) else {}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _files(record: dict[str, Any]) -> list[str]:
    return [f"{name}.csv" for name in record.get("tables", ())] + [f"{n}.png" for n in record.get("pictures", ())]


def _stored_type(column: pd.Series) -> str:
    return {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}.get(column.dtype.kind, "str")


def _read_table(path: Path, types: dict[str, str]) -> pd.DataFrame:
    """With its recorded types, so that a group named NA or 007 stays as it was."""
    missing = {name: [""] for name, stored in types.items() if stored == "float64"}
    options = {"dtype": types, "na_values": missing, "keep_default_na": False, "float_precision": "round_trip"}
    table = unguarded(pd.read_csv(path, **options))
    if list(table) != list(types):
        raise ValueError(f"{path.name} has other columns than it was written with")
    return table
