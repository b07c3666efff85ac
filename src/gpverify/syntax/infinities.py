"""What a comparison with ∞ means, since ∞ is not a value."""

from dataclasses import replace

from gpverify.syntax.operators import OPERATORS, exp
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import OO, ZERO, Apply, Condition, Defined, Integral, Limit, Sum, Term


def direction(term: Term) -> int:
    """1 for ∞, -1 for -∞, and 0 for any other term."""
    if isinstance(term, Apply) and term.op == "neg":
        return -direction(term.args[0])
    return int(term == OO)


def against_infinity(lhs: Term, op: str, rhs: Term) -> tuple[Term, int] | None:
    """The side that is compared with ±∞, and the infinity that it is said to be, or 0 if finite."""
    if bool(direction(lhs)) == bool(direction(rhs)):
        return None
    side, way = (rhs, direction(lhs)) if direction(lhs) else (lhs, direction(rhs))
    if op == "=":
        return side, way
    short_of_it = "<" if (way > 0) == (side is lhs) else ">"
    return (side, 0) if op in (short_of_it, f"{short_of_it}=", "!=") else None


def tends_to_infinity(term: Term, way: int) -> Condition | None:
    """A condition that is enough for the term to be ∞ (`way` 1) or -∞ (`way` -1), if one is known.

    An integral or series is so if it has no value, while its part of the other sign has one.
    """
    match term:
        case Apply("neg", (rest,)):
            return tends_to_infinity(rest, -way)
        case Apply("div", (above, below)) if (large := tends_to_infinity(above, way)) is not None:
            return large & (below > 0)
        case Apply("add" | "mul" as op, args):
            for at, arg in enumerate(args):
                if (large := tends_to_infinity(arg, way)) is not None:
                    others = args[:at] + args[at + 1 :]
                    return large & (
                        Defined(add_all(others)) if op == "add" else multiply_all(others) > 0
                    )
        case Limit(_, body):
            return replace(term, body=exp(-body if way > 0 else body)).eq(0)
        case Integral() | Sum():
            other_sign = OPERATORS["min" if way > 0 else "max"](term.body, ZERO)
            endless = direction(term.lower) < 0 or direction(term.upper) > 0
            diverges = ~Defined(term) & Defined(replace(term, body=other_sign))
            return diverges if endless else (term.lower < term.upper) & diverges
    return None
