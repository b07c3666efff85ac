"""Gives a relation about arrays its role and its check."""

from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Unread
from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.gathering import Premises
from gpverify.reading.arrays.gaussians import stated_normal
from gpverify.reading.arrays.notation.forms import (
    Form,
    form,
    is_call,
    is_capital,
    key,
    keys,
    leaves,
    substituted,
    undecorated,
)
from gpverify.reading.arrays.notation.spelling import has_notation
from gpverify.reading.arrays.page import Arrays
from gpverify.reading.arrays.premises import (
    EQUALS,
    Fact,
    defined_name,
    is_slope,
    law_of,
    stated_law,
)
from gpverify.reading.arrays.steps import markov, models, normals, roles
from gpverify.reading.arrays.steps.claims import claim, unchecked
from gpverify.reading.arrays.steps.roles import Found
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.sides import Sides
from gpverify.reading.evidence.histories import Quantities, Statement
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import Parsed, Variant
from gpverify.reading.page.formulas import MOMENT
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link, Links
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.densities.notation import densities_in
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.implied import Implied
from gpverify.reading.steps.readings import RelationReader, WrittenRelation
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.terms import Moment, Named, Symbol


def _is_lost(check: Check) -> bool:
    """Whether it could not be read, and nothing is known to be wrong with it."""
    return isinstance(check.unchecked, Unread) and check.unchecked.cause != Cause.ILL_FORMED


def _has_meaning(check: Check) -> bool:
    """Whether its left side was read as a divergence or an entropy, which nothing defines anew."""
    lefts = [reading.statement.formulas()[0] for reading in check.readings[:1]]
    return any(isinstance(left, Named) and any(densities_in(left)) for left in lefts)


def _of_two_laws(setting: Setting) -> Found | None:
    """`N(Aμ, AIAᵀ) = N(Aμ, AAᵀ)`, also with `~` as its sign."""
    link = setting.link
    laws = [stated_law(side, setting.likeliest) for side in (link.left, link.right)]
    both = [law[1] for law in laws if law and ARRAY_LAWS[law[0]] is NORMAL]
    if len(both) < 2 or link.sign.op not in ("=", "~"):
        return None
    check = claim(setting, [models.same_normal(*both)])
    return Rule.IDENTITY, replace(check, is_as_written=False)


def _of_conditional_law(setting: Setting) -> Found | None:
    link = setting.link
    normal = link.is_head and link.sign.op in ("=", "~") and stated_normal(link, setting.likeliest)
    check = normal and not link.is_imposed and normals.conditional_law(setting, normal)
    return (Rule.DERIVED_LAW, check) if check else None


