"""An integral or sum inside another: what can be moved out of it, and what it might hide."""

from dataclasses import replace
from functools import lru_cache

from gpverify.syntax.operators import exp
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import (
    Apply,
    Binder,
    Indicator,
    Integral,
    Node,
    Number,
    Piecewise,
    Sum,
    Symbol,
    Term,
)


@lru_cache(maxsize=1 << 10)
def hoisted(term: Integral | Sum) -> Term | None:
    """The integral or sum with its constant factors in front, if it has any."""
    inner: list[Term] = []
    outer: list[Term] = []
    for factor in _factors(term.body):
        (inner if term.var.name in factor.free else outer).append(factor)
    if not any(factor.free for factor in outer):
        return None
    return multiply_all([*outer, replace(term, body=multiply_all(inner))])


@lru_cache(maxsize=1 << 10)
def may_hide_peaks(term: Binder, outer: str) -> bool:
    """Whether the inner integral or sum is a mixture, whose narrow parts a scan could miss."""
    moving = {outer} | {part.var.name for part in term.walk() if isinstance(part, Binder)}
    exponents = [e for part in term.walk() if (e := _exponent(part)) is not None]
    for part in term.walk():
        if isinstance(part, Sum) and part is not term and _is_steep(part.body, moving):
            return True
        if isinstance(part, Apply) and part.op == "add":
            parts = [arg for arg in part.args if arg.free & moving]
            shifted = isinstance(term, Sum) and {outer, term.var.name} <= part.free
            mixed = len(parts) > 1 and any(_is_steep(arg, moving) for arg in parts)
            if mixed and part not in exponents:
                return True
            if shifted and any(part in exponent.walk() for exponent in exponents):
                return True
    return False


def degree(term: Term, name: str) -> int | None:
    """A bound on the term's degree, if it is written as a polynomial in the symbol."""
    if name not in term.free:
        return 0
    match term:
        case Symbol():
            return 1
        case Apply("pow", (base, Number(n))) if n.denominator == 1 and n >= 0:
            return None if (inner := degree(base, name)) is None else inner * int(n)
        case Apply("div", (top, bottom)) if name not in bottom.free:
            return degree(top, name)
        case Apply("add" | "neg" | "mul" as op, args):
            known = [d for arg in args if (d := degree(arg, name)) is not None]
            if len(known) == len(args):
                return sum(known) if op == "mul" else max(known)
    return None


def _exponent(node: Node) -> Term | None:
    match node:
        case Apply("exp", (exponent,)) | Apply("pow", (Apply("e"), exponent)):
            return exponent
    return None


def _is_steep(term: Term, moving: set[str]) -> bool:
    for part in term.walk():
        match part:
            case Apply("pow", (_, Number(value))) if 0 <= value < 8:
                continue
            case Apply("div", (_, bottom)) if bottom.free & moving:
                return True
            case Apply("exp" | "pow") | Indicator() | Piecewise() if part.free & moving:
                return True
    return False


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("mul", args):
            return [factor for arg in args for factor in _factors(arg)]
        case Apply("div", (top, bottom)):
            return _factors(top) + [1 / factor for factor in _factors(bottom)]
        case _ if (exponent := _exponent(term)) is not None:
            return [exp(part) for part in summands(exponent)]
    return [term]


def summands(term: Term) -> list[Term]:
    """Terms that add up to the term, with a sign, a divisor or leading factors distributed."""
    match term:
        case Apply("add", args):
            return [part for arg in args for part in summands(arg)]
        case Apply("neg", (inner,)):
            return [-part for part in summands(inner)]
        case Apply("div", (top, bottom)):
            return [part / bottom for part in summands(top)]
        case Apply("mul", (*scales, last)):
            return [multiply_all([*scales, part]) for part in summands(last)]
    return [term]
