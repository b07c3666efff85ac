"""Sums and products: their ranges, and how far they reach."""

from itertools import takewhile
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import either, provided
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax import queries
from gpverify.syntax.intervals import Range
from gpverify.syntax.names import with_script
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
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


class _Index(NamedTuple):
    name: str
    values: tuple[Term, Term] | list[Term]  # the ends of a range, or each value
    is_set: bool = False  # a value that is listed twice counts once


def read(p: Parser, cursor: Cursor, sign: Token, enclosed: bool) -> Term:
    below, above, _ = cursor.scripts()
    below = _without_all(below) or _implied_index(p, cursor, sign)
    above = split(above, "=")[-1]  # `∑_{i=1}^{i=n}`
    if not above and (head := only_head(below)) and _has_no_range(p, head.name):
        return _over_any_set(p, cursor, sign, head.name, "", enclosed)
    if not above and (within := _named_set(p, below)):
        return _over_any_set(p, cursor, sign, *within, enclosed)
    indices, filters = _ranges(p, below, above, sign)
    bound = {
        x.name: Bound(True, x.values if isinstance(x.values, tuple) else None) for x in indices
    }
    with p.binding(bound):
        where = conditions.condition(p, filters) if filters else TRUE
        body = _body(p, cursor, sign, set(bound), enclosed)
    if sign.text == "∑" and not enclosed:
        body = _continued(p, cursor, sign, body, bound)
    for name, values, is_set in reversed(indices):
        if isinstance(values, tuple):
            if _is_start_unstated(p, name, below) and values[0] == ONE:
                values = _start(Symbol(name), body, sign), values[1]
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
        body = (
            _continued(p, cursor, sign, body, bound) if sign.text == "∑" and not enclosed else body
        )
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


def _is_start_unstated(p: Parser, name: str, below: Tokens) -> bool:
    """Whether nothing says where an index starts, as in `∑_k` and `∑_{k ≤ n}`."""
    spec, _ = _without_filters(below)
    first, *others = split(spec, v.RELATIONS)
    is_pair = any(token.name in INDEX_LETTERS for side in others for token in side)
    is_known = name in p.table.usage.ranges or name in p.table.supports
    is_open = not others or (len(others) == 1 and has(spec, "<≤"))
    return is_open and plain(first) == name and not (is_pair or is_known)


def _start(index: Symbol, body: Term, sign: Token) -> Term:
    """Where an index starts if that is not stated: at 1 in `x_k`, and at 0 in `k!` or `C(n, k)`."""
    parts = [part for part in unfold(body).walk() if index.name in part.free]
    if not parts or any(isinstance(part, Indexed) for part in parts):
        return ONE
    for part in parts:
        if (
            isinstance(part, Apply)
            and part.op in ("binomial", "factorial")
            and part.args[-1] == index
        ):
            return ZERO
    raise Refusal(f"it is not said where {index.name} starts", sign.start, Cause.UNBOUNDED)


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


def _name(tokens: Tokens, sign: Token) -> str:
    head = only_head(tokens)
    if head is None:
        raise Refusal(f"the range of this {sign.text} cannot be read", sign.start, Cause.SETS)
    return head.name


def _ranges(p: Parser, below: Tokens, above: Tokens, sign: Token) -> tuple[list[_Index], Tokens]:
    """The indices, outermost first, and the tokens of any further condition."""
    spec, filters = _without_filters(below)
    signs = [token.text for token in spec if token.sign in v.RELATIONS]
    sides = split(spec, v.RELATIONS)
    if signs not in ([], ["="], ["∈"]):
        return _inequalities(p, spec, above, filters, sign)
    names = [_name(part, sign) for part in split(sides[0], ",")]
    if not signs:
        return [_Index(name, _usual_range(p, name, above, sign)) for name in names], filters
    if signs == ["="] and above:
        values: Range | list[Term] = Range(True, p.whole(sides[1], sign.end), p.whole(above))
    elif signs == ["="] and has(sides[1], ","):
        values = conditions.items(p, sides[1], sign)
    elif signs == ["="] or above:
        raise Refusal(f"this {sign.text} has no upper bound", sign.start, Cause.UNBOUNDED)
    else:
        values = _members(p, names, sides[1], sign)
    if isinstance(values, list):
        return [_Index(name, values, signs == ["∈"]) for name in names], filters
    if not values.whole:
        raise Refusal(f"this {sign.text} is not over integers", sign.start, Cause.SETS)
    return [_Index(name, (values.lower, values.upper)) for name in names], filters


def _without_filters(below: Tokens) -> tuple[Tokens, Tokens]:
    """A subscript such as `j = 1, j ≠ i` or `k ≥ 0 : x_k > 0`, cut into its range and the rest."""
    cut = next((n for n, t in enumerate(below) if t.sign in (":", "∣", "|", ";")), len(below))
    spec = below[:cut]
    relation = next((n for n, token in enumerate(spec) if token.sign in v.RELATIONS), len(spec))
    comma = next((n for n, t in enumerate(spec) if n > relation and t.sign == ","), len(spec))
    if has(spec[comma:], v.RELATIONS):
        cut = comma
    return below[:cut], below[cut + 1 :]


def _members(p: Parser, names: list[str], tokens: Tokens, sign: Token) -> Range | list[Term]:
    """The values of the set in `x ∈ {a, b}`, `x ∈ 𝒳` or `k ∈ ℕ`."""
    if len(tokens) == 1 and tokens[0].opener == r"\{":
        return conditions.items(p, tokens[0].items, sign)
    if len(names) == 1 and names[0] in p.table.supports and is_sample_space(tokens):
        return Range(True, *p.table.supports[names[0]])
    return conditions.known_set(p, tokens, sign)


