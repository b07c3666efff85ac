"""The last resort for an integral or series: SymPy guesses, and the kernel checks the guess."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeGuard

from gpverify.kernel.binders import open_parts
from gpverify.kernel.calculus.growth import Undecided
from gpverify.kernel.calculus.integrals import fundamental, linear, telescope
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.operators import log
from gpverify.syntax.queries import operands
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    Apply,
    Compare,
    Condition,
    Integral,
    Node,
    Number,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import rebuild
from gpverify.tactics.calculus.dispatch import MOST_SPLITS, analyse, by_sign
from gpverify.tactics.calculus.shapes import NoClosedForm
from gpverify.tactics.monomials import factors

MOST_PARTS, MOST_PARAMETERS = 40, 3  # of a body that is worth SymPy's time
_ALGEBRA = {"add", "mul", "neg", "div", "pow", "sqrt", "log", "exp"}
_INTEGRATED = _ALGEBRA | {"sin", "cos", "tan", "atan", "asin", "acos", "sinh", "cosh", "tanh"}
_SUMMED = _ALGEBRA | {"gamma", "rgamma", "factorial", "binomial", "beta"}


def is_open(theorem: Theorem | None) -> bool:
    """Whether an analysis leaves an integral or sum without a closed form."""
    if theorem is None or not isinstance(theorem.conclusion, Compare):
        return True
    return any(isinstance(part, Integral | Sum) for part in open_parts(theorem.conclusion.rhs))


def has_guess(node: Term, facts: Iterable[Condition]) -> bool:
    return next(_guesses(node, facts), None) is not None or bool(_fractions(node))


def _guesses(node: Term, facts: Iterable[Condition]) -> Iterator[Term]:
    if _is_worth_asking(node):
        from gpverify.symbolic.guesses import guesses

        yield from guesses(node, facts)


def _fractions(node: Term) -> tuple[Term, ...]:
    if not (_is_worth_asking(node) and isinstance(node, Sum)):
        return ()
    from gpverify.symbolic.guesses import partial_fractions

    found = partial_fractions(node)
    return tuple(operands("add", found)) if found else ()


def _is_worth_asking(node: Term) -> TypeGuard[Integral | Sum]:
    """SymPy is loaded only for a small body of the functions that its methods know."""
    is_series = isinstance(node, Sum) and node.upper == OO and node.where == TRUE
    if not isinstance(node, Integral | Sum) or not (is_series or isinstance(node, Integral)):
        return False
    x, parts, known = node.var.name, list(node.body.walk()), _SUMMED if is_series else _INTEGRATED

    def is_known(part: Node) -> bool:
        if not isinstance(part, Apply):
            return isinstance(part, Symbol | Number)
        if part.op == "pow" and not is_series and x in part.args[0].free and part.args[1].free:
            return False  # x^a e^(-x) and its like have no elementary antiderivative
        return part.op in known or x not in part.free

    is_small = len(parts) <= MOST_PARTS and len(node.body.free - {x}) <= MOST_PARAMETERS
    return is_small and all(map(is_known, parts))


def analyse_or_guess(context: Context, node: Term, splits: int = MOST_SPLITS) -> Theorem | None:
    """As `analyse`, with a guess where that finds no closed form."""
    with suppress(Rejected):
        if not is_open(own := analyse(context, node, splits)):
            return own
    with suppress(Rejected):
        try:
            return _guessed(context, node)
        except Undecided as undecided:
            if splits and (
                found := by_sign(context, node, undecided.constant, splits - 1, analyse_or_guess)
            ):
                return found
    return analyse(context, node, splits)


def _guessed(context: Context, node: Term) -> Theorem:
    failure: Rejected = NoClosedForm(node)
    for guess in _guesses(node, context.facts):
        assert isinstance(node, Integral | Sum)
        inner, own = enter(context, node)
        guess = _with_real_logarithms(inner, substitute(guess, {node.var.name: own.var}))
        try:
            _require_nonzero_constants(context, guess, own.var)
            if isinstance(own, Sum):
                return telescope(context, own, guess)
            return fundamental(context, own, guess)
        except Rejected as rejection:
            failure = rejection
    if isinstance(node, Sum) and (fractions := _fractions(node)):
        sums = [analyse_or_guess(context, replace(node, body=f), 0) for f in fractions]
        return linear(context, node, [(ONE, known) for known in sums if known])
    raise failure


def _with_real_logarithms(inner: Context, guess: Term) -> Term:
    """SymPy integrates 1/(x - 1) to ln(x - 1), also where that is not real."""

    def real(part: Node) -> Node:
        if isinstance(part, Apply) and part.op == "log" and entails(inner, part.args[0] < 0):
            return log(-part.args[0])
        return part

    return rebuild(guess, real)


def _require_nonzero_constants(context: Context, guess: Term, x: Symbol) -> None:
    """A guess that divides by a - b leaves a = b as a case of its own."""
    divisors = [p.args[1] for p in guess.walk() if isinstance(p, Apply) and p.op == "div"]
    for divisor in divisors:
        for base, _ in factors(context, divisor).powers if x.name not in divisor.free else ():
            if not entails(context, base.ne(0)):
                raise Undecided(base)
