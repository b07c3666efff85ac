"""Decides what each relation of a display is: a claim, a definition, or an equation to solve."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Claim, Step, Unread
from gpverify.claims.statements import last_place
from gpverify.reading.evidence.conventions import Conventions
from gpverify.reading.evidence.definitions import Equations
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.histories import Quantities, Statement
from gpverify.reading.latex.display import Chain
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import Scope, definable
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, subject
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.doubts import Doubts, about_return, about_rounding
from gpverify.reading.steps.proportions import variables
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.reading.steps.solving import evaluates, is_solving
from gpverify.syntax.queries import names
from gpverify.syntax.terms import (
    Comparison,
    Number,
    Term,
)

_CHECKABLE = ("=", "!=", "<", "<=", ">", ">=", "∝")
_DEFINING = (":=", "=:", "≡")
_DEFINING_NOTE = re.compile(r"^(?!.*(?:ref|:)).*(?:def|△|Δ|triangle)")  # but not \eqref{eq:def}
_EQUATION = Assumed("equation", "an equation being solved, not an identity")
_IDENTITY_OR_EQUATION = Unread(
    Cause.IDENTITY_OR_EQUATION,
    "this may be an equation rather than an identity: declare its symbols to have it checked",
)
_NO_VARIABLE = Unread(
    Cause.AMBIGUOUS, "the variable of ∝ is not named: begin with a call, as in p(x) ∝"
)
_CONDITION = Assumed("model", "a condition on its symbols")


class Reader:
    """Turns the displays of a page into claims. It is asked for them in order."""

    def __init__(self, blocks: Sequence[Block], scope: Scope) -> None:
        self._scope = scope
        self._formulas = survey = Formulas(scope.copy())
        self._equations, self.domains = Equations(blocks, survey), Domains(blocks, survey)
        self._doubts = Doubts(blocks, self._equations, self.domains)
        self._quantities = Quantities(blocks)
        self._conventions = Conventions(blocks)

    @property
    def _relations(self) -> RelationReader:
        return RelationReader(self._formulas, self._equations, self.domains)

    def claims(self, block: Block, trust: str | None) -> list[Claim]:
        self._scope.observe(block.formula.tex)
        self._scope.supports = self.domains.supports(block)
        self._scope.said = self._conventions.said(block)
        self._formulas = Formulas(self._scope)
        claims = []
        for chain in block.chains:
            steps = [self._step(block, chain, n, trust) for n in range(len(chain.signs))]
            if steps and not trust:
                steps += self._against_theorem(block, chain)
            if steps:
                scope = self._conventions.scope(block)
                claims.append(Claim(steps[0].location, tuple(steps), scope=scope))
        return claims

    def _step(self, block: Block, chain: Chain, index: int, trust: str | None) -> Step:
        sign, right = chain.signs[index], chain.members[index + 1]
        left = chain.members[index] if index else self._quantities.opening(chain)
        stated = block.formula.tex[chain.members[index].end : right.start]
        written = re.sub(r"\\\\|&|\s+", " ", f"{left.text} {stated} {right.text}")
        step = Step(block.locate(chain, index), written=" ".join(written.split()))
        if trust:
            return replace(step, unchecked_because=Assumed("trusted", trust))
        is_rounded = sign.op == "≈" and _shows_digits(*map(self._formulas.likeliest, (left, right)))
        op = "=" if is_rounded else sign.op
        if op in _DEFINING or (op == "=" and _DEFINING_NOTE.search(sign.note)):
            return self._marked(step, WrittenRelation(block, chain, left, "=", right), index)
        if op not in _CHECKABLE:
            return replace(step, unchecked_because=_unchecked(op, left))
        if not (left.tokens and right.tokens):
            return replace(
                step, unchecked_because=Unread(Cause.UNKNOWN, "this relation lacks a side")
            )
        relation = WrittenRelation(block, chain, left, cast(Comparison, op), right)
        if op == "∝":
            relation = self._proportion(relation)
        step = replace(step, continues=index > 0)
        if read := self._relations.declared(relation):
            return _checked(step, read, read.unread or about_rounding(relation, read))
        if sign.note.strip() == "!":
            return replace(step, unchecked_because=_EQUATION)
        if op not in ("=", "∝"):
            return self._inequality(step, relation)
        if index == 0 and chain.members[0].tokens:
            return self._first(step, relation)
        return self._later(step, relation)

    def _marked(self, step: Step, relation: WrittenRelation, index: int) -> Step:
        """A relation such as `a := b`. Between declared formulas it is a claim."""
        sides = relation.left, relation.right
        read = self._relations.declared(relation) if all(s.tokens for s in sides) else None
        if read and not any(subject(side) in read.one_sided_names for side in read.sides):
            doubt = read.unread or about_rounding(relation, read)
            return _checked(replace(step, continues=index > 0), read, doubt)
        return replace(step, unchecked_because=Assumed("definition", "its sign marks a definition"))

    def _first(self, step: Step, relation: WrittenRelation) -> Step:
        """The first link of a chain, which names a quantity, or else is an identity or equation."""
        left = self._formulas.likeliest(relation.left)
        if is_solving(relation.block, relation.chain, self._formulas):
            read = self._relations.inferred(relation, definitions=False)
            could_hold = read.readings and (not read.one_sided_names or evaluates(*read.sides))
            if could_hold and not subject(left):
                return _checked(step, read, _EQUATION)
            if read.readings or subject(left) or "0" in (relation.left.key, relation.right.key):
                return replace(step, unchecked_because=_EQUATION)
        if subject(left):
            return self._naming(step, relation)
        read = self._relations.inferred(relation)
        if not read.readings:
            return self._naming(step, relation) if left is None else _checked(step, read, None)
        if self._formulas.is_name(relation.right) and not read.used and read.one_sided_names:
            return replace(step, unchecked_because=_definition(relation.right))
        if _is_constraint(read) or (read.used and not names(read.written[1])):
            return _checked(step, read, _EQUATION)
        doubt = self._doubts.about(relation, read)
        if not doubt and left is not None and read.one_sided_names and not evaluates(*read.sides):
            doubt = _IDENTITY_OR_EQUATION
        return _checked(step, read, doubt)

    def _later(self, step: Step, relation: WrittenRelation) -> Step:
        """A further link, which is an identity unless it brings in a name or ends an equation."""
        read = self._relations.inferred(relation)
        if read.readings and self._doubts.is_stray(relation.block, read):
            plain = self._relations.inferred(relation, definitions=False)
            return _checked(step, plain, plain.unread)
        if not read.readings:
            is_call = (
                read.unread and read.unread.cause == Cause.MISSING and definable(relation.left)
            )
            if is_call and self._formulas.likeliest(relation.right) is not None:
                return replace(step, unchecked_because=_definition(relation.left))
            return _checked(step, read, None)
        for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
            is_new = all(d.left.key != side.key for d in read.used) and side.key not in other.key
            if is_new and self._formulas.is_name(side) and read.one_sided_names:
                return _checked(step, read, _definition(side))
        if _is_constraint(read):
            return _checked(step, read, _EQUATION)
        return _checked(step, read, self._doubts.about(relation, read))

    def _inequality(self, step: Step, relation: WrittenRelation) -> Step:
        sides = relation.left, relation.right
        named = [side for side in sides if self._formulas.is_name(side)]
        is_short = all(side in named or len(side.tokens) <= 2 for side in sides)
        if named and is_short and len(relation.chain.signs) <= 2:
            return replace(step, unchecked_because=_CONDITION)
        read = self._relations.inferred(relation)
        if named or not read.readings or english.SOLVING.search(relation.block.sentence):
            return _checked(step, read, _CONDITION)
        return _checked(step, read, self._doubts.about(relation, read))

    def _naming(self, step: Step, relation: WrittenRelation) -> Step:
        """`Q = …`: a definition the first time, and after that a claim to equal the last value."""
        block, chain = relation.block, relation.chain
        if earlier := self._quantities.earlier(chain):
            return self._compared(step, relation, earlier)
        explains = chain.link in ("where", "with", ":")
        is_result = block.is_result and not explains
        announced = explains or (english.DEFINING.search(block.sentence) and not is_result)
        left = self._formulas.parse(relation.left).refusal
        right = self._formulas.parse(relation.right, abstract=not is_result)
        is_plain = definable(relation.left)
        if (
            left
            and left.cause == Cause.AMBIGUOUS
            and self._scope.functions(relation.left.tokens[0].name)
        ):
            return replace(step, unchecked_because=left.unread())
        if not (announced and is_plain):
            if left and (left.cause in (Cause.MATRICES, Cause.EXPECTATIONS) or not is_plain):
                return replace(step, unchecked_because=left.unread())
            if right.refusal and not right.variants:
                return replace(step, unchecked_because=right.refusal.unread())
        if is_result:
            return replace(
                step, unchecked_because=Assumed("theorem", "the statement that is to be proved")
            )
        return replace(step, unchecked_because=_definition(relation.left))

    def _against_theorem(self, block: Block, chain: Chain) -> list[Step]:
        """The step from a proof's last value of a quantity to its theorem's."""
        stated = self._quantities.theorem(chain)
        if not stated:
            return []
        last = chain.members[-1]
        relation = WrittenRelation(block, chain, chain.members[0], "=", last)
        written = f"{stated[0].value.text} = {last.text}"
        step = Step(block.locate(chain, -1), written=" ".join(written.split()))
        step = self._compared(step, relation, stated)
        return [step] if step.readings else []

    def _compared(
        self, step: Step, relation: WrittenRelation, earlier: Sequence[Statement]
    ) -> Step:
        """Compare the right side with earlier values of the same quantity. Any of them may do."""
        first, *others = [self._compared_with(step, relation, statement) for statement in earlier]
        if not first.readings and relation.right.key == earlier[0].value.key:
            return replace(
                step, unchecked_because=Assumed("definition", f"it repeats line {earlier[0].line}")
            )
        usable = [found for found in (first, *others) if not found.unchecked_because]
        if not first.readings or not usable:
            return first
        readings = dict.fromkeys(reading for found in usable for reading in found.readings)
        doubt = first.unchecked_because or first.excuse_if_false
        return replace(step, readings=tuple(readings), excuse_if_false=doubt, continues=False)

    def _compared_with(self, step: Step, relation: WrittenRelation, statement: Statement) -> Step:
        asked = replace(relation, left=statement.value, besides=statement.chain)
        if relation.op == "∝":
            asked = self._proportion(asked)
        read = self._relations.inferred(asked)
        if not read.readings:
            return _checked(step, read, None)
        words = self._quantities.between(statement, relation.block)
        is_slip = relation.block.part == "proof" and self._doubts.confuses_parameters(read)
        doubt = about_return(asked, read, words, is_slip) or self._doubts.about(asked, read)
        is_reused = (
            self._formulas.is_name(relation.left) and read.one_sided_names and not read.unread
        )
        if doubt and is_reused and relation.block.part != "proof":
            doubt = Assumed("definition", f"it gives {relation.left.key} a new value")
        origin = f"{relation.left.key} as on line {statement.line}"
        noted = [replace(r, note=f"{origin}; {r.note}".rstrip("; ")) for r in read.readings]
        return _checked(step, replace(read, readings=tuple(noted)), doubt)

    def _proportion(self, relation: WrittenRelation) -> WrittenRelation:
        left, right = map(self._formulas.likeliest, (relation.left, relation.right))
        choices, is_sure = variables(relation.chain.members[0], left, right)
        return replace(relation, op="∝", variables=choices, doubt=None if is_sure else _NO_VARIABLE)


def _checked(step: Step, read: Readings, doubt: Assumed | Unread | None) -> Step:
    if not read.readings:
        return replace(step, unchecked_because=read.unread or _NO_VARIABLE)
    left, right = map(names, read.sides)
    # With a symbol of its own on each side, as in `a + x = a + y`, a check is sure to fail.
    if doubt and left - right and right - left:
        return replace(step, readings=read.readings[:1], unchecked_because=doubt)
    return replace(step, readings=read.readings, excuse_if_false=doubt)


def _shows_digits(left: Term | None, right: Term | None) -> bool:
    """Whether `≈` says how close: by a decimal on its right, or on its left before a formula."""
    if left is None or right is None:
        return False
    return bool(last_place(right) or (last_place(left) and not isinstance(right, Number)))


def _is_constraint(read: Readings) -> bool:
    """Whether a relation sets a formula to a number, which is more often a demand than a result."""
    left, right = map(names, read.written)
    return bool(left) and not right and not evaluates(*read.written)


def _definition(name: Span) -> Assumed:
    return Assumed("definition", f"it gives {name.key} a value")


def _unchecked(op: str, left: Span) -> Assumed | Unread:
    if op in ("~", "⊥"):
        return Assumed("model", "a statement about distributions")
    if op in ("∈", "∉", "⊂"):
        is_plain = "(" not in left.key
        return (
            _CONDITION if is_plain else Unread(Cause.SETS, "statements about sets are not checked")
        )
    return Unread(Cause.APPROXIMATION, f"{op} does not say how close its sides are")
