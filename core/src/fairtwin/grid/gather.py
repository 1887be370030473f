"""Measures each finding as it comes in, and lays them all out as results."""

from __future__ import annotations

import platform
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairtwin.components import Metric
from fairtwin.data.dataset import Dataset
from fairtwin.data.groups import Groups
from fairtwin.grid.folder import CELLS, STATISTICS
from fairtwin.grid.job import Cell, Finding, Job, outer_split
from fairtwin.grid.results import Results
from fairtwin.grid.spec import Grid
from fairtwin.keys import derive_seed, digest
from fairtwin.outcome import Outcome
from fairtwin.plugins import installed_versions
from fairtwin.rates import RATES
from fairtwin.statistics.block import Block, Grouping, Lines
from fairtwin.statistics.bootstrap import Bootstrap, affordable_samples
from fairtwin.statistics.evidence import Evidence
from fairtwin.statistics.spread import Design
from fairtwin.statistics.standings import Needs
from fairtwin.statistics.tables import Statistics, table_of
from fairtwin.tables import describe


@dataclass
class Gatherer:
    """Findings may come in any order: the results are in the grid's."""

    grid: Grid
    datasets: dict[str, Dataset]
    _rows: dict[Cell, dict[str, Any]] = field(default_factory=dict)
    _tables: dict[str, dict[Cell, list[pd.DataFrame]]] = field(default_factory=lambda: defaultdict(dict))
    _pictures: dict[str, bytes] = field(default_factory=dict)
    _tests: dict[tuple[str, int], _TestRows] = field(default_factory=dict)
    _groups: dict[Cell, list[Lines]] = field(default_factory=dict)
    _evidence: dict[Cell, Evidence] = field(default_factory=dict)

    def add(self, job: Job, finding: Finding) -> None:
        notes = list(finding.notes)
        if job.analysis is None:
            self._add_cell(job, finding)
        elif finding.status == "failed":
            notes.append(f"the analysis {job.analysis.name} failed: {finding.reason}")
        elif finding.status == "skipped" and not job.analysis.by_default:
            notes.append(f"the analysis {job.analysis.name} was skipped: {finding.reason}")
        outputs = {**finding.outputs, **({"notes": pd.DataFrame({"note": notes})} if notes else {})}
        for name, output in outputs.items():
            if isinstance(output, bytes):
                self._pictures[f"{name}-{job.cell.dataset}-{job.cell.method}"] = output
            else:
                self._tables[_table_name(name)].setdefault(job.cell, []).append(output)

    def results(self, identity: str) -> Results:
        grid = self.grid
        labels = ([one.label for one in axis] for axis in (grid.datasets, grid.methods, grid.classifiers))
        order = list(map(Cell._make, product(*labels, range(grid.protocol.repeats))))
        cells = pd.DataFrame([cell._asdict() | self._rows[cell] for cell in order])
        tables = {name: _joined(parts, order) for name, parts in sorted(self._tables.items())}
        if groups := [cell._asdict() | lines for cell in order for lines in self._groups.get(cell, ())]:
            tables["groups"] = table_of(list(groups[0]), groups)
        higher_is_better = {label: metric.higher_is_better for label, metric in self._metrics.items()}
        needs: dict[str, dict[str, Needs]] = defaultdict(dict)
        for cell, row in self._rows.items():
            needs[cell.dataset][cell.method] = Needs(row["needs_groups"], row["abstains"])
        statistics = Statistics.of(self._blocks(order), needs, higher_is_better)
        record = {
            "identity": identity,
            "grid": grid.resolved(),
            "metrics": higher_is_better,
            "datasets": {name: self._about(name, data) for name, data in self.datasets.items()},
            "versions": {"python": platform.python_version(), **installed_versions()},
        }
        return Results(cells, statistics, tables, _filed(self._pictures), record)

    def _add_cell(self, job: Job, finding: Finding) -> None:
        cell = job.cell
        measured = dict.fromkeys(self._metrics, np.nan)
        if finding.prediction is not None:
            test = self._test(cell.dataset, cell.repeat)
            outcome = Outcome.of(test.data, finding.prediction)
            outcomes = [outcome, *(replace(outcome, groups=groups) for groups in test.groups[1:])]
            self._groups[cell] = list(map(test.rates, test.groupings, outcomes))
            culprit = ""
            try:
                for label, metric in self._metrics.items():
                    culprit = f"the metric {label}"
                    measured[label] = float(metric.measure(outcome))
                culprit = "measuring the bootstrap samples"
                metrics, values = list(self._metrics.values()), list(measured.values())
                self._evidence[cell] = Evidence.of(cell.repeat, outcomes, metrics, values, test.bootstrap)
            except Exception as error:
                finding = replace(finding, status="failed", reason=f"{culprit} raised {type(error).__name__}: {error}")
        method = job.chain.method
        self._rows[job.cell] = {
            "status": finding.status,
            "reason": finding.reason,
            "seconds": round(finding.seconds, 3),
            **measured,
            "needs_groups": method.needs_groups or self.datasets[cell.dataset].keeps_protected,
            "abstains": method.abstains,
        }

    @cached_property
    def _metrics(self) -> dict[str, Metric]:
        return {metric.label: metric.component for metric in self.grid.metrics}

    def _test(self, dataset: str, repeat: int) -> _TestRows:
        if (dataset, repeat) not in self._tests:
            # Measuring needs no features, and every repeat's would be a lot to hold.
            data, protocol = self.datasets[dataset], self.grid.protocol
            bare = replace(data, features=pd.DataFrame(index=range(len(data))))
            seed = derive_seed(protocol.seed, repeat, "bootstrap")
            self._tests[dataset, repeat] = _TestRows(outer_split(bare, protocol, repeat)[1], seed)
        return self._tests[dataset, repeat]

    def _blocks(self, order: list[Cell]) -> Iterator[tuple[str, str, Block]]:
        found: dict[tuple[str, str], dict[str, list[Evidence]]] = defaultdict(lambda: defaultdict(list))
        for cell in filter(self._evidence.__contains__, order):
            found[cell.dataset, cell.classifier][cell.method].append(self._evidence[cell])
        plain = [chain.label for chain in self.grid.methods if not chain.steps]
        for (dataset, classifier), parts in found.items():
            data, test = self.datasets[dataset], self._test(dataset, 0)
            methods = {method: Evidence.joined(each) for method, each in parts.items()}
            design = Design.of(test.data, test.bootstrap, len(test.data) / len(data) if data.is_test is None else 1)
            baseline = next((label for label in plain if label in methods), None)
            yield dataset, classifier, Block(methods, baseline, self._metrics, design, test.groupings, test.labels)

    def _about(self, name: str, data: Dataset) -> dict[str, Any]:
        return {
            "rows": len(data),
            "test_rows": len(self._test(name, 0).data),
            "own_test_rows": data.is_test is not None,
            "target": data.about.target,
            "classes": list(map(str, data.classes)),
            "protected": list(map(str, data.groups.attributes)),
            "groups": list(data.groups.names),
            "understood": describe(data),
        }


