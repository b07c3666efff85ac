"""Statements such as `y_i | λ ~ Poi(e_i λ)`: their variables, what is given, and the law."""

import re
import unicodedata
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.library.distribution_names import CONVENTIONS, SPELLINGS, Parameterisation
from gpverify.library.distributions import Distribution
from gpverify.reading.latex.grammar import calls, chance
from gpverify.reading.latex.grammar.conventions import law_of
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Tokens, has, plain, split
from gpverify.reading.latex.symbols.table import SQUARED, unsquared
from gpverify.syntax.chance.laws import HasLaw, Independence
from gpverify.syntax.terms import And, Condition, Independent, Indexed, IsRandom, Symbol

BARS = "|∣"
_LABELS = {"σ": "sd", "σ^2": "variance", "τ": "precision", "n": "trials", "λ": "rate"}
_INDEPENDENT = re.compile(r"iid|ind(?:ep(?:endent(?:ly)?)?)?")


def is_independence(note: str) -> bool:
    """Whether what is written on a `~`, or after its law, is "iid" or "ind"."""
    return bool(_INDEPENDENT.fullmatch(re.sub(r"\\[A-Za-z]+|[^a-z]", "", note.lower())))


def named(tokens: Tokens) -> tuple[str, list[Tokens]] | None:
    """The library's name for a law, and its arguments, as in `χ²_n` or `Inv-Gamma(a, b)`."""
    if tokens and tokens[0].sign == "_":  # ~_{iid}
        tokens = tokens[2:]
    if len(tokens) > 2 and is_independence(tokens[-1].text):
        tokens = tokens[: -2 if tokens[-2].sign == "," else -1]
    cursor, words = Cursor(tokens), ""
    while cursor.peek().kind in ("name", "prose") or (words and cursor.peek().sign == "-"):
        words += cursor.take().text
    try:
        below, above, primes = cursor.scripts()
    except Refusal:
        return None
    parts: list[Tokens] = [*split(below, ",")] if below else []
    if (group := cursor.peek()).opener in ("(", "["):
        listed, separators = arguments(cursor.take())
        parts += listed if set(separators) <= {","} and group.items else [[]]
    if primes or plain(above) not in ("", "2") or not (cursor.done and parts and all(parts)):
        return None
    spelt = re.sub(r"[\s.-]", "", unicodedata.normalize("NFKC", words)) + SQUARED * bool(above)
    name = spelt if spelt in CONVENTIONS else SPELLINGS.get(spelt.lower())
    return (name, parts) if name else None


def law(p: Parser, tokens: Tokens, is_discrete: bool = False) -> Distribution:
    """`is_discrete` says which of the two uniform laws is meant."""
    name, parts = named(tokens) or ("", [])
    meanings = [m for m in CONVENTIONS.get(name, ()) if len(m.parameters) == len(parts)]
    if meanings and meanings[0].law == "Uniform":
        meanings = [meanings[is_discrete or p.table.said.is_uniform_discrete]]
    with p.binding({"i": Bound(parameter=True)}):
        found = law_of(p, meanings, [_labelled(x, meanings) for x in parts]) if meanings else None
    if found is None:
        message = f"{plain(tokens)[:40]} is not a known law with its parameters"
        raise Refusal(message, tokens[0].start if tokens else 0, Cause.DERIVED_LAW)
    return found


def _labelled(argument: Tokens, meanings: list[Parameterisation]) -> Tokens:
    """In `N(μ = 0, σ = 2)` a letter names the parameter, or else says nothing about it."""
    *labels, value = split(argument, "=")
    if len(labels) != 1 or not (len(plain(labels[0])) == 1 or plain(labels[0]) in _LABELS):
        return argument
    word = _LABELS.get(plain(labels[0]), "")
    if not any(word in m.names(n) for m in meanings for n in range(len(m.parameters))):
        return value
    return [labels[0][0]._replace(text=word), *argument[len(labels[0]) :]]


def listed(tokens: Tokens) -> list[Head]:
    """The names of a list of variables, of which `σ²` is one. None if it holds anything else."""
    if len(tokens) == 1 and tokens[0].opener in ("(", r"\{") and has(tokens[0].items, "…"):
        tokens = tokens[0].items
    if has(tokens, "…"):
        return chance.listed_names(tokens)
    found = []
    for item in split(tokens, ","):
        if (head := only_head(unsquared(item))) is None:
            return []
        is_squared = len(unsquared(item)) < len(item)
        found.append(replace(head, power=item[-1:]) if is_squared else head)
    return found if all(head.base[0] in "στ" for head in found if head.power) else []


def variable(p: Parser, head: Head) -> Symbol | Indexed:
    """What a name of such a list is, whatever the page has defined it as."""
    if head.power:
        return Symbol(head.name + SQUARED)
    if index := chance.index_of(head):
        return Indexed(head.base, (Symbol(index),))
    member = calls.member(p, head)
    return Indexed(member[0], tuple(member[1])) if member else Symbol(head.name)


def stated_names(tokens: Tokens) -> tuple[list[Head], list[Head]]:
    """The variables of an assumed law, and those that are given."""
    left, *laws = split(tokens, "~")
    sides = [listed(side) for side in split(left, BARS)]
    if len(laws) != 1 or len(sides) > 2 or not all(sides) or any(h.power for s in sides for h in s):
        raise Refusal(r"a law is assumed as in Y \mid X \sim \mathrm{Poi}(X)", tokens[0].start)
    return sides[0], sides[1] if len(sides) > 1 else []


def hypothesis(p: Parser, tokens: Tokens) -> Condition:
    """An assumed law. Its parameters have their likeliest meaning, unless they are named."""
    subjects, given = ([variable(p, head) for head in side] for side in stated_names(tokens))
    sign = next(token for token in tokens if token.sign == "~")
    right = split(tokens, "~")[1]
    if sign.note and not is_independence(sign.note):
        raise Refusal("only iid or ind can be read on a ~", sign.start)
    found = law(p, right)
    is_apart = bool(sign.note) or right[0].sign == "_" or right[-1].kind == "prose"
    parts: list[Condition] = [IsRandom(x) for x in given]
    for subject in subjects:
        independence: Independence = "members" if is_apart and subject.children else "unstated"
        parts.append(
            HasLaw(subject, found.label, found.parameters, tuple(given), independence=independence)
        )
    if is_apart:
        parts += [
            Independent((x,), tuple(subjects[n:]), tuple(given))
            for n, x in enumerate(subjects[:-1], 1)
        ]
    return And(tuple(parts))
