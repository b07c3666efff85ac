"""Moments of a variable whose density, mass or generating function a page writes out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.claims.chance import moments_in
from gpverify.claims.claims import SIGN_OR_NUMBER, Premise, Reading, Unread
from gpverify.reading.evidence.cases import Cases
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens
from gpverify.reading.page import characteristics
from gpverify.reading.page.digressions import digression
from gpverify.reading.page.formulas import RANDOM_LETTERS, Formulas, letters
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.letters import outside_moments
from gpverify.reading.steps.chance.moments.finite import worked_out
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.numbers import with_rounding
from gpverify.reading.steps.readings import Readings
from gpverify.syntax import terms as t
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import conjuncts, names, operands
from gpverify.syntax.substitution import add_all, substitute, unfold
from gpverify.syntax.traversal import replace_parts

Kind = Literal["density", "mass", "generating"]
_LEFT = re.compile(
    r"(?P<letter>[fpPℙM]|Pr)(?:_(?P<owner>[A-Z]))?"
    r"[(\[](?:(?P<of>[A-Z])=)?(?P<at>[a-z])(?:;[^|]*)?[)\]]"
)
_WORDS: dict[Kind, re.Pattern[str]] = {
    "generating": re.compile(r"\bmgf\b|m\.g\.f|moment.generating"),
    "mass": re.compile(r"\bmass\b|\bpmf\b|p\.m\.f|discrete"),
    "density": re.compile(r"densit|\bpdf\b|p\.d\.f|continuous"),
}
_NOT_THE_LAW = re.compile(
    r"proportional|unnormal|kernel|up to|\bnot\b|whether|proposal|estimat|\bif\b"
    r"|factorial|\blog\b|cumulant"
)


@dataclass(frozen=True)
class OwnLaw:
    """`formula` is in the variable's value `point`, or in the argument of a generating function."""

    variable: str
    kind: Kind
    point: str
    formula: Span
    link: Link

    def read(self, p: Parser, tokens: Tokens) -> t.Term:
        """A member, with a sum, an integral or a derivative for each moment."""
        with p.binding({self.point: Bound(counts=self.kind == "mass")}):
            formula = p.whole(self.formula.tokens)

        def value(node: t.Node) -> t.Term | None:
            if not isinstance(node, t.Moment):
                return None
            return t.Named(
                to_latex(node), (), worked_out(unfold(node), partial(self._mean, formula))
            )

        return replace_parts(p.whole(tokens), value)

    def _mean(self, formula: t.Term, quantity: t.Term) -> t.Term:
        point = t.Symbol(self.point)
        if self.kind == "generating":
            for _ in range(order := self._order(quantity)):
                formula = t.Derivative(point, formula, point)
            return substitute(formula, {self.point: t.ZERO}) if order else t.ONE
        own = t.Symbol(self.variable.lower() + "′") if self.point in quantity.free else point
        quantity = substitute(quantity, {self.variable: own})
        parts: list[t.Term] = []
        for value, lower, upper in self._pieces(formula):
            body = quantity * substitute(value, {self.point: own})
            if self.kind == "density":
                parts.append(t.Integral(own, body, lower, upper))
            else:
                parts.append(t.Sum(own, body, t.TRUE, lower, upper))
        return add_all(parts)

    def _order(self, quantity: t.Term) -> int:
        match quantity:
            case t.Symbol(self.variable):
                return 1
            case t.Apply("pow", (base, t.Number(power))) if power in (1, 2, 3, 4):
                return self._order(base) * int(power)
            case t.Apply("mul"):
                return sum(map(self._order, operands("mul", quantity)))
        raise self._unclear()

    def _pieces(self, formula: t.Term) -> Iterator[tuple[t.Term, t.Term, t.Term]]:
        """Each formula that is not 0, with the ends of its range."""
        if not isinstance(formula, t.Piecewise):
            raise self._unclear()
        for place, (value, guard) in enumerate(zip(formula.values, formula.guards, strict=True)):
            if value != t.ZERO:
                lower, upper = self._ends(guard)
                if place and (lower == -t.OO or upper == t.OO):  # an earlier case may cut it short
                    raise self._unclear()
                yield value, lower, upper

    def _ends(self, guard: t.Condition) -> tuple[t.Term, t.Term]:
        point, is_whole = t.Symbol(self.point), self.kind == "mass"
        lower: t.Term = -t.OO
        upper: t.Term = t.OO
        for part in conjuncts(guard):
            if part == t.IsInteger(point) and is_whole:
                continue
            if not isinstance(part, t.Compare) or point not in (part.lhs, part.rhs):
                raise self._unclear()
            end = part.rhs if part.lhs == point else part.lhs
            if self.point in end.free or part.op == "!=" or (part.op == "=" and not is_whole):
                raise self._unclear()
            gap = is_whole and "=" not in part.op
            if part.op == "=" or (part.op[0] == ">") == (part.lhs == point):
                lower = end + 1 if gap else end
            if part.op == "=" or (part.op[0] == "<") == (part.lhs == point):
                upper = end - 1 if gap else end
        return lower, upper

    def _unclear(self) -> Refusal:
        return Refusal(f"the law of {self.variable} does not fix this", 0, Cause.EXPECTATIONS)

    def check(self, link: Link, read: Readings) -> Check:
        """That of a relation which was `read` under this law."""
        source = self.link
        premise = Premise(source.location, f"{source.left.text} = {source.right.text}")
        readings = [replace(r, premises=(premise, *r.premises)) for r in read.readings]
        thresholds = dict(_thresholds(*map(unfold, read.sides)))
        if within := [condition for own in thresholds.values() for condition in own]:
            narrowed = [_assuming(reading, within) for reading in readings]
            readings = narrowed + [replace(reading, helps_only=True) for reading in readings]
        if not names(*read.sides):
            readings = [one for reading in readings for one in with_rounding(reading, link)]
        other = digression(source.block, link.block, True, characteristics.ABOUT_LAWS)
        if link.chain.remark:
            other = Unread(Cause.RELATED_IN_WORDS, "its value may be in other units")
        constants = names(*read.sides) & {"c", "C", "k"} - (thresholds.keys() - self.formula.names)
        loose = names(read.sides[1]) - names(read.sides[0]) or constants
        reason = f"the page may say more of {', '.join(sorted(loose))} than was read"
        unsaid = (
            Unread(Cause.RELATED_IN_WORDS, reason, lapses_for=SIGN_OR_NUMBER) if loose else None
        )
        excuse = together(read.unread, in_words(link), other, unsaid)
        return Check(Readings(), tuple(readings), excuse)


