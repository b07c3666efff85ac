"""SymPy's expressions as the terms and conditions of a proof, with declared symbols."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from gpverify.authoring import formulas
from gpverify.errors import GpverifyError
from gpverify.symbolic.bridge import ASSUMPTIONS, SIDES, from_parts
from gpverify.symbolic.bridge import to_sympy as to_sympy
from gpverify.syntax import terms as t


def from_sympy(expression: Any, *declared: Any) -> Any:
    """The term or condition. Symbols take their domains from `declared`, else from SymPy's."""
    if not isinstance(expression, sp.Basic):
        return t.as_term(expression)
    domains = {(isinstance(item, t.Symbol), item.name): item.domain for item in declared}

    def domain(value: Any, is_symbol: bool, name: str) -> t.Domain | None:
        assumed = (d for d, a in ASSUMPTIONS.items() if all(getattr(value, f"is_{k}") for k in a))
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
        return _from_binder(value, convert) or from_parts(value, convert)

    for free in sorted(expression.free_symbols, key=str):
        if str(free) not in {name for _, name in domains}:
            _check_domain(free)
    return convert(expression)


def _check_domain(symbol: Any) -> None:
    """Refuse to widen a domain such as `negative=True`, which SymPy may have simplified with."""
    if isinstance(symbol, sp.Idx):
        is_narrower = symbol.lower is not None
    elif isinstance(symbol, sp.Symbol) and symbol.is_real:
        ours = (sp.Symbol("x", **assumptions) for assumptions in ASSUMPTIONS.values())
        is_narrower = all(symbol.assumptions0 != known.assumptions0 for known in ours)
    else:
        return
    if is_narrower:
        raise GpverifyError(
            f"no declaration has the domain of SymPy's {symbol}: declare {symbol}, pass it as in "
            f"from_sympy(expression, {symbol}), and state the rest of its domain with given="
        )


def _from_binder(value: Any, convert: Callable[[Any], Any]) -> Any:
    match value:
        case sp.Sum() | sp.Product() | sp.Integral() if all(len(b) == 3 for b in value.limits):
            result = convert(value.function)
            for bounds in value.limits:
                result = _over_range(type(value), result, *map(convert, bounds))
            return result
        case sp.Limit(args=(body, var, to, side)):
            ours: Any = "both" if to.is_infinite else {v: k for k, v in SIDES.items()}[str(side)]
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
