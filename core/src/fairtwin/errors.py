"""What fairtwin raises and warns."""

from fairtwin_registry import InputError, did_you_mean

__all__ = ["FairnessWarning", "InputError", "Unsuited", "did_you_mean"]


class Unsuited(InputError):
    """A component does not fit this data or this chain. In a grid the cell is skipped, with this as the reason."""


class FairnessWarning(UserWarning):
    """Something about the data or the fitted model that its user must know."""
