"""The term that has to stay bounded, or to vanish, for an equation with a remainder to hold."""

from collections.abc import Iterator

from gpverify.syntax.operators import exp, log
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import (
    EULER,
    ONE,
    Apply,
    Condition,
    Defined,
    Indicator,
    Piecewise,
    Symbol,
    Term,
)


def solved(known: Term, side: Term, factor: Symbol) -> Term | None:
    """The value of a factor that occurs once in a side, if that side is to equal the known one."""
    if side == factor:
        return known
    if not isinstance(side, Apply):
        return None
    inner = next(arg for arg in side.args if factor.name in arg.free)
    others = [arg for arg in side.args if factor.name not in arg.free]
    match side.op:
        case "add":
            known = known - add_all(others)
        case "neg":
            known = -known
        case "mul":
            known = _divided(known, multiply_all(others))
        case "div":
            known = known * others[0] if inner == side.args[0] else others[0] / known
        case "exp" | "pow" if others in ([], [EULER]) and inner == side.args[-1]:
            known = log(known)
        case "log":
            known = exp(known)
        case _:
            return None
    return solved(known, inner, factor)


def _divided(top: Term, bottom: Term) -> Term:
    """`(1 + a/n)^n / e^a` as one exponential, whose leading terms cancel exactly."""
    match top, bottom:
        case Apply("pow", (Apply("add") as base, n)), Apply("exp", (a,)) | Apply(
            "pow", (Apply("e"), a)
        ):
            return exp(n * log(base) - a) if ONE in base.args and n.free else top / bottom
    return top / bottom


def presupposed(term: Term, variable: str) -> Iterator[Condition]:
    """That the parts without the variable have values, and that those which divide are not 0."""
    if variable not in term.free:
        yield from [Defined(term)] if term.free and isinstance(term, Apply) else []
    elif isinstance(term, Apply):
        for arg in term.args:
            yield from presupposed(arg, variable)
        for factor, divides in signed_factors(term) if term.op == "div" else ():
            if divides and factor != ONE and factor.free and variable not in factor.free:
                yield factor.ne(0)


def may_wave(term: Term, variable: str, is_far: bool) -> bool:
    """Whether a term may be bounded and yet have no limit, as `(-1)^n` and `sin(1/x)` are."""
    for part in term.walk():
        if variable not in part.free:
            continue
        match part:
            case Apply("sin" | "cos" | "tan" | "floor" | "ceil" | "sign", (arg,)):
                divisors = [x for x, divides in signed_factors(arg) if divides]
                is_slow = any(variable in x.free for x in divisors)
                is_plain = all(
                    x == Symbol(variable) or variable not in x.free for x, _ in signed_factors(arg)
                )
                if not is_plain or is_slow != is_far:
                    return True
            case Apply("pow", (Apply("neg"), exponent)) if variable in exponent.free:
                return True
            case Piecewise() | Indicator():
                return True
    return False
