"""Simple conditions on symbols: those that notation implies, and whether they fit together."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import pairwise

from gpverify.reading.latex.grammar.ellipsis import offset
from gpverify.syntax.queries import quantified_conjuncts, signed_factors
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    IsInteger,
    Iterated,
    Named,
    Node,
    Number,
    Or,
    Symbol,
    Term,
)

_FEW = 5


def of_kind(kind: str, term: Term) -> list[Condition]:
    """What it means to call a symbol positive, a count, a probability and so on."""
    if kind == "scale":
        return [atom > 0 for atom in _positive_symbols(term)]
    if not isinstance(term, Symbol | Indexed):
        return []
    meanings: dict[str, list[Condition]] = {
        "binary": [IsInteger(term), term >= 0, term <= 1],
        "positive_integer": [IsInteger(term), term >= 1],
        "natural": [IsInteger(term), term >= 0],
        "size": [IsInteger(term), term >= 0],
        "integer": [IsInteger(term)],
        "positive": [term > 0],
        "negative": [term < 0],
        "nonnegative": [term >= 0],
        "probability": [term > 0, term < 1],
        "real": [Defined(term)],
    }
    return meanings[kind]


def interior(conditions: Sequence[Condition]) -> Iterator[Condition]:
    """A law's parameter conditions without the degenerate ends, put on single symbols."""
    for condition in conditions:
        match condition:
            case Compare(term, ">" | ">=", bound) if bound == ZERO:
                yield from (atom > 0 for atom in _positive_symbols(term))
            case Compare(Symbol() | Indexed() as lhs, op, Symbol() | Indexed() | Number() as rhs):
                yield Compare(lhs, "<" if op == "<=" else ">" if op == ">=" else op, rhs)
            case IsInteger(Symbol() | Indexed()):
                yield condition


def _positive_symbols(term: Term) -> Iterator[Term]:
    """The symbols of a positive product, which authors take to be positive one by one."""
    for factor, _ in signed_factors(term):
        match factor:
            case Symbol() | Indexed():
                yield factor
            case Apply("sqrt" | "pow", (base, *_)):
                yield from _positive_symbols(base)


def needed_positive(term: Term) -> set[str]:
    """The symbols of which a term takes the logarithm or the root."""
    return {
        node.args[0].name
        for node in term.walk()
        if isinstance(node, Apply) and node.op in ("log", "sqrt")
        if isinstance(node.args[0], Symbol) and node.args[0].name in term.free
    }


def counted(term: Term, bounds_only: bool = False) -> Iterator[Condition]:
    """That the symbols which count something are whole numbers."""
    for node in term.walk():
        counts: Sequence[Term] = ()
        if isinstance(node, Iterated):
            start, shift = offset(node.lower)
            if isinstance(start, Symbol) and start.name in term.free and shift.denominator == 1:
                yield IsInteger(start)
        match node:
            case Iterated(lower=lower, upper=Symbol() as upper) if upper.name in term.free:
                yield IsInteger(upper)
                if lower in (ZERO, ONE):
                    yield upper >= lower
            case Iterated(upper=Apply("add") as upper):
                whole, shift = offset(upper)
                if isinstance(whole, Symbol) and whole.name in term.free and shift.denominator == 1:
                    yield IsInteger(whole)
                    if node.lower == ZERO and shift == -1:
                        yield whole >= 0
            case Iterated(upper=Indexed() as upper):
                yield from (for_all(IsInteger(upper)), for_all(upper >= 1))
            case Apply("factorial" | "factorial2" | "binomial", arguments) if not bounds_only:
                counts = arguments[-1:]
        for count in counts:
            if isinstance(count, Symbol | Indexed) and (count.free <= term.free or count.children):
                yield from (for_all(IsInteger(count)), for_all(count >= 0))


def points_of_densities(term: Term) -> Iterator[Symbol]:
    """The free symbols at which named densities are taken."""
    for node in term.walk():
        match node:
            case Named(args=(Symbol(name) as point, _, *_), is_density=True) if name in term.free:
                yield point


def ends(point: Symbol, conditions: Sequence[Condition]) -> tuple[Term, Term]:
    """The bounds that these conditions put on a symbol."""
    bounds = {c.op[0]: c.rhs for c in conditions if isinstance(c, Compare) and c.lhs == point}
    return bounds.get(">", -OO), bounds.get("<", OO)


def for_all(condition: Condition) -> Condition:
    """A condition on `y_i` as one on the whole family."""
    members = [node for node in condition.walk() if isinstance(node, Indexed)]
    indices = [i for member in members for i in member.indices if isinstance(i, Symbol)]
    free = [index for index in dict.fromkeys(indices) if index.name in condition.free]
    return reduce(lambda body, index: ForAll(index, body, -OO, OO), free, condition)


