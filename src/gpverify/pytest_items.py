"""Steps as pytest items. Collection only reads files; a claim is checked when its item runs."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from gpverify.audit import policy
from gpverify.audit.results import Regression
from gpverify.audit.run import run
from gpverify.audit.running.discovery import default_paths, discover, is_python, shown, shown_place
from gpverify.audit.session import Session
from gpverify.audit.settings import load_settings
from gpverify.claims.claims import Claim, Step
from gpverify.errors import GpverifyError, Location, Problem
from gpverify.report import phrases

Planned = tuple[str, Location, Callable[[], None]]  # an item's name, place and check


class Check(pytest.Item):
    """A test that stands at a line of the user's file."""

    def __init__(self, *, place: Location, check: Callable[[], None], **node: Any) -> None:
        super().__init__(**node)
        self.place, self.check = place, check
        self.file = _absolute(place.path)
        self.add_marker("gpverify")

    def runtest(self) -> None:
        try:
            self.check()
        except GpverifyError as error:
            _fail_with(Problem(error.location or self.place, error.message))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return excinfo.value.msg
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.file, max(self.place.line - 1, 0), self.name


class Derivations(pytest.File):
    """A proof file or a document."""

    def __init__(self, *, collection: "Collection", **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection

    def collect(self) -> Iterator[Check]:
        return _items(self, self.collection.checks_of(self.path))


class Collection:
    """The hooks of a run that opted in, and the files and session that its items share."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        try:
            settings = load_settings(config.rootpath)
            # It changes no outcome, so a test run spends time on it only when asked to.
            settings = replace(settings, cross_check=bool(settings.cross_check))
            self.settings = replace(settings, jobs=1) if _is_worker(config) else settings
            self.paths = self._opted_paths()
            files, self.problems = discover(self.paths)
        except GpverifyError as error:
            problem = Problem(error.location or Location("gpverify", 0), error.message)
            raise pytest.UsageError(_message(problem)) from None
        self.files = [file for file in map(_absolute, files) if not self._is_test_module(file)]
        self.wanted = dict.fromkeys(file for file in self.files if self._is_asked_for(file))

    def _opted_paths(self) -> list[Path]:
        """The paths to check. They join pytest's own unless the command line names some."""
        config = self.config
        paths: list[Path] = list(config.getini("gpverify_paths"))
        by_flag = config.getoption("gpverify")
        if self._names_paths:
            named = [path for path in self._arguments if not self._is_test_module(path)]
            return paths + named if by_flag else paths
        paths = list(map(_absolute, paths or default_paths(self.settings)))
        if by_flag or config.invocation_params.dir == config.rootpath:
            config.args += [str(p) for p in paths if p.exists() and not self._is_asked_for(p)]
        return paths

    @property
    def _names_paths(self) -> bool:
        """Whether pytest's paths come from its command line."""
        return bool(self.config.getoption("file_or_dir"))

    @property
    def _arguments(self) -> list[Path]:
        return [_absolute(argument.partition("::")[0]) for argument in self.config.args]

    def _is_asked_for(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._arguments))

    def _is_test_module(self, path: Path) -> bool:
        patterns = [*self.config.getini("python_files"), "conftest.py"]
        return is_python(path) and any(map(path.match, patterns))

    @cached_property
    def session(self) -> Session:
        session = Session(self.settings)
        self.config.add_cleanup(session.close)
        return session

    @cached_property
    def loaded(self) -> dict[Path, tuple[list[int], list[Problem]]]:
        """Each file's claims and input errors. Proof files may name each other's claims."""
        proofs = any(map(is_python, self.wanted))
        files = [f for f in self.files if f in self.wanted or (proofs and is_python(f))]
        sources = self.session.load([Path(shown(file)) for file in files])
        graph = self.session.graph
        loaded = {
            file: (own, list(source.problems))
            for file, source, own in zip(files, sources, graph.by_source, strict=True)
        }
        for problem in graph.problems:
            loaded.setdefault(_absolute(problem.location.path), ([], []))[1].append(problem)
        return loaded

    @cached_property
    def regressions(self) -> tuple[Regression, ...]:
        """A step may have moved between files, so the comparison takes a whole run."""
        named = [path for path in self.paths if self._is_asked_for(path)]
        rest = [f for f in self.wanted if not any(map(f.is_relative_to, named))]
        return run([*named, *rest], self.settings).regressions or ()

    @cached_property
    def _checks_something(self) -> bool:
        """Whether any step of the collected files is decided. It stops at the first that is."""
        return any(
            step.verdict in policy.DECIDED
            for file in self.wanted
            for position in self.loaded[file][0]
            for step in self.session.check([position])[0].steps
        )

    def checks_of(self, file: Path) -> Iterator[Planned]:
        positions, problems = self.loaded[file]
        yield from map(_input_error, problems)
        for position in positions:
            claim = self.session.graph.claims[position]
            for index, step in enumerate(claim.steps):
                yield (
                    _name(claim, step, index),
                    step.location,
                    partial(self._check, position, index),
                )

    def _check(self, position: int, index: int) -> None:
        [outcome] = self.session.check([position])
        outcome = self.session.cross_checked({position: outcome})[position]
        step = outcome.steps[index]
        broken = (position, index) in self.session.graph.broken
        faulty = broken or Problem(step.location, step.reason) in outcome.problems
        if step.disagreement:
            warnings.warn(phrases.inert(f"{step.location}: {step.disagreement}"), stacklevel=1)
        if step.verdict == "proved":
            return
        state: str = step.verdict
        fails = policy.is_failing(step.verdict, self.settings.allow_open)
        if not fails and not self._checks_something:
            state, fails = f"nothing was checked, and this step is {state}", True
        elif self.settings.baseline and not (faulty or step.conflict):
            same = (one for one in self.regressions if one.location == step.location)
            if worse := next((one for one in same if one.now == step.verdict), None):
                state, fails = phrases.change(worse), True
            elif fails and self._checks_something:
                pytest.xfail(phrases.inert(f"{state} in the baseline too: {step.reason}"))
        if fails or faulty or step.conflict:
            headline = phrases.inert(f"{step.location}: {state}: {step.reason}")
            pytest.fail(f"{headline}\n{phrases.account(step)}")
        if step.verdict != "tested":
            pytest.skip(phrases.inert(f"{step.verdict}: {step.reason}"))

    def _check_none_vanished(self) -> None:
        if gone := [one for one in self.regressions if one.now is None]:
            lines = (f"{one.location}: {phrases.change(one)}: {one.label}" for one in gone)
            pytest.fail("\n".join(map(phrases.inert, lines)))

    def _checks_of_the_run(self) -> Iterator[Planned]:
        """What belongs to no file: bad paths, a run without steps, and vanished steps."""
        problems = list(self.problems)
        if any(map(self._is_asked_for, self.paths)):
            if not any(positions or errors for positions, errors in self.loaded.values()):
                paths = ", ".join(map(shown, self.paths))
                problems.append(Problem(Location(paths, 0), "no step was found"))
        elif not self.wanted and self._names_paths:
            return
        yield from map(_input_error, problems)
        if baseline := self.settings.baseline:
            yield "baseline", Location(baseline, 0), self._check_none_vanished

    @pytest.hookimpl(hookwrapper=True)  # the newer `wrapper` needs pluggy 1.1
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, Any, None]:
        others = yield
        if file_path in self.wanted:
            # pytest would import a named proof file, and read a named .txt file as a doctest.
            others.force_result([Derivations.from_parent(parent, path=file_path, collection=self)])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        items += _items(session, self._checks_of_the_run(), "gpverify")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        if not isinstance(item, Check) or outcome.excinfo:
            return
        report = outcome.get_result()
        if isinstance(report.longrepr, tuple):  # a skip, and where
            report.longrepr = (str(item.file), item.place.line, report.longrepr[2])


