"""Finds the transpose or the order of factors that keeps a formula from fitting its letters."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, pairwise

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.arrays.notation.forms import (
    BINDERS,
    Form,
    applied_matrix,
    factors,
    is_capital,
    key,
    keys,
    letter_of,
)
from gpverify.reading.arrays.shapes import Letters, Shaper
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked, Way, build, seems_to_hold
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, distinct_parts, op
from gpverify.syntax.names import shown_name
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, Opaque, Term

_MOST_PLACES, _MOST_BUILT = 60, 4
_SOLUTION = re.compile(r"estimat|solution|minimi[sz]er|hat matri|project|\bgain\b")


def misplaced_transpose(setting: Setting, asked: Asked) -> Unread | None:
    """The flaw, if one transpose or swap makes the letters fit, and the step hold."""
    if not setting.survey.has_transposes:  # the page may write a dot product as `ab`
        return None
    sides = asked.terms
    kinds = {name: vote.kind for name, vote in setting.votes(*sides).items()}
    letters = Letters(kinds, setting.shapes(False), {})

    def is_misfit(left: Term, right: Term) -> bool:
        try:
            Shaper(letters).sides(left, right)
        except (Misfit, Refusal) as fault:  # `∂L/∂W` is refused until L is put in
            return isinstance(fault, Misfit)
        return False

    def is_array(part: Term) -> bool:
        return any(kinds.get(name, "scalar") != "scalar" for name in keys(part))

    def changes() -> Iterator[tuple[str, Asked]]:
        for advice, new in islice(_turned(sides[1], is_array), _MOST_PLACES):
            yield advice, replace(asked, right=replace(asked.right, term=new))
        for advice, new in islice(_turned(sides[0], is_array), _MOST_PLACES):
            yield advice, replace(asked, left=replace(asked.left, term=new))

    fitting = (pair for pair in changes() if not is_misfit(*pair[1].terms))
    for advice, mended in islice(fitting, _MOST_BUILT if asked.op == "=" else 0):
        with suppress(Misfit, Refusal):
            readings = (build(setting, mended, Way(only)) for only in (frozenset[str](), None))
            if any(not built.changed and seems_to_hold(built) for built in readings):
                reason = f"its shapes do not fit, and it holds {advice}"
                return Unread(Cause.ILL_FORMED, reason, ("trust ...",))
    return None


def flaw_of_value(setting: Setting, value: Term) -> Unread | None:
    """What is wrong with a first value, which no other side can show."""
    products = [
        [*x.args] for x in distinct_parts(value) if isinstance(x, t.Apply) and x.op == "mul"
    ]
    reasons = chain(_misplaced_maps(setting, value), *[_beside_gram(setting, x) for x in products])
    return next((Unread(Cause.ILL_FORMED, reason, ("trust ...",)) for reason in reasons), None)


def _misplaced_maps(setting: Setting, value: Term) -> Iterator[str]:
    """After `x = Fu + w`, the covariance Q of w is added to `FPFᵀ`, and not to `FᵀPF`."""
    block, premises = setting.link.block, setting.premises
    for total in (x for x in distinct_parts(value) if isinstance(x, t.Apply) and x.op == "add"):
        maps: list[Term] = []
        for law in (law for x in total.args for law in premises.laws.near(key(x) or "", block)):
            if law.parameters[-1] in total.args and law.block.section == block.section:
                maps += premises.gaussians.maps.near(key(law.variable) or "", block)
                maps += filter(None, [applied_matrix(law.parameters[0])])
        for first, middle, last in (p for x in total.args if len(p := [*factors(x)]) == 3):
            for matrix in (x for x in maps if first == op("transpose", x) and last in (x, first)):
                right = multiply_all([matrix, middle, first])
                yield f"{matrix} acts from the left in the model, so the covariance has {right}"


def _beside_gram(setting: Setting, parts: Sequence[Term]) -> Iterator[str]:
    """`(XᵀX)⁻¹` is written for an oblong X, so `Xᵀ` follows it. An estimate has the inverse."""
    for k, part in enumerate(parts):
        is_inverted = isinstance(part, t.Apply) and part.op == "pow" and part.args[1] == -ONE
        for summand, _ in signed_summands(t.as_term(part.children[0]) if is_inverted else part):
            first, *rest = factors(summand)
            turned = [
                x for x in (first, *rest[-1:]) if isinstance(x, ArrayOp) and x.op == "transpose"
            ]
            if not (
                len(turned) == 1 and rest and {first, rest[-1]} == {turned[0], turned[0].args[0]}
            ):
                continue
            name = key(turned[0].args[0]) or "x"
            if not is_capital(name) or _may_be_square(setting, name):
                continue
            if is_inverted and (parts[k + 1 : k + 2] == [rest[-1]] or parts[k - 1 : k] == [first]):
                yield f"a transpose may be misplaced: it fits only a square {shown_name(name)}"
            elif (
                not is_inverted
                and parts[k + 1 : k + 2] == [first]
                and _SOLUTION.search(setting.link.block.sentence)
            ):
                yield f"an inverse may be missing before {first}"


def _may_be_square(setting: Setting, name: str) -> bool:
    size = setting.shapes(True).get(name)
    is_said = not {"square", "transition", "special"}.isdisjoint(setting.qualities(name))
    return (
        is_said
        or letter_of(name) in "FL"
        or bool(size and size[0] == size[1])
        or bool(setting.facts([name]))
    )


def _turned(term: Term, is_array: Callable[[Term], bool]) -> Iterator[tuple[str, Term]]:
    """The term with the transpose of one factor or summand put in or taken out, or two swapped."""
    is_inside = isinstance(term, t.Apply | ArrayOp | t.Sum | t.Moment) or (
        isinstance(term, Opaque) and term.name in (*BINDERS, Form.NORM, Form.GRID)
    )
    if isinstance(term, t.Apply) and term.op == "mul":
        for a, b in pairwise(k for k, x in enumerate(term.args) if is_array(x)):
            args = [*term.args]
            args[a], args[b] = args[b], args[a]
            yield f"with {args[a]} before {args[b]}", term.with_children(args)
    for k, part in enumerate(term.children if is_inside else ()):
        if not (isinstance(part, Term) and is_array(part)):
            continue
        changes = [*_turned(part, is_array)]
        if isinstance(part, ArrayOp) and part.op == "transpose":
            changes.append((f"without the transpose of {part.args[0]}", part.args[0]))
        elif getattr(term, "op", "") in ("mul", "add", "kronecker") and (
            key(part) or _is_bracket(part)
        ):
            changes.append((f"with the transpose of {part}", op("transpose", part)))
        for advice, new in changes:
            yield advice, term.with_children([*term.children[:k], new, *term.children[k + 1 :]])
        if isinstance(term, Opaque) and term.name in BINDERS:
            return  # the rest is its variable


def _is_bracket(term: Term) -> bool:
    return isinstance(term, t.Apply) and term.op in ("add", "mul")
