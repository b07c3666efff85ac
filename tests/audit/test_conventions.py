"""A page keeps to one convention, and a conflict between the two checks is never lost."""

from dataclasses import replace

import pytest

from gpverify.audit.judging import chance, verdicts
from gpverify.audit.judging.tasks import Task
from gpverify.audit.results import Judgement
from gpverify.audit.run import run
from gpverify.audit.running import calls
from gpverify.audit.running.workers import Worker
from gpverify.audit.session import Session
from gpverify.audit.settings import Settings
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Claim, Reading, Source, Step, Unread
from gpverify.claims.statements import Goal, Relation
from gpverify.errors import Location
from gpverify.numeric.evidence import Evidence, Witness
from gpverify.report import github, junit, markdown, terminal
from gpverify.syntax.terms import TRUE, Opaque, as_term
from gpverify.tactics.prove import prove

SETTINGS = Settings(jobs=1, cache=False, cross_check=False, assume=("a, b, c, x > 0",))
RATE = r"$$\mathrm{Exp}(x; b) = b e^{-bx}$$"
SCALE = r"$$\mathrm{Exp}(x; b) = e^{-x/b}/b$$"
NATURAL_SUM = r"$$\sum_{k \in \mathbb{N}} 2^{-k} = 1$$"
OTHER_SCALE = SCALE.replace("b", "c")


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    def call(worker, seconds, function, *args):
        if function is calls.advise:
            return args[1]
        return function()(*args)

    monkeypatch.setattr(Worker, "call", call)


@pytest.fixture
def page(tmp_path):
    def write(*paragraphs):
        (path := tmp_path / "page.md").write_text("\n\n".join(paragraphs), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (["With rate $b$,", RATE, SCALE], "proved refuted"),
        (["With mean $b$,", RATE, SCALE], "refuted proved"),
        ([RATE, "where $b$ is the scale."], "refuted"),
        (["With inverse scale $b$,", RATE], "proved"),
        (["Counts are Poisson with mean $b$, so the gaps have", RATE], "proved"),
        (["With rate $b$,", RATE, "and with scale $c$,", OTHER_SCALE], "proved proved"),
        (["With rate $b$,", RATE, OTHER_SCALE], "proved open"),
        (["With rate $b$,", RATE, "Some texts have instead", SCALE], "proved proved"),
        (["With rate $b$,", r"$$\mathrm{Exp}(x; b) = \mathrm{Exp}(x; 1/b)$$"], "refuted"),
        ([r"$$\mathrm{Exp}(x; b) = \mathrm{Exp}(x; 1/b)$$"], "refuted"),
        ([SCALE, RATE], "open proved"),
        ([SCALE, RATE, OTHER_SCALE], "proved open proved"),
        ([SCALE, "<!-- gpverify: reset -->", RATE], "proved proved"),
        ([SCALE.replace("; b", r"; \text{rate} = b")], "refuted"),
        ([SCALE.replace("; b", r"; \text{scale} = b")], "proved"),
        ([r"$$N(0; 0, a^{-2}) = \frac{1}{a\sqrt{2\pi}}$$"], "proved"),
        ([r"$$\sum_{k=0}^n k \mathrm{Bin}(k; n, p) = n p^2$$"], "refuted"),
        ([r"$$\mathrm{Bin}(1; 1/4, 2) = 3/8$$"], "proved"),
        ([r"$$\mathrm{NB}(4; 2, 1/2) = 3/16$$"], "proved"),
        ([r"$$\mathrm{Weibull}(x; a, b) = a b x^{a-1} e^{-b x^a}$$"], "proved"),
        ([NATURAL_SUM, NATURAL_SUM.replace("= 1", "= 2")], "proved open"),
        ([r"$$\log 1000 = 3 \log e$$"], "refuted"),
        ([r"$$\log 8 + \log x = 3 + \log x$$"], "proved"),
        ([r"$$\log 8 = 3$$", r"$$\log e = 1$$"], "open proved"),
        ([r"$$\log 8 = 3$$", "# More", r"$$\log(ab) = \log a + \log b$$"], "proved proved"),
        (
            ["Logarithms are to base $2$.", r"$$\log 2^x = x$$", r"$$\log e^x = x$$"],
            "proved refuted",
        ),
        ([r"Here $\log$ is the natural logarithm.", r"$$\log 8 = 3$$"], "refuted"),
        ([r"Divide by $\log 2$ for bits.", r"$$\log e = 1$$"], "proved"),
    ],
)
def test_a_page_has_one_convention(page, paragraphs, expected):
    steps = run([page(*paragraphs)], SETTINGS).steps
    assert " ".join(step.verdict.replace("tested", "proved") for step in steps) == expected


