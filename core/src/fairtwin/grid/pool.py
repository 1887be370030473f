"""Does a grid's jobs on this machine."""

import queue
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait

from fairtwin.cache import DiskCache
from fairtwin.data.dataset import Dataset
from fairtwin.grid.job import Finding, Job
from fairtwin.grid.worker import Worker

Findings = Generator[tuple[Job, Finding], None, None]


def run_here(jobs: Sequence[Job], datasets: Mapping[str, Dataset], cache: DiskCache) -> Findings:
    """In this process, where a debugger can follow, but a crash or a time limit cannot be caught."""
    for job in jobs:
        yield job, job.run(datasets[job.data_key], cache)


def run_in_workers(jobs: Sequence[Job], datasets: Mapping[str, Dataset], cache: DiskCache, count: int) -> Findings:
    """Each finding as it is ready. Jobs start in their order."""
    workers = [Worker(cache) for _ in range(count)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> tuple[Job, Finding]:
        worker = idle.get()
        try:
            return job, worker.run(job, datasets[job.data_key])
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    futures = [threads.submit(run, job) for job in jobs]
    try:
        for future in as_completed(futures):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        while wait([future for future in futures if future.running()], timeout=0.05).not_done:
            for worker in workers:
                worker.kill()
        for worker in workers:
            worker.stop()
