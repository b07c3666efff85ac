"""Hands each relation to the readers of moments, densities and unknown functions.

Each is loaded only for a page that has its notation.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from gpverify.claims.statements import is_abstract
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import characteristics
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance import cues
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.readings import RelationReader, WrittenRelation

if TYPE_CHECKING:
    from gpverify.reading.evidence.random_variables import RandomVariables
    from gpverify.reading.steps.chance.constants import Constants
    from gpverify.reading.steps.chance.densities.checks import DensityChecks
    from gpverify.reading.steps.chance.moments.checks import MomentChecks
    from gpverify.reading.steps.chance.smooth import SmoothChecks


class ChanceChecks:
    """Show it every link of a page in order, with the check that the link got as plain algebra."""

    def __init__(self, blocks: Sequence[Block], equations: Equations, domains: Domains) -> None:
        self._blocks, self._equations, self._domains = blocks, equations, domains
        members = [m for b in blocks for chain in b.chains if chain.signs for m in chain.members]
        self._has_moments = cues.may_have_moments(*members)
        self._has_densities = any(map(cues.DENSITY.search, (member.key for member in members)))
        self._has_moments |= self._has_densities and any(map(characteristics.is_mentioned, blocks))
        self._has_calls = any(map(cues.CALL.search, (member.key for member in members)))

    @cached_property
    def _words(self) -> "RandomVariables":
        from gpverify.reading.evidence.random_variables import RandomVariables

        return RandomVariables(self._blocks)

    @cached_property
    def _constants(self) -> "Constants":
        from gpverify.reading.steps.chance.constants import Constants

        return Constants(self._blocks)

    @cached_property
    def _moments(self) -> "MomentChecks":
        from gpverify.reading.steps.chance.moments.checks import MomentChecks

        return MomentChecks(self._blocks, self._words, self._equations, self._domains)

    @cached_property
    def _densities(self) -> "DensityChecks":
        from gpverify.reading.steps.chance.densities.checks import DensityChecks

        return DensityChecks(self._blocks, self._words)

    @cached_property
    def _smooth(self) -> "SmoothChecks":
        from gpverify.reading.steps.chance.smooth import SmoothChecks

        return SmoothChecks(self._equations, self._domains)

    def reviewed(
        self, link: Link, relation: WrittenRelation, check: Check, formulas: Formulas
    ) -> Check:
        found, scope = check, formulas.scope
        is_declared = any(is_abstract(reading.statement) for reading in check.readings[:1])
        if self._has_moments or scope.random:
            found = self._moments.reviewed(link, relation, found, formulas)
        if not is_declared or found.excuse:
            if self._has_densities:
                reader = RelationReader(formulas, self._equations, self._domains)
                found = self._densities.reviewed(link, relation, found, reader)
            if found is check and self._has_calls:
                return self._smooth.reviewed(link, relation, check, scope)
        return check if found is check else self._constants.guarded(link, found, scope)

    def compared(self, link: Link, stated: Span, check: Check, formulas: Formulas) -> Check:
        """The check of a proof's last value against the `stated` one, if that was not read."""
        if not (check.unchecked or cues.has_unknown_call(check)):
            return check
        link = replace(link, left=stated, words="hence")
        relation = WrittenRelation(link.block, link.chain, stated, "=", link.right)
        found = self.reviewed(link, relation, check, formulas)
        return replace(found, is_as_written=False) if found.readings else check