def _thresholds(left: t.Term, right: t.Term) -> Iterator[tuple[str, list[t.Condition]]]:
    """The k of `P(N > k) = q^k`, which is meant to be a value that N can take."""
    totals = [x for x in left.walk() if isinstance(x, t.Sum | t.Integral)]
    if len({(x.lower, x.upper) for x in totals}) != 1:
        return
    total = totals[0]
    for part in total.body.walk():
        match part:
            case t.Indicator(t.Compare(total.var, _, t.Symbol(name) as end)) if name in right.free:
                within: list[t.Condition] = [t.IsInteger(end)] * isinstance(total, t.Sum)
                within += [end >= total.lower] * (total.lower != -t.OO)
                within += [end <= total.upper] * (total.upper != t.OO)
                if name not in names(total.lower, total.upper):
                    yield name, within


def _assuming(reading: Reading, conditions: list[t.Condition]) -> Reading:
    hypotheses = *reading.statement.hypotheses, *conditions
    return replace(reading, statement=replace(reading.statement, hypotheses=hypotheses))


class OwnLaws:
    """The last law that a section has written out for each variable."""

    def __init__(self) -> None:
        self._laws: dict[str, OwnLaw] = {}

    def note(self, link: Link, cases: Cases, formulas: Formulas) -> None:
        if link.is_head and (link.sign.op == "~" or link.left.key in RANDOM_LETTERS):
            self._laws = {x: law for x, law in self._laws.items() if x not in letters(link.left)}
        left = _LEFT.fullmatch(link.left.key) if link.is_head and link.sign.op == "=" else None
        if not left:
            return
        words = link.block.sentence
        kind = "mass" if left["of"] else next((k for k in _WORDS if _WORDS[k].search(words)), None)
        kind = "mass" if kind == "density" and "binom" in link.right.key else kind
        at_large = "X" if left["letter"] == "M" else left["at"].upper()
        variable, last = left["owner"] or left["of"] or at_large, link.chain.members[-1]
        if formulas.likeliest(last) is None or (left["letter"] == "M") != (kind == "generating"):
            return
        if kind != "generating":
            self._laws.pop(variable, None)
        if kind and variable not in self._laws:
            whole = cases.completed(link.block, link.chain, link.left, last).right
            if not _NOT_THE_LAW.search(words):
                formula = last if kind == "generating" else whole
                self._laws[variable] = OwnLaw(variable, kind, left["at"], formula, link)

    def of(self, link: Link, sides: tuple[t.Term, ...]) -> OwnLaw | None:
        """The law that fixes all the moments of these sides."""
        moments = list(moments_in(*map(unfold, sides)))
        random = {name for name in names(*moments) if not name[0].islower() or len(name) > 1}
        law = self._laws.get(min(random)) if len(random) == 1 else None
        is_plain = not any(node.given for node in moments)
        is_outside = law and law.variable in outside_moments(*map(unfold, sides))
        return (
            law
            if law and law.link.chain is not link.chain and is_plain and not is_outside
            else None
        )

    def characteristic(self, link: Link) -> tuple[OwnLaw, Span, Span] | None:
        """The one law at hand, and what a relation such as "its mean is m = …" says under it."""
        said = characteristics.named(link.block, link.words, link.left) if link.is_head else None
        if not said or link.sign.op != "=" or len(self._laws) != 1:
            return None
        (law,) = self._laws.values()
        is_parameter = link.left.tokens[0].name in law.formula.names
        if is_parameter or law.link.chain is link.chain or not said.is_about(law.variable):
            return None
        if said.characteristic.is_continuous and law.kind != "density":
            return None
        sides = said.sides(link.right, law.variable) if not said.characteristic.domain else None
        return sides and (law, sides[0], sides[1])
