"""The terminal: results go to standard output, and everything else to standard error."""

import re
import sys

from rich.console import Console

from fairtwin.plugins import catalogue

WIDTH_OF_A_FILE = 200


def console(*, stderr: bool = False) -> Console:
    """A console on which users' text is never markup."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else WIDTH_OF_A_FILE
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def printable(text: object) -> str:
    """Without the control characters through which users' text could steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def tell(*lines: object) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def tell_of_broken_plugins() -> None:
    tell(*(f"fairtwin: {failure}" for failure in catalogue().failures))
