"""Excel and OpenDocument workbooks. Each cell keeps its own type."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fairtwin import InputError, did_you_mean
from fairtwin_datasets.layout import HEAD, find_header, framed

if TYPE_CHECKING:
    from fairtwin_datasets import File


def read_workbook(content: bytes, path: Path, options: File, notes: list[str]) -> pd.DataFrame:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = _sheet(book, path, options.sheet, notes).to_python(skip_empty_area=False)
    except CalamineError as error:
        advice = "save it without a password, or unpack it if it is a zip"
        raise InputError(f"cannot read {path} as a workbook ({error}); {advice}") from None
    first, is_header = find_header(rows[:HEAD], path, options.header, notes)
    body = pd.DataFrame(rows[first + is_header :], columns=range(len(rows[first])), dtype=object)
    table = framed(body.mask(body == ""), rows[first] if is_header else None, path, notes)
    # A workbook stores every number as a float.
    return table.infer_objects().convert_dtypes()


def _sheet(book: CalamineWorkbook, path: Path, name: str | None, notes: list[str]) -> Any:
    """The named sheet, or else the one that is far larger than the rest."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if name is not None:
        names = {sheet.name.strip().casefold(): sheet.name for sheet in sheets}
        if name.strip().casefold() not in names:
            raise InputError(f"no sheet {name!r} in {path}; {did_you_mean(name, names.values())}")
        return book.get_sheet_by_name(names[name.strip().casefold()], load_merged_cells=False)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    shown = [book.get_sheet_by_name(title, load_merged_cells=False) for title in visible]
    if not (shown := [sheet for sheet in shown if sheet.height]):
        raise InputError(f"{path} is empty")
    largest = max(sheet.height * sheet.width for sheet in shown)
    tables = [sheet for sheet in shown if sheet.height * sheet.width * 5 > largest]
    if len(tables) > 1:
        choice = ", ".join(repr(sheet.name) for sheet in tables)
        raise InputError(f"{path} has several tables; choose one with --sheet: {choice}")
    if len(shown) > 1:
        notes.append(f"Sheet {tables[0].name!r} of {path.name} is read, as the largest; --sheet chooses another.")
    return tables[0]
