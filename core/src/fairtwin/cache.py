"""Keeps finished work, in memory or in a private folder that several runs can share."""

from __future__ import annotations

import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import cloudpickle
import platformdirs
from filelock import FileLock

from fairtwin.errors import InputError
from fairtwin.writing import write_atomically

DEFAULT_GIGABYTES = 10.0


class Cache(Protocol):
    def get(self, key: str) -> Any:
        """What was put under this key, or None."""

    def put(self, key: str, value: object) -> None: ...

    def lock(self, key: str) -> AbstractContextManager[object]:
        """Held while the value is worked out, so that another worker waits for it rather than repeats it."""

    def workspace(self, key: str) -> Path:
        """A folder for the files of one piece of work, such as checkpoints."""


@dataclass
class MemoryCache:
    """Lasts for one fit."""

    values: dict[str, object] = field(default_factory=dict)

    def get(self, key: str) -> Any:
        return self.values.get(key)

    def put(self, key: str, value: object) -> None:
        self.values[key] = value

    def lock(self, key: str) -> AbstractContextManager[object]:
        return nullcontext()

    def workspace(self, key: str) -> Path:
        folder = Path(self._scratch.name, key)
        folder.mkdir(exist_ok=True)
        return folder

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="fairtwin-")


@dataclass(frozen=True)
class DiskCache:
    """A file per key. It holds users' rows, and is read with pickle, so nobody else may reach into its folder."""

    folder: Path
    limit: int
    """In bytes. Beyond it, what was used longest ago goes first."""

    @classmethod
    def open(cls, root: Path | None = None) -> DiskCache:
        """The cache under `root`, `FAIRTWIN_CACHE` or the user's cache folder; `FAIRTWIN_CACHE_GB` bounds it."""
        root = root or Path(os.environ.get("FAIRTWIN_CACHE") or platformdirs.user_cache_dir("fairtwin"))
        size = os.environ.get("FAIRTWIN_CACHE_GB", DEFAULT_GIGABYTES)
        try:
            limit = int(float(size) * 1e9)
        except (ValueError, OverflowError):
            raise InputError(f"FAIRTWIN_CACHE_GB is {size!r}; set it to a number of gigabytes") from None
        # A folder of our own, so that trimming and clearing never touch what else is under the root.
        folder = root / "fairtwin-stages"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix":
            if folder.stat().st_uid != os.getuid():
                raise InputError(f"the cache {folder} belongs to another user; set FAIRTWIN_CACHE to your own folder")
            folder.chmod(0o700)
        return cls(folder, limit)

    def get(self, key: str) -> Any:
        path = self.folder / f"{key}.pickle"
        try:
            with path.open("rb") as file:
                value = pickle.load(file)
            os.utime(path)
        except Exception:  # absent, damaged, or of classes that have gone: the work is done again
            return None
        return value

    def put(self, key: str, value: object) -> None:
        # A full disk costs only the saving of this value.
        with suppress(OSError):
            write_atomically(self.folder / f"{key}.pickle", cloudpickle.dumps(value))
            self.trim(self.limit)

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        # The system releases the lock of a process that is killed.
        with FileLock(self.folder / f"{key}.lock"):
            yield

    def workspace(self, key: str) -> Path:
        folder = self.folder / key
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        return folder

    def items(self) -> list[tuple[float, int, Path]]:
        """When each item was last used, its size and its path, the oldest first."""
        found = []
        for path in self.folder.iterdir():
            if path.suffix != ".lock":
                with suppress(FileNotFoundError):  # another run may be trimming
                    stats = [file.stat() for file in (path, *(path.rglob("*") if path.is_dir() else ()))]
                    found.append((max(s.st_mtime for s in stats), sum(s.st_size for s in stats), path))
        return sorted(found)

    def trim(self, limit: int) -> None:
        items = self.items()
        excess = sum(size for _, size, _ in items) - limit
        for _, size, path in items:
            if excess <= 0:
                break
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
                path.with_suffix(".lock").unlink(missing_ok=True)
            excess -= size
