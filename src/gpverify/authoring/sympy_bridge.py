"""Terms and conditions to and from SymPy. SymPy simplifies as it builds: `x/x` becomes 1."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from gpverify.authoring import formulas
from gpverify.errors import GpverifyError
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.variants import BinderTerm, unhandled, variant

# Narrowest first.
_ASSUMPTIONS: dict[t.Domain, dict[str, bool]] = {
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
_SIDES = {"both": "+-", "above": "+", "below": "-"}


def to_sympy(node: t.Node) -> Any:
    """The SymPy expression, with definitions unfolded and declared domains as assumptions."""
    if not isinstance(node, t.Node):
        node = t.as_term(node)
    parts = [] if isinstance(node, t.Named) else [to_sympy(child) for child in node.children]
    match node := variant(node):
        case t.Named():
            return to_sympy(node.body)
        case t.Number(value):
            return sp.Rational(value.numerator, value.denominator)
        case t.Symbol(name, domain):
            return sp.Symbol(name, **_ASSUMPTIONS[domain] if domain else {})
        case t.Indexed(name, _, domain):
            return sp.IndexedBase(name, **_ASSUMPTIONS[domain] if domain else {})[tuple(parts)]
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
        case (
            t.Defined() | t.ForAll() | t.RandomSymbol() | t.ArraySymbol() | ArrayOp()
            | t.Moment() | t.IsRandom() | t.Independent() | HasLaw()
            | d.Density() | d.Total() | d.Information() | d.Members()
        ):  # fmt: skip
            raise GpverifyError(f"SymPy has no way to write {node}")
        case _:
            unhandled(node)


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
            return sp.Limit(parts[1], parts[0], parts[2], _SIDES[side])
        case t.Derivative(var, _, at):
            slope = sp.Derivative(parts[1], parts[0])
            return slope if at == var else sp.Subs(slope, parts[0], parts[2])


def from_sympy(expression: Any, *declared: Any) -> Any:
    """The term or condition. Symbols take their domains from `declared`, else from SymPy's."""
    if not isinstance(expression, sp.Basic):
        return t.as_term(expression)
    domains = {(isinstance(item, t.Symbol), item.name): item.domain for item in declared}

    def domain(value: Any, is_symbol: bool, name: str) -> t.Domain | None:
        assumed = (d for d, a in _ASSUMPTIONS.items() if all(getattr(value, f"is_{k}") for k in a))
        return domains.get((is_symbol, name)) or next(assumed, None)

    def convert(value: Any) -> Any:
        match value:
            case sp.Dummy():
                return t.Symbol(f"{value.name}_{value.dummy_index}", domain(value, True, ""))
            case sp.Symbol(name=name):
                return t.Symbol(name, domain(value, True, name))
            case sp.Indexed(base=base, indices=indices):
                name = str(base.label)
                return t.Indexed(name, tuple(map(convert, indices)), domain(value, False, name))
        return _from_compound(value, convert)

    for free in sorted(expression.free_symbols, key=str):
        if str(free) not in {name for _, name in domains}:
            _check_domain(free)
    return convert(expression)


def _check_domain(symbol: Any) -> None:
    """Refuse to widen a domain such as `negative=True`, which SymPy may have simplified with."""
    if isinstance(symbol, sp.Idx):
        is_narrower = symbol.lower is not None
    elif isinstance(symbol, sp.Symbol) and symbol.is_real:
        ours = (sp.Symbol("x", **assumptions) for assumptions in _ASSUMPTIONS.values())
        is_narrower = all(symbol.assumptions0 != known.assumptions0 for known in ours)
    else:
        return
    if is_narrower:
        raise GpverifyError(
            f"no declaration has the domain of SymPy's {symbol}: declare {symbol}, pass it as in "
            f"from_sympy(expression, {symbol}), and state the rest of its domain with given="
        )


def _from_compound(value: Any, convert: Callable[[Any], Any]) -> Any:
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
            return formulas.piecewise(*[(convert(v), convert(guard)) for v, guard in value.args])
        case sp.Contains(args=(member, sp.S.Integers)):
            return t.IsInteger(convert(member))
        case sp.betainc(args=(a, b, sp.S.Zero, x)):
            return OPERATORS["betainc"](*map(convert, (x, a, b)))
    return _from_binder(value, convert) or _from_call(value, convert)


def _from_binder(value: Any, convert: Callable[[Any], Any]) -> Any:
    match value:
        case sp.Sum() | sp.Product() | sp.Integral() if all(len(b) == 3 for b in value.limits):
            result = convert(value.function)
            for bounds in value.limits:
                result = _over_range(type(value), result, *map(convert, bounds))
            return result
        case sp.Limit(args=(body, var, to, side)):
            ours: Any = "both" if to.is_infinite else {v: k for k, v in _SIDES.items()}[str(side)]
            return formulas.limit(convert(var), convert(to), ours)(convert(body))
        case sp.Subs(expr=sp.Derivative(variables=(var,), expr=body), variables=(at,)) if at == var:
            return formulas.derivative(convert(var), convert(value.point[0]))(convert(body))
        case sp.Derivative():
            result = convert(value.expr)
            for var in value.variables:
                result = formulas.derivative(convert(var))(result)
            return result
    return None


def _over_range(kind: Any, body: t.Term, var: t.Symbol, lower: t.Term, upper: t.Term) -> t.Term:
    """In SymPy a sum from 5 to 2 is minus the sum from 3 to 4, and a product is its reciprocal."""
    if kind is sp.Integral:
        return formulas.integral(var, lower, upper)(body)
    over = formulas.summation if kind is sp.Sum else formulas.product
    forward = over(var, lower, upper)(body)
    start, end = to_sympy(lower), to_sympy(upper)
    ends = end.args if isinstance(end, sp.Max) else (end,)
    if any((last - start + 1).is_extended_nonnegative for last in ends):
        return forward
    backward = over(
        var, upper if end.is_infinite else upper + 1, lower if start.is_infinite else lower - 1
    )(body)
    return forward - backward if kind is sp.Sum else forward / backward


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