class ArrayChecks:
    """Show it every link of a page in order, with the check that the link got as plain algebra."""

    def __init__(
        self, blocks: Sequence[Block], links: Links, quantities: Quantities, arrays: Arrays
    ) -> None:
        self._survey, self._directed, self._quantities = arrays.survey, arrays.directed, quantities
        self._premises = Premises(blocks, links, arrays.survey)
        self._was_row = False  # of that head
        self._previous: dict[int, Link] = {}  # the last head that was shown, by section
        self._sides = Sides(links, self._previous)

    def _setting(self, link: Link, reader: RelationReader) -> Setting:
        relation = WrittenRelation(link.block, link.chain, link.left, "=", link.right)
        return Setting(link, relation, self._survey, self._premises, self._directed, reader)

    def _is_ours(self, link: Link, check: Check) -> bool:
        section = self._survey.sections.get(link.block.section)
        if not (section or self._directed.tied):
            return False
        names = {head.name for side in (link.left, link.right) for head, _ in heads(side.tokens)}
        names |= {letter for name in names if name.isupper() for letter in name}
        if self._is_ours_alone(link, names):
            return True
        if check.readings and not check.unchecked and not check.excuse:
            return False
        why = check.unchecked or check.excuse
        if (
            check.readings
            and not check.unchecked
            and not any(has_notation(side) for side in (link.left, link.right))
        ):
            return False
        return bool(
            (isinstance(why, Unread) and why.cause == Cause.MATRICES)
            or (section and not names.isdisjoint(section.arrays))
            or ("∂" in link.left.key and self._is_defined_with_arrays(link, names))
            or any(
                has_notation(side, section.habits) for side in (link.left, link.right) if section
            )
        )

    def _is_ours_alone(self, link: Link, names: set[str]) -> bool:
        """Whether it has a declared array, or a call that another reader would let commute."""
        section, text = (
            self._survey.sections.get(link.block.section),
            link.left.key + link.right.key,
        )
        is_called = section and any(f"{name}(" in text for name in section.matrix_functions)
        return bool(is_called) or not names.isdisjoint(self._directed.tied)

    def _is_defined_with_arrays(self, link: Link, names: set[str]) -> bool:
        """Whether one of these is a name or a function whose formula has matrix notation."""
        return any(
            definition.value and has_notation(definition.value)
            for name in names
            for definition in (
                *self._premises.definitions.near(name, link.block),
                *self._premises.definitions.near(f"{name}()", link.block),
            )
        )

    def reviewed(
        self, link: Link, rule: Rule, check: Check, reader: RelationReader, directive: str = ""
    ) -> Found | None:
        """The role and the check, if the link is about arrays and more can be said of it."""
        if not self._is_ours(link, check):
            return None
        setting, sign = self._setting(link, reader), link.sign.op
        try:
            found = (
                _of_two_laws(setting)
                or _of_conditional_law(setting)
                or (
                    self._of_law(setting)
                    if sign == "~"
                    else self._of_relation(setting, rule, check, directive)
                )
            )
        except Refusal as refusal:
            found = Rule.IDENTITY, unchecked(refusal.unread())
        except RecursionError:
            found = (
                Rule.IDENTITY,
                unchecked(Unread(Cause.TOO_LARGE, "its definitions nest too deeply")),
            )
        if link.is_head:
            self._previous[link.block.section] = link
            self._was_row = bool(found and found[0] == Rule.ROW)
        # Another reader, such as that of abstract densities, may have made more of it.
        is_lost = found and found[1] and _is_lost(found[1])
        names = {head.name for side in (link.left, link.right) for head, _ in heads(side.tokens)}
        is_kept = isinstance(check.unchecked, Unread) or self._is_ours_alone(link, names)
        is_lost = is_lost or (found and found[0].role == "definition" and _has_meaning(check))
        return None if is_lost and not is_kept else found

    def _of_relation(
        self, setting: Setting, rule: Rule, check: Check, directive: str
    ) -> Found | None:
        link = setting.link
        if link.sign.op not in (*EQUALS, "∝", *INEQUALITIES):
            return None
        left, right = setting.parse(link.left), setting.parse(link.right)
        if directive == "suppose":
            if left.variants and right.variants and link.sign.op == "=":
                text = f"{link.left.text} = {link.right.text}"
                self._premises.add(
                    Fact(
                        left.variants[0].term.eq(right.variants[0].term),
                        link.block,
                        text,
                        "given",
                        link.chain,
                    )
                )
            return None
        if directive == "claim":
            return Rule.CLAIM_DIRECTIVE, self._sides.check(setting, left, right, is_sure=True)
        sides = [side.variants[0].term for side in (left, right) if side.variants]
        if link.block.formula.display and len(sides) == 2 and setting.declares(*sides):
            return Rule.DECLARED, self._sides.check(setting, left, right)
        role = self._premises.role(link)
        is_number = not link.right.names and link.right.key != "0" and MOMENT.match(link.left.key)
        if role == "given" and is_number and not link.is_announced:
            return None  # it is as likely to be a result
        is_conditional = len(sides) == 2 and isinstance(sides[0], Moment) and not link.is_imposed
        if (
            role == "given"
            and is_conditional
            and (fixed := normals.parameter(setting, sides[0], right.variants[0]))
        ):
            return Rule.DERIVED_LAW, fixed
        if role == "given":
            return Rule.IMPOSED, None
        may_have_meaning = link.is_head and link.sign.op in ("=", "∝") and not link.is_imposed
        if may_have_meaning and (found := self._with_meaning(setting, left, right)):
            return found
        if role == "definition":
            return roles.as_definition(setting, left, right, rule)
        is_alone = link.is_head and link.is_before_arrow and link.sign.op == "="
        if is_alone and len(sides) == 2 and roles.is_equation(setting, *sides):
            return Rule.FIRST_ROW, None
        if len(sides) == 2 and roles.is_solved_below(link, *sides):
            return Rule.FIRST_ROW, None
        if roles.is_stationary(setting, left, right):
            return Rule.STATIONARY, None
        if (isinstance(check.unchecked, Assumed) and rule != Rule.CONDITION) or (
            rule == Rule.CONDITION and link.index == 0 and len(link.left.tokens) < 4
        ):
            return None
        if link.is_last and link.sign.op == "=" and roles.names_result(setting, right):
            return Rule.NAMED_RESULT, None
        return Rule.IDENTITY, self._sides.check(setting, left, right)

    def _with_meaning(self, setting: Setting, left: Parsed, right: Parsed) -> Found | None:
        """A left side that has had a value, or that the page's laws give one."""
        link = setting.link
        term = left.variants[0].term if left.variants else None
        name = None if term is None else defined_name(term)
        if term is not None and link.sign.op == "=" and (fixed := markov.stationary(setting, term)):
            return Rule.DERIVED_LAW, fixed
        earlier = self._quantities.earlier(link.chain)
        if is_slope(term):  # its value in a special case says nothing of the general one
            earlier = [one for one in earlier if not one.block.is_left_behind_by(link.block)]
        is_solved = earlier and name in earlier[0].value.names and right.variants
        if is_solved and (row := self._row(setting, left, right)):
            return row
        if earlier and (name or term is None or is_slope(term) or any(map(is_call, leaves(term)))):
            is_new = link.is_announced and not (link.is_consequence or "substitut" in link.words)
            if is_new and name:
                return None
            if link.right.key == earlier[0].value.key and name:
                return Rule.REPEATED, None
            if any(setting.likeliest(one.value) is not None for one in earlier):
                return Rule.RETURNING, self.compared(link, earlier, setting.scalars)
        if term is None or not right.variants:
            return None
        value = right.variants[0].term
        if link.sign.op == "=" and (fixed := normals.parameter(setting, term, right.variants[0])):
            return Rule.DERIVED_LAW, fixed
        if found := models.by_bayes(setting, term):
            is_law = getattr(value, "name", "") == Form.LAW
            if link.sign.op == "∝" or is_law or constants.stripped(term, value):
                up_to = "factor" if is_call(term) else "summand"
                meant = Parsed((Variant(found[0]),))
                check = self._sides.check(
                    setting,
                    meant,
                    right,
                    up_to=up_to,
                    varying=(found[1],),
                    kept=found[2],
                    note="by Bayes' theorem",
                    is_derived=True,
                )
                return Rule.DERIVED_LAW, replace(check, is_as_written=False)
        is_meant = not link.is_announced and (is_call(term) or link.sign.op == "=")
        if is_meant and (density := models.named_density(setting, term)):
            label = name_to_latex(key(term) or "") if is_call(term) else link.left.text
            meant = Parsed((Variant(Named(label, (), density[0])),))
            check = self._sides.check(
                setting, meant, right, kept=frozenset([density[1]]), note="the density of its law"
            )
            return Rule.NAMED_DENSITY, replace(check, is_as_written=False)
        return self._row(setting, left, right) or (
            self._solved(setting, name, right) if name and isinstance(term, Symbol) else None
        )

    def _solved(self, setting: Setting, name: str, right: Parsed) -> Found | None:
        link, value = setting.link, right.variants[0]
        if (
            (link.is_announced and not link.is_consequence)
            or link.block.is_result
            or name in keys(value.term)
        ):
            return None
        if any(definition.block is None for definition, _ in setting.values(name, False)[:1]):
            return None
        is_derived = link.is_consequence or "posterior" in link.block.sentence
        asked = models.estimate(setting, name, value) or (
            is_derived and models.posterior_moment(setting, name, value)
        )
        doubt = right.refusal.unread() if right.refusal else None
        if asked and not _is_lost(check := claim(setting, [asked], doubt)):
            return Rule.ESTIMATE, replace(check, is_as_written=False)
        inverts = any(
            name in keys(found)
            for k in keys(value.term)
            for d, found in setting.values(k, False)[:1]
            if d.block and d.block.order < link.block.order
        )
        if inverts:
            return Rule.INVERTED, self._sides.check(
                setting, Parsed((Variant(Symbol(name)),)), right, kept=frozenset([name])
            )
        return None

    def _row(self, setting: Setting, left: Parsed, right: Parsed) -> Found | None:
        """An equation that has no letter but those of the equation just before it."""
        link, before = setting.link, self._previous.get(setting.link.block.section)
        own = keys(left.variants[0].term) | keys(right.variants[0].term)
        if (
            not before
            or link.sign.op != "="
            or link.block.display - before.block.display > 1
            or link.is_parallel
            or link.block.is_result
        ):
            return None
        if link.is_announced and not link.is_consequence:
            return None
        members = [x for m in before.chain.members if (x := setting.likeliest(m)) is not None]
        if len(members) < 2 or any(sign.op != "=" for sign in before.chain.signs):
            return None
        one, other = (
            (members[-2], members[-1])
            if is_slope(members[0]) and len(members) > 2
            else (members[0], members[-1])
        )
        held = keys(one) | keys(other)
        renamed = {undecorated(n): Symbol(n) for n in own - held if undecorated(n) in held - own}
        is_definition = self._premises.role(before) == "definition" and not self._was_row
        is_identity = keys(one) == keys(other) or keys(left.variants[0].term) == keys(
            right.variants[0].term
        )
        if (
            is_slope(one)
            or is_identity
            or is_definition
            or len(own) < 2
            or not {undecorated(n) if undecorated(n) in renamed else n for n in own} <= held
        ):
            return None
        try:
            row = substituted(one, renamed).eq(substituted(other, renamed))
        except ValueError:
            return None
        text = f"{before.chain.members[0].text} = {before.chain.members[-1].text}"
        fact = Fact(row, before.block, text, "row", before.chain)
        unknown = frozenset(k for k in keys(left.variants[0].term) if key(left.variants[0].term))
        check = self._sides.check(setting, left, right, given=(fact,), kept=unknown)
        return None if _is_lost(check) else (Rule.ROW, replace(check, is_as_written=False))

    def compared(self, link: Link, earlier: Sequence[Statement], reader: RelationReader) -> Check:
        return self._sides.compared(self._setting(link, reader), earlier)

    def implied(self, step: Implied, reader: RelationReader) -> Implied:
        """The step from a proof's last value to its theorem's, if that is about arrays."""
        link, why = step.link, step.check.unchecked
        if (
            step.rule == Rule.CONCLUSION
            and isinstance(why, Unread)
            and link.block.section in self._survey.sections
        ) and (why.cause == Cause.MATRICES or self._is_ours(link, step.check)):
            return replace(
                step, check=self.compared(link, self._quantities.theorem(link.chain), reader)
            )
        return step

    def _of_law(self, setting: Setting) -> Found | None:
        """`w | t ~ N(m, S)` after the laws of w and of t, or `Ax + b ~ N(m, S)` after that of x."""
        variable, given, name, parameters = law_of(setting.link, setting.likeliest) or (
            None,
            [],
            "",
            (),
        )
        if variable is None:
            return None
        if (kernel := models.posterior(setting, variable, given)) is None:
            is_free = (
                all(is_capital(k) for x in given for k in keys(x)) and not setting.link.is_imposed
            )
            asked = models.affine_law(setting, variable, name, parameters) if is_free else None
            return (
                (Rule.DERIVED_LAW, replace(claim(setting, [asked]), is_as_written=False))
                if asked
                else None
            )
        left = Parsed((Variant(Named(name_to_latex(f"p({setting.link.left.key})"), (), kernel)),))
        right = Parsed((Variant(form(Form.LAW, Symbol(name), variable, *parameters)),))
        data = frozenset(k for x in given if (k := key(x)) and models.law_of(setting, k))
        check = self._sides.check(
            setting,
            left,
            right,
            up_to="factor",
            varying=(key(variable),),
            kept=data,
            note="by Bayes' theorem",
            is_derived=True,
        )
        return Rule.DERIVED_LAW, replace(check, is_as_written=False)
