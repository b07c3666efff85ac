"""Why a step that fails as read may still be right: the page can relate its symbols in words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Reading, Unread
from gpverify.claims.statements import last_place
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.histories import Statement
from gpverify.reading.evidence.not_real import NotReal
from gpverify.reading.evidence.restrictions import points_of_densities
from gpverify.reading.latex.scope import definable
from gpverify.reading.page import english
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import BAR, letters, subject
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.customs import NORMALISERS
from gpverify.reading.roles.fixed.recurrences import sequence_of
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Equation
from gpverify.reading.steps.differences import (
    brings_numbers,
    differing_names,
    evaluates,
    idle_names,
    is_specialised,
    is_substitution,
    scale_names,
)
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse, together
from gpverify.reading.steps.excusing.weights import with_total_of_one
from gpverify.reading.steps.readings import Readings, WrittenRelation
from gpverify.syntax.names import SLOT, family_key, has_accent, name_to_latex, shown_name
from gpverify.syntax.queries import families, names
from gpverify.syntax.terms import (
    OO,
    Compare,
    Indexed,
    Integral,
    Number,
    Term,
    UnknownCall,
)

ABSORBED_CONSTANT = Excuse.ABSORBED_CONSTANT.given("trust ...")
_OF_DATA = re.compile(r"\b(?:data|sample|here|plugging|numbers|values|estimate)\b")
_ADJUSTING = re.compile(r"\bround|correct|adjust")
_LONG = 10  # nodes
_ADVICE = "define it, or declare every symbol with `assume` if they are independent"


class Excuses:
    def __init__(self, blocks: Sequence[Block], equations: Equations, domains: Domains) -> None:
        self._equations, self._domains = equations, domains
        self._not_real = NotReal(blocks)
        self._formulas: Counter[str] = Counter()  # how many use each letter
        self._integrated: set[tuple[int, str]] = set()  # by section
        for block in blocks:
            self._formulas.update(letters(*block.members))
            for member in block.members:
                variables = re.findall(r"d(\w)", member.key.partition("∫")[2])
                self._integrated |= {(block.section, variable) for variable in variables}

    def of_not_real(self, link: Link) -> Unread | None:
        """Why a relation is not checked at all: `|z|² = z²` holds for a real z only."""
        key = f"{link.left.key}{link.sign.op}{link.right.key}"
        found = self._not_real.misread(link.block, letters(link.left, link.right), key)
        reason = f"the page calls {found}, and only real numbers are checked"
        return Unread(Cause.OUT_OF_SPACE, reason, ("trust ...",)) if found else None

    def with_usual_totals(self, reading: Reading) -> Iterator[Reading]:
        return with_total_of_one(reading, self._domains.totalled)

    def of_claim(
        self, relation: WrittenRelation, link: Link, read: Readings, far: Readings
    ) -> Unread | None:
        """`read` has the local premises put in, and `far` the distant ones too."""
        excuse = self._first(relation, link, read) if read.readings else None
        distant = [d for d in far.used if not d.is_local_to(link.block, link.chain)]
        if not distant or (read.readings and not is_about_symbols(excuse)):
            return excuse
        rest = self._first(relation, link, far)
        is_only = all(self._is_only(d, relation) for d in distant) and not link.block.is_result
        is_ahead = any(d.block.order > link.block.order for d in distant)
        is_only = is_only and not (is_ahead and english.EQUATION.search(link.words))
        listed = ", ".join(map(str, distant))
        directives = [f"define {d.left.text} = {' '.join(d.right.text.split())}" for d in distant]
        if is_only and read.readings and not read.one_sided_names:
            return rest  # it fails whether or not they hold
        rest = None if rest and rest.only_if_undefined else rest
        return together(rest, Excuse.DISTANT.given(*directives, suspect=is_only, names=listed))

    def _first(self, relation: WrittenRelation, link: Link, read: Readings) -> Unread | None:
        if read.unread and not read.unread.only_if_undefined:
            excuse = together(read.unread, in_words(link))
            # Sums alone, without their count or a mean beside them, fail over any range.
            written = "".join(letters(relation.left, relation.right))
            is_idle = excuse == read.unread and read.unread.cause == Cause.UNBOUNDED
            is_idle = is_idle and not re.search(f"[nN{BAR}]", written)
            is_bare = is_idle and not (read.one_sided_names or self._in_symbols(relation, read))
            return replace(read.unread, suspect=True) if is_bare else excuse
        excuse = together(in_words(link), self._in_symbols(relation, read), read.unread)
        # What a cited line says may well turn one symbol into another.
        is_cited = excuse and "symbol" in excuse.suspect_for and link.sign.note
        return replace(excuse, suspect_for=()) if excuse and is_cited else excuse

    def is_worked_from_data(self, relation: WrittenRelation, read: Readings, far: Readings) -> bool:
        """Whether a formula comes to a number, and its section gives each name one value."""
        choices = self._equations.choices
        is_closed = far.readings and not names(*far.sides) and not names(read.written[1])
        return bool(is_closed and names(read.sides[0])) and all(
            len({id(x.chain) for x in choices(d.name, relation.block, relation.chain, True)}) == 1
            and d.block.section == relation.block.section
            and d.block.order <= relation.block.order
            and not (d.chain and english.SPECIAL.search(d.block.sentence))
            for d in far.used
        )

    def _is_only(self, definition: PageDefinition, relation: WrittenRelation) -> bool:
        """Whether a distant definition is the page's only one, and so likely to be meant."""
        found = self._equations.choices(definition.name, relation.block, relation.chain, True)
        return len(found) == 1 and not definition.is_case

    def of_return(
        self, link: Link, earlier: Statement, read: Readings, words: str
    ) -> Unread | None:
        """Why a quantity that comes back after these words may rightly have another value."""
        block, line = link.block, earlier.line
        vanished = names(read.written[0]) - names(read.written[1])
        is_special = any(
            used.name in vanished and used.is_case and used.block.display == block.display
            for used in read.used
        )
        is_labelled = any(
            chain.conditions or chain.link == ":" for chain in (link.chain, earlier.chain)
        )
        in_text = block.part != "proof"
        is_other = english.opens_case(words) or (in_text and english.CONTRAST.search(words))
        # An update is a method's own, and any word may name another method.
        is_other = is_other or bool(in_text and sequence_of(link) and not is_plain(link.words))
        is_slip = not in_text and self._confuses_parameters(read)
        is_worked = names(read.written[0]) and not names(*read.sides)
        is_unlike = (read.one_sided_names and not is_slip) or not all(map(names, read.written))
        if is_worked and not (is_labelled or is_other):
            is_direct = is_plain(_OF_DATA.sub("", link.words.rpartition("$")[2]))
            is_derived = link.is_consequence and not _ADJUSTING.search(link.words)
            if not (is_direct and is_special and is_derived):
                doubt = Excuse.OTHER_CASE.given("claim", "suppose", line=line)
                return replace(doubt, suspect=is_direct or is_derived)
        if is_labelled or is_other or (is_unlike and not is_special):
            other = Excuse.OTHER_CASE.given("claim", "suppose", line=line)
            # Short formulas for two cases often differ in one place, and long ones seldom.
            is_long = all(len(list(side.walk())) > _LONG for side in read.written)
            return (
                replace(other, suspect_for=SIGN_OR_NUMBER) if is_long and not is_labelled else other
            )
        is_rewritten = block.formula.display and english.REWRITING.search(link.words)
        if in_text and not (link.is_consequence or is_rewritten):
            return Excuse.UNLINKED.given(
                "claim", "suppose", suspect=block.formula.display and not is_special, line=line
            )
        return None

    def of_row(
        self,
        link: Link,
        read: Readings,
        bare: Readings,
        row: Equation,
        others: Sequence[Equation],
        is_guess: bool,
    ) -> Unread | None:
        """Why a row that neither follows from the one before nor solves it may be right.

        `bare` is the row without any of the page's definitions.
        """
        # A doubt about the definition of a name that both rows hold does not come between them.
        is_shared = (
            read.used and read.unread == row.read.unread and row.names == names(*read.written)
        )
        doubt = None if is_shared and not bare.unread else read.unread or row.read.unread
        if excuse := doubt or in_words(link):
            return excuse
        if _has_rounded(read) or _has_rounded(row.read):
            return Excuse.ROUNDED.given()
        own, before, line = names(*read.sides), names(*row.read.sides), row.link.line
        known = before.union(*[names(*other.read.sides) for other in others])
        lacking = None
        # A row that only gives b in terms of a cannot fix a by itself.
        is_eliminated = subject(row.read.written[0]) in before - own and not others
        is_combined = english.COMBINING.search(link.words) and not others
        if own - known or len(before - own) > 1 or is_eliminated or is_combined:
            lacking = Excuse.UNSTATED_PREMISE.given("claim", "suppose", line=line)
        shares_side = link.left.key == row.link.left.key or link.right.key == row.link.right.key
        in_display = row.link.block is link.block
        is_cued = has_accent(link.left.key) or english.SOLVING.search(link.words)
        solves = bool(subject(read.written[0])) and ((own == before and is_cued) or in_display)
        is_linked = (
            link.is_consequence or link.may_be_solution or solves or (in_display and shares_side)
        )
        is_sure = is_linked and not is_guess and row.link.number >= link.number - 2
        if any(_is_ambiguous(one) for one in (read, row.read)):
            return together(lacking, Excuse.TWO_READINGS.given(suspect=is_sure, line=line))
        is_set_up = isinstance(left := read.written[0], Number) and left.value != 0  # as 2 = ab is
        # Two displays that a comma parts, each with another unknown on its left, may be a system.
        is_listed = len(own) > 1 and not in_display and _is_listed_after(row.link, link)
        is_sure, is_shown = is_sure and not is_listed, link.block.formula.display and not is_listed
        is_shown = is_shown and not is_set_up
        unlinked = Excuse.UNLINKED.given("claim", "suppose", suspect=is_shown, line=line)
        if len(own) > 1 and not is_guess:  # x = 2 and x = 3 are alike by chance, as estimators are
            unlinked = replace(unlinked, lapses_for=SIGN_OR_NUMBER)
        return together(lacking, None if is_sure else unlinked)

    def _in_symbols(self, relation: WrittenRelation, read: Readings) -> Unread | None:
        """A relation between the symbols, given only in words, that could explain a failure."""
        if not names(*read.sides):
            is_improper = all(OO in side.walk() for side in read.written)
            may_diverge = replace(Excuse.INFINITE.given("trust ..."), only_if_undefined=True)
            return may_diverge if is_improper and relation.block.formula.display else None
        if _has_rounded(read):
            return Excuse.ROUNDED.given()
        left, right = differing_names(*read.sides)
        idle = (
            idle_names(read.sides[0], read.sides[1], read.one_sided_names)
            if read.one_sided_names
            else frozenset()
        )
        moved, involved = (left ^ right) - idle, (left | right) - idle
        suspects = {
            name
            for name in involved
            if (name in moved and (has_accent(name) or name in self._domains.totalled))
            or (name in moved and f"{name.upper()}=" in relation.chain.members[0].key)
            or _summarises(name, involved)
            or self._is_constrained(name, relation, read, moved, involved)
        }
        suspects |= _related_members(*read.sides)
        if english.TYING.search(relation.block.before[-200:]):
            suspects |= involved
        suspects |= {name for name in names(*read.written) if self._is_simultaneous(name, relation)}
        usual = {d.left.key for d in read.used if d.chain is None and d.is_function}
        calls = usual | {x.name for s in read.sides for x in s.walk() if isinstance(x, UnknownCall)}
        if suspects := suspects | usual:
            return _missing(suspects, calls, Excuse.DEPENDENT)
        # Expanding a name that both sides share can balance them without explaining anything.
        one_sided = names(read.written[0]) ^ names(read.written[1])
        hidden = moved & one_sided - read.one_sided_names
        for definition in read.used:
            if definition.name in one_sided:
                hidden -= definition.uses
        if unexplained := hidden | (
            read.one_sided_names - idle - self._independent(relation, read)
        ):
            return _missing(unexplained, calls, Excuse.ONE_SIDED)
        return None

    def _is_simultaneous(self, name: str, relation: WrittenRelation) -> bool:
        """Whether its definition is one of a system, as in `a = (x - b)/2` and `b = (x - a)/2`."""

        def uses(symbol: str) -> frozenset[str]:
            found = self._equations.choices(symbol, relation.block, relation.chain, distant=False)
            return found[0].uses if found else frozenset()

        return any(name in uses(other) for other in uses(name))

    def _is_constrained(
        self,
        name: str,
        relation: WrittenRelation,
        read: Readings,
        moved: frozenset[str],
        involved: frozenset[str],
    ) -> bool:
        """Whether an equation of the page that was not put in could account for a difference."""
        block = relation.block
        for constraint in self._equations.constraints.near(name, block):
            is_own = constraint.chain is relation.chain or constraint.chain is relation.besides
            if is_own or constraint.block.section != block.section:
                continue
            is_later = constraint.block.order > block.order and not constraint.block.explains(block)
            if is_later and len(constraint.names) == 1 and not constraint.unreadable:
                continue  # an example, such as "for a die, p = 1/6"
            is_beside = block.is_beside(constraint.block)
            if constraint.subject is None:
                applies = is_beside or (
                    constraint.block.order < block.order and len(constraint.names) > 1
                )
                if applies and constraint.names <= involved:
                    return True
            elif name in moved or (
                is_beside and constraint.names <= involved and not constraint.unreadable
            ):
                return True
        return False

    def _independent(self, relation: WrittenRelation, read: Readings) -> frozenset[str]:
        """The one-sided names that no unwritten relation is likely to explain."""
        left, right = map(names, read.sides)
        if right < left and evaluates(read.written[0]):
            return read.one_sided_names - (scale_names(read.sides[0]) & NORMALISERS)
        if not (left and right) or brings_numbers(*read.written):
            return frozenset()  # the symbols' values may be given in words
        if any(families(side) for side in read.sides):
            return frozenset()  # data often meet constraints, such as a fixed total
        if is_substitution(*read.sides) or is_specialised(
            read.sides[0], read.sides[1], left - right
        ):
            return frozenset()
        written = letters(relation.left, relation.right)
        parameters = {name for name in read.one_sided_names if name[0] in written}
        return (
            read.one_sided_names
            if right < left and not read.used
            else self._domains.parameters & parameters
        )

    def _confuses_parameters(self, read: Readings) -> bool:
        """Whether a parameter of a law stands where another of the same law should."""
        left, right = differing_names(*read.sides)
        is_swap = len(left) == len(right) == 1 and left != right
        return is_swap and any(left | right <= law for law in self._domains.laws)

    def is_stray(self, block: Block, read: Readings) -> bool:
        """Whether a variable turns up where it cannot belong, which no relation would excuse."""
        left, right = map(names, read.written)
        for side, other in zip(read.written, (right, left), strict=True):
            points = {point.name for point in points_of_densities(side)} - other
            if any(self._formulas[point] == 1 for point in points):
                return True
            for node in side.walk():
                if isinstance(node, Integral):
                    loose = names(node.lower, node.upper) - other - names(node.body)
                    if any((block.section, name) in self._integrated for name in loose):
                        return True
        return False


