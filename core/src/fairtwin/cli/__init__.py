"""The command line. Each command's module adds its own parser, and imports what is heavy only when it runs."""

import os
import sys
from collections.abc import Sequence

from fairtwin.cli import authoring, caching, grids, listing, models, presets
from fairtwin.cli.parsing import BAD_INPUT, Parser
from fairtwin.errors import InputError

COMMANDS = (grids, presets, models, listing, authoring, caching)
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="fairtwin", description="Compare fairness remedies on your own data, and use the best.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.add_commands(commands)
    try:
        arguments = parser.parse_args(argv)
        status: int = arguments.command(arguments)
    except BrokenPipeError:  # whatever was reading has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f"fairtwin: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("fairtwin: stopped; the same command carries on from the finished work", file=sys.stderr)
        return INTERRUPTED
    return status
