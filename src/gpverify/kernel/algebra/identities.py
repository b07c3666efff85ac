"""Identities that write a function in terms of simpler ones, or of itself at a standard argument.

Each right side is defined, and equal to the call, wherever the call is defined.
"""

from fractions import Fraction
from math import factorial as exact_factorial
from math import floor

from gpverify.kernel.algebra.polynomials import NOTHING, Base, Poly, constant, single
from gpverify.kernel.algebra.ring import Ring
from gpverify.syntax.operators import OPERATORS, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, PI, ZERO, Apply, IsInteger, Number, Term, as_term

HALF = Fraction(1, 2)
MAX_SHIFT, MAX_FACTORIAL = 24, 2000
ODD = ("erf", "erfinv", "sin", "asin", "atan")
INVERSES = {"erf": "erfinv", "erfinv": "erf", "sin": "asin", "cos": "acos"}
sin, cos, erf, digamma = (OPERATORS[name] for name in ("sin", "cos", "erf", "digamma"))


def definition(call: Apply) -> Term | None:
    """For functions that are notation for others."""
    match call.op, call.args:
        case "sqrt", (x,):
            return x**HALF
        case "logb", (x, base):
            return log(x) / log(base)
        case "gamma", (x,):
            return rgamma(x) ** -1
        case "factorial", (x,):
            return gamma(x + 1)
        case "beta", (a, b):
            return gamma(a) * gamma(b) * rgamma(a + b)
        case "erfc", (x,):
            return 1 - erf(x)
        case "tan", (x,):
            return sin(x) / cos(x)
        case "sinh", (x,):
            return (exp(x) - exp(-x)) / 2
        case "cosh", (x,):
            return (exp(x) + exp(-x)) / 2
        case "tanh", (x,):
            return (exp(2 * x) - 1) / (exp(2 * x) + 1)
        case "atanh", (x,):
            return (log(1 + x) - log(1 - x)) / 2
        case "acos", (x,):
            return PI / 2 - OPERATORS["asin"](x)
        case "ceil", (x,):
            return -OPERATORS["floor"](-x)
    return None


def reduction(ring: Ring, op: str, args: list[Poly]) -> Term | None:
    """For a call whose arguments are in normal form. None if it is as simple as it gets."""
    ask, call, first = ring.ask, OPERATORS[op], args[0]
    match op, [arg.term for arg in args]:
        case "rgamma", _:
            return _reciprocal_gamma(ring, first)
        case "binomial", [n, k]:
            return _binomial(ring, n, k, args[1].number)
        case "digamma", _:
            return _polygamma(ring, 0, first)
        case "polygamma", [_, x] if first.number in range(MAX_SHIFT):
            return _polygamma(ring, int(first.offset), args[1]) if first else digamma(x)
        case "factorial2", [n] if ask(IsInteger(half := first.scaled(HALF).term)):
            return 2**half * gamma(half + 1)
        case "factorial2", [n] if ask(IsInteger(half := (first + 1).scaled(HALF).term)):
            return 2**half * gamma(half + HALF) / sqrt(PI)
        case "root", [x, degree] if ask(x >= 0):
            return x ** (1 / degree)
        case "root", [x, degree] if ask(x <= 0):
            return -((-x) ** (1 / degree))
        case "sign", [x] if not first or ask(x.ne(0)):
            return x / abs(x) if first else ZERO
        case "floor", [x] if first.number is not None or ask(IsInteger(x)):
            return x if first.number is None else as_term(floor(first.number))
        case "floor", [x] if whole := floor(first.offset):
            return call((first - whole).term) + whole
        case "min" | "max", [x, y]:
            return (x + y + (1 if op == "max" else -1) * abs(x - y)) / 2
        case "min" | "max", [x, *others]:
            return call(x, call(*others)) if others else x
        case "uppergamma", [a, x] if ask(a > 0):
            return gamma(a) - OPERATORS["lowergamma"](a, x)
        case "lowergamma", [a, x]:
            return _lower_gamma(ring, first, x)
        case "betainc", [x, a, b] if first.number in (0, 1):
            return x * OPERATORS["beta"](a, b)
        case "besselk", [n, x] if first.lead < 0:
            return call(-n, x)
        case "besselk", [_, x] if first.number == HALF:
            return sqrt(PI / (2 * x)) * exp(-x)
        case "besselk", [n, x] if first.number and 1 < first.number < MAX_SHIFT:
            return call(n - 2, x) + 2 * (n - 1) / x * call(n - 1, x)
        case "zeta", _ if first.number in (2, 4):
            return PI**2 / 6 if first.number == 2 else PI**4 / 90
        case _, [Apply(inner, (x,))] if INVERSES.get(op) == inner:
            return x
        case "sin" | "cos", _ if first and ask(
            IsInteger(turns := ring.times(first, single(Base(PI), constant(-1))).term)
        ):
            return ZERO if op == "sin" else as_term(-1) ** turns
        case "sin" | "cos", [x] if (quarters := _quarter_turns(first)) and quarters[0]:
            rest = quarters[1].term
            return [sin(rest), cos(rest), -sin(rest), -cos(rest)][(quarters[0] + (op == "cos")) % 4]
        case "cos", [x] if first.lead <= 0:
            return cos(-x) if first else ONE
        case _, [x] if op in ODD and first.lead <= 0:
            return -call(-x) if first else ZERO
        case "atan" | "asin", _ if first.number == 1:
            return PI / (4 if op == "atan" else 2)
    return None


