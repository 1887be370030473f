"""The entries of a grid's lists, and how one with lists of option values expands into several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Generic, TypeVar

from fairtwin.adapters import Adapter, adapt
from fairtwin.components import Classifier, Component, Loader
from fairtwin.errors import InputError, existing_file
from fairtwin.grid.search import Search
from fairtwin.method import PLAIN, Method, Step, catalogue_name, parse_call, spell, split_outside_brackets, step_class
from fairtwin.plugins import catalogue

C_co = TypeVar("C_co", bound=Component, covariant=True)
C = TypeVar("C", bound=Component)

MOST_CELLS = 100_000


@dataclass(frozen=True)
class Choice(Generic[C_co]):
    """A component with its options set, and the search that will choose the rest."""

    label: str
    component: C_co
    search: Search | None = None

    def resolved(self) -> dict[str, Any]:
        """The entry that gives this choice, with every option spelled out."""
        if isinstance(self.component, Adapter):
            return {"name": self.component.name, "label": self.label}
        searched = self.search.over if self.search else ()
        options = self.component.model_dump(mode="json", exclude_none=True, exclude=set(searched))
        search = {"search": self.search.model_dump()} if self.search else {}
        fields = type(self.component).model_fields
        # TOML has no null, but a call does.
        nulls = ",".join(f"{n}=null" for n, v in self.component if v is None and fields[n].default is not None)
        name = catalogue_name(self.component) + (f"({nulls})" if nulls else "")
        return {"name": name, "label": self.label, **options, **search}


@dataclass(frozen=True)
class Chain:
    """A method whose steps may have searches."""

    label: str
    steps: tuple[Choice[Step], ...]

    @property
    def method(self) -> Method:
        return Method.of(step.component for step in self.steps)

    def resolved(self) -> dict[str, Any]:
        return {"label": self.label, "steps": [step.resolved() for step in self.steps]}


def choices(entry: object, kind: type[C], folder: Path) -> list[Choice[C]]:
    """What a name, a call, a table or an object stands for. Paths among the options are relative to `folder`."""
    if not isinstance(entry, str | Mapping):
        adapted = adapt(entry, kind)
        return [Choice(spell(adapted), adapted)]
    options = {"name": entry} if isinstance(entry, str) else dict(entry)
    if kind is Loader and "name" not in options and isinstance(options.get("path"), str | Path):
        options = dataset_entry(str((folder / Path(options.pop("path")).expanduser()).resolve()), options)
    if not isinstance(call := options.pop("name", None), str):
        raise InputError(f"the entry {entry} needs a name")
    name, called_with = parse_call(call)
    options |= called_with
    cls = step_class(name) if kind is Component else catalogue().find([kind.kind], name).component
    label, search = options.pop("label", None), _search(options.pop("search", None), name)
    if search and kind not in (Component, Classifier):
        raise InputError(f"only classifiers and methods can have a search, and {name} is a {kind.kind}")
    if search and (both := [option for option in search.over if option in options]):
        raise InputError(f"{name}: option {both[0]!r} is both set and searched; remove one")
    varied = [option for option, value in options.items() if _varies(cls, option, value)]
    made = []
    for chosen in _expand(options, varied, name):
        component = cls.parse(chosen, name)
        assert isinstance(component, kind)
        if search:
            search.candidates(component)  # so that a wrong value is refused before anything runs
        title = spell(component, always=varied)
        if label is not None:
            title = f"{label} ({', '.join(f'{o}={chosen[o]}' for o in varied)})" if varied else str(label)
        paths = {
            option: (folder / value.expanduser()).resolve() for option, value in component if isinstance(value, Path)
        }
        made.append(Choice(title, component.model_copy(update=paths), search))
    return made


def chains(entry: object, folder: Path) -> list[Chain]:
    """The methods that a chain such as `smote+reweigh`, a table, a list of steps or an object stands for."""
    label, steps = _steps(entry)
    options: list[list[Any]] = [
        choices(step, Component, folder) for step in steps if step not in (PLAIN, {"name": PLAIN})
    ]
    _check_count(prod(map(len, options)), "a chain")
    made = []
    for chosen in product(*options):
        if wrong := [step.label for step in chosen if not isinstance(step.component, Step)]:
            raise InputError(f"cannot use {wrong[0]} as a method")
        Method.of(step.component for step in chosen)  # refuses a wrong order
        spelled = "+".join(step.label for step in chosen) or PLAIN
        several = any(len(step) > 1 for step in options)
        made.append(Chain(spelled if label is None else f"{label} ({spelled})" if several else label, chosen))
    return made


def dataset_entry(source: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The entry for what a user gave as their data: a dataset's name, or the path of a table."""
    path, name = Path(source).expanduser(), source.partition("(")[0]
    is_named = any(name in (entry.name, entry.full_name) for entry in catalogue().of_kind("dataset"))
    if is_named or not (path.is_file() or path.suffix or len(path.parts) > 1):
        return {"name": source, "label": name, **options}
    loader = "images" if "images" in options else "file"
    return {"name": loader, "label": path.stem, "path": str(existing_file(path)), **options}


def _steps(entry: object) -> tuple[str | None, list[Any]]:
    if isinstance(entry, str):
        return None, list(split_outside_brackets(entry, "+"))
    if isinstance(entry, Method):
        return None, list(entry.steps)
    if isinstance(entry, list | tuple):
        return None, [step for part in entry for step in _steps(part)[1]]
    if not isinstance(entry, Mapping):
        return None, [entry]
    rest = {key: value for key, value in entry.items() if key != "label"}
    label = str(entry["label"]) if "label" in entry else None
    if list(rest) in (["steps"], ["name"]):
        return label, _steps(*rest.values())[1]
    if ("steps" in rest and "name" not in rest) or len(split_outside_brackets(str(rest.get("name")), "+")) > 1:
        raise InputError(f"in {dict(entry)}, a chain takes only a label and its steps; give options to the steps")
    return None, [entry]


def _search(given: object, name: str) -> Search | None:
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise InputError(f"the search of {name} must be a table, such as search = {{over = {{C = [0.1, 1]}}}}")
    search = Search.parse(given, f"the search of {name}")
    if not all(search.over.values()):
        raise InputError(f"the search of {name} has an option with no values to try")
    _check_count(prod(map(len, search.over.values())), f"the search of {name}")
    for metric in (search.accuracy, search.fairness):
        catalogue().find(["metric"], metric)
    return search


def _varies(cls: type[Component], option: str, value: object) -> bool:
    """A list of values expands, unless the option takes a list; then a list of lists does."""
    if not isinstance(value, list):
        return False
    return not cls.takes_list(option) or (bool(value) and all(isinstance(one, list) for one in value))


def _expand(options: dict[str, Any], varied: list[str], name: str) -> Iterator[dict[str, Any]]:
    if empty := [option for option in varied if not options[option]]:
        raise InputError(f"{name}: option {empty[0]!r} has an empty list of values")
    _check_count(prod(len(options[option]) for option in varied), name)
    for values in product(*(options[option] for option in varied)):
        yield options | dict(zip(varied, values, strict=True))


def _check_count(count: int, what: str) -> None:
    if count > MOST_CELLS:
        raise InputError(f"{what} has {count:,} combinations of options, and the limit is {MOST_CELLS:,}")
