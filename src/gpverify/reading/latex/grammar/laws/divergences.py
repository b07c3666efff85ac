"""The Kullback-Leibler divergence of two named laws, as in `KL(N(μ, σ²) ‖ N(0, 1))`."""

from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import plain, split
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import ZERO, Named, Term


def read(p: Parser, cursor: Cursor) -> Term | None:
    """The divergence at the cursor, which stays where it is if there is none."""
    start = cursor.at
    cursor.at += cursor.peek().name == "K" and cursor.peek(1).name == "L"
    head, group = cursor.head(), cursor.take()
    is_operator = cursor.tokens[start].name + head.base in ("KL", "KLKL", "DD")
    is_operator = is_operator and not head.power and plain(head.below).upper() in ("", "KL")
    sides = [side for side in split(group.items, "‖|∣") if side]
    if not (is_operator and len(sides) == 2 and all(map(statements.named, sides))):
        cursor.at = start
        return None
    one, other = (statements.law(p, side) for side in sides)
    if one.discrete != other.discrete:
        raise Refusal("one of these laws has a density, and the other a mass", group.start)
    for condition in (*one.conditions, *other.conditions):
        p.require(condition)
    body = one.expectation(
        lambda x: functions.logarithm(p, "log", one.density(x) / other.density(x))
    )
    shown = [
        Named(law.label.replace("#1; ", ""), (ZERO, *law.parameters), add_all(law.parameters))
        for law in (one, other)
    ]
    return Named(r"\mathrm{KL}\left[#1 \| #2\right]", tuple(shown), body)
