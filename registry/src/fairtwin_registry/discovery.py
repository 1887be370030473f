"""Loads entry points one at a time, so that a broken plugin is named and the others still load."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import entry_points

import pluggy

from fairtwin_registry.errors import did_you_mean


@dataclass(frozen=True)
class Plugin:
    """An entry point, and the distribution that it came in."""

    name: str
    package: str
    version: str


@dataclass(frozen=True)
class Failure:
    """A plugin that could not be used."""

    plugin: Plugin
    cause: str

    def __str__(self) -> str:
        return f"plugin {self.plugin.name!r} ({self.plugin.package} {self.plugin.version}) failed to load: {self.cause}"


@dataclass(frozen=True)
class Discovery:
    """The classes that each plugin's hooks returned, and the plugins that failed."""

    loaded: dict[Plugin, list[type]]
    failures: list[Failure]


def discover(group: str, specs: object, api_version: int, disabled: Collection[str] = ()) -> Discovery:
    """Call every hook of every entry point in `group`, except those of the plugins or packages in `disabled`."""
    found = Discovery({}, [])
    for point in sorted(entry_points(group=group), key=lambda point: point.name):
        about = point.dist.metadata if point.dist else {"Name": point.name, "Version": "unknown"}
        plugin = Plugin(point.name, about["Name"], about["Version"])
        if plugin.name in disabled or plugin.package in disabled:
            continue
        try:
            found.loaded[plugin] = _call_hooks(point.load(), plugin, group, specs, api_version)
        except (Exception, SystemExit) as error:
            found.failures.append(Failure(plugin, f"{type(error).__name__}: {error}"))
    return found


def _call_hooks(module: object, plugin: Plugin, project: str, specs: object, api_version: int) -> list[type]:
    built_for = getattr(module, "API_VERSION", api_version)
    if built_for != api_version:
        raise ImportError(
            f"it was built for plugin API {built_for}, and this {project} has API {api_version}; "
            f"install a release of {plugin.package} that matches"
        )
    # A manager of its own keeps one plugin's fault, or its name, from touching another's.
    manager = pluggy.PluginManager(project)
    manager.add_hookspecs(specs)  # type: ignore[arg-type]
    known = list(vars(manager.hook))
    manager.register(module, plugin.name)
    for hook in vars(manager.hook):
        if hook not in known:
            raise pluggy.PluginValidationError(module, f"no hook {hook!r}; {did_you_mean(hook, known)}")
    return [made for hook in known for result in getattr(manager.hook, hook)() for made in result]
