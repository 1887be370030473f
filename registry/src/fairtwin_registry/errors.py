"""The error that users' mistakes raise, and the hint that goes with a wrong name."""

from collections.abc import Iterable
from difflib import get_close_matches

LISTED = 15


class InputError(ValueError):
    """The user's input is wrong. The message says what, where, and what to do."""


def did_you_mean(wrong: object, known: Iterable[object]) -> str:
    """Name the nearest of the known names, or list them when none is near.

    >>> did_you_mean("gender", ["Gender", "age"])
    "did you mean 'Gender'?"
    """
    names = {str(name).casefold(): str(name) for name in known}
    if near := get_close_matches(str(wrong).casefold(), names, n=1):
        return f"did you mean {names[near[0]]!r}?"
    if not names:
        return "there are none to choose from"
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return f"choose from {', '.join(list(names.values())[:LISTED])}{more}"
