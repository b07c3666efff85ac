"""What follows for moments from what holds at every outcome."""

from collections.abc import Iterator
from dataclasses import replace

from gpverify.claims.chance import involves_chance, moment, probability
from gpverify.library.principles import JENSEN, MONOTONICITY, Principle
from gpverify.syntax import terms as t
from gpverify.syntax.operators import exp
from gpverify.syntax.queries import operands
from gpverify.syntax.substitution import multiply_all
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
        if node.kind == "P" and not node.given and node.event == TRUE:
            yield from _tails(node, moments)


def _tails(node: Moment, moments: list[Moment]) -> Iterator[Implication]:
    """Chebyshev's and Chernoff's bounds, and Boole's on a union."""
    match node.args[0]:
        case t.Indicator(t.Compare(t.Sum(body=t.Indicator(each)) as count, ">", t.Number(0))):
            if not any(map(involves_chance, (count.where, *count.outer))):
                yield TRUE, node <= replace(count, body=probability(each)), MONOTONICITY
        case t.Indicator(t.Compare(size, ">=" | ">" | "<" | "<=" as op, end)) if (
            not end.sort.random
        ):
            tail = node if op[0] == ">" else 1 - node
            if isinstance(size, t.Apply) and size.op == "abs":
                yield end >= 0, tail * end**2 <= moment("E", size.args[0] ** 2), MONOTONICITY
            for other in (x for x in moments if x.kind == "E" and not x.given and x.event == TRUE):
                match other.args[0]:
                    case t.Apply("exp", (power,)) | t.Apply("pow", (t.Apply("e"), power)):
                        factors = list(operands("mul", power))
                        rate = multiply_all(x for x in factors if x != size)
                        if factors.count(size) == 1 and not rate.sort.random:
                            yield rate >= 0, tail <= exp(-rate * end) * other, MONOTONICITY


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
