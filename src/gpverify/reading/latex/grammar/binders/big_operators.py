"""Sums and products: how far they reach, and those over a set that is not given."""

from itertools import takewhile

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.grammar.binders.index_ranges import (
    check_filter,
    indices_of,
    is_start_unstated,
    likely_start,
)
from gpverify.reading.latex.grammar.binders.scripts import without_label
from gpverify.reading.latex.grammar.binders.supports import is_sample_space
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import provided
from gpverify.reading.latex.lexing.cursor import Cursor, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax import queries
from gpverify.syntax.names import with_script
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    TRUE,
    ZERO,
    Apply,
    Indexed,
    IsInteger,
    Node,
    Number,
    Opaque,
    Product,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts

_BIG = ("∑", "∏")
_MAX_MEMBERS = 16  # of a set whose members must be compared in pairs


def read(p: Parser, cursor: Cursor, sign: Token, enclosed: bool) -> Term:
    below, above, _ = cursor.scripts()
    below = _without_all(below) or _implied_index(p, cursor, sign)
    above = without_label(above, [head.name for head, _ in heads(below)], sign)  # `∑_{i=1}^{i=n}`
    if not above and (head := only_head(below)) and _has_no_range(p, head.name):
        return _over_any_set(p, cursor, sign, head.name, "", enclosed)
    if not above and (within := _named_set(p, below)):
        return _over_any_set(p, cursor, sign, *within, enclosed)
    indices, filters = indices_of(p, below, above, sign)
    bound = {
        x.name: Bound(True, x.values if isinstance(x.values, tuple) else None) for x in indices
    }
    with p.binding(bound):
        where = conditions.condition(p, filters) if filters else TRUE
        check_filter(p, where, bound, sign)
        body = _body(p, cursor, sign, set(bound), enclosed)
    if sign.text == "∑" and not enclosed:
        body = _continued(p, cursor, sign, body, bound)
    for name, values, is_set in reversed(indices):
        if isinstance(values, tuple):
            if is_start_unstated(p, name, below) and values[0] == ONE:
                values = likely_start(Symbol(name), body, sign), values[1]
            body = (Sum if sign.text == "∑" else Product)(Symbol(name), body, where, *values)
        elif where != TRUE:
            raise Refusal(
                "a list of values with a condition cannot be read", sign.start, Cause.SETS
            )
        else:
            join = add_all if sign.text == "∑" else multiply_all
            parts = [substitute(body, {name: x}) for x in values]
            parts = _once_each(p, values, parts, sign) if is_set else parts
            body = p.measured(join(parts), sign.start)
        where = TRUE
    return body


def _without_all(below: Tokens) -> Tokens:
    """`j` for "all j" and `∀ j`."""
    is_all = below and below[0].text.lower() in ("all", "over all", "for all", "every", "∀")
    return below[1:] if is_all else below


def _has_no_range(p: Parser, name: str) -> bool:
    known = name in p.table.usage.ranges or name in p.table.supports
    return not known and name not in INDEX_LETTERS


def _named_set(p: Parser, below: Tokens) -> tuple[str, str] | None:
    """The x and the A of `x ∈ A`, where nothing is known of that set."""
    sides = [only_head(side) for side in split(below, "∈")]
    if len(sides) != 2 or not (sides[0] and sides[1]) or sides[1].base in "ℝℕℤ":
        return None
    index, name = sides[0].name, sides[1].name
    is_support = index in p.table.supports and is_sample_space(split(below, "∈")[1])
    varies = not p.bound.keys().isdisjoint(token.name for token in descend(sides[1].below))
    return None if is_support or varies or p.table.value_of(name) else (index, name)


def _over_any_set(
    p: Parser, cursor: Cursor, sign: Token, name: str, within: str, enclosed: bool
) -> Term:
    """A sum over any finite set. Its members are 1, 2, … in `p_x`, and the `x_i` in `x²`.

    Each set that is named `within` has members of its own.
    """
    what = f"the set {within}" if within else f"the range of {name}"
    refusal = Refusal(f"{what} is not stated", sign.start, Cause.UNBOUNDED)
    size = Symbol(within or with_script("n", "_", name))
    count = abs(size) if within else size
    bound = {name: Bound(True, (ONE, count))}
    try:
        with p.binding(bound):
            body = _body(p, cursor, sign, {name}, enclosed)
        if sign.text == "∑" and not enclosed:
            body = _continued(p, cursor, sign, body, bound)
    except Refusal as inner:
        raise (refusal if inner.cause in (Cause.ABSTRACT, Cause.MISSING) else inner) from None
    index = Symbol(name)
    bare = replace_parts(unfold(body), lambda x: ONE if isinstance(x, Indexed) else None)
    if name in bare.free:
        is_index = any(name in x.free for x in unfold(body).walk() if isinstance(x, Indexed))
        if is_index or not _is_polynomial(bare, name):
            raise refusal
        index = fresh("i", body.free)
        body = substitute(body, {name: Indexed(within or name, (index,))})
    elif within:
        body = _within(body, index, within, refusal)
    p.suspect(refusal)
    p.require(IsInteger(size))
    p.require(size >= 1)
    return (Sum if sign.text == "∑" else Product)(index, body, TRUE, ONE, count)


