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
from gpverify.reading.latex.scope import Scope, definable, names
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, subject
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.doubts import Doubts, about_return, about_rounding
from gpverify.reading.steps.proportions import variables
from gpverify.reading.steps.readings import Answer, Comparer, Question
from gpverify.reading.steps.solving import evaluates, is_solving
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
    def _comparer(self) -> Comparer:
        return Comparer(self._formulas, self._equations, self.domains)

    def claims(self, block: Block, trust: str | None) -> list[Claim]:
        self._scope.observe(block.formula.tex)
        self._scope.supports = self.domains.supports(block)
        self._scope.said = self._conventions.said(block)
        self._formulas = Formulas(self._scope)
        claims = []
        for chain in block.chains:
            steps = [self._step(block, chain, n, trust) for n in range(len(chain.signs))]
            if steps and not trust:
                steps += self._meeting(block, chain)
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
            return self._marked(step, Question(block, chain, left, "=", right), index)
        if op not in _CHECKABLE:
            return replace(step, unchecked_because=_unchecked(op, left))
        if not (left.tokens and right.tokens):
            return replace(
                step, unchecked_because=Unread(Cause.UNKNOWN, "this relation lacks a side")
            )
        question = Question(block, chain, left, cast(Comparison, op), right)
        if op == "∝":
            question = self._proportion(question)
        step = replace(step, continues=index > 0)
        if answer := self._comparer.declared(question):
            return _checked(step, answer, answer.unread or about_rounding(question, answer))
        if sign.note.strip() == "!":
            return replace(step, unchecked_because=_EQUATION)
        if op not in ("=", "∝"):
            return self._inequality(step, question)
        if index == 0 and chain.members[0].tokens:
            return self._first(step, question)
        return self._later(step, question)

    def _marked(self, step: Step, question: Question, index: int) -> Step:
        """A relation such as `a := b`. Between declared formulas it is a claim."""
        sides = question.left, question.right
        answer = self._comparer.declared(question) if all(s.tokens for s in sides) else None
        if answer and not any(subject(side) in answer.lopsided for side in answer.sides):
            doubt = answer.unread or about_rounding(question, answer)
            return _checked(replace(step, continues=index > 0), answer, doubt)
        return replace(step, unchecked_because=Assumed("definition", "its sign marks a definition"))

    def _first(self, step: Step, question: Question) -> Step:
        """The first link of a chain, which names a quantity, or else is an identity or equation."""
        left = self._formulas.likeliest(question.left)
        if is_solving(question.block, question.chain, self._formulas):
            answer = self._comparer.inferred(question, definitions=False)
            could_hold = answer.readings and (not answer.lopsided or evaluates(*answer.sides))
            if could_hold and not subject(left):
                return _checked(step, answer, _EQUATION)
            if answer.readings or subject(left) or "0" in (question.left.key, question.right.key):
                return replace(step, unchecked_because=_EQUATION)
        if subject(left):
            return self._naming(step, question)
        answer = self._comparer.inferred(question)
        if not answer.readings:
            return self._naming(step, question) if left is None else _checked(step, answer, None)
        if self._formulas.is_name(question.right) and not answer.used and answer.lopsided:
            return replace(step, unchecked_because=_definition(question.right))
        if _is_constraint(answer) or (answer.used and not names(answer.written[1])):
            return _checked(step, answer, _EQUATION)
        doubt = self._doubts.about(question, answer)
        if not doubt and left is not None and answer.lopsided and not evaluates(*answer.sides):
            doubt = _IDENTITY_OR_EQUATION
        return _checked(step, answer, doubt)

    def _later(self, step: Step, question: Question) -> Step:
        """A further link, which is an identity unless it brings in a name or ends an equation."""
        answer = self._comparer.inferred(question)
        if answer.readings and self._doubts.is_stray(question.block, answer):
            plain = self._comparer.inferred(question, definitions=False)
            return _checked(step, plain, plain.unread)
        if not answer.readings:
            is_call = (
                answer.unread and answer.unread.cause == Cause.MISSING and definable(question.left)
            )
            if is_call and self._formulas.likeliest(question.right) is not None:
                return replace(step, unchecked_because=_definition(question.left))
            return _checked(step, answer, None)
        for side, other in ((question.left, question.right), (question.right, question.left)):
            is_new = all(d.left.key != side.key for d in answer.used) and side.key not in other.key
            if is_new and self._formulas.is_name(side) and answer.lopsided:
                return _checked(step, answer, _definition(side))
        if _is_constraint(answer):
            return _checked(step, answer, _EQUATION)
        return _checked(step, answer, self._doubts.about(question, answer))

    def _inequality(self, step: Step, question: Question) -> Step:
        sides = question.left, question.right
        named = [side for side in sides if self._formulas.is_name(side)]
        is_short = all(side in named or len(side.tokens) <= 2 for side in sides)
        if named and is_short and len(question.chain.signs) <= 2:
            return replace(step, unchecked_because=_CONDITION)
        answer = self._comparer.inferred(question)
        if named or not answer.readings or english.SOLVING.search(question.block.sentence):
            return _checked(step, answer, _CONDITION)
        return _checked(step, answer, self._doubts.about(question, answer))

    def _naming(self, step: Step, question: Question) -> Step:
        """`Q = …`: a definition the first time, and after that a claim to equal the last value."""
        block, chain = question.block, question.chain
        if earlier := self._quantities.earlier(chain):
            return self._compared(step, question, earlier)
        explains = chain.link in ("where", "with", ":")
        is_result = block.is_result and not explains
        announced = explains or (english.DEFINING.search(block.sentence) and not is_result)
        left = self._formulas.parse(question.left).refusal
        right = self._formulas.parse(question.right, abstract=not is_result)
        is_plain = definable(question.left)
        if (
            left
            and left.cause == Cause.AMBIGUOUS
            and self._scope.functions(question.left.tokens[0].name)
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
        return replace(step, unchecked_because=_definition(question.left))

    def _meeting(self, block: Block, chain: Chain) -> list[Step]:
        """The step from a proof's last value of a quantity to its theorem's."""
        stated = self._quantities.theorem(chain)
        if not stated:
            return []
        last = chain.members[-1]
        question = Question(block, chain, chain.members[0], "=", last)
        written = f"{stated[0].value.text} = {last.text}"
        step = Step(block.locate(chain, -1), written=" ".join(written.split()))
        step = self._compared(step, question, stated)
        return [step] if step.readings else []

    def _compared(self, step: Step, question: Question, earlier: Sequence[Statement]) -> Step:
        """Compare the right side with earlier values of the same quantity. Any of them may do."""
        first, *others = [self._compared_with(step, question, statement) for statement in earlier]
        if not first.readings and question.right.key == earlier[0].value.key:
            return replace(
                step, unchecked_because=Assumed("definition", f"it repeats line {earlier[0].line}")
            )
        usable = [found for found in (first, *others) if not found.unchecked_because]
        if not first.readings or not usable:
            return first
        readings = dict.fromkeys(reading for found in usable for reading in found.readings)
        doubt = first.unchecked_because or first.excuse_if_false
        return replace(step, readings=tuple(readings), excuse_if_false=doubt, continues=False)

    def _compared_with(self, step: Step, question: Question, statement: Statement) -> Step:
        asked = replace(question, left=statement.value, besides=statement.chain)
        if question.op == "∝":
            asked = self._proportion(asked)
        answer = self._comparer.inferred(asked)
        if not answer.readings:
            return _checked(step, answer, None)
        words = self._quantities.between(statement, question.block)
        is_slip = question.block.part == "proof" and self._doubts.confuses_parameters(answer)
        doubt = about_return(asked, answer, words, is_slip) or self._doubts.about(asked, answer)
        is_reused = self._formulas.is_name(question.left) and answer.lopsided and not answer.unread
        if doubt and is_reused and question.block.part != "proof":
            doubt = Assumed("definition", f"it gives {question.left.key} a new value")
        origin = f"{question.left.key} as on line {statement.line}"
        noted = [replace(r, note=f"{origin}; {r.note}".rstrip("; ")) for r in answer.readings]
        return _checked(step, replace(answer, readings=tuple(noted)), doubt)

    def _proportion(self, question: Question) -> Question:
        left, right = map(self._formulas.likeliest, (question.left, question.right))
        choices, is_sure = variables(question.chain.members[0], left, right)
        return replace(question, op="∝", variables=choices, doubt=None if is_sure else _NO_VARIABLE)


def _checked(step: Step, answer: Answer, doubt: Assumed | Unread | None) -> Step:
    if not answer.readings:
        return replace(step, unchecked_because=answer.unread or _NO_VARIABLE)
    left, right = map(names, answer.sides)
    if doubt and left - right and right - left:  # each side has a symbol of its own: it must fail
        return replace(step, readings=answer.readings[:1], unchecked_because=doubt)
    return replace(step, readings=answer.readings, excuse_if_false=doubt)


def _shows_digits(left: Term | None, right: Term | None) -> bool:
    """Whether `≈` says how close: by a decimal on its right, or on its left before a formula."""
    if left is None or right is None:
        return False
    return bool(last_place(right) or (last_place(left) and not isinstance(right, Number)))


def _is_constraint(answer: Answer) -> bool:
    """Whether it sets a formula to a number, which is more often a demand than a result."""
    left, right = map(names, answer.written)
    return bool(left) and not right and not evaluates(*answer.written)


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
