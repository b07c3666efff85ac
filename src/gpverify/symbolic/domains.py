"""Telling SymPy the hypotheses that it can hold: the sign of a name, and whether it is whole."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from gpverify.syntax import terms as t
from gpverify.syntax.infinities import direction
from gpverify.syntax.names import family_key
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.traversal import N, replace_parts

Domains = Mapping[str, t.Domain]  # by a symbol's name, or a family's `family_key`
_MIRRORED = {"<": ">", "<=": ">="}


def stated_domains(hypotheses: Iterable[t.Condition]) -> Domains:
    whole, least = set[str](), dict[str, int]()
    for quantifiers, part in quantified_conjuncts(*hypotheses):
        everywhere = {q.var for q in quantifiers if direction(q.lower) and direction(q.upper)}
        if isinstance(part, t.Compare) and part.op in _MIRRORED:
            part = t.Compare(part.rhs, _MIRRORED[part.op], part.lhs)  # type: ignore[arg-type]
        match part.children[:1]:
            case [t.Symbol(name)] if not quantifiers:
                key = name
            case [t.Indexed(name, indices)] if everywhere == set(indices) and len(indices) == len(
                quantifiers
            ):
                key = family_key(name)
            case _:
                continue
        match part:
            case t.IsInteger():
                whole.add(key)
            case t.Compare(_, ">" | ">=" as op, t.Number(value)) if value >= 0:
                least[key] = max(least.get(key, 0), int(op == ">" or value > 0))
    return {key: _domain(key in whole, least.get(key)) for key in whole | least.keys()}


def _domain(is_whole: bool, least_sign: int | None) -> t.Domain:
    if least_sign is None:
        return "integer" if is_whole else "real"
    if is_whole:
        return "positive_integer" if least_sign else "natural"
    return "positive" if least_sign else "nonnegative"


def with_domains(node: N, domains: Domains) -> N:
    """The node with each name declared as the hypotheses have it, or as its binder's range does."""

    def declared(part: t.Node) -> t.Node | None:
        match part:
            case t.Symbol(name):
                return t.Symbol(name, domains.get(name, "real"))
            case t.Indexed(name, indices):
                inside = tuple(with_domains(index, domains) for index in indices)
                return replace(part, indices=inside, domain=domains.get(family_key(name), "real"))
            case t.Binder(var):
                inner = {**domains, var.name: _bound_domain(part, domains)}
                scoped = [with_domains(child, inner) for child in (var, *part.scoped)]
                return part.with_children(
                    [*scoped, *[with_domains(c, domains) for c in part.outer]]
                )
        return None

    return replace_parts(node, declared)


def _bound_domain(binder: t.Binder, domains: Domains) -> t.Domain:
    def is_nonnegative(end: t.Term) -> bool:
        return end == t.OO or (isinstance(end, t.Number) and end.value >= 0)

    match binder:
        case t.Integral(lower=lower, upper=upper):
            return "positive" if is_nonnegative(lower) and is_nonnegative(upper) else "real"
        case t.Iterated(lower=lower) | t.ForAll(lower=lower):
            return "natural" if is_nonnegative(lower) else "integer"
        case t.Limit(to=to, side=side):
            return (
                "positive" if is_nonnegative(to) and (to != t.ZERO or side == "above") else "real"
            )
        case t.Derivative(var, _, at) if at == var:
            return domains.get(var.name, "real")
    return "real"
