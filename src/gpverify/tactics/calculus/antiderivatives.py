"""Guesses at antiderivatives. The kernel checks each by differentiating it."""

from collections.abc import Iterator
from itertools import combinations

from gpverify.kernel.calculus.derivatives import differentiate
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.solver import entails
from gpverify.kernel.theorem import Context
from gpverify.library.function_names import atan, cos, sin
from gpverify.syntax.operators import OPERATORS, exp, log, sqrt
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import ONE, PI, ZERO, Apply, Symbol, Term
from gpverify.tactics.calculus.shapes import Shape, affine, decompose, equals, natural, shape_of
from gpverify.tactics.monomials import coefficients, simplified

DEPTH = 10  # of integrations by parts
SIMPLER_DERIVED = ("log", "atan", "asin", "erf", "erfc")


def antiderivative(context: Context, term: Term, x: Symbol, depth: int = DEPTH) -> Term | None:
    """`context` holds the range of x."""

    def guess() -> Term | None:
        found = []
        for factor, kernel in decompose(context, term, x):
            part = next(_guesses(context, shape_of(context, kernel, x), x, depth - 1), None)
            if part is None:
                return None
            found.append(factor * part)
        return add_all(found)

    try:
        return context.memo(("antiderivative", term, x), guess) if depth else None
    except Rejected:
        return None


def _guesses(context: Context, shape: Shape, x: Symbol, depth: int) -> Iterator[Term]:
    yield from _by_substitution(context, shape, x)
    if shape.power == ZERO:
        yield from _from_table(context, shape, x)
    for head, rest in _reductions(context, shape, x, depth):
        if (tail := antiderivative(context, rest, x, depth)) is not None:
            yield head + tail
        return


def _bases(shape: Shape, x: Symbol) -> dict[Term, Term]:
    return shape.others if shape.power == ZERO else {x: shape.power, **shape.others}


def _by_substitution(context: Context, shape: Shape, x: Symbol) -> Iterator[Term]:
    """The kernel is a multiple of g′·exp(g), or of g′·g^e."""

    def multiple(function: Term, inner: Term) -> Term | None:
        slope = simplified(context, differentiate(context, inner, x))
        ratio = simplified(context, shape.term / (function * slope))
        return None if x.name in ratio.free else ratio

    if shape.exponent:
        inner = add_all(c * g for g, c in shape.exponent.items())
        nonzero = all(entails(context, c.ne(0)) for c in shape.exponent.values())
        if (nonzero or len(shape.exponent) > 1) and (ratio := multiple(exp(inner), inner)):
            yield ratio * exp(inner)
    elif shape.term == ONE:
        yield x
    for base, e in _bases(shape, x).items():
        if x.name not in e.free and (ratio := multiple(base**e, base)):
            if equals(context, e, -1):
                yield ratio * log(base if entails(context, base > 0) else abs(base))
            elif entails(context, e.ne(-1)):
                yield ratio * base ** (e + 1) / (e + 1)


def _from_table(context: Context, shape: Shape, x: Symbol) -> Iterator[Term]:
    if not shape.others and list(shape.exponent) == [x**2]:
        root = sqrt(-shape.exponent[x**2])
        yield sqrt(PI) / (2 * root) * OPERATORS["erf"](root * x)
    if len(shape.others) != 1 or not shape.exponent.keys() <= {x}:
        return
    [(base, e)] = shape.others.items()
    match base:
        case Apply("sin" | "cos" as op, (angle,)) if line := affine(context, angle, x):
            a, b = shape.exponent.get(x, ZERO), line[1]
            if equals(context, e, 1):
                turned = -cos(angle) if op == "sin" else sin(angle)
                yield exp(a * x) * (a * base + b * turned) / (a**2 + b**2)
            elif equals(context, e, 2) and not shape.exponent:
                yield x / 2 + (1 if op == "cos" else -1) * sin(angle) * cos(angle) / (2 * b)
        case _ if not shape.exponent and equals(context, e, -1):
            match coefficients(context, base, x.name):
                case [c, b, a] if entails(context, 4 * a * c > b**2):
                    width = sqrt(simplified(context, 4 * a * c - b**2))
                    yield 2 / width * atan((2 * a * x + b) / width)


def _reductions(
    context: Context, shape: Shape, x: Symbol, depth: int
) -> Iterator[tuple[Term, Term]]:
    """Pairs (F, g) such that the kernel is F′ + g, and g is simpler."""

    def by_parts(factor: Term) -> Iterator[tuple[Term, Term]]:
        if other := antiderivative(context, simplified(context, shape.term / factor), x, depth):
            yield factor * other, -differentiate(context, factor, x) * other

    for base, e in shape.others.items():
        if isinstance(base, Apply) and base.op in SIMPLER_DERIVED and natural(context, e):
            yield from by_parts(base**e)
            return
    poles = [
        (base, line)
        for base, e in _bases(shape, x).items()
        if natural(context, -e) and (line := affine(context, base, x))
    ]
    if not shape.exponent:
        yield from _partial_fractions(context, shape, poles)
    degree = natural(context, shape.power) or 0
    if not shape.exponent:
        yield from _long_division(context, shape, x, degree)
    if degree and (shape.exponent or not poles):
        yield from by_parts(x ** (degree - 1 if x**2 in shape.exponent else degree))


def _partial_fractions(
    context: Context, shape: Shape, poles: list[tuple[Term, tuple[Term, Term]]]
) -> Iterator[tuple[Term, Term]]:
    """Separate two linear poles: 1/(x(x + 1)) = 1/x - 1/(x + 1)."""
    for (first, (c, d)), (second, (p, q)) in combinations(poles, 2):
        if entails(context, (q * c).ne(d * p)):
            one = (
                simplified(context, shape.term * first) * q
                - simplified(context, shape.term * second) * d
            )
            yield ZERO, one / (q * c - d * p)


def _long_division(
    context: Context, shape: Shape, x: Symbol, degree: int
) -> Iterator[tuple[Term, Term]]:
    """One step of long division: x²/(x + 1) = x - x/(x + 1)."""
    for base, e in shape.others.items():
        divisor = coefficients(context, base, x.name) if natural(context, -e) else None
        if divisor and len(divisor) <= degree + 1:
            top = divisor[-1] * x ** (len(divisor) - 1)
            yield (
                ZERO,
                simplified(context, shape.term * base / top) - shape.term * (base - top) / top,
            )
