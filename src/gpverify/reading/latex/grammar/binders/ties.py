"""A defined symbol as the variable of a derivative, integral or limit.

After `q = 1 - p`, the p of `d/dq (pq)` is no constant. After `u = λx`, the λ of `∫ u/λ du` is one.
"""

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Term

_USUAL_VARIABLES = frozenset("xyz")


def must_move(uses: frozenset[str], held: frozenset[str]) -> bool:
    """Whether a symbol that is defined by `uses` cannot vary while the `held` names stay fixed."""
    return bool(uses) and uses <= held


def may_move(uses: frozenset[str], held: frozenset[str]) -> bool:
    """Whether one of the `held` names is likely to vary with a symbol that is defined by `uses`."""
    return must_move(uses, held) or bool(uses & held & _USUAL_VARIABLES)


def defining_formula(p: Parser, name: str) -> Term | None:
    """What a variable is defined as, unless an enclosing operator has given it a new meaning."""
    definition = p.table.value_of(name)
    return p.aside(definition.body.tokens) if definition and name not in p.bound else None


def check_untied(p: Parser, name: str, body: Term, at: Token, is_partial: bool = False) -> None:
    """Refuse a body that would hold fixed the symbols by which the variable is defined.

    A partial derivative may mean just that, so it is only doubted.
    """
    formula = defining_formula(p, name)
    uses, held = names(formula) if formula else frozenset[str](), names(body).difference(p.bound)
    if may_move(uses, held):
        message = (
            f"{name} is defined by other symbols that stand here: write them in terms of {name}"
        )
        refusal = Refusal(message, at.start, Cause.AMBIGUOUS)
        if must_move(uses, held) and not is_partial:
            raise refusal
        p.suspect(refusal)
