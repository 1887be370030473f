"""What fairtwin raises and warns."""

from pathlib import Path

from fairtwin_registry import InputError, did_you_mean

__all__ = ["FairnessWarning", "InputError", "Unsuited", "did_you_mean", "existing_file"]


class Unsuited(InputError):
    """A component does not fit this data or this chain. In a grid the cell is skipped, with this as the reason."""


class FairnessWarning(UserWarning):
    """Something about the data or the fitted model that its user must know."""


def existing_file(path: Path) -> Path:
    """`path`, or an error that names the nearest file beside it."""
    if path.is_file():
        return path
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a file is needed")
    beside = sorted(other.name for other in path.parent.glob("*") if other.is_file())
    hint = did_you_mean(path.name, beside)
    raise InputError(f"no file {str(path)!r}" + (f"; {hint}" if hint.startswith("did") else ""))
