"""The loop inside a worker process, which answers one call at a time under its time limit."""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from gpverify.claims.causes import Cause

_RECURSION_LIMIT = 10_000
_COLLECT_AFTER = 100_000, 10, 2  # terms are many and long-lived, so collections find little
_MOST_OBJECTS = 2_000_000  # which take about 250 MB

_deadline: list[float] = []  # of the call that is running, if one is


@dataclass(frozen=True)
class Aborted:
    """A call that gave no result."""

    cause: Cause
    reason: str


def serve(prepare: Callable[[], None] = lambda: None) -> None:
    """The worker's loop. Whatever the called code prints goes to standard error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(_nowhere(), 0)
    os.dup2(2, 1)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(*_COLLECT_AFTER)
    prepare()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            seconds, load, args = pickle.load(requests)
            function = load()
            with _time_limit(seconds):
                reply = _reply(function, args)
            sys.stdout.flush()
            del args, function
            # What outlives a call sits in a cache, where the collector need not visit it again.
            gc.collect()
            gc.freeze()
            replies.write(reply + pickle.dumps(sys.getallocatedblocks() > _MOST_OBJECTS))
            replies.flush()
    os._exit(0)


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    _deadline[:] = [time.monotonic() + seconds]
    _arm(seconds)
    yield
    _deadline.clear()
    if sys.platform == "win32":
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _arm(seconds: float) -> None:
    """End the process after this time, with a status by which the parent knows it.

    Windows has no alarm signal. The watchdog that stands in there reads the stack while it changes,
    and so may crash the process instead.
    """
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())
    else:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_RDWR)


def extend_time_limit(seconds: float) -> None:
    """Give the call that is running this much longer, if it has a limit."""
    if _deadline:
        _deadline[0] += seconds
        _arm(max(_deadline[0] - time.monotonic(), seconds))


def _reply(function: Callable[..., object], args: tuple[object, ...]) -> bytes:
    try:
        return pickle.dumps(function(*args))
    except (RecursionError, MemoryError):
        aborted = Aborted(Cause.OUT_OF_SPACE, "it is too large or too deeply nested")
    except Exception as error:
        aborted = Aborted(
            Cause.INTERNAL_ERROR, f"a bug in gpverify: {type(error).__name__}: {error}"
        )
    return pickle.dumps(aborted)
