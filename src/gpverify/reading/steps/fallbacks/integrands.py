"""Integrals with no bounds, which are compared under the integral sign.

Where the variable also stands outside them they are antiderivatives, and both sides are
differentiated. Otherwise equal integrands are enough, but others may have equal integrals too.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.grammar.binders.integrals import UNSTATED
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Tokens
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable
from gpverify.reading.steps.checks import Check, Checks
from gpverify.reading.steps.constants import without_constant
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import ZERO, Apply, Derivative, Integral, Named, Node, Symbol, Term

_UNEQUAL = Unread(
    Cause.UNBOUNDED,
    "its integrals have no bounds, and may be equal although their integrands are not",
    suspect_for=SIGN_OR_NUMBER,
)


def compared(
    link: Link, table: SectionTable, loose: Formulas, checks_with: Callable[[Formulas], Checks]
) -> Check | None:
    scope = loose.scope.copy()
    scope.unknowns = replace(scope.unknowns, any_range=True)
    left, right = map(Formulas(scope).likeliest, (link.left, link.right))
    if left is None or right is None or link.sign.op != "=":
        return None
    integrals = _unbounded(left, right)
    if len({(x.var, x.lower) for x in integrals}) != 1:
        return None
    variable = integrals[0].var
    has_constant = any(without_constant(side) is not None for side in (left, right))
    is_indefinite = has_constant or variable.name in left.free | right.free
    if is_indefinite and integrals[0].lower != Named(UNSTATED, (), ZERO):
        return None
    checks = checks_with(Formulas(scope, partial(_read, variable, is_indefinite)))
    check = checks.restated(
        link, Meaning(link.left, doubt=None if is_indefinite else _UNEQUAL), table
    )
    how = f"both sides differentiated by {variable}" if is_indefinite else "under the integral sign"
    readings = [replace(r, note=f"{how}; {r.note}".rstrip("; ")) for r in check.readings]
    return None if check.unchecked else replace(check, readings=tuple(readings))


def _unbounded(*nodes: Node) -> list[Integral]:
    integrals = [part for node in nodes for part in node.walk() if isinstance(part, Integral)]
    return [x for x in integrals if isinstance(x.lower, Named) and UNSTATED in x.lower.label]


def _read(variable: Symbol, is_indefinite: bool, p: Parser, tokens: Tokens) -> Term:
    def differentiated(term: Term) -> Term:
        if not _unbounded(term):
            if not is_indefinite:
                raise _unfit(tokens)
            varying = [-x if negated else x for x, negated in signed_summands(term)]
            varying = [x for x in varying if variable.name in x.free]
            return Derivative(variable, add_all(varying), variable) if varying else ZERO
        match term:
            case Integral(own, body, lower, upper) if own == variable and lower == upper:
                if not _unbounded(body):
                    return body
            case Apply("add" | "neg"):
                parts = [(differentiated(x), negated) for x, negated in signed_summands(term)]
                return add_all([-x if negated else x for x, negated in parts if x != ZERO])
            case Apply("mul" | "div" as op, args) if _is_scaled(op, args, variable):
                return Apply(op, tuple(differentiated(x) if _unbounded(x) else x for x in args))
        raise _unfit(tokens)

    return differentiated(p.whole(tokens))


def _is_scaled(op: str, args: Sequence[Term], variable: Symbol) -> bool:
    """Whether a product or fraction is a constant multiple of its one part with integrals."""
    others = [arg for arg in args if not _unbounded(arg)]
    is_constant = all(variable.name not in other.free for other in others)
    return len(others) == len(args) - 1 and is_constant and (op == "mul" or args[1] in others)


def _unfit(tokens: Tokens) -> Refusal:
    return Refusal("this integral has no bounds", tokens[0].start, Cause.UNBOUNDED)
