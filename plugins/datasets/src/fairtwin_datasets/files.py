"""Reads a table from a file, whose content says what format it has."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import chardet
import pandas as pd

from fairtwin import InputError, existing_file

if TYPE_CHECKING:
    from fairtwin_datasets import File

_ARFF = re.compile(r"(?:[ \t]*(?:%[^\n]*|\r?)\n)*[ \t]*@relation\b", re.IGNORECASE)
_ARFF_TYPE = re.compile(
    r"""^([ \t]*@attribute\s+(?:'[^']*'|"[^"]*"|[^\s'"]+)\s+)(?:integer\b|(date\b.*))""", re.IGNORECASE | re.MULTILINE
)
# With every code page to choose from, a few accents in a Western file pass for Polish or Latvian.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]


def read_table(path: Path, options: File) -> tuple[pd.DataFrame, list[str]]:
    """The table, and notes on what was skipped or assumed."""
    notes: list[str] = []
    content = _content(path)
    if content.startswith(b"PAR1"):
        table = _parquet(content, path)
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from fairtwin_datasets.workbooks import read_workbook

        table = read_workbook(content, path, options, notes)
    elif _ARFF.match(text := _decoded(content, path, options.encoding, notes)):
        table = _arff(text, path)
    else:
        from fairtwin_datasets.delimited import read_delimited

        table = read_delimited(text, path, options, notes)
    return table, notes


def _content(path: Path) -> bytes:
    try:
        content = existing_file(path).read_bytes()
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _decoded(content: bytes, path: Path, given: str | None, notes: list[str]) -> str:
    encoding = given or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a CSV, Excel, Parquet or ARFF file; if it is text, give its --encoding")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot read {path} as {encoding} ({error}); give its --encoding") from None
    if not given and not encoding.lower().startswith("utf") and not text.isascii():
        example = re.search(r"\b\w{0,20}[^\x00-\x7f]\w{0,20}|[^\x00-\x7f]", text)
        notes.append(f"{path.name} is read as {encoding}; if {example and example[0]!r} is wrong, give its --encoding.")
    return text


def _parquet(content: bytes, path: Path) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(pa.BufferReader(content)).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
    frame = table.to_pandas(integer_object_nulls=True)
    return frame.reset_index(drop=frame.index.names == [None] or frame.index.name in frame)


def _arff(text: str, path: Path) -> pd.DataFrame:
    import arff

    try:
        # The library knows no dates, and would cut 2.5 to 2 as an integer. Weka reads integers as any other number.
        lines = io.StringIO(text, newline=None).read()
        found = arff.loads(_ARFF_TYPE.sub(lambda line: line[1] + ("string" if line[2] else "numeric"), lines))
    except arff.ArffException as error:
        raise InputError(f"cannot read {path} as ARFF: {error}") from None
    table = pd.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]])
    for name, kind in found["attributes"]:
        if isinstance(kind, list):
            table[name] = table[name].astype("category")
        elif kind != "STRING":
            table[name] = pd.to_numeric(table[name]).convert_dtypes()
    return table
