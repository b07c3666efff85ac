"""The mean and the covariance of a normal law, where the page's formulas fix them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gpverify.claims.arrays import degree
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.arrays.gaussians import Normal
from gpverify.reading.arrays.notation.forms import (
    Form,
    cells,
    is_call_key,
    is_capital,
    is_zero,
    key,
    keys,
    letter_of,
)
from gpverify.reading.arrays.premises import defined_name
from gpverify.reading.arrays.steps import models
from gpverify.reading.arrays.steps.claims import claim
from gpverify.reading.arrays.steps.excuses import ANY_SLIP
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked
from gpverify.reading.latex.readings import Variant
from gpverify.reading.steps.checks import Check
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ONE, ZERO, Named, Symbol, Term
from gpverify.syntax.traversal import rebuild

_GAUSSIAN = re.compile(r"gauss|normal\b")
_CONDITIONAL = re.compile(r".+_\{(\w)\|(\w)\}")
_BLOCK = re.compile(r"(.)_\w\w?")


class _Joint(NamedTuple):
    """The means of x and y, and the blocks of their covariance matrix or of its inverse."""

    means: Sequence[Term]
    blocks: Sequence[Term]
    is_precision: bool = False

    def given(self, y: Term) -> tuple[Term, Term]:
        """The mean and the covariance of x."""
        xx, xy, yx, yy = self.blocks
        gap = y if is_zero(self.means[1]) else y - self.means[1]
        if self.is_precision:
            shift, spread = -multiply_all([xx**-ONE, xy, gap]), xx**-ONE
        else:
            shift, spread = multiply_all([xy, yy**-ONE, gap]), xx - multiply_all([xy, yy**-ONE, yx])
        return shift if is_zero(self.means[0]) else self.means[0] + shift, spread


def parameter(setting: Setting, left: Term, value: Variant) -> Check | None:
    """The check of a formula for a conditional mean or covariance, or for its inverse."""
    name = defined_name(left) or ""
    is_inverse = isinstance(left, t.Apply) and left.args[1:] == (-ONE,)
    found = None
    if isinstance(left, t.Moment) and left.kind in ("E", "Var") and len(left.given) == 1:
        found = _conditional(setting, left.args[0], left.given[0], left.kind == "Var", value.term)
    elif not (key(left) or is_inverse):
        return None
    for normal in setting.premises.gaussians.normals.near(name, setting.link.block)[:1]:
        law, given = normal.law, normal.given
        if law.block.section == setting.link.block.section and name not in keys(value.term):
            is_spread = key(law.parameters[1]) == name
            if given and len(given) == 1:
                found = _conditional(setting, law.variable, given[0], is_spread, value.term)
            found = found or _completed(setting, normal, name, is_spread, value.term)
    if (
        not found
        and (labels := _CONDITIONAL.fullmatch(name))
        and setting.survey.mentions(_GAUSSIAN)
    ):
        joint = _labelled(setting, labels[1], labels[2], value.term)
        found = joint and _moment(joint, None, is_capital(name), value.term)
    if not found:
        return None
    meaning, what = found
    label = name_to_latex(name) if key(left) else r"\text{" + what + "}"
    meant = Variant(Named(label, (), meaning**-ONE if is_inverse else meaning))
    asked = Asked(meant, "=", value, kept=frozenset([name]), is_derived=True)
    return _checked(setting, replace(asked, note=f"{setting.link.left.key} gives {what}"), what)


def conditional_law(setting: Setting, normal: Normal) -> Check | None:
    """The check of `x | y ~ N(m, S)` with formulas for m and S, after the joint law."""
    law, given = normal.law, normal.given or ()
    if len(given) != 1 or any(map(key, law.parameters)):
        return None
    both = add_all(law.parameters)
    if not (joint := _joint(setting, law.variable, given[0], both)):
        return None
    asked = models.same_normal(joint.given(_observed(joint, given[0], both)), law.parameters)
    return _checked(setting, replace(asked, is_derived=True), "the conditional law")


def _checked(setting: Setting, asked: Asked, what: str) -> Check | None:
    reason = f"it may be something other than {what}"
    doubt = Unread(
        Cause.RELATED_IN_WORDS,
        reason,
        ("suppose",),
        "hidden-property",
        lapses_for=ANY_SLIP,
        suspect_for=("part",),
    )
    check = claim(setting, [asked], doubt)
    is_usable = check.readings and not check.unchecked
    return replace(check, is_as_written=False) if is_usable else None


def _conditional(
    setting: Setting, x: Term, y: Term, is_spread: bool, value: Term
) -> tuple[Term, str] | None:
    joint = _joint(setting, x, y, value)
    return joint and _moment(joint, y, is_spread, value)


def _moment(joint: _Joint, y: Term | None, is_spread: bool, value: Term) -> tuple[Term, str]:
    mean, spread = joint.given(_observed(joint, y, value))
    return (spread, "the conditional covariance") if is_spread else (mean, "the conditional mean")


def _observed(joint: _Joint, y: Term | None, value: Term) -> Term:
    """The value of y may have a letter of its own."""
    others = keys(value) - keys(add_all([*joint.means, *joint.blocks]))
    others = frozenset(k for k in others if not is_capital(k) and letter_of(k) != "μ")
    if len(others) == 1 and (y is None or letter_of(min(others)) != letter_of(key(y) or " ")):
        return Symbol(min(others))
    return Symbol("y") if y is None else y


def _joint(setting: Setting, x: Term, y: Term, value: Term) -> _Joint | None:
    """From the law of the two stacked, or else from the customary names of their blocks."""
    link, names = setting.link, (key(x) or "", key(y) or "")

    def parts(term: Term) -> Sequence[Term]:
        defined = [found for _, found in setting.values(key(term) or "", False)[:1]]
        return [term] * 2 if is_zero(term) else cells((*defined, term)[0])

    for law in setting.premises.gaussians.stacked.near(names[0], link.block)[:1]:
        means, blocks = map(parts, law.parameters)
        order = (cells(law.variable) == (x, y)) - (cells(law.variable) == (y, x))
        is_read = (len(means), len(blocks)) == (2, 4) and not any(
            map(is_call_key, keys(add_all(blocks)))
        )
        if order and is_read and law.block.order < link.block.order:
            written = keys(add_all(blocks))
            if not written.isdisjoint(keys(value)) and all(
                k in written for k in keys(value) if is_capital(k)
            ):
                return _Joint(means[::order], blocks[::order])
    if not (all(names) and (setting.survey.mentions(_GAUSSIAN))):
        return None
    a, b = (name[-1] if "_" in name else letter_of(name) for name in names)
    return _labelled(setting, a, b, value)


def _labelled(setting: Setting, a: str, b: str, value: Term) -> _Joint | None:
    """The blocks `Σ_ab` of the covariance, or `Λ_ab` of the precision, that a formula has."""
    matrices = {k for k in keys(value) if is_capital(k)}
    stems = {found[1] if (found := _BLOCK.fullmatch(k)) else "" for k in matrices}
    if a == b or len(stems) != 1 or letter_of((stem := min(stems)) or " ") not in "ΣΛ":
        return None
    names = [f"{stem}_{label}" for label in (a + a, a + b, b + a, b + b)]
    for k in (0, 3):  # Σ_x for Σ_xx
        names[k] = names[k][:-1] if names[k][:-1] in matrices else names[k]
    if not matrices <= {*names} or setting.section.names.isdisjoint(names[1:3]):
        return None
    xx, xy, yx, yy = map(Symbol, names)
    known = setting.section.names
    cross = (
        xy if xy.name in known else op("transpose", yx),
        yx if yx.name in known else op("transpose", xy),
    )
    centres = {k[0] for k in known if letter_of(k) in "μm" and k[1:] in (f"_{a}", f"_{b}")}
    if len(centres) > 1:
        return None
    means = [Symbol(f"{min(centres)}_{label}") if centres else ZERO for label in (a, b)]
    return _Joint(means, (xx, *cross, yy), letter_of(stem) == "Λ")


def _completed(
    setting: Setting, normal: Normal, name: str, is_spread: bool, value: Term
) -> tuple[Term, str] | None:
    """What completing the square gives, after a quadratic formula for the log of the density."""
    link, w = setting.link, normal.law.variable
    if normal.given and models.posterior(setting, w, [*normal.given]):
        return None  # Bayes' theorem checks the law itself
    for stated in setting.premises.gaussians.kernels.near(key(w) or "", link.block)[:1]:
        is_same = normal.given == stated.given or (
            normal.given is None and stated.block.order < normal.law.block.order
        )
        is_before = (
            stated.block.section == link.block.section and stated.block.order < link.block.order
        )
        exponent = stated.exponent
        if (
            is_same
            and is_before
            and name not in keys(exponent)
            and len(keys(exponent) & keys(value)) > (normal.given is None)
            and _is_quadratic(exponent, w)
        ):
            mean, precision = models.normal_of(exponent, w)
            word = "covariance" if is_spread else "mean"
            return op(
                "inverse", precision
            ) if is_spread else mean, f"the {word} that completes the square"
    return None


def _is_quadratic(exponent: Term, variable: Term) -> bool:
    def plain(node: t.Node) -> t.Node:
        name = getattr(node, "name", "")
        if isinstance(node, t.Opaque) and name in (Form.NORM, Form.DOT):
            return op("norm", *node.args) if name == Form.NORM else node.args[0]
        return node

    return isinstance(variable, Symbol) and degree(rebuild(exponent, plain), {variable.name}) == 2
