"""An average that names its law, as `E_{x ∼ N(μ, 1)}[x²]` and `⟨ln τ⟩_{Gam(τ; a, b)}` do."""

from typing import NamedTuple

from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing.cursor import Cursor, heads, only_head
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, split
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Term


class Average(NamedTuple):
    body: Token  # the brackets around what is averaged
    script: Tokens


def written(cursor: Cursor) -> Average | None:
    """`E_s[…]`, `E[…]_s` or `⟨…⟩_s`. The cursor moves, whether or not it is at one."""
    script: Tokens = ()
    if KINDS.get(cursor.peek().name) == "E":
        cursor.take()
        script = cursor.argument() if cursor.skip("_") else ()
    elif cursor.peek().opener != "⟨":
        return None
    group = cursor.take()
    script = script or (cursor.argument() if cursor.skip("_") else ())
    is_plain = group.opener in ("[", "⟨", r"\{") or (group.opener and cursor.peek().sign != "^")
    return Average(group, script) if script and is_plain and group.items else None


def under_law(p: Parser, average: Average) -> Term | None:
    if (found := _law(average)) is None:
        return None
    name, tokens = found
    law = statements.law(p, tokens)
    for condition in law.conditions:
        p.require(condition)
    with p.binding({name: Bound(law.discrete, (law.lower, law.upper))}):
        body = p.whole(average.body.items, average.body.end)
    return law.expectation(lambda x: substitute(body, {name: x}))


def _law(average: Average) -> tuple[str, Tokens] | None:
    """The variable and its law. One that is not named is the only x, y or z that it can be."""
    *drawn, (*name, group) = [part or average.script for part in split(average.script, "~")]
    *point, parameters = split(group.items, ";|∣")
    law = [*name, group._replace(items=tuple(parameters))]
    if len(drawn) > 1 or len(point) > 1 or not (name and statements.named(law)):
        return None
    if drawn or point:
        head = only_head((drawn or point)[0])
        return (head.name, law) if head else None
    held = {head.name for head, _ in heads(average.body.items)} & set("xyzXYZ")
    held -= {token.name for token in descend(parameters)}
    return (min(held), law) if len(held) == 1 else None
