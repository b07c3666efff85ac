"""What can be read off a term and the hypotheses without a solver. All of it holds where the term
is defined."""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from gpverify.kernel.binders import (
    canonical,
    enter_range,
    in_range,
    is_finite,
    is_infinite,
    open_parts,
    symbols,
)
from gpverify.kernel.side_conditions.domains import premises
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.theorem import Context
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.rewriting import substitute
from gpverify.syntax.terms import (
    ZERO,
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    ForAll,
    Indexed,
    Indicator,
    IsInteger,
    Iterated,
    Node,
    Number,
    Or,
    Product,
    Symbol,
    Term,
)

Signs = frozenset[int]
SIGNS: dict[Comparison, Signs] = {
    "<": frozenset([-1]),
    "=": frozenset([0]),
    ">": frozenset([1]),
    "<=": frozenset([-1, 0]),
    ">=": frozenset([0, 1]),
    "!=": frozenset([-1, 1]),
}
ANY, POSITIVE, NONNEGATIVE = frozenset([-1, 0, 1]), SIGNS[">"], SIGNS[">="]


def at_a_glance(context: Context, condition: Condition) -> bool | None:
    """True if the condition follows, False if it is pointless to ask the solver, else None."""
    match condition:
        case _ if condition in premises(context):
            return True
        case Compare(lhs, op, rhs):
            signs = _difference(context, lhs, rhs)
            exact = rhs == ZERO and _is_loose(context, lhs)
            return signs <= SIGNS[op] or (None if signs & SIGNS[op] and not exact else False)
        case IsInteger(term):
            loose = [part for part in open_parts(term) if _is_loose(context, part)]
            hopeless = literal(term) is not None or not all(is_integer(context, x) for x in loose)  # type: ignore[arg-type]
            return is_integer(context, term) or (False if hopeless else None)
        case And(parts):
            seen = [at_a_glance(context, part) for part in parts]
            return all(seen) or (False if False in seen else None)
        case Or(parts) if any(at_a_glance(context, part) for part in parts):
            return True
    return None


def _is_loose(context: Context, node: Node) -> bool:
    """Whether it is a variable that has no hypotheses but integrality and a lower bound ≥ 0."""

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

    return isinstance(node, Symbol | Indexed) and node.name not in context._once(
        "tied", lambda: frozenset[str]().union(*map(ties, premises(context)))
    )


def facts_about(context: Context, member: Indexed) -> list[Condition]:
    """The hypotheses on a family that plainly apply to one member."""

    def instances() -> Iterator[Condition]:
        for fact, index in product(premises(context), member.indices):
            if isinstance(fact, ForAll) and member.name in symbols(fact):
                _, *ends = conjuncts(in_range(index, fact.lower, fact.upper))
                if all(end in premises(context) for end in ends):
                    yield from conjuncts(substitute(fact.body, {fact.var.name: index}))

    return context._once(("about", member), lambda: list(instances()))


def _difference(context: Context, left: Term, right: Term) -> Signs:
    """The signs that `left - right` may have."""
    a, b = literal(left), literal(right)
    if a is not None and b is not None:
        return frozenset([(a > b) - (a < b)])
    found = _add(sign(context, left), _negate(sign(context, right)))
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
                for a, b, gap in (fact.lhs, fact.rhs, signs), (fact.rhs, fact.lhs, _negate(signs)):
                    yield (a, b), gap
                    if literal(b) is not None:
                        yield (a, None), _add(gap, sign(context, b))

    def table() -> dict[tuple[Term, Term | None], Signs]:
        stated: dict[tuple[Term, Term | None], Signs] = {}
        for key, signs in entries():
            stated[key] = stated.get(key, ANY) & signs
        return stated

    return context._once("stated signs", table)


def _computed(context: Context, term: Term) -> Signs:
    if isinstance(term, Indexed):
        stated = [f for f in facts_about(context, term) if isinstance(f, Compare) and f.lhs == term]
        bounds = [
            _add(SIGNS[f.op], sign(context, f.rhs)) for f in stated if literal(f.rhs) is not None
        ]
        return ANY.intersection(*bounds)
    if isinstance(term, Iterated):
        inner, term = enter_range(context, term, "ι")
        body = sign(inner, term.body)
        if isinstance(term, Product):
            return ANY if -1 in body else POSITIVE | body if is_finite(term) else NONNEGATIVE
        return _add(body, body) | {0}
    if not isinstance(term, Apply):
        return NONNEGATIVE if isinstance(term, Indicator) else ANY
    args = [sign(context, arg) for arg in term.args]
    match term.op, args:
        case "add", _:
            return reduce(_add, args)
        case "mul", _:
            return reduce(_multiply, args)
        case "neg", [x]:
            return _negate(x)
        case "div", [x, y]:
            return _multiply(x, y - {0})
        case "pow", [x, y]:
            exponent = literal(term.args[1])
            signed = -1 in x and (exponent is None or exponent % 2 == 1)
            return frozenset([1, *[0] * (0 in x and 1 in y), *[-1] * signed])
        case "sqrt" | "abs", [x]:
            return frozenset(map(abs, x))
        case "sign" | "erf" | "erfinv" | "sinh" | "tanh" | "atan" | "asin" | "atanh", [x]:
            return x
        case "root", [x, _]:
            return x
        case "exp" | "cosh" | "erfc" | "pi" | "e" | "factorial2", _:
            return POSITIVE
        case "gamma" | "rgamma" | "beta" | "uppergamma", _ if all(x <= POSITIVE for x in args):
            return POSITIVE
        case "factorial", [x] if x <= NONNEGATIVE:
            return POSITIVE
        case "gamma" | "factorial", _:
            return SIGNS["!="]
    return ANY


def _negate(signs: Signs) -> Signs:
    return frozenset(-x for x in signs)


def _add(left: Signs, right: Signs) -> Signs:
    opposed = any(-x in right for x in left if x)
    return ANY if opposed else frozenset(x or y for x in left for y in right)


def _multiply(left: Signs, right: Signs) -> Signs:
    return frozenset(x * y for x in left for y in right)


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
        case Apply("floor" | "ceil" | "sign" | "factorial2"):
            return True
        case Apply(op, args) if op in CLOSED_ON_INTEGERS:
            return all(is_integer(context, arg) for arg in args)
    return False


CLOSED_ON_INTEGERS = ("add", "mul", "neg", "abs", "min", "max", "gamma", "factorial", "binomial")
