"""What a page's words say of random variables, as in "X and Y are independent with mean μ"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, takewhile
from unicodedata import normalize

from gpverify.reading.latex.grammar.chance import Listed, index_of, listed_names
from gpverify.reading.latex.lexing.cursor import Head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page import clauses
from gpverify.reading.page.english import GENERALISING
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block
from gpverify.reading.page.properties import FORMULA, Clause, Parsed, Property

_SAMPLE = re.compile(r"(\w)_1,(?:\1_2,)?…,?\1_([a-zA-Z])")
_IID = re.compile(r"i\.? ?i\.? ?d\b\.?|independent(?:ly)?,? (?:and )?identically[ -]distributed")
_DISJOINT = re.compile(r"\b(?:pairwise|mutually) disjoint|\bmutually exclusive")
_SUPPOSING = re.compile(
    r"\b(?:if|when(?:ever)?|suppose|assume|assuming|let|since|because)(?: that)? (?:\$,? and )?$"
)
_EVENT = "[A-T](?:_\\d)?"
_RELATED = {
    "implies": re.compile(f"({_EVENT})⊂({_EVENT})[.,]?"),
    "disjoint": re.compile(f"({_EVENT})∩({_EVENT})=∅[.,]?"),
    "apart": re.compile(r"([A-Z](?:_\d)?)⊥+([A-Z](?:_\d)?)(?:\|([A-Z](?:_\d)?))?[.,]?"),
}
_CONTINUES = re.compile(
    r"[ ,]*(?:where|with|since|because|if|when|provided|(?:be |are )?independent\w*)\b"
)
_SENTENCE_END = re.compile(r"(?<!i\.e)(?<!e\.g)[.?!] ")
_PASSING = re.compile(r"\b(?:if|when(?:ever)?|provided|case|for independent)\b")
_DENIAL = re.compile(
    r"\b(?:not|nothing|no longer|without|unless|otherwise|whether"
    r"|dependent|correlated|general"
    r"|tempt\w+|wrongly|mistake\w*|naive\w*|neither|believe\w*)\b|n't|^ ?(?:are|is) §"
)
# Words that turn to another law, of which nothing that was said need hold.
_OTHER_LAW = (
    r"\bdependent|\bunder the (?:alternative|posterior)|\baveraging over the prior"
    rf"|\bbe a function of §|{GENERALISING.pattern}"
)
_RETRACTION = re.compile(rf"{_OTHER_LAW}|no longer|(?:not|n't)(?: \w+)? independent")
_OTHER_EVENTS = re.compile(  # than those which were called disjoint, or the like
    r"\b(?:if|when|any(?! event §)|all events|arbitrary|other|overlap\w*|independen\w+|now|instead"
    r"|suppose|however|but)\b"
)
_OF_EVENTS = ("disjoint", "partition", "implies")
_SETTING = re.compile(r"\bunder §(\d+)§")  # as in "under H₀"
_PRONOUN = re.compile(r"^ ?(?:both|they|each)(?= (?:are|is|have|has)\b)")
_ANEW = re.compile(r"\b(?:let|consider|take)\b")
_INTRODUCING = re.compile(r"\b(?:any|every|two)\b[^$]*random variables? $")
_ABOUT_A_LAW = re.compile(
    r"mean|varian|expect|independ|correlat|cent(?:er|r)|standard|bias|distribut|probabilit"
    r"|constant|fixed|orthogonal|positive|negative|values|iid|copy|copies|equal|same|denote"
    r"|weight"
)
_NAMED_LAW = re.compile(
    r"normal|gauss|poisson|bernoulli|binomial|uniform|exponential|geometric|gamma|\bbeta\b|chi-"
    r"|indicator|binary|symmetric|density|\bp[dm]f\b|\bcoin|\bdi(?:e|ce)\b|martingale|stationary"
    r"|vector|matri[xc]|complex"
)
_SPECIAL_CASE = re.compile(r"correlat|same|constant|bias|orthogonal|standardi|\b(?:if|when|case)\b")
_ALIKE = re.compile(
    r"\bsame|identical|iid|cop(?:y|ies)|symmetr|exchang|stationar|equal(?:ly| [mvp])|common|median"
    r"|uniform|fair|half|normal|gauss|unbiased"
)
_RELATING = re.compile(
    r"independ|correlat|orthogonal|i\.? ?i\.? ?d|sample|noise|error|markov|trial"
)
_DOUBT = re.compile(  # that an independence which names nothing is of all the letters, outright
    r"\bdepend|correlat|conditional(?:ly)? (?:indep|on)|independent[^.]* given|pairwise|increment"
    r"|markov|without replacement|independent(?:ly)? (?:of|from) (?!each other|one another)"
)
_HEAVY_TAILS = re.compile(
    r"cauchy(?!\W*(?:schwar|bun|seq|prod))|pareto|heavy.tail|infinite (?:mean|variance)|not exist"
)


@dataclass(frozen=True)
class Description:
    """One property of some variables or events.

    `kind` is a `Randomness`, a sign, a relation between events or one of `_VALUED`. It is "unread"
    where words about them were not understood.
    """

    subjects: tuple[Head, ...]
    kind: str
    value: Span | None
    block: Block
    given: Span | None = None  # the variable on which a moment or an independence is conditional

    @property
    def letters(self) -> set[str]:
        return {head.base for head in self.subjects}


@dataclass
class Sentence:
    text: str
    blocks: list[Block]
    parsed: Parsed
    descriptions: list[Description]
    rest: str  # what was not understood

    @cached_property
    def is_denial(self) -> bool:
        return bool(_DENIAL.search(self.text))

    @cached_property
    def is_retraction(self) -> bool:
        return bool(_RETRACTION.search(self.text))

    @cached_property
    def setting(self) -> str:
        """The `H_0` of "under H_0"."""
        found = _SETTING.search(self.text)
        return (
            "".join(m.key for b in self.parsed.listed(found[0]) for m in b.members) if found else ""
        )

    @cached_property
    def is_passing(self) -> bool:
        """Whether it supposes something only for itself, as "If X and Y are independent" does."""
        return bool(_PASSING.search(self.text)) and all(b.part != "theorem" for b in self.blocks)


@dataclass(frozen=True)
class Words:
    """What the words of a section say at one formula. More may be said of the `obscure` letters."""

    descriptions: tuple[Description, ...]
    obscure: frozenset[str]
    names_a_law: bool
    has_heavy_tails: bool
    may_be_alike: bool  # two variables may have one law, or two events one probability
    in_force: tuple[Sentence, ...]
    of_all: str  # "independent" or "disjoint", if the step's sentence says so and names nothing

    @property
    def samples(self) -> dict[str, str]:
        """The size of each listed sample, by its letter: `n` for the X of `X_1, …, X_n`."""
        blocks = [b for s in self.in_force for b in s.blocks if b.formula.tex.strip()[:1] in "XYZ"]
        blocks += [description.block for description in self.descriptions]
        listed = (_SAMPLE.fullmatch(span(b.formula.tex).key) for b in blocks if _names(b))
        return {found[1]: found[2] for found in listed if found}

    @property
    def qualified(self) -> set[str]:
        """The letters described in words that were not understood, unless introduced anew."""
        found: set[str] = set()
        for one in self.descriptions:
            if one.kind == "unread":
                found |= one.letters
            elif one.kind == "random" and _INTRODUCING.search(one.block.sentence):
                found -= one.letters
        return found


class RandomVariables:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._sections: defaultdict[int, list[Block]] = defaultdict(list)
        for section, own in groupby(blocks, lambda block: block.section):
            self._sections[section] += own
        self._sentences: dict[int, list[Sentence]] = {}

    @cached_property
    def may_relate(self) -> bool:
        """Whether anything on the page hints that some variables are independent."""
        blocks = [block for own in self._sections.values() for block in own]
        texts = (f"{b.heading} {b.before} {b.after} {b.formula.tex}" for b in blocks)
        return any(_RELATING.search(text) or re.search(r"\\(?:perp|sim)\b", text) for text in texts)

    def _around(self, block: Block) -> tuple[list[Sentence], int]:
        """The sentences of its setting up to the one after its own, and the place of its own."""
        if block.section not in self._sentences:
            self._sentences[block.section] = list(_sentences(self._sections[block.section]))
        sentences = self._sentences[block.section]
        own = next(n for n, sentence in enumerate(sentences) if block in sentence.blocks)
        setting = next((s.setting for s in reversed(sentences[: own + 1]) if s.setting), "")
        earlier = [s for s in sentences[:own] if s.setting in ("", setting)]
        return earlier + sentences[own : own + 2], len(earlier)

    def in_force(self, block: Block) -> tuple[Sentence, ...]:
        """The sentences so far that neither deny nor suppose in passing."""
        sentences, own = self._around(block)
        found = [s for s in sentences[:own] if not s.is_passing] + [sentences[own]]
        start = max((n for n, s in enumerate(found) if s.is_retraction), default=0)
        return tuple(s for s in found[start:] if not s.is_denial)

    def at(self, block: Block) -> Words:
        sentences, own = self._around(block)
        kept: list[Description] = []
        obscure: set[str] = set()
        for position, sentence in enumerate(sentences):
            written = letters(*[m for b in sentence.blocks for m in b.members])
            if _ABOUT_A_LAW.search(sentence.rest) and (
                position != own or _ANEW.search(sentence.rest)
            ):
                inline = [b for b in sentence.blocks if not any(c.signs for c in b.chains)]
                obscure |= letters(*[m for b in inline for m in b.members])
            if position <= own and _OTHER_EVENTS.search(sentence.text):
                kept = [one for one in kept if one.kind not in _OF_EVENTS]
            if position > own or (position < own and sentence.is_passing):
                obscure |= written if sentence.descriptions else set()
                continue
            named = {x for d in sentence.descriptions if d.kind != "unread" for x in d.letters}
            is_denied = sentence.is_denial and _ABOUT_A_LAW.search(sentence.text)
            is_denied = is_denied or re.search(_OTHER_LAW, sentence.text)
            dropped = [
                d for d in kept if is_denied or (_ANEW.search(sentence.text) and d.letters & named)
            ]
            obscure = obscure.union(*[one.letters for one in dropped])
            kept = [one for one in kept if one not in dropped] + sentence.descriptions
        after = [s for s in sentences[own + 1 :] if not s.is_denial]
        text = " ".join(sentence.text for sentence in [*sentences[: own + 1], *after])
        is_law, is_heavy = bool(_NAMED_LAW.search(text)), bool(_HEAVY_TAILS.search(text))
        is_law = is_law or bool(_SPECIAL_CASE.search(sentences[own].rest))
        is_alike = bool(_ALIKE.search(text))
        is_doubted = any(_DOUBT.search(sentence.text) for sentence in sentences[: own + 1])
        of_all = (
            "" if is_doubted or sentences[own].is_denial else sentences[own].parsed.of_all(block)
        )
        return Words(
            tuple(kept),
            frozenset(obscure),
            is_law,
            is_heavy,
            is_alike,
            self.in_force(block),
            of_all,
        )


def _sentences(blocks: Sequence[Block]) -> Iterator[Sentence]:
    stream, follows_display = "", False
    for block in blocks:
        words = block.before.rpartition("$")[2].replace("§", "")
        stream += ". " * (follows_display and not _CONTINUES.match(words))
        stream += f"{words}{' ' * block.formula.display}§{block.order}§"
        follows_display = block.formula.display
    stream += " " * follows_display + blocks[-1].after.replace("§", "")
    stream = _DISJOINT.sub("disjoint", _IID.sub("iid", stream))
    by_order = {block.order: block for block in blocks}
    last = ""  # the subjects of the sentence before, for which "both" or "they" stands
    for text in _SENTENCE_END.split(re.sub(" +", " ", stream)):
        own = [by_order[int(order)] for order in FORMULA.findall(text)]
        text = _PRONOUN.sub(last, text) if last else text
        parsed = Parsed(text, by_order)
        is_read = not (_DENIAL.search(text) or parsed.is_conditional)
        found = [d for x in parsed.clauses if is_read for d in _descriptions(x, parsed, by_order)]
        if parsed.given:  # of "given N, …" only the moments are taken
            given = None if parsed.given[1:] else _value(f"§{parsed.given[0].order}§", by_order)
            found = [
                replace(d, given=given) for d in found if d.kind in ("E", "Var", "SD") and given
            ]
        last = parsed.clauses[-1].names if len({d.subjects for d in found}) == 1 else ""
        if is_read and not parsed.given:
            found += [one for block in own for one in _in_symbols(block)]
        yield Sentence(
            text, own, parsed, found, parsed.rest if is_read and not parsed.given else text
        )


def _in_symbols(block: Block) -> Iterator[Description]:
    """What "if A ⊂ B", "if A ∩ B = ∅" or "if X ⊥ Y | Z" supposes."""
    if block.formula.display or not _SUPPOSING.search(block.sentence):
        return
    if not clauses.ends(block.sentence, block.after) or not block.chains:
        return
    for kind, pattern in _RELATED.items():
        if found := pattern.fullmatch(span(block.formula.tex).key):
            one, other, *given = (span(name) for name in found.groups() if name)
            if kind == "apart":
                yield Description((*listed_names(one.tokens),), kind, other, block, *given)
            else:
                pair = *listed_names(one.tokens), *listed_names(other.tokens)
                yield Description(pair, kind, None, block)


def within(subjects: tuple[Head, ...], restriction: Span) -> tuple[Head, ...]:
    """The `X_i` of "for i ≤ 3" as a list of members, or none if it is not clear which are meant."""
    families = [x for x in subjects if index_of(x) in restriction.names]
    if not families or _EVERY_INDEX.fullmatch(restriction.key):
        return subjects
    found = _BETWEEN.fullmatch(restriction.key) or _FROM_TO.fullmatch(restriction.key)
    if not found or any(index_of(x) != found["index"] for x in families):
        return ()
    ends = found.groupdict(default="")
    first = (ends["first"] + "+1" * (ends.get("above") == "<")) if ends["first"] else ""
    last = ends["last"] + "-1" * (ends.get("below") == "<")
    if ends.get("below") in ("≥", ">"):
        first, last = ends["last"] + "+1" * (ends["below"] == ">"), first
    return tuple(
        Listed(x.token, x.below, first=span(first).tokens, last=span(last).tokens)
        if x in families and not isinstance(x, Listed)
        else x
        for x in subjects
    )


def _descriptions(
    clause: Clause, parsed: Parsed, blocks: dict[int, Block]
) -> Iterator[Description]:
    """Of the plain names that end its list of subjects."""
    named = list(takewhile(_names, reversed(parsed.listed(clause.names))))[::-1]
    subjects = tuple(head for block in named for head in _names(block))
    if restriction := clause.range and _value(clause.range, blocks):
        is_of_index = any(index_of(x) in restriction.names for x in subjects)
        is_valued = any(one.kind in _MOMENTS for one in clause.properties)
        if (meant := within(subjects, restriction)) and (is_of_index or not is_valued):
            subjects = meant
        else:
            clause = replace(clause, properties=(), is_whole=False)
    for one in clause.properties if named else ():
        if one.kind != "values":
            for kind, value in _meanings(one):
                given = _value(value, blocks) if kind in _VALUED else None
                yield Description(subjects, kind, given, named[0])
        elif each := _each(subjects, _PLURALS[one.plural], one.value, blocks):
            yield from (Description((x,), *said, named[0]) for x, said in each)
        else:
            yield Description(subjects, "unread", None, named[0])
    if named and not clause.is_whole:
        yield Description(subjects, "unread", None, named[0])


def _meanings(said: Property) -> list[tuple[str, str]]:
    if said.kind == "poisson":
        return [("E", said.value), ("Var", said.value)]
    if said.kind in ("apart", "unrelated"):
        return [(said.kind, found[0]) for found in FORMULA.finditer(said.value)]
    return _PHRASES.get(said.kind, [(said.kind, said.value)])


def _each(
    subjects: Sequence[Head], kind: str, values: str, blocks: dict[int, Block]
) -> list[tuple[Head, tuple[str, Span]]]:
    """The value for each subject, in "X and Y have means a and b"."""
    listed = [_value(found[0], blocks) for found in FORMULA.finditer(values)]
    items = [one.part(item) for one in listed if one for item in split(one.tokens, ",")]
    is_matched = len(items) == len(subjects) and all(listed)
    return (
        [(x, (kind, item)) for x, item in zip(subjects, items, strict=True)] if is_matched else []
    )


_END = r"(?:\d+|[a-zA-Z](?:[+-]\d+)?)"
_EVERY_INDEX = re.compile(r"\w(?:[,≠]\w)?(?:∈[ℕℤ].*)?[.,]?")
_BETWEEN = re.compile(
    rf"(?:(?P<first>{_END})(?P<above>[<≤])(?=.[<≤]))?(?P<index>\w)(?P<below>[<≤>≥])(?P<last>{_END})[.,]?"
)
_FROM_TO = re.compile(
    rf"(?P<index>\w)[=∈]\{{?(?P<first>\d+),(?:(?<=0,)1,|(?<=1,)2,)*(?:3,(?<=1,2,3,))?"
    rf"…,?(?P<last>{_END})?\}}?[.,]?"
)
_SPELT = {"zero": "0", "one": "1"}
_PLURALS = {"means": "E", "variances": "Var", "standard deviations": "SD"}
_MOMENTS = ("E", "Var", "SD", "Cov", "Corr")
_VALUED = (*_MOMENTS, "apart", "unrelated")
_PHRASES = {
    "noise": [("uncorrelated", ""), ("E", "zero")],
    "centred": [("E", "zero")],
    "unit": [("Var", "one")],
}


def _names(block: Block) -> list[Head]:
    if block.formula.display or any(chain.signs for chain in block.chains):
        return []
    try:
        return listed_names([t for t in span(block.formula.tex).tokens if t.sign != "."])
    except Refusal:
        return []


def _value(text: str, blocks: dict[int, Block]) -> Span | None:
    formula = FORMULA.fullmatch(text)
    try:
        return span(
            blocks[int(formula[1])].formula.tex
            if formula
            else _SPELT.get(text) or normalize("NFKC", text.replace("²", "^2"))
        )
    except Refusal:
        return None
