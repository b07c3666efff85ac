"""Why a step that fails as read may still be right: the page can relate its symbols in words."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Unread
from gpverify.claims.statements import goal, last_place
from gpverify.reading.evidence.definitions import Equations
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.restrictions import points_of_densities
from gpverify.reading.latex.scope import names
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.differences import differing_names, is_substitution
from gpverify.reading.steps.readings import Answer, Question
from gpverify.reading.steps.solving import evaluates
from gpverify.syntax.names import SLOT, name_to_latex, with_script
from gpverify.syntax.queries import families
from gpverify.syntax.terms import Integral, Number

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

    def about(self, question: Question, answer: Answer) -> Unread | None:
        block = question.block
        if answer.unread:
            return answer.unread
        if english.APPROXIMATING.search(f"{block.sentence} {question.chain.remark}"):
            return Unread(Cause.APPROXIMATION, "the words before it announce an approximation")
        if english.CONDITION_IN_WORDS.search(f"{block.sentence} {question.chain.remark}"):
            return Unread(
                Cause.RELATED_IN_WORDS,
                "the words before it may state a condition: add it with `assume`",
            )
        if _has_rounded(answer):
            return _ROUNDED
        left, right = differing_names(*answer.sides)
        moved, involved = left ^ right, left | right
        suspects = {
            name
            for name in involved
            if (name in moved and (_ACCENTS.search(name) or name in self._domains.totalled))
            or _summarises(name, involved)
            or self._is_tied(name, question, answer, moved, involved)
        }
        suspects |= {d.left.key for d in answer.used if d.chain is None and d.is_function}
        if suspects:
            return _missing(suspects, Cause.MISSING, "may depend on the other symbols")
        # Expanding a name that both sides share can balance them without explaining anything.
        one_sided = names(answer.written[0]) ^ names(answer.written[1])
        hidden = moved & one_sided - answer.lopsided
        for definition in answer.used:
            if definition.name in one_sided:
                hidden -= definition.uses
        if unexplained := hidden | (answer.lopsided - self._independent(answer)):
            return _missing(unexplained, Cause.RELATED_IN_WORDS, "on one side only")
        return None

    def _is_tied(
        self,
        name: str,
        question: Question,
        answer: Answer,
        moved: frozenset[str],
        involved: frozenset[str],
    ) -> bool:
        """Whether an equation of the page that was not put in could account for a difference."""
        block = question.block
        for tie in self._equations.ties.near(name, block):
            is_own = tie.chain is question.chain or tie.chain is question.besides
            if is_own or tie.block.section != block.section:
                continue
            is_beside = block.is_beside(tie.block)
            if tie.subject is None:
                applies = is_beside or (tie.block.order < block.order and len(tie.names) > 1)
                if applies and tie.names <= involved:
                    return True
            elif name in moved or (is_beside and tie.names <= involved and not tie.unreadable):
                return True
        return False

    def _independent(self, answer: Answer) -> frozenset[str]:
        """The one-sided names that no unwritten relation is likely to explain."""
        left, right = map(names, answer.sides)
        if right < left and evaluates(answer.written[0]):
            return answer.lopsided
        if any(families(side) for side in answer.sides):
            return frozenset()  # data often meet constraints, such as a fixed total
        if is_substitution(*answer.sides):
            return frozenset()
        parameters = answer.lopsided & self._domains.parameters
        return answer.lopsided if right < left and not answer.used else parameters

    def confuses_parameters(self, answer: Answer) -> bool:
        """Whether a parameter of a law stands where another of the same law should."""
        left, right = differing_names(*answer.sides)
        is_swap = len(left) == len(right) == 1 and left != right
        return is_swap and any(left | right <= law for law in self._domains.laws)

    def is_stray(self, block: Block, answer: Answer) -> bool:
        """Whether a variable turns up where it cannot belong, which no relation would excuse."""
        left, right = map(names, answer.written)
        for side, other in zip(answer.written, (right, left), strict=True):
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
    """Whether it may be the total or the mean of a family beside it, as n is of the n_i."""
    letter = name.partition("_")[0].replace(BAR, "").removesuffix(SLOT)
    return letter + SLOT != name and letter + SLOT in others and ("_" not in name or BAR in name)


def about_rounding(question: Question, answer: Answer) -> Unread | None:
    """A worked calculation carries rounded decimals from one member to the next."""
    is_worked = (
        question.block.display or question.block.before.strip() or len(question.chain.signs) > 1
    )
    if names(*answer.sides) or not is_worked or question.op != "=":
        return None
    left, right = answer.sides
    if whole := re.fullmatch(r"-?\d+(%?)", question.right.key):
        is_close = abs(left - right) < Fraction(1, 200 if whole[1] else 2)
    elif _has_rounded(answer):
        is_close = abs(left - right) <= abs(left) / 50
    else:
        return None
    from gpverify.numeric.replay import values_at

    return _ROUNDED if values_at(goal((), is_close), {}).holds else None


def _has_rounded(answer: Answer) -> bool:
    """Whether a decimal of several places is part of a larger member."""
    parts = [part for side in answer.written if not last_place(side) for part in side.walk()]
    return any(isinstance(part, Number) and (part.places or 0) > 1 for part in parts)


def about_return(
    question: Question, answer: Answer, words: str, is_slip: bool
) -> Assumed | Unread | None:
    """Why a quantity that comes back after these words may rightly have another value."""
    chains = [question.chain, *filter(None, [question.besides])]
    vanished = names(answer.written[0]) - names(answer.written[1])
    is_special = any(
        used.name in vanished and used.block.display == question.block.display
        for used in answer.used
    )
    is_labelled = any(chain.conditions or chain.link in (":", "or", "and") for chain in chains)
    if is_special or is_labelled or english.opens_case(words):
        return Assumed("definition", "it gives the quantity a value in another case")
    is_new_display = question.besides is not None and not question.block.holds(question.besides)
    if is_new_display and question.block.part != "proof":
        if english.CONTRAST.search(words):
            return Assumed("definition", "it gives the name to another quantity")
        if not english.CONTINUING.search(words):
            return Unread(
                Cause.RELATED_IN_WORDS, "no word says whether it continues the earlier value"
            )
    if (answer.lopsided and not is_slip) or not all(map(names, answer.sides)):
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


def _missing(suspects: set[str] | frozenset[str], cause: Cause, reason: str) -> Unread:
    listed = sorted(map(_shown, suspects))
    spelt = [name if "(" in name else name_to_latex(name) for name in listed]
    directives = tuple(f"define {name} = ..." for name in spelt)
    advice = "define it, or declare every symbol with `assume` if they are independent"
    return Unread(cause, f"{', '.join(listed)} {reason}: {advice}", directives)
