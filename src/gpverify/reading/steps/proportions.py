"""The variables in which a `∝` is meant, and the constants that it drops."""

import re
import unicodedata
from dataclasses import replace

from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import definable
from gpverify.syntax.queries import families, signed_factors, signed_summands
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import EULER, Apply, Opaque, Piecewise, Product, Symbol, Term

Choices = tuple[tuple[Symbol, ...], ...]
Names = tuple[str, ...]

# The letters that texts keep for the unknown, the commonest first.
_CUSTOMARY = ("θ", "λ", "μ", "p", "π", "φ", "ϕ", "τ", "σ", "x", "z")


def variables(head: Span, left: Term | None, right: Term | None) -> tuple[Choices, bool]:
    """The reasonable choices, and whether they are more than a guess.

    `head` is the start of the chain. If it is a call such as `p(λ|y)`, it names the variable.
    """
    sides = [side.free for side in (left, right) if side is not None]
    first, *given = _arguments(head) or [()]
    own = tuple(name for name in first if any(name in side for side in sides))
    shared = frozenset.intersection(*sides) if sides else frozenset[str]()
    behind = [found for group in given if (found := tuple(n for n in group if n in shared))]
    if own:
        best, is_sure = _of_density(own, behind, _factors(left), _factors(right))
    elif behind and all(_is_data(name) or name == "…" for name in first):  # of y_1, …, y_n
        best = list(dict.fromkeys([behind[0], behind[0][:1]]))
        is_sure = _sample_parts(left) != _sample_parts(right)  # else it may be meant in the sample
    else:
        best, is_sure = _guessed(
            sorted(shared.difference(*given)) or sorted(shared), _factors(right)
        )
    return tuple(tuple(map(Symbol, choice)) for choice in best), is_sure


def with_nonzero_constants(reading: Reading) -> Reading:
    """`c·x ∝ x` takes for granted that c is not 0, if nothing is said of c or it is a call."""
    statement = reading.statement
    if not isinstance(statement, Relation) or statement.op != "∝":
        return reading
    left, right = (
        [x for x, divides in signed_factors(unfold(side)) if not divides]
        for side in (statement.lhs, statement.rhs)
    )
    varying = {x.name for x in statement.variables}
    dropped = [x for x in dict.fromkeys(left + right) if (x in left) != (x in right)]
    nonzero = [x.ne(0) for x in dropped if x.free.isdisjoint(varying) and _is_unknown(x, reading)]
    hypotheses = (*statement.hypotheses, *nonzero)
    return replace(reading, statement=replace(statement, hypotheses=hypotheses))


def drops_calls(reading: Reading) -> bool:
    """Whether it is a `∝` whose variables are in no unknown call."""
    statement = reading.statement
    if not isinstance(statement, Relation) or statement.op != "∝":
        return False
    calls = [x for x in unfold(statement.lhs).walk() if isinstance(x, Opaque)]
    return all(x.free.isdisjoint(v.name for v in statement.variables) for x in calls)


def _is_unknown(factor: Term, reading: Reading) -> bool:
    if isinstance(factor, Product):
        return isinstance(factor.body, Opaque)
    return isinstance(factor, Opaque) or str(factor) in reading.guessed


def _of_density(
    own: Names, behind: list[Names], left: list[frozenset[str]], right: list[frozenset[str]]
) -> tuple[list[Names], bool]:
    """A density's first arguments. One of data may also be a likelihood, in its parameters."""
    unknowns = tuple(name for name in own if not _is_data(name))
    if unknowns:  # p(y, θ) is often taken at the data
        return list(dict.fromkeys([own, unknowns])), True
    rivals = list(dict.fromkeys([*behind, *[(name,) for group in behind for name in group]]))

    def has_data_alone(factors: list[frozenset[str]], parameters: Names) -> bool:
        return any(free.isdisjoint(parameters) and not free.isdisjoint(own) for free in factors)

    rivals = [rival for rival in rivals if not has_data_alone(right, rival)]
    # Dropping a factor such as 1/y! shows that the parameters are meant.
    likelihoods = [rival for rival in rivals if has_data_alone(left, rival)]
    is_doubtful = any(_score(rival, right) > _score(own, right) for rival in rivals)
    return [own, *likelihoods[:1]], bool(likelihoods) or not is_doubtful


def _guessed(candidates: list[str], kept: list[frozenset[str]]) -> tuple[list[Names], bool]:
    """One writes `∝` to drop the factors without the variable, so it is in most of those left."""
    scores = {name: _score((name,), kept) for name in candidates}
    best = [name for name in candidates if scores[name] == max(scores.values())]
    if customary := [name for name in _CUSTOMARY if name in best]:
        return [(customary[0],)], len(customary) == 1
    is_sure = len(best) == 1 and set(_CUSTOMARY).isdisjoint(candidates)
    return [tuple(best)] if best else [], is_sure


def _is_data(name: str) -> bool:
    """Whether a name has a letter that texts keep for observations, in any font."""
    return unicodedata.normalize("NFKD", name).startswith(tuple("xyXYkntD"))


def _score(choice: Names, factors: list[frozenset[str]]) -> int:
    return sum(not free.isdisjoint(choice) for free in factors)


def _factors(term: Term | None) -> list[frozenset[str]]:
    """The symbols of each factor. A named density has the factors of its formula."""
    found = []
    for factor, _ in signed_factors(unfold(term)) if term is not None else ():
        found += _factors(factor.values[0]) if isinstance(factor, Piecewise) else [factor.free]
    return found


def _sample_parts(term: Term | None) -> set[Term]:
    """The factors, and the summands of exponents, that hold members of a family."""
    if term is None or not families(term):
        return set()
    term = unfold(term)
    for parts in (signed_factors(term), signed_summands(term)):
        if len(own := [part for part, _ in parts]) > 1:
            return set[Term]().union(*map(_sample_parts, own))
    if isinstance(term, Apply) and (term.op in ("exp", "neg") or term.args[:1] == (EULER,)):
        return _sample_parts(term.args[-1])
    return {term}


def _arguments(head: Span) -> list[Names]:
    """The names in each group of arguments: (μ, σ) and (y) for `p(μ, σ²|y)`."""
    call = re.search(r"\((.*)\)", head.key) if definable(head) else None
    groups = [group.split(",") for group in re.split("[|;]", call[1])] if call else []
    return [tuple(re.sub(r".*=|\^\{?2\}?$", "", name) for name in group) for group in groups]
