"""What a page says of the independence of its variables, and what it may have left unsaid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from gpverify.claims.chance import mutually_independent, with_random_symbols
from gpverify.reading.evidence.random_variables import Sentence, Words
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.grammar.unknown.densities import arguments
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, has, split
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.chance.densities.notation import (
    densities_in,
    key,
    letter_of,
    variables_of,
)
from gpverify.reading.steps.chance.letters import for_every_index, generic
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Members
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names, operands
from gpverify.syntax.substitution import fresh, multiply_all
from gpverify.syntax.traversal import N

Separation = tuple[tuple[t.Term, ...], tuple[t.Term, ...], tuple[t.Term, ...]]

_MARKOV = re.compile(r"(?<!non-)(?<!non )\bmarkov(?:ian| (?:property|assumption|(chain|process)))")
_NOT_A_CHAIN = re.compile(r"hidden|order|semi|monte carlo|decision")
_OF_A_CHAIN = re.compile(r"(?<!state )(?<!states )\b(?:of|by|on|from) (?:an?|the) (?:[\w-]+ )?$")
_PARAMETER = re.compile("[α-ωϕϑ]")
_MOST_GUESSES = 4


def general(node: N) -> N:
    """The formula at every value of its variables."""
    return with_random_symbols(node, frozenset(map(key, variables_of(node))))


def factors_of(term: t.Term) -> list[Density]:
    """The densities of a product, those under a `∏` too. It has none if it has anything else."""
    found: list[Density] = []
    for factor in operands("mul", term):
        inner = factors_of(factor.body) if isinstance(factor, t.Product) else []
        if not (inner or isinstance(factor, Density)):
            return []
        found += inner or densities_in(factor)
    return found


def joint_of(product: t.Term) -> Density | None:
    """The density of all the variables that the factors are for, given any others."""
    factors = factors_of(product)
    own = _covered(product)
    if not factors or not own or len({factor.law for factor in factors}) > 1:
        return None
    families = {key(x) for x in own}
    given = tuple(x for x in variables_of(product) if key(x) not in families)
    return Density(factors[0].law, tuple(own), tuple(own), given, given)


def _covered(product: t.Term) -> list[t.Term]:
    found: list[t.Term] = []
    for factor in operands("mul", product):
        if isinstance(factor, t.Product):
            for x in _covered(factor.body):
                if not (isinstance(x, t.RandomSymbol) and x.indices == (factor.var,)):
                    return []
                found.append(Members(x.name, factor.lower, factor.upper))
        elif isinstance(factor, Density):
            found += factor.variables
    return found


def is_factorisation(whole: t.Term, product: t.Term) -> bool:
    """Whether each variable of a density has one factor, and some factor leaves a condition out."""
    factors, own = factors_of(product), _covered(product)
    if not (isinstance(whole, Density) and own and {x.law for x in factors} == {whole.law}):
        return False
    if any(x != value for d in (whole, *factors) for x, value in d.arguments):
        return False
    if t.Product in map(type, product.walk()):
        keys = {key(x) for x in own}
        others = {key(x) for x in variables_of(product)} - keys
        return keys == set(map(key, whole.variables)) and others <= set(map(key, whole.given))
    if sorted(map(str, own)) != sorted(map(str, whole.variables)):
        return False
    placed, drops = set(whole.given), False
    while ready := [factor for factor in factors if placed >= set(factor.given)]:
        factor = max(ready, key=lambda factor: len(factor.given))
        drops |= placed != set(factor.given)
        placed |= set(factor.variables)
        factors.remove(factor)
    return drops and not factors


def as_equation(law: str, separation: Separation) -> t.Condition:
    """`a ⊥ b | c` under a law, which is `p(a | b, c) = p(a | c)`."""
    own, other, given = separation
    wide = Density(law, own, own, other + given, other + given)
    return wide.eq(Density(law, own, own, given, given))


def written_separation(tokens: Tokens, scope: Scope) -> Separation | None:
    """The three lists of `a ⊥ b | c`."""
    tokens = tokens[0].items if len(tokens) == 1 and tokens[0].items else tokens
    whole, *given = split(tokens, "|∣")
    sides = [side for side in split(whole, "⊥") if side]
    if len(sides) != 2 or len(given) > 1:
        return None
    found = [_listed(side, scope) for side in (*sides, *given)]
    return (found[0], found[1], found[2] if given else ()) if all(found) else None


def written_chain(members: Sequence[Span], scope: Scope) -> list[Separation]:
    """What a Markov chain `X → Y → Z` says."""
    links = [_listed(member.tokens, scope) for member in members]
    pairs = range(2, len(links)) if all(links) else ()
    return [(links[n], sum(links[: n - 1], ()), links[n - 1]) for n in pairs]


def _listed(tokens: Tokens, scope: Scope) -> tuple[t.Term, ...]:
    tokens = [token for token in tokens if token.sign != "."]
    tokens = tokens[0].items if len(tokens) == 1 and tokens[0].items else tokens
    try:
        parser = PrecedenceParser(scope, {}, abstract=True)
        return () if has(tokens, "=") else tuple(x for x, _ in arguments(parser, tokens))
    except Refusal:
        return ()


def said_separations(words: Words, scope: Scope) -> Iterator[tuple[Separation, Block]]:
    """Those of sentences such as "x and y are independent given z"."""

    def listed(blocks: Sequence[Block]) -> list[tuple[t.Term, ...]]:
        return [
            () if b.formula.display else _listed(span(b.formula.tex).tokens, scope) for b in blocks
        ]

    for said in (x for sentence in words.in_force for x in sentence.parsed.independences):
        lists = [listed(side) for side in (said.left, said.right, said.given)]
        if not all(own for side in lists for own in side):
            continue
        left, right, given = (tuple(x for own in side for x in own) for side in lists)
        if right:
            yield (left, right, given), said.left[0]
        else:
            yield from ((((x,), left[n:], given), said.left[0]) for n, x in enumerate(left[:-1], 1))


def _dropped(sides: Sequence[t.Term]) -> Iterator[tuple[str, Separation]]:
    """The independences that would take one density of the sides to another."""
    free = set(variables_of(*sides)) - _under_index(sides)
    densities = [d for d in dict.fromkeys(densities_in(*sides)) if free >= set(variables_of(d))]
    for one, other in combinations(sorted(densities, key=lambda d: len(d.given)), 2):
        is_alike = one.law == other.law and set(one.variables) == set(other.variables)
        if is_alike and set(one.given) < set(other.given):
            extra = tuple(x for x in other.given if x not in one.given)
            yield one.law, (one.variables, extra, one.given)
    for density in densities if len(free) <= _MOST_GUESSES else ():
        for x in sorted(free.difference(density.variables, density.given), key=str):
            yield density.law, (density.variables, (x,), density.given)


def unstated(
    sides: Sequence[t.Term], stated: Sequence[t.Condition]
) -> Iterator[tuple[str, list[t.Condition]]]:
    """Usual conditions in words and as hypotheses: an independence, or the factors as written."""
    for law, separation in list(dict.fromkeys(_dropped(sides)))[:_MOST_GUESSES]:
        yield str(t.Independent(*separation)), [*stated, as_equation(law, separation)]
    for part in (part for side in sides for part in general(side).walk()):
        whole = joint_of(part) if isinstance(part, t.Apply) and part.op == "mul" else None
        if whole and isinstance(part, t.Term) and is_factorisation(whole, part):
            yield str(whole.eq(part)), [*stated, whole.eq(part)]


def customary(words: Words, sides: Sequence[t.Term]) -> list[t.Condition]:
    """What words such as "iid" and "Markov chain" say of the variables, without naming them."""
    laws = {density.law for density in densities_in(*sides)}
    for sentence in reversed(words.in_force) if len(laws) == 1 else ():
        found: list[t.Condition] = []
        if _calls_a_chain(sentence.text):
            found = _markov_chain(min(laws), sides)
        elif sentence.parsed.calls_a_sample or _names_a_sample(sentence, sides):
            found = [*_samples(sides)] or [*_new_data(sides)]
        if found:
            return found
    return []


def _calls_a_chain(text: str) -> bool:
    """A function or a measurement "of a Markov chain" need not be one."""
    said = _MARKOV.search(text)
    if not said or _NOT_A_CHAIN.search(text):
        return False
    return not (said[1] and _OF_A_CHAIN.search(text[: said.start()]))


def _names_a_sample(sentence: Sentence, sides: Sequence[t.Term]) -> bool:
    """Whether it calls the members of one of these variables independent of each other."""
    own = {letter_of(x).lower() for x in variables_of(*sides)}
    return any(
        head.base[0].lower() in own
        for said in sentence.parsed.independences
        for block in (() if said.right else said.left)
        for member in block.members
        for head, _ in heads(member.tokens)
        if head.below or len(said.left) == 1
    )


def _markov_chain(law: str, sides: Sequence[t.Term]) -> list[t.Condition]:
    variables = variables_of(*sides)
    if len(set(map(key, variables))) != 1 or not all(x.children for x in variables):
        return []
    name, taken = key(variables[0]).removesuffix(SLOT), names(*sides)
    step, last = fresh("k", taken), fresh("K", taken)
    first, now, before = ((t.RandomSymbol(name, (i,)),) for i in (t.ZERO, step, step - 1))
    steps = t.Product(step, Density(law, now, now, before, before), t.TRUE, t.ONE, last)
    whole = (Members(name, t.ZERO, last),)
    return [Density(law, whole, whole).eq(Density(law, first, first) * steps)]


def _samples(sides: Sequence[t.Term]) -> Iterator[t.Condition]:
    """`p(x_{1:n} | θ) = ∏ p(x_i | θ)`, where the sides have both."""
    for loop in (x for side in sides for x in general(side).walk() if isinstance(x, t.Iterated)):
        for each in densities_in(loop):
            product = t.Product(loop.var, each, t.TRUE, loop.lower, loop.upper)
            is_fixed = loop.var.name not in names(*each.given, *each.parameters)
            whole = joint_of(product) if is_fixed and each.values == each.variables else None
            if whole and set(whole.variables) <= set(variables_of(*sides)):
                yield replace(whole, parameters=each.parameters).eq(product)


def _new_data(sides: Sequence[t.Term]) -> Iterator[t.Condition]:
    """Given all parameters, one observation is independent of the others."""
    parameters = {x for x in variables_of(*sides) if _PARAMETER.match(letter_of(x))}
    for law, (own, other, given) in dict.fromkeys(_dropped(sides)):
        letters = {letter_of(x) for x in own + other} - {"d"}
        if parameters and set(given) == parameters and len(letters) == 1:
            yield as_equation(law, (own, other, given))
            return


def _under_index(sides: Sequence[t.Term]) -> set[t.Term]:
    loops = [part for side in sides for part in side.walk() if isinstance(part, t.Iterated)]
    return {x for loop in loops for x in variables_of(loop) if loop.var.name in x.free}


def all_independent(sides: Sequence[t.Term]) -> list[t.Condition] | None:
    """That all variables are independent under each law. None if that cannot be said."""
    variables, found = variables_of(*sides), list[t.Condition]()
    is_listed = not (_under_index(sides) or any(isinstance(x, Members) for x in variables))
    for law in sorted({density.law for density in densities_in(*sides)} or {"p"}):
        if is_listed and len(variables) > 1:
            whole = Density(law, tuple(variables), tuple(variables))
            found.append(whole.eq(multiply_all(Density(law, (x,), (x,)) for x in variables)))
        elif not is_listed and law != "p":
            return None
        elif not is_listed:
            each = [generic(name) for name in sorted(set(map(key, variables)))]
            found += [t.IsRandom(x, "independent") for x in each if isinstance(x, t.Indexed)]
            found += mutually_independent(each)
    return [for_every_index(c) if not is_listed else c for c in found]


def flat_priors(sides: Sequence[t.Term]) -> Iterator[tuple[str, list[t.Condition]]]:
    """That a variable which is both conditioned on and inferred is uniform."""
    densities = densities_in(*sides)
    given = {x for density in densities for x in density.given}
    priors = {
        (d.law, x)
        for d in densities
        for x in d.variables
        if x in given and d.given and not x.children
    }
    for law, x in sorted(priors, key=str):
        yield f"{x} is uniform", [Density(law, (x,), (x,)).eq(t.Symbol("const"))]


def only_listed_values(sides: Sequence[t.Term]) -> t.Condition | None:
    """That a variable has no other values than the two or more numbers that are written for it."""
    pairs = [pair for density in densities_in(*sides) for pair in density.arguments]
    numbers = dict.fromkeys((x, value) for x, value in pairs if isinstance(value, t.Number))
    is_one = len(numbers) > 1 and len({x for x, _ in numbers}) == 1
    return t.Or(tuple(x.eq(value) for x, value in numbers)) if is_one else None