def test_steps_that_disagree_name_each_other_however_they_are_selected(page):
    path = page(SCALE, RATE)
    audit = run([path], SETTINGS)
    assert audit.exit_code == 3
    assert "line 3 has Exponential(rate)" in audit.steps[0].reason
    with Session(SETTINGS) as session:
        session.load([path])
        assert [session.check([claim])[0].steps[0] for claim in (0, 1)] == list(audit.steps)


def test_a_pass_under_a_less_usual_convention_says_so(page, capsys):
    def outputs(display):
        audit = run([page(display)], SETTINGS)
        terminal.print_audit(audit)
        reports = markdown.render(audit), junit.render(audit), github.annotations(audit)
        return capsys.readouterr().out, *reports

    assert all("less usual" in out and "Exponential(scale" in out for out in outputs(SCALE))
    assert not any("less usual" in out for out in outputs(RATE))


@pytest.mark.parametrize("others", [["proved"], ["open"], ["refuted"], ["open", "refuted"]])
@pytest.mark.parametrize("doubt", [None, Unread(Cause.MISSING, "an excuse")])
def test_a_conflict_fails_the_run_whatever_the_other_readings_say(monkeypatch, others, doubt):
    judgements = [Judgement(verdict=verdict, reason="") for verdict in others]
    conflict = Judgement(verdict="open", reason="a bug", conflict=True)
    judgements.insert(0 if others == ["proved"] else len(others), conflict)
    sides = [as_term(number) for number in range(len(judgements))]
    readings = tuple(Reading(Relation(side, "=", side)) for side in sides)
    by_reading = dict(zip(readings, judgements, strict=True))

    def call(worker, seconds, function, task, *args):
        return by_reading[task.reading] if function is calls.judge else args[0]

    monkeypatch.setattr(Worker, "call", call)
    place = Location("page.md", 1)
    source = Source("page.md", (Claim(place, (Step(place, readings, excuse_if_false=doubt),)),))
    audit = run([], replace(SETTINGS, allow_open=True), extra=[source])
    assert [(step.verdict, step.conflict) for step in audit.steps] == [("open", True)]
    assert audit.exit_code == 3


def test_a_conflict_fails_a_run_that_selects_only_what_rests_on_it(monkeypatch):
    def call(worker, seconds, function, task, *args):
        return Judgement(
            verdict="proved" if task.lemmas else "open", reason="", conflict=not task.lemmas
        )

    monkeypatch.setattr(Worker, "call", call)
    place = Location("proof.py", 1)
    step = Step(place, (Reading(Relation(as_term(1), "=", as_term(1))),))
    claims = Claim(place, (step,), "lemma"), Claim(place, (step,), "result", uses=("lemma",))
    audit = run([], SETTINGS, "result", extra=[Source("proof.py", claims)])
    assert [(step.claim, step.conflict) for step in audit.steps] == [("result", True)]


def test_a_proved_step_about_functions_with_a_witness_is_a_conflict(monkeypatch):
    failed = Evidence("failed", witness=Witness({}, "0", "1"))
    monkeypatch.setattr(chance, "_of_functions", lambda *_: (failed, prove(Goal((), TRUE)), True))
    call = Opaque("f", (as_term(1),), smooth=True)
    judgement = verdicts.judge(Task(Reading(Relation(call, "=", call))), SETTINGS.precision)
    assert (judgement.verdict, judgement.conflict) == ("open", True)