def closure(condition: Condition) -> Condition:
    """`x ≥ a` for `x > a`."""
    match condition:
        case Compare(lhs, "<" | ">" as op, rhs):
            return Compare(lhs, "<=" if op == "<" else ">=", rhs)
        case ForAll(var, body, lower, upper):
            return ForAll(var, closure(body), lower, upper)
    return condition


def is_bound(condition: Condition) -> bool:
    """Whether a condition only compares symbols and numbers, or calls a symbol an integer."""
    terms = [_node(term) for _, part in quantified_conjuncts(condition) for term in part.children]
    return all(isinstance(term, Symbol | float | str) for term in terms)


def is_listing(condition: Condition) -> bool:
    """Whether it lists the values of a symbol, as `y ∈ {0, 1}` does."""
    parts = [part for _, part in quantified_conjuncts(condition)]
    return all(isinstance(part, Or) and all(map(is_bound, part.parts)) for part in parts)


def confining(conditions: Sequence[Condition]) -> Iterator[Condition]:
    """Those that leave a symbol so few values that a wrong formula may be right at all of them."""
    parts = [(whole, part) for whole in conditions for _, part in quantified_conjuncts(whole)]
    integers = {_node(part.term) for _, part in parts if isinstance(part, IsInteger)}
    for whole, part in parts:
        match part:
            case Compare(term, "<" | "<=", Number(most)) if most <= _FEW:
                yield from [whole] * (_node(term) in integers)
            case Or() if is_listing(part):
                yield whole


def is_contradictory(conditions: Sequence[Condition]) -> bool:
    """True only when certain. It is slower than `compatible`, and sees more."""
    unfolded = [unfold(condition) for condition in conditions]
    mentions = Counter(name for condition in unfolded for name in condition.free)

    def is_lone_bound(condition: Condition) -> bool:
        match condition:
            case Compare(Symbol(name), _, Number()):
                return mentions[name] == 1
        return False

    rest = tuple(condition for condition in unfolded if not is_lone_bound(condition))
    if not rest:
        return False
    from gpverify.tactics.prove import contradictory

    return contradictory(rest)


def follows(condition: Condition, known: Sequence[Condition]) -> bool:
    """True only when the condition is certain to hold wherever the known ones do."""
    if condition in known:
        return True
    from gpverify.tactics.prove import contradictory

    return contradictory([unfold(part) for part in (*known, ~condition)])


def compatible(new: Condition, known: Sequence[Condition]) -> bool:
    """Whether the orderings leave each term room: no cycle, and no integer between 0 and 1."""
    below: list[tuple[object, object]] = []
    wholes, under_one = [], []
    for quantifiers, part in quantified_conjuncts(*known, new):
        bound = {quantifier.var for quantifier in quantifiers}
        if isinstance(part, IsInteger):
            wholes.append(_end(part.term, bound))
        elif isinstance(part, Compare) and part.op not in ("=", "!="):
            low, high = (part.lhs, part.rhs) if "<" in part.op else (part.rhs, part.lhs)
            below.append(pair := (_end(low, bound), _end(high, bound)))
            under_one += [pair[0]] if pair[1] == 1.0 and "=" not in part.op else []
    # What holds of a family holds of each of its members.
    members = {end for pair in below for end in pair if isinstance(end, Indexed)}
    for member in members:
        wholes += [member] * (member.name in wholes)
        under_one += [member] * (member.name in under_one)
    below += [
        (member, high) if low == member.name else (low, member)
        for low, high in below
        for member in members
        if member.name in (low, high) and members.isdisjoint((low, high))
    ]
    below += pairwise(sorted({end for pair in below for end in pair if isinstance(end, float)}))
    if any(whole in under_one and (0.0, whole) in below for whole in wholes):
        return False
    while below:
        uppers = {upper for _, upper in below}
        rest = [pair for pair in below if pair[0] in uppers]
        if len(rest) == len(below):
            return False
        below = rest
    return True


def _end(term: Term, bound: Collection[Symbol]) -> object:
    """A side of an ordering. `y_i` stands for its whole family only if i is `bound`."""
    is_member = isinstance(term, Indexed) and not all(index in bound for index in term.indices)
    return term if is_member else _node(term)


def _node(term: Node) -> object:
    match term:
        case Number(value) if abs(value) < 10**100:
            return float(value)
        case Apply("neg", (Number(value),)) if value < 10**100:
            return -float(value)
        case Indexed(name):
            return name
    return term
