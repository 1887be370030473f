"""`fairtwin new-plugin` and `fairtwin check`."""

import sys
from argparse import Namespace
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from fairtwin.cli.parsing import CELL_FAILED, Commands

SCAFFOLDS = ("generator", "wrapper", "dataset", "classifier", "metric")


def add_commands(commands: Commands) -> None:
    new = commands.add_parser("new-plugin", help="write a working plugin package into ./NAME")
    new.add_argument("name", metavar="NAME", help="the name of the package and of its component, such as my-method")
    new.add_argument("--kind", choices=SCAFFOLDS, default="generator", help="what the component is (generator)")
    new.set_defaults(command=_new_plugin)

    check = commands.add_parser("check", help="test an installed component against the plugin contract")
    check.add_argument("name", metavar="NAME", help="a name, or a call such as 'stargan(steps=5)'")
    check.add_argument("--kind", help="needed only if components of several kinds have this name")
    check.add_argument("--traceback", action="store_true", help="show where an error came from")
    check.set_defaults(command=_check)


def _new_plugin(arguments: Namespace) -> int:
    from fairtwin.scaffold import Scaffold

    scaffold = Scaffold(arguments.name, arguments.kind)
    for path in scaffold.write(Path()):
        print(f"Wrote {path}")
    print("Next:", *scaffold.next_steps, sep="\n  ")
    return 0


def _check(arguments: Namespace) -> int:
    from traceback import print_exception
    from unittest import SkipTest

    from fairtwin.checks.subject import CheckFailed
    from fairtwin.checks.suite import checks_for
    from fairtwin.cli.console import printable, tell_of_broken_plugins

    tell_of_broken_plugins()
    counts: Counter[str] = Counter()
    for check in checks_for(arguments.name, arguments.kind):
        status, text = "passed", check.claim
        try:
            with redirect_stdout(sys.stderr):
                check()
        except SkipTest as reason:
            status, text = "skipped", str(reason)
        except CheckFailed as failure:
            status, text = "FAILED", str(failure)
            if arguments.traceback and failure.__cause__:
                print_exception(failure.__cause__)
        counts[status] += 1
        print(printable(f"{status:<9}{check.name:<11}{text}"), flush=True)
    print(", ".join(f"{count} {status.lower()}" for status, count in counts.items()))
    return CELL_FAILED if counts["FAILED"] else 0
