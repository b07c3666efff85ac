"""The limit of a sequence, written as a limit over the reals."""

from collections.abc import Sequence

from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import Apply, Indexed, Iterated, Node, Piecewise, Symbol, Term


def as_sequence(body: Term, variable: Symbol) -> Term:
    """The body at the integer below the variable, if its limit may differ along the integers."""
    whole = OPERATORS["floor"](variable)
    parts = list(unfold(body).walk())
    if parts.count(variable) == parts.count(whole):
        return body
    if needs_integers(body, variable.name) or any(_may_wave(x, variable.name) for x in parts):
        return substitute(body, {variable.name: whole})
    return body


def _may_wave(node: Node, name: str) -> bool:
    match node:
        case Iterated() | Apply("sin" | "cos" | "tan" | "floor" | "ceil" | "binomial"):
            return name in node.free
        case Apply("pow", (base, exponent)):
            return name in exponent.free - base.free and bool(base.free)
    return False


def needs_integers(body: Term, name: str) -> bool:
    """Whether the body is undefined between the integers, as `y_n` and `(-1)^n` are."""
    for node in unfold(body).walk():
        counts: Sequence[Term] = ()
        match node:
            case Iterated(lower=lower, upper=upper):
                counts = lower, upper
            case Indexed(indices=counts) | Apply("factorial2", counts):
                pass
            case Apply("pow", (Apply("neg"), exponent)):
                counts = (exponent,)
        if any(_is_unrounded(count, name) for count in counts):
            return True
    return False


def _is_unrounded(node: Node, name: str) -> bool:
    if isinstance(node, Piecewise) or (isinstance(node, Apply) and node.op in ("floor", "ceil")):
        return False
    return node == Symbol(name) or any(_is_unrounded(child, name) for child in node.children)
