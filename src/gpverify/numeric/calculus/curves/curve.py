"""Smooth functions of one variable, with everything that does not depend on it worked out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import zip_longest
from typing import TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.elementary import whole_power
from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS
from gpverify.numeric.arithmetic.functions import COSTS, OPERATIONS, having
from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    Real,
    ball,
    is_whole,
    is_zero,
    log_size,
)
from gpverify.numeric.arithmetic.records import Trait
from gpverify.syntax.nodes import remembered

Function: TypeAlias = Callable[[arb], arb]
Polynomial: TypeAlias = list[Real]  # coefficients, the constant first

_MAX_DEGREE = 12
_ARB_METHODS = having(Trait.ARB_METHOD)


class Curve:
    """`op` is an operator's name, or one of these, each with a field of its own:

    "poly" has `coefficients`, "pow" a constant `exponent`, and "opaque" an `inner` function, which
    is an integral or series that is evaluated anew at each argument.
    """

    def __init__(
        self,
        op: str,
        args: Sequence[Curve] = (),
        coefficients: Polynomial | None = None,
        exponent: Real = UNIT,
        inner: Callable[[Real], Real] = lambda x: x,
    ) -> None:
        self.op, self.args, self.coefficients = op, args, coefficients or []
        self.exponent, self.inner = exponent, inner

    @property
    def constant(self) -> Real | None:
        return self.coefficients[0] if self.op == "poly" and len(self.coefficients) == 1 else None

    @property
    def is_line(self) -> bool:
        return self.op == "poly" and len(self.coefficients) == 2

    @property
    def is_nil(self) -> bool:
        return is_zero(self.constant)

    @remembered
    def nodes(self) -> tuple[Curve, ...]:
        return self, *[node for arg in self.args for node in arg.nodes]

    @property
    def has_opaque_part(self) -> bool:
        return any(node.op == "opaque" for node in self.nodes)

    @property
    def cost(self) -> int:
        """The operations that one value is charged."""
        return 3 + sum(COSTS.get(node.op, 1) for node in self.nodes)

    @remembered
    def polynomial(self) -> Polynomial | None:
        """The coefficients, if it is a polynomial of low degree."""
        if self.op == "poly":
            return list(self.coefficients)
        if self.op == "pow" and is_whole(self.exponent) and 0 < self.exponent <= _MAX_DEGREE:
            args = [self.args[0]] * int(self.exponent)
        elif self.op in ("add", "mul"):
            args = list(self.args)
        else:
            return None
        result: Polynomial = [NIL if self.op == "add" else UNIT]
        for arg in args:
            if arg.polynomial is None or len(result) > _MAX_DEGREE + 1:
                return None
            result = (poly_sum if self.op == "add" else poly_product)(result, arg.polynomial)
        return result

    def at(self, x: Real) -> Real:
        """The value, exact where possible and with the domain checked."""
        if self.op == "poly":
            total: Real = NIL
            for coefficient in reversed(self.coefficients):
                total = total * x + coefficient
            return total
        values = [arg.at(x) for arg in self.args]
        if self.op == "opaque":
            return self.inner(*values)
        return OPERATIONS[self.op](*values, *([self.exponent] if self.op == "pow" else []))

    def moved(self, origin: Real, step: Real) -> Curve:
        """The curve at `origin + step·d`, as one of d. A polynomial's root there stays exact."""
        if self.op == "poly":
            result = [self.coefficients[-1]]
            for coefficient in self.coefficients[-2::-1]:
                result = poly_sum(poly_product(result, [origin, step]), [coefficient])
            return Curve("poly", (), result)
        curve = Curve(
            self.op, [arg.moved(origin, step) for arg in self.args], None, self.exponent, self.inner
        )
        if self.op == "add" and curve.polynomial is not None:
            return Curve("poly", (), curve.polynomial)
        if self.op == "exp" and curve.args[0].polynomial is not None:
            return Curve("exp", [Curve("poly", (), curve.args[0].polynomial)])
        return curve

    def function(self) -> Function:
        """A fast form on balls at the working precision. Outside the domain it may give NaN."""
        if self.op == "poly":
            return _horner(self.coefficients)
        if self.op == "opaque":  # an exact argument keeps the inner bounds and roots exact
            return lambda x: ball(self.at(x.fmpq() if _is_plain(x) else x))
        parts = [arg.function() for arg in self.args]
        f, g = parts[0], parts[-1]
        match self.op, len(parts):
            case "add", 2:
                return lambda x: f(x) + g(x)
            case "add", _:
                return lambda x: reduce(operator.add, [part(x) for part in parts])
            case "mul", 2:
                return lambda x: f(x) * g(x)
            case "mul", _:
                return lambda x: reduce(operator.mul, [part(x) for part in parts])
            case "pow", _:
                return _power_function(f, self.exponent)
            case name, _ if name in _ARB_METHODS:
                method = getattr(arb, name)
                return lambda x: method(f(x))
        operation = OPERATIONS[self.op]
        return lambda x: ball(operation(*[part(x) for part in parts]))


