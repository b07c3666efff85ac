"""Makes a check of two parsed sides: exactly, up to a constant, or against an earlier value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, cast

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Premise, Slip, Unread
from gpverify.reading.arrays.notation.forms import (
    key,
    keys,
    leaves,
)
from gpverify.reading.arrays.premises import arguments
from gpverify.reading.arrays.steps import models
from gpverify.reading.arrays.steps.claims import claim, unchecked
from gpverify.reading.arrays.steps.excuses import SMALL_SLIPS
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked
from gpverify.reading.evidence.histories import Statement
from gpverify.reading.latex.readings import Parsed
from gpverify.reading.page import english
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link, Links
from gpverify.reading.steps import constants
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.terms import Comparison

_LIKELY = 3  # of the ways to parse two sides
_LIKELIHOOD_ALONE = re.compile(r"(?is)(?!.*(?:prior|posterior|bayes)).*likelihood")


class Sides:
    """`heads` holds, by section, the last link that started an equation. The caller updates it."""

    def __init__(self, links: Links, heads: Mapping[int, Link]) -> None:
        self._links, self._heads = links, heads

    def check(
        self, setting: Setting, left: Parsed, right: Parsed, is_sure: bool = False, **more: Any
    ) -> Check:
        refusal = next((side.refusal for side in (left, right) if not side.variants), None)
        if refusal:
            return unchecked(refusal.unread())
        link, doubt = (
            setting.link,
            next((x.refusal.unread() for x in (left, right) if x.refusal), None),
        )
        op = cast(Comparison, link.sign.op) if link.sign.op in INEQUALITIES else "="
        choices = sorted(product(range(len(left.variants)), range(len(right.variants))), key=sum)
        if len(choices) > 2 * _LIKELY:
            doubt = doubt or Unread(
                Cause.AMBIGUOUS, "it has too many readings: add brackets", lapses_for=SMALL_SLIPS
            )
        asked = [
            self._up_to_constant(
                setting, replace(Asked(left.variants[a], op, right.variants[b], (a, b)), **more)
            )
            for a, b in choices[: 2 * _LIKELY]
        ]
        if chained := models.chained(setting, asked[0]):
            # The slopes of a mean are often written with those of a total.
            is_divided = any(getattr(x, "op", "") == "div" for x in chained.right.term.walk())
            slips: tuple[Slip, ...] = () if is_divided else ("number", "part")
            why = Unread(
                Cause.RELATED_IN_WORDS,
                f"it may not be only that {chained.note}",
                ("trust ...",),
                "hidden-property",
                lapses_for=("sign",),
                suspect_for=slips,
            )
            asked, doubt = [models.chained(setting, x) or x for x in asked], doubt or why
        if asked[0].up_to == "summand" and doubt and "const" in doubt.reason:
            doubt = None
        if asked[0].up_to and not asked[0].varying:
            reason = "the variable is not named: begin with a call, as in p(x) ∝"
            return unchecked(Unread(Cause.AMBIGUOUS, reason))
        return claim(setting, asked, doubt, is_sure)

    def _up_to_constant(self, setting: Setting, asked: Asked) -> Asked:
        """`∝` and `+ const` are meant in the variables of the call that starts the chain."""
        link, left, right = setting.link, asked.left.term, asked.right.term
        bare = None if constants.is_coefficient(link) else constants.stripped(left, right)
        gone = (keys(left) | keys(right)) - keys(bare[0]) - keys(bare[1]) if bare else frozenset()
        if (
            bare
            and all(
                len(name) > 2
                or (
                    setting.section.vote(name).basis == 0
                    and not setting.definitions(name)
                    and not left.sort.shape
                )
                for name in gone
            )
            and (
                any(len(name) > 2 for name in gone)
                or "log" in link.chain.members[0].key
                or "ln" in link.chain.members[0].key
            )
        ):
            asked = replace(
                asked,
                left=replace(asked.left, term=bare[0]),
                right=replace(asked.right, term=bare[1]),
                up_to="summand",
            )
        if link.sign.op == "∝" and not asked.up_to:
            asked = replace(asked, up_to="factor")
        if not asked.up_to or asked.varying:
            return asked
        head = setting.likeliest(self._head_of(link).left)
        calls = [
            found for x in (leaves(head) if head is not None else ()) if (found := arguments(x))
        ]
        present = keys(left) | keys(right)
        variables, parameters = calls[0] if calls else ((), ())
        if parameters and _LIKELIHOOD_ALONE.match(link.block.sentence):
            variables = parameters
        varying = [name for x in variables if (name := key(x)) in present]
        return replace(asked, varying=tuple(filter(None, varying)))

    def _head_of(self, link: Link) -> Link:
        first = self._links.of(link.chain)[0]
        return first if first.is_head else self._heads.get(link.block.section, first)

    def compared(self, setting: Setting, earlier: Sequence[Statement]) -> Check:
        """Compare the right side with earlier values of the same quantity. Any of them may do."""
        link, checks = setting.link, []
        head = setting.likeliest(link.chain.members[0])
        own = frozenset(keys(head)) if head is not None and key(head) else frozenset()
        for one in earlier:
            more: dict[str, Any] = {"up_to": "factor"} if one.is_proportion else {}
            note = f"{link.chain.members[0].key} as on line {one.line}"
            check = self.check(
                setting,
                setting.parse(one.value),
                setting.parse(link.right),
                kept=own,
                note=note,
                is_derived=True,
                **more,
            )
            premise = Premise(
                one.location, " ".join(f"{link.chain.members[0].text} = {one.value.text}".split())
            )
            checks.append(
                replace(
                    check,
                    readings=tuple(
                        replace(r, premises=(premise, *r.premises)) for r in check.readings
                    ),
                )
            )
        usable = [check for check in checks if not check.unchecked]
        if not usable:
            return checks[0]
        excuse = checks[0].excuse or cast(Unread | None, checks[0].unchecked)
        words = link.block.before
        is_continued = (
            link.is_consequence or link.block.part == "proof" or english.REWRITING.search(words)
        )
        if not is_continued or english.opens_case(words):
            excuse = Unread(
                Cause.RELATED_IN_WORDS,
                f"{link.chain.members[0].key} may have been given another meaning",
                ("claim",),
                "maybe-redefined",
                suspect_for=("sign", "symbol") * (not english.opens_case(words)),
            )
        readings = tuple(dict.fromkeys(r for check in usable for r in check.readings))
        return Check(Readings(), readings, excuse, is_as_written=False)
