"""Loads entry points one at a time, so that a broken plugin is named and the others still load."""

import re
import sys
from collections.abc import Collection, Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from importlib.metadata import entry_points

import pluggy

from fairtwin_registry.errors import did_you_mean


@dataclass(frozen=True)
class Plugin:
    """An entry point, and the distribution that it came in."""

    name: str
    package: str
    version: str
    module: str = ""

    def is_called(self, name: str) -> bool:
        return normal_name(name) in (normal_name(self.name), normal_name(self.package))


@dataclass(frozen=True)
class Failure:
    """A plugin that could not be used."""

    plugin: Plugin
    cause: str

    def __str__(self) -> str:
        return f"plugin {self.plugin.name!r} ({self.plugin.package} {self.plugin.version}) failed to load: {self.cause}"


@dataclass(frozen=True)
class Discovery:
    """What each hook of each plugin returned, and the plugins that failed or were left out."""

    loaded: dict[Plugin, dict[str, list[object]]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    switched_off: list[Plugin] = field(default_factory=list)


class _Refused(Exception):
    """A plugin was imported, and breaks the contract."""


def normal_name(package: str) -> str:
    """The one spelling of a package's name, as pip compares them.

    >>> normal_name(" Fairtwin_StarGAN")
    'fairtwin-stargan'
    """
    return re.sub(r"[-_.]+", "-", package.strip()).lower()


def discover(group: str, specs: object, api_version: int, disabled: Collection[str] = ()) -> Discovery:
    """Call every hook of every entry point in `group`, except those of the plugins or packages in `disabled`."""
    found = Discovery()
    for point in sorted(entry_points(group=group), key=lambda point: (point.name, point.value)):
        about = point.dist.metadata if point.dist else {"Name": point.name, "Version": "unknown"}
        plugin = Plugin(point.name, str(about["Name"]), str(about["Version"]), point.value.partition(":")[0])
        if any(map(plugin.is_called, disabled)):
            found.switched_off.append(plugin)
            continue
        try:
            with redirect_stdout(sys.stderr):  # standard output may be JSON that a program reads
                found.loaded[plugin] = _call_hooks(point.load(), plugin, group, specs, api_version)
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, _Refused) else f"{type(error).__name__}: {error}"
            found.failures.append(Failure(plugin, " ".join(cause.split())))
    return found


def _call_hooks(module: object, plugin: Plugin, project: str, specs: object, api: int) -> dict[str, list[object]]:
    built_for = getattr(module, "API_VERSION", api)
    if built_for != api:
        raise _Refused(
            f"it was built for plugin API {built_for!r}, and this {project} has API {api}; "
            f"install a release of {plugin.package} that matches"
        )
    # A manager of its own keeps one plugin's fault, or its name, from touching another's.
    manager = pluggy.PluginManager(project)
    manager.add_hookspecs(specs)  # type: ignore[arg-type]
    known = list(vars(manager.hook))
    manager.register(module, plugin.name)
    offered = [hook for hook, caller in vars(manager.hook).items() if caller.get_hookimpls()]
    for hook in offered:
        if hook not in known:
            raise _Refused(f"no hook {hook!r}; {did_you_mean(hook, known)}")
    for hook in known:
        if hook not in offered and callable(getattr(module, hook, None)):
            raise _Refused(f"{hook} is not marked as a hook; put @{project}.hookimpl above it")
    if not offered:
        raise _Refused(f"{plugin.module} implements no hook; point the entry point at the module that does")
    return {hook: _returned(hook, getattr(manager.hook, hook)()) for hook in offered}


def _returned(hook: str, results: list[object]) -> list[object]:
    """pluggy leaves out a result that is None."""
    made: list[object] = []
    for result in results or [None]:
        if isinstance(result, type | str) or not isinstance(result, Iterable):
            raise _Refused(f"{hook} returned {result!r}; return a list of classes")
        made += result
    return made
