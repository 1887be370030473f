"""Finds the parts of a user's copy of a published dataset, however it was unpacked."""

import os
import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd

from fairtwin import InputError
from fairtwin_vision.archives import Archive, name_of, open_archive


def open_copy(path: Path, dataset: str) -> Archive:
    if not path.expanduser().exists():
        raise InputError(f"{dataset} is not shipped, and there is no {path}; give your copy with --images DIR_OR_ZIP")
    return open_archive(path)


def read_part(copy: Archive, name: str, read: Callable[[Path], pd.DataFrame]) -> pd.DataFrame | None:
    """The table of this name, from anywhere inside the copy or from beside it."""
    inside = np.flatnonzero((copy.names == name.encode()) | np.char.endswith(copy.names, f"/{name}".encode()))
    if len(inside):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_bytes(copy.read(inside[0]))
            return read(Path(folder, name))
    beside = copy.path.with_name(name)
    return read(beside) if beside.is_file() else None


def image_root(path: Path, zipped: str, unpacked: str) -> Path:
    """The copy itself, unless its images are still in a zip with a name like `zipped`."""
    if not path.expanduser().is_dir():
        return path
    copy = open_archive(path)
    zips = [name_of(copy, int(number)) for number in np.flatnonzero(np.char.endswith(copy.names, b".zip"))]
    zips = [name for name in zips if fnmatch(Path(name).name, zipped)]
    return copy.path / zips[0] if zips and (np.char.find(copy.names, os.fsencode(unpacked)) < 0).all() else path
