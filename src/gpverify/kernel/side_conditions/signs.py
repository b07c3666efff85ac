"""What can be read off a term and the hypotheses without a solver. All of it holds where the term
is defined."""

from collections.abc import Iterator
from itertools import product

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
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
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


def at_a_glance(context: Context, condition: Condition) -> bool:
    """Whether the condition follows from signs and integrality alone."""
    match condition:
        case _ if condition in premises(context):
            return True
        case Compare(lhs, op, rhs):
            return difference_signs(context, lhs, rhs) <= SIGNS[op]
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
        return frozenset([(a > b) - (a < b)])
    found = add_signs(sign(context, left), negate_signs(sign(context, right)))
    return found & _stated(context).get((canonical(left), canonical(right)), ANY)


def sign(context: Context, term: Term) -> Signs:
    if (value := literal(term)) is not None:
        return frozenset([(value > 0) - (value < 0)])
    return context._once(
        ("sign", term),
        lambda: _stated(context).get((canonical(term), None), ANY) & _computed(context, term),
    )


def _stated(context: Context) -> dict[tuple[Term, Term | None], Signs]:
    def entries() -> Iterator[tuple[tuple[Term, Term | None], Signs]]:
        for fact in map(canonical, premises(context)):
            if isinstance(fact, Compare):
                signs = SIGNS[fact.op]
                for a, b, gap in (
                    (fact.lhs, fact.rhs, signs),
                    (fact.rhs, fact.lhs, negate_signs(signs)),
                ):
                    yield (a, b), gap
                    if literal(b) is not None:
                        yield (a, None), add_signs(gap, sign(context, b))

    def table() -> dict[tuple[Term, Term | None], Signs]:
        stated: dict[tuple[Term, Term | None], Signs] = {}
        for key, signs in entries():
            stated[key] = stated.get(key, ANY) & signs
        return stated

    return context._once("stated signs", table)


def _computed(context: Context, term: Term) -> Signs:
    """The signs that follow from a term's parts."""
    match term := admitted(term):
        case Apply(op, args):
            signs = FUNCTIONS[op].sign(*[sign(context, arg) for arg in args])
            exponent = literal(args[1]) if op == "pow" else None
            return signs if exponent is None or exponent % 2 == 1 else signs - {-1}
        case Indexed():
            return _member_signs(context, term)
        case Sum() | Product():
            inner, node = enter_range(context, term, "ι")
            body = sign(inner, node.body)
            if isinstance(node, Product):
                return ANY if -1 in body else POSITIVE | body if is_finite(node) else NONNEGATIVE
            return add_signs(body, body) | {0}
        case Indicator():
            return NONNEGATIVE
        case Number() | Symbol() | Opaque() | Piecewise() | Integral() | Limit() | Derivative():
            return ANY
        case _:
            return unhandled(term)


def _member_signs(context: Context, member: Indexed) -> Signs:
    stated = [f for f in facts_about(context, member) if isinstance(f, Compare) and f.lhs == member]
    bounds = [f for f in stated if literal(f.rhs) is not None]
    return ANY.intersection(*[add_signs(SIGNS[f.op], sign(context, f.rhs)) for f in bounds])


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
