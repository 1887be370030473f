"""Finds installed fairtwin plugins, and looks their components up by name."""

from fairtwin_registry.catalogue import Catalogue, Entry
from fairtwin_registry.discovery import Failure, Plugin, discover, normal_name
from fairtwin_registry.errors import InputError, did_you_mean
from fairtwin_registry.known import KNOWN_PLUGINS

__all__ = [
    "KNOWN_PLUGINS",
    "Catalogue",
    "Entry",
    "Failure",
    "InputError",
    "Plugin",
    "did_you_mean",
    "discover",
    "normal_name",
]
