import os
import signal
from functools import partial
from pkgutil import resolve_name

import pytest

from gpverify.audit.run import run
from gpverify.audit.running import calls
from gpverify.audit.running.workers import Aborted, Pool, Worker, head_start
from gpverify.audit.settings import Settings


def named(name):
    return partial(resolve_name, name)


def call_in(pool, seconds, name, *args):
    return next(pool.map(lambda worker, _: worker.call(seconds, named(name), *args), [None]))


@pytest.fixture
def call():
    pool = Pool(1)
    yield partial(call_in, pool)
    pool.close()


def test_a_worker_is_reused(call):
    assert call(60, "os:getpid") == call(60, "os:getpid") != os.getpid()


def test_a_worker_that_has_grown_large_is_replaced(call):
    first = call(60, "os:getpid")
    call(60, "builtins:exec", "import gpverify.audit.running.serving as s; s._MOST_OBJECTS = 0")
    assert call(60, "os:getpid") != first


def test_a_worker_with_a_head_start_takes_the_first_call(call):
    with head_start():
        assert call(60, "builtins:eval", "'gpverify.reading' in __import__('sys').modules")


def test_an_overrun_inside_a_c_library_is_stopped_and_the_next_call_works(call):
    assert call(0.2, "builtins:pow", 9, 9**9).cause == "time limit"
    assert call(60, "builtins:pow", 2, 5) == 32


def test_a_call_can_extend_its_own_time_limit(call):
    code = "import gpverify.audit.running.serving as s; s.extend_time_limit({}); s.time.sleep({})"
    assert call(0.2, "builtins:exec", code.format(60, 0.3)) is None
    assert call(0.1, "builtins:exec", code.format(0.1, 60)).cause == "time limit"


def test_the_time_for_a_document_grows_with_all_that_it_includes(tmp_path, monkeypatch):
    (tmp_path / "main.tex").write_text(r"\input{part}".ljust(2000))
    (tmp_path / "part.tex").write_text("word " * 2000)
    granted = []
    monkeypatch.setattr(calls, "extend_time_limit", granted.append)
    calls.read_document()(tmp_path / "main.tex", (), ())
    assert granted == [6]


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
    pid = call_in(pool, 60, "os:getpid")
    pool.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no alarm signal")
def test_the_time_limit_does_not_crash_a_worker_whose_stack_is_changing(call):
    busy = "def down(n): n and down(n - 1)\nwhile True: down(400)"
    for _ in range(6):
        assert call(0.02, "builtins:exec", busy, {}).cause == "time limit"


@pytest.mark.skipif(os.name != "posix", reason="signals are POSIX")
def test_a_segmentation_fault_leaves_one_step_open_and_is_not_cached(tmp_path, monkeypatch):
    from resource import RLIMIT_CORE

    monkeypatch.chdir(tmp_path)
    page = tmp_path / "page.md"
    page.write_text("$$ 2 + 3 = 5 $$\n\n$$ 2 \\cdot 3 = 6 $$\n", encoding="utf-8")
    real, crashes = Worker.call, [signal.SIGSEGV]

    def call(worker, seconds, function, *args):
        if function is calls.judge and crashes:
            real(worker, seconds, named("resource:setrlimit"), RLIMIT_CORE, (0, 0))
            return real(worker, seconds, named("signal:raise_signal"), crashes.pop())
        return real(worker, seconds, function, *args)

    monkeypatch.setattr(Worker, "call", call)
    crashed, later = run([page], Settings(jobs=1)).steps
    assert (crashed.verdict, later.verdict) == ("open", "proved")
    assert "signal 11 (Segmentation fault" in crashed.reason
    assert [step.verdict for step in run([page], Settings(jobs=1)).steps] == ["proved"] * 2
