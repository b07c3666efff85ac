"""What can be read off a term and the hypotheses without a solver. All of it holds where the term
is defined."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import TypeAlias

from gpverify.kernel.binders import (
    canonical,
    enter_range,
    in_range,
    is_finite,
    symbols,
)
from gpverify.kernel.functions.sign_sets import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    SIGNS,
    Signs,
    add_signs,
    negate_signs,
)
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.domains import premises
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.theorem import Context
from gpverify.syntax.queries import conjuncts, signed_summands
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    ZERO,
    And,
    Apply,
    Compare,
    Condition,
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
    Limit,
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

Summands: TypeAlias = frozenset[tuple[Term, int]]  # canonical terms, each added so many times


def at_a_glance(context: Context, condition: Condition) -> bool:
    """Whether the condition follows from signs and integrality alone."""
    match condition:
        case _ if condition in premises(context):
            return True
        case Compare(lhs, op, rhs):
            return difference_signs(context, lhs, rhs) <= SIGNS[op]
        case Not(Compare(lhs, op, rhs)):
            return difference_signs(context, lhs, rhs).isdisjoint(SIGNS[op])
        case IsInteger(term):
            return is_integer(context, term)
        case And(parts):
            return all(at_a_glance(context, part) for part in parts)
        case Or(parts):
            return any(at_a_glance(context, part) for part in parts)
    return False


def facts_about(context: Context, member: Indexed) -> list[Condition]:
    """The hypotheses on a family that plainly apply to one member."""

    def instances() -> Iterator[Condition]:
        for fact, index in product(premises(context), member.indices):
            if isinstance(fact, ForAll) and member.name in symbols(fact):
                _, *ends = conjuncts(in_range(index, fact.lower, fact.upper))
                if all(end in premises(context) for end in ends):
                    yield from conjuncts(substitute(fact.body, {fact.var.name: index}))

    return context._once(("about", member), lambda: list(instances()))


def difference_signs(context: Context, left: Term, right: Term) -> Signs:
    """The signs that `left - right` may have."""
    a, b = literal(left), literal(right)
    if a is not None and b is not None:
        return _order(a, b)
    found = add_signs(sign(context, left), negate_signs(sign(context, right)))
    return found if b == 0 else found & _stated(context, left, right)


def sign(context: Context, term: Term) -> Signs:
    if (value := literal(term)) is not None:
        return _order(value, 0)
    return context._once(
        ("sign", term), lambda: _stated(context, term, ZERO) & _computed(context, term)
    )


def _order(a: Fraction, b: Fraction | int) -> Signs:
    return SIGNS["=" if a == b else ">" if a > b else "<"]


def _stated(context: Context, left: Term, right: Term) -> Signs:
    """The signs of `left - right`, by the hypotheses that differ from it only in a number."""
    summands, offset = _gap(left, right)
    tables = [context._once("bounds", lambda: _bounds(premises(context)))]
    tables += [_bounds(facts_about(context, x)) for x, _ in summands if isinstance(x, Indexed)]
    bounds = [bound for table in tables for bound in table.get(summands, ())]
    return ANY.intersection(*[add_signs(signs, _order(offset, own)) for own, signs in bounds])


def _bounds(facts: Iterable[Condition]) -> dict[Summands, list[tuple[Fraction, Signs]]]:
    """For some summands, each number with which their total is known to have certain signs."""
    found: dict[Summands, list[tuple[Fraction, Signs]]] = {frozenset(): [(Fraction(0), SIGNS["="])]}
    for fact in facts:
        if isinstance(fact, Compare):
            for (summands, offset), signs in (
                (_gap(fact.lhs, fact.rhs), SIGNS[fact.op]),
                (_gap(fact.rhs, fact.lhs), negate_signs(SIGNS[fact.op])),
            ):
                found.setdefault(summands, []).append((offset, signs))
    return found


@lru_cache(maxsize=1 << 14)
def _gap(left: Term, right: Term) -> tuple[Summands, Fraction]:
    """`left - right` as summands that are no numbers, and a number."""
    counts: dict[Term, int] = {}
    offset = Fraction(0)
    for part, is_negated in (*signed_summands(left), *signed_summands(right, negated=True)):
        if (value := literal(part)) is None:
            part = canonical(part)
            counts[part] = counts.get(part, 0) + (-1 if is_negated else 1)
        elif value:
            offset += -value if is_negated else value
    return frozenset(item for item in counts.items() if item[1]), offset


def _computed(context: Context, term: Term) -> Signs:
    """The signs that follow from a term's parts."""
    match term := admitted(term):
        case Apply(op, args):
            signs = FUNCTIONS[op].sign(*[sign(context, arg) for arg in args])
            exponent = literal(args[1]) if op == "pow" else None
            return signs if exponent is None or exponent % 2 == 1 else signs - {-1}
        case Sum() | Product():
            inner, node = enter_range(context, term, "ι")
            body = sign(inner, node.body)
            if isinstance(node, Product):
                return ANY if -1 in body else POSITIVE | body if is_finite(node) else NONNEGATIVE
            return add_signs(body, body) | {0}
        case Indicator():
            return NONNEGATIVE
        case Number() | Symbol() | Indexed() | Opaque() | Piecewise():
            return ANY
        case Integral() | Limit() | Derivative():
            return ANY
        case _:
            return unhandled(term)


def is_integer(context: Context, term: Term) -> bool:
    if (value := literal(term)) is not None:
        return value.denominator == 1
    if IsInteger(term) in premises(context) or isinstance(term, Indicator):
        return True
    match term:
        case Indexed():
            return IsInteger(term) in facts_about(context, term)
        case Iterated():
            inner, term = enter_range(context, term, "ι")
            return is_integer(inner, term.body)
        case Apply(op, args) if kind := FUNCTIONS[op].integer:
            return kind == "always" or all(is_integer(context, arg) for arg in args)
    return False
