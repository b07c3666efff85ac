"""The hypotheses about a joint law that a section's words and earlier relations give a step."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise, permutations

from gpverify.claims.chance import (
    Variable,
    declared_random,
    key_of,
    moment,
    moments_in,
    mutually_independent,
    occurs,
    probability,
)
from gpverify.claims.claims import Premise
from gpverify.reading.evidence.random_variables import Description
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.grammar import chance
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.steps.chance.letters import Letters, for_every_index, generic
from gpverify.reading.steps.chance.ranges import Range, listed_ranges
from gpverify.syntax.names import SLOT, with_script
from gpverify.syntax.queries import names, quantified_conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ZERO,
    And,
    Compare,
    Condition,
    Independent,
    Indexed,
    IsRandom,
    Moment,
    MomentKind,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts

_JOINT: dict[str, MomentKind] = {"σ": "Cov", "ρ": "Corr"}
_EVENT = re.compile(r"[A-T](?:_\d)?")
_PLAIN = re.compile(rf"[A-Z](?:_\d|{SLOT})?")  # no statistic, such as X̄
_MOST_ALONE = 3  # variables whose mean is tried as 0 by itself


@dataclass(frozen=True)
class Fact:
    """A hypothesis about the `random` names, and where the page states it."""

    condition: Condition
    random: frozenset[str]
    premise: Premise
    chain: Chain | None = field(default=None, compare=False)  # if a relation states it
    ranges: tuple[Range, ...] = ()  # the members for which it is stated, if they are listed
    is_partial: bool = False  # it stands for words that were not understood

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
    ranges = listed_ranges(description.subjects, formulas.scope)
    for condition in conditions:
        others = [x for node in moments_in(condition) for x in (*node.args, *node.given)]
        others += (*condition.right, *condition.given) if isinstance(condition, Independent) else ()
        related = [key_of(x) for x in others if isinstance(x, Variable)]
        random = names(condition) & frozenset([*map(key_of, subjects), *related])
        premise, is_partial = Premise(place, str(condition)), description.kind == "unread"
        facts.append(Fact(for_every_index(condition), random, premise, None, ranges, is_partial))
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
        case "unread":
            return chance.stated("random", subjects, 0), False
        case "nonnegative" | "positive" as kind:
            return [x > 0 if kind == "positive" else x >= 0 for x in subjects], True
        case "unrelated" if isinstance(value, Symbol | Indexed):
            return [moment("Cov", x, value).eq(0) for x in subjects], True
        case "Cov" | "Corr" as kind if len(subjects) == 2 and value is not None:
            if not any(isinstance(x, Indexed) and x.free for x in subjects):
                return [moment(kind, *subjects).eq(unfold(value))], True
        case "E" | "Var" | "SD" as kind if description.given and value is not None:
            known = formulas.likeliest(description.given)
            if isinstance(known, Symbol) and not any(x.children for x in subjects):
                mean = unfold(value)
                return [moment(kind, x, given=[known]).eq(mean) for x in subjects], False
        case "apart" if isinstance(value, Symbol | Indexed) and description.given:
            if isinstance(known := formulas.likeliest(description.given), Symbol | Indexed):
                return [Independent(tuple(subjects), (value,), (known,))], True
        case "apart" if isinstance(value, Symbol) or (value is not None and not value.free):
            if isinstance(value, Symbol | Indexed):
                return [Independent((x,), (value,)) for x in subjects], len(subjects) == 1
        case "disjoint" | "partition" | "implies" as kind if _are_events(subjects):
            return between_events(kind, subjects), True
        case "E" | "Var" | "SD" as kind if value is not None and not any(moments_in(value)):
            # A value may vary with an index through a subscript. `σ²/n` is not for every n.
            bare = replace_parts(value, lambda x: Symbol("") if isinstance(x, Indexed) else None)
            if bare.free.isdisjoint(names(*subjects)) and value.free - bare.free <= names(
                *subjects
            ):
                return [moment(kind, x).eq(unfold(value)) for x in subjects], True
    return [], False


def _are_events(subjects: Sequence[Term]) -> bool:
    """Whether they are several, each with a letter that an event may have."""
    return len(subjects) > 1 and all(_EVENT.fullmatch(str(x)) for x in subjects)


def between_events(kind: str, subjects: Sequence[Term]) -> list[Condition]:
    first, *others = events = [occurs(x) for x in subjects]
    if kind == "implies":
        return [probability(first & ~other).eq(0) for other in others]
    apart: list[Condition] = [probability(a & b).eq(0) for a, b in combinations(events, 2)]
    return apart + [probability(And(tuple(~x for x in events))).eq(0)] * (kind == "partition")


def of_all(kind: str, letters: Letters, premise: Premise) -> list[Fact]:
    """That a step's letters are all "independent" or "disjoint", if it is plain what that means."""
    every = [generic(key) for key in sorted(letters.every)]
    if letters.unsure or not all(_PLAIN.fullmatch(key) for key in letters.every):
        return []
    conditions: list[Condition] = []
    if kind == "disjoint":
        is_clear = not letters.random and _are_events(every)
        conditions = between_events(kind, every) if is_clear else []
    elif len(every) == 1 and isinstance(every[0], Indexed):
        conditions = [IsRandom(every[0], "independent")]
    elif all(isinstance(x, Symbol) for x in every):
        conditions = mutually_independent(every)
    return [
        Fact(for_every_index(x), names(x) & letters.every, replace(premise, text=str(x)))
        for x in conditions
    ]


