"""What the cache holds of one run: each job's finding, and the results once there are all of them."""

from dataclasses import dataclass, field

from fairtwin import sources
from fairtwin.cache import DiskCache
from fairtwin.grid.job import Finding, Job
from fairtwin.grid.results import Results
from fairtwin.keys import digest


@dataclass
class Ledger:
    """Findings are held in the cache, whatever its limit, until the run is closed."""

    cache: DiskCache
    jobs: list[Job]
    about: str
    """A key of what the results depend on beyond the findings."""
    _seconds: dict[Job, float] = field(default_factory=dict)

    def recall(self, job: Job) -> Finding | None:
        finding: Finding | None = job.context(self.cache).recall(job.key)
        if finding:
            self.cache.hold(self._name(job))
            self._seconds[job] = finding.seconds
        return finding

    def keep(self, job: Job, finding: Finding) -> None:
        # A failed job is tried again. A worker that started after an edit has run other code than the key names.
        if finding.status != "failed" and not sources.edited():
            self.cache.hold(self._name(job))
            job.context(self.cache).keep(job.key, finding, finding.reached)
            self._seconds[job] = finding.seconds

    def results(self) -> Results | None:
        """Those of an earlier run, if every finding that went into them still stands."""
        return self.cache.get(self._results_name()) if all(map(self.recall, self.jobs)) else None

    def close(self, results: Results | None = None) -> None:
        """Release the findings, and keep the results that were gathered from them."""
        if results and not results.failed and all(job in self._seconds for job in self.jobs):
            self.cache.put(self._results_name(), results)
        for job in self.jobs:
            self.cache.release(self._name(job))
        self.cache.trim()

    def _name(self, job: Job) -> str:
        return job.context(self.cache).name(job.key)

    def _results_name(self) -> str:
        # A finding that was worked out again, after a change in a plugin that it reached, took another time.
        return digest("results", self.about, [(self._name(job), self._seconds[job]) for job in self.jobs])
