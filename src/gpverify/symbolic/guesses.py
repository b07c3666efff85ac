"""SymPy's guesses at an antiderivative, and at the tail of a series. None of them is trusted."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate
from sympy.integrals.rationaltools import ratint

from gpverify.errors import GpverifyError
from gpverify.symbolic.bridge import from_parts, to_sympy
from gpverify.symbolic.budget import GaveUp, within
from gpverify.symbolic.domains import stated_domains, with_domains
from gpverify.syntax import terms as t

BUDGET = 400_000  # Python calls, for one method
Method = Callable[[Any, Any], Any]


def guesses(node: t.Integral | t.Sum, facts: Iterable[t.Condition]) -> Iterator[t.Term]:
    """Functions F of the node's variable: F′ may be an integrand, and F(k) - F(k + 1) a summand."""
    facts = list(facts)
    domains = stated_domains(facts)
    node = with_domains(node, domains)
    equations = [f for f in facts if isinstance(f, t.Compare) and f.op == "=" and _is_plain(f)]
    gaps = tuple(to_sympy(with_domains(f.lhs - f.rhs, domains)) for f in equations)
    for method in (_by_rule, _by_ansatz) if isinstance(node, t.Integral) else (_tail,):
        if (found := _guess(method, to_sympy(node.body), to_sympy(node.var), gaps)) is not None:
            yield found


def partial_fractions(node: t.Sum) -> t.Term | None:
    """A rational summand as a sum of fractions. The simple poles stay together, to converge."""
    node = with_domains(node, {})
    return _guess(_fractions, to_sympy(node.body), to_sympy(node.var), ())


def _fractions(body: Any, k: Any) -> Any:
    if not body.is_rational_function(k):
        return None
    parts = sp.Add.make_args(sp.apart(body, k))
    repeated = [part for part in parts if sp.degree(sp.denom(part), k) > 1]
    simple = sp.factor(sp.Add(*[part for part in parts if part not in repeated]))
    return sp.Add(simple, *repeated, evaluate=False) if repeated and len(parts) > 1 else None


def _is_plain(node: t.Node) -> bool:
    return all(isinstance(p, t.Compare | t.Apply | t.Symbol | t.Number) for p in node.walk())


@lru_cache(maxsize=256)
def _guess(method: Method, body: Any, x: Any, gaps: tuple[Any, ...]) -> t.Term | None:
    with suppress(GaveUp, GpverifyError):
        found: t.Term = _term(within(BUDGET, lambda: method(_solved(body, gaps), x)))
        return found
    return None


def _term(value: Any) -> Any:
    if not isinstance(value, sp.Basic):
        raise GpverifyError("SymPy has no guess")
    return t.Symbol(value.name) if value.is_Symbol else from_parts(value, _term)


def _solved(body: Any, gaps: tuple[Any, ...]) -> Any:
    """The body with a solution of each equation put in, since a = b has its own closed form."""
    for gap in gaps:
        if shared := sorted(gap.free_symbols & body.free_symbols, key=str):
            body = body.subs([(shared[0], value) for value in sp.solve(gap, shared[0])[:1]])
    return body


def _by_rule(body: Any, x: Any) -> Any:
    """By partial fractions, or else by the rules of a textbook."""
    if body.is_rational_function(x):
        parts = sp.Add.make_args(sp.apart(body, x))
        return sp.Add(*[_part_of_fraction(part, x) for part in parts])
    return _generic(manualintegrate(body, x), body)


def _part_of_fraction(part: Any, x: Any) -> Any:
    constant, fraction = sp.factor(part).as_independent(x, as_Add=False)
    found = ratint(fraction, x, real=True)
    return constant * (
        _generic(manualintegrate(fraction, x), fraction) if found.has(sp.I) else found
    )


def _by_ansatz(body: Any, x: Any) -> Any:
    return (
        None
        if body.is_rational_function(x)
        else _generic(sp.integrate(body, x, heurisch=True), body)
    )


def _generic(found: Any, body: Any) -> Any:
    """The first of SymPy's cases, in functions that the kernel has."""
    found = found.replace(lambda part: part.is_Piecewise, lambda cases: cases.args[0].expr)
    if not body.has(sp.asin):  # the kernel finds no limit of arcsin at 1, where it is not smooth
        found = found.replace(sp.asin, lambda u: 2 * sp.atan(u / (1 + sp.sqrt(1 - u**2))))
    return found.rewrite((sp.asinh, sp.acosh, sp.atanh), sp.log)


def _tail(body: Any, k: Any) -> Any:
    """By Gosper's algorithm. Logarithms telescope where the product of their arguments does."""
    constant, rest = body.as_independent(k, as_Add=False)
    if isinstance(rest, sp.log):
        factors = sp.Mul.make_args(sp.factor(rest.args[0]))
        gammas = [_gamma_product(factor, k) for factor in factors]
        return -constant * sp.log(sp.gammasimp(sp.Mul(*gammas)))
    ratio = gosper_term(rest, k)
    return ratio and -constant * sp.factor(sp.combsimp(ratio * rest))


def _gamma_product(factor: Any, k: Any) -> Any:
    """A function G with G(k + 1)/G(k) equal to the factor, a power of a term linear in k."""
    base, exponent = factor.as_base_exp()
    if not base.has(k):
        return base ** (exponent * k)
    slope, start = sp.Poly(base, k).all_coeffs()
    return (slope**k * sp.gamma(k + start / slope)) ** exponent
