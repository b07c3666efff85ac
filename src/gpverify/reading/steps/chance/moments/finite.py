"""A variable with a few values, whose probabilities a page lists or sets out in a table."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from gpverify.claims.chance import probability
from gpverify.reading.latex.lexing.tokens import Span, plain, split
from gpverify.reading.page.formulas import Formulas
from gpverify.syntax import terms as t
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.traversal import replace_parts

_MASS = re.compile(r"(?:[fpPℙ]|Pr)(?:_(?P<owner>[A-Z]))?[(\[](?:(?P<of>[A-Z])=)?(?P<at>\w)[)\]]")


def is_table(member: Span) -> bool:
    return len(member.tokens) == 1 and member.tokens[0].kind == "environment"


def masses(table: Span, formulas: Formulas) -> Iterator[tuple[t.Moment, t.Term]]:
    """Each `P(X = x)` with its value, from two rows or columns that are headed `x` and `f(x)`."""
    rows = [split(row, "&") for row in split(table.tokens[0].items, ["\\\\"]) if plain(row)]
    if len({len(row) for row in rows}) != 1:
        return
    for lines in (rows, list(map(list, zip(*rows, strict=True)))):
        found = _MASS.fullmatch(plain(lines[1][0])) if len(lines) == 2 else None
        if found and plain(lines[0][0]).lower() == found["at"].lower():
            variable = t.Symbol(found["owner"] or found["of"] or found["at"].upper())
            for cells in list(zip(*lines, strict=True))[1:]:
                value, mass = (formulas.likeliest(table.part(x)) if x else None for x in cells)
                if value is not None and mass is not None and not names(value, mass):
                    yield probability(variable.eq(value)), mass


def point_of(node: t.Moment) -> tuple[str, t.Term] | None:
    """The X and the 2 of `P(X = 2)`."""
    match node:
        case t.Moment("P", (t.Indicator(t.Compare(t.Symbol(name), "=", value)),), (), t.TRUE):
            return None if names(value) else (name, value)
    return None


def listed_mean(name: str, law: Mapping[t.Term, t.Term], quantity: t.Term) -> t.Term:
    """The variable must have no other values than these."""
    return add_all(substitute(quantity, {name: x}) * mass for x, mass in law.items())


def worked_out(node: t.Term, total: Callable[[t.Term], t.Term]) -> t.Term:
    """The term without its moments. `total` gives the plain mean of a quantity."""

    def mean(quantity: t.Term, event: t.Condition) -> t.Term:
        if event == t.TRUE:
            return total(quantity)
        return total(quantity * t.Indicator(event)) / total(t.Indicator(event))

    def covariance(pair: Sequence[t.Term], event: t.Condition) -> t.Term:
        return mean(pair[0] * pair[-1], event) - mean(pair[0], event) * mean(pair[-1], event)

    def value(part: t.Node) -> t.Node | None:
        if not isinstance(part, t.Moment):
            return None
        args, event = [replace_parts(x, value) for x in part.args], replace_parts(part.event, value)
        if part.kind in ("E", "P"):
            return mean(args[0], event)
        whole = covariance(args, event)
        if part.kind == "Corr":
            return whole / sqrt(covariance(args[:1], event) * covariance(args[1:], event))
        return sqrt(whole) if part.kind == "SD" else whole

    return replace_parts(node, value)
