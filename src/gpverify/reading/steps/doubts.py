"""Why a step that fails as read may still be right: the page can relate its symbols in words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Unread
from gpverify.claims.statements import goal, last_place
from gpverify.reading.evidence.definitions import Equations
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.restrictions import points_of_densities
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.differences import differing_names, is_substitution
from gpverify.reading.steps.readings import Readings, WrittenRelation
from gpverify.reading.steps.solving import evaluates
from gpverify.syntax.names import SLOT, family_key, name_to_latex, with_script
from gpverify.syntax.queries import families, names
from gpverify.syntax.terms import Integral, Number, UnknownCall

_ROUNDED = Unread(Cause.APPROXIMATION, "its numbers may be rounded")
_ACCENTS = re.compile("[\u0302-\u0305]")  # an estimate or a mean is a function of other symbols


class Doubts:
    def __init__(self, blocks: Sequence[Block], equations: Equations, domains: Domains) -> None:
        self._equations, self._domains = equations, domains
        self._formulas: Counter[str] = Counter()  # how many use each letter
        self._integrated: set[tuple[int, str]] = set()  # by section
        for block in blocks:
            self._formulas.update(letters(*block.members))
            for member in block.members:
                variables = re.findall(r"d(\w)", member.key.partition("∫")[2])
                self._integrated |= {(block.section, variable) for variable in variables}

    def about(self, relation: WrittenRelation, read: Readings) -> Unread | None:
        block = relation.block
        if read.unread:
            return read.unread
        if english.APPROXIMATING.search(f"{block.sentence} {relation.chain.remark}"):
            return Unread(Cause.APPROXIMATION, "the words before it announce an approximation")
        if english.CONDITION_IN_WORDS.search(f"{block.sentence} {relation.chain.remark}"):
            return Unread(
                Cause.RELATED_IN_WORDS,
                "the words before it may state a condition: add it with `assume`",
            )
        if _has_rounded(read):
            return _ROUNDED
        left, right = differing_names(*read.sides)
        moved, involved = left ^ right, left | right
        suspects = {
            name
            for name in involved
            if (name in moved and (_ACCENTS.search(name) or name in self._domains.totalled))
            or _summarises(name, involved)
            or self._is_constrained(name, relation, read, moved, involved)
        }
        usual = {d.left.key for d in read.used if d.chain is None and d.is_function}
        calls = usual | {x.name for s in read.sides for x in s.walk() if isinstance(x, UnknownCall)}
        if suspects := suspects | usual:
            return _missing(suspects, calls, Cause.MISSING, "may depend on the other symbols")
        # Expanding a name that both sides share can balance them without explaining anything.
        one_sided = names(read.written[0]) ^ names(read.written[1])
        hidden = moved & one_sided - read.one_sided_names
        for definition in read.used:
            if definition.name in one_sided:
                hidden -= definition.uses
        if unexplained := hidden | (read.one_sided_names - self._independent(read)):
            return _missing(unexplained, calls, Cause.RELATED_IN_WORDS, "on one side only")
        return None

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

    def _independent(self, read: Readings) -> frozenset[str]:
        """The one-sided names that no unwritten relation is likely to explain."""
        left, right = map(names, read.sides)
        if right < left and evaluates(read.written[0]):
            return read.one_sided_names
        if any(families(side) for side in read.sides):
            return frozenset()  # data often meet constraints, such as a fixed total
        if is_substitution(*read.sides):
            return frozenset()
        parameters = read.one_sided_names & self._domains.parameters
        return read.one_sided_names if right < left and not read.used else parameters

    def confuses_parameters(self, read: Readings) -> bool:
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


def _summarises(name: str, others: frozenset[str]) -> bool:
    """Whether a name may be the total or the mean of a family beside it, as n is of the n_i."""
    letter = name.partition("_")[0].replace(BAR, "").removesuffix(SLOT)
    return (
        family_key(letter) != name
        and family_key(letter) in others
        and ("_" not in name or BAR in name)
    )


def about_rounding(relation: WrittenRelation, read: Readings) -> Unread | None:
    """A worked calculation carries rounded decimals from one member to the next."""
    is_worked = (
        relation.block.display or relation.block.before.strip() or len(relation.chain.signs) > 1
    )
    if names(*read.sides) or not is_worked or relation.op != "=":
        return None
    left, right = read.sides
    if whole := re.fullmatch(r"-?\d+(%?)", relation.right.key):
        is_close = abs(left - right) < Fraction(1, 200 if whole[1] else 2)
    elif _has_rounded(read):
        is_close = abs(left - right) <= abs(left) / 50
    else:
        return None
    from gpverify.numeric.replay import values_at

    return _ROUNDED if values_at(goal((), is_close), {}).holds else None


def _has_rounded(read: Readings) -> bool:
    """Whether a decimal of several places is part of a larger member."""
    parts = [part for side in read.written if not last_place(side) for part in side.walk()]
    return any(isinstance(part, Number) and (part.places or 0) > 1 for part in parts)


def about_return(
    relation: WrittenRelation, read: Readings, words: str, is_slip: bool
) -> Assumed | Unread | None:
    """Why a quantity that comes back after these words may rightly have another value."""
    chains = [relation.chain, *filter(None, [relation.besides])]
    vanished = names(read.written[0]) - names(read.written[1])
    is_special = any(
        used.name in vanished and used.block.display == relation.block.display for used in read.used
    )
    is_labelled = any(chain.conditions or chain.link in (":", "or", "and") for chain in chains)
    if is_special or is_labelled or english.opens_case(words):
        return Assumed("definition", "it gives the quantity a value in another case")
    is_new_display = relation.besides is not None and not relation.block.holds(relation.besides)
    if is_new_display and relation.block.part != "proof":
        if english.CONTRAST.search(words):
            return Assumed("definition", "it gives the name to another quantity")
        if not english.CONTINUING.search(words):
            return Unread(
                Cause.RELATED_IN_WORDS, "no word says whether it continues the earlier value"
            )
    if (read.one_sided_names and not is_slip) or not all(map(names, read.sides)):
        return Unread(
            Cause.RELATED_IN_WORDS, "it has other symbols than the quantity's earlier value"
        )
    return None


def _shown(name: str) -> str:
    """A family as one of its members."""
    if not name.endswith(SLOT):
        return name
    stem = name.removesuffix(SLOT)
    return (
        stem.replace(SLOT, "i", 1).replace(SLOT, "j")
        if SLOT in stem
        else with_script(stem, "_", "i")
    )


def _missing(suspects: Iterable[str], calls: set[str], cause: Cause, reason: str) -> Unread:
    """Ask for a definition of each suspect. Those that are `calls` keep their written form."""
    listed = sorted(map(_shown, suspects))
    spelt = [name if name in calls else name_to_latex(name) for name in listed]
    directives = tuple(f"define {name} = ..." for name in spelt)
    advice = "define it, or declare every symbol with `assume` if they are independent"
    return Unread(cause, f"{', '.join(listed)} {reason}: {advice}", directives)
