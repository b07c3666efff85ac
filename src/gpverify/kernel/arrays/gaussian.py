"""Integrals over all real vectors of a quadratic times the exponential of a quadratic."""

from dataclasses import dataclass

from gpverify.kernel.arrays.definiteness import product_parts
from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import letters_of, op, put, transposed
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ONE, ZERO, ArraySymbol, Term
from gpverify.syntax.traversal import replace_parts


@dataclass(frozen=True)
class Integrand:
    """`factor · rest · exp(exponent)` wherever it is defined. Only `factor` is free of `x`."""

    x: ArraySymbol
    factor: Term
    rest: Term
    exponent: Term

    def hessian(self, term: Term) -> Term:
        return op("gradient", op("gradient", term, self.x, self.x), self.x, self.x)

    def integral(self, precision: Term, bend: Term) -> Term:
        """From constant Hessians: minus the exponent's, which is definite, and the rest's."""
        x, origin, spread = self.x, op("zeros", self.x.rows, ONE), op("inverse", precision)
        pull = op("gradient", self.exponent, x, origin)
        centre = multiply_all([spread, pull])
        peak = put(self.exponent, x, origin) + multiply_all([transposed(pull), centre]) / 2
        mean = put(self.rest, x, centre) + op("trace", multiply_all([bend, spread])) / 2
        volume = (2 * t.PI) ** (x.rows / 2) / sqrt(op("det", precision))
        return multiply_all([self.factor, mean, exp(peak), volume])


def integrand(body: Term, x: ArraySymbol) -> Integrand:
    def without_log(part: t.Node) -> Term | None:
        if isinstance(part, t.Apply) and part.op == "log" and x.name in letters_of(part):
            factor, rest, exponent = _split(part.args[0], x.name)
            return log(factor) + exponent if rest == ONE else None
        return None

    factor, rest, exponent = _split(body, x.name)
    return Integrand(x, factor, replace_parts(rest, without_log), exponent)


def _split(term: Term, name: str) -> tuple[Term, Term, Term]:
    match term:
        case _ if name not in letters_of(term):
            return term, ONE, ZERO
        case t.Apply("exp", (exponent,)):
            return ONE, ONE, exponent
        case t.Apply("pow", (base, exponent)) if base == t.EULER:
            return ONE, ONE, exponent
        case t.Apply("neg", (part,)):
            factor, rest, exponent = _split(part, name)
            return -factor, rest, exponent
        case t.Apply("mul"):
            scalars, arrays = product_parts(term)
            if not arrays:
                factors, rests, exponents = zip(*[_split(x, name) for x in scalars], strict=True)
                varying = [rest for rest in rests if rest != ONE]
                return multiply_all(factors), multiply_all(varying), add_all(exponents)
        case t.Apply("div", (top, bottom)):
            above, below = _split(top, name), _split(bottom, name)
            if below[1] != ONE:
                raise Rejected("the integrand is divided by more than a Gaussian kernel")
            return above[0] / below[0], above[1], above[2] - below[2]
    return ONE, term, ZERO
