"""The statement that a quantity has a named law, and how it is written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from gpverify.syntax.terms import TRUE, Condition, Named, Node, Term

Independence: TypeAlias = Literal["unstated", "members", "all"]


@dataclass(frozen=True, eq=False)
class HasLaw(Condition):
    """`subject | given, event ~ Law(parameters)`. `label` is that of the library's distribution.

    As a hypothesis, the law is conditional on each random letter of its parameters too. Given
    those, the `members` of the subject's family may be independent, or it may be independent of
    `all` the variables that are not drawn from it.
    """

    subject: Term
    label: str
    parameters: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    event: Condition = TRUE
    independence: Independence = "unstated"


@lru_cache(maxsize=1 << 14)
def names_a_law(node: Node) -> bool:
    if not isinstance(node, Condition):
        return False
    return isinstance(node, HasLaw) or any(map(names_a_law, node.children))


def written_law(node: HasLaw, show: Callable[[Node], str], pick: Callable[[str, str], str]) -> str:
    """`show` writes a part, and `pick` chooses between text and LaTeX."""
    known = ", ".join(map(show, [*node.given, *[node.event] * (node.event != TRUE)]))
    left = pick(" | ", r" \mid ").join(filter(None, [show(node.subject), known]))
    law = Named(node.label.replace("#1; ", ""), (node.subject, *node.parameters), node.subject)
    tail = "" if node.independence == "unstated" else ", independently"
    return left + pick(" ~ ", r" \sim ") + show(law) + (tail and pick(tail, rf"\text{{{tail}}}"))
