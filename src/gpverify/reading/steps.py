"""Decides what each relation of a display is: a claim, a definition, or an equation to solve."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from gpverify.reading import wording
from gpverify.reading.comparisons import Answer, Comparer, Question
from gpverify.reading.domains import Domains
from gpverify.reading.doubts import Doubts
from gpverify.reading.equations import Equations
from gpverify.reading.formulas import Formulas, names, subject
from gpverify.reading.latex.display import Chain
from gpverify.reading.latex.refusal import EXPECTATIONS, MATRICES, SETS, UNKNOWN
from gpverify.reading.latex.scope import Scope, definable
from gpverify.reading.latex.tokens import Span
from gpverify.reading.outline import Block
from gpverify.reading.quantities import Quantities, Statement
from gpverify.syntax.claims import Assumed, Claim, Step, Unread
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Comparison,
    Derivative,
    Integral,
    Iterated,
    Limit,
    Symbol,
)

_CHECKABLE = ("=", "!=", "<", "<=", ">", ">=", "∝")
_DECIMAL = re.compile(r"-?\d*\.\d+")
_EQUATION = Assumed("equation", "an equation being solved, not an identity")
_CONDITION = Assumed("model", "a condition on its symbols")


class Reader:
    """Turns the displays of a page into claims. It is asked for them in order."""

    def __init__(self, blocks: Sequence[Block], scope: Scope) -> None:
        self._scope = scope
        self._formulas = survey = Formulas(scope.copy())
        self._equations, self._domains = Equations(blocks, survey), Domains(blocks, survey)
        self._doubts = Doubts(blocks, self._equations, self._domains)
        self._quantities = Quantities(blocks)

    @property
    def _comparer(self) -> Comparer:
        return Comparer(self._formulas, self._equations, self._domains)

    def claims(self, block: Block, trust: str | None) -> list[Claim]:
        self._scope.observe(block.formula.tex)
        self._scope.supports = self._domains.supports(block)
        self._formulas = Formulas(self._scope)
        claims = []
        for chain in block.chains:
            steps = [self._step(block, chain, n, trust) for n in range(len(chain.signs))]
            if steps and not trust:
                steps += self._meeting(block, chain)
            if steps:
                claims.append(Claim(steps[0].location, tuple(steps)))
        return claims

    def _step(self, block: Block, chain: Chain, index: int, trust: str | None) -> Step:
        sign, right = chain.signs[index], chain.members[index + 1]
        left = chain.members[index] if index else self._quantities.opening(chain)
        stated = block.formula.tex[chain.members[index].end : right.start]
        written = re.sub(r"\\\\|&|\s+", " ", f"{left.text} {stated} {right.text}")
        step = Step(block.locate(chain, index), written=" ".join(written.split()))
        if trust:
            return replace(step, waived=Assumed("trusted", trust))
        is_rounded = sign.op == "≈" and any(_DECIMAL.fullmatch(m.key) for m in (left, right))
        op = "=" if is_rounded else sign.op
        if op not in _CHECKABLE or re.search(r"def|△|Δ|triangle", sign.note):
            return replace(step, waived=_unchecked(op, left))
        if not (left.tokens and right.tokens):
            return replace(step, waived=Unread(UNKNOWN, "this relation lacks a side"))
        question = Question(block, chain, left, cast(Comparison, op), right)
        if op == "∝":
            question = replace(question, variables=self._variables(question))
        step = replace(step, continues=index > 0)
        if answer := self._comparer.declared(question):
            return _checked(step, answer, answer.unread)
        if sign.note.strip() == "!":
            return replace(step, waived=_EQUATION)
        if index == 0 and chain.members[0].tokens:
            return self._first(step, question)
        return self._later(step, question)

    def _first(self, step: Step, question: Question) -> Step:
        """The first link of a chain, which names a quantity, or else is an identity or equation."""
        if question.op not in ("=", "∝"):
            return self._inequality(step, question)
        left = self._formulas.likeliest(question.left)
        if self._is_solving(question):
            answer = self._comparer.inferred(question, definitions=False)
            if answer.readings and not subject(left) and names(*answer.sides[:1]):
                return _checked(step, answer, _EQUATION)
            if answer.readings or subject(left) or "0" in (question.left.key, question.right.key):
                return replace(step, waived=_EQUATION)
        if subject(left):
            return self._naming(step, question)
        answer = self._comparer.inferred(question)
        if left is None and not answer.readings:
            return self._naming(step, question)
        if not answer.readings or left is None:
            return _checked(step, answer, answer.readings and self._doubts.about(question, answer))
        if self._formulas.is_name(question.right) and not answer.used and answer.lopsided:
            return replace(step, waived=Assumed("definition", f"it defines {question.right.key}"))
        doubt = self._doubts.about(question, answer)
        if not doubt and answer.lopsided and not _evaluates(answer):
            doubt = _IDENTITY_OR_EQUATION
        return _checked(step, answer, doubt)

    def _later(self, step: Step, question: Question) -> Step:
        if question.op not in ("=", "∝"):
            return self._inequality(step, question)
        answer = self._comparer.inferred(question)
        for side, other in ((question.left, question.right), (question.right, question.left)):
            is_new = all(d.left.key != side.key for d in answer.used) and side.key not in other.key
            if is_new and answer.readings and self._formulas.is_name(side) and answer.lopsided:
                return _checked(step, answer, Assumed("definition", f"it gives {side.key} a value"))
        if answer.readings and (question.right.key == "0" and self._is_solving(question)):
            return _checked(step, answer, _EQUATION)
        return _checked(step, answer, answer.readings and self._doubts.about(question, answer))

    def _inequality(self, step: Step, question: Question) -> Step:
        sides = question.left, question.right
        if len(question.chain.signs) <= 2 and any(map(self._formulas.is_name, sides)):
            if all(self._formulas.is_name(side) or len(side.tokens) <= 2 for side in sides):
                return replace(step, waived=_CONDITION)
        answer = self._comparer.inferred(question)
        if not answer.readings:
            return _checked(step, answer, None)
        if wording.SOLVING.search(question.block.sentence) or any(
            map(self._formulas.is_name, sides)
        ):
            return _checked(step, answer, _CONDITION)
        return _checked(step, answer, self._doubts.about(question, answer))

    def _naming(self, step: Step, question: Question) -> Step:
        """`Q = …`: a definition the first time, and after that a claim to equal the last value."""
        earlier = self._quantities.earlier(question.chain)
        if earlier:
            return self._compared(step, question, earlier)
        left, right = (
            self._formulas.parse(question.left),
            self._formulas.parse(question.right, abstract=True),
        )
        announced = wording.DEFINING.search(question.block.sentence) or question.chain.link
        refusal = left.refusal if not left.variants else None
        if not (announced and definable(question.left)):
            if refusal and (
                refusal.cause in (MATRICES, EXPECTATIONS) or not definable(question.left)
            ):
                return replace(step, waived=refusal.unread())
            if not right.variants and right.refusal:
                return replace(step, waived=right.refusal.unread())
        return replace(step, waived=Assumed("definition", f"it gives {question.left.key} a value"))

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
        steps = []
        for statement in earlier:
            op = "∝" if statement.is_proportion else question.op
            asked = replace(question, left=statement.value, op=op)
            if op == "∝":
                asked = replace(asked, variables=self._variables(question))
            answer = self._comparer.inferred(replace(asked, besides=statement.chain))
            doubt: Assumed | Unread | None = None
            if answer.readings:
                doubt = self._doubts.about(asked, answer) or self._doubts.about_return(
                    asked,
                    answer,
                    statement.block,
                    self._quantities.between(statement, question.block),
                )
                if doubt and self._formulas.is_name(question.left) and not answer.unread:
                    doubt = Assumed("definition", f"it gives {question.left.key} a new value")
            origin = f"{question.left.key} as on line {statement.line}"
            readings = [
                replace(r, note="; ".join(filter(None, (origin, r.note)))) for r in answer.readings
            ]
            steps.append(_checked(step, replace(answer, readings=tuple(readings)), doubt))
        if not steps[0].readings:
            if question.right.key == earlier[0].value.key:
                repeated = Assumed("definition", f"it repeats line {earlier[0].line}")
                return replace(step, waived=repeated)
            return steps[0]
        readings = dict.fromkeys(reading for found in steps for reading in found.readings)
        return replace(steps[0], readings=tuple(readings), continues=False)

    def _is_solving(self, question: Question) -> bool:
        """Whether the layout or the words mark this as an equation for an unknown."""
        block, chain = question.block, question.chain
        position = block.chains.index(chain)
        following = [c for c in block.chains[position + 1 : position + 12] if c.signs]
        if self._formulas.is_name(question.left):
            return question.left.key in {t.name for t in question.right.tokens}
        if question.left.key == "0" or any(c.link in ("⇒", "⇔") for c in (chain, *following[:1])):
            return True
        if len(chain.signs) > 1 and chain.members[-1].key != "0":
            return False
        if question.right.key == "0" or wording.SOLVING.search(block.sentence):
            return True
        # Rows that rearrange one equation have much the same symbols.
        own = self._symbols(chain)
        rows = [
            c for c in (*block.chains[max(position - 1, 0) : position], *following[:1]) if c.signs
        ]
        return any(
            row.link == "" and row.members[0].key != question.left.key and own & self._symbols(row)
            for row in rows
        ) and (
            any(
                self._formulas.is_name(c.members[0]) or self._formulas.is_name(c.members[-1])
                for c in following
            )
            or self._symbols(chain, 0) != self._symbols(chain, 1)
        )

    def _symbols(self, chain: Chain, side: int | None = None) -> frozenset[str]:
        members = chain.members[:2] if side is None else [chain.members[side]]
        return names(*[term for m in members if (term := self._formulas.likeliest(m)) is not None])

    def _variables(self, question: Question) -> tuple[tuple[Symbol, ...], ...]:
        """What `∝` may be meant in: either group of its density's arguments, or any one symbol."""
        head = question.chain.members[0]
        call = re.search(r"\((.*)\)", head.key) if definable(head) else None
        sides = [self._formulas.likeliest(side) for side in (question.left, question.right)]
        shared = frozenset.intersection(*[t.free for t in sides if t is not None] or [frozenset()])
        groups = [g.split(",") for g in re.split(r"[|;]", call[1])] if call else []
        found = [tuple(Symbol(name) for name in group if name in shared) for group in groups]
        singles = [(Symbol(name),) for name in sorted(shared)]
        named = [group for group in found if group]
        if call:
            singles = [s for s in singles if any(s[0] in group for group in named)]
        return tuple(dict.fromkeys(named + singles))


