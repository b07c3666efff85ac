"""Reused worker processes with a hard time limit.

A worker is a fresh interpreter on every platform, so nothing depends on `fork`, and a calling
script needs no `__main__` guard. It ends itself when a call overruns, even inside a C library
and even if its parent is gone.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from typing import TypeVar, TypeVarTuple, cast

from gpverify.audit.running.serving import Aborted as Aborted
from gpverify.audit.running.serving import serve
from gpverify.audit.running.warming import warm_and_serve
from gpverify.claims.causes import Cause

T = TypeVar("T")
R = TypeVar("R")
Arguments = TypeVarTuple("Arguments")


_OVERRAN = 1 if sys.platform == "win32" else -signal.SIGALRM
_spare: list[subprocess.Popen[bytes]] = []


@contextlib.contextmanager
def head_start() -> Iterator[None]:
    """Start the first worker now, so that it loads its modules while the caller loads its own."""
    with contextlib.suppress(OSError):  # which the first call will meet again, and report
        _spare.append(_launch(warm_and_serve))
    try:
        yield
    finally:
        while _spare:
            _end(_spare.pop())


def _fresh_process() -> subprocess.Popen[bytes]:
    try:
        return _spare.pop()
    except IndexError:
        return _launch(serve)


def _launch(main: Callable[[], None]) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-c",
            f"from {main.__module__} import {main.__name__} as run; run()",
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "0"},
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


def _end(process: subprocess.Popen[bytes]) -> int:
    with contextlib.suppress(OSError), process:
        process.kill()
    return process.wait()


class Worker:
    """One process, started at its first call and again after it dies or grows too large."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def call(
        self, seconds: float, load: Callable[[], Callable[[*Arguments], R]], *args: *Arguments
    ) -> R | Aborted:
        """The result of the function that `load` gives in the worker. Loading is not timed."""
        request = pickle.dumps((seconds, load, args))
        process = self._process = self._process or _fresh_process()
        assert process.stdin
        assert process.stdout
        started = time.monotonic()
        try:
            if self._closed:
                raise KeyboardInterrupt
            process.stdin.write(request)
            process.stdin.flush()
            reply, is_full = pickle.load(process.stdout), pickle.load(process.stdout)
            if is_full:  # a fresh start gives back the memory of its caches
                self._stop()
            return cast("R | Aborted", reply)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._stop()
            if self._closed:
                raise KeyboardInterrupt from None
        if status == _OVERRAN and time.monotonic() - started >= seconds:
            return Aborted(
                Cause.TIME_LIMIT, f"stopped at the time limit of {seconds:g} s (--timeout)"
            )
        how = f"with status {status}"
        if status and status < 0:
            how = f"of signal {-status} ({signal.strsignal(-status)})"
        return Aborted(Cause.WORKER_DIED, f"the worker process died {how}")

    def kill(self) -> None:
        """End the process for good. A call in progress raises KeyboardInterrupt."""
        self._closed = True
        if process := self._process:
            process.kill()

    def _stop(self) -> int | None:
        process, self._process = self._process, None
        return None if process is None else _end(process)


class Pool:
    """Runs jobs on threads, lending each a worker. Workers start only when they are called."""

    def __init__(self, size: int) -> None:
        self._workers = [Worker() for _ in range(size)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def map(self, job: Callable[[Worker, T], R], items: Iterable[T]) -> Iterator[R]:
        def run(item: T) -> R:
            worker = self._idle.get()
            try:
                return job(worker, item)
            finally:
                self._idle.put(worker)

        return self._threads.map(run, items)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker._stop()
