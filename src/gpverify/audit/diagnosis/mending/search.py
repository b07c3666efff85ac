"""The search for the edit that mends a failing step, most other steps, and breaks none.

Edits are tried in the step's members and in the definitions that they use, the likeliest first.
Parsing an edit is dear, so past the plain ones only those are tried that look like an edit which
mends the step's terms. One that passes a glance is made in a draft of the page, whose changed
steps are judged again.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, islice

from gpverify.audit.diagnosis.edits import idle_parts
from gpverify.audit.diagnosis.mending import likeness
from gpverify.audit.diagnosis.mending.drafting import draft_for
from gpverify.audit.diagnosis.mending.glance import SLOW, Glance, Part
from gpverify.audit.diagnosis.mending.requests import (
    CheckedPage,
    FailingStep,
    Mend,
    content,
    premises,
)
from gpverify.audit.diagnosis.sieve import seems_to_pass
from gpverify.audit.judging.tasks import bare
from gpverify.audit.judging.verdicts import passing_verdict
from gpverify.audit.results import Passing
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading, Step
from gpverify.claims.pages import StepKey
from gpverify.claims.statements import Relation
from gpverify.reading.latex.scope import definable
from gpverify.reading.page.outline import Block
from gpverify.reading.revising import candidates
from gpverify.reading.revising.drafts import Draft, Origin, WrittenSign
from gpverify.reading.revising.edits import Edit, Excerpt
from gpverify.syntax.chance.laws import names_a_law
from gpverify.syntax.terms import Named, Term

_CHARACTERS = 130_000  # that are parsed for one failing step
_CALL_CHARACTERS = 40  # what a call of the parser costs beside its text
_JUDGEMENTS = 48  # of edits that floating point cannot screen
_DRAFTS, _LEAST_DRAFTS = 6, 3  # that are read and judged for one failing step
_DRAFTED = 36_000  # characters of math in all those drafts
_DRAFTS_OF_A_TIER = 4
_MOST_CHANGED = 40  # steps that one edit may touch
_PLACE_COSTS = {"right": 0, "left": 0.25, "given": 0.35}
_SHARED_COST = 0.2  # what another member has too is seldom the slip
_TELLING = 4  # characters that two members may share by chance
_DOUBTED_COST = 1.6  # a suspect step may be misread, so only a plain slip is looked for in it
_LIKELIEST = 1.1  # the cost of a sign, or of a number that is off by one
_PLAIN_COST = 1.4  # of the edits that are parsed although nothing suggests them
_DEFINITION_COST = 0.3
_SUGGESTIONS, _MOST_ALIKE = 3, 4  # edits of the terms, and edits of the text for each
_NUMERAL = re.compile(r"[\d.]{2,}")  # whose digits no edit of a term knows
_INEQUALITIES = ("<", ">", "≤", "≥", "<=", ">=")


@dataclass(frozen=True)
class _Candidate:
    edit: Edit
    member: Excerpt
    cost: float
    uses: tuple[tuple[Glance, tuple[tuple[Part, Origin], ...]], ...]  # of the edited text
    needs_suggesting: bool = False


def mend(page: CheckedPage, failing: FailingStep, precision: Precision) -> Mend | None:
    """The best edit. If each breaks a step that passes, the likeliest, with that step."""
    key, (draft, is_whole) = failing.key, draft_for(page, failing)
    if not (step := draft.steps.get(key)) or not (sign := draft.sign_of(step)):
        return None
    search = _Search(page, draft, failing, precision, is_whole)
    found: list[Mend] = []
    for tier in search.tiers(sign):
        found += search.mends(tier)
        if any(not one.breaks and search.related <= one.steps for one in found):
            break
    sound = [one for one in found if not one.breaks]
    return (
        max(sound, key=lambda one: len(one.mended))
        if sound
        else max(found, key=lambda one: one.is_carried, default=None)
    )


class _Search:
    def __init__(
        self,
        page: CheckedPage,
        draft: Draft,
        failing: FailingStep,
        precision: Precision,
        is_whole: bool,
    ) -> None:
        key, self._places = failing.key, failing.places
        self.page, self.draft, self.key, self.precision = page, draft, key, precision
        self.step, self.is_whole = draft.steps[key], is_whole
        self.related = {key, *self._related()}
        self._characters = _CHARACTERS
        self._drafts = max(_LEAST_DRAFTS, min(_DRAFTS, _DRAFTED // (1 + draft.size)))
        hypotheses = (h for reading in self.step.readings for h in reading.statement.hypotheses)
        self._rereadings = _JUDGEMENTS // (SLOW if any(map(names_a_law, hypotheses)) else 1)
        self._near: Draft | None = None
        readings = _telling(self.step.readings)
        self._glances = [Glance(r, precision, _JUDGEMENTS // len(readings)) for r in readings]

    def _related(self) -> Iterator[StepKey]:
        """Later failures that may have its cause: the next step, or one on the same premise."""
        keys, own = list(self.draft.steps), premises(self.step)
        following = keys[keys.index(self.key) + 1 :]
        for position, other in enumerate(following):
            if other in self.page.failing:
                used = premises(self.draft.steps[other])
                if not position or self.key[0] in used or own & used:
                    yield other

    def tiers(self, written: WrittenSign) -> Iterator[list[_Candidate]]:
        """The likeliest edits, then those that are suggested, and then the rest."""
        if self._glances and all(glance.is_blind for glance in self._glances):
            return
        candidates = self._candidates(written)
        own = [c for c in candidates if not c.needs_suggesting]
        yield [c for c in own if _tier(c) <= 0]
        yield from self._suggested([c for c in candidates if c.needs_suggesting], written)
        yield from (list(tier) for rank, tier in groupby(own, _tier) if rank > 0)

    def _suggested(
        self, candidates: Sequence[_Candidate], written: WrittenSign
    ) -> Iterator[list[_Candidate]]:
        """For each edit that mends the terms, the edits of the text that are most like it."""
        has_edit, left = self.key in self.page.editable, dict(enumerate(candidates))
        found = ((g, *pair) for g in self._glances for pair in g.suggestions(has_edit))
        differences: list[likeness.Difference] = []
        for glance, old, new in islice(found, _SUGGESTIONS if candidates else 0):
            differences = differences or [likeness.of_edit(c.edit, c.member) for c in candidates]
            wanted = likeness.of_terms(old, new)
            on_right = old == glance.statement.rhs
            scores = {
                at: likeness.likeness(wanted, differences[at])
                / (1 if (c.member.start > written.sign.offset) == on_right else 2)
                for at, c in left.items()
            }
            best = nlargest(_MOST_ALIKE, filter(scores.get, scores), scores.__getitem__)
            yield [left.pop(at) for at in best]

    def _candidates(self, written: WrittenSign) -> list[_Candidate]:
        block, offset = written.block, written.sign.offset
        if written.sign.op in _INEQUALITIES:  # many edits make one true, so only doubt its sign
            sign = Excerpt(block.formula, offset, offset + 1)
            return [
                _Candidate(edit, sign, edit.cost, ()) for edit in candidates.relation_edits(sign)
            ]
        uses: dict[Excerpt, dict[Glance, list[tuple[Part, Origin]]]] = {}
        for glance in self._glances:
            for part in glance.parts(self.draft.requests(self.step, written.members)):
                for origin in self._origins(part, block, offset):
                    uses.setdefault(origin.member, {}).setdefault(glance, []).append((part, origin))
        # Matrices and laws have grammars of their own, so their members may be no origin.
        unseen = [m for m in written.members if m not in uses and not _is_name(m)]
        uses |= {member: {} for member in unseen}
        symbols, found = candidates.symbols_in(uses), []
        if doubtful := {m for m in uses if m.formula is not block.formula and self._fails(m)}:
            # An edit of this step would only make it agree with that mistake.
            uses = {member: uses[member] for member in uses if member in doubtful}
        for member, by_glance in uses.items():
            edits = candidates.member_edits(member, symbols)
            extra = _PLACE_COSTS["right" if member.start > offset else "left"]
            for glance, [(part, origin), *_] in islice(by_glance.items(), 1):
                if not origin.definition and (value := glance.value_beside(part)) is not None:
                    edits += candidates.result_edits(member, value)
                extra = _DEFINITION_COST if origin.definition else _PLACE_COSTS[part.place]
            own = tuple((glance, tuple(pairs)) for glance, pairs in by_glance.items())
            tex = member.formula.tex
            texts = [tex[: member.start], tex[member.end :], *[m.tex for m in uses if m != member]]
            others = _squeezed("|".join(texts))
            is_side = self._is_side(by_glance)
            plain = _PLAIN_COST if own else _LIKELIEST * any(g.has_calls for g in self._glances)
            for edit in edits:
                if edit.cost <= _DOUBTED_COST or self.key in self.page.refuted:
                    cost = edit.cost + extra + _SHARED_COST * _strangeness(edit, others)
                    is_plain = edit.cost <= plain or _NUMERAL.fullmatch(edit.old.tex)
                    found.append(_Candidate(edit, member, cost, own, is_side and not is_plain))
        return sorted(found, key=lambda candidate: candidate.cost)

    def _is_side(self, uses: Mapping[Glance, Sequence[tuple[Part, Origin]]]) -> bool:
        """Whether a member is used only as a side whose term can suggest its edits."""
        pairs = [pair for own in uses.values() for pair in own]
        is_given = any(part.place == "given" or origin.definition for part, origin in pairs)
        glances = list(uses) or self._glances
        return bool(glances) and not is_given and all(glance.can_suggest for glance in glances)

    def _fails(self, member: Excerpt) -> bool:
        """Whether an earlier step fails on the line where this member starts."""
        place = member.formula.locate(member.start)
        return place.line < self.key[0].line and any(at == place for at, _ in self.page.refuted)

    def _origins(self, part: Part, block: Block, offset: int) -> Iterator[Origin]:
        request = part.request
        if member := self.draft.excerpt(request.tex, block, offset):
            yield Origin(member, request, part.variant)
        if any(isinstance(node, Named) for node in part.term.walk()):
            for definition in (d for own in request.scope.definitions.values() for d in own):
                body = not definition.stated and self.draft.excerpt(definition.body, block, offset)
                if body:
                    yield Origin(body, request, part.variant, definition)

    def mends(self, tier: Sequence[_Candidate]) -> Iterator[Mend]:
        likely = (c for c in tier if self._drafts and self._passes_a_glance(c))
        for candidate in islice(likely, _DRAFTS_OF_A_TIER):
            if found := self._tried(candidate.edit):
                yield found
                if not found.breaks and self.related <= found.steps:
                    return

    def _passes_a_glance(self, candidate: _Candidate) -> bool:
        if self._characters < 0 or not candidate.edit.change():
            return False
        if not candidate.uses:
            return self._passes_nearby(candidate.edit)
        may_cancel = candidate.edit.cost <= _LIKELIEST
        for glance, pairs in candidate.uses:
            if glance.is_spent(part for part, _ in pairs):
                continue
            changes: list[tuple[Part, Term]] = []
            for part, origin in pairs:
                length = len(origin.request.tex.text) + len(origin.member.tex) + _CALL_CHARACTERS
                self._characters -= length * len(origin.request.parsed.variants) // 2
                if (term := origin.term_after(candidate.edit)) is not None:
                    changes.append((part, term))
            if len(changes) == len(pairs) and glance.may_hold(changes, may_cancel):
                return True
        return False

    def _passes_nearby(self, edit: Edit) -> bool:
        """Whether the step passes when little more than its edited formula is read again."""
        near = self._near = self._near or self.draft.narrowed(edit.old.formula)
        self._rereadings -= 1
        if self._rereadings < 0 or not (step := near.steps.get(self.key)) or step.unchecked_because:
            return False
        self._characters -= near.size
        edited = near.steps_after(edit).get(self.key)
        is_idle = edited and _idle(edited) > _idle(step) + (edit.cost <= _LIKELIEST)
        return not is_idle and any(seems_to_pass(r, self.precision) for r in _usable(edited))

    def _tried(self, edit: Edit) -> Mend | None:
        self._drafts -= 1
        before, after, change = self.draft.steps, self.draft.steps_after(edit), edit.change()
        if not (change and (verdict := self._verdict(after.get(self.key)))):
            return None
        mended = {self.key: verdict}
        changed = [
            key
            for key, step in before.items()
            if key != self.key and content(step) != content(after.get(key))
        ]
        if len(changed) > _MOST_CHANGED:
            return None
        is_local = all(
            key[0] in self._places and _used(after.get(key)) <= _used(before[key])
            for key in (self.key, *changed)
        )
        for key in changed:
            now = self._verdict(after.get(key))
            if now and not self._passed(key, is_sure=True):
                mended[key] = now
            elif not now and self._passed(key, self.is_whole):
                keys = list(before)
                is_next = before[key].continues and keys[keys.index(key) - 1] == self.key
                is_carried = is_next and not premises(self.step)
                return Mend(change, tuple(mended.items()), key[0], is_carried, is_local)
        return Mend(change, tuple(mended.items()), is_local=is_local)

    def _passed(self, key: StepKey, is_sure: bool) -> bool:
        """A step may pass in the whole document and not in a draft of a part, unless `is_sure`."""
        if key in self.page.failing or key in self.page.others:
            return False
        return (is_sure and key in self.page.passing) or bool(self._verdict(self.draft.steps[key]))

    def _verdict(self, step: Step | None) -> Passing | None:
        for reading in _usable(step):
            if verdict := passing_verdict(reading, self.precision):
                return verdict
        return None


def _usable(step: Step | None) -> list[Reading]:
    readings = step.readings if step and not step.unchecked_because else ()
    return [bare(reading) for reading in readings if not reading.proviso]


def _used(step: Step | None) -> set[object]:
    """The premises, letters and defined names through which a step depends on its page."""
    found: set[object] = set()
    for reading in step.readings if step else ():
        found.update(premise.location for premise in reading.premises)
        for node in (*reading.statement.formulas(), *reading.statement.hypotheses):
            found.update(node.names, (x.label for x in node.walk() if isinstance(x, Named)))
    return found


def _tier(candidate: _Candidate) -> int:
    return int(candidate.cost - 0.85)


def _idle(step: Step) -> int:
    sides = (side for reading in step.readings[:1] for side in reading.statement.formulas())
    return sum(idle_parts(side) for side in sides if isinstance(side, Term))


def _is_name(member: Excerpt) -> bool:
    """Whether it only names a quantity, as `p(x | y)` does."""
    return definable(member.tex)


def _squeezed(tex: str) -> str:
    return "".join(tex.split())


def _strangeness(edit: Edit, others: str) -> int:
    """1 if other members have the text that it changes, and -1 if they have only what it makes."""
    near = next((wider for wider in edit.around if len(wider.tex) > _TELLING), None)
    if near is None or not near.start <= edit.old.start <= edit.old.end <= near.end:
        return 0
    if _squeezed(near.tex) in others:
        return 1
    return -(_squeezed(edit.applied_to(near)) in others)


def _telling(readings: Sequence[Reading]) -> list[Reading]:
    """The likeliest equation, and that with the most definitions put in."""
    usable = [
        bare(reading)
        for reading in readings
        if isinstance(reading.statement, Relation) and reading.statement.op in ("=", "∝")
        if not reading.proviso
    ]

    def definitions(reading: Reading) -> int:
        parts = (node for side in reading.statement.formulas() for node in side.walk())
        return len({node.label for node in parts if isinstance(node, Named)})

    return list(dict.fromkeys([usable[0], max(usable, key=definitions)])) if usable else []
