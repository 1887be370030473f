"""A process that does jobs one at a time, so that a crash or a time limit costs only the job at hand.

It is a plain subprocess, because those can be killed singly, need no `__main__` guard in the user's script, and can be
started from a Dask worker.
"""

from __future__ import annotations

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from fairtwin.cache import DiskCache
from fairtwin.data.dataset import Dataset
from fairtwin.grid.job import Finding, Job
from fairtwin.plugins import LOCAL, catalogue, register

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class Worker:
    """The parent's end. The process starts with the first job, and again after it has died."""

    def __init__(self, cache: DiskCache) -> None:
        self.cache = cache
        self._process: subprocess.Popen[bytes] | None = None
        self._data_key: str | None = None

    def run(self, job: Job, data: Dataset) -> Finding:
        try:
            local = [entry.component for entry in catalogue().entries if entry.plugin == LOCAL]
            request = cloudpickle.dumps((job, self.cache, local))
        except Exception as error:
            return Finding("failed", f"it cannot be sent to a worker: {error}")
        start, limit = time.monotonic(), job.protocol.time_limit
        timer = threading.Timer(min(limit or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX), self.kill)
        timer.daemon = True
        try:
            self._start()
            start = time.monotonic()  # starting a process is no part of the cell's time
            timer.start()
            finding: Finding = self._ask((request, None if self._data_key == job.data_key else cloudpickle.dumps(data)))
        except (EOFError, OSError, pickle.UnpicklingError):
            seconds, status = time.monotonic() - start, self.stop()
            late = limit is not None and seconds >= limit
            cause = f"it passed its time limit of {limit:g} s" if late else f"its worker crashed (status {status})"
            return Finding(
                "failed", cause + (", perhaps for lack of memory" if status == -9 and not late else ""), seconds
            )
        finally:
            timer.cancel()
        self._data_key = job.data_key if finding.status != "failed" else None
        return finding

    def kill(self) -> None:
        """End the process now. Safe from any thread."""
        if process := self._process:
            process.kill()

    def stop(self) -> int | None:
        """End the process, and give its exit status."""
        process, self._process, self._data_key = self._process, None, None
        if process is None:
            return None
        with suppress(OSError), process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)  # one that is already exiting keeps its own status
            process.kill()
        return process.returncode

    def _start(self) -> None:
        if self._process and self._process.poll() is None:
            return
        self.stop()
        self._process = subprocess.Popen(
            # -P keeps the current folder off the path, unless it is on the parent's.
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
            process_group=0 if os.name == "posix" else None,  # Ctrl-C is for the parent to handle
        )
        assert self._process.stdout
        pickle.load(self._process.stdout)

    def _ask(self, message: object) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        _send(message, self._process.stdin)
        return pickle.load(self._process.stdout)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    # The pipes are moved aside, so that nothing that a plugin prints or reads can touch them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[tuple[bytes, bytes | None]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            os._exit(0)  # the parent has gone, even if by kill -9

    threading.Thread(target=listen, daemon=True).start()
    import fairtwin.grid.trial  # noqa: F401

    _send("ready", answers)
    while True:
        request, new_data = inbox.get()
        try:
            if new_data:
                data = pickle.loads(new_data)
            job, cache, local = pickle.loads(request)
            for component in local:
                register(component)
        except Exception as error:
            _send(Finding("failed", f"the worker cannot load it: {type(error).__name__}: {error}"), answers)
        else:
            _send(job.run(data, cache), answers)


if __name__ == "__main__":
    _serve()