def _items(parent: pytest.Collector, planned: Iterator[Planned], at: str = "") -> Iterator[Check]:
    seen: Counter[str] = Counter()
    for name, place, check in planned:
        name = phrases.inert(name).replace("::", ": :")
        seen[name] += 1
        name += f"[{seen[name]}]" if seen[name] > 1 else ""
        nodeid = f"{phrases.inert(at or parent.nodeid)}::{name}"
        yield Check.from_parent(parent, name=name, nodeid=nodeid, place=place, check=check)


def _name(claim: Claim, step: Step, index: int) -> str:
    """`claim[step]`, so that pytest selects a whole chain by its claim's name."""
    if claim.name:
        alone = len(claim.steps) == 1 and step.name in (None, claim.name)
        return claim.name if alone else f"{claim.name}[{step.name or index + 1}]"
    cell = f"cell-{step.location.cell}-" if step.location.cell else ""
    return step.name or f"{cell}line-{step.location.line}"


def _input_error(problem: Problem) -> Planned:
    return "input-error", problem.location, partial(_fail_with, problem)


def _fail_with(problem: Problem) -> None:
    pytest.fail(_message(problem))


def _message(problem: Problem) -> str:
    return phrases.inert(f"{phrases.place(shown_place(problem.location))}: {problem.message}")


def _absolute(path: str | Path) -> Path:
    """As pytest spells it, with links left unresolved."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")  # set by pytest-xdist