def _is_listed_after(first: Link, second: Link) -> bool:
    has_comma = first.block.formula.tex.rstrip().endswith(",") or "," in second.words
    is_bare = second.words.strip(" ,.") in ("", "and")
    return has_comma and is_bare and all(definable(link.left) for link in (first, second))


def _summarises(name: str, others: frozenset[str]) -> bool:
    """Whether a name may be the total or the mean of a family beside it, as n is of the n_i."""
    letter = name.partition("_")[0].replace(BAR, "").removesuffix(SLOT)
    return (
        family_key(letter) != name
        and family_key(letter) in others
        and ("_" not in name or BAR in name)
    )


def _related_members(left: Term, right: Term) -> set[str]:
    """Families whose members may be related in words: `x_1 = x_2`, or `p_i` beside `p_{ij}`.

    Those in a test such as `1(x_i = 1)` may take only a few values.
    """
    own, other = (
        {part for part in side.walk() if isinstance(part, Indexed)} for side in (left, right)
    )
    shapes = {(member.name, len(member.indices)) for member in own | other}
    found = {name for name, count in Counter(name for name, _ in shapes).items() if count > 1}
    fixed = [{m.name for m in members if not m.free} for members in (own - other, other - own)]
    tests = [p for side in (left, right) for p in side.walk() if isinstance(p, Compare)]
    found |= {name for test in tests if test.op == "=" for name in families(test)}
    return set(map(family_key, found | (fixed[0] & fixed[1])))


