"""The rules for continuity and Borel measurability, read off the term.

Both are meant on the set of values that the context allows, the other symbols being fixed.
"""

from dataclasses import replace

from gpverify.claims.measure_statements import Holds, Property
from gpverify.kernel.binders import is_finite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context, rule
from gpverify.library import principles as theory
from gpverify.syntax.terms import (
    And,
    Apply,
    Compare,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Node,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.variants import unhandled


class Missing(Rejected):
    """A structural rule lacks a premise, which the reason names."""

    def __init__(self, rule: str, premise: str, why: str = "") -> None:
        super().__init__(f"the rule of {rule} needs {premise}{f': {why}' if why else ''}")


def range_conditions(context: Context, *variables: Symbol) -> tuple[Condition, ...]:
    """The hypotheses that give the variables their range."""
    return tuple(fact for fact in context.facts if any(v.name in fact.free for v in variables))


def held(context: Context, claim: Property) -> Holds:
    """The claim for the range that the context gives its parameter, which later rules must keep."""
    return Holds(replace(claim, hypotheses=range_conditions(context, *claim.variables)))


def demand(context: Context, condition: Condition, rule: str, premise: str) -> None:
    try:
        require(context, condition)
    except Rejected as rejection:
        raise Missing(rule, premise, rejection.reason) from None


@rule("continuity")
def continuous(context: Context, term: Term, var: Symbol, *others: Symbol) -> Holds:
    context.note(theory.CONTINUITY)
    _continuous(context, term, (var, *others))
    demand(context, Defined(term), "composition", "a term that is defined on the whole domain")
    return held(context, Property((), "continuous", term, var, others=others))


def _continuous(context: Context, term: Term, variables: tuple[Symbol, ...]) -> None:
    """The term is continuous on the context, provided that it is defined there."""

    def varies(*parts: Node) -> bool:
        return any(var.name in part.free for part in parts for var in variables)

    if not varies(term) or term in variables:
        return
    var = " and ".join(map(str, variables))
    context.spend(1)
    match term := admitted(term):
        case Apply(op, args):
            position = FUNCTIONS[op].continuous_at_fixed
            fixed = position is not None and not varies(args[position])
            if op == "pow" and not fixed:
                base, exponent = args
                if not provable(context, base > 0):
                    premise = f"a positive base or exponent in {term}"
                    demand(context, exponent > 0, "composition", premise)
            elif not (fixed or FUNCTIONS[op].continuous):
                raise Missing("composition", "continuous operations", f"{term} may jump")
            for arg in args:
                _continuous(context, arg, variables)
        case Sum() | Product():
            if not is_finite(term):
                raise Missing("finite families", "a finite range", f"{term} is infinite")
            if varies(term.lower, term.upper, term.where):
                raise Missing("finite families", f"a range that is free of {var}", f"see {term}")
            inner, renamed = enter(context, term)
            _continuous(inner, renamed.body, variables)
        case Piecewise(values, guards) if not varies(*guards):
            demand(context, Or(guards), "fixed cases", "cases that are exhaustive")
            for value, guard in zip(values, guards, strict=True):
                _continuous(context.assume(guard), value, variables)
                context = context.assume(Not(guard))
        case Piecewise((value, *_), (guard, *_)) if provable(context, guard):
            _continuous(context, value, variables)  # no other case arises on the context
        case Piecewise() | Indicator():
            raise Missing("fixed cases", f"guards that are free of {var}", f"see {term}")
        case Number() | Symbol() | Indexed() | Opaque() | Integral() | Limit() | Derivative():
            raise _unknown(term, var)
        case _:
            unhandled(term)


def _unknown(node: Node, var: str) -> Missing:
    premise = f"{var} itself or a term that is free of it"
    return Missing("known dependence", premise, f"nothing is known of how {node} depends on {var}")


@rule("Borel measurability")
def borel(context: Context, term: Term, var: Symbol) -> Holds:
    """Every operator is Borel on its domain, and so are cases and countable sums and products."""
    context.note(theory.BOREL)
    for node in (term, *context.hypotheses):
        _borel(node, var)
    try:
        context.use(continuous(context, term, var))
    except Rejected:
        demand(context, Defined(term), "composition", "a term that is defined on the whole domain")
    return held(context, Property((), "Borel", term, var))


def _borel(node: Node, var: Symbol) -> None:
    """Each part in which the variable occurs is of a class that is Borel if its parts are."""
    if var.name not in node.free:
        return
    match node := admitted(node):
        case (
            Number()
            | Symbol()
            | Indexed()
            | Apply()
            | Piecewise()
            | Indicator()
            | Sum()
            | Product()
        ):
            pass
        case Compare() | IsInteger() | Defined() | And() | Or() | Not() | ForAll():
            pass
        case Opaque() | Integral() | Limit() | Derivative():
            raise _unknown(node, str(var))
        case _:
            unhandled(node)
    for child in node.children:
        _borel(child, var)
