"""`fairtwin plugins`, `fairtwin doctor` and `fairtwin schema`."""

import json
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fairtwin.cli.parsing import CELL_FAILED, Commands

INDENT = "    "


def add_commands(commands: Commands) -> None:
    plugins = commands.add_parser("plugins", help="list the installed components, or show one's options")
    plugins.add_argument("name", metavar="NAME", nargs="?", help="a component, such as stargan")
    plugins.add_argument("--kind", help="only this kind, such as generator")
    plugins.add_argument("--json", action="store_true", help="print JSON")
    plugins.set_defaults(command=_plugins)

    doctor = commands.add_parser("doctor", help="report devices, the FAISS build, broken plugins and version clashes")
    doctor.set_defaults(command=_doctor)

    schema = commands.add_parser("schema", help="print a JSON Schema of grid files, for editors")
    schema.set_defaults(command=_schema)


def _plugins(arguments: Namespace) -> int:
    from fairtwin.listing import details, installed
    from fairtwin.plugins import catalogue, kinds_meant

    listing, kinds = installed(), kinds_meant(arguments.kind)
    if arguments.name:
        named = [entry for entry in catalogue().named(arguments.name) if entry.kind in kinds]
        found = named or [catalogue().find(kinds, arguments.name, arguments.kind or "component")]
        listing["components"] = list(map(details, found))
    components = listing["components"] = [one for one in listing["components"] if one["kind"] in kinds]
    if arguments.json:
        print(json.dumps(listing, indent=2))
        return 0
    _show([line for one in components for line in _in_full(one)] if arguments.name else _table(components))
    _show(f"Broken: {failure}" for failure in catalogue().failures)
    _show(f"Switched off: {plugin.package} {plugin.version}" for plugin in catalogue().switched_off)
    _show(f"Clash: {clash}" for clash in listing["clashes"])
    return 0


def _table(components: Sequence[dict[str, Any]]) -> Iterator[str]:
    from fairtwin.components import Roles

    rows = [["KIND", "NAME", "PACKAGE", "VERSION", "CAPABILITIES", "OPTIONS"]]
    for one in components:
        options = [name for name in one["options"] if one["kind"] != "dataset" or name not in Roles.model_fields]
        rows.append([one["kind"], one["name"], one["package"], one["version"], _able(one), ", ".join(options)])
    if not sys.stdout.isatty():
        yield from _aligned(rows)
    else:  # too wide for one line each
        for line, row in zip(_aligned([row[:4] for row in rows]), rows, strict=True):
            yield line
            for title, text in zip(("capabilities", "options"), row[4:], strict=True):
                yield from _wrapped(f"{title}: {text}") if text and row is not rows[0] else ()
    yield ""
    yield "`fairtwin plugins NAME` explains one, with the options that all datasets share."


def _in_full(one: dict[str, Any]) -> Iterator[str]:
    yield f"{one['name']}: {one['kind']} from {one['package']} {one['version']}"
    yield from filter(None, [one["description"], _able(one) and f"Capabilities: {_able(one)}"])
    yield "Options:" if one["options"] else "It has no options."
    for name, option in one["options"].items():
        default = "" if option["default"] is None else f" = {json.dumps(option['default'])}"
        yield f"  {name}{default}  ({option['type']}{'; required' * option['required']})"
        yield from _wrapped(option["description"])
    yield ""


def _able(component: dict[str, Any]) -> str:
    return ", ".join(name for name, is_so in component["capabilities"].items() if is_so)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, shutil.get_terminal_size().columns, initial_indent=INDENT, subsequent_indent=INDENT)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def _doctor(arguments: Namespace) -> int:
    from fairtwin.doctor import examine

    problems = 0
    for topic, text, is_problem in examine():
        print(f"{topic:<10}{'PROBLEM: ' * is_problem}{text}", flush=True)
        problems += is_problem
    return CELL_FAILED if problems else 0


def _schema(arguments: Namespace) -> int:
    from fairtwin.cli.console import tell_of_broken_plugins
    from fairtwin.schema import grid_schema

    tell_of_broken_plugins()
    print(json.dumps(grid_schema(), indent=2))
    return 0
