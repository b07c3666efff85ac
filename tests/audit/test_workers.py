import os

import pytest

from gpverify.audit.workers import Aborted, Pool


@pytest.fixture
def call():
    pool = Pool(1)
    yield lambda *request: next(pool.map(lambda worker, _: worker.call(*request), [None]))
    pool.close()


def test_a_worker_is_reused(call):
    assert call(60, "os:getpid") == call(60, "os:getpid") != os.getpid()


def test_an_overrun_inside_a_c_library_is_stopped_and_the_next_call_works(call):
    assert call(0.2, "builtins:pow", 9, 9**9).cause == "time limit"
    assert call(60, "builtins:pow", 2, 5) == 32


def test_a_dead_worker_and_an_exception_are_reported(call):
    assert call(60, "os:_exit", 7) == Aborted(
        "worker died", "the worker process died with status 7"
    )
    assert "ValueError" in call(60, "builtins:int", "x").reason


def test_printing_does_not_disturb_the_replies(call, capfd):
    assert call(60, "os:write", 1, b"noise") == 5
    assert capfd.readouterr() == ("", "noise")


@pytest.mark.skipif(os.name != "posix", reason="signal 0 probes a process on POSIX only")
def test_closing_leaves_no_process():
    pool = Pool(1)
    pid = next(pool.map(lambda worker, _: worker.call(60, "os:getpid"), [None]))
    pool.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
