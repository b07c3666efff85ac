"""Whether a name with no definition multiplies what follows it, or is applied to that."""

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.definitions import DENSITIES
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.grammar.unknown.any_call import undefined
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, has, plain
from gpverify.reading.latex.symbols.usage import is_atom
from gpverify.syntax.names import family_key
from gpverify.syntax.terms import Term

Member = tuple[str, list[Term]]  # a family and the indices
_FUNCTION_LETTERS = frozenset("fghFGHOo𝒪")


def recurs_as_number(head: Head, group: Token) -> bool:
    """Whether a name is part of a formula in its own brackets, as in `p(1-p)`."""
    return not is_atom(group.items) and any(
        h.name == head.name and after.opener not in ("(", "[") for h, after in heads(group.items)
    )


def is_product(p: Parser, head: Head, cursor: Cursor, member: Member | None) -> bool:
    """Whether a name that is neither defined nor declared multiplies the bracket after it."""
    name, usage = head.name, p.table.usage
    before, group = cursor.peek(-1), cursor.peek()
    is_raised = cursor.peek(1).sign == "^" and has(group.items, "^")
    if _is_coefficient(p, head, member):
        return True
    seen = name in usage.values or name in ("π", "e")  # somewhere as a number
    called = name in usage.called or bool(p.table.functions(head.stem))
    functional = _looks_like_function(head, seen)
    if head.power:
        if plain(head.power) == "-1" and (functional or not seen):
            return False  # F^{-1}(u)
        is_applied = functional or called or only_head(group.items)  # q²(x)
        return (seen or not is_applied) and head.base != "χ"  # σ²(n-1), not χ²(n-1)
    if only_head(group.items):
        return seen and not functional and is_raised  # a(x), but a(k^*)²
    if functional or is_atom(group.items):
        return seen and not called  # f(x+1) or a(2)
    if head.base == "E" and not seen:
        return False
    if group.start - before.end > 1:
        return True  # a \, (x+1)
    if called and not seen:
        return False
    if called or (head.base in DENSITIES and not seen):  # q(x+1) may be either
        p.suspect(undefined(head, group))
    return True


def _is_coefficient(p: Parser, head: Head, member: Member | None) -> bool:
    """Whether a name is a number whatever follows, as in `e^a(x)`, `n(x̄)²` and a known `w_i(x)`."""
    name, usage = head.name, p.table.usage
    if (name == "e" and head.power) or (name in ("n", "m", "k", "N") and name in usage.values):
        return True
    if member and name not in usage.called:
        family = family_key(member[0])
        return family in p.table.declared or family in p.table.definitions
    return False


def _looks_like_function(head: Head, is_seen_as_number: bool) -> bool:
    """Whether a name is of the kind that functions have: `f`, `Φ`, `u′`, or a word."""
    is_word = head.token.upright or head.base in v.WORDS or sum(map(str.isalpha, head.base)) > 1
    is_usual = head.base in _FUNCTION_LETTERS or (head.base == "Φ" and not is_seen_as_number)
    return is_word or is_usual or bool(head.primes)


def refuse_composition(p: Parser, head: Head, cursor: Cursor) -> None:
    """Refuse a function's name straight before a call: `g′S(x)` may be `g′(S(x))`."""
    is_called = head.stem in p.table.usage.called or bool(p.table.functions(head.stem))
    is_usual = head.base in _FUNCTION_LETTERS
    is_function = (is_usual or is_called) if head.primes else (is_usual and is_called)
    after = cursor.peek()
    if not is_function or head.power or not after.name or after.name in v.WORDS or after.upright:
        return
    inner, group = next(heads(cursor.tokens[cursor.at :]), (None, after))
    if (
        inner
        and group.opener == "("
        and (is_atom(group.items) or inner.name in p.table.usage.called)
    ):
        message = rf"{head.name} may be applied to {inner.name}(…): write brackets or \cdot"
        raise Refusal(message, head.token.start, Cause.AMBIGUOUS)
