"""Measures each finding as it comes in, and lays them all out as results."""

from __future__ import annotations

import platform
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairtwin.data.dataset import Dataset
from fairtwin.data.groups import Groups
from fairtwin.grid.job import Cell, Finding, Job, outer_split
from fairtwin.grid.results import Results
from fairtwin.grid.spec import Grid
from fairtwin.outcome import Outcome
from fairtwin.plugins import installed_versions
from fairtwin.rates import RATES, Confusion
from fairtwin.tables import describe


@dataclass
class Gatherer:
    """Findings may come in any order: the results are in the grid's."""

    grid: Grid
    datasets: dict[str, Dataset]
    _rows: dict[Cell, dict[str, Any]] = field(default_factory=dict)
    _tables: dict[str, dict[Cell, list[pd.DataFrame]]] = field(default_factory=lambda: defaultdict(dict))
    _pictures: dict[str, bytes] = field(default_factory=dict)
    _tests: dict[tuple[str, int], Dataset] = field(default_factory=dict)

    def add(self, job: Job, finding: Finding) -> None:
        notes = list(finding.notes)
        if job.analysis is None:
            self._add_cell(job, finding)
        elif finding.status == "failed":
            notes.append(f"the analysis {job.analysis.name} failed: {finding.reason}")
        outputs = {**finding.outputs, **({"notes": pd.DataFrame({"note": notes})} if notes else {})}
        for name, output in outputs.items():
            if isinstance(output, bytes):
                self._pictures[_file_name(f"{name}-{job.cell.dataset}-{job.cell.method}")] = output
            else:
                self._tables[_file_name(name)].setdefault(job.cell, []).append(output)

    def results(self, identity: str) -> Results:
        grid = self.grid
        labels = ([one.label for one in axis] for axis in (grid.datasets, grid.methods, grid.classifiers))
        order = list(map(Cell._make, product(*labels, range(grid.protocol.repeats))))
        cells = pd.DataFrame([cell._asdict() | self._rows[cell] for cell in order])
        tables = {name: _joined(parts, order) for name, parts in sorted(self._tables.items())}
        record = {
            "identity": identity,
            "grid": grid.resolved(),
            "metrics": {metric.label: metric.component.higher_is_better for metric in grid.metrics},
            "datasets": {name: self._about(name, data) for name, data in self.datasets.items()},
            "versions": {"python": platform.python_version(), **installed_versions()},
        }
        return Results(cells, tables, dict(sorted(self._pictures.items())), record)

    def _add_cell(self, job: Job, finding: Finding) -> None:
        measured = dict.fromkeys((metric.label for metric in self.grid.metrics), np.nan)
        if finding.prediction is not None:
            test = self._test(job.cell.dataset, job.cell.repeat)
            outcome = Outcome.of(test, finding.prediction)
            self._tables["groups"][job.cell] = [_rates(test, outcome, *grouping) for grouping in _groupings(test)]
            for metric in self.grid.metrics:
                try:
                    measured[metric.label] = float(metric.component.measure(outcome))
                except Exception as error:
                    reason = f"the metric {metric.label} raised {type(error).__name__}: {error}"
                    finding = replace(finding, status="failed", reason=reason)
        method = job.chain.method
        self._rows[job.cell] = {
            "status": finding.status,
            "reason": finding.reason,
            "seconds": round(finding.seconds, 3),
            **measured,
            "needs_groups": method.needs_groups or job.protocol.show_protected,
            "abstains": method.abstains,
        }

    def _test(self, dataset: str, repeat: int) -> Dataset:
        if (dataset, repeat) not in self._tests:
            # Measuring needs no features, and every repeat's would be a lot to hold.
            data = self.datasets[dataset]
            bare = replace(data, features=pd.DataFrame(index=range(len(data))))
            self._tests[dataset, repeat] = outer_split(bare, self.grid.protocol, repeat)[1]
        return self._tests[dataset, repeat]

    def _about(self, name: str, data: Dataset) -> dict[str, Any]:
        return {
            "rows": len(data),
            "test_rows": len(self._test(name, 0)),
            "own_test_rows": data.is_test is not None,
            "target": data.about.target,
            "classes": list(map(str, data.classes)),
            "protected": list(map(str, data.groups.attributes)),
            "groups": list(data.groups.names),
            "understood": describe(data),
        }


def _groupings(test: Dataset) -> Iterator[tuple[str, Groups]]:
    """The protected groups, each attribute alone if there are several, and each audited attribute."""
    yield "protected", test.groups
    if len(test.groups.attributes) > 1:
        yield from (("attribute", test.groups.by(name)) for name in test.groups.attributes)
    if test.audit is not None:
        yield from (("audit", test.audit.by(name)) for name in test.audit.attributes)


def _rates(test: Dataset, outcome: Outcome, role: str, groups: Groups) -> pd.DataFrame:
    """A line for each group and class; of two classes, for the favourable one."""
    confusion = Confusion.of(replace(outcome, groups=groups).counts)
    classes = list(map(str, test.classes[-confusion.tp.shape[1] :]))
    return pd.DataFrame(
        {
            "role": role,
            "attributes": ", ".join(map(str, groups.attributes)),
            "group": np.repeat(groups.names, len(classes)),
            "label": classes * len(groups),
            "rows": np.repeat(np.bincount(groups.codes, minlength=len(groups)), len(classes)),
            **{name: counts.ravel() for name, counts in vars(confusion).items()},
            **{name: confusion.rate(name).ravel() for name in RATES},
        }
    )


def _joined(parts: dict[Cell, list[pd.DataFrame]], order: list[Cell]) -> pd.DataFrame:
    cells = [cell for cell in order if cell in parts for _ in parts[cell]]
    tables = [table for cell in order for table in parts.get(cell, ())]
    where = pd.DataFrame(cells).take(np.repeat(np.arange(len(cells)), list(map(len, tables)))).reset_index(drop=True)
    body = pd.concat(tables, ignore_index=True)
    return pd.concat([where, body.rename(columns={name: f"own_{name}" for name in Cell._fields})], axis=1)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w+=.-]+", "-", text).strip("-.")[:150]