@dataclass(frozen=True, eq=False)
class _TestRows:
    """One repeat's test rows, and what all of its cells share."""

    data: Dataset
    seed: int

    @cached_property
    def _roles(self) -> list[tuple[str, Groups]]:
        """The protected groups, each attribute alone if there are several, and each audited attribute."""
        groups, audit = self.data.groups, self.data.audit
        alone = [("attribute", groups.by(name)) for name in groups.attributes if len(groups.attributes) > 1]
        audited = [] if audit is None else [("audit", audit.by(name)) for name in audit.attributes]
        return [("protected", groups), *alone, *audited]

    @property
    def groups(self) -> list[Groups]:
        return [groups for _, groups in self._roles]

    @cached_property
    def groupings(self) -> list[Grouping]:
        return [Grouping(role, ", ".join(map(str, g.attributes)), g.names) for role, g in self._roles]

    @cached_property
    def labels(self) -> list[str]:
        """The classes whose rates are measured; of two, the favourable one."""
        classes = list(map(str, self.data.classes))
        return classes[1:] if len(classes) == 2 else classes

    @cached_property
    def bootstrap(self) -> Bootstrap:
        data = self.data
        samples = affordable_samples(max(map(len, self.groups)), len(data.classes))
        return Bootstrap.of(np.arange(len(data)) if data.units is None else data.units, self.seed, samples)

    def rates(self, grouping: Grouping, outcome: Outcome) -> Lines:
        """A line for each group and label."""
        groups, confusion = outcome.groups, outcome.confusion
        return {
            "role": grouping.role,
            "attributes": grouping.attributes,
            "group": np.repeat(grouping.names, len(self.labels)),
            "label": self.labels * len(groups),
            "rows": np.repeat(np.bincount(groups.codes, minlength=len(groups)), len(self.labels)),
            **{name: counts.ravel() for name, counts in vars(confusion).items()},
            **{name: confusion.rate(name).ravel() for name in RATES},
        }


def _joined(parts: dict[Cell, list[pd.DataFrame]], order: list[Cell]) -> pd.DataFrame:
    cells = [cell for cell in order if cell in parts for _ in parts[cell]]
    tables = [table for cell in order for table in parts.get(cell, ())]
    where = pd.DataFrame(cells).take(np.repeat(np.arange(len(cells)), list(map(len, tables)))).reset_index(drop=True)
    body = pd.concat(tables, ignore_index=True)
    return pd.concat([where, body.rename(columns={name: f"own_{name}" for name in Cell._fields})], axis=1)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w+=.-]+", "-", text).strip("-.")[:150]


def _filed(pictures: dict[str, bytes]) -> dict[str, bytes]:
    """By file names that differ, even where the titles differ only in what a file name cannot hold."""
    alike = Counter(_file_name(title).lower() for title in pictures)
    return {
        _file_name(title) + f"-{digest(title)[:6]}" * (alike[_file_name(title).lower()] > 1): picture
        for title, picture in sorted(pictures.items())
    }


def _table_name(text: str) -> str:
    """A plugin's table takes the place of none of the run folder's own."""
    name = _file_name(text)
    return f"own_{name}" if name.lower() in (CELLS, "groups", "") or name.lower().startswith(STATISTICS) else name
