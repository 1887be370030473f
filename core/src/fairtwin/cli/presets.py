"""`fairtwin preset`."""

import sys
from argparse import Namespace

from fairtwin.cli.parsing import Commands


def add_commands(commands: Commands) -> None:
    preset = commands.add_parser("preset", help="list the presets, or print one's grid file to copy and edit")
    preset.add_argument("name", metavar="NAME", nargs="?", help="such as contrastive-adult")
    preset.set_defaults(command=_preset)


def _preset(arguments: Namespace) -> int:
    from fairtwin.cli.console import printable
    from fairtwin.components import Preset
    from fairtwin.plugins import catalogue, create, description

    if arguments.name:
        # As bytes, because a grid file is UTF-8 whatever the terminal's encoding.
        sys.stdout.buffer.write(create(Preset, arguments.name).path.read_bytes())
        return 0
    for entry in catalogue().of_kind("preset"):
        print(printable(f"{entry.name:<22}{description(entry.component)}"))
    return 0
