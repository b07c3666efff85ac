"""Why a step that fails as read may still be right: the page can relate its symbols in words."""

import re
from collections import Counter
from collections.abc import Sequence

from gpverify.reading import wording
from gpverify.reading.comparisons import Answer, Question
from gpverify.reading.domains import Domains
from gpverify.reading.equations import Equations
from gpverify.reading.formulas import names
from gpverify.reading.latex.refusal import MISSING
from gpverify.reading.latex.tokens import descend
from gpverify.reading.outline import Block
from gpverify.syntax.claims import Assumed, Unread
from gpverify.syntax.names import SLOT, name_to_latex
from gpverify.syntax.rewriting import families
from gpverify.syntax.terms import Integral, Named, Symbol

RELATED = "symbols related in words"
_ACCENTS = "\u0302\u0303\u0304\u0305"  # an estimate or a mean is a function of other symbols


class Doubts:
    def __init__(self, blocks: Sequence[Block], equations: Equations, domains: Domains) -> None:
        self._equations, self._domains = equations, domains
        self._formulas: Counter[str] = Counter()  # how many use each letter
        self._integrated: set[tuple[int, str]] = set()  # by section
        for block in blocks:
            members = [member for chain in block.chains for member in chain.members]
            self._formulas.update({token.name for m in members for token in descend(m.tokens)})
            letters = [letter for m in members for letter in re.findall(r"∫.*d(\w)", m.key)]
            self._integrated |= {(block.section, letter) for letter in letters}

    def about(self, question: Question, answer: Answer) -> Unread | None:
        block = question.block
        if answer.unread:
            return answer.unread
        if wording.APPROXIMATING.search(f"{block.sentence} {question.chain.remark}"):
            return Unread("approximations", "the words before it announce an approximation")
        present = names(*answer.sides)
        has_data = any(SLOT in name for name in present)
        derived = present if has_data else answer.lopsided
        suspects = {name for name in derived if any(mark in name for mark in _ACCENTS)}
        suspects |= {name for name in present if name + SLOT in present}  # n may total the n_i
        suspects |= self._tied(question, answer, present)
        suspects |= present & self._domains.totalled
        suspects |= {d.left.key for d in answer.used if d.chain is None and d.is_function}
        if suspects:
            return _missing(suspects, MISSING, "may depend on the other symbols")
        if unexplained := answer.lopsided - self._independent(answer):
            return _missing(unexplained, RELATED, "stands on one side only")
        return None

    def _tied(self, question: Question, answer: Answer, present: frozenset[str]) -> set[str]:
        """The names that some other equation of the page restricts."""
        used = {definition.name for definition in answer.used}
        tied = set()
        for name in present:
            for tie in self._equations.ties.near(name, question.block):
                if tie.chain is question.chain or tie.block.section != question.block.section:
                    continue
                close = tie.block.display == question.block.display
                if tie.subject is None:
                    restricts = tie.names <= present and (close or len(tie.names) > 1)
                elif tie.names == {name} and not tie.unreadable:
                    restricts = close or name in answer.lopsided
                else:
                    restricts = used.isdisjoint(tie.names) or name in answer.lopsided
                if restricts:
                    tied.add(name)
        return tied

    def _independent(self, answer: Answer) -> frozenset[str]:
        """The one-sided names that no unwritten relation is likely to explain."""
        if any(families(side) for side in answer.sides):
            return frozenset()  # data often meet constraints, such as a fixed total
        left, right = map(names, answer.sides)
        parameters = answer.lopsided & self._domains.parameters
        return answer.lopsided if right < left and not answer.used else parameters

    def is_stray(self, block: Block, answer: Answer) -> bool:
        """Whether a variable turns up where it cannot belong, which no relation would excuse."""
        left, right = map(names, answer.written)
        for side, other in zip(answer.written, (right, left), strict=True):
            for node in side.walk():
                match node:
                    case Integral(body=body, lower=lower, upper=upper):
                        loose = names(lower, upper) - other - names(body)
                        if any((block.section, n) in self._integrated for n in loose):
                            return True
                    case Named(args=(Symbol(point), _, *_)) if point not in other:
                        if self._formulas[point] == 1:
                            return True
        return False


def about_return(question: Question, answer: Answer, words: str) -> Assumed | Unread | None:
    """Why a quantity that comes back after these words may rightly have another value."""
    chains = [question.chain, *filter(None, [question.besides])]
    vanished = names(answer.written[0]) - names(answer.written[1])
    is_special = any(
        used.name in vanished and used.block.display == question.block.display
        for used in answer.used
    )
    is_labelled = any(chain.conditions or chain.link in (":", "or", "and") for chain in chains)
    if is_special or is_labelled or wording.CASE.search(words):
        return Assumed("definition", "it gives the quantity a value in another case")
    if answer.lopsided or not all(map(names, answer.sides)):
        return Unread(RELATED, "it has other symbols than the quantity's earlier value")
    return None


def _missing(suspects: set[str] | frozenset[str], cause: str, reason: str) -> Unread:
    listed = sorted(name.replace(SLOT, "_i") for name in suspects)
    spelt = [name if "(" in name else name_to_latex(name) for name in listed]
    directives = tuple(f"define {name} = ..." for name in spelt)
    advice = "define it, or declare every symbol with `assume` if they are independent"
    return Unread(cause, f"{', '.join(listed)} {reason}: {advice}", directives)
