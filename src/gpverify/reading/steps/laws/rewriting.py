"""The letters of a step under named laws: which are variables, values, or known to no law."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from gpverify.claims.causes import Cause
from gpverify.claims.chance import Variable, key_of, variables_in
from gpverify.claims.statements import Statement
from gpverify.library.joint_laws import distribution
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.symbols.table import SQUARED
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.names import family_key
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import names, signed_factors, signed_summands
from gpverify.syntax.substitution import fresh, substitute, unfold
from gpverify.syntax.terms import Condition, Indexed, Moment, Symbol, Term
from gpverify.syntax.traversal import replace_parts

_Quantity = Moment | Density | Information
_INDICES = frozenset("ijk")


@dataclass(frozen=True)
class Unmatched:
    """The names that a relation may owe to something else than the laws."""

    foreign: frozenset[str]  # the other side cannot depend on them, as on the λ of `E[y] = λ`
    loose: frozenset[str]  # they may be special, as the x of `f_X(x) = 1/2` is, or i ≠ j
    lost: frozenset[str]  # parameters and data that the claimed formula does not hold


def with_variables(term: Term, keys: frozenset[str]) -> Term:
    """The term with `X_i` for its value `x_i`, and with a variable `σ²` for each power of σ."""

    def change(node: t.Node) -> t.Node | None:
        match node:
            case Indexed(name, indices) if family_key(name) not in keys:
                if family_key(name.upper()) in keys:
                    return Indexed(name.upper(), indices)
            case t.Apply("pow", (Symbol(name), t.Number(2))) if name + SQUARED in keys:
                return Symbol(name + SQUARED)
            case Symbol(name) if name + SQUARED in keys:
                return sqrt(Symbol(name + SQUARED))
            case t.Binder(Symbol(name)) if name + SQUARED in keys:
                raise Refusal(f"{name} is bound, and its square is random", 0, Cause.AMBIGUOUS)
        return None

    return replace_parts(term, change)


def is_determined_by_laws(side: Term) -> bool:
    return any(isinstance(part, _Quantity) for part in side.walk())


def _quantities(side: t.Node) -> Iterator[_Quantity]:
    return (part for part in side.walk() if isinstance(part, _Quantity))


def is_about(sides: Sequence[Term], keys: frozenset[str], constants: frozenset[str]) -> bool:
    """Whether they hold moments or densities, of the variables with these keys and of no others."""
    held = [names(part) | variables_in(part) for side in sides for part in _quantities(side)]
    return any(own & keys for own in held) and all(
        own & keys or not own - constants for own in held
    )


def _blanked(side: Term) -> Term:
    return replace_parts(side, lambda x: t.ZERO if isinstance(x, _Quantity) else None)


def _outside(side: Term) -> frozenset[str]:
    """The names that stand outside every moment and density."""
    return names(_blanked(side))


def formulas_of(statement: Statement) -> list[Term]:
    """What is claimed, without the moments and densities that it is claimed of."""
    parts = [x.parameters if isinstance(x, HasLaw) else (x,) for x in statement.formulas()]
    return [_blanked(unfold(x)) for own in parts for x in own if isinstance(x, Term)]


def _observed(*sides: Term) -> frozenset[str]:
    """The names of the values at which densities are taken, or that are given."""
    values: list[Term] = []
    for part in (part for side in sides for part in _quantities(side)):
        if isinstance(part, Density):
            values += part.values + part.given_values
        elif isinstance(part, Moment):
            values += part.given
            fixed = [x for x in part.walk() if isinstance(x, t.Compare) and x.op == "="]
            values += [x.rhs for x in fixed if isinstance(x.lhs, Variable)]
    return names(*values) | variables_in(*values)


def values_in(*sides: Term) -> frozenset[str]:
    """The names that stand for numbers, which a condition may then restrict."""
    sides = tuple(map(unfold, sides))
    return _observed(*sides).union(*map(_outside, sides))


def unmatched(sides: Sequence[Term], laws: Sequence[Condition], keys: frozenset[str]) -> Unmatched:
    parameters, observed = names(*laws) - keys, _observed(*sides)
    parts = [part for side in sides for part in side.walk()]
    sizes = names(*[part for part in parts if isinstance(part, Members)])
    left, right = (names(side) | variables_in(side) for side in sides)
    inside = names(*[part for part in parts if isinstance(part, _Quantity)]) - keys
    one_sided = (left ^ right) - parameters - keys - _INDICES
    unseen = (_outside(sides[0]) ^ _outside(sides[1])) & keys - observed
    written = frozenset[str]().union(*map(_outside, sides))
    lost = ((parameters - inside) | observed | sizes) - written - _INDICES
    counts = names(*[end for x in parts if isinstance(x, t.Iterated) for end in x.outer])
    indices = {i for x in parts if isinstance(x, Indexed) and key_of(x) in keys for i in x.indices}
    free = {
        i.name for i in indices if isinstance(i, Symbol) and any(i.name in s.free for s in sides)
    }
    return Unmatched(
        foreign=(one_sided - inside) | unseen,
        loose=(one_sided & inside - sizes - counts) | (free if len(free) > 1 else set()),
        lost=frozenset() if all(map(is_determined_by_laws, sides)) else lost,
    )


def likely_ranges(sides: Sequence[Term], laws: Sequence[HasLaw]) -> Iterator[Condition]:
    """The `k` of `P(N = k)`, the `t` of `P(T > t)` and the `y` of `f_Y(y)` can occur."""
    by_key = {key_of(law.subject): law for law in laws if isinstance(law.subject, Variable)}
    constants = names(*[x for law in laws for x in law.parameters])
    free = frozenset[str]().union(*[side.free for side in sides])
    known = (free | constants) - (by_key.keys() - _observed(*sides))
    for quantity, value in _bounded(sides):
        added = [x for x, is_subtracted in signed_summands(value) if not is_subtracted]
        points = [
            x for x in added if isinstance(x, Symbol) and x.name in free - constants - by_key.keys()
        ]
        held = names(quantity) & by_key.keys()
        if isinstance(quantity, Variable) and key_of(quantity) in by_key:
            law = distribution(by_key[key_of(quantity)])
            yield from (c for x in points for c in law.support(x) if names(c) <= known)
        elif points == [value] and len(held) == 1 and held <= quantity.free:
            source = fresh(min(held).lower(), known | by_key.keys())
            yield value.eq(substitute(quantity, {min(held): source}))
            yield from distribution(by_key[min(held)]).support(source)
    for part in (part for side in sides for part in unfold(side).walk()):
        match part:
            case t.And(
                (t.Compare(Symbol() as a, "<" | "<=", x), t.Compare(y, "<" | "<=", Symbol() as b))
            ):
                yield from [a < b] if x == y and names(a, b) <= free - by_key.keys() else ()


def _bounded(sides: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Each quantity with the value that it is given or compared with."""
    for part in (x for side in sides for whole in _quantities(unfold(side)) for x in whole.walk()):
        if isinstance(part, Density):
            yield from part.arguments
        elif isinstance(part, t.Compare):
            yield from [(part.lhs, part.rhs), (part.rhs, part.lhs)]


def keeps_no_constant(term: Term, varying: frozenset[str], additive: bool) -> bool:
    """Whether each summand, or each factor, holds a varying name, inside `∑` or `∏` too."""
    for part, _ in signed_summands(term) if additive else signed_factors(term):
        if isinstance(part, t.Sum if additive else t.Product):
            if not keeps_no_constant(part.body, varying, additive):
                return False
        elif part.free.isdisjoint(varying) and part != t.ONE:
            return False
    return True


def proportional_in(head: t.Node, is_data: Callable[[Term], bool]) -> list[tuple[Symbol, ...]]:
    """The values that may vary in a chain that starts with this density.

    Those are its own, unless they are data: a likelihood varies with what is given.
    """
    if not isinstance(head, Density):
        return []

    def symbols(values: Iterable[Term]) -> tuple[Symbol, ...]:
        return tuple(value for value in values if type(value) is Symbol)

    own = list(zip(head.variables, head.values, strict=True))
    unknowns = symbols(value for x, value in own if not is_data(x))
    given = symbols(head.given_values)
    choices = [unknowns] if unknowns else [symbols(head.values), given, given[:1]]
    return [choice for choice in dict.fromkeys(choices) if choice]
