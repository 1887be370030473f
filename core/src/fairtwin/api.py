"""Grids from Python."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairtwin.adapters import GivenData
from fairtwin.components import Loader
from fairtwin.data.dataset import Dataset
from fairtwin.grid.entries import choices, dataset_entry
from fairtwin.grid.results import Results, check_run_folder
from fairtwin.grid.run import Machines, Run
from fairtwin.grid.spec import Grid, GridFile


def load_dataset(source: Any, **options: Any) -> Dataset:
    """A dataset from its name, a file or a DataFrame. The options are its loader's, such as `target` and `protected`.

    >>> load_dataset("german", protected=["age<25"]).groups.attributes
    ('age',)
    """
    return choices(_entry(source, options), Loader, Path())[0].component.load()


def compare(source: Any, *, out: str | Path | None = None, force: bool = False, **options: Any) -> Results:
    """Try methods and classifiers on one dataset, as `fairtwin compare` does.

    The options are those of `load_dataset`, the keys of a grid file, and `jobs`, `device` and `cache`.

    >>> results = compare("german", methods=["none", "reweigh"], repeats=2, jobs=0)
    >>> results.cells["status"].tolist()
    ['ok', 'ok', 'ok', 'ok']
    """
    for_loader = {
        name: value for name, value in options.items() if name not in GridFile.model_fields | Machines.model_fields
    }
    rest = {name: value for name, value in options.items() if name not in for_loader}
    return run({"datasets": [_entry(source, for_loader)]}, out=out, force=force, **rest)


def run(
    grid: str | Path | Mapping[str, Any], *, out: str | Path | None = None, force: bool = False, **options: Any
) -> Results:
    """Run a grid file, a preset or a dictionary like a grid file, and write a run folder if `out` is given.

    The options replace the grid's top-level keys, or are `jobs`, `device` and `cache`.
    """
    machines = Machines.parse({name: options.pop(name) for name in Machines.model_fields if name in options}, "run")
    loaded = Run.of(Grid.of({**grid, **options}) if isinstance(grid, Mapping) else Grid.read(grid, **options), machines)
    if out is not None:
        check_run_folder(Path(out), loaded.identity, force)
    results = loaded.execute()
    if out is not None:
        results.save(out, force=force)
    return results


def _entry(source: Any, options: dict[str, Any]) -> object:
    if isinstance(source, str | Path):
        return dataset_entry(str(source), options)
    if isinstance(source, Loader):
        return source.parse({**dict(source), **options}, source.name)
    return GivenData.parse({"wrapped": source, **options}, "the data")
