"""What a page's words say of random variables, as in "X and Y are independent with mean μ"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from gpverify.reading.latex.grammar.chance import listed_names
from gpverify.reading.latex.lexing.cursor import Head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page.english import GENERALISING
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block

# In a sentence, `§3§` stands for the formula of the block whose order is 3.
_FORMULA = re.compile(r"§(\d+)§")
_SUBJECT = re.compile(
    r"(?:(?P<before>\w+) )??(?:(?P<quality>iid|independent|uncorrelated) (?:[a-z]+s )??)?"
    r"(?P<noun>random variables? )?"
    r"(?P<names>§\d+§(?:(?:, and |, | and )(?:the [a-z]+ )?§\d+§)*)"
)
_PREPOSITION = re.compile(
    r"\b(?:of|to|by|on|from|in|with|between|than|plus|minus|times"
    r"|mean|variance|deviation|parameter|rate|value|probability|size) $"
)
_FILLER = (
    r"(?:[ ,:]|\b(?:be|is|are|an?|two|three|of|sequence|with|and|has|have|having|each|all|both"
    r"|the|common|same|finite|mutually|across time|from|population|some|any|also"
    r"|respective(?:ly)?|discrete|continuous|real-valued|arbitrary|they)\b)*"
)
_VALUE = r"(?:§\d+§|zero|one|-?\d+(?:\.\d+)?)(?=\s*(?:[,.;:)](?!\d)|$|and\b|then\b))"
_CALLED = r"(?:,? (?:denoted(?: as| by)?|equal to|of|say))?"
_PROPERTY = re.compile(
    _FILLER + r"(?:(?P<iid>iid|random sample)"
    r"|(?P<random>random variables?|(?:drawn|chosen) at random|random(?= too\b|[.,]|$))"
    r"|(?P<noise>white noise)"
    rf"|poisson(?:[ -]distributed)? with (?:mean|rate|parameter) (?P<poisson>{_VALUE})"
    r"|(?P<nonnegative>non-?negative)|(?P<positive>(?:strictly )?positive(?= random))"
    r"|(?P<each>means|variances|standard deviations) "
    r"(?P<values>§\d+§(?:(?:, and |, | and )§\d+§)*)"
    rf"|correlation(?: coefficient)? (?P<Corr>{_VALUE})|covariance (?P<Cov>{_VALUE})"
    r"|(?P<unbiased>unbiased)|uncorrelated with (?P<unrelated>§\d+§(?: and §\d+§)?)"
    r"|(?P<independent>independent(?: of (?:one another|each other))?(?! of| from))"
    r"|(?:independent )?of (?:the \w+ )?(?P<apart>§\d+§)|(?P<uncorrelated>uncorrelated(?! with §))"
    rf"|(?:mean|expectation|expected value){_CALLED} (?P<E>{_VALUE})|(?P<centred>zero[ -]mean)"
    rf"|variance{_CALLED} (?P<Var>{_VALUE})|(?P<unit>unit variance)"
    rf"|standard deviation{_CALLED} (?P<SD>{_VALUE}))"
)
_SAMPLE = re.compile(r"(\w)_1,(?:\1_2,)?…,?\1_([a-zA-Z])")
_IID = re.compile(r"i\.? ?i\.? ?d\b\.?|independent(?:ly)?,? (?:and )?identically[ -]distributed")
_CONTINUES = re.compile(r"[ ,]*(?:where|with|since|because|if|when|provided)\b")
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
_QUALIFIED = re.compile(
    r"\b(?:pairwise|given|conditional\w*|conditioning|approximately|asymptotically)\b"
    r"|\bindependent,? (?:once|after|within|for (?:each|every|fixed)|in the limit)\b"
)
_GIVEN = re.compile(r" ?(?:given|conditional(?:ly)? on) (§\d+§),")
_PRONOUN = re.compile(r"^ ?(?:both|they|each)(?= (?:are|is|have|has)\b)")
_ANEW = re.compile(r"\b(?:let|consider|take)\b")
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
_HEAVY_TAILS = re.compile(
    r"cauchy(?!\W*(?:schwar|bun|seq|prod))|pareto|heavy.tail|infinite (?:mean|variance)|not exist"
)


@dataclass(frozen=True)
class Description:
    """One property of some variables. `kind` is a `Randomness`, a sign or one of `_VALUED`."""

    subjects: tuple[Head, ...]
    kind: str
    value: Span | None
    block: Block
    given: Span | None = None  # the variable on which a moment is conditional

    @property
    def letters(self) -> set[str]:
        return {head.base for head in self.subjects}


@dataclass
class Sentence:
    text: str
    blocks: list[Block]
    descriptions: list[Description] = field(default_factory=list)
    subjects: str = ""  # the last that were described, as they are written
    rest: str = ""  # what was not understood

    @property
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
    in_force: tuple[Sentence, ...]  # those so far that neither deny nor suppose in passing

    @property
    def samples(self) -> dict[str, str]:
        """The size of each described sample, by its letter: `n` for the X of `X_1, …, X_n`."""
        listed = [(d, _SAMPLE.fullmatch(span(d.block.formula.tex).key)) for d in self.descriptions]
        return {d.subjects[0].base: found[2] for d, found in listed if found}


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

    def at(self, block: Block) -> Words:
        if block.section not in self._sentences:
            self._sentences[block.section] = list(_sentences(self._sections[block.section]))
        sentences = self._sentences[block.section]
        own = next(n for n, sentence in enumerate(sentences) if block in sentence.blocks)
        kept: list[Description] = []
        obscure: set[str] = set()
        for position, sentence in enumerate(sentences[: own + 2]):
            written = letters(*[m for b in sentence.blocks for m in b.members])
            if _ABOUT_A_LAW.search(sentence.rest) and (
                position != own or _ANEW.search(sentence.rest)
            ):
                inline = [b for b in sentence.blocks if not any(c.signs for c in b.chains)]
                obscure |= letters(*[m for b in inline for m in b.members])
            if position > own or (position < own and sentence.is_passing):
                obscure |= written if sentence.descriptions else set()
                continue
            named = set[str]().union(*[one.letters for one in sentence.descriptions])
            is_denied = _DENIAL.search(sentence.text) and _ABOUT_A_LAW.search(sentence.text)
            is_denied = is_denied or re.search(_OTHER_LAW, sentence.text)
            dropped = [
                d for d in kept if is_denied or (_ANEW.search(sentence.text) and d.letters & named)
            ]
            obscure = obscure.union(*[one.letters for one in dropped])
            kept = [one for one in kept if one not in dropped] + sentence.descriptions
        after = [s for s in sentences[own + 1 : own + 2] if not _DENIAL.search(s.text)]
        text = " ".join(sentence.text for sentence in [*sentences[: own + 1], *after])
        is_law, is_heavy = bool(_NAMED_LAW.search(text)), bool(_HEAVY_TAILS.search(text))
        is_law = is_law or bool(_SPECIAL_CASE.search(sentences[own].rest))
        in_force = [s for s in sentences[: own + 1] if s is sentences[own] or not s.is_passing]
        denials = [n for n, s in enumerate(in_force) if _RETRACTION.search(s.text)]
        in_force = [s for s in in_force[max(denials, default=0) :] if not _DENIAL.search(s.text)]
        is_alike = bool(_ALIKE.search(text))
        return Words(tuple(kept), frozenset(obscure), is_law, is_heavy, is_alike, tuple(in_force))


def _sentences(blocks: Sequence[Block]) -> Iterator[Sentence]:
    stream, follows_display = "", False
    for block in blocks:
        words = block.before.rpartition("$")[2].replace("§", "")
        stream += ". " * (follows_display and not _CONTINUES.match(words))
        stream += f"{words}{' ' * block.formula.display}§{block.order}§"
        follows_display = block.formula.display
    stream += " " * follows_display + blocks[-1].after.replace("§", "")
    by_order = {block.order: block for block in blocks}
    last = ""  # the subjects of the sentence before, for which "both" or "they" stands
    for text in _SENTENCE_END.split(re.sub(" +", " ", _IID.sub("iid", stream))):
        own = [by_order[int(order)] for order in _FORMULA.findall(text)]
        text = _PRONOUN.sub(last, text) if last else text
        sentence = Sentence(text, own, rest=text)
        known = _GIVEN.match(text)
        if own and not (
            _DENIAL.search(text) or _QUALIFIED.search(text, known.end() if known else 0)
        ):
            _describe(sentence, by_order, known.end() if known else 0)
        if known:  # of "given N, …" only the moments are taken
            given = _value(known[1], by_order)
            moments = [d for d in sentence.descriptions if d.kind in ("E", "Var", "SD") and given]
            sentence.descriptions, sentence.rest = [replace(d, given=given) for d in moments], text
        last = sentence.subjects if len({d.subjects for d in sentence.descriptions}) == 1 else ""
        yield sentence


def _describe(sentence: Sentence, blocks: dict[int, Block], at: int) -> None:
    """Find each subject with the properties that directly follow it."""
    text, sentence.rest = sentence.text, ""
    while subject := _SUBJECT.search(text, at):
        named = [blocks[int(order)] for order in _FORMULA.findall(subject["names"])]
        if len(named) > 1 and any(chain.signs for chain in named[-1].chains):  # "for X and Y, …"
            subject = _SUBJECT.search(text, at, text.rindex("§", 0, subject.end() - 1)) or subject
            named.pop()
        lists = [_names(block) for block in named]
        sentence.rest += text[at : subject.start("names")]
        at = subject.end()
        is_object = _PREPOSITION.search(text[: subject.start("names")])
        if is_object or not all(lists):
            at = subject.end() if is_object else text.index("§", subject.start("names") + 1) + 1
            continue
        found: list[tuple[str, str]] = [(subject["quality"], "")] if subject["quality"] else []
        found += [("random", "")] if subject["noun"] else []
        subjects = tuple(head for heads in lists for head in heads)
        while (said := _PROPERTY.match(text, _past_relations(text, at, blocks))) and said.lastgroup:
            if said.lastgroup == "apart" and "independent" not in text[subject.end() : said.end()]:
                break
            if said.lastgroup == "values":
                each = _each(subjects, _PLURALS[said["each"]], said["values"], blocks)
                sentence.descriptions += [Description((x,), *one, named[0]) for x, one in each]
                sentence.rest += "" if each else said[0]
            else:
                values = (
                    said[said.lastgroup].split(" and ")
                    if said["unrelated"]
                    else [said[said.lastgroup]]
                )
                usual = [(said.lastgroup, value) for value in values]
                poisson = [(kind, said["poisson"]) for kind in ("E", "Var") if said["poisson"]]
                found += poisson or _PHRASES.get(said.lastgroup, usual)
            at = said.end()
        sentence.subjects = subject["names"] if found else sentence.subjects
        for kind, value in found:
            given = _value(value, blocks) if kind in _VALUED else None
            sentence.descriptions.append(Description(subjects, kind, given, named[0]))
    sentence.rest += text[at:]


def _past_relations(text: str, at: int, blocks: dict[int, Block]) -> int:
    """The place after "with E[X] = 0" in "independent, with E[X] = 0 and variance σ²"."""
    while (found := _ASIDE.match(text, at)) and (block := blocks[int(found[1])]).members:
        if (
            block.formula.display
            or len(block.members) != 2
            or block.members[0].key[:1] not in "E𝔼V"
        ):
            break
        at = found.end()
    return at


def _each(
    subjects: Sequence[Head], kind: str, values: str, blocks: dict[int, Block]
) -> list[tuple[Head, tuple[str, Span]]]:
    """The value for each subject, in "X and Y have means a and b"."""
    listed = [_value(found[0], blocks) for found in _FORMULA.finditer(values)]
    items = [one.part(item) for one in listed if one for item in split(one.tokens, ",")]
    is_matched = len(items) == len(subjects) and all(listed)
    return (
        [(x, (kind, item)) for x, item in zip(subjects, items, strict=True)] if is_matched else []
    )


_ASIDE = re.compile(r",? (?:with|and) §(\d+)§")
_PLURALS = {"means": "E", "variances": "Var", "standard deviations": "SD"}
_VALUED = ("E", "Var", "SD", "Cov", "Corr", "apart", "unrelated")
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
    formula = _FORMULA.fullmatch(text)
    try:
        return span(
            blocks[int(formula[1])].formula.tex
            if formula
            else {"zero": "0", "one": "1"}.get(text, text)
        )
    except Refusal:
        return None
