"""Turns the formulas of a page into claims: each relation gets its role, and then its step."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, AssumedKind, Claim, Step, Unread
from gpverify.errors import Location
from gpverify.reading.evidence.conventions import Conventions
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.histories import Quantities
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES, Classified, Classifier
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.source.pieces import Directive
from gpverify.reading.steps import inline
from gpverify.reading.steps.chance.checks import ChanceChecks
from gpverify.reading.steps.checks import Check, Checks
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.excusing.excuses import Excuses
from gpverify.reading.steps.excusing.special_cases import SpecialCases
from gpverify.reading.steps.fallbacks import bound_variables
from gpverify.reading.steps.fallbacks.last_resort import LastResort
from gpverify.reading.steps.fallbacks.restating import Restater
from gpverify.reading.steps.flaws.found import Flaw
from gpverify.reading.steps.flaws.miscopies import miscopy
from gpverify.reading.steps.flaws.review import Flaws
from gpverify.reading.steps.flaws.standard.matching import nonstandard
from gpverify.reading.steps.implied import Implied, ImpliedSteps
from gpverify.reading.steps.laws.cues import may_name_laws
from gpverify.reading.steps.readings import Readings, RelationReader

if TYPE_CHECKING:
    from gpverify.reading.arrays.page import Arrays
    from gpverify.reading.arrays.steps.checks import ArrayChecks
    from gpverify.reading.steps.laws.checks import LawChecks

_LAYOUT = re.compile(
    r"(?P<layout>\\\\(?:\[[-\d. ]+[a-z]{2}\])?|(?<!\\)&)|(?P<opens>\\begin\b)|(?P<closes>\\end\b)"
)
_EQUALITIES = ("=", "≈", ":=", "=:", "≡")
_KINDS: dict[str, AssumedKind] = {
    "definition": "definition",
    "supposition": "equation",
    "model": "model",
}
_DIRECTED = {"suppose": Rule.SUPPOSE_DIRECTIVE, "claim": Rule.CLAIM_DIRECTIVE}
_UNCHECKABLE = {
    Rule.CONCLUSION: Unread(
        Cause.NOT_DERIVED,
        "no formula of a proof could be compared with this conclusion",
        ("trust ...",),
    ),
    Rule.RESULT: Unread(
        Cause.NOT_DERIVED,
        "it is given as a result, but no earlier formula says what its left side means",
        ("suppose",),
    ),
    Rule.DERIVED_LAW: Unread(
        Cause.DERIVED_LAW, "a law that follows from the model is not checked", ("trust ...",)
    ),
}


class Reader:
    """Ask it for the claims of a page's blocks in order."""

    def __init__(self, blocks: Sequence[Block], scope: Scope, arrays: "Arrays | None") -> None:
        self._scope, self._arrays = scope, arrays
        survey = Formulas(scope.copy())
        self._equations, self.domains = Equations(blocks, survey), Domains(blocks, survey)
        self._excuses = Excuses(blocks, self._equations, self.domains)
        self._quantities = Quantities(blocks)
        self._conventions = Conventions(blocks)
        self._chance = ChanceChecks(blocks, self._equations, self.domains)
        self._classifier = Classifier(blocks, self._quantities)
        self._implied = ImpliedSteps(
            self._classifier, self._quantities, self._equations.cases, self._chance
        )
        self._last_resort = LastResort(blocks, survey, self._checks_with)
        self._flaws, self._special_cases = Flaws(blocks), SpecialCases(blocks)
        self._blocks, self._names_laws = blocks, may_name_laws(blocks)
        self.unchecked_inline: list[Location] = []

    @cached_property
    def _laws(self) -> "LawChecks":
        from gpverify.reading.steps.laws.checks import LawChecks

        return LawChecks(self._blocks, self._equations, self.domains)

    @cached_property
    def _array_checks(self) -> "ArrayChecks | None":
        if self._arrays is None:
            return None
        from gpverify.reading.arrays.steps.checks import ArrayChecks

        return ArrayChecks(self._blocks, self._classifier.links, self._quantities, self._arrays)

    def may_have_steps(self, block: Block) -> bool:
        is_relation = any(chain.signs for chain in block.chains)
        return is_relation or bool(self._flaws.outside_relations(block))

    def claims(self, block: Block, directive: Directive | None = None) -> list[Claim]:
        """`directive` is a `trust`, `suppose` or `claim` that stands before the block."""
        try:
            return self._claims(block, directive)
        except (ArithmeticError, AssertionError, LookupError, TypeError, ValueError) as error:
            # The other formulas of the page are still checked.
            bug = Unread(Cause.INTERNAL_ERROR, f"a bug in gpverify: {error!r}")
            place = block.formula.location
            step = Step(place, written=block.formula.tex.strip(), unchecked_because=bug)
            return [Claim(place, (step,))]

    def _claims(self, block: Block, directive: Directive | None) -> list[Claim]:
        self._scope.observe(block.formula.tex)
        if self._arrays:
            self._arrays.enter(block)
        self._scope.supports = self.domains.supports(block)
        self._scope.said = self._conventions.said(block)
        checks = self._checks_with(Formulas(self._scope), self._equations)
        claims = []
        for chain in block.chains:
            links = self._classifier.links.of(chain)
            made = [self._step(link, directive, checks) for link in links]
            steps, head = [step for step, _ in made], made[0][1] if made else None
            if len(links) > 1 and all(link.sign.op == "=" for link in links) and head:
                whole = replace(links[0], skips=len(links) - 1)
                if (head.row or head.rule.role == "supposition") and whole.right.tokens:
                    self._classifier.record_ends(
                        whole, checks.reader.inferred(checks.relation(whole))
                    )
            if head and not directive:
                implied = list(self._implied.of(links, steps, head, checks))
                if self._array_checks:
                    implied = [self._array_checks.implied(x, checks.reader) for x in implied]
                steps += map(_implied_step, implied)
            if not block.formula.display:
                steps, counted = inline.steps_and_others(links, steps)
                self.unchecked_inline += counted
            if steps:
                scope = self._conventions.scope(block)
                claims.append(Claim(steps[0].location, tuple(steps), scope=scope))
        if not directive and (flaw := self._flaws.outside_relations(block)):
            step = _flawed_step(block, flaw)
            claims.append(Claim(step.location, (step,)))
        return claims

    def _checks_with(self, formulas: Formulas, equations: Equations) -> Checks:
        reader = RelationReader(formulas, equations, self.domains)
        return Checks(reader, self._excuses, self._quantities)

    def _step(
        self, link: Link, directive: Directive | None, checks: Checks
    ) -> tuple[Step, Classified | None]:
        block, chain, op = link.block, link.chain, link.sign.op
        stated = block.formula.tex[chain.members[link.index].end : link.right.start]
        step = _new_step(link, f"{link.left.text} {stated or op} {link.right.text}")
        if directive and directive.verb == "trust":
            return replace(step, unchecked_because=Assumed("trusted", directive.argument)), None
        if not (link.left.tokens and link.right.tokens):
            lacking = Unread(Cause.UNKNOWN, "this relation lacks a side")
            return replace(step, unchecked_because=lacking), None
        relation, reader = checks.relation(link), checks.reader
        found = self._classifier.classify(link, relation, reader)
        if directive and (directive.verb == "suppose" or found.rule.role != "claim"):
            found = Classified(_DIRECTED[directive.verb])
        rule = found.rule
        if rule == Rule.CLOSED_FORM and found.meaning and found.meaning.right:
            # Without its first members, this is all that the step's verdict is about.
            step = replace(step, written=f"{found.meaning.left.text} = {found.meaning.right.text}")
        table = self._classifier.table(link)
        is_compared = op in (*_EQUALITIES, *INEQUALITIES, "∝") or found.meaning
        if rule.role != "claim":
            read = reader.inferred(relation) if rule.role == "supposition" else Readings()
            check = Check(read, unchecked=self._why_unchecked(link, rule))
        elif rule.is_uncheckable or not is_compared:
            check = Check(Readings(), unchecked=self._why_unchecked(link, rule))
        else:
            check = checks.of(link, found, table, is_sure=bool(directive))
        algebraic, check = check, self._chance.reviewed(link, relation, check, reader.formulas)
        if found.meaning and isinstance(check.unchecked, Assumed):
            check = algebraic  # its left side has a meaning, so it defines nothing
        is_left = check is algebraic and rule.role == "claim" and not rule.is_uncheckable
        if is_left and is_compared and block.formula.display:  # inline, an excused step is dropped
            check = self._last_resort.reviewed(link, found, table, check, reader.formulas)
        if self._names_laws or self._scope.drawn:
            rule, check = self._laws.reviewed(link, rule, check, self._scope)
        verb = directive.verb if directive else ""
        if on_arrays := self._array_checks and self._array_checks.reviewed(
            link, rule, check, reader, verb
        ):
            rule = on_arrays[0]
            check = on_arrays[1] or Check(Readings(), unchecked=self._why_unchecked(link, rule))
        restater = Restater(
            link, self._blocks, reader.formulas, self._checks_with, self._equations_with
        )
        earlier = self._quantities.earlier(chain)[:1] if link.is_head else []
        if verb != "suppose" and (
            restated := bound_variables.reviewed(
                restater, rule, check, earlier, table, are_scalars=not on_arrays
            )
        ):
            rule = restated[0]
            check = restated[1] or Check(Readings(), unchecked=self._why_unchecked(link, rule))
        if guessed := (*link.left.guesses, *link.right.guesses):
            doubt = Excuse.GUESSED_MACRO.given("trust ...", suspect=True, names=guessed[0])
            check = check.excused(doubt)
        if english.UNCONDITIONAL.search(block.sentence):
            check = check.without_provisos()
        check = self._special_cases.reviewed(link, rule, check)
        if not directive and (wrong := self._flaws.of_link(link)):
            check = check.suspected(wrong)
        elif not directive and check.may_be_open and (wrong := miscopy(link)):
            lapses_for = check.excuse.lapses_for if check.excuse else ()
            check = check.suspected(replace(wrong, lapses_for=lapses_for))
        elif not directive and (check.unchecked or check.excuse) and (wrong := nonstandard(link)):
            check = check.suspected(wrong)
        self._classifier.record(link, found, check.read, reader.formulas)
        step = replace(step, rules=(rule.label,), continues=link.index > 0 and check.is_as_written)
        return _filled(step, check), found

    def _equations_with(self, any_call: bool) -> Equations:
        return self._last_resort.equations if any_call else self._equations

    def _why_unchecked(self, link: Link, rule: Rule) -> Assumed | Unread:
        if rule.role != "claim":
            reason = rule.reason.format(left=link.left.key, right=link.right.key)
            return Assumed(_KINDS[rule.role], reason)
        if rule == Rule.CONCLUSION and (line := self._quantities.proved_on(link.chain)):
            return Assumed(
                "theorem", f"the statement that is compared with its proof on line {line}"
            )
        if rule.is_uncheckable:
            return _UNCHECKABLE[rule]
        if link.sign.op in ("∈", "∉", "⊂"):
            return Unread(Cause.SETS, "statements about sets are not checked", ("trust ...",))
        reason = f"{link.sign.op} does not say how close its sides are"
        return Unread(Cause.APPROXIMATION, reason, ("trust ...",))


