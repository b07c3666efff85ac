"""One statement that a relation about arrays may mean, with its shapes and hypotheses."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice, permutations
from typing import Literal

from gpverify.claims.arrays import dimensions
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Convention, Reading
from gpverify.claims.statements import Relation
from gpverify.reading.arrays.derivatives import Layout
from gpverify.reading.arrays.entries import entries_of_members, entry_families
from gpverify.reading.arrays.expansion import Expansion, moved_alone, variables
from gpverify.reading.arrays.kinds import Basis, Vote, fitted
from gpverify.reading.arrays.notation.forms import INDICES, is_capital, key, keys
from gpverify.reading.arrays.premises import Definition, Fact
from gpverify.reading.arrays.shapes import Kind, Letters, Shaper
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps import changes
from gpverify.reading.arrays.steps import hypotheses as h
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import Variant, proviso_of
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import array_symbols, distinct_parts, letters_of, put, unused
from gpverify.syntax.substitution import fresh, substitute, unfold
from gpverify.syntax.terms import Comparison, Condition, Named, Symbol, Term
from gpverify.syntax.traversal import rebuild

_COUNT = re.compile(r"[dkmnpqDKMNP](?:_\w)?")
_MOST_BINDINGS = 4
LAYOUTS: dict[Layout, tuple[str, str]] = {
    "gradient": (
        "a derivative shaped like its variable",
        "a derivative shaped like its variable's transpose",
    ),
    "Jacobian": (
        "a Jacobian with a row for each output",
        "a Jacobian with a column for each output",
    ),
}


@dataclass(frozen=True)
class Asked:
    """With `up_to`, the sides may differ by a summand or a factor that is free of the `varying`."""

    left: Variant
    op: Comparison
    right: Variant
    choices: tuple[int, int] = (0, 0)
    given: tuple[Fact, ...] = ()
    up_to: Literal["", "summand", "factor"] = ""
    varying: tuple[str, ...] = ()
    kept: frozenset[str] = frozenset()  # names whose definitions are not put in
    note: str = ""
    is_derived: bool = False  # its left side is what the page has shown the written one to be

    @property
    def terms(self) -> tuple[Term, Term]:
        return self.left.term, self.right.term


@dataclass(frozen=True)
class Way:
    """How much of the page a reading uses."""

    only: frozenset[str] | None = None  # the names whose definitions are put in; None for all
    distant: bool = False
    rows: bool = False
    turned: frozenset[Layout] = frozenset()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    lenient: bool = False


@dataclass(frozen=True)
class Built:
    """There are several `readings` where a letter such as `n` may be one dimension or another."""

    readings: tuple[Reading, ...]
    sides: tuple[frozenset[str], frozenset[str]]  # the letters of each, but for dimensions
    used: tuple[Definition, ...]
    votes: Mapping[str, Vote]
    changed: Mapping[str, Kind]
    layouts: frozenset[Layout]
    is_declared: bool
    doubt: str
    oblong: frozenset[str]  # the matrices that its left side does not make square
    has_changes: bool  # such as `dK` or `∂K/∂θ`, each of which is one more letter


def build(setting: Setting, asked: Asked, way: Way) -> Built:
    """Raises a `Misfit` or a `Refusal`."""
    written = asked.terms
    lookup = partial(_usable, setting, written, way.distant)
    kept = {*asked.kept, *asked.varying, *variables(*written), *moved_alone(lookup, *written)}
    only = way.only if way.only is None else way.only | setting.directed.definitions.keys()
    expansion = Expansion(lookup, only, kept)
    left, right = map(expansion.of, written)
    used = tuple(expansion.used)
    facts = h.bearing(setting, asked.given, (left, right), expansion, way.rows)
    left, right, facts, fixed = _unconditional(left, right, facts)
    known = setting.votes(left, right, *[condition for _, condition in facts])
    known |= {name: Vote(Basis.SHAPE, kind) for name, kind in way.kinds.items()}
    left, right = entries_of_members(known, left, right)
    entries = entry_families(known, left, right)
    is_given = [fact in asked.given for fact, _ in facts]

    def attempt(
        kinds: Mapping[str, Kind], with_inherited: bool, entrywise: bool = False
    ) -> tuple[Shaper, Term, Term]:
        stated = setting.shapes(with_inherited)
        shapes = {
            n: stated[n]
            for n in stated.keys() & kinds.keys()
            if kinds[n] == known[n].kind and n not in way.kinds
        }
        shaper = Shaper(
            Letters(kinds, shapes, entries, way.turned, setting.declares(*written), entrywise),
            way.lenient,
        )
        lhs, rhs = shaper.sides(left, right)
        if (asked.op not in ("=", "!=") and (lhs.sort.shape or rhs.sort.shape)) or (
            asked.up_to and lhs.sort.shape
        ):
            raise Misfit("only numbers are compared in this way", left.eq(right))
        for (_, condition), is_needed in zip(facts, is_given, strict=True):
            if is_needed:
                shaper.condition(condition)
        return shaper, lhs, rhs

    def fit() -> tuple[tuple[Shaper, Term, Term], dict[str, Kind]]:
        try:
            return fitted(known, lambda kinds: attempt(kinds, True))
        except Misfit as first:
            if not setting.section.inherited.keys().isdisjoint(known):
                with suppress(Misfit):
                    return fitted(known, lambda kinds: attempt(kinds, False))
            with suppress(Misfit):
                return attempt({name: vote.kind for name, vote in known.items()}, False, True), {}
            raise first from None

    (shaper, lhs, rhs), changed = fit()
    if setting.declares(*written):
        shaper.required = [c for c in shaper.required if not c.free <= setting.declared]
    roots = [shaper.term(root) for root in expansion.roots]
    shaper.required += [root >= 0 for root in roots if not root.sort.shape]
    conditions, held, doubt = h.typed(setting, shaper, facts, (lhs, rhs))
    conditions += changes.conditions(shaper, (lhs, rhs), conditions)
    proviso = changes.proviso(setting, shaper) or h.squared_factor(setting, shaper, lhs, rhs)
    sizes = frozenset[str]().union(*[size.free for size in dimensions(lhs, rhs, *conditions)])
    tied = frozenset[str]().union(*[shaper.resolved(x).free for x in array_symbols(lhs, rhs)])
    loose = [n for n in sorted(lhs.free | rhs.free) if _COUNT.fullmatch(n) and n not in tied]
    loose = [
        name
        for name in loose
        if name not in setting.scalars.formulas.scope.declared and name not in _counted(lhs, rhs)
    ]
    raised = [
        x.args[1] for x in distinct_parts(lhs, rhs) if isinstance(x, t.Apply) and x.op == "pow"
    ]
    powers = frozenset[str]().union(sizes, *[exponent.free for exponent in raised])
    # The N_1 of `N_1 μ_1` counts a group.
    loose = [
        name
        for name in loose
        if name in (powers if "_" in name else powers | (lhs.free ^ rhs.free))
    ]
    free = shaper.unbound(lhs, rhs, *conditions)
    options = [
        dict(zip(chosen, map(Symbol, loose), strict=False))
        for chosen in islice(permutations(free, min(len(free), len(loose))), _MOST_BINDINGS + 1)
    ]
    if len(options) > _MOST_BINDINGS or len(loose) > len(free) > 0:
        doubt = doubt or f"it is not said which dimension {loose[0]} is"
    readings, is_declared = [], False
    for option in [*options[:_MOST_BINDINGS], *([{}] if options[0] else [])]:
        whole = t.And((lhs.eq(rhs), *conditions))
        whole = shaper.resolved(whole, _spare_letters(free, whole, setting) | option)
        reading, is_declared = _reading(setting, asked, whole, way)
        if any(
            isinstance(c, t.IsRandom) and letters_of(c) & fixed
            for c in reading.statement.hypotheses
        ):
            raise Refusal("a moment is conditional on a random array", 0, Cause.EXPECTATIONS)
        premises = filter(None, [*[x.premise for x in used], *[x.premise for x in held]])
        conventions = [
            Convention(f"the {x} layout", LAYOUTS[x][x in way.turned], int(x in way.turned))
            for x in sorted(shaper.layouts)
        ]
        readings.append(
            replace(
                reading,
                premises=tuple(dict.fromkeys(premises)),
                proviso=reading.proviso or proviso,
                conventions=(*reading.conventions, *conventions),
            )
        )
    left_out = sizes | {*loose} if free else sizes
    sides = [
        frozenset(entries.get(k, k) for k in keys(side)) - left_out - INDICES
        for side in (left, right)
    ]
    # A letter whose moment is stated, or that an equation ties to the others, is not left over.
    present = sides[0] | sides[1]
    explained = present & frozenset[str]().union(
        *[
            keys(c)
            for f, c in facts
            if f in held and f.basis == "given"
            if any(isinstance(x, t.Moment) for x in c.children)
            or (getattr(c, "op", "") == "=" and len(keys(c)) > 1 and keys(c) <= present)
        ]
    )
    sides = [side | explained for side in sides]
    is_declared = is_declared and not any(d.block for d in used)
    layouts, doubt = frozenset(shaper.layouts), shaper.doubt or doubt
    both = sides[0], sides[1]
    return Built(
        tuple(readings),
        both,
        used,
        known,
        changed,
        layouts,
        is_declared,
        doubt,
        shaper.oblong,
        bool(shaper.changes),
    )


def seems_to_hold(built: Built) -> bool:
    from gpverify.numeric.arrays.check import Screen

    statement = built.readings[0].statement
    assert isinstance(statement, Relation)
    return Screen(statement, where_defined=True).passes(statement.goal().conclusion)


def _usable(
    setting: Setting, sides: Sequence[Term], distant: bool, name: str
) -> list[tuple[Definition, Term]]:
    """A model's `y = Xβ + ε` is put in only beside ε or a moment. A loss takes y as given."""
    found = setting.values(name, distant)
    if not (found and (noise := found[0][0].noise)):
        return found
    parts = distinct_parts(*sides)
    is_wanted = any(isinstance(x, t.Moment) or key(x) == noise for x in parts)
    return found if is_wanted or (distant and not variables(*sides)) else []


