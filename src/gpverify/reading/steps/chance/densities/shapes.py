"""The shapes of step about densities that nothing unread on the page could make true."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from gpverify.claims.chance import moments_in
from gpverify.reading.steps.chance.densities.notation import (
    densities_in,
    has_total,
    key,
    letter_of,
    mentions,
    phrases_in,
    variables_of,
)
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total, has_densities
from gpverify.syntax.queries import names, signed_factors


def loose_names(sides: Sequence[t.Term]) -> frozenset[str]:
    """The names that are no variable, index or parameter."""
    variables = variables_of(*sides)
    own = {name for x in variables for name in (key(x), key(x).lower())}
    counts = [
        end for side in sides for x in side.walk() if isinstance(x, t.Iterated) for end in x.outer
    ]
    fixed = [x for density in densities_in(*sides) for x in density.parameters]
    return names(*sides) - own - names(*variables, *counts, *fixed)


def is_general_rule(sides: Sequence[t.Term], stated: Sequence[t.Condition], is_bound: bool) -> bool:
    """Whether it rewrites densities of the same variables, and says nothing of special ones."""
    left, right = ({key(x) for x in variables_of(side)} for side in sides)
    lone = [_lone(side) for side in sides]
    laws = [{density.law for density in densities_in(side)} or {"p"} for side in sides]
    is_number = [not variables_of(side) for side in sides]
    if any(is_number):  # `KL ≥ 0` is a rule, and `p(x) = 1/2` is not
        return False
    is_same = left == right or (lone[0] and left < right) or (lone[1] and right < left)
    return (
        bool(is_same)
        and not all(lone)
        and len(variables_of(*sides)) + len(laws[0] | laws[1]) > 2  # p(x) = p(x)² is an equation
        and not any(
            own and not own_laws <= other
            for own, own_laws, other in zip(lone, laws, laws[::-1], strict=True)
        )
        and (is_bound or not _may_equate_laws(*sides))
        and not loose_names(sides)
        and not _has_related_phrase(sides)
        and not _drops_a_prior(*sides)
        and _ends(sides[0]) ^ _ends(sides[1]) <= names(*variables_of(*sides, *stated))
        and not any(map(_is_special, _parts(sides)))
        and (_is_odds(sides) or not _has_alike(sides, stated))
        and len({(d.law, d.parameters) for d in densities_in(*sides)}) <= len(laws[0] | laws[1])
        and all(len(law) == 1 for law in laws[0] | laws[1])
        and (laws[0] == laws[1] or not any(_has_bare_value(side) for side in sides))
        and calls(sides[0]) == calls(sides[1])
    )


def rearranges_phrases(sides: Sequence[t.Term]) -> bool:
    """Whether both sides are densities of the same variables, of which some are unread phrases."""
    left, right = ({key(x) for x in variables_of(side)} for side in sides)
    return (
        bool(phrases_in(*sides))
        and all(map(has_densities, sides))
        and (left == right or (_lone(sides[0]) and left < right and has_total(sides[1])))
        and not (loose_names(sides) or any(moments_in(*sides)))
    )


def _drops_a_prior(left: t.Term, right: t.Term) -> bool:
    """`p(θ) p(y | θ) = p(y | θ)` says that the prior is 1."""
    differing = set(signed_factors(left)) ^ set(signed_factors(right))
    return len(differing) == 1 and all(isinstance(x, Density) and not x.given for x, _ in differing)


def normaliser(left: t.Term, right: t.Term) -> str | None:
    """The Z of `p(θ | y) = p(y | θ) p(θ) / Z`."""
    loose = loose_names([left, right])
    own = [x for x, _ in signed_factors(right) if not loose.isdisjoint(x.free)]
    if not isinstance(left, Density) or len(own) != 1 or not isinstance(own[0], t.Symbol):
        return None
    return own[0].name if loose == {own[0].name} and own[0].name in set("ZCcKk") else None


def _has_related_phrase(sides: Sequence[t.Term]) -> bool:
    """Whether one phrase may imply another, or be about a variable beside it."""
    phrases = phrases_in(*sides)
    others = [x for x in variables_of(*sides) if x not in phrases]
    return len(phrases) > 1 or any(mentions(x, others) for x in phrases)


def _may_equate_laws(left: t.Term, right: t.Term) -> bool:
    """Whether it may rest on a choice such as q(z) = p(z | x). Nobody keeps a ratio that is 1."""

    def has_ratio(side: t.Term) -> bool:
        pairs = combinations(densities_in(side), 2)
        return any(a.law != b.law and set(a.variables) == set(b.variables) for a, b in pairs)

    own, other = ({density.law for density in densities_in(side)} for side in (left, right))
    return len(own | other) > 1 and not has_ratio(right) and (own != other or has_ratio(left))


def _ends(side: t.Term) -> frozenset[str]:
    """The names in the bounds of its ranges, which may be guessed where `∏_i` states none."""
    runs = [part for part in side.walk() if isinstance(part, t.Iterated | Members)]
    return names(*[end for run in runs for end in (run.lower, run.upper)]) & side.free


def _parts(sides: Sequence[t.Term]) -> Iterator[t.Node]:
    return (part for side in sides for part in side.walk())


def calls(side: t.Term) -> set[str]:
    return {part.name for part in side.walk() if isinstance(part, t.Opaque)}


def _lone(side: t.Term) -> bool:
    """Whether it is one density or entropy, or the logarithm of one."""
    if isinstance(side, t.Apply) and side.op in ("log", "logb"):
        return _lone(side.args[0])
    return isinstance(side, Density | Information)


def _is_special(part: t.Node) -> bool:
    """Whether it may rest on which values there are, or on what a quantity is made of."""
    match part:
        case Density():
            return any(str(x).lower() != str(value).lower() for x, value in part.arguments)
        case Information():
            return not all(isinstance(x, t.RandomSymbol | Members) for x in part.children[:-1])
        case t.Apply("add", args):  # the cases of a partition, as in p(x, a) + p(x, b)
            bare = [[x for x, _ in signed_factors(arg) if isinstance(x, Density)] for arg in args]
            return any(bare)
        case t.Apply("mul", args):  # `log a b` may be the logarithm of a product
            logs = [n for n, x in enumerate(args) if getattr(x, "op", "") in ("log", "logb")]
            return bool(logs) and any(map(has_densities, args[logs[0] + 1 :]))
        case t.Apply(op, args) if op not in ("neg", "pow"):  # a formula for some density
            return op != "div" and any(map(_has_bare_value, args))
        case t.Number(_, places):
            return bool(places)
        case t.Compare() | t.Integral() | t.Limit():
            return True
        case Total(_, _, body):
            return not densities_in(body)
    return False


def _has_bare_value(node: t.Node) -> bool:
    """Whether a variable's value stands outside the densities and the unknown functions."""
    if isinstance(node, Density | Information | t.Opaque):
        return False
    parts = [node.body] if isinstance(node, Total | t.Derivative | t.Iterated) else node.children
    return isinstance(node, t.RandomSymbol | t.Symbol) or any(map(_has_bare_value, parts))