def _new_step(link: Link, written: str) -> Step:
    plain = " ".join(_without_layout(written).split())
    sign, left, right = link.sign.offset, link.chain.members[link.index], link.right
    start, end = left.start if left.tokens else sign, right.end if right.tokens else sign + 1
    extent = link.block.formula.relation_extent(start, sign, end)
    return Step(link.location, written=plain, extent=extent)


def _flawed_step(block: Block, flaw: Flaw) -> Step:
    formula = block.formula
    extent = formula.relation_extent(0, flaw.offset, len(formula.tex))
    written = " ".join(_without_layout(formula.tex).split())
    step = Step(formula.locate(flaw.offset), written=written, extent=extent)
    return _filled(step, Check(Readings(), unchecked=flaw.why))


def _without_layout(tex: str) -> str:
    """Without the rows and columns of the display. Those of matrices and cases are kept."""
    depth = 0

    def kept(mark: re.Match[str]) -> str:
        nonlocal depth
        depth = max(0, depth + bool(mark["opens"]) - bool(mark["closes"]))
        return " " if mark["layout"] and not depth else mark[0]

    return _LAYOUT.sub(kept, tex)


def _implied_step(implied: Implied) -> Step:
    step = _new_step(implied.link, implied.written)
    return _filled(replace(step, rules=(implied.rule.label,)), implied.check)


def _filled(step: Step, check: Check) -> Step:
    why = check.unchecked or check.excuse
    step = replace(step, rules=(*step.rules, *check.rules))
    if isinstance(why, Unread) and not why.directives:
        why = replace(why, directives=("trust ...",))
    if check.unchecked:
        return replace(step, readings=check.readings[:1], unchecked_because=why)
    return replace(step, readings=check.readings, excuse_if_false=check.excuse)