def of_data(read: Readings) -> Unread:
    """Words may have given other values since those that were put in."""
    return Excuse.DISTANT.given(
        "claim", "suppose", suspect=True, names=", ".join(map(str, read.used))
    )


def is_about_symbols(excuse: Unread | None) -> bool:
    return bool(excuse and excuse.rule in ("one-sided", "dependent"))


def _is_ambiguous(read: Readings) -> bool:
    """Whether the notation has a second reading, such as that of `a/bc`, under one convention."""
    usual = [r for r in read.readings if not any(c.rank for c in r.conventions)]
    return any(reading.choices != (0, 0) for reading in usual)


def _has_rounded(read: Readings) -> bool:
    """Whether a decimal of several places is part of a larger member."""
    parts = [part for side in read.written if not last_place(side) for part in side.walk()]
    return any(isinstance(part, Number) and (part.places or 0) > 1 for part in parts)


def _missing(suspects: Iterable[str], calls: set[str], excuse: Excuse) -> Unread:
    """Ask for a definition of each suspect. Those that are `calls` keep their written form."""
    listed = sorted(map(shown_name, suspects))
    spelt = [name if name in calls else name_to_latex(name) for name in listed]
    directives = [f"define {name} = ..." for name in spelt]
    return excuse.given(*directives, names=", ".join(listed), advice=_ADVICE)
