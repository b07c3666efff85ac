"""Applies `assume` and `define`, and leaves open the steps that they cannot be relied on for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Claim, Step, Unread
from gpverify.claims.statements import Relation
from gpverify.errors import Problem
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.restrictions import compatible, is_contradictory
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import parse_conditions
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.outline import Block
from gpverify.reading.source.pieces import Directive
from gpverify.reading.steps.chance.ranges import Range, assumed_ranges, within
from gpverify.syntax.queries import names
from gpverify.syntax.terms import TRUE

if TYPE_CHECKING:
    from gpverify.reading.arrays.page import Arrays


class Directives:
    """The directives between two resets. Give it the page's items in order."""

    def __init__(self, scope: Scope, domains: Domains, arrays: "Arrays | None") -> None:
        self._scope, self._domains, self._arrays = scope, domains, arrays
        self._run: list[tuple[Directive, int]] = []
        self._assumed_after: dict[str, int] = {}  # by name: the block before its last `assume`
        self._unread: Unread | None = None
        self._ranges: list[Range] = []

    def add(self, directive: Directive, after: int) -> None:
        """`after` is the order of the last block before it."""
        self._run.append((directive, after))

    def obey(self) -> Iterator[Problem]:
        """Apply the directives since the last display, whose order does not matter."""
        run, self._run, scope = self._run, [], self._scope
        if not run:
            return
        on_arrays = list(self._arrays.obey([x for x, _ in run])) if self._arrays else []
        run = [entry for entry in run if all(entry[0] is not taken for taken, _ in on_arrays)]
        faults = [(directive, why) for directive, why in on_arrays if why]
        faults += self._faults([directive for directive, _ in run])
        stated = [
            (condition, directive, after)
            for directive, after in run
            if directive.verb == "assume" and all(directive is not bad for bad, _ in faults)
            for condition in parse_conditions(directive.argument, scope)
        ]
        self._ranges += [x for _, said, _ in stated for x in assumed_ranges(said.argument, scope)]
        self._assumed_after |= {name: after for c, _, after in stated for name in names(c)}
        if stated and is_contradictory(bearing := scope.hypotheses(*[c for c, _, _ in stated])):
            listed = ", ".join(map(str, bearing))
            yield Problem(stated[-1][1].location, f"the assumptions are contradictory: {listed}")
        for directive, why in faults:
            name = "--" * (directive.location.line == 0) + directive.verb
            written = f"`{name} {directive.argument}`"
            reason = f"it stands under {written}, which cannot be read: {why.message}"
            self._unread = self._unread or Unread(Cause.UNREAD_DIRECTIVE, reason)
            yield Problem(directive.location, f"cannot read {written}: {why.message}")

    def _faults(self, run: Sequence[Directive]) -> list[tuple[Directive, Refusal]]:
        scope, faults = self._scope, []
        for directive in run:
            try:
                (scope.assume if directive.verb == "assume" else scope.define)(directive.argument)
            except Refusal as refusal:
                faults.append((directive, refusal))
        by_formula = {directive.argument.strip(): directive for directive in run}
        return faults + [(by_formula.get(t.strip(), run[0]), why) for t, why in scope.validate()]

    def guarded(self, claim: Claim, block: Block) -> Claim:
        """The claim, with each step open whose hypotheses may not be the author's."""
        steps = [
            step
            if isinstance(step.unchecked_because, Unread)
            else replace(
                within(self._ranges, step),
                unchecked_because=self._unread
                or step.unchecked_because
                or self._conflict(step, block),
            )
            for step in claim.steps
        ]
        return replace(claim, steps=tuple(steps))

    def _conflict(self, step: Step, block: Block) -> Unread | None:
        """A supposition of the page, such as "Let x < 0", that an earlier `assume` rules out."""
        stated = [reading.statement for reading in step.readings[:1]]
        nodes = [side for s in stated if isinstance(s, Relation) for side in (s.lhs, s.rhs)]
        for name in sorted(names(*nodes) & self._assumed_after.keys()):
            for supposed in self._domains.supposed(name, block, self._assumed_after[name]):
                assumed = self._scope.hypotheses(supposed)
                if compatible(TRUE, assumed) and not compatible(supposed, assumed):
                    listed = ", ".join(map(str, assumed))
                    reason = f"the page supposes {supposed}, but directives assume {listed}"
                    return Unread(Cause.DIRECTIVE_AGAINST_PAGE, reason, ("reset",))
        return None