def is_sample_space(tokens: Tokens) -> bool:
    """Whether this is a name such as `𝒳` or `Θ`, for all the values that a variable takes."""
    head = only_head(tokens)
    return head is not None and head.base not in "ℝℕℤ" and not head.base.isascii()


def _usual_range(p: Parser, name: str, above: Tokens, sign: Token) -> tuple[Term, Term]:
    """The range of an index that this operator does not state."""
    usage = p.table.usage
    if name in usage.ranges:
        lower, upper = usage.ranges[name]
        if not any(token.name == name for token in descend([*lower, *upper])):
            return p.whole(lower), p.whole(above or upper)
    if above:
        return ONE, p.whole(above)
    if name in p.table.supports:
        return p.table.supports[name]
    message = f"the range of {name} is not stated"
    if name not in INDEX_LETTERS:
        raise Refusal(message, sign.start, Cause.UNBOUNDED)
    uppers = {plain(upper): upper for lower, upper in usage.ranges.values() if plain(lower) == "1"}
    if len(uppers) == 1 and name not in uppers:
        return ONE, p.whole(next(iter(uppers.values())))
    if not uppers and (size := usage.sample_size) and size != name:
        return ONE, p.whole([sign._replace(kind="name", text=size)])
    if uppers or not p.table.is_value("n"):
        p.suspect(Refusal(f"{message}, and was taken as 1 to n", sign.start, Cause.UNBOUNDED))
    return ONE, p.whole([sign._replace(kind="name", text="n")])


def _inequalities(
    p: Parser, spec: Tokens, above: Tokens, filters: Tokens, sign: Token
) -> tuple[list[_Index], Tokens]:
    """Ranges such as `k ≥ 0`, `1 ≤ i < j ≤ n` and `j ≠ i`."""
    signs = [token.text for token in spec if token.sign in v.RELATIONS]
    sides = split(spec, v.RELATIONS)
    if len(signs) > 1 and set(signs) <= {"<", "≤"} and not above:
        return _nested(p, signs, sides, sign), filters
    name, other = _name(sides[0], sign), only_head(sides[-1])
    second = other.name if other and {name, other.name} <= INDEX_LETTERS else None
    if signs in (["≥"], [">"]) and not second:
        lower = _whole(p, p.whole(sides[1], sign.end), "floor" if signs == [">"] else "ceil")
        upper = p.whole(above) if above else OO
        return [_Index(name, (_next(lower) if signs == [">"] else lower, upper))], filters
    names = _running(p, name, second, signs, sign) if second else [name]
    joint = [sign._replace(text="∧")] if filters else []
    if signs in (["≤"], ["<"]) and not (second or above) and _is_start_unstated(p, name, spec):
        upper = _whole(p, p.whole(sides[1], sign.end), "ceil" if signs == ["<"] else "floor")
        return [
            _Index(name, (ONE, upper - 1 if signs == ["<"] and upper != OO else upper))
        ], filters
    ends = _usual_range(p, names[0], above, sign)
    return [_Index(name, ends) for name in names], [*spec, *joint, *filters]


def _nested(p: Parser, signs: list[str], sides: list[list[Token]], sign: Token) -> list[_Index]:
    """The indices of `1 ≤ i < j ≤ n`, each of which starts from the one before it."""
    lower, upper = p.whole(sides[0], sign.end), p.whole(sides[-1], sign.end)
    lower = _whole(p, lower, "floor" if signs[0] == "<" else "ceil")
    upper = _whole(p, upper, "ceil" if signs[-1] == "<" else "floor")
    upper = upper - 1 if signs[-1] == "<" and upper != OO else upper
    indices = []
    for relation, side in zip(signs, sides[1:-1], strict=False):
        lower = _next(lower) if relation == "<" else lower
        names = [_name(part, sign) for part in split(side, ",")]
        indices += [_Index(name, (lower, upper)) for name in names]
        lower = Symbol(names[-1])
    return indices


def _running(p: Parser, first: str, second: str, signs: list[str], sign: Token) -> list[str]:
    """Which of two compared indices run: usually both in `i < j`, and only j in `j ≠ i`."""
    if first in p.bound:
        return [second]
    if second in p.bound or p.table.is_value(second):
        return [first]
    single = signs == ["≠"] and first > second
    notes = ["", f"{sign.text} is over {'both indices' if single else first + ' alone'}"]
    return [first, second] if bool(p.choose(p.place(sign, "pair"), notes)) == single else [first]


def _whole(p: Parser, end: Term, rounding: str) -> Term:
    """An end of a range such as `0 ≤ k < t`, rounded unless it is an integer."""
    atoms = [x for x in end.walk() if isinstance(x, Symbol | Indexed)]
    is_polynomial = all(
        x in atoms
        or (isinstance(x, Number) and x.value.denominator == 1)
        or (isinstance(x, Apply) and x.op in ("add", "mul", "neg", "oo"))
        for x in end.walk()
    )
    counting = {Symbol(name) for name, bound in p.bound.items() if bound.ends and bound.counts}
    unknown = [atom for atom in atoms if atom not in counting]
    if is_polynomial and not unknown:
        return end
    for atom in unknown if is_polynomial else ():
        if atom.name[0].lower() in INDEX_LETTERS | {"n", "m"}:  # letters that usually count
            p.require(IsInteger(atom))
    return either(IsInteger(end), end, OPERATORS[rounding](end))


def _next(term: Term) -> Term:
    if term == -OO:
        return term
    return Number(term.value + 1) if isinstance(term, Number) else term + 1
