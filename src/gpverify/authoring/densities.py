"""Densities with no formula, their totals and information measures, for proof files."""

from collections.abc import Callable, Sequence

from gpverify.claims.chance import key_of, with_random_symbols
from gpverify.errors import GpverifyError
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.operators import log
from gpverify.syntax.terms import Indexed, RandomSymbol, Symbol, Term, TermLike, as_term
from gpverify.syntax.traversal import replace_parts

Variables = Term | Sequence[Term]


def density(letter: str = "p") -> Callable[..., Density]:
    """A joint law's densities, as `p(x, y, given=z)`. Moments and independence belong to `p`."""

    def at(*variables: Term, given: Variables = ()) -> Density:
        known = _listed(given)
        if not variables or len({*variables, *known}) < len(variables) + len(known):
            raise GpverifyError("a density takes one or more variables, each once")
        return Density(letter, _named(variables), variables, _named(known), known)

    return at


def total(*variables: Term) -> Callable[[TermLike], Term]:
    """The sum or integral over all values of random variables: `total(z)(p(x, z))`."""
    named = dict(zip(variables, _named(variables), strict=True))

    def over(body: TermLike) -> Term:
        return Total("integral", tuple(named.values()), replace_parts(as_term(body), named.get))  # type: ignore[arg-type]

    return over


def divergence(one: Density, other: Density) -> Term:
    """The Kullback-Leibler divergence `KL(one ‖ other)` of two densities of the same variables."""
    if not (isinstance(one, Density) and isinstance(other, Density)):
        raise GpverifyError("divergence takes two densities, as q(z) and p(z, given=x)")
    if set(one.values) != set(other.values):
        raise GpverifyError(f"{one} and {other} are not densities of the same variables")
    return total(*one.values)(one * log(one / other))


def entropy(*variables: Term, given: Variables = ()) -> Term:
    """The entropy of discrete variables, in nats."""
    return Information("H", _typed(variables), (), _typed(_listed(given)))


def mutual_information(one: Variables, other: Variables, given: Variables = ()) -> Term:
    return Information("I", *[_typed(_listed(side)) for side in (one, other, given)])  # type: ignore[arg-type]


def _listed(variables: Variables) -> tuple[Term, ...]:
    return (variables,) if isinstance(variables, Term) else tuple(variables)


def _typed(quantities: Sequence[Term]) -> tuple[Term, ...]:
    parts = [part for quantity in quantities for part in quantity.walk()]
    own = [x for x in parts if isinstance(x, Symbol | Indexed) and x.domain == "random"]
    return tuple(with_random_symbols(x, frozenset(map(key_of, own))) for x in quantities)


def _named(variables: Sequence[Term]) -> tuple[Term, ...]:
    named = _typed(variables)
    for given, typed in zip(variables, named, strict=True):
        if not isinstance(typed, RandomSymbol | Members):
            raise GpverifyError(f"{given} is not a random variable that was declared")
    return named
