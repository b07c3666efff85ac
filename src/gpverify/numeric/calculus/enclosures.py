"""Balls that certainly hold a term with proper integrals, by Arb's rigorous quadrature.

It is slower than the estimates and takes only analytic integrands, so it serves to certify.
"""

from collections.abc import Callable
from functools import reduce
from operator import add, mul, neg, truediv

from flint import acb, arb, ctx

from gpverify.numeric.decide import Point, evaluate
from gpverify.syntax.terms import Apply, Integral, Symbol, Term

_BITS, _DIGITS = 128, 40
_MOST_EVALUATIONS = 5000
_ARITHMETIC = {"add": add, "mul": mul, "div": truediv}
_MEROMORPHIC = (
    "exp",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "erf",
    "erfc",
    "gamma",
    "rgamma",
)

# The value at x. With the flag it is not finite wherever the function is not analytic.
Analytic = Callable[[acb, bool], acb]


class _NoEnclosure(Exception):
    pass


def enclosure(term: Term) -> arb | None:
    """A ball around a term without free symbols, which is known to have a real value."""
    try:
        with ctx.workprec(_BITS):
            value = _function(term, None)(acb(0), False)
    except _NoEnclosure:
        return None
    return value.real if value.is_finite() and value.imag.contains(0) else None


def _function(term: Term, x: str | None) -> Analytic:
    if x not in term.free and not any(isinstance(part, Integral) for part in term.walk()):
        value = evaluate(term, Point({}), _DIGITS)
        if not value.certified or value.ball is None:
            raise _NoEnclosure
        constant = acb(value.ball)
        return lambda *_: constant
    match term:
        case Symbol():
            return lambda at, _: at
        case Integral(var, body, lower, upper) if x not in term.free:
            start, end = (_function(bound, None)(acb(0), False) for bound in (lower, upper))
            total = acb.integral(
                _function(body, var.name), start, end, eval_limit=_MOST_EVALUATIONS
            )
            return lambda *_: total
        case Apply(op, args):
            operation, parts = _operation(op), [_function(arg, x) for arg in args]
            return lambda at, analytic: operation(analytic, *[f(at, analytic) for f in parts])
    raise _NoEnclosure


def _operation(op: str) -> Callable[..., acb]:
    if op in _ARITHMETIC:
        return lambda _, *args: reduce(_ARITHMETIC[op], args)
    if op == "neg":
        return lambda _, z: neg(z)
    if op in _MEROMORPHIC:
        return lambda _, z: getattr(z, op)()
    if op in ("log", "sqrt", "pow"):
        return lambda analytic, z, *rest: getattr(z, op)(*rest, analytic=analytic)
    raise _NoEnclosure
