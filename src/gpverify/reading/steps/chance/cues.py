"""What the writing of a step shows about its moments and calls, before it is parsed."""

import re
from dataclasses import replace
from itertools import zip_longest

from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.table import Unknowns
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.checks import Check
from gpverify.syntax.terms import Opaque, UnknownCall

OPERATORS = frozenset([*KINDS, "V"])
_OTHER_MOMENT = re.compile(r"⟨|[Bb]ias|MSE|Skew|[FMG]_\{?[^(]*[S-Z]|σ\([S-Z]\)")
_VARIABLE = re.compile("[UW-Z\u0302]")
_SMALL_P = re.compile(r"(?<![a-z])p[(\[][^()]*(?:[∪∩∖Ω∅¬≤≥]|[^{]<|>|\^c|[A-Z]\u0304)")


DENSITY = re.compile(r"[pqfπPQℙHhIℍℋ𝕀].*[(\[]|KL|‖|\|\||(?:[E𝔼⟩𝕍]|Var)_")
CALL = re.compile(r"[fghFGHSLℓlΛλuvwφϕψRMKCUVQ].*\(")


def may_have_moments(*members: Span) -> bool:
    return not letters(*members).isdisjoint(OPERATORS) or any(
        _OTHER_MOMENT.search(member.key) or _SMALL_P.search(member.key) for member in members
    )


def with_variances(member: Span, link: Link, scope: Scope) -> Span:
    """The member with `V(X)` as a variance, if the words speak of one and V is nothing else."""
    if "V" not in member.names or scope.is_value("V") or scope.functions("V"):
        return member
    block: Block | None = link.block
    while block and block.section == link.block.section and "variance" not in block.before:
        block = block.previous
    if not (block and block.section == link.block.section):
        return member

    def upright(tokens: Tokens) -> tuple[Token, ...]:
        return tuple(
            token._replace(upright=True)
            if token.name == "V" and after and _is_of_variable(after)
            else token._replace(items=upright(token.items))
            for token, after in zip_longest(tokens, tokens[1:])
        )

    tokens = upright(member.tokens)
    return (
        member
        if tokens == member.tokens
        else replace(member, tokens=tokens, text=f"{member.text}%")
    )


def _is_of_variable(group: Token) -> bool:
    return group.opener in ("(", "[") and bool(_VARIABLE.search(plain(group.items)))


def unknowns_of(link: Link, usual: Unknowns) -> Unknowns:
    """Whether its `p` is the probability of events, and the one subscript of all its moments."""
    members = link.left, link.right
    found = [head for member in members for head, _ in heads(member.tokens)]
    scripts = {plain(head.below) for head in found if head.base in KINDS}
    has_density = any(head.base in ("p", "q") for head in found)
    return replace(
        usual,
        has_events=any(_SMALL_P.search(member.key) for member in members),
        subscript=scripts.pop() if len(scripts) == 1 and not has_density else "",
    )


def has_unknown_call(check: Check) -> bool:
    """Whether a check takes a call such as `p(y|m)` for something of which nothing is known."""
    sides = [side for reading in check.readings[:1] for side in reading.statement.formulas()]
    return any(isinstance(x, UnknownCall | Opaque) for side in sides for x in side.walk())
