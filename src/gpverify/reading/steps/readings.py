"""The readings of one relation between two members, with and without the page's definitions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.claims.chance import has_smooth_call
from gpverify.claims.claims import Convention, Premise, Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.restrictions import needed_positive
from gpverify.reading.latex.chains import ARROWS, Chain
from gpverify.reading.latex.grammar.binders.ties import may_move
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.readings import Parsed, Variant, parse_conditions, proviso_of
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.premises import (
    Premises,
    Setting,
    about_one_member,
    undeclared,
)
from gpverify.syntax.names import SLOT, family_key
from gpverify.syntax.queries import names
from gpverify.syntax.terms import (
    Comparison,
    Condition,
    Defined,
    Derivative,
    Integral,
    Limit,
    Named,
    Opaque,
    Symbol,
    Term,
)

_DERIVED = re.compile(r"\\frac\{([d∂])([^{}_]+)(_\w)?\}\{\1")
_REAL = re.compile(r"(\w)∈ℝ")
_INDEX_I = re.compile(r"_\{?i")
_OTHER_I = re.compile(r"e\^|exp|sin|[∑∏]")  # where it may be imaginary, or is bound
_CALL_AT_NUMBER = re.compile(r"\w\(\d\)")
MAX_READINGS = 32
_LIKELY_READINGS = 3
MAX_DEFINITIONS = 16  # that one step may lean on
TOO_MANY_READINGS = Unread(Cause.AMBIGUOUS, "it has too many readings: add brackets")


@dataclass(frozen=True)
class WrittenRelation:
    """`left op right`, as it is written at this place of the page."""

    block: Block
    chain: Chain
    left: Span
    op: Comparison | Literal["∝"]
    right: Span
    variables: tuple[tuple[Symbol, ...], ...] = ((),)  # the choices of what `∝` is meant in
    doubt: Unread | None = None
    besides: Chain | None = None  # where `left` comes from, if not from `chain`
    distant: bool = False  # whether definitions from further away are put in


@dataclass(frozen=True)
class Readings:
    """The statements that a written relation may mean.

    `unread` says why there are none or, beside some, why the author may have meant yet another.
    `sides` have all of the page's definitions put in.
    """

    readings: tuple[Reading, ...] = ()
    unread: Unread | None = None
    sides: tuple[Term, ...] = ()
    written: tuple[Term, ...] = ()  # the sides without those definitions
    used: tuple[PageDefinition, ...] = ()

    @property
    def one_sided_names(self) -> frozenset[str]:
        """The names that only one side has."""
        return _one_sided_names(self.sides) if self.sides else frozenset()


@dataclass(frozen=True)
class _Pair:
    left: Parsed
    right: Parsed
    used: tuple[PageDefinition, ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(side.variants[0].term for side in (self.left, self.right) if side.variants)

    @property
    def readable(self) -> bool:
        return len(self.terms) == 2

    @property
    def unread(self) -> Unread | None:
        sides = sorted((self.left, self.right), key=lambda side: bool(side.variants))
        return next((side.refusal.unread() for side in sides if side.refusal), None)


class RelationReader:
    """Gives a written relation its readings, from the directives or from the page itself."""

    def __init__(self, formulas: Formulas, equations: Equations, domains: Domains) -> None:
        self.formulas, self._scope = formulas, formulas.scope
        self._inferred: dict[tuple[object, ...], Readings] = {}
        self._equations, self._domains = equations, domains

    def declared(self, relation: WrittenRelation) -> Readings | None:
        """The relation as the directives give it, if they cover all of its symbols."""
        pair = self._tied(relation, self._pair(relation, ()))
        if not pair.readable or self._scope.undeclared(*pair.terms):
            return None
        return self._read(relation, [pair])

    def inferred(
        self, relation: WrittenRelation, definitions: bool = True, distant: bool = False
    ) -> Readings:
        """The relation under as few of the page's definitions as balance it, then under more.

        With `distant`, those of other sections, and those that come later, are used too.
        """
        key = id(relation.chain), relation.left, relation.op, relation.right, definitions, distant
        if key not in self._inferred:
            self._inferred[key] = self._infer(replace(relation, distant=distant), definitions)
        return self._inferred[key]

    def is_defined_by(self, relation: WrittenRelation, name: str, other: str) -> bool:
        """Whether the nearest definition of one name has the other in it."""
        found = self._equations.choices(name, relation.block, relation.chain, distant=False)
        return bool(found) and other in found[0].uses

    def domain_of(self, relation: WrittenRelation, terms: Sequence[Term]) -> Premises:
        """What the page says of the symbols in these terms, at the place of a relation."""
        try:
            local = [
                c for one in relation.chain.conditions for c in parse_conditions(one, self._scope)
            ]
        except Refusal:
            local = []
        setting = Setting(self._scope, self._domains, relation.block, local, ())
        return setting.premises(*map(Variant, terms))

    def _infer(self, relation: WrittenRelation, definitions: bool) -> Readings:
        block, chain = relation.block, relation.chain
        plain = self._pair(relation, ())
        if definitions and (plain.unread or unknown_functions(*plain.terms)):
            functions = self._equations.called(
                (relation.left, relation.right), block, chain, relation.distant
            )
            called = self._pair(relation, tuple(functions))
            if not called.readable or unknown_functions(*called.terms):
                # The Q of ∂Q/∂μ may be a symbol with a formula.
                varied = sorted(_varied(relation))
                functions += [d for name in varied for d in self._usable(relation, name, [])[:1]]
                called = self._pair(relation, tuple(functions))
                if varied and not called.readable:
                    called = self._pair(relation, self._with_inner(relation, functions))
            plain = called if called.readable else plain
        if not plain.readable:
            return self._abstract(relation, plain)
        if definitions and (inner := self._moving_symbol(relation, plain)):
            reason = f"it may hold {inner} fixed or not: write out how that depends on the variable"
            return Readings(unread=Unread(Cause.AMBIGUOUS, reason))
        if not (plain := self._tied(relation, plain)).readable:
            return Readings(unread=plain.unread)
        if not definitions:
            return self._read(relation, [plain])
        needed = self._expanded(relation, plain, one_sided_only=True)
        if len(_one_sided_names(needed.terms)) >= len(_one_sided_names(plain.terms)) > 0:
            needed = plain
        others = self._expanded(relation, plain, choice=1)
        full = self._expanded(relation, plain)
        pairs = [needed, full, plain, others]
        if relation.op == "∝":
            varying = {x.name for choice in relation.variables for x in choice}
            varying = {*self._domains.varying(block)} or varying
            if any(
                _resolved(d.uses, full.used) & varying for d in full.used if d not in plain.used
            ):
                # A symbol that is defined by the variable is no constant.
                pairs = [full] * len(pairs)
            elif twin := self._reparameterised(relation, varying, _one_sided_names(full.terms)):
                reason = f"{twin} moves with the variable of ∝: write both sides in one of them"
                return Readings(unread=Unread(Cause.AMBIGUOUS, reason))
        key = id(chain), relation.op, *[(pair.terms, *map(id, pair.used)) for pair in pairs]
        if key not in self._inferred:  # distant definitions seldom add anything
            read = self._read(relation, pairs, full)
            self._inferred[key] = replace(
                read, sides=full.terms, written=plain.terms, used=full.used
            )
        return self._inferred[key]

    def _with_inner(
        self, relation: WrittenRelation, outer: Sequence[PageDefinition]
    ) -> tuple[PageDefinition, ...]:
        """With the definitions that these use in turn: L may depend on h only through ŷ."""
        found = list(outer)
        for definition in found:
            for name in sorted(definition.uses - {known.name for known in found}):
                inner = [d for d in self._usable(relation, name, found)[:1] if not d.is_case]
                found += inner[: MAX_DEFINITIONS - len(found)]
        return tuple(found)

    def _moving_symbol(self, relation: WrittenRelation, pair: _Pair) -> str | None:
        """A y that d/dx may or may not hold fixed: after `y(x) = …`, or `f(x, y)` and `y = 3x`."""
        nodes = (x for term in pair.terms for x in term.walk() if isinstance(x, Derivative))
        for node in nodes:
            arguments = node.body.args if isinstance(node.body, Named) else ()
            for name in sorted(node.body.free - {node.var.name}):
                is_listed = node.var in arguments and Symbol(name) in arguments
                defined = self._usable(relation, name, [])[:1] if is_listed else []
                is_tied = any(node.var.name in definition.uses for definition in defined)
                if is_tied or self._equations.is_function_of(name, node.var.name, relation.block):
                    return name
        return None

    def _reparameterised(
        self, relation: WrittenRelation, varying: set[str], dropped: frozenset[str]
    ) -> str | None:
        """The σ of `τ = 1/σ²`, if τ varies and only one side has σ."""
        found = [d.uses for name in sorted(varying) for d in self._usable(relation, name, [])[:1]]
        return next((min(x) for x in found if len(x) == 1 and x <= dropped - varying), None)

    def _tied(self, relation: WrittenRelation, pair: _Pair) -> _Pair:
        """The pair with the definitions that no reading may leave out: `q = 1 - p` in `d/dq pq`."""
        needed = {
            found.name: found
            for term in pair.terms
            for node in term.walk()
            if isinstance(node, Derivative | Integral | Limit)
            if node.var.name not in self._scope.declared
            if (
                found := self._equations.substitution(node.var.name, relation.block, relation.chain)
            )
            if may_move(found.uses, names(node.body))
        }
        return self._pair(relation, (*pair.used, *needed.values())) if needed else pair

    def _abstract(self, relation: WrittenRelation, plain: _Pair) -> Readings:
        """Unknown functions may stay unknown if both sides have the same calls of them."""
        sides = [
            self.formulas.parse(side, abstract=True) for side in (relation.left, relation.right)
        ]
        pair = _Pair(sides[0], sides[1], ())
        if pair.readable and names(pair.terms[0]) == names(pair.terms[1]):
            return self._read(relation, [pair])
        return Readings(unread=plain.unread)

    def _pair(self, relation: WrittenRelation, used: tuple[PageDefinition, ...]) -> _Pair:
        if any(d.inner for d in used):
            used = tuple({id(x): x for d in used for x in (*d.inner, d)}.values())
        definitions = [(d.left, d.right) for d in used]
        sides = relation.left, relation.right
        reals = _plain_numbers(relation)
        left, right = [self.formulas.parse(side, definitions, reals=reals) for side in sides]
        return _Pair(left, right, used)

    def _expanded(
        self, relation: WrittenRelation, pair: _Pair, one_sided_only: bool = False, choice: int = 0
    ) -> _Pair:
        """Put definitions in, one at a time, for as long as there is one that makes no circle."""
        left, right = map(names, pair.terms)
        is_worked = not (left and right)  # values from further back serve only a calculation
        declared = (left | right) - undeclared(self._scope, *pair.terms)
        if relation.op == "∝":  # with its variable defined away, any two sides are proportional
            declared |= {variable.name for choice in relation.variables for variable in choice}
            declared |= {*self._domains.varying(relation.block)}
        used: list[PageDefinition] = []
        while len(used) < MAX_DEFINITIONS:
            found = [
                definition
                for name in sorted((left ^ right if one_sided_only else left | right) - declared)
                for definition in self._usable(relation, name, used)[: choice + 1][-1:]
                if not definition.is_case or name in left ^ right
                if not definition.is_case or is_worked or relation.block.is_beside(definition.block)
            ]
            if not found:
                break
            # A name whose definition brings in the least that is new goes first.
            used.append(min(found, key=lambda found: len(found.uses - left - right)))
            left, right = _resolved(left, used), _resolved(right, used)
        expanded = self._pair(relation, (*pair.used, *used))
        return expanded if expanded.readable else pair

    def _usable(
        self, relation: WrittenRelation, name: str, used: list[PageDefinition]
    ) -> list[PageDefinition]:
        return [
            definition
            for definition in self._equations.choices(
                name, relation.block, relation.chain, relation.distant
            )
            if definition.chain is None or definition.chain is not relation.besides
            if name not in _resolved(definition.uses, used)
        ]

    def _read(
        self, relation: WrittenRelation, pairs: Sequence[_Pair], full: _Pair | None = None
    ) -> Readings:
        """The readings of these pairs of sides, which differ in the definitions that are put in.

        `full` has them all, and is read every way. The others get only their likeliest readings,
        since a relation that fails with every definition also fails with fewer.
        """
        if relation.op == "∝" and (said := self._domains.varying(relation.block)):
            relation = replace(relation, variables=(tuple(map(Symbol, said)),), doubt=None)
        try:
            conditions = [parse_conditions(c, self._scope) for c in relation.chain.conditions]
            unread = next((pair.unread for pair in pairs if pair.unread), relation.doubt)
        except Refusal as refusal:
            conditions, unread = [], refusal.unread()
        local = tuple(condition for group in conditions for condition in group)
        if not relation.chain.universal:
            local, doubt = about_one_member(local, pairs[0].terms)
            unread = unread or doubt
        for partial in (d for pair in pairs for d in pair.used if d.has_gap or d.is_by_cases):
            reason = f"{partial} may have no value outside its cases: say what it is otherwise"
            unread = unread or Unread(Cause.MISSING, reason, only_if_undefined=partial.is_by_cases)
        setting = Setting(
            self._scope, self._domains, relation.block, local, relation.chain.universal
        )
        found: dict[object, Reading] = {}
        for pair in {pair.terms: pair for pair in pairs}.values():
            is_bare = full and pairs[0].terms != pair.terms == pairs[2].terms != full.terms
            is_bare = is_bare and not any(d.is_case for other in pairs for d in other.used)
            most = None if full is None or pair.terms == full.terms else _LIKELY_READINGS
            for reading, doubt in islice(self._readings(relation, pair, setting), most):
                unread = unread or doubt
                if len(found) == MAX_READINGS:
                    unread = unread or TOO_MANY_READINGS
                    break
                helps_only = reading.helps_only or bool(is_bare)
                found.setdefault(reading.statement, replace(reading, helps_only=helps_only))
        return Readings(tuple(found.values()), unread, pairs[0].terms, pairs[0].terms)

    def _stated_ranges(self, relation: WrittenRelation, pair: _Pair) -> Iterator[Condition]:
        """After `p(θ) = …, θ > 0`, a step with `p(θ)` at a free θ takes θ > 0 for granted."""
        for definition in pair.used:
            is_written = definition.left.key in relation.left.key + relation.right.key
            if definition.usual and is_written:
                with suppress(Refusal):
                    found = parse_conditions(definition.usual, self._scope)
                    yield from (c for c in found if names(c) <= names(*pair.terms))

    def _one_sign_only(
        self, relation: WrittenRelation, sides: Sequence[Term], guessed: Sequence[str]
    ) -> Unread | None:
        """`log x² = 2 log x` holds where both sides are defined, but not "for x ≠ 0"."""
        uneven = needed_positive(sides[0]) ^ needed_positive(sides[1])
        for name in sorted(uneven.intersection(guessed) - _one_sided_names(sides)):
            if self._domains.has_either_sign(name, relation.block):
                return Excuse.EITHER_SIGN.given("trust ...", names=name)
        return None

    def _readings(
        self, relation: WrittenRelation, pair: _Pair, setting: Setting
    ) -> Iterator[tuple[Reading, Unread | None]]:
        choices = product(range(len(pair.left.variants)), range(len(pair.right.variants)))
        ranges = list(self._stated_ranges(relation, pair))
        for choice, variables in product(sorted(choices, key=sum), relation.variables):
            left, right = pair.left.variants[choice[0]], pair.right.variants[choice[1]]
            conventions = tuple(dict.fromkeys((*left.conventions, *right.conventions)))
            if switches(conventions):
                continue
            found = setting.premises(replace(left, requires=(*left.requires, *ranges)), right)
            terms, hypotheses, guessed = found.sides, found.hypotheses, found.guessed
            statement = Relation(terms[0], relation.op, terms[1], hypotheses, variables)
            symbols = [str(d) for d in pair.used if not d.is_function]
            meant = f"∝ in {', '.join(v.name for v in variables)}" if variables else ""
            notes = [meant, left.note, right.note, f"with {', '.join(symbols)}" if symbols else ""]
            note = "; ".join(dict.fromkeys(filter(None, notes)))
            reading = Reading(statement, note, choice, guessed, conventions, found.universal)
            reading = replace(reading, premises=tuple(filter(None, map(premise_of, pair.used))))
            proviso = proviso_of(left, right) or self._one_sign_only(relation, terms, guessed)
            reading = replace(reading, proviso=proviso)
            if found.lapsed:
                wider = replace(
                    statement, hypotheses=tuple(c for c in hypotheses if c not in found.lapsed)
                )
                unsure = {name.removesuffix(SLOT) for name in names(*found.lapsed)} | {*guessed}
                yield replace(reading, statement=wider, guessed=tuple(sorted(unsure))), found.doubt
                proviso = Excuse.LEFT_BEHIND.given(said=found.lapsed[0])
                reading = replace(reading, proviso=proviso, helps_only=True)
            yield reading, found.doubt
            if found.free and not guessed and found.free == names(*terms):
                # Prose often includes an end, such as ρ = 1, at which no formula is meant.
                either = Defined(terms[0]) | Defined(terms[1])
                lenient = replace(statement, hypotheses=(*hypotheses, either))
                yield replace(reading, statement=lenient), found.doubt


def unknown_functions(*terms: Term) -> set[str]:
    found = (term for term in terms if has_smooth_call(term))
    return {part.name for term in found for part in term.walk() if isinstance(part, Opaque)}


def _plain_numbers(relation: WrittenRelation) -> list[str]:
    """The names that the relation's own writing shows to be real numbers.

    Those are the n of "for n ∈ ℝ", an i that is a subscript too, and a `γ(0)` that is solved for.
    """
    chain, written = relation.chain, relation.left.key + relation.right.key
    found = [x[1] for c in chain.conditions if (x := _REAL.match(c.key))]
    if _INDEX_I.search(written) and not _OTHER_I.search(written):
        sides = relation.left, relation.right
        found += ["i"] * any(head.name == "i" for x in sides for head, _ in heads(x.tokens))
    for before, after in pairwise(relation.block.chains):
        solved = after.members[0].key if after.link in ARROWS else ""
        if _CALL_AT_NUMBER.fullmatch(solved) and all(solved in x.key for x in before.members):
            found.append(solved)
    return found


def _varied(relation: WrittenRelation) -> set[str]:
    """The names at the top of a derivative. `s_i` may be one, or a member of a family."""
    tops = _DERIVED.findall(relation.left.key + relation.right.key)
    return {
        name
        for _, base, script in tops
        for name in (base + script, family_key(base) if script else base)
    }


def premise_of(definition: PageDefinition) -> Premise | None:
    if definition.chain is None:
        return None
    location = definition.block.locate(definition.chain)
    return Premise(location, " ".join(f"{definition.left.text} = {definition.right.text}".split()))


def switches(conventions: Sequence[Convention]) -> bool:
    """Whether one subject is given two meanings, without the page saying so."""
    chosen = {(c.subject, c.meaning) for c in conventions if not c.stated}
    stated = {(c.subject, c.meaning) for c in conventions if c.stated}
    departs = any(subject in dict(stated) for subject, _ in chosen - stated)
    return departs or len(chosen) > len(dict(chosen))


def _one_sided_names(sides: Sequence[Term]) -> frozenset[str]:
    return names(sides[0]) ^ names(sides[1])


def _resolved(found: frozenset[str], definitions: Sequence[PageDefinition]) -> frozenset[str]:
    """The names that are left once these definitions, which make no circle, are put in."""
    while due := [definition for definition in definitions if definition.name in found]:
        found = (found - {due[0].name}) | due[0].uses
    return found