def _unconditional(
    left: Term, right: Term, facts: list[tuple[Fact, Condition]]
) -> tuple[Term, Term, list[tuple[Fact, Condition]], frozenset[str]]:
    """Where every moment is given X, as in `Var(β̂ | X)`, that only says that X is held fixed."""
    given = {x.given for x in distinct_parts(*(left, right)) if isinstance(x, t.Moment)}
    if not any(given):
        return left, right, facts, frozenset()
    fixed = frozenset[str]().union(*[keys(x) for parts in given for x in parts])
    if len(given) > 1 or not all(map(is_capital, fixed)):
        raise Refusal("conditional moments of arrays are not read", 0, Cause.EXPECTATIONS)

    def plain(node: t.Node) -> t.Node:
        return (
            replace(node, given=()) if isinstance(node, t.Moment) and node.given in given else node
        )

    return (
        rebuild(left, plain),
        rebuild(right, plain),
        [(f, rebuild(c, plain)) for f, c in facts],
        fixed,
    )


def _counted(*terms: Term) -> frozenset[str]:
    """The letters that count members, trials or degrees of freedom, and need be no dimension."""
    parts = distinct_parts(*terms)
    ends = [x.upper for x in parts if isinstance(x, t.Iterated)]
    laws = (x for x in parts if isinstance(x, Named) and x.is_density)
    counts = [x for law in laws for x in law.args if isinstance(x, Symbol)]
    return frozenset[str]().union(*[x.free for x in (*ends, *counts)])


