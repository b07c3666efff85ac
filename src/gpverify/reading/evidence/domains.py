"""The domains that a page gives its symbols without directives."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

from gpverify.library.distribution_names import CONVENTIONS
from gpverify.reading.evidence.matrices import ON_SIMPLEX
from gpverify.reading.evidence.restrictions import (
    closure,
    compatible,
    confining,
    counted,
    ends,
    follows,
    for_all,
    interior,
    is_bound,
    is_contradictory,
    is_listing,
    of_kind,
    points_of_densities,
)
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import split
from gpverify.reading.latex.readings import parse_conditions, parse_distribution
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.reading.page import english
from gpverify.reading.page.formulas import RANDOM_LETTERS, Formulas, letters
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block
from gpverify.syntax.names import SLOT, family_key
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Compare, Condition, Indexed, IsInteger, Symbol, Term, UnknownCall

_NAMED = re.compile(r"(?:Gamma|Gam|Beta|Poisson|Exp|Bin|Binomial|Bernoulli)\([^;|]*\)$")
_SETS = ("real", "integer", "natural", "positive_integer")
_SIGN = re.compile(r"(?:^|=)\s*(?:\\pm|±)\s*1\W*$")
_IS = re.compile(r"\$ (?:is|are|be|equals?|takes?)(?: [a-z]+){0,3} $")
_ENDS_STATEMENT = re.compile(r"^(?!.*\b(?:case|consider|first|now))(?:\S+ ){3,}(?:for|when|if) $")
_RESTRICTING = ("<", "<=", ">", ">=", "!=", "∈")


class Basis(IntEnum):
    """How a condition is known, from the surest way down."""

    STATED = 0
    LAW = 1
    CONVENTIONAL = 2  # what such a symbol usually is


@dataclass(frozen=True)
class _Fact:
    condition: Condition
    basis: Basis
    block: Block
    local: bool = False  # it names a case, and reaches only the next display
    is_remark: bool = False  # the words mention this range, and do not suppose it

    def reaches(self, display: Block) -> bool:
        is_later = self.block.order > display.order and self.basis == Basis.STATED
        return display.is_beside(self.block) or not (self.local or is_later)

    def is_aside_to(self, display: Block) -> bool:
        """Whether it is a later remark, or ends a statement about something else."""
        if not self.is_remark or self.block.is_in_sentence_of(display):
            return False
        if self.block.order > display.order:
            return not display.is_beside(self.block)
        return self.local and bool(_ENDS_STATEMENT.search(self.block.sentence))

    def is_given_up(self, display: Block) -> bool:
        """Whether it was supposed for a case that is over, and is no mere range of a parameter."""
        is_special = english.ASSUMING.search(self.block.sentence) or len(names(self.condition)) > 1
        return (
            self.basis == Basis.STATED
            and bool(is_special)
            and self.block.is_left_behind_by(display)
        )

    def is_replaced(self, others: Sequence["_Fact"], display: Block) -> bool:
        """Whether it is the x < 1 of "let 0 < x < 1", and "now let x > 0" has come since."""
        if self.basis != Basis.STATED or not isinstance(self.condition, Compare):
            return False
        anew = [
            other.condition
            for other in others
            if self.block.display < other.block.display and other.block.order < display.order
            if isinstance(other.condition, Compare) and other.is_introduction
        ]
        old = [other.condition for other in others if other.block is self.block]
        # A supposition that adds nothing to the old one is only worth making in its place.
        is_wider = anew and all(follows(condition, old) for condition in anew)
        return bool(is_wider) and not follows(self.condition, anew)

    @property
    def is_introduction(self) -> bool:
        is_range = self.basis == Basis.STATED and len(names(self.condition)) == 1
        return is_range and bool(english.RANGING.search(self.block.sentence))

    def opens(self, display: Block) -> bool:
        """Whether it is the "if x < 0" of the display's sentence, which overrides the rest."""
        is_said = self.basis < Basis.CONVENTIONAL and self.block.order < display.order
        is_case = is_said and english.SPECIAL.search(self.block.sentence)
        return bool(is_case) and self.block.is_in_sentence_of(display)

    def rivals(self, other: "_Fact", display: Block) -> bool:
        """Whether these earlier facts are two cases, and the display may be under either."""
        first, last = sorted((self.block, other.block), key=lambda block: block.order)
        is_listed = first.is_in_sentence_of(last) and not last.is_in_sentence_of(display)
        is_picked = english.WHICH_CASE.search(display.sentence.rpartition("$")[2])
        return bool(is_listed or is_picked) and not compatible(self.condition, [other.condition])


