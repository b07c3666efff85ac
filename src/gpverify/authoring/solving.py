"""An equation or inequality that is solved row by row."""

from typing import Self, Unpack

from gpverify.authoring.claims import ClaimBuilder, Hypotheses, Options, Reason
from gpverify.syntax.terms import Condition, as_condition


class Solving(ClaimBuilder):
    """Each step derives a row from the one before, so a slip fails only the row that makes it."""

    def __init__(
        self, name: str, first: Condition, given: Hypotheses, uses: Reason, title: str
    ) -> None:
        self.first = self.last = as_condition(first)
        super().__init__(name, given, uses, title)

    def implies(self, row: Condition, **options: Unpack[Options]) -> Self:
        """`⇒`: the new row holds wherever the last one does."""
        self._derive(row, self.last, options)
        self.last = as_condition(row)
        return self

    def solved_by(self, row: Condition, **options: Unpack[Options]) -> Self:
        """`⇐`: the last row holds wherever the new one does. It may have other solutions."""
        self._derive(self.last, row, options)
        self.last = as_condition(row)
        return self

    def iff(self, row: Condition, **options: Unpack[Options]) -> Self:
        """`⇔`, as two steps. A name goes to the first."""
        before = self.last
        self.implies(row, **options)
        options.pop("name", None)
        return self._derive(before, row, options)

    def _derive(self, goal: Condition, premise: Condition, options: Options) -> Self:
        with_premise: Options = {**options, "given": (premise, options.get("given", ()))}
        return self.also(goal, **with_premise)


def solve(
    name: str, first: Condition, *, given: Hypotheses = (), uses: Reason = (), title: str = ""
) -> Solving:
    """Start from an equation, an inequality, or a system of them joined by `&`."""
    return Solving(name, first, given, uses, title)