def _quarter_turns(angle: Poly) -> tuple[int, Poly]:
    """k and r with angle = kπ/2 + r."""
    ((pi, _),) = single(Base(PI))
    turns = 2 * angle.summands.get(pi, Fraction(0))
    whole = int(turns) if turns.denominator == 1 else 0
    return whole, angle - (single(Base(PI)).scaled(whole * HALF) if whole else NOTHING)


def _direction(ring: Ring, x: Poly) -> int:
    """Which way to shift the argument of Γ or ψ: to the least offset ≥ 0 that keeps it off 0."""
    offset = floor(x.offset)
    if abs(offset) > MAX_SHIFT or any(base.poly for base in x.bases):  # a fraction has no offset
        return 0
    if offset >= 1 and ring.ask((x - 1).term.ne(0)):
        return -1
    return int(offset < 0 or (offset < 3 and not ring.ask(x.term.ne(0))))


def _reciprocal_gamma(ring: Ring, x: Poly) -> Term | None:
    if x.number is not None and x.number.denominator == 1 and x.number <= MAX_FACTORIAL:
        return Number(Fraction(1, exact_factorial(int(x.number) - 1))) if x.number > 0 else ZERO
    if x.number is not None and x.number.denominator == 2 and 0 < x.number <= MAX_FACTORIAL:
        k = floor(x.number)
        return Fraction(4**k * exact_factorial(k), exact_factorial(2 * k)) / sqrt(PI)
    if x.number is None and all(value % 2 == 0 for powers, value in x if powers):
        return 2 ** (1 - x.term) * sqrt(PI) * rgamma(x.term / 2) * rgamma((x.term + 1) / 2)
    if ring.ask((x.term <= 0) & IsInteger(x.term)):
        return ZERO
    step = _direction(ring, x)
    return rgamma((x + step).term) * (x if step > 0 else x - 1).term ** step if step else None


def _polygamma(ring: Ring, order: int, x: Poly) -> Term | None:
    call = digamma if order == 0 else lambda at: OPERATORS["polygamma"](order, at)
    if x.number == HALF and order == 0:
        return digamma(1) - 2 * log(2)
    if x.number == 1 and order == 1:
        return PI**2 / 6
    step = _direction(ring, x)
    jump = (-1) ** order * exact_factorial(order) / (x if step > 0 else x - 1).term ** (order + 1)
    return call((x + step).term) - step * jump if step else None


def _binomial(ring: Ring, n: Term, k: Term, count: Fraction | None) -> Term | None:
    if count is not None and count.denominator == 1 and count <= MAX_SHIFT:
        return multiply_all((n - j) / (j + 1) for j in range(int(count))) if count >= 0 else ZERO
    if ring.ask((n > -1) | ~IsInteger(n)):
        return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)
    if ring.ask(IsInteger(k) & (k >= 0) & (n < 0)):
        return as_term(-1) ** k * gamma(k - n) * rgamma(k + 1) * rgamma(-n)
    return None


def _lower_gamma(ring: Ring, shape: Poly, x: Term) -> Term | None:
    if x == ZERO:
        return ZERO
    if shape.number in (1, HALF):
        return 1 - exp(-x) if shape.number == 1 else sqrt(PI) * erf(sqrt(x))
    a = (shape - 1).term
    if 1 <= shape.offset <= MAX_SHIFT and ring.ask(a > 0):
        return a * OPERATORS["lowergamma"](a, x) - x**a * exp(-x)
    return None