def _spare_letters(free: Sequence[str], whole: t.Node, setting: Setting) -> dict[str, Term]:
    """A letter that the page does not use, for each dimension that nobody named."""
    taken = setting.section.habits.letters | letters_of(whole)
    spare = (x for k in count() for x in ("nmpkdqrs" if not k else [f"n_{k}"]) if x not in taken)
    return {name: Symbol(next(spare)) for name in free}


def _reading(setting: Setting, asked: Asked, whole: t.And, way: Way) -> tuple[Reading, bool]:
    """The reading, and whether directives declare all of its letters."""
    equation, *conditions = whole.parts
    assert isinstance(equation, t.Compare)
    lhs, rhs = equation.lhs, equation.rhs
    requires = (*asked.left.requires, *asked.right.requires)
    hypotheses, guessed, is_declared = h.completed(setting, (lhs, rhs), conditions, requires)
    notes = [asked.note, asked.left.note, asked.right.note]
    if asked.up_to:
        rhs, hypotheses = _with_constant(asked, lhs, rhs, hypotheses)
        notes.append(f"up to a {asked.up_to} that is free of {', '.join(asked.varying)}")
    reading = Reading(
        Relation(lhs, asked.op, rhs, hypotheses),
        "; ".join(dict.fromkeys(filter(None, notes))),
        asked.choices,
        () if way.lenient else guessed,
        tuple(dict.fromkeys((*asked.left.conventions, *asked.right.conventions))),
    )
    return replace(reading, proviso=proviso_of(asked.left, asked.right)), is_declared


def _with_constant(
    asked: Asked, lhs: Term, rhs: Term, hypotheses: Sequence[Condition]
) -> tuple[Term, tuple[Condition, ...]]:
    """The right side with its constant, which is what the sides differ by at another point."""
    gap = lhs - rhs if asked.up_to == "summand" else lhs / rhs
    whole = first = unfold(t.And((t.Defined(gap), *hypotheses)))
    for name in asked.varying:
        array = next((x for x in array_symbols(whole) if x.name == name and not x.indices), None)
        if array:
            whole = put(whole, array, unused(array, whole))
        elif name in whole.free:
            whole = substitute(whole, {name: fresh(name, whole.free)})
    if whole.children[0] == first.children[0]:
        raise Refusal(f"neither side depends on {', '.join(asked.varying)}", 0, Cause.AMBIGUOUS)
    constant = Named(r"\mathrm{const}", (), t.as_term(whole.children[0].children[0]))
    copies = [x for x in whole.children[1:] if isinstance(x, Condition) and x not in first.children]
    return rhs + constant if asked.up_to == "summand" else constant * rhs, (*hypotheses, *copies)
