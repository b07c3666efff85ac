"""What follows for moments from what holds at every outcome."""

from collections.abc import Iterator

from gpverify.claims.chance import moment
from gpverify.library.principles import JENSEN, MONOTONICITY, Principle
from gpverify.syntax import terms as t
from gpverify.syntax.terms import EULER, ONE, TRUE, Condition, Moment, Term

Implication = tuple[Condition, Condition, Principle]  # at every outcome, and then of moments


def implications(conclusion: Condition, moments: list[Moment]) -> Iterator[Implication]:
    """Those that may serve this conclusion. The first gives Markov's and Chebyshev's bounds."""
    if not isinstance(conclusion, t.Compare) or conclusion.op == "!=" or conclusion.sort.random:
        return
    lhs, rhs = _averaged(conclusion.lhs), _averaged(conclusion.rhs)
    yield t.Compare(lhs, conclusion.op, rhs), conclusion, MONOTONICITY
    for node in moments if conclusion.op != "=" else ():
        if node.kind == "E" and not node.given and node.event == TRUE:
            yield node.args[0] > 0, node > 0, MONOTONICITY
            yield from _jensen(node)


def _averaged(term: Term) -> Term:
    """A quantity whose expectation is this constant. The constant itself will always do."""
    match term:
        case Moment("E" | "P", (quantity,), (), event) if event == TRUE:
            return quantity
        case Moment("Var", (quantity,), (), event) if event == TRUE:
            return (quantity - moment("E", quantity)) ** 2
        case t.Apply("add" | "neg" as op, args):
            return t.Apply(op, tuple(map(_averaged, args)))
        case t.Apply("mul", (*constants, last)):
            return t.Apply("mul", (*constants, _averaged(last)))
        case t.Apply("div", (top, bottom)):
            return _averaged(top) / bottom
    return term


def _jensen(node: Moment) -> Iterator[Implication]:
    outer = node.args[0]
    if not (isinstance(outer, t.Apply) and outer.args):
        return
    *fixed, inner = outer.args
    mean = moment("E", inner)
    at_mean = t.Apply(outer.op, (*fixed, mean))
    match outer.op, fixed:
        case "exp" | "abs", []:
            yield TRUE, node >= at_mean, JENSEN
        case "pow", [base] if base == EULER:
            yield TRUE, node >= at_mean, JENSEN
        case "div", [top] if top == ONE:
            yield inner > 0, (mean > 0) & (node >= at_mean), JENSEN
        case "log", []:
            yield inner > 0, (mean > 0) & (node <= at_mean), JENSEN
        case "sqrt", []:
            yield inner >= 0, (mean >= 0) & (node <= at_mean), JENSEN