class Domains:
    def __init__(self, blocks: Sequence[Block], formulas: Formulas) -> None:
        self._formulas, self._scope = formulas, formulas.scope
        self._facts: Nearby[_Fact] = Nearby()
        self.laws: set[frozenset[str]] = set()  # the parameters of each distribution
        self.totalled: set[str] = set()  # families whose sum may be fixed, as counts or shares are
        self._supports: Nearby[tuple[Term, Term]] = Nearby()
        self._worded: Nearby[Block] = Nearby()  # conditions that only words state
        self._freed: Nearby[Block] = Nearby()  # "now let x be any real number"
        self._introduced: Nearby[Block] = Nearby()  # "Y ~ …" and "let Y be …"
        self._signed: Nearby[Block] = Nearby()  # "x ∈ ℝ" and "x ≠ 0", which allow either sign
        self._varying: dict[int, list[str]] = {}  # by display
        for block in blocks:
            if not block.formula.display:
                self._read_words(block)
            for chain in block.chains:
                for fact in self._read(block, chain):
                    for name in sorted(names(fact.condition)):
                        self._facts.add(name, block, fact)
        self.parameters = frozenset[str]().union(*self.laws)

    def hypotheses(
        self, block: Block, terms: Sequence[Term], free: Collection[str], given: Sequence[Condition]
    ) -> tuple[tuple[Condition, ...], tuple[str, ...]]:
        """`given` with the page's conditions on the `free` names, and the names left to a guess."""
        kept, stated = list(given), set[str]()
        # An author who declares some symbols has let the page's distributions settle the rest.
        firm = Basis.LAW if names(*terms).difference(free, INDEX_LETTERS) else Basis.STATED
        for fact in self._candidates(block, terms, free, names(*terms, *given)):
            condition, about = fact.condition, names(fact.condition)
            is_known = condition in kept or (
                fact.basis > Basis.STATED and closure(condition) in kept
            )
            if is_known or about.isdisjoint(free) or not compatible(condition, kept):
                continue
            kept.append(condition)
            is_range = len(about) == 1 and getattr(condition, "op", "") != "!="
            if is_range and fact.basis <= firm and fact.block.section == block.section:
                stated |= about
        stated -= {
            name
            for name in stated
            if any(words.section == block.section for words in self._worded.near(name, block))
        }
        if free and stated.issuperset(free) and is_contradictory(kept):
            kept, stated = list(given), set()
        return tuple(kept), tuple(sorted({n.removesuffix(SLOT) for n in set(free) - stated}))

    def _candidates(
        self, block: Block, terms: Sequence[Term], free: Collection[str], present: frozenset[str]
    ) -> list[_Fact]:
        """The conditions that may bear on a step, the surest and nearest first."""
        near = [fact for name in sorted(free) for fact in self._facts.near(name, block)]
        facts = [f for f in near if names(f.condition) <= present and f.reaches(block)]
        facts = [fact for fact in facts if not _is_followed(fact, self._freed, block)]
        cases = [fact for fact in facts if fact.local and fact.block.order < block.order]
        contested = {id(f) for f in cases if any(f.rivals(other, block) for other in cases)}
        facts = [fact for fact in facts if id(fact) not in contested]
        conventional = [condition for term in terms for condition in counted(term)]
        written = {x.name: x for term in terms for x in term.walk() if isinstance(x, UnknownCall)}
        scales = [name for name in sorted(free) if name[0] == "σ" and SLOT not in name]
        conventional += [written.get(name, Symbol(name)) > 0 for name in scales]
        facts += [_Fact(condition, Basis.CONVENTIONAL, block) for condition in conventional]
        return sorted(facts, key=lambda fact: (not fact.opens(block), fact.basis, not fact.local))

    def case_of(self, block: Block, free: Collection[str]) -> list[Condition]:
        """The conditions with which a display's own sentence opens a case for these names."""
        near = (fact for name in sorted(free) for fact in self._facts.near(name, block))
        return [fact.condition for fact in near if fact.opens(block)]

    def lapsed(self, block: Block, hypotheses: Sequence[Condition]) -> list[Condition]:
        """The hypotheses of a case that the page has left, or of another use of a letter."""
        found, narrow = [], [*confining(hypotheses)]
        for condition in hypotheses:
            near = [fact for name in names(condition) for fact in self._facts.near(name, block)]
            are_over = [
                fact.is_given_up(block)
                or fact.is_aside_to(block)
                or (condition in narrow and self._is_of_other_use(fact, block))
                or fact.is_replaced(near, block)
                for fact in near
                if fact.condition == condition
            ]
            found += [condition] if are_over and all(are_over) else []
        return found

    def _is_of_other_use(self, fact: _Fact, block: Block) -> bool:
        is_afterthought = fact.block.order > block.order and not block.is_beside(fact.block)
        is_elsewhere = is_afterthought or fact.block.section != block.section
        is_elsewhere = is_elsewhere or fact.block.is_reframed_by(block)
        return is_elsewhere or _is_followed(fact, self._introduced, block)

    def narrowed(
        self, block: Block, present: frozenset[str], known: Sequence[Condition]
    ) -> str | None:
        """A name on which a display's own sentence puts a condition that is not among the known."""
        for name in sorted(present):
            if any(words.is_in_sentence_of(block) for words in self._worded.near(name, block)):
                return name
            for fact in self._facts.near(name, block):
                is_premise = fact.local or fact.basis == Basis.STATED
                is_beside = not fact.block.formula.display and fact.block.is_in_sentence_of(block)
                is_about = names(fact.condition) <= present
                if is_premise and is_beside and is_about and not follows(fact.condition, known):
                    return name
        return None

    def has_either_sign(self, name: str, block: Block) -> bool:
        """Whether the words that lead up to a display let a name be negative."""
        return any(block.is_beside(words) for words in self._signed.near(name, block))

    def varying(self, block: Block) -> list[str]:
        """The names of which a display is said to be a function."""
        return self._varying.get(block.display, [])

    def _read_words(self, block: Block) -> None:
        found = sorted(names(*self._symbols(block.chains[0]))) if block.chains else []
        for name in found:
            if english.restricts_in_words(block.before, block.after):
                self._worded.add(name, block, block)
            if english.ARBITRARY.match(block.after) or english.ANY_REAL.search(block.sentence):
                self._freed.add(name, block, block)
            if english.introduces(block.sentence, block.after):
                for letter in {name, name.lower() if name in RANDOM_LETTERS else name}:
                    self._introduced.add(letter, block, block)
        if english.VARYING.search(block.sentence):
            is_afterwards = block.ends_sentence and english.VARYING.match(
                block.before.lstrip(" ,.")
            )
            self._varying.setdefault(block.display - bool(is_afterwards), []).extend(found)

    def _symbols(self, chain: Chain) -> list[Term]:
        """What the words beside a formula are about: a and b in `a, b > 0`, p in `0 < p < 1`."""
        listed = (self._formulas.listed(member) for member in chain.members)
        return next((terms for terms in listed if names(*terms)), [])

    def supposed(self, name: str, block: Block, after: int) -> list[Condition]:
        """What a display's section last supposed of a name, in a block past the order `after`."""
        facts = [
            fact
            for fact in self._facts.near(name, block)
            if fact.basis == Basis.STATED and fact.reaches(block)
            if fact.block.section == block.section and fact.block.order > after
        ]
        return [fact.condition for fact in facts if fact.block is facts[0].block]

    def supports(self, block: Block) -> dict[str, tuple[Term, Term]]:
        """The range of each random variable that a display mentions."""
        near = {name: self._supports.near(name, block) for name in letters(*block.members)}
        return {name: found[0] for name, found in near.items() if found}

    def _read(self, block: Block, chain: Chain) -> Iterator[_Fact]:
        ops = [sign.op for sign in chain.signs]
        if english.TOTALLING.search(block.before + block.after) or (
            "~" in ops and ON_SIMPLEX.match(chain.members[-1].key)
        ):
            self.totalled |= {family_key(letter) for letter in letters(*chain.members)}
        if (*ops, chain.members[-1].key) in (("∈", "ℝ"), ("!=", "0")):
            for term in self._formulas.listed(chain.members[0]):
                if isinstance(term, Symbol):
                    self._signed.add(term.name, block, block)
        is_mentioned = not (ops or block.formula.display) and _NAMED.match(chain.members[0].key)
        if is_mentioned or (ops and ops[-1] == "~"):
            yield from (_Fact(c, Basis.LAW, block) for c in self._law(block, chain))
        elif ops and all(op in _RESTRICTING for op in ops):
            yield from self._restriction(block, chain)
        for sign in self._signs(block, chain):
            yield _Fact(for_all(sign.eq(-1) | sign.eq(1)), Basis.LAW, block)
        for written in chain.conditions:
            with suppress(Refusal):
                for found in parse_conditions(written, self._scope):
                    yield _Fact(found, Basis.STATED, block, local=True)
        if not block.formula.display and (kind := english.kind_of(block.before, block.after)):
            basis = Basis.CONVENTIONAL if kind in ("probability", "scale", "size") else Basis.STATED
            basis = max(basis, Basis.LAW) if _is_conditional(block) else basis
            is_bounded = ops and all(op in _RESTRICTING for op in ops)
            subjects = self._formulas.listed(chain.members[0]) if ops in ([], ["="]) else []
            is_called = kind in _SETS or english.kind_of("", block.after)
            if is_bounded and is_called and english.supposes(block.sentence):
                subjects = self._symbols(chain)  # "let n ≥ 1 be an integer", "for real x ≠ 0"
            for term in subjects:
                yield from (_Fact(for_all(c), basis, block) for c in of_kind(kind, term))
        for member in chain.members if block.formula.display else ():
            for variant in self._formulas.parse(member).variants[:1]:
                for point in points_of_densities(variant.term):
                    self._supports.add(point.name, block, ends(point, variant.requires))
                wholes = [c.term for c in variant.requires if isinstance(c, IsInteger)]
                reals = [c for c in variant.requires if c.children[0] not in wholes]
                counts = [c for c in variant.requires if c.children[0] in wholes]
                for condition in (*interior(reals), *counts, *counted(variant.term, True)):
                    yield _Fact(for_all(condition), Basis.CONVENTIONAL, block)

    def _signs(self, block: Block, chain: Chain) -> list[Term]:
        """The y of `y = ±1` and of "the labels y are ±1"."""
        is_label = english.LABELLING.search(block.sentence) and not block.formula.display
        if not (is_label and _SIGN.search(block.formula.tex)) or block.sentence.endswith(" at "):
            return []
        is_named = block.previous and not chain.signs and _IS.search(block.before)
        named = block.previous.chains[:1] if block.previous and is_named else [chain]
        return [x for one in named for x in self._symbols(one) if isinstance(x, Symbol | Indexed)]

    def _restriction(self, block: Block, chain: Chain) -> Iterator[_Fact]:
        supposed = chain.link in ("where", "with") or english.supposes(block.sentence)
        is_case = not supposed and bool(english.CASE.search(block.sentence + "$"))
        if block.formula.display and not supposed:
            return
        first, last = chain.members[0], chain.members[-1]
        with suppress(Refusal):
            for found in parse_conditions(block.formula.tex[first.start : last.end], self._scope):
                if is_case and found.family_names and english.FOR_SOME.search(block.sentence):
                    continue  # "if some y_i > 0" says nothing of the whole family
                # Any other inequality may be the very thing that the page sets out to prove.
                is_premise = not block.formula.display and (supposed or is_case)
                is_label = is_listing(found) and english.LABELLING.search(block.sentence)
                if is_premise or is_bound(found) or is_label:
                    basis = Basis.STATED if supposed else Basis.LAW
                    yield _Fact(found, basis, block, is_case, is_remark=not supposed)

    def _law(self, block: Block, chain: Chain) -> Iterator[Condition]:
        try:
            name, arguments = parse_distribution(chain.members[-1], self._scope)
        except Refusal:  # a law that has no short name still has parameters
            law_text, last = chain.members[-1], chain.members[-1].tokens[-1:]
            if last and last[0].opener == "(":
                self.laws.add(names(*self._formulas.listed(law_text.part(last[0].items))))
            return
        meanings = [c for c in CONVENTIONS.get(name, ()) if len(c.parameters) == len(arguments)]
        if "discrete" in block.before and name in ("U", "Unif", "Uniform"):
            meanings = meanings[1:]
        self.laws.add(names(*arguments))
        for meaning in meanings[:1]:
            law = meaning.build(*arguments)
            yield from map(for_all, interior(law.conditions))
            for member in chain.members[:-1]:
                for term in self._formulas.listed(member.part(split(member.tokens, "|∣")[0])):
                    for variable in _with_lower_case(term):
                        self._supports.add(variable.name, block, (law.lower, law.upper))
                        self._introduced.add(variable.name, block, block)
                        yield from map(for_all, law.support(variable))


def _is_conditional(block: Block) -> bool:
    return bool(english.SPECIAL.search(block.sentence)) and not english.supposes(block.sentence)


def _is_followed(fact: _Fact, sentences: Nearby[Block], display: Block) -> bool:
    """Whether one of these sentences is about the fact's symbols, and lies before the display."""
    return any(
        fact.block.order < words.order < display.order and not fact.block.is_in_sentence_of(words)
        for name in names(fact.condition)
        for words in sentences.near(name, display)
    )


def _with_lower_case(term: Term) -> list[Symbol | Indexed]:
    """A random variable, and the letter for its values."""
    if isinstance(term, Symbol) and term.name[0] in RANDOM_LETTERS:
        return [term, Symbol(term.name.lower())]
    return [term] if isinstance(term, Symbol | Indexed) else []
