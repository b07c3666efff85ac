"""The value of a sketch at one arbitrary point, by which equal formulas are told however spelt."""

import math
from collections.abc import Callable, Mapping

from gpverify.reading.steps.flaws.standard.sketches import COUNT
from gpverify.syntax.terms import Apply, Indexed, Iterated, Named, Number, Sum, Symbol, Term

LENGTH = 5  # of every sum
VALUES = (0.2371, 0.3719, 0.5903, 0.7127, 0.8311)  # probabilities, which suit any parameter
_OPERATIONS: dict[str, Callable[..., float]] = {
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "add": lambda *terms: math.fsum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
    "gamma": math.gamma,
    "factorial": lambda x: math.gamma(x + 1),
    "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
    "beta": lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
}


def letters(term: Term) -> list[str]:
    return sorted(term.free - {COUNT, "i"} | term.family_names)


def member(value: float, index: float) -> float:
    return math.pow(value, 1 + index / 9)


def value(term: Term, point: Mapping[str, float]) -> float:
    """NaN if it has none."""
    try:
        return _value(term, {COUNT: LENGTH, "i": 0.5, **point})
    except (ArithmeticError, KeyError, ValueError):
        return math.nan


def _value(term: Term, point: dict[str, float]) -> float:
    match term:
        case Apply(op, args):
            return _OPERATIONS[op](*[_value(arg, point) for arg in args])
        case Symbol(name):
            return point[name]
        case Number(number):
            return float(number)
        case Indexed(name, (index,)):
            return member(point[name], _value(index, point))
        case Iterated():
            parts = [_value(term.body, point | {"i": i}) for i in range(1, LENGTH + 1)]
            return math.fsum(parts) if isinstance(term, Sum) else math.prod(parts)
        case Named():
            return _value(term.body, point)
    return math.nan
