"""What the writing of a step shows about its moments and calls, before it is parsed."""

import re
from dataclasses import replace

from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span, plain
from gpverify.reading.latex.symbols.table import Unknowns
from gpverify.reading.page.formulas import letters
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.checks import Check
from gpverify.syntax.terms import Opaque, UnknownCall

OPERATORS = frozenset([*KINDS, "V"])
_OTHER_MOMENT = re.compile(r"⟨|[Bb]ias|MSE|Skew|[FMG]_\{?[^(]*[S-Z]|σ\([S-Z]\)")
_SMALL_P = re.compile(r"(?<![a-z])p[(\[][^()]*(?:[∪∩∖Ω∅¬≤≥]|[^{]<|>|\^c|[A-Z]\u0304)")


DENSITY = re.compile(r"[pqfπPQℙHhIℍℋ𝕀].*[(\[]|KL|‖|\|\||(?:[E𝔼⟩𝕍]|Var)_")
CALL = re.compile(r"[fghFGHSLℓlΛλuvwφϕψRMKCUVQ].*\(")


def may_have_moments(*members: Span) -> bool:
    return not letters(*members).isdisjoint(OPERATORS) or any(
        _OTHER_MOMENT.search(member.key) or _SMALL_P.search(member.key) for member in members
    )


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
