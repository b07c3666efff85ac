"""A failure that rests on an estimated integral or series: certified, seconded or put in doubt."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.statements import Goal
from gpverify.crosscheck.evaluation import SIGNS, Evaluator
from gpverify.crosscheck.functions import DIGITS, MP, CannotEvaluate, Real, Undefined
from gpverify.crosscheck.truth import truth
from gpverify.errors import GpverifyError
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.arithmetic.reals import known_sign
from gpverify.numeric.calculus.enclosures import enclosure
from gpverify.numeric.decide import Point, decide
from gpverify.numeric.evidence import Witness
from gpverify.numeric.replay import read_point
from gpverify.numeric.sampling.unknowns import Unknown, indices_of
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Compare, Defined, Integral, Sum, Symbol, Term, as_term
from gpverify.tactics.calculus.shapes import resolved
from gpverify.tactics.prove import context_of, prove

_BUDGET = 150_000  # of mpmath's operations
_SHOWN = 1e-12  # the relative error of a value as a witness shows it


def reviewed(witness: Witness, goal: Goal) -> Witness | str:
    """The witness with what Arb or mpmath adds to it, or the reason to doubt it."""
    relation = goal.conclusion
    is_estimated = any(isinstance(part, Integral | Sum) for part in relation.walk())
    if witness.undefined or not (is_estimated and isinstance(relation, Compare)):
        return witness
    try:
        point = {unknown: as_term(x) for unknown, x in read_point(goal, witness.values).items()}
    except GpverifyError:  # a value is too long to be read back
        return witness
    if _is_certain(goal, relation, point):
        return replace(witness, certified="ball")
    with suppress(CannotEvaluate, Undefined, ValueError), MP.workdps(DIGITS):
        evaluator = _evaluator(point)
        theirs = evaluator.value(relation.lhs), evaluator.value(relation.rhs)
        ours = [MP.mpf(text.partition(" ")[0]) for text in (witness.lhs, witness.rhs)]
        slack = _SHOWN * max(map(abs, ours))
        if all(abs(a - b) <= slack for a, b in zip(ours, theirs, strict=True)):
            return replace(witness, seconded=True)
        if truth(relation, evaluator).holds:
            left, right = (MP.nstr(value, 15) for value in theirs)
            ours_text = f"our estimates are {witness.lhs} and {witness.rhs}"
            return f"{ours_text}, but mpmath finds {left} and {right}, for which the step holds"
    return witness


def _evaluator(point: Mapping[Unknown, Term]) -> Evaluator:
    values = {(u.name, () if isinstance(u, Symbol) else indices_of(u)): x for u, x in point.items()}

    def source(unknown: tuple[str, tuple[int, ...]]) -> Real:
        if unknown not in values:
            raise CannotEvaluate(f"the witness has no value for {unknown[0]}")
        return Evaluator(source, _BUDGET).value(values[unknown])

    return Evaluator(source, _BUDGET)


def _is_certain(goal: Goal, relation: Compare, point: Mapping[Unknown, Term]) -> bool:
    """Whether Arb certifies the failure: by quadrature, or from closed forms that are proved."""
    stated = [p for h in goal.hypotheses if not isinstance(h, Defined) for p in h.walk()]
    if any(isinstance(p, Integral | Sum) or getattr(p, "op", "") == "=" for p in stated):
        return False  # that the point meets such a hypothesis may itself be an estimate
    symbols = {unknown.name: x for unknown, x in point.items() if isinstance(unknown, Symbol)}
    gap = substitute(relation.lhs - relation.rhs, symbols)
    if gap.free or gap.family_names:
        return False
    if (ball := enclosure(gap)) is not None and (sign := known_sign(ball)) is not None:
        return sign not in SIGNS[relation.op]
    context = context_of(())
    try:
        closed = resolved(context, gap)
    except (Rejected, Exhausted, RecursionError):
        return False
    finally:
        context.session.release()
    if closed == gap or any(isinstance(part, Integral) for part in closed.walk()):
        return False
    found = decide(Compare(closed, relation.op, as_term(0)), Point({}))
    is_false = found.holds is False and found.certified and not found.fault
    return bool(is_false) and isinstance(prove(Goal((), gap.eq(closed))), Theorem)
