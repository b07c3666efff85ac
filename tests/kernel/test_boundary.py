"""What the kernel accepts from its callers: nothing that could make a false theorem."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from formulas import formula as f

import gpverify as gp
from gpverify import tactics
from gpverify.audit.judging import verdicts
from gpverify.audit.judging.tasks import Task
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.measure_statements import Property
from gpverify.claims.statements import Relation
from gpverify.kernel import logic
from gpverify.kernel.algebra.polynomials import structure
from gpverify.kernel.algebra.rules import algebra, simplified
from gpverify.kernel.calculus.derivatives import locally
from gpverify.kernel.calculus.limits import limit
from gpverify.kernel.errors import Rejected
from gpverify.kernel.measure.continuity import borel, continuous
from gpverify.kernel.measure.rules import conclude
from gpverify.kernel.side_conditions.definedness import arithmetic, evident, require
from gpverify.kernel.side_conditions.signs import sign
from gpverify.kernel.theorem import Context, ProofSession, Theorem
from gpverify.library.integrals_and_sums import FACTS
from gpverify.syntax.terms import (
    FALSE,
    ONE,
    OO,
    TRUE,
    ZERO,
    Apply,
    ArraySymbol,
    Compare,
    Defined,
    Derivative,
    Iterated,
    Limit,
    Named,
    Number,
    Piecewise,
    RandomSymbol,
    Sum,
    Symbol,
    Term,
)
from gpverify.tactics import measure
from gpverify.tactics.prove import contradictory

a, k, x = map(Symbol, "akx")


@dataclass(frozen=True, eq=False)
class Mean(Term):
    law: str
    of: Term


class Largest(Iterated):
    pass


class Average(Sum):
    pass


FOREIGN = {
    "a new class": Mean("p", x),
    "a random variable": RandomSymbol("X"),
    "a matrix": ArraySymbol("A", k, k),
    "a new binder": Largest(k, k, TRUE, ONE, ONE + 1),
    "a subclass": Average(k, k, TRUE, ONE, ONE + 1),
    "notation that was not unfolded": Named("g", (), x),
    "an unknown operator": Apply("trace", (x,)),
    "too many arguments": Apply("neg", (x, x)),
    "no arguments": Apply("max", ()),
    "∞ under two minus signs": Sum(k, k, TRUE, ONE, Apply("neg", (-OO,))),
    "a float": Number(0.1),
    "a condition as a term": Apply("neg", (x > 0,)),
    "a value without a guard": Piecewise((x, x), (x > 0,)),
    "an unknown comparison": Piecewise((x,), (Compare(x, "~", x),)),
    "an unknown side": Limit(k, k, ZERO, "left"),
}


@pytest.mark.parametrize("term", FOREIGN.values(), ids=FOREIGN)
def test_a_foreign_term_is_refused_wherever_it_stands(term):
    for apply in [
        lambda: arithmetic(Context(), ~Defined(term)),
        lambda: logic.impossible(Context([term > 0]), FALSE),
        lambda: algebra(Context([Defined(term)]), term, ONE + 2),
        lambda: logic.specialise(Context(), evident(Context(), x.eq(x)), {"x": term}),
        lambda: borel(Context(), term, x),
    ]:
        with pytest.raises(Rejected, match="does not apply"):
            apply()


@pytest.mark.parametrize(
    "term", [RandomSymbol("X"), ArraySymbol("A", k, k)], ids=["random", "array"]
)
def test_what_the_tactics_call_outside_a_rule_refuses_other_sorts(term):
    for apply in sign, simplified, lambda context, term: require(context, Defined(term)):
        with pytest.raises(Rejected, match="no rule applies"):
            apply(Context(), term + 1)


def test_the_solver_does_not_take_a_new_kind_of_term_for_undefined():
    assert not contradictory([Mean("p", x) > 0])
    assert not contradictory([Mean("p", x) > 0, Mean("q", x) < 0])
    assert structure(Mean("p", x)) != structure(Mean("q", x))


def test_the_error_term_of_an_expansion_is_no_operator():
    with pytest.raises(Rejected):
        limit(Context(), Limit(x, Apply("bounded_by", (1 / x,)), OO))


def test_a_context_gets_its_parent_and_hypotheses_from_nobody():
    context, other = Context(), Context([x.eq(0)])
    with pytest.raises(TypeError):
        Context((), other.session, other)
    for name, value in ("parent", other), ("hypotheses", ()), ("facts", (FALSE,)):
        with pytest.raises(AttributeError):
            setattr(context, name, value)


def test_what_the_tactics_remember_is_not_what_the_kernel_knows():
    context = Context()
    context.memo(("defined", 1 / x), lambda: None)
    with pytest.raises(Rejected):
        evident(context, Defined(1 / x))


def test_the_tactics_touch_nothing_private_to_the_kernel():
    kernel = Path(logic.__file__).parent

    def names(folder, kind, field):
        trees = [ast.parse(file.read_bytes()) for file in folder.rglob("*.py")]
        return {getattr(n, field) for tree in trees for n in ast.walk(tree) if isinstance(n, kind)}

    private = {name for name in names(kernel, ast.Attribute, "attr") if name.startswith("_")}
    assert "_once" in private
    search = Path(tactics.__file__).parent
    assert private & names(search, ast.Attribute, "attr") <= {"__init__"}
    assert {"rule", "structural", "RULES"} & names(search, ast.alias, "name") == set()
    assert "memo" not in names(kernel, ast.Attribute, "attr")


def test_a_lookalike_is_no_theorem():
    class Forged(Theorem):
        def __post_init__(self):
            pass

    true = evident(Context(), TRUE)
    for forged in (
        Forged((), FALSE, "", (), (), (), ()),
        SimpleNamespace(hypotheses=(), conclusion=FALSE),
    ):
        with pytest.raises(Rejected):
            logic.conjoin(Context(), true, forged)
        with pytest.raises(Rejected):
            evident(Context((), ProofSession(establish=lambda *_, it=forged: it)), FALSE)


def test_a_region_that_can_be_read_only_once_is_refused():
    equation = algebra(Context([x > 0]), abs(x), x)
    with pytest.raises(Rejected):
        locally(Context(), Derivative(x, abs(x), -ONE), iter([x > 0]), equation)


def test_only_the_facts_of_the_library_are_cited():
    with pytest.raises(Rejected, match="library"):
        logic.instance(Context(), replace(FACTS["euler-integral"], hypotheses=()), {})


def test_a_property_is_no_premise_of_a_rule_for_formulas():
    theorem = continuous(Context([x > a, a > 0]), 1 / x, x)
    assert "a" in theorem.conclusion.free
    with pytest.raises(Rejected):
        logic.specialise(Context([x > 1]), theorem, {"a": ONE})
    with pytest.raises(Rejected):
        logic.conjoin(Context([x > a, a > 0]), theorem)


def test_an_unknown_kind_of_property_is_not_taken_for_continuity():
    with pytest.raises(Rejected):
        conclude(Context(), Property((), "convex", -(x**2), x), None)


def test_a_proof_counts_only_if_its_lemmas_are_the_ones_given(monkeypatch):
    claim = Relation(f("x + 1"), ">", x)
    forged = logic.lemma(Context(), "l", claim.goal(), {})
    monkeypatch.setattr(verdicts, "prove", lambda *_, **__: forged)
    for lemma, verdict in (claim, "proved"), (Relation(x, "=", x), "tested"):
        task = Task(Reading(claim), lemmas=(("l", lemma),))
        assert verdicts.judge(task, Precision()).verdict == verdict


def test_a_proof_of_another_property_does_not_count(monkeypatch):
    t = gp.real("t")
    statement = gp.claim("c", gp.continuous(1 / t, t)).statement()
    monkeypatch.setattr(measure, "derive", lambda *_: continuous(Context(), t, t))
    assert verdicts.judge(Task(Reading(statement)), Precision()).verdict == "open"
