"""Which variable a name in a definition's body means, where the definition is used under it.

After `L = e^{-λ}` or `f(x) = λe^{-λx}`, the λ of `∫ L dλ`, `∫ f(y) dλ` and `ℓ(λ) = log f(y)` is the
one in the body. But after `f(x) = x + a`, `g(a) = f(a)` has two different a: a parameter, and the
constant of f.
"""

from collections.abc import Mapping

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token
from gpverify.reading.latex.symbols.table import Definition
from gpverify.syntax.terms import Symbol, Term

_OUTER = "#outer"  # ends the name of a constant while a parameter has the same name


def replacements(
    p: Parser, definition: Definition, body: Term, values: Mapping[str, Term], at: Token
) -> dict[str, Term]:
    """What to put into a body: its parameters' `values`, and new names for its constants."""
    moved = {name: value for name, value in values.items() if value != Symbol(name)}
    for name in moved:
        if name + _OUTER not in body.free and _is_used_both_ways(p, definition, name):
            raise _two_meanings(name, definition, at)
    found = dict(moved)
    for held in _constants(definition, body):
        name = held.removesuffix(_OUTER)
        is_passed = name in p.bound and Symbol(name) in values.values()
        is_parameter = p.expanding and name in p.expanding[-1].left.slots
        if is_passed and not (is_parameter and p.bound[name].parameter):
            raise _two_meanings(name, definition, at)
        if (new := name + _OUTER * is_passed) != held:
            found[held] = Symbol(new)
    return found


def _constants(definition: Definition, body: Term) -> frozenset[str]:
    return body.free.difference(definition.left.slots)


def _is_used_both_ways(p: Parser, definition: Definition, name: str) -> bool:
    """Whether a parameter is written in the body and is a called function's constant too.

    So it is in `g(a) = a f(1)` after `f(x) = x + a`, where authors mean either.
    """
    written = {head.name for head, _ in heads(definition.body.tokens)}
    return name in written and any(
        called.left.name in written and name in _constants(called, body)
        for (called, _), (body, _) in p.expansions.items()
        if called.left.separators is not None
    )


def _two_meanings(name: str, definition: Definition, at: Token) -> Refusal:
    message = f"{name} is both a variable and a constant in {definition.left.base}: rename one"
    return Refusal(message, at.start, Cause.AMBIGUOUS)
