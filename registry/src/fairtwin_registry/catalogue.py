"""The name → component catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fairtwin_registry.discovery import Failure, Plugin
from fairtwin_registry.errors import InputError, did_you_mean
from fairtwin_registry.known import KNOWN_PLUGINS

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """One component, and the plugin that offers it."""

    kind: str
    name: str
    component: T
    plugin: Plugin

    @property
    def full_name(self) -> str:
        return f"{self.plugin.package}:{self.name}"


@dataclass
class Catalogue(Generic[T]):
    """Every component that can be asked for, and every plugin that failed to load."""

    entries: list[Entry[T]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def of_kind(self, *kinds: str) -> list[Entry[T]]:
        return [entry for entry in self.entries if entry.kind in kinds]

    def find(self, kinds: Sequence[str], name: str, noun: str | None = None, also: Sequence[str] = ()) -> Entry[T]:
        """Look up `name` or `package:name`; an error calls the thing `noun`, and may suggest a name in `also`."""
        noun = noun or kinds[0]
        candidates = self.of_kind(*kinds)
        matches = [
            entry for entry in candidates if name in (entry.name, entry.full_name, f"{entry.plugin.name}:{entry.name}")
        ]
        if len(matches) > 1:
            choices = " or ".join(entry.full_name for entry in matches)
            raise InputError(f"more than one plugin offers the {noun} {name!r}; ask for {choices}")
        if not matches:
            raise InputError(f"no {noun} {name!r}; {self._hint(name, [*also, *(e.name for e in candidates)])}")
        return matches[0]

    def _hint(self, name: str, valid: list[str]) -> str:
        if other := next((entry for entry in self.entries if entry.name == name), None):
            return f"that is the name of a {other.kind}; {did_you_mean(name, valid)}"
        package = next((package for package, names in KNOWN_PLUGINS.items() if name in names), None)
        if failure := next((failure for failure in self.failures if failure.plugin.package == package), None):
            return str(failure)
        if package:
            return f"it comes with the package {package}, which is not installed or is switched off"
        return did_you_mean(name, valid)