def _is_odds(sides: Sequence[t.Term]) -> bool:
    """Whether it only multiplies densities, with the priors of hypotheses such as H_0 and H_1."""
    numbered = {x for x in variables_of(*sides) if key(x)[-1].isdigit()}
    priors = {d.variables[0] for d in densities_in(*sides) if len(d.arguments) == 1}
    plain = [letter_of(x) for x in variables_of(*sides) if x not in numbered]
    is_product = all(getattr(x, "op", "mul") in ("mul", "div") for x in _parts(sides))
    is_apart = len(set(plain)) == len(plain) and set(plain).isdisjoint(map(letter_of, numbered))
    return is_product and is_apart and numbered <= priors and not has_total(*sides)


def _has_alike(sides: Sequence[t.Term], stated: Sequence[t.Condition]) -> bool:
    """Whether two names, as `x` and `x′`, may be values or parts of one variable."""
    together = [set(variables_of(x)) for x in _parts(sides) if isinstance(x, Density | Information)]
    modelled = {key(x) for x in variables_of(*stated) if x.children}
    drawn = {x for density in densities_in(*sides) for x in density.variables}
    return any(
        letter_of(a) == letter_of(b)
        and (letter_of(a).isascii() or not drawn.isdisjoint([a, b]))  # unlike the θ and θ′ of EM
        and not any({a, b} <= own for own in together)
        and not (key(a) == key(b) and key(a) in modelled)
        for a, b in combinations(variables_of(*sides), 2)
    )
