"""What to ask the solver, and what to tell it."""

from collections.abc import Sequence

from gpverify.kernel.binders import enter_range, is_infinite, open_parts, symbols
from gpverify.kernel.functions.sign_sets import SIGNS
from gpverify.kernel.side_conditions.domains import premises
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.side_conditions.signs import at_a_glance, difference_signs, is_integer
from gpverify.kernel.side_conditions.solver import shared_context
from gpverify.kernel.theorem import Context
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.terms import (
    FALSE,
    ZERO,
    And,
    Binder,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    IsInteger,
    Node,
    Number,
    Opaque,
    Symbol,
    Term,
)
from gpverify.tactics.advice.examples import examples

MAX_INDICES = 6  # at which one quantified statement is applied
_EXAMPLE_COST = 2  # operations


def is_hopeless(context: Context, condition: Condition) -> bool:
    """Whether the solver would not show what signs did not."""
    if _is_plainly_open(context, condition):
        return True
    reached = None if condition == FALSE else symbols(condition)
    found = context.memo(("examples", reached), lambda: examples(tuple(relevant(context, reached))))
    context.spend(_EXAMPLE_COST)
    # Only a contradiction would show that such a term exists.
    return found.refute(FALSE if _is_unheard_of(context, condition) else condition)


def _is_unheard_of(context: Context, condition: Condition) -> bool:
    """Whether it says that an integral or the like exists, and no premise has one of that kind."""
    match condition:
        case Defined(Binder() | Opaque(smooth=False) as term):
            return type(term) not in context.memo(
                "kinds", lambda: {type(part) for fact in context.facts for part in fact.walk()}
            )
    return False


def _is_plainly_open(context: Context, condition: Condition) -> bool:
    """Such as x > 0, from x ≥ 0 alone."""
    match condition:
        case Compare(lhs, op, rhs):
            if rhs == ZERO and _is_loose(context, lhs):
                return True
            return difference_signs(context, lhs, rhs).isdisjoint(SIGNS[op])
        case IsInteger(term):
            loose = [p for p in open_parts(term) if isinstance(p, Term) and _is_loose(context, p)]
            return literal(term) is not None or not all(is_integer(context, x) for x in loose)
        case And(parts):
            return any(not at_a_glance(context, p) and _is_plainly_open(context, p) for p in parts)
    return False


def _is_loose(context: Context, node: Node) -> bool:
    """Whether the node is a variable with no hypotheses but integrality and a lower bound ≥ 0."""

    def ties(fact: Condition, index: tuple[Term, ...] = ()) -> frozenset[str]:
        match fact:
            case ForAll(var, body) if is_infinite(fact.lower) and is_infinite(fact.upper):
                return frozenset[str]().union(*[ties(part, (var,)) for part in conjuncts(body)])
            case Compare(_, _, Number(bound)) if bound < 0:
                pass
            case IsInteger(x) | Compare(x, ">" | ">=", Number()):
                if isinstance(x, Symbol | Indexed) and x.children == index:
                    return frozenset()
        return symbols(fact)

    return isinstance(node, Symbol | Indexed) and node.name not in context.memo(
        "tied", lambda: frozenset[str]().union(*map(ties, premises(context)))
    )


def relevant(context: Context, names: frozenset[str] | None) -> list[Condition]:
    """The premises that have one of these symbols, directly or through each other."""
    facts = known = context.memo("informative", lambda: _informative(context))
    while names is not None:
        facts = [fact for fact in known if symbols(fact) & names or not symbols(fact)]
        if names == (names := names.union(*map(symbols, facts))):
            break
    return facts


def _informative(context: Context) -> list[Condition]:
    """The premises without the evident ones: that 1/x is defined adds nothing to x > 0."""
    stated = shared_context(context, [f for f in context.facts if not isinstance(f, Defined)])
    return [f for f in premises(context) if stated.has_fact(f) or not _is_evident(stated, f)]


def _is_evident(context: Context, fact: Condition) -> bool:
    if isinstance(fact, ForAll):
        inner, fact = enter_range(context, fact, "ι")
        return _is_evident(inner, fact.body)
    return at_a_glance(context, fact)


def indices_in_use(statement: Node, unknowns: Sequence[Node]) -> list[Term]:
    """k, if the statement is about the family y and the problem has y[k]."""
    own = [m for m in unknowns if isinstance(m, Indexed | Opaque) and m.name in symbols(statement)]
    found = dict.fromkeys(i for member in own for i in member.children if isinstance(i, Term))
    return list(found)[:MAX_INDICES]
