"""Hashes that name a piece of work: its inputs, its options and the code that does it."""

import hashlib
import re
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import cloudpickle


def digest(*parts: object) -> str:
    """A hash of arrays, bytes, and anything else whose `repr` is its whole value."""
    import numpy as np  # listing plugins uses this module too, and must stay quick

    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            content = part if isinstance(part, bytes) else repr(part).encode()
            hasher.update(b"%d:%s" % (len(content), content))
    return hasher.hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    """A seed that depends on these parts alone, never on the order of the run."""
    return int(digest(*parts), 16) % 2**31


def code_key(cls: type) -> str:
    """Changes whenever the code behind a class does."""
    package = cls.__module__.partition(".")[0]
    if (
        package == "__main__"
        or "<locals>" in cls.__qualname__
        or not getattr(sys.modules.get(package), "__file__", None)
    ):
        return digest(cloudpickle.dumps(cls))
    return package_key(package)


@cache
def package_key(package: str) -> str:
    """A hash of an imported package's source, and of the versions of what its distribution requires."""
    entry = Path(sys.modules[package].__file__ or "")
    files = sorted(entry.parent.rglob("*.py")) if entry.name == "__init__.py" else [entry]
    return digest(*(file.read_bytes() for file in files), sorted(library_versions(package).items()))


@cache
def library_versions(package: str) -> dict[str, str]:
    """The installed versions of what core requires, and of what the distribution named like this package does."""
    versions = {}
    for distribution in ("fairtwin-core", package):
        with suppress(metadata.PackageNotFoundError):
            for requirement in metadata.requires(distribution) or ():
                name = re.split(r"[^\w.-]", requirement)[0]
                with suppress(metadata.PackageNotFoundError):
                    versions[name] = _version(name)
    return versions


_version = cache(metadata.version)
