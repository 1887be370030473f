"""The files of a run folder. `run.json` names every other file that the run wrote, and each column's type."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fairtwin.errors import InputError
from fairtwin.spreadsheet import unguarded
from fairtwin.writing import write_atomically

FORMAT = 1
RECORD = "run.json"
GRID = "grid.toml"
CELLS = "results"
STATISTICS = "statistics-"


def check_run_folder(folder: Path, identity: str, force: bool) -> dict[str, Any]:
    """Refuse a folder that holds anything but this same run, unless forced. Gives the record of the run in it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the results need a folder")
    record = read_record(folder)
    occupied = any(not path.name.startswith(".") for path in folder.glob("*"))
    if occupied and (record.get("identity"), record.get("format")) != (identity, FORMAT) and not force:
        raise refusal(folder, "the results of another run" if record else "other files")
    return record


def claim_run_folder(folder: Path, identity: str, force: bool) -> None:
    """Make the folder before any training, so that one which cannot be written costs nothing."""
    check_run_folder(folder, identity, force)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}; choose another folder") from None


def refusal(folder: Path, holds: str) -> InputError:
    return InputError(f"{folder} holds {holds}; choose another folder, or write there anyway with --force")


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's record; empty if it has none that can be trusted."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        # A folder may come from someone else, and must not name files outside itself.
        return dict(record) if "format" in record and all(map(is_file_name, files(record))) else {}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    write_atomically(folder / RECORD, json.dumps(record, indent=2))


def is_file_name(name: str) -> bool:
    return Path(name).name == name and name not in ("", "..")


def data_files(record: Mapping[str, Any]) -> list[str]:
    tables, pictures = record.get("tables", ()), record.get("pictures", ())
    return [RECORD, GRID, *(f"{name}.csv" for name in tables), *(f"{name}.png" for name in pictures)]


def files(record: Mapping[str, Any]) -> list[str]:
    return [*data_files(record), *record.get("reports", ())]


def column_types(table: pd.DataFrame) -> dict[str, str]:
    def stored(column: pd.Series) -> str:
        kind = column.dtype.kind
        if kind in "iu":
            return "float64" if column.hasnans else "int64"
        return "float64" if kind == "f" else "bool" if kind == "b" and not column.hasnans else "str"

    return {str(name): stored(column) for name, column in table.items()}


def read_table(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    """With its recorded types, so that a group named NA or 007 stays as it was."""
    missing = {place: [""] for place, stored in enumerate(types.values()) if stored == "float64"}
    table = unguarded(
        pd.read_csv(path, dtype=dict(enumerate(types.values())), na_values=missing, keep_default_na=False)
    )
    if list(table) != list(types):
        raise ValueError(f"{path.name} has other columns than it was written with")
    return table
