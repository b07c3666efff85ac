"""The indices of a sum or product, and the values that its scripts give them."""

from collections.abc import Collection
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.grammar.binders.supports import is_sample_space
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.grammar.provisos import either
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.intervals import Range
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Condition,
    Indexed,
    IsInteger,
    Number,
    Symbol,
    Term,
)


class Index(NamedTuple):
    name: str
    values: tuple[Term, Term] | list[Term]  # the ends of a range, or each value
    is_set: bool = False  # a value that is listed twice counts once


def indices_of(p: Parser, below: Tokens, above: Tokens, sign: Token) -> tuple[list[Index], Tokens]:
    """The indices, outermost first, and the tokens of any further condition."""
    spec, filters = _without_filters(below)
    signs = [token.text for token in spec if token.sign in v.RELATIONS]
    sides = split(spec, v.RELATIONS)
    if signs not in ([], ["="], ["∈"]):
        return _inequalities(p, spec, above, filters, sign)
    names = [_name(part, sign) for part in split(sides[0], ",")]
    if not signs:
        return [Index(name, _usual_range(p, name, above, sign)) for name in names], filters
    if signs == ["="] and above:
        values: Range | list[Term] = Range(True, p.whole(sides[1], sign.end), p.whole(above))
    elif signs == ["="] and has(sides[1], ","):
        values = conditions.items(p, sides[1], sign)
    elif signs == ["="] or above:
        raise Refusal(f"this {sign.text} has no upper bound", sign.start, Cause.UNBOUNDED)
    else:
        values = _members(p, names, sides[1], sign)
    if isinstance(values, list):
        return [Index(name, values, signs == ["∈"]) for name in names], filters
    if not values.whole:
        raise Refusal(f"this {sign.text} is not over integers", sign.start, Cause.SETS)
    return [Index(name, (values.lower, values.upper)) for name in names], filters


def is_start_unstated(p: Parser, name: str, below: Tokens) -> bool:
    """Whether nothing says where an index starts, as in `∑_k` and `∑_{k ≤ n}`."""
    spec, _ = _without_filters(below)
    first, *others = split(spec, v.RELATIONS)
    is_pair = any(token.name in INDEX_LETTERS for side in others for token in side)
    is_known = name in p.table.usage.ranges or name in p.table.supports
    is_open = not others or (len(others) == 1 and has(spec, "<≤"))
    return is_open and plain(first) == name and not (is_pair or is_known)


def likely_start(index: Symbol, body: Term, sign: Token) -> Term:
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


def check_filter(p: Parser, where: Condition, indices: Collection[str], sign: Token) -> None:
    """Refuse a condition that looks like the range of a further index, as in `∑_{i ≥ 0, j ≥ 0}`."""
    for clause in conditions.clauses(where):
        if clause.free.isdisjoint(indices):
            bounded = {x.name for x in clause.children if isinstance(x, Symbol)} - p.bound.keys()
            if any(name in INDEX_LETTERS or not p.table.is_value(name) for name in bounded):
                raise _several_indices(sign)


def _several_indices(sign: Token) -> Refusal:
    message = f"it is unclear which indices run: write one {sign.text} for each"
    return Refusal(message, sign.start, Cause.AMBIGUOUS)


def _name(tokens: Tokens, sign: Token) -> str:
    head = only_head(tokens)
    if head is None:
        raise Refusal(f"the range of this {sign.text} cannot be read", sign.start, Cause.SETS)
    return head.name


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
) -> tuple[list[Index], Tokens]:
    """Ranges such as `k ≥ 0`, `1 ≤ i < j ≤ n` and `j ≠ i`."""
    signs = [token.text for token in spec if token.sign in v.RELATIONS]
    sides = split(spec, v.RELATIONS)
    if len(signs) > 1 and set(signs) <= {"<", "≤"} and not above:
        return _nested(p, signs, sides, sign), filters
    name, other = _name(sides[0], sign), only_head(sides[-1])
    if len(signs) > 1:
        raise _several_indices(sign)
    second = other.name if other and {name, other.name} <= INDEX_LETTERS else None
    if signs in (["≥"], [">"]) and not second:
        lower = _whole(p, p.whole(sides[1], sign.end), "floor" if signs == [">"] else "ceil")
        upper = p.whole(above) if above else OO
        return [Index(name, (_next(lower) if signs == [">"] else lower, upper))], filters
    names = _running(p, name, second, signs, sign) if second else [name]
    joint = [sign._replace(text="∧")] if filters else []
    if signs in (["≤"], ["<"]) and not (second or above) and is_start_unstated(p, name, spec):
        upper = _whole(p, p.whole(sides[1], sign.end), "ceil" if signs == ["<"] else "floor")
        upper = upper - 1 if signs == ["<"] and upper != OO else upper
        return [Index(name, (ONE, upper))], filters
    ends = _usual_range(p, names[0], above, sign)
    return [Index(name, ends) for name in names], [*spec, *joint, *filters]


def _nested(p: Parser, signs: list[str], sides: list[list[Token]], sign: Token) -> list[Index]:
    """The indices of `1 ≤ i < j ≤ n`, each of which starts from the one before it."""
    first = plain(sides[0])
    if first in INDEX_LETTERS and first not in p.bound and not p.table.is_value(first):
        p.suspect(_several_indices(sign))  # the k of `k < l ≤ n` may run too
    lower, upper = p.whole(sides[0], sign.end), p.whole(sides[-1], sign.end)
    lower = _whole(p, lower, "floor" if signs[0] == "<" else "ceil")
    upper = _whole(p, upper, "ceil" if signs[-1] == "<" else "floor")
    upper = upper - 1 if signs[-1] == "<" and upper != OO else upper
    indices = []
    for relation, side in zip(signs, sides[1:-1], strict=False):
        lower = _next(lower) if relation == "<" else lower
        names = [_name(part, sign) for part in split(side, ",")]
        indices += [Index(name, (lower, upper)) for name in names]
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
