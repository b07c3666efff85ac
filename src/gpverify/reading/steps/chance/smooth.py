"""Steps of calculus with functions that have no formula, on a page that declares nothing.

A step passes if it holds for all smooth functions. It is refuted only if it works out a derivative,
an integral or a limit, and the section says nothing else of its functions.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from gpverify.claims.causes import Cause
from gpverify.claims.chance import has_smooth_call
from gpverify.claims.claims import ANY_PART, Assumed, Premise, Reading, Unread
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.latex.lexing.cursor import arguments, heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.cues import has_unknown_call
from gpverify.reading.steps.chance.leibniz import with_primes
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax import terms as t
from gpverify.syntax.names import INVERSE, name_to_latex
from gpverify.syntax.queries import names, signed_summands
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import OO

_LETTERS = frozenset("fghFGHSLℓlΛλuvwφϕψRMKCUVQ")
_CALCULUS = re.compile(r"['∂∫]|\\frac\{?d|\^\{-1\}\(")
_OF_A_LAW = re.compile(r"densit|distribution|cdf|pdf|hazard|surviv")
_SPECIAL = re.compile(
    r"vanish|boundar|periodic|even|odd|symmetr|linear|constant|zero|equation|ode|involut"
)


@dataclass
class _Section:
    definitions: dict[str, tuple[Span, Span, Premise]] = field(default_factory=dict)
    tied: set[str] = field(default_factory=set)  # the functions of relations that are no premises
    is_of_a_law: bool = False


class SmoothChecks:
    """Show it every link of a page in order, with the check that the link has got so far."""

    def __init__(self, equations: Equations, domains: Domains) -> None:
        self._equations, self._domains = equations, domains
        self._sections: defaultdict[int, _Section] = defaultdict(_Section)

    def reviewed(self, link: Link, relation: WrittenRelation, check: Check, scope: Scope) -> Check:
        section, why = self._sections[link.block.section], check.unchecked or check.excuse
        left, right = with_primes(link.left, link.right, partial(_is_unknown, scope))
        called = _called(scope, left, right)
        if (relation.left, relation.right) == (link.left, link.right):
            relation = replace(relation, left=left, right=right)
        if not called:
            return check
        section.is_of_a_law |= bool(_OF_A_LAW.search(link.block.before))
        if link.sign.op not in ("=", ":=") or why is None:
            section.tied |= called
            return check
        if self._is_definition(link, section, scope):
            return (
                check if isinstance(why, Assumed) else Check(check.read, unchecked=_defines(link))
            )
        is_open = isinstance(why, Unread) and why.cause == Cause.MISSING
        is_open = is_open or has_unknown_call(check)
        is_open = is_open or (isinstance(why, Assumed) and why.kind == "definition")
        has_calculus = (
            _CALCULUS.search(link.left.key + link.right.key) or called & section.definitions.keys()
        )
        read, premises = (
            self._read(relation, called, section, scope)
            if is_open and has_calculus
            else (Readings(), ())
        )
        sides = [unfold(side) for side in read.sides]
        if not (read.readings and any(map(has_smooth_call, sides)) and _can_hold(*sides)):
            section.tied |= called
            return check
        readings = [replace(r, premises=(*r.premises, *premises)) for r in read.readings]
        excuse = together(read.unread, in_words(link))
        if not _is_refutable(link, sides, section):
            listed = ", ".join(sorted(_functions(*sides)))
            reason = f"the page may say more of {listed} than was read"
            more = Unread(Cause.MISSING, reason, (rf"assume {listed} \text{{ smooth}}",))
            is_derived = not (link.is_head or _SPECIAL.search(link.block.sentence))
            # In mid-derivation, `G⁻¹(G⁻¹(u)) = u` hardly says that G is its own inverse.
            more = replace(more, suspect_for=ANY_PART if is_derived else ())
            excuse = together(excuse, replace(more, suspect=is_derived and _inverts_twice(*sides)))
            section.tied |= called
        if isinstance(why, Assumed) and (link.is_announced or isinstance(sides[0], t.Opaque)):
            return check
        return Check(Readings(), tuple(readings), excuse)

    def _is_definition(self, link: Link, section: _Section, scope: Scope) -> bool:
        """Whether it is the first formula of a function, in others that do not depend on it."""
        head, group = only_head(link.left.tokens[:-1]), link.left.tokens[-1]
        is_claimed = (link.is_consequence or link.block.is_result) and not link.is_announced
        if not (link.is_head and head and group.opener == "(") or head.primes or is_claimed:
            return False
        uses = _reached(_called(scope, link.right), section, scope)
        is_new = head.name not in section.definitions.keys() | uses | section.tied
        if (
            not (is_new and uses and all(map(only_head, arguments(group)[0])))
            or link.chain.conditions
        ):
            return False
        trial = scope.copy()
        trial.declare_smooth(uses)
        if head.base not in _LETTERS or Formulas(trial).likeliest(link.right) is None:
            return False
        premise = Premise(link.block.locate(link.chain), f"{link.left.text} = {link.right.text}")
        section.definitions[head.name] = link.left, link.right, premise
        return True

    def _read(
        self, relation: WrittenRelation, called: set[str], section: _Section, scope: Scope
    ) -> tuple[Readings, tuple[Premise, ...]]:
        reached, scope = _reached(called, section, scope), scope.copy()
        defined = [own for name, own in section.definitions.items() if name in reached]
        unknown = reached - section.definitions.keys()
        # Beside a distribution function F, f is its density.
        paired = [name for name in unknown if name[0] == "f" and "F" + name[1:] in unknown]
        paired = paired if section.is_of_a_law else []
        scope.declare_smooth(unknown.difference(paired))
        with suppress(Refusal):
            for left, right, _ in defined:
                scope.define_as(left, right, stated=False)
            for name in paired:
                formula = span(f"{name_to_latex('F' + name[1:])}'(u)")
                scope.define_as(f"{name_to_latex(name)}(u)", formula, stated=False)
        read = RelationReader(Formulas(scope), self._equations, self._domains).inferred(relation)
        notes = [f"with {name} = F{name[1:]}′, by custom" for name in paired]
        noted = tuple(_noted(reading, notes) for reading in read.readings)
        return replace(read, readings=noted), tuple(premise for _, _, premise in defined)


def _noted(reading: Reading, notes: Sequence[str]) -> Reading:
    """The reading with these notes. That a derivative or limit exists is part of the claim."""
    statement = reading.statement
    kept = tuple(h for h in statement.hypotheses if not _is_about_existence(h))
    note = "; ".join(filter(None, [reading.note, *notes]))
    return replace(reading, statement=replace(statement, hypotheses=kept), note=note)


def _is_about_existence(hypothesis: t.Condition) -> bool:
    return any(isinstance(x, t.Binder) and has_smooth_call(x) for x in hypothesis.walk())


def _defines(link: Link) -> Assumed:
    return Assumed("definition", f"it gives {link.left.key} a value")


def _is_unknown(scope: Scope, name: str) -> bool:
    return name in _LETTERS and not (scope.functions(name) or scope.is_value(name))


def _called(scope: Scope, *members: Span) -> set[str]:
    """The names that are called, and that are neither numbers nor defined by a directive."""
    return {
        head.stem
        for member in members
        for head, after in heads(member.tokens)
        if after.opener == "(" and head.base in _LETTERS and not head.token.upright
        if not (arguments(after)[1] or scope.functions(head.stem) or scope.is_value(head.stem))
        if head.base in "fghFGHS" or head.primes or head.stem not in scope.usage.values
    }


def _reached(called: set[str], section: _Section, scope: Scope) -> set[str]:
    found = set(called)
    while (
        more := _called(
            scope, *[section.definitions[n][1] for n in found & section.definitions.keys()]
        )
        - found
    ):
        found |= more
    return found


def _functions(*sides: t.Term) -> set[str]:
    parts = [part for side in sides for part in side.walk()]
    return {part.name.removesuffix(INVERSE) for part in parts if isinstance(part, t.Opaque)}


def _can_hold(left: t.Term, right: t.Term) -> bool:
    """`f′(x) = 2x` is sure to fail for some f, but `F(F⁻¹(u)) = u` is not."""
    kinds = {type(part) for side in (left, right) for part in side.walk()}
    if t.Limit in kinds and t.Derivative not in kinds:
        return False  # a distribution function may jump
    if OO in (*left.walk(), *right.walk()):
        return False  # it depends on how the functions decay
    calls = [x for side in (left, right) for x in side.walk() if isinstance(x, t.Opaque)]
    is_undone = any(x.name.endswith(INVERSE) and any(x in y.args for y in calls) for x in calls)
    is_one = len(_functions(left, right)) == 1
    return _functions(left) == _functions(right) or (is_undone and is_one)


def _inverts_twice(left: t.Term, right: t.Term) -> bool:
    match left:
        case t.Opaque(name, (t.Opaque(inner, (point,)),)):
            return name == inner and point == right
    return False


def _is_refutable(link: Link, sides: Sequence[t.Term], section: _Section) -> bool:
    left, right = sides
    words = link.block.sentence + link.block.after[:120].partition(". ")[0]
    is_worked_out = _operates(left) or (_operates(right) and isinstance(left, t.Derivative))
    has_slope = all(
        any(isinstance(x, t.Derivative | t.Limit | t.Integral) for x in side.walk())
        for side in sides
    )
    return (
        (is_worked_out or not link.is_head)
        and has_slope
        and not all(_is_integral(side) for side in sides)  # the terms at the ends may vanish
        and _functions(left) == _functions(right)
        and names(left) == names(right)
        and section.tied.isdisjoint(_functions(*sides))
        and not (link.is_imposed or link.chain.conditions or link.chain.remark)
        and not (link.is_before_arrow or link.after_arrow or english.EQUATION.search(link.words))
        and not _SPECIAL.search(words)
    )


def _is_integral(side: t.Term) -> bool:
    """Whether it is a sum of integrals, with a derivative in one of them."""
    parts = [part for part, _ in signed_summands(side)]
    has_slope = any(isinstance(part, t.Derivative) for part in side.walk())
    return has_slope and all(isinstance(part, t.Integral) for part in parts)


def _operates(side: t.Term) -> bool:
    """Whether it is the derivative of more than one plain call, or an integral or a limit."""
    if isinstance(side, t.Apply) and side.op == "neg":
        return _operates(side.args[0])
    inner = side
    while isinstance(inner, t.Derivative):
        inner = inner.body
    is_plain = isinstance(inner, t.Opaque) and all(isinstance(x, t.Symbol) for x in inner.args)
    return isinstance(side, t.Derivative | t.Integral | t.Limit) and not is_plain