_IDENTITY_OR_EQUATION = Unread(
    "identity or equation",
    "this may be an equation rather than an identity: declare its symbols to have it checked",
)


def _checked(step: Step, answer: Answer, doubt: Assumed | Unread | None) -> Step:
    if not answer.readings:
        return replace(step, waived=answer.unread or Unread(UNKNOWN, "∝ has no variable here"))
    left, right = map(names, answer.sides)
    if doubt and left - right and right - left:  # each side has a symbol of its own: it must fail
        return replace(step, readings=answer.readings[:1], waived=doubt)
    return replace(step, readings=answer.readings, doubt=doubt)


def _evaluates(answer: Answer) -> bool:
    """Whether one side is an integral, a series, a limit or a derivative, and the other not."""
    kinds = [
        any(
            isinstance(node, Integral | Limit | Derivative)
            or (isinstance(node, Iterated) and (node.upper == OO or node.lower == ZERO))
            for node in side.walk()
        )
        for side in answer.sides
    ]
    return any(kinds)


def _unchecked(op: str, left: Span) -> Assumed | Unread:
    if op in ("=", ":=", "=:", "≡"):
        return Assumed("definition", "its sign marks a definition")
    if op in ("~", "⊥"):
        return Assumed("model", "a statement about distributions")
    if op in ("∈", "∉", "⊂"):
        is_plain = "(" not in left.key
        return _CONDITION if is_plain else Unread(SETS, "statements about sets are not checked")
    return Unread("approximations", f"{op} does not say how close its sides are")
