"""Reused worker processes with a hard time limit.

A worker is a fresh interpreter on every platform, so nothing depends on `fork`, and a calling
script needs no `__main__` guard. It ends itself when a call overruns, even inside a C library
and even if its parent is gone.
"""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from queue import LifoQueue
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_START = "from gpverify.audit.workers import serve; serve()"
_RECURSION_LIMIT = 10_000
_OVERRAN = 1 if sys.platform == "win32" else -signal.SIGALRM
_CALLS_A_PROCESS = 500  # a fresh start then gives back the memory of its caches
_COLLECT_AFTER = 5_000, 10, 2  # terms are many and long-lived, so frequent collections find little


@dataclass(frozen=True)
class Aborted:
    """A call that gave no result."""

    cause: str
    reason: str


class Worker:
    """One process, started at its first call and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._calls = 0

    def call(self, seconds: float, function: str, *args: object) -> Any:
        """The result of `module:function`, or `Aborted`. Importing the module is not timed."""
        request = pickle.dumps((seconds, function, args))
        self._calls += 1
        if self._calls % _CALLS_A_PROCESS == 0:
            self._stop()
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        started = time.monotonic()
        try:
            if self._closed:
                raise KeyboardInterrupt
            process.stdin.write(request)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._stop()
            if self._closed:
                raise KeyboardInterrupt from None
        if status == _OVERRAN and time.monotonic() - started >= seconds:
            return Aborted("time limit", f"stopped at the time limit of {seconds:g} s (--timeout)")
        how = f"with status {status}"
        if status and status < 0:
            how = f"of signal {-status} ({signal.strsignal(-status)})"
        return Aborted("worker died", f"the worker process died {how}")

    def _start(self) -> subprocess.Popen[bytes]:
        search_path = os.pathsep.join(filter(None, sys.path))
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def kill(self) -> None:
        """End the process for good. A call in progress raises KeyboardInterrupt."""
        self._closed = True
        if process := self._process:
            process.kill()

    def _stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with contextlib.suppress(OSError), process:
            process.kill()
        return process.wait()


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


def serve() -> None:
    """The worker's loop. Whatever the called code prints goes to standard error."""
    from pkgutil import resolve_name

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(*_COLLECT_AFTER)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            seconds, name, args = pickle.load(requests)
            function = resolve_name(name)
            with _time_limit(seconds, nowhere):
                reply = _reply(function, args)
            sys.stdout.flush()
            replies.write(reply)
            replies.flush()
    os._exit(0)


@contextlib.contextmanager
def _time_limit(seconds: float, nowhere: int) -> Iterator[None]:
    """End the process on an overrun, with the status `_OVERRAN`.

    Windows has no alarm signal. The watchdog that stands in there reads the stack while it changes,
    and so may crash the process instead.
    """
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        yield
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)


def _reply(function: Callable[..., object], args: tuple[object, ...]) -> bytes:
    try:
        return pickle.dumps(function(*args))
    except (RecursionError, MemoryError):
        aborted = Aborted("too large", "it is too large or too deeply nested")
    except Exception as error:
        aborted = Aborted("internal error", f"a bug in gpverify: {type(error).__name__}: {error}")
    return pickle.dumps(aborted)
