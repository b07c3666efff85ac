"""The hypotheses about a joint law that a section's words and earlier relations give a step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from gpverify.claims.chance import declared_random, key_of, moment, moments_in
from gpverify.claims.claims import Premise
from gpverify.reading.evidence.random_variables import Description
from gpverify.reading.latex.grammar import chance
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.steps.chance.letters import Letters, for_every_index, generic
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names, quantified_conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Compare,
    Condition,
    Independent,
    Indexed,
    IsRandom,
    Moment,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts


@dataclass(frozen=True)
class Fact:
    """A hypothesis about the `random` names, and where the page states it."""

    condition: Condition
    random: frozenset[str]
    premise: Premise

    @property
    def valued(self) -> Moment | None:
        """The moment to which it gives a value."""
        (_, part), *_ = quantified_conjuncts(self.condition)
        return part.lhs if isinstance(part, Compare) and isinstance(part.lhs, Moment) else None


def described(description: Description, formulas: Formulas) -> tuple[list[Fact], bool]:
    """The facts of a description, and whether they say all that it does."""
    parser = PrecedenceParser(formulas.scope, {}, abstract=True)
    try:
        subjects = [chance.variable(parser, head) for head in description.subjects]
        conditions, is_whole = _conditions(description, subjects, formulas)
    except Refusal:
        return [], False
    place, facts = description.block.formula.location, []
    for condition in conditions:
        related = names(condition) if isinstance(condition, Independent) else ()
        random = names(condition) & frozenset([*map(key_of, subjects), *related])
        facts.append(Fact(for_every_index(condition), random, Premise(place, str(condition))))
    return facts, is_whole


def _conditions(
    description: Description, subjects: Sequence[Term], formulas: Formulas
) -> tuple[list[Condition], bool]:
    value = formulas.likeliest(description.value) if description.value else None
    match description.kind:
        case "iid" if len(subjects) > 1:
            alike = [
                moment(kind, one).eq(moment(kind, other))
                for other, one in pairwise(subjects)
                for kind in ("E", "Var")
            ]
            return [*chance.stated("independent", subjects, 0), *alike], False
        case "random" | "iid" | "independent" | "uncorrelated" as kind:
            return chance.stated(kind, subjects, 0), True
        case "apart" if isinstance(value, Symbol):
            return [Independent((x,), (value,)) for x in subjects], len(subjects) == 1
        case "E" | "Var" | "SD" as kind if value is not None and not any(moments_in(value)):
            # A value may vary with an index through a subscript. `σ²/n` is not for every n.
            bare = replace_parts(value, lambda x: Symbol("") if isinstance(x, Indexed) else None)
            if bare.free.isdisjoint(names(*subjects)) and names(value) - bare.free <= names(*subjects) | _families(value):
                return [moment(kind, x).eq(unfold(value)) for x in subjects], True
    return [], False


def _families(term: Term) -> frozenset[str]:
    return frozenset(name for name in names(term) if name.endswith(SLOT))


def usual_conditions(
    letters: Letters, stated: Sequence[Condition], sides: Sequence[Term]
) -> Iterator[tuple[str, list[Condition]]]:
    """Conditions that authors often leave unstated, in words and as hypotheses, the fewest first."""
    variables = [generic(key) for key in sorted(letters.every)]
    single = [x for x in variables if isinstance(x, Symbol)]
    families = [x for x in variables if isinstance(x, Indexed)]
    kinds = declared_random(stated)
    valued = {m for condition in stated for m in moments_in(condition)}
    known = {(m.kind, name) for m in valued for name in names(*m.args)}
    loose = [x for x in families if kinds.get(key_of(x), set()).isdisjoint(["iid", "independent"])]
    pairs = [part for _, part in quantified_conjuncts(*stated) if isinstance(part, Independent)]
    apart: list[Condition] = [IsRandom(x, "independent") for x in loose]
    if any(not any(names(a, b) - {"i"} <= names(p) for p in pairs) for a, b in combinations(variables, 2)) or len(variables) > 2:
        apart += [Independent((x,), tuple(variables[n:])) for n, x in enumerate(variables[:-1], 1)]
    shown = _listed([*map(str, single), *[f"the {x}" for x in families]])
    options: list[tuple[str, list[Condition]]] = []
    if apart:
        options.append((f"{shown} are independent", apart))
    alike: list[Condition] = [
        IsRandom(x, "iid") for x in families if "iid" not in kinds.get(key_of(x), ())
    ]
    if alike:
        options.append((f"{shown} are independent and identically distributed", apart + alike))
    random = [x for x in variables if key_of(x) in letters.random]  # type: ignore[arg-type]
    meanless = [x for x in random if ("E", key_of(x)) not in known]  # type: ignore[arg-type]
    customary = list(_customary(random, names(*sides) - names(*stated)))
    for said in (customary, *[[moment("E", x).eq(0)] for x in meanless[:3]], [moment("E", x).eq(0) for x in meanless]):
        if said:
            words = _listed(map(str, said))
            options.append((words, said))
            options += [(f"{words}, and {text}", said + c) for text, c in options[: bool(apart) + bool(alike)][-1:]]
    for words, conditions in dict(options).items():
        yield words, [for_every_index(condition) for condition in conditions]


def _customary(variables: Sequence[Term], untied: frozenset[str]) -> Iterator[Condition]:
    """`μ` or `μ_X` is the mean of X, and `σ` or `σ_X` its standard deviation."""
    for x in variables:
        assert isinstance(x, Symbol | Indexed)
        for letter in "μσ":
            own = [f"{letter}_{x.name}", f"{letter}_{x.name.lower()}", letter]
            if name := next((name for name in own if name in untied), None):
                is_mean = letter == "μ"
                yield moment("E", x).eq(Symbol(name)) if is_mean else moment("Var", x).eq(Symbol(name) ** 2)


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
