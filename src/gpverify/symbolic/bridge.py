"""Terms and conditions to and from SymPy. SymPy simplifies as it builds: `x/x` becomes 1."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from gpverify.errors import GpverifyError
from gpverify.syntax import terms as t
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.variants import BinderTerm

# Narrowest first.
ASSUMPTIONS: dict[t.Domain, dict[str, bool]] = {
    "positive_integer": {"integer": True, "positive": True},
    "natural": {"integer": True, "nonnegative": True},
    "integer": {"integer": True},
    "positive": {"positive": True},
    "nonnegative": {"nonnegative": True},
    "real": {"real": True},
}
_CONSTANTS = {"pi": sp.pi, "e": sp.E, "oo": sp.oo}
_RENAMED = {"abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max"}
_COMPOSED: dict[str, Callable[..., Any]] = {
    "add": sp.Add,
    "mul": sp.Mul,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": sp.Pow,
    "sqrt": sp.sqrt,
    "root": sp.real_root,
    "logb": sp.log,
    "rgamma": lambda x: 1 / sp.gamma(x),
    "betainc": lambda x, a, b: sp.betainc(a, b, 0, x),
}
_FUNCTIONS = {
    name: getattr(sp, _RENAMED.get(name, name))
    for name in OPERATORS
    if name not in _CONSTANTS and name not in _COMPOSED
}
SIDES = {"both": "+-", "above": "+", "below": "-"}


def to_sympy(node: t.Node) -> Any:
    """The SymPy expression, with definitions unfolded and declared domains as assumptions."""
    if not isinstance(node, t.Node):
        node = t.as_term(node)
    parts = [] if isinstance(node, t.Named) else [to_sympy(child) for child in node.children]
    match node:
        case t.Named():
            return to_sympy(node.body)
        case t.Number(value):
            return sp.Rational(value.numerator, value.denominator)
        case t.Symbol(domain="random" | "event") | t.Indexed(domain="random" | "event"):
            raise GpverifyError(f"SymPy has no way to write {node}, which is random")
        case t.Symbol(name, domain):
            return sp.Symbol(name, **ASSUMPTIONS[domain] if domain else {})
        case t.Indexed(name, _, domain):
            return sp.IndexedBase(name, **ASSUMPTIONS[domain] if domain else {})[tuple(parts)]
        case t.Apply(op):
            return _CONSTANTS[op] if op in _CONSTANTS else (_COMPOSED | _FUNCTIONS)[op](*parts)
        case t.Opaque(name):
            return sp.Function(name)(*parts)
        case t.Piecewise(values):
            return sp.Piecewise(*zip(parts[: len(values)], parts[len(values) :], strict=True))
        case t.Indicator():
            return sp.Piecewise((1, parts[0]), (0, True))
        case t.Sum() | t.Product() | t.Integral() | t.Limit() | t.Derivative():
            return _binder_to_sympy(node, parts)
        case t.Compare(_, op, _):
            return sp.Rel(*parts, "==" if op == "=" else op)
        case t.IsInteger():
            return sp.Contains(parts[0], sp.S.Integers)
        case t.And() | t.Or() | t.Not():
            return getattr(sp, type(node).__name__)(*parts)
    raise GpverifyError(f"SymPy has no way to write {node}")


def _binder_to_sympy(node: BinderTerm, parts: list[Any]) -> Any:
    match node:
        case t.Sum() | t.Product():
            var, body, where, lower, upper = parts
            kind, unit = (sp.Sum, 0) if isinstance(node, t.Sum) else (sp.Product, 1)
            # SymPy reverses a range that runs backwards, where ours is empty.
            upper = (
                upper if (upper - lower + 1).is_extended_nonnegative else sp.Max(upper, lower - 1)
            )
            return kind(sp.Piecewise((body, where), (unit, True)), (var, lower, upper))
        case t.Integral():
            return sp.Integral(parts[1], (parts[0], *parts[2:]))
        case t.Limit(side=side):
            return sp.Limit(parts[1], parts[0], parts[2], SIDES[side])
        case t.Derivative(var, _, at):
            slope = sp.Derivative(parts[1], parts[0])
            return slope if at == var else sp.Subs(slope, parts[0], parts[2])


def from_parts(value: Any, convert: Callable[[Any], Any]) -> Any:
    """The term or condition for what is no symbol or binder. `convert` gives those of its parts."""
    constants = {sp.true: t.TRUE, sp.false: t.FALSE, -sp.oo: -t.OO}
    if value in (known := constants | {c: t.Apply(name) for name, c in _CONSTANTS.items()}):
        return known[value]
    match value:
        case sp.Rational():
            return t.Number(Fraction(int(value.p), int(value.q)))
        case sp.Float():
            raise GpverifyError(f"the float {value} is not exact: use sympy.Rational")
        case sp.Idx():
            return convert(value.label)
        case sp.Mul():
            below = [1 / f for f in value.args if f.is_Pow and f.exp.is_Number and f.exp < 0]
            above = multiply_all(convert(f) for f in value.args if 1 / f not in below)
            return above / multiply_all(map(convert, below)) if below else above
        case sp.Piecewise():
            values, guards = (tuple(map(convert, side)) for side in zip(*value.args, strict=True))
            return t.Piecewise(values, guards)
        case sp.Contains(args=(member, sp.S.Integers)):
            return t.IsInteger(convert(member))
        case sp.betainc(args=(a, b, sp.S.Zero, x)):
            return OPERATORS["betainc"](*map(convert, (x, a, b)))
    return _from_call(value, convert)


def _from_call(value: Any, convert: Callable[[Any], Any]) -> Any:
    builders: dict[Any, Callable[..., Any]] = {f: OPERATORS[n] for n, f in _FUNCTIONS.items()} | {
        sp.Add: lambda *parts: add_all(parts),
        sp.Pow: OPERATORS["pow"],
        sp.And: lambda *parts: t.And(parts),
        sp.Or: lambda *parts: t.Or(parts),
        sp.Not: t.Not,
    }
    if isinstance(value, AppliedUndef):
        return t.Opaque(value.name, tuple(map(convert, value.args)))
    if value.is_Relational:
        return t.Compare(convert(value.lhs), value.rel_op.replace("==", "="), convert(value.rhs))
    if value.func in builders:
        return builders[value.func](*map(convert, value.args))
    raise GpverifyError(f"gpverify has no way to write SymPy's {value}")
