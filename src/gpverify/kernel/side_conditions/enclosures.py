"""Rigorous bounds on a term without symbols, from Arb."""

from fractions import Fraction
from typing import Any

from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.syntax.terms import Apply, Term


def enclosure(term: Term, bits: int) -> tuple[Fraction, Fraction] | None:
    """Bounds with this many significant bits on a term without symbols, by ball arithmetic."""
    import flint

    with flint.ctx.workprec(256):
        ball = _ball(term, flint.arb)
    with flint.ctx.workprec(bits):
        ends = [end.man_exp() for end in (ball.lower(), ball.upper()) if ball.is_finite()]
    exact = [int(digits) * Fraction(2) ** int(shift) for digits, shift in ends if abs(shift) < 5000]
    return (exact[0], exact[1]) if len(exact) == 2 else None


def _ball(term: Term, arb: Any) -> Any:
    if (value := literal(term)) is not None:
        return arb(value.numerator) / value.denominator
    if isinstance(term, Apply) and (enclose := FUNCTIONS[term.op].ball):
        balls = [_ball(arg, arb) for arg in term.args]
        if all(abs(ball) < 2**200 for ball in balls):
            return enclose(*balls)
    return arb.nan()
