"""The catalogue of this process: installed plugins, and components registered without packaging."""

import os
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any, TypeVar

from fairtwin import hookspecs
from fairtwin.components import Component
from fairtwin.sources import library_versions
from fairtwin_registry import Catalogue, Entry, Failure, Plugin, discover

C = TypeVar("C", bound=Component)

LOCAL = Plugin("local", "local", "unpackaged")


@cache
def catalogue() -> Catalogue[type[Component]]:
    """Every component that can be asked for. `FAIRTWIN_DISABLE` lists plugins to leave out, with commas."""
    disabled = {name.strip() for name in os.environ.get("FAIRTWIN_DISABLE", "").split(",")}
    found = discover("fairtwin", hookspecs, hookspecs.API_VERSION, disabled)
    made: Catalogue[type[Component]] = Catalogue(failures=found.failures)
    for plugin, classes in found.loaded.items():
        try:
            made.entries += [_entry(cls, plugin) for cls in classes]
        except TypeError as error:
            made.failures.append(Failure(plugin, str(error)))
    return made


def register(cls: type[C]) -> type[C]:
    """Offer a component under its name, in this process and in the workers of its grids. Works as a decorator."""
    entry = _entry(cls, LOCAL)
    entries = catalogue().entries
    # Running a notebook cell again replaces what it registered before.
    entries[:] = [old for old in entries if (old.kind, old.full_name) != (entry.kind, entry.full_name)] + [entry]
    return cls


def create(kind: type[C], name: str, options: Mapping[str, Any] | None = None) -> C:
    """The component of this kind and name, with these options checked."""
    made = catalogue().find([kind.kind], name).component.parse(options or {}, name)
    assert isinstance(made, kind)
    return made


def installed_versions() -> dict[str, str]:
    """The version of core, of each plugin, and of each library that they require."""
    versions = {"fairtwin-core": metadata.version("fairtwin-core"), **library_versions("fairtwin-core")}
    for plugin in {entry.plugin for entry in catalogue().entries} - {LOCAL}:
        versions |= {plugin.package: plugin.version, **library_versions(plugin.package)}
    return dict(sorted(versions.items()))


def _entry(cls: object, plugin: Plugin) -> Entry[type[Component]]:
    if not (isinstance(cls, type) and issubclass(cls, Component) and hasattr(cls, "kind")):
        raise TypeError(f"{cls!r} is not a subclass of Generator, Wrapper or another kind of component")
    if not isinstance(getattr(cls, "name", None), str):
        raise TypeError(f'{cls.__name__} has no name; give it a line such as name = "my-{cls.kind}"')
    return Entry(cls.kind, cls.name, cls, plugin)
