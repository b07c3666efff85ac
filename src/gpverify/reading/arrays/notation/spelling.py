"""What marks a formula as being about arrays, and its tokens as the matrix grammar takes them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gpverify.reading.arrays.notation.forms import is_bold, is_capital
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, plain, unbraced

GRIDS = v.MATRIX_ENVIRONMENTS | {"array"}
DEFINITE = {r"\succ": True, "≻": True, r"\succeq": False, r"\succcurlyeq": False, "⪰": False}
_SIGNS = frozenset(["‖", "⊗", "⊤", "∇", r"\odot", "⊙", *DEFINITE])
_WORDS = v.MATRIX_WORDS - {"dim", "adj"}
_NOTATION = re.compile(r"ℝ\^|(?<!\d)1_[dmnpN]")
_IDENTITY = re.compile(r"(?<![A-Za-z])I_[dmnpqvkDN](?![\w(])")
_VECTOR_D = re.compile(r"d\^\{?[T⊤]")
_NUMBER_D = re.compile(r"d(?:[-+)\d]|$|\}(?!\{d))")
_LETTER = re.compile(r".[\u0300-\u036f\u20d7]*")
_SPELT = ("trace", "diag", "rank", "det", "vec", "tr", "Tr", "KL")


@dataclass(frozen=True)
class Habits:
    """How a page writes. `marks` are its signs for a transpose besides ⊤ and T, as in `X'X`."""

    marks: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()  # that stand alone somewhere, so that `ABC` is a product
    acronyms: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    arrays: frozenset[str] = frozenset()
    has_number_t: bool = False  # so that `γ^T` is a power
    has_sequence_i: bool = False  # so that `I_n` is no identity
    has_sigmoid: bool = False
    has_differentials: bool = False  # so that the d of `dX` is no number
    has_number_d: bool = False  # so that it may be one all the same


def has_notation(member: Span, habits: Habits = Habits()) -> bool:
    """Whether something other than its letters shows that a formula is about arrays."""
    for token in descend(member.tokens):
        if token.sign in _SIGNS or token.name in _WORDS or (token.name and is_bold(token.name)):
            return True
        if token.kind == "environment" and token.text in GRIDS:
            return True
    is_marked = any(mark in member.key for mark in habits.marks)
    has_identity = not habits.has_sequence_i and _IDENTITY.search(member.key)
    if is_marked or has_identity or _NOTATION.search(member.key):
        return True
    return "T" in member.key and any(
        not habits.has_number_t or power[-1].upright or may_be_array(base)
        for base, power in _raised(member.tokens)
        if plain(power) in ("T", "-T") and base.name != "e"
    )


def may_be_array(base: Token) -> bool:
    return any(is_bold(x.name) or is_capital(x.name) for x in descend([base]) if x.name)


def _raised(tokens: Tokens) -> Iterator[tuple[Token, Tokens]]:
    """Each name or bracket that has a superscript, with that."""
    for k, token in enumerate(tokens):
        yield from _raised(token.items)
        if token.sign == "^" and 0 < k < len(tokens) - 1:
            base = tokens[k - 3] if k > 2 and tokens[k - 2].sign == "_" else tokens[k - 1]
            if base.kind != "sign":
                yield base, unbraced(tokens[k + 1])


def transposing_marks(members: Iterable[Span]) -> frozenset[str]:
    """`'` on a page that has `X'X` or `(y - Xb)'(y - Xb)`, and `^t` likewise."""
    found = set()
    for member in (m for m in members if "'" in m.key or "^t" in m.key):
        for level in (member.tokens, *[x.items for x in descend(member.tokens) if x.items]):
            for k, first in enumerate(level):
                for mark in ("'", "^t"):
                    between, after = level[k + 1 : k + 1 + len(mark)], level[k + 1 + len(mark) :]
                    if after and plain(between) == mark and _is_product(first, after):
                        found.add(mark)
    return frozenset(found)


def _is_product(first: Token, after: Tokens) -> bool:
    """`X'X`, `𝐚'𝐛` and `(y - Xb)'(y - Xb)`, or such a form around one matrix, as `y'Wy` is."""
    second = after[0]
    if is_bold(first.name or "x") and is_bold(second.name or "x"):
        return True
    if first.name.isupper() and second.name.endswith(first.name):
        return True
    has_middle = second.name[:1].isupper()
    rest = after[1 + 2 * (plain(after[1:2]) == "^") :] if has_middle else after
    is_form = (first.opener == "(" and has(first.items, "-")) or bool(first.name and has_middle)
    return is_form and plain(rest[:1]) == plain([first])


def with_differentials(habits: Habits, members: Sequence[Span], lefts: Sequence[Span]) -> Habits:
    """The habits of a section with these members, some of which are left sides."""
    is_marked = any(_has_differential(m, False) for m in members) or any(
        _has_differential(m, True) for m in lefts
    )
    if not is_marked or any(_VECTOR_D.search(m.key) for m in members):
        return habits
    is_number = any(
        _NUMBER_D.search(m.key) for m in members if "ℝ" not in m.key and "×" not in m.key
    )
    return replace(habits, has_differentials=True, has_number_d=is_number)


def _has_differential(member: Span, is_left: bool) -> bool:
    """Whether a d stands where no number would, as in `dL = …`, `d(AB) = …` and `Gᵀ dX`."""
    if "d" not in member.key or "∫" in member.key:
        return False
    for level in (member.tokens, *[x.items for x in descend(member.tokens) if x.items]):
        solid = [x for x in level if x.sign != v.GAP]
        for k, (token, after) in enumerate(pairwise(solid)):
            if token.name != "d" or after.name in ("I", "𝐈") or not may_follow_d(after):
                continue
            is_array = may_be_array(after) or after.name in _WORDS
            if not k:
                is_marked = level is member.tokens and (is_left or token.upright)
            else:
                is_marked = plain([solid[k - 1]]).strip("{}") in ("T", "⊤", "'") or (
                    is_array and solid[k - 1].kind in ("name", "group")
                )
            if is_marked:
                return True
    return False


def may_follow_d(token: Token) -> bool:
    """Unlike the arguments of a distance."""
    is_bracket = token.opener in ("(", "[", "|", "‖") and not has(token.items, ",;")
    is_argument = (
        token.opener == "(" and len(token.items) == 1 and not token.items[0].name.isupper()
    )
    return bool(token.name) or token.sign in ("|", "‖") or (is_bracket and not is_argument)


def respelt(tokens: Tokens, habits: Habits) -> list[Token]:
    """With one token for each letter, for `tr`, and for what stands between two ‖."""
    turned = (base.name for base, power in _raised(tokens) if plain(power) in ("T", "⊤"))
    if words := [name for name in turned if len(name) > 2 and name.isupper()]:
        habits = replace(habits, letters=habits.letters.union(*words))  # `UDVᵀ` is no acronym
    found = [part for token in tokens for part in _letters(token, habits)]
    for word in _SPELT if any(a.name and b.name for a, b in pairwise(found)) else ():
        for k in reversed(range(len(found) - len(word))):
            run, after = found[k : k + len(word)], found[k + len(word) :]
            is_call = bool(after) and after[0].opener in ("(", "[", r"\{")
            is_call = is_call and (word != "KL" or has(after[0].items, "|‖"))
            if is_call and [x.name for x in run] == [*word]:
                found[k : k + len(word)] = [run[0]._replace(text=word, end=run[-1].end)]
    return _with_norms(found) if has(found, "|‖") else found


def _letters(token: Token, habits: Habits) -> Iterator[Token]:
    name = token.name
    letters, word = _LETTER.findall(name), unicodedata.normalize("NFKC", name)
    if token.opener == "|" and [item.opener for item in token.items] == ["|"]:
        yield token.items[0]._replace(text="‖", close="‖")
    elif len(letters) > 1 and is_bold(name) and word in v.WORDS:
        yield token._replace(text=word, upright=True)
    elif len(letters) > 1 and (
        is_bold(name)
        or (
            name.isupper()
            and not token.upright
            and (habits.letters >= {*letters} or (len(letters) == 2 and name.isascii()))
            and name not in habits.acronyms
        )
    ):
        yield from (
            token._replace(text=letter, apart=token.apart and not k)
            for k, letter in enumerate(letters)
        )
    else:
        yield token


def _with_norms(tokens: list[Token]) -> list[Token]:
    """In `|A||B|` the two bars in the middle are no norm, since the first closes one."""
    found: list[Token] = []
    opened: int | None = None
    in_bars, k = False, 0
    while k < len(tokens):
        token = tokens[k]
        is_double = not in_bars and plain(tokens[k : k + 2]) == "||" and token.sign == "|"
        k += 1 + is_double
        if not (is_double or token.sign == "‖"):
            in_bars ^= token.sign == "|"
            found.append(token)
        elif opened is None:
            opened = len(found)
            found.append(token._replace(text="‖"))
        else:
            inside = tuple(found[opened + 1 :])
            found[opened:] = [
                found[opened]._replace(kind="group", items=inside, close="‖", end=token.end)
            ]
            opened = None
    return found
