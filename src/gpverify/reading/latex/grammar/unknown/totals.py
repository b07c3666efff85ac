"""Sums and integrals over all values of a variable, such as `∑_z p(x, z)` and `∫ q(z) dz`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.claims.chance import key_of
from gpverify.reading.latex.grammar.binders import integrals
from gpverify.reading.latex.grammar.binders.supports import is_sample_space
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.unknown import densities
from gpverify.reading.latex.grammar.unknown.densities import Argument
from gpverify.reading.latex.lexing.cursor import Cursor, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total, varying
from gpverify.syntax.queries import conjuncts, names, signed_factors
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.traversal import rebuild, replace_parts

Kind = Literal["sum", "integral"]
_PARAMETERS = "θλτπφϕ"  # whose whole range authors write out
_OBSERVATIONS = set("xyz𝐱𝐲𝐳")  # whose members are a sample, and not the cases of one variable
_WHOLE_LINE = [("-∞", "∞"), ("-∞", "+∞"), ("ℝ", "")]


def summed(p: Parser, cursor: Cursor) -> t.Term | None:
    sign = cursor.take()
    below, above, _ = cursor.scripts()
    index, *start = split(below, "=")
    is_counted = bool(above) and [plain(x) for x in start] in (["0"], ["1"])
    is_labelled = not above or plain([*below[-1:], *above]) in ("1K", "1C", "1M", "1S")  # classes
    if is_counted or (plain(below) in INDEX_LETTERS and not above):
        return (
            _over_cases(p, cursor, sign, index, is_labelled) if p.table.unknowns.is_guess else None
        )
    listed = [split(item, "∈") for item in split(below, ",")]
    if above or start or not all(len(x) == 1 or is_sample_space(x[1]) for x in listed):
        return None
    values = _values(p, [item for item, *_ in listed], sign)
    if not values:
        return None
    with running(p, values, "sum"):
        body = _summand(p, cursor, sign, values)
    return _over_values("sum", values, body, sign)


def _values(p: Parser, items: Sequence[Tokens], at: Token) -> list[t.Term]:
    comma = at._replace(kind="sign", text=",")
    with p.guessing():
        found = densities.arguments(p, [token for item in items for token in (*item, comma)])
    return [value for _, value in found]


def _summand(p: Parser, cursor: Cursor, sign: Token, values: Sequence[t.Term]) -> t.Term:
    """What a sum covers. In `∑_z a(z) - b(z)` that may be the next term too."""
    term = p.product(cursor)
    while cursor.peek().sign in ("+", "-"):
        ahead = split(cursor.tokens[cursor.at + 1 :], "+-")[0]
        following = None if has(ahead, "∑∫") else p.aside(ahead)
        if following is None or not any(_holds(following, value) for value in values):
            break
        if not p.choose(p.place(sign, "terms"), ["", "∑ covers the next term too"]):
            break
        term = term + p.signed(cursor, p.product)
    return term


def _holds(term: t.Node, value: t.Term) -> bool:
    return value.name in term.free if isinstance(value, t.Symbol) else value in term.walk()


def _over_cases(
    p: Parser, cursor: Cursor, sign: Token, index: Tokens, is_labelled: bool
) -> t.Term | None:
    """`∑_k p(z = k) …` or `∑_j p(m_j) …`, where the index runs through all values of a variable."""
    if (head := only_head(index)) is None:
        return None
    with p.binding({head.name: Bound(counts=True)}):
        body = p.product(cursor)
    weights = [x for x, divides in signed_factors(body) if isinstance(x, Density) and not divides]
    cases = [(x, value) for d in weights for x, value in d.arguments if head.name in value.free]
    owned = {x for d in weights for x in d.variables}
    if len(set(cases)) != 1 or cases[0][0] not in owned:
        return None
    variable, value = cases[0]
    if isinstance(value, t.Indexed):
        if value.name in _OBSERVATIONS and str(variable) == str(value):
            return None
        member, variable = variable, t.RandomSymbol(str(value))
        body = replace_parts(body, lambda x: variable if x in (member, value) else None)
        if head.name in body.free:
            return None
    elif value != t.Symbol(head.name) or not is_labelled:
        return None
    p.notes.append(f"{head.name} runs through all cases")
    return total("sum", [(variable, value)], body, sign)


def integrated(p: Parser, cursor: Cursor) -> t.Term | None:
    sign = cursor.take()
    below, above, _ = cursor.scripts()
    inner = {"∫": 0, r"\iint": 1, r"\iiint": 2}[sign.sign]
    cursor.tokens[cursor.at : cursor.at] = [sign._replace(text="∫")] * inner
    tokens, measure = integrals.integrand_of(p, cursor, sign)
    measures = [measure]
    while cursor.peek().name == "d" and (more := integrals.differential(p, cursor)):
        measures.append(more)
    values = _values(p, measures, sign)
    if not (tokens and values and _is_whole(p, below, above, values[0])):
        return None
    with running(p, values, "integral"):
        body = p.whole(tokens)
    return _over_values("integral", values, body, sign)


def _is_whole(p: Parser, below: Tokens, above: Tokens, value: t.Term) -> bool:
    """Whether these bounds cover all values of the variable, as far as the page has said."""
    if not (below or above) or (plain(below), plain(above)) in _WHOLE_LINE:
        return True
    if not above:
        return is_sample_space(below) or plain(below) == str(value)
    support = p.table.supports.get(str(value)) if p.table.unknowns.is_guess else None
    ends = p.aside(below), p.aside(above)
    is_parameter = p.table.unknowns.is_guess and str(value)[0] in _PARAMETERS
    if is_parameter and not support and ends in ((t.ZERO, t.ONE), (t.ZERO, t.OO)):
        p.notes.append(f"{value} ranges from {ends[0]} to {ends[1]}")
        p.follow(f"the range of {value}", p.notes[-1:], stated=True)
        return True
    return bool(below) and support == ends


@contextmanager
def running(p: Parser, values: Sequence[t.Term], kind: Kind) -> Iterator[None]:
    """Bind these values, so that no definition of their names is put in."""
    outer = p.summed
    p.summed = outer | {str(value) for value in values if kind == "sum"}
    try:
        with p.binding({x.name: Bound() for x in values if isinstance(x, t.Symbol)}):
            yield
    finally:
        p.summed = outer


def _over_values(kind: Kind, values: Sequence[t.Term], body: t.Term, at: Token) -> t.Term | None:
    """The total, if each value is that of one variable of a density in the body."""
    held = {x for d in unfold(body).walk() if isinstance(d, Density) for x in d.arguments}
    arguments: list[Argument] = []
    for value in values:
        owners = {x for x, own in held if own == value}
        if isinstance(value, Members):
            owners = {value} if held else set()
        elif isinstance(value, t.Indexed) and not owners:
            families = {x.name for x, _ in held if isinstance(x, Members)}
            owners = (
                {t.RandomSymbol(value.name, value.indices)} if value.name in families else set()
            )
        if len(owners) != 1 or not all(isinstance(x, t.RandomSymbol | Members) for x in owners):
            return None
        arguments.append((owners.pop(), value))
    return total(kind, arguments, body, at)


def total(kind: Kind, arguments: Sequence[Argument], body: t.Term, at: Token) -> t.Term:
    return Total(kind, tuple(x for x, _ in arguments), bound(arguments, body, at))


def bound(arguments: Sequence[Argument], body: t.Term, at: Token) -> t.Term:
    """The body with each variable in the place of its value."""
    for variable, value in arguments:
        if str(variable) != str(value):
            body = rebuild(body, lambda x, a=(variable, value): _given(x, *a))  # type: ignore[misc]
            if _would_capture(unfold(body), variable, value):
                message = f"{value} runs over the values of {variable}, which stands beside it"
                raise Refusal(message, at.start, Cause.ABSTRACT)
        if isinstance(value, t.Symbol):
            body = substitute(body, {value.name: variable})
        elif isinstance(value, t.Indexed):
            body = replace_parts(body, {value: variable}.get)  # type: ignore[arg-type]
    return body


def _given(node: t.Node, variable: t.Term, value: t.Term) -> t.Node:
    """`E[X | Y]` for `E[X | Y = y]`, where y is about to become the value of Y."""
    if not isinstance(node, t.Moment):
        return node
    parts = list(conjuncts(node.event))
    own = [c for c in parts if str(c) == f"{variable} = {value}"]
    rest = tuple(c for c in parts if c not in own)
    return replace(node, given=(*node.given, variable), event=t.And(rest)) if own else node


def _would_capture(node: t.Node, variable: t.Term, value: t.Term) -> bool:
    assert isinstance(variable, t.RandomSymbol)
    if isinstance(node, t.Moment | Information):
        return _holds(node, value)
    if isinstance(node, Total) and variable in node.over:
        return _holds(node, value)
    if isinstance(node, t.Symbol | t.Indexed):
        return node != value and key_of(variable) in names(node)
    if isinstance(node, Density) and variable in varying(node) and variable != value:
        return variable not in [x for x, own in node.arguments if x == own == value]
    return any(_would_capture(child, variable, value) for child in node.children)