def usual_conditions(
    letters: Letters, stated: Sequence[Condition], sides: Sequence[Term], is_equation: bool
) -> Iterator[tuple[str, list[Condition]]]:
    """Conditions that are often left unstated, in words and as hypotheses, the fewest first."""
    if not letters.every:
        return
    structures = list(_structures([generic(key) for key in sorted(letters.every)], stated))
    is_averaged = is_equation and any(node.kind != "P" for node in moments_in(*sides))
    random = [generic(key) for key in sorted(letters.random) if is_averaged]
    with_mean = names(*[m for m in moments_in(*stated) if m.kind == "E"])
    # Nobody keeps a mean, a covariance or a spread between groups that they take to be 0.
    with_mean |= names(*[m.args[0] for m in moments_in(sides[1]) if _is_plain_mean(m)])
    centred: list[Condition] = [moment("E", x).eq(0) for x in random if key_of(x) not in with_mean]
    customary = by_custom(letters, names(*sides) - names(*stated))
    if len(letters.every) == 2 and any(map(_vanishes_apart, moments_in(sides[1]))):
        structures = []
    is_correlated = any(
        isinstance(c, Compare) and getattr(c.lhs, "kind", "") in ("Cov", "Corr") and c.rhs != ZERO
        for c in stated
    )
    structures = [] if is_correlated else structures
    options = dict(structures)
    for said in filter(None, [customary, *[[one] for one in centred[:_MOST_ALONE]], centred]):
        words = _listed(map(str, said))
        options[words] = said
        options |= {f"{words}, and {text}": said + more for text, more in structures[-1:]}
    for words, conditions in options.items():
        yield words, [for_every_index(condition) for condition in conditions]


def _is_plain_mean(node: Moment) -> bool:
    return node.kind == "E" and isinstance(node.args[0], Symbol)


def _vanishes_apart(node: Moment) -> bool:
    """Whether it is `Cov(X, Y)` or `Var(E[Y | X])`, which are 0 for independent variables."""
    if node.kind == "Var":
        return isinstance(node.args[0], Moment) and bool(node.args[0].given)
    return len(names(*node.args)) == 2 == len([x for x in node.args if isinstance(x, Symbol)])


def _structures(
    variables: Sequence[Symbol | Indexed], stated: Sequence[Condition]
) -> Iterator[tuple[str, list[Condition]]]:
    """That all are independent, and then that each family is iid, unless that is stated."""
    kinds, parts = declared_random(stated), {part for _, part in quantified_conjuncts(*stated)}
    families = [x for x in variables if isinstance(x, Indexed)]
    unlike = [x for x in families if "iid" not in kinds.get(key_of(x), ())]
    apart = [c for c in mutually_independent(variables) if c not in parts]
    apart += [IsRandom(x, "independent") for x in unlike if IsRandom(x, "independent") not in parts]
    shown = _listed(f"the {x}" if x in families else str(x) for x in variables)
    if apart:
        yield f"{shown} are independent", apart
    if unlike:
        alike = [IsRandom(x, "iid") for x in unlike]
        yield f"{shown} are independent, and each sample is iid", [*apart, *alike]


def by_custom(letters: Letters, untied: Collection[str]) -> list[Condition]:
    """`μ_X` or `μ` is the mean of X, `σ_X` or `σ` its deviation, and `σ_XY` a covariance."""
    found: list[Condition] = []
    for x in map(generic, sorted(letters.random)):
        for letter in "μσ":
            spellings = [f"{letter}_{x.name}", f"{letter}_{x.name.lower()}", letter]
            for name in [name for name in spellings if name in untied][:1]:
                mean, spread = (
                    moment("E", x).eq(Symbol(name)),
                    moment("Var", x).eq(Symbol(name) ** 2),
                )
                found.append(for_every_index(mean if letter == "μ" else spread))
    for pair in permutations(sorted(letters.random), 2):
        for letter, kind in _JOINT.items():
            if (name := with_script(letter, "_", "".join(pair))) in untied:
                found.append(moment(kind, *map(Symbol, pair)).eq(Symbol(name)))
    return found


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