def _is_plain(x: arb) -> bool:
    return bool(x.is_exact() and (x.is_zero() or abs(log_size(x)) < 4 * ctx.prec))


def _horner(coefficients: Polynomial) -> Function:
    balls = [ball(c) for c in reversed(coefficients)]
    top, last = balls[0], balls[-1]
    if len(balls) == 1:
        return lambda _: top
    if len(balls) == 2:
        if last.is_zero():
            return (lambda x: x) if top == 1 else (lambda x: top * x)
        return lambda x: top * x + last
    rest = balls[1:]

    def value(x: arb) -> arb:
        total = top
        for coefficient in rest:
            total = total * x + coefficient
        return total

    return value


def _power_function(base: Function, exponent: Real) -> Function:
    if exponent == -1:
        return lambda x: 1 / base(x)
    if exponent == HALF:
        return lambda x: base(x).sqrt()
    if is_whole(exponent):
        n = int(exponent)
        return lambda x: whole_power(base(x), n)
    near = ball(exponent)
    return lambda x: base(x) ** near


def poly_sum(p: Polynomial, q: Polynomial) -> Polynomial:
    total = [a + b for a, b in zip_longest(p, q, fillvalue=NIL)]
    while len(total) > 1 and is_zero(total[-1]):
        total.pop()
    return [NIL if is_zero(c) else c for c in total]


def poly_product(p: Polynomial, q: Polynomial) -> Polynomial:
    product: Polynomial = [NIL] * (len(p) + len(q) - 1)
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            if not (is_zero(a) or is_zero(b)):
                product[i + j] += a * b
    return product


def constant(value: Real) -> Curve:
    return Curve("poly", (), [value])


def line(offset: Real, slope: Real) -> Curve:
    return Curve("poly", (), [offset, slope])


def _flat(op: str, parts: Iterable[Curve]) -> Iterator[Curve]:
    for part in parts:
        yield from part.args if part.op == op else [part]


def add(*parts: Curve) -> Curve:
    straight: Polynomial = [NIL]
    rest = []
    for part in _flat("add", parts):
        if part.op == "poly":
            straight = poly_sum(straight, part.coefficients)
        else:
            rest.append(part)
    if not rest or len(straight) > 1 or not is_zero(straight[0]):
        rest.append(Curve("poly", (), straight))
    return rest[0] if len(rest) == 1 else Curve("add", rest)


def multiply(*parts: Curve) -> Curve:
    """The product, with one constant in front and one exponential."""
    scale: Real = UNIT
    exponents, rest = [], []
    for part in _flat("mul", parts):
        if (value := part.constant) is not None:
            scale = OPERATIONS["mul"](scale, value)
        elif part.op == "exp":
            exponents.append(part.args[0])
        else:
            rest.append(part)
    if exponents:
        exponential = call("exp", add(*exponents))
        if exponential.constant is not None:
            return multiply(constant(scale), exponential, *rest)
        rest.append(exponential)
    if not rest or is_zero(scale):
        return constant(scale)
    if len(rest) == 1 and rest[0].op == "poly":
        return Curve("poly", (), poly_product([scale], rest[0].coefficients))
    if scale != 1 or type(scale) is not fmpq:
        rest.insert(0, constant(scale))
    return rest[0] if len(rest) == 1 else Curve("mul", rest)


def scaled(curve: Curve, factor: Real) -> Curve:
    return multiply(constant(factor), curve)


def subtract(left: Curve, right: Curve) -> Curve:
    return add(left, scaled(right, -UNIT))


def raised(base: Curve, exponent: Real) -> Curve:
    if base.constant is not None:
        return constant(OPERATIONS["pow"](base.constant, exponent))
    if is_zero(exponent):
        return constant(UNIT)
    if base.op == "exp":
        return call("exp", scaled(base.args[0], exponent))
    if is_whole(exponent) and base.op == "mul":
        return multiply(*[raised(factor, exponent) for factor in base.args])
    if is_whole(exponent) and base.op == "pow":
        return raised(base.args[0], base.exponent * exponent)
    return base if exponent == 1 else Curve("pow", [base], exponent=exponent)


def call(op: str, *args: Curve) -> Curve:
    values = [arg.constant for arg in args]
    if all(value is not None for value in values):
        return constant(SYMBOLIC_OPERATIONS[op](*values))
    return args[0].args[0] if op == "log" and args[0].op == "exp" else Curve(op, args)


def split_constant(curve: Curve) -> tuple[Real, Curve]:
    """The constant factor and the rest."""
    if curve.op == "mul" and (factor := curve.args[0].constant) is not None:
        return factor, multiply(*curve.args[1:])
    return UNIT, curve
