"""Notation beyond Python's operators: definitions, binders, case formulas and decimals."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, Literal

from gpverify.errors import GpverifyError
from gpverify.syntax import substitution
from gpverify.syntax.hygiene import call_without_capture
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.sequences import as_sequence
from gpverify.syntax.terms import (
    OO,
    PI,
    TRUE,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Named,
    Number,
    Opaque,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
    TermLike,
    as_condition,
    as_term,
)
from gpverify.syntax.traversal import N

Operation = Callable[[TermLike], Term]
Quantifier = Callable[[Condition], Condition]

oo, pi, Γ = OO, PI, OPERATORS["gamma"]
functions = SimpleNamespace(**{op.name: op for op in OPERATORS.values() if op.arity != 0})


def number(text: str) -> Term:
    """An exact number from text such as "0.25", "1e-3" or "3/7"."""
    decimal = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?"
    if not isinstance(text, str) or not re.fullmatch(rf"{decimal}|[-+]?\d+/0*[1-9]\d*", text):
        raise GpverifyError(f'number takes text such as "0.25", "1e-3" or "3/7", not {text!r}')
    shown = re.fullmatch(r"[-+]?\d*\.(\d+)", text)
    return Number(Fraction(text), len(shown[1]) if shown else None)


def define(label: str, meaning: TermLike | Callable[..., TermLike]) -> Any:
    """A name for a term, or for a Python function of terms. It is shown as the LaTeX `label`.

    In a function's label, `#1`, `#2`, … stand for the arguments; without them they follow it.
    """
    if not isinstance(label, str):
        raise GpverifyError('define takes the label first, as in define("S", x + y)')
    if not callable(meaning):
        return Named(label, (), as_term(meaning))

    def call(*given: TermLike) -> Term:
        args = tuple(as_term(arg) for arg in given)
        slots = ", ".join(f"#{place + 1}" for place in range(len(args)))
        body = call_without_capture(meaning, args)
        return Named(label if "#" in label else f"{label}({slots})", args, body)

    return call


def function(name: str, smooth: bool = False) -> Callable[..., Term]:
    """A function about which nothing is known, or only that it is `smooth` everywhere."""
    return lambda *args: Opaque(name, tuple(as_term(arg) for arg in args), smooth)


def as_symbol(value: object) -> Symbol:
    if not isinstance(value, Symbol):
        raise GpverifyError(f'expected a declared symbol, such as real("x"), not {value}')
    return value


def substitute(node: N, values: Mapping[Symbol, TermLike]) -> N:
    """A term or condition with its free symbols replaced, all at once."""
    terms = {as_symbol(symbol).name: as_term(value) for symbol, value in values.items()}
    replaced: Any = substitution.substitute(node, terms)
    return replaced  # type: ignore[no-any-return]


def integral(var: Symbol, lower: TermLike, upper: TermLike) -> Operation:
    """`integral(x, 0, oo)(f)` integrates f over x."""
    return lambda body: Integral(as_symbol(var), as_term(body), as_term(lower), as_term(upper))


def _iterated(kind: type[Sum | Product]) -> Callable[..., Operation]:
    def over(var: Symbol, lower: TermLike, upper: TermLike, where: Condition = TRUE) -> Operation:
        """`(i, 1, n, where=...)(f)` runs over the integers from 1 to n that meet the condition."""
        bounds = as_term(lower), as_term(upper)
        return lambda body: kind(as_symbol(var), as_term(body), as_condition(where), *bounds)

    return over


summation, product = _iterated(Sum), _iterated(Product)


def limit(var: Symbol, to: TermLike, side: Literal["both", "above", "below"] = "both") -> Operation:
    """`limit(x, 0, "above")(f)` is the limit of f as the real x falls to 0.

    A variable that is declared an integer tends to infinity along the integers.
    """
    if side not in ("both", "above", "below"):
        raise GpverifyError(f'the side of a limit is "both", "above" or "below", not {side!r}')
    variable, end = as_symbol(var), as_term(to)
    if variable.domain in ("integer", "natural", "positive_integer") and direction(end):
        return lambda body: Limit(variable, as_sequence(as_term(body), variable), end, side)
    return lambda body: Limit(variable, as_term(body), end, side)


def derivative(var: Symbol, at: TermLike | None = None) -> Operation:
    """`derivative(x)(f)` is df/dx, and `derivative(x, at=1)(f)` its value at 1."""
    point = as_term(var if at is None else at)
    return lambda body: Derivative(as_symbol(var), as_term(body), point)


def for_all(var: Symbol, lower: TermLike, upper: TermLike) -> Quantifier:
    """`for_all(i, 1, n)(condition)` is true if the condition holds at each of these integers."""
    return lambda body: ForAll(as_symbol(var), as_condition(body), as_term(lower), as_term(upper))


def exists(var: Symbol, lower: TermLike, upper: TermLike) -> Quantifier:
    """`exists(i, 1, n)(condition)` is true if the condition holds at one of these integers."""
    return lambda body: ~for_all(var, lower, upper)(~as_condition(body))


def indicator(condition: Condition) -> Term:
    """1 where the condition is true, else 0."""
    return Indicator(as_condition(condition))


def piecewise(*branches: tuple[TermLike, Condition], otherwise: TermLike | None = None) -> Term:
    """The value of the first `(value, guard)` pair whose guard is true."""
    if not branches or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in branches):
        raise GpverifyError("piecewise takes pairs, as in piecewise((x, x > 0), otherwise=0)")
    pairs = branches if otherwise is None else (*branches, (otherwise, TRUE))
    return Piecewise(
        tuple(as_term(value) for value, _ in pairs),
        tuple(as_condition(guard) for _, guard in pairs),
    )


def defined(term: TermLike) -> Condition:
    """The term has a finite real value: its integrals and series converge."""
    return Defined(as_term(term))


def is_integer(term: TermLike) -> Condition:
    return IsInteger(as_term(term))
