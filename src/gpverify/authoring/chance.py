"""Random variables, events and their moments, for proof files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gpverify.authoring.declarations import Declarer, Family
from gpverify.claims import chance
from gpverify.errors import GpverifyError
from gpverify.library.distributions import Distribution
from gpverify.syntax.chance.densities import Members
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.terms import (
    OO,
    TRUE,
    And,
    Condition,
    ForAll,
    Indexed,
    IsRandom,
    MomentKind,
    Randomness,
    Symbol,
    Term,
    TermLike,
    as_condition,
    as_term,
)

Given = Term | Condition | Sequence[Term | Condition]

random_variable = Declarer("random")


def event(names: str) -> Any:
    """Events, which combine with `&`, `|` and `~`: `event("A")` is one, `event("A B")` a pair."""
    declared = Declarer("event")(names)
    is_many = isinstance(declared, tuple)
    return tuple(map(chance.occurs, declared)) if is_many else chance.occurs(declared)


def expectation(quantity: TermLike, given: Given = ()) -> Term:
    """`given` holds random variables, of which the result is a function, or events."""
    return _moment("E", given, quantity)


def variance(quantity: TermLike, given: Given = ()) -> Term:
    return _moment("Var", given, quantity)


def covariance(one: TermLike, other: TermLike, given: Given = ()) -> Term:
    return _moment("Cov", given, one, other)


def correlation(one: TermLike, other: TermLike, given: Given = ()) -> Term:
    return _moment("Corr", given, one, other)


def probability(of: Condition, given: Given = ()) -> Term:
    return chance.probability(as_condition(of), *_parted(given))


def independent(*variables: Term | Condition | Family, given: Given = ()) -> Condition:
    """That variables or events are mutually independent, or else the members of one family."""
    match variables:
        case (Family() as family,) if isinstance(given, Sequence) and not given:
            return _sample(family, "independent")
    known = tuple(map(_variable, _listed(given)))
    listed = [_variable(variable) for variable in variables]
    if len(listed) < 2:
        raise GpverifyError("independent takes two or more variables, or one family and no given")
    return And(tuple(chance.mutually_independent(listed, known)))


def iid(family: Family) -> Condition:
    """That the members of a family are independent, and all have the same law."""
    return _sample(family, "iid")


def distributed(quantity: TermLike, law: Distribution, given: Given = ()) -> Condition:
    """`quantity | given ~ law`, as a claim, or as a hypothesis with no independence."""
    if not isinstance(law, Distribution):
        raise GpverifyError(f"expected a law such as Poisson(2), not a {type(law).__name__}")
    variables, known = _parted(given)
    return HasLaw(as_term(quantity), law.label, law.parameters, tuple(variables), known)


def drawn(variable: Term, law: Distribution) -> Condition:
    """The hypothesis that a variable, or each `y[i]`, is drawn afresh from this law.

    Given the variables in the law's parameters, it is independent of all that is not drawn from it.
    """
    found = distributed(_variable(variable), law)
    assert isinstance(found, HasLaw)
    stated: Condition = replace(found, independence="all")
    for index in variable.indices if isinstance(variable, Indexed) else ():
        stated = ForAll(index, stated, -OO, OO) if isinstance(index, Symbol) else stated
    return stated


def sample(family: Family, size: TermLike) -> Term:
    """`y_1, …, y_n` together, to condition on or to take the density of."""
    if not isinstance(family, Family) or family.domain != "random":
        raise GpverifyError('sample takes a family that random_variable.family("y") declared')
    return Members(family.name, as_term(1), as_term(size))


def _sample(family: Family, kind: Randomness) -> Condition:
    if not isinstance(family, Family) or family.domain != "random":
        raise GpverifyError(f'{kind} takes a family that random_variable.family("X") declared')
    index = Symbol("i")
    return ForAll(index, IsRandom(family[index], kind), -OO, OO)


def _variable(given: object) -> Term:
    """A random variable itself, or the indicator that stands for an event."""
    parts = given.children if isinstance(given, Condition) else ()
    if parts and isinstance(parts[0], Symbol) and given == chance.occurs(parts[0]):
        given = parts[0]
    if not isinstance(given, Symbol | Indexed) or given.domain not in ("random", "event"):
        raise GpverifyError(f"{given} is not a random variable or an event that was declared")
    return given


def _moment(kind: MomentKind, given: Given, *args: TermLike) -> Term:
    variables, known = _parted(given)
    return chance.moment(kind, *map(as_term, args), given=variables, event=known)


def _listed(given: Given) -> Sequence[Term | Condition]:
    return given if isinstance(given, Sequence) else [given]


def _parted(given: Given) -> tuple[list[Term], Condition]:
    events = tuple(part for part in _listed(given) if isinstance(part, Condition))
    variables = [as_term(part) for part in _listed(given) if not isinstance(part, Condition)]
    return variables, events[0] if len(events) == 1 else And(events) if events else TRUE
