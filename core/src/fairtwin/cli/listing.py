"""`fairtwin plugins`."""

import json
from argparse import Namespace

from fairtwin.cli.parsing import Commands


def add_commands(commands: Commands) -> None:
    plugins = commands.add_parser("plugins", help="list the installed components")
    plugins.add_argument("--json", action="store_true", help="print JSON")
    plugins.set_defaults(command=_plugins)


def _plugins(arguments: Namespace) -> int:
    from fairtwin.cli.console import tell_of_broken_plugins
    from fairtwin.plugins import catalogue

    entries = [(e.kind, e.name, e.plugin.package, e.plugin.version) for e in catalogue().entries]
    print(json.dumps(entries) if arguments.json else "\n".join(map(" ".join, sorted(entries))))
    tell_of_broken_plugins()
    return 0