def _within(body: Term, index: Symbol, name: str, refusal: Refusal) -> Term:
    """The body with other families, since the first `y_i` of a set need not be `y_1`."""

    def renamed(part: Node) -> Node | None:
        if not (isinstance(part, Indexed) and index.name in part.free):
            return None
        if part.indices[0] != index or any(index.name in x.free for x in part.indices[1:]):
            raise refusal
        return Indexed(with_script(part.name, "^", name), part.indices)

    return replace_parts(body, renamed)


def _is_polynomial(term: Node, name: str) -> bool:
    match term:
        case Apply("pow" | "div", (base, other)):
            return name not in other.free and _is_polynomial(base, name)
        case Apply("add" | "mul" | "neg", parts):
            return all(_is_polynomial(part, name) for part in parts)
    return isinstance(term, Symbol | Opaque) or name not in term.free


def _once_each(p: Parser, values: list[Term], parts: list[Term], sign: Token) -> list[Term]:
    """The terms or factors for a set such as `{a, b}`, which has one member where a = b."""
    first = dict(zip(values, parts, strict=True))
    if all(isinstance(value, Number) and value.value.denominator == 1 for value in first):
        return list(first.values())
    if len(first) > _MAX_MEMBERS:
        raise Refusal(
            f"this set lists more than {_MAX_MEMBERS} values", sign.start, Cause.TOO_LARGE
        )
    members, found = list(first), []
    for place, (value, part) in enumerate(first.items()):
        for earlier in members[:place]:
            part = provided(p, earlier.ne(value), part, ZERO if sign.text == "∑" else ONE)
        found.append(part)
    return found


def _body(p: Parser, cursor: Cursor, sign: Token, names: set[str], enclosed: bool) -> Term:
    def restarts(ahead: int) -> bool:
        script = cursor.peek(ahead + 2)
        index = (script.items or [script])[0].name if cursor.peek(ahead + 1).sign == "_" else None
        return cursor.peek(ahead).sign in _BIG and (index is None or index in names)

    factors = p.factors(cursor, restarts)
    if sign.text == "∑" and not enclosed:
        return p.fold(factors)  # the same value, whichever constant factors it covers
    needed = max([1] + [n for n, f in enumerate(factors, 1) if not names.isdisjoint(f.term.free)])
    breaks = [
        n for n, f in enumerate(factors) if n >= needed and (f.joint or f.first.sign in ("∑", "∏"))
    ]
    closed = factors[needed - 1].first.opener in ("(", "[") and needed == 1
    likeliest = needed if closed else (*breaks, len(factors))[0]
    body = p.reach(cursor, factors, sign, likeliest, [len(factors), *breaks, needed])
    # In `∏ θ^{y_i} e^{-θ}`, no sign or new letter sets the last factor apart.
    rest = [f.term for f in factors[:likeliest] if f.start >= cursor.at]
    if sign.text == "∏" and rest and queries.names(*rest) <= queries.names(body):
        p.strain = f"the ∏ leaves out {rest[0]}"
    return body


def _continued(p: Parser, cursor: Cursor, sign: Token, body: Term, bound: dict[str, Bound]) -> Term:
    """In `∑ x_i - y_i` the second term would otherwise be left with a free index."""
    terms = [body]
    loose = {name for name in bound if name not in p.bound and not p.table.is_value(name)}
    while cursor.peek().sign in ("+", "-"):
        ahead = [list(descend(t)) for t in split(cursor.tokens[cursor.at : cursor.at + 60], "+-")]
        plain_terms = takewhile(lambda tokens: not has(tokens, "∑∏∫"), ahead)
        if not any(token.name in loose for tokens in plain_terms for token in tokens):
            break
        likely = loose <= INDEX_LETTERS
        notes = ["", f"∑ covers {'only one term' if likely else 'the next term too'}"]
        if bool(p.choose(p.place(sign, "terms"), notes)) == likely:
            break
        with p.binding(bound):
            terms.append(p.signed(cursor, p.product))
    return add_all(terms)


def _implied_index(p: Parser, cursor: Cursor, sign: Token) -> Tokens:
    """The index of a bare `∑`: the first free one in a subscript after it."""
    ahead = split(cursor.tokens[cursor.at : cursor.at + 40], "+-")[0]
    for head, _ in heads(ahead):
        for token in descend(head.below):
            if token.name in ("i", "j") and token.name not in p.bound:
                return [token]
    raise Refusal(f"this {sign.text} has no index", sign.start, Cause.UNBOUNDED)
