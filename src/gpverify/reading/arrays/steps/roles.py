"""Recognises the relations about arrays that are no claims: definitions, conditions and names."""

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import (
    Form,
    is_call,
    is_call_key,
    key,
    keys,
    leaves,
)
from gpverify.reading.arrays.premises import is_slope
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.claims import claim, unchecked
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked, Way, build
from gpverify.reading.arrays.steps.transposes import flaw_of_value
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import Parsed, Variant
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps.checks import Check
from gpverify.syntax.names import SLOT, name_to_latex
from gpverify.syntax.terms import ZERO, Moment, Named, Term

Found = tuple[Rule, Check | None]  # with no check, the role says all


def as_definition(setting: Setting, left: Parsed, right: Parsed, rule: Rule) -> Found | None:
    """A first value. It is refuted if its shapes, as stated, do not fit."""
    link = setting.link
    if rule == Rule.DERIVED_LAW:
        return None
    if not right.variants:
        refusal = right.refusal
        assert refusal
        is_plain = refusal.cause == Cause.MATRICES and link.is_announced
        return (
            (Rule.FIRST_VALUE, None)
            if is_plain
            else (rule, unchecked(refusal.unread()))
            if rule.role == "claim"
            else None
        )
    value = right.variants[0]
    named = Variant(Named(name_to_latex(link.left.key), (), value.term))
    asked = Asked(
        named,
        "=",
        value,
        kept=frozenset(keys(left.variants[0].term)) if left.variants else frozenset(),
    )
    try:
        build(setting, asked, Way(frozenset()))
    except Misfit:
        check = claim(setting, [asked])
        if (check.readings and not check.excuse and len(right.variants) == 1) or getattr(
            check.unchecked, "cause", None
        ) == Cause.ILL_FORMED:
            return Rule.FIRST_VALUE, check
    except Refusal:
        pass
    if flaw := flaw_of_value(setting, value.term):
        return Rule.FIRST_VALUE, unchecked(flaw)
    explains = link.chain.link in ("where", "with", ":") or link.sign.op != "="
    if link.block.is_result and not explains and not link.is_imposed:
        return Rule.CONCLUSION, None
    is_rule = (
        left.variants
        and is_call(left.variants[0].term)
        and any(map(is_call, leaves(value.term)))
        and link.left.tokens[0].name in ("p", "P", "q")
    )
    if is_rule:
        return None
    word = link.left.tokens[0].name
    if word[1:] and word.isupper() and link.right.names <= set(word) and link.right.names:
        return Rule.RESULT, None  # `ABA⁻¹ = B` has a product on its left, and no name
    is_worked_out = link.is_consequence and not (
        link.is_announced or explains or isinstance(value.term, Moment)
    )
    is_worked_out = is_worked_out or (rule == Rule.RESULT and not link.is_consequence)
    return Rule.RESULT if is_worked_out else Rule.FIRST_VALUE, None


def is_stationary(setting: Setting, left: Parsed, right: Parsed) -> bool:
    link = setting.link
    sides = [side.variants[0].term for side in (left, right) if side.variants]
    is_zero = [side == ZERO or getattr(side, "name", "") == Form.ZEROS for side in sides]
    if link.sign.op != "=" or not any(is_zero):
        return False
    if link.sign.note.strip() == "!":
        return True
    words = link.words or link.block.sentence
    is_of_slope = any(is_slope(setting.likeliest(m)) for m in link.chain.members)
    return bool(
        english.ZERO_SLOPE.search(words)
        and not link.after_arrow
        and link.is_head
        and link.block.position(link.chain) == 0
    ) or (is_of_slope and bool(english.VANISHING.search(words)))


def names_result(setting: Setting, right: Parsed) -> bool:
    """Whether the right side is a name that stands nowhere before."""
    link = setting.link
    name = key(right.variants[0].term) if right.variants else None
    if not name or is_call_key(name) or setting.definitions(name) or setting.facts([name]):
        return False
    return setting.survey.first_use(link.block, name) and not any(
        name.removesuffix(SLOT) in m.key for m in link.chain.members[:-1]
    )


def is_equation(setting: Setting, left: Term, right: Term) -> bool:
    """Whether each side has an unknown of its own, so that it cannot be an identity."""
    own = keys(left) - keys(right), keys(right) - keys(left)
    is_plain = not any(is_call_key(name) or setting.definitions(name) for name in own[0] | own[1])
    return is_plain and not is_slope(left) and all(own)


def is_solved_below(link: Link, left: Term, right: Term) -> bool:
    """Whether it is such as `v = r + Pv`, and a later row of its display gives v again."""
    later = link.block.chains[link.block.position(link.chain) + 1 :]
    is_open = link.is_head and link.is_last and {key(left)} < keys(right)
    return is_open and any(chain.members[0].key == link.left.key for chain in later)
