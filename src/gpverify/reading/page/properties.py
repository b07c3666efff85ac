"""The clauses of a sentence that describe random variables, with their subjects and objects.

In a sentence, `§3§` stands for the formula of the block whose order is 3.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from gpverify.reading.page import clauses
from gpverify.reading.page.outline import Block

FORMULA = re.compile(r"§(\d+)§")
_AND = r"(?:, and |, | and )"
_LIST = rf"§\d+§(?:{_AND}§\d+§)*"
_OBJECTS = rf"(?:the \w+ )?§\d+§(?:{_AND}§\d+§(?! (?:is|are|be|has|have)\b))*"
_GIVEN = r"(?:given|conditional(?:ly)? on|conditioned on|once we know)"
_MODIFIER = r"(?:(?!(?:of|and|with|from|for|on|in|to|is|are)\b)[a-z-]+ )"
_SUBJECT = re.compile(
    r"(?:(?<![\w-])(?P<quality>iid|independent|uncorrelated|disjoint) "
    rf"(?:{_MODIFIER}{{0,3}}?(?=random var)|{_MODIFIER}{{0,2}}variables |[a-z]+s "
    r"|(?<=iid )(?:random )?(?:sample|sequence) )?"
    r"|(?:(?<=a )|(?<=the ))(?P<sample>random sample) )?"
    r"(?P<noun>random variables? )?"
    rf"(?P<names>§\d+§(?:{_AND}(?:the [a-z]+ )?§\d+§)*)"
)
_FILLER = (
    r"(?:[ ,:]|\((?=independent)|"
    r"\b(?:be|is|are|an?|two|three|of|sequence|with|and|has|have|having|each|all|both"
    r"|the|common|same|finite|mutually|from|population|some|any|also|assumed|to be"
    r"|statistically|stochastically|conditionally|drawn(?= indep)"
    r"|(?:(?:drawn|taken|sampled) )?from (?:an?|some) (?:population|distribution)(?= with| having)"
    r"|size §\d+§(?= from| drawn| taken)"
    r"|events(?= that (?:form a )?partition)|that(?= partition| form)"
    r"|respective(?:ly)?|discrete|continuous|real-valued|arbitrary|they)\b)*"
)
_VALUE = (
    r"(?:§\d+§|zero|one|[μ𝜇σ𝜎]²?|-?\d+(?:\.\d+)?)"
    r"(?=\s*(?:[,.;:)](?!\d)|$|and\b|then\b|for (?:all |each |every )?§))"
)
_CALLED = r"(?:,? (?:denoted(?: as| by)?|equal to|of|say))?"
_IN_TIME = r" (?:across|over) time"
_INDEPENDENT = rf"(?<!the )independent(?:ly)?\b(?: of (?:one another|each other)|{_IN_TIME})?"
_EVERYTHING = r"the (?:whole |entire )?(?:sample|probability|outcome) space(?: §\d+§)?"
_PROPERTY = re.compile(
    _FILLER + r"(?:(?P<iid>iid|random sample)"
    r"|(?P<random>random variables?|(?:drawn|chosen) at random|random(?= too\b|[.,]|$))"
    r"|(?P<noise>white noise)|(?P<disjoint>disjoint(?! from| with))"
    rf"|(?P<partition>(?:forms? a )?partition(?: of)? {_EVERYTHING})"
    rf"|poisson(?:[ -]distributed)? with (?:mean|rate|parameter) (?P<poisson>{_VALUE})"
    r"|(?P<nonnegative>non-?negative)|(?P<positive>(?:strictly )?positive(?= random))"
    rf"|(?P<each>means|variances|standard deviations) (?P<values>{_LIST})"
    rf"|correlation(?: coefficient)? (?P<Corr>{_VALUE})|covariance (?P<Cov>{_VALUE})"
    rf"|(?P<unbiased>unbiased)|uncorrelated with (?P<unrelated>{_OBJECTS})"
    rf"|(?:independent(?:ly)? (?:of|from)|(?<=other and )of|(?<=another and )of)"
    rf" (?P<apart>{_OBJECTS})|(?P<independent>(?>{_INDEPENDENT})(?! of| from))"
    rf"|(?P<uncorrelated>uncorrelated(?:{_IN_TIME})?"
    r"(?! with (?!(?:(?:an?|the|common|same|zero|unit|finite) )*(?:mean|variance|expect))))"
    rf"|(?:mean|expectation|expected value){_CALLED} (?P<E>{_VALUE})|(?P<centred>zero[ -]mean)"
    rf"|variance{_CALLED} (?P<Var>{_VALUE})|(?P<unit>unit variance)"
    rf"|(?:standard deviation|sd){_CALLED} (?P<SD>{_VALUE}))"
)
_RANGE = re.compile(r",? \(?for (?:all |each |every |any )?(§\d+§)")
# Words that say more of a random variable. To have moments or a law is no restriction.
_MORE = re.compile(
    r",? (?:with|of|having|whose|that|which|satisfying) (?!(?:(?:an?|the|its|joint|common|marginal"
    r"|respective|possible|probability|cumulative|has|have|takes?|is|are|finite|well.defined) )*"
    r"(?:§|interest|size|(?:densit|mass|distribution|moment.generating|characteristic)[a-z ]*§"
    r"|(?:mean|expect\w+|value|variance|moments|and| )+(?:exists?|(?:is|are) (?:defined|finite))"
    r"|[pc]\.?[dm]\.?f|mgf|support|outcomes|values|range|(?<=finite )|(?<=defined )))"
)
_ASIDE = re.compile(r",? (?:with|and) §(\d+)§")
_OPENING = re.compile(rf" ?{_GIVEN} ({_LIST}), (?=(?:the \w+ )?§)| ?{_GIVEN} (§\d+§),")
_CLOSING = re.compile(rf",? {_GIVEN} ({_OBJECTS})")
_ADVERBIAL = re.compile(r"\b(?:for|under|at|in)(?: \w+){0,2} $")
_VERB = re.compile(r" (?:is|are|be|has|have|follows?)\b")
_HEDGE = re.compile(r"\b(?:(?!mutually|statistically|conditionally)\w+ly|almost|non|quasi) $")
_HEDGED = re.compile(
    r"\b(?:pairwise|approximately|asymptotically)\b"
    r"|\bindependent,? (?:once(?! we know)|after|within|for (?:each|every|fixed)|in the limit)\b"
)
_CONDITIONAL = re.compile(r"\b(?:given(?! that| by)|conditional\w*|conditioning)\b")
# After a law in words, as in "X is normal with mean 0 and variance 1, independent of Y".
_AFTERTHOUGHT = re.compile(
    r"(?:\(|(?:,|\band)(?: (?:is|are|all|both|mutually))* )"
    rf"(?:independent(?:ly)? of (?P<apart>{_OBJECTS})|{_INDEPENDENT})"
)
_DATA = (
    r"(?:observations?|samples?|draws?|trials?|data(?: ?points?)?|measurements?|variables|copies"
    r"|variates"
    r"|values|counts|outcomes|tosses|flips|experiments|examples|realizations|errors|they|these)"
)
_DRAWN = r"(?:drawn|sampled|distributed|observed|generated|collected|chosen)"
_SAMPLING = re.compile(
    r"(?:\b(?:iid|random sample|amostra aleat\w+)\b(?! (?:increments|differences|steps))"
    rf"|(?<!the )\bindependent,? (?:(?:{_MODIFIER}|§\d+§ ){{0,3}}){_DATA}\b"
    rf"|\bindependently {_DRAWN}|\bindependence (?:of|between|across) (?:the )?(?:\w+ )?{_DATA}"
    rf"|(?P<open>\b(?:{_DATA} (?:are|is|be)(?: assumed| to be| all| \w+ally)* {_INDEPENDENT}"
    rf"|{_DRAWN} independently|(?:by|assuming|using|with|to|under)(?: conditional)? independence)))"
)
_UNNAMED = re.compile(
    rf"\b(?:(?:by|assuming|using) independence|(?:they|these|which|variables) are(?: all)?"
    rf"(?: mutually)? {_INDEPENDENT})|§ (?:and,? )?independently,? (?=§)"
)
# What a sentence supposes of the variables or events that it does not name.
_OF_ALL = re.compile(
    r"(?:\bfor (?:any )?(?:two )?(?P<a>independent|disjoint) (?:(?:random )?variables|events)"
    r"|\b(?:if|when|since|because|as) (?:the |two |these )*(?:(?:random )?variables|events) are"
    r" (?P<b>independent|disjoint)|\b(?:by|assuming|using|under) (?P<c>independen)ce)"
    r"(?=,? (?:we (?:have|get|obtain|find)(?: that)?:? |then |the [a-z ]+ (?:to|is|becomes):? )?§"
    r"|: §)"
)


@dataclass(frozen=True)
class Property:
    """`kind` names a group of `_PROPERTY`, and `value` is what that group holds."""

    kind: str
    value: str = ""
    plural: str = ""  # the "means" of "with means a and b"


@dataclass(frozen=True)
class Clause:
    """What is said of some formulas. More was said than was understood, unless it `is_whole`."""

    names: str
    properties: tuple[Property, ...]
    is_whole: bool = True
    range: str = ""  # the formula of a "for i ≤ 3" that ends it


@dataclass(frozen=True)
class Independence:
    """The `left` are independent of the `right`, or with no `right` of each other."""

    left: tuple[Block, ...]
    right: tuple[Block, ...] = ()
    given: tuple[Block, ...] = ()


class Parsed:
    """A sentence as its `clauses` and the `rest`. It is the one reader of independence in words."""

    def __init__(self, text: str, blocks: Mapping[int, Block]) -> None:
        self._text, self._blocks = text, blocks
        opening = _OPENING.match(text)
        self.given = self.listed(opening[0]) if opening else ()
        self.clauses: list[Clause] = []
        self.independences: list[Independence] = []
        self.rest = ""
        start = at = opening.end() if opening else 0
        self.is_conditional = bool(_CONDITIONAL.search(text, start))
        if _HEDGED.search(text):
            self.rest = text
            return
        self._last: tuple[Block, ...] = ()  # the last subjects that had a verb
        while subject := _SUBJECT.search(text, at):
            self._pass_over(at, subject.start())
            at = self._read(subject)
        self._pass_over(at, len(text))

    @cached_property
    def calls_a_sample(self) -> bool:
        """Whether it calls data independent without naming them, as "for iid observations" does."""
        text = self.rest
        return not _HEDGED.search(text) and any(
            not _HEDGE.search(text[: said.start()].removesuffix("conditionally "))
            and (not said["open"] or self._ends(text, said.end()))
            for said in _SAMPLING.finditer(text)
        )

    @cached_property
    def calls_all_independent(self) -> bool:
        """Whether it says so of its variables without naming them, as "by independence" does."""
        found = () if self.is_conditional else _UNNAMED.finditer(self._text)
        return any(self._ends(self._text, said.end()) for said in found)

    def of_all(self, block: Block) -> str:
        """The "independent" or "disjoint" of "for independent events," just before a formula."""
        said = (x for x in _OF_ALL.finditer(self._text) if not self.is_conditional)
        for found in said:
            following = FORMULA.search(self._text, found.end())
            if following and int(following[1]) == block.order:
                return found["a"] or found["b"] or "independent"
        return ""

    @staticmethod
    def _ends(text: str, at: int) -> bool:
        is_given = re.match(rf",? {_GIVEN}\b", text[at:])
        return bool(is_given) or text[at : at + 1] == "," or clauses.ends(text[:at], text[at:])

    def listed(self, text: str) -> tuple[Block, ...]:
        return tuple(self._blocks[int(order)] for order in FORMULA.findall(text))

    def _pass_over(self, start: int, end: int) -> None:
        """Add words to the rest. An independence among them is that of the last subjects."""
        text = self._text
        self.rest += text[start:end]
        for said in _AFTERTHOUGHT.finditer(text, start) if self._last else ():
            if said.start() < end and clauses.ends_adjective(text[:end], "", text[said.end() :]):
                self._relate(self._last, self._objects(said["apart"] or ""), ())

    def _objects(self, text: str) -> tuple[Block, ...]:
        """A relation after the first is a new clause, as in "independent of Y, E[XY] = 0"."""
        found = self.listed(text)
        count = next((n for n, block in enumerate(found) if n and not _is_name(block)), None)
        return found[:count]

    def _relate(
        self, left: tuple[Block, ...], right: tuple[Block, ...], given: tuple[Block, ...]
    ) -> None:
        if given or not self.is_conditional:
            self.independences.append(Independence(left, right, given + self.given))

    def _read(self, subject: re.Match[str]) -> int:
        """Note the clause that starts with some names, and give the place after it."""
        text, start, at = self._text, subject.start("names"), subject.end()
        named, before = self.listed(subject["names"]), text[:start]
        if len(named) > 1 and not (_is_name(named[-1]) or _is_law(named[-1])):  # "for X and Y, …"
            at = text.rindex("§", 0, text.rindex("§", 0, at - 1)) + 1
            named = named[:-1]
        first = text.index("§", start + 1) + 1
        is_adverbial = _ADVERBIAL.search(before) and text[first] == "," if named[1:] else False
        if not all(_is_name(x) or _is_law(x) for x in named) or (
            is_adverbial and _VERB.match(text, at)  # "for each n, X and Y are"
        ):
            self.rest += text[subject.start() : start]
            return first
        is_hedged = _HEDGE.search(text[: subject.start()])
        found = [Property(subject["quality"])] if subject["quality"] and not is_hedged else []
        found += [Property("iid")] if subject["sample"] else []
        found += [Property("random")] if subject["noun"] else []
        self.rest += text[subject.start() : start]
        names, said = text[start:at], list(self._properties(at))
        end = said[-1].end() if said else at
        closing = _CLOSING.match(text, end) if said else None
        is_subject = clauses.is_subject(before, text[at:]) or (
            bool(found) and text.startswith(" with ", at)  # "a sum of iid X_i with mean μ"
        )
        self._last = named if is_subject and _VERB.match(text, at) else self._last
        is_whole = not said or (is_subject and self._is_whole(at, said[-1], closing))
        if is_whole:
            found += [Property(x.lastgroup or "", x[x.lastgroup or 0], x["each"]) for x in said]
        elif is_subject:
            found += [Property("random") for x in said if x["random"]]
        given = self._objects(closing[1]) if closing and is_whole else ()
        is_each = re.search(r"\b(?:each|both)\b(?! other)", f"{before[-8:]} {text[at:end]}")
        for one in found:
            if one.kind in ("iid", "independent"):
                self._relate(named, (), given)
            elif one.kind == "apart":
                for left in [(x,) for x in named] if is_each else [named]:
                    self._relate(left, self._objects(one.value), given)
        if found or not is_whole:
            is_all, within = is_whole and not _MORE.match(text, end), _RANGE.match(text, end)
            self.clauses.append(Clause(names, tuple(found), is_all, within[1] if within else ""))
        if not is_whole:
            self.rest += FORMULA.sub("", text[at:end])
        return end

    def _properties(self, at: int) -> Iterator[re.Match[str]]:
        while said := _PROPERTY.match(self._text, self._past_relations(at)):
            yield said
            at = said.end()

    def _past_relations(self, at: int) -> int:
        """The place after "with E[X] = 0" in "independent, with E[X] = 0 and variance σ²"."""
        while found := _ASIDE.match(self._text, at):
            block = self._blocks[int(found[1])]
            is_relation = len(block.members) == 2 and not block.formula.display
            if not (is_relation and block.members[0].key[:1] in "E𝔼V"):
                break
            at = found.end()
        return at

    def _is_whole(self, start: int, last: re.Match[str], closing: re.Match[str] | None) -> bool:
        text, end = self._text, (closing or last).end()
        if last.lastgroup in ("random", "noise", "partition") or last["iid"] == "random sample":
            return clauses.ends(text[:start], text[end:], is_noun=True)
        if last["iid"] and text.startswith((" from ", " as ", " according to "), end):
            return True
        return clauses.ends_adjective(text[:start], text[start:end], text[end:])


def _is_name(block: Block) -> bool:
    return not (block.formula.display or any(chain.signs for chain in block.chains))


def _is_law(block: Block) -> bool:
    return any(sign.op == "~" for chain in block.chains for sign in chain.signs)
