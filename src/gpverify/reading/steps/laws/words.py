"""Laws in words, as in "X is Poisson with mean λ" or "θ has a Beta(a, b) prior"."""

import re
from collections.abc import Iterator, Sequence

from gpverify.claims.claims import Premise
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Tokens
from gpverify.reading.page import clauses, english
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.laws.model import Stated

_QUALITY = (
    r"(?:independent(?:ly)?|iid|i\.i\.d\.?|and|identically|distributed|random|variables?|each)"
)
# With no verb, as in "for X exponential with rate λ".
_BARE = r" (?:poisson|exponential|bernoulli|binomial|normal|gamma|uniform) (?:with|on) "
_LINK = (
    rf"(?:(?: of|,) (?:(?!(?:is|are|and|or|which|that)\b)[a-z]+,? ?){{1,6}}?)?"
    rf"(?: (?:be|is|are|has|have|follows?|forms?)"
    rf"|(?= (?:standard|drawn|independently|iid) |{_BARE}))"
    r"(?: (?:an?|the|as|from|with|following|having|prior"
    rf"|distribution|sample|draws|drawn|observations|{_QUALITY}),?)*"
)
_NOUN = r"(?:ly|s)?(?: (?:distributed|distribution|random variables?|variables?|prior|law))*"
_VALUE = r"(\$|-?\d+(?:\.\d+)?)"
# What follows the name of a law, and its formula in terms of those values.
_WORDED = {
    rf"poisson{_NOUN} with (?:mean|rate|parameter|rate parameter) {_VALUE}": "Poisson({})",
    rf"exponential{_NOUN} with rate(?: parameter)? {_VALUE}": r"Exp(\mathrm{{rate}}={})",
    rf"exponential{_NOUN} with mean {_VALUE}": r"Exp(\mathrm{{mean}}={})",
    rf"bernoulli{_NOUN} with (?:parameter|(?:success )?probability) {_VALUE}": "Bern({})",
    rf"binomial{_NOUN} with parameters {_VALUE} and {_VALUE}": "Bin({}, {})",
    rf"beta{_NOUN} with parameters {_VALUE} and {_VALUE}": "Beta({}, {})",
    rf"(?:normal|gaussian){_NOUN} with mean {_VALUE} and variance {_VALUE}": (
        r"N({}, \mathrm{{variance}}={})"
    ),
    rf"(?:normal|gaussian){_NOUN} with mean {_VALUE} and standard deviation {_VALUE}": (
        r"N({}, \mathrm{{sd}}={})"
    ),
    rf"gamma{_NOUN} with shape {_VALUE} and rate {_VALUE}": r"Gamma({}, \mathrm{{rate}}={})",
    rf"gamma{_NOUN} with shape {_VALUE} and scale {_VALUE}": r"Gamma({}, \mathrm{{scale}}={})",
    rf"uniform{_NOUN} (?:on|over)(?: the interval)? (\$)": "Unif({})",
    rf"chi.squared?{_NOUN} with {_VALUE} degrees of freedom": "ChiSq({})",
    rf"standard (?:normal|gaussian){_NOUN}": r"N(0, \mathrm{{variance}}=1)",
}
_INTERVAL = re.compile(r"\s*(?:\\left)?[(\[]([^,]+,[^,]+?)(?:\\right)?[)\]][\s.,]*")
_END = (
    r"(?= ?(?:[.,;:](?!\d)|$| and\b(?! non-?central| \$ ?(?:[.,;]|$))| then\b| where\b| so\b"
    r"| given \$ ?(?:[.,;]|$| and\b| with\b)))"
)
_GIVEN = re.compile(r" given \$")
_PATTERNS = {re.compile(f"{_LINK} {words}{_END}"): law for words, law in _WORDED.items()}
_FORMULA = re.compile(rf"{_LINK} \$(?:[ -](?:distributed|distribution|prior|{_QUALITY}))*{_END}")
_PRIOR_ON = re.compile(
    r" (?:prior|as (?:the|a|our) prior)(?: distribution| density)? (?:on|for|to|over) \$"
)
_QUALIFIED = re.compile(
    r"\b(?:not|given|conditional\w*|approximately|posterior|then|so|thus|hence|therefore|of|that"
    r"|whether|under|twice|half|times)\b(?<!suppose that)(?<!assume that)"
)
# Anywhere in the sentence, these give the law to something else or pair it with other laws.
_ELSEWHERE = re.compile(r"given|conditional|respectively|\blog(?:arithmic)? scale")
_DISCRETE = re.compile(r"\b(?:index|indices|digit|integer|discrete|die|dice|rank|position)")


_Z_TAIL = re.compile(
    r"(?:P|Pr)\W{0,3}(?:left)?[(\[][^()a-zA-Y]*(?:[lg]eq?)?[^()a-zA-Y]*Z\b.{1,12}\d\.\d"
)
_NORMAL = re.compile(r"\bnormal (?:table|curve|approx)|standard normal|\bz[ -](?:score|table|test)")
_STUDENT = re.compile(r"student|(?:\$|\bt)[ -](?:distribution|test|table)")
_OBJECT = re.compile(r"\bwith (?:[a-z]+ ){0,2}(?:\$,? (?:and )?)*$")  # of which nothing is said


def laws_in_words(blocks: Sequence[Block]) -> Iterator[Stated]:
    for n, block in enumerate(blocks):
        if not block.formula.display and _PRIOR_ON.match(block.after) and blocks[n + 1 :]:
            yield from _prior_on(block, blocks[n + 1])
        if _Z_TAIL.search(block.formula.tex) and _is_z_score(block, blocks):
            premise = Premise(block.formula.location, "Z as a standard normal variable")
            normal = span(r"\mathrm{N}(0, \mathrm{variance}=1)")
            yield Stated(span("Z").tokens, (), normal, block, premise, is_worded=True, sequel="")
        if block.formula.display or not re.match(_LINK, block.after):
            continue
        lead = re.split(r"[,;:]| and ", block.sentence)[-1]
        rest = block.after.replace("i.i.d.", "iid").partition(". ")[0]
        if (
            _QUALIFIED.search(lead)
            or not (_is_subject(block) or block.after.startswith(" standard"))
            or _ELSEWHERE.search(block.sentence + _GIVEN.sub("", rest, count=1))
            or ("uniform" in rest and _DISCRETE.search(block.sentence + rest))
        ):
            continue
        try:
            subject = span(block.formula.tex).tokens
            law = _law(_with_clause_apart(block, blocks[n + 1 : n + 5]), blocks[n + 1 : n + 3])
            found = law and span(law[0])
        except Refusal:
            continue
        if law and found and statements.listed(subject) and statements.named(found.tokens):
            premise = Premise(block.formula.location, rf"{block.formula.tex} \sim {law[0]}")
            last, sequel = blocks[n + law[1]], law[2]
            given: Tokens = ()
            if said := _GIVEN.match(sequel):
                last, sequel = blocks[n + law[1] + 1], sequel[said.end() :]
                given = last.members[0].tokens if len(last.members) == 1 else ()
            if bool(given and statements.listed(given)) == bool(_GIVEN.search(rest)):
                yield Stated(subject, given, found, last, premise, is_worded=True, sequel=sequel)


def _with_clause_apart(block: Block, following: Sequence[Block]) -> str:
    """The words after a name, with a comma for the "and" of "with rate λ and t < λ"."""
    parts = block.after.split("$")
    for place, other in enumerate(following[: len(parts) - 1]):
        if chain := next((chain for chain in other.chains if chain.signs), None):
            is_bound = all(sign.op in ("<", "≤", ">", "≥") for sign in chain.signs)
            is_named = chain.signs[0].op in ("=", ":=") and chain.members[0].key[:1].isupper()
            if parts[place].endswith(" and ") and (is_bound or is_named):
                parts[place] = parts[place].removesuffix(" and ") + ", "
            break
    return "$".join(parts)


def _is_subject(block: Block) -> bool:
    return clauses.is_subject(block.sentence, block.after) and not _OBJECT.search(block.sentence)


def _is_z_score(block: Block, blocks: Sequence[Block]) -> bool:
    """Whether the words point to normal tables, and Z stands only in such as `P(Z > 1.96)`."""
    members = [member for other in blocks for member in other.members if "Z" in member.names]
    words = " ".join(other.before for other in blocks if other.section == block.section)
    is_said = _NORMAL.search(words) and not _STUDENT.search(words)
    return bool(is_said) and all(_Z_TAIL.search(member.text) for member in members)


def _prior_on(law: Block, variable: Block) -> Iterator[Stated]:
    """For "a Beta(a, b) prior on θ"."""
    members = [*law.members, *variable.members]
    is_named = len(members) == 2 and statements.named(members[0].tokens)
    if (
        is_named
        and statements.listed(members[1].tokens)
        and not english.DENIAL.search(law.sentence)
    ):
        premise = Premise(law.formula.location, rf"{variable.formula.tex} \sim {law.formula.tex}")
        yield Stated(members[1].tokens, (), members[0], variable, premise)


def _law(words: str, following: Sequence[Block]) -> tuple[str, int, str] | None:
    """The law as LaTeX, how many formulas the words take it from, and the words after it."""
    if (found := _FORMULA.match(words)) and following:
        return following[0].formula.tex, 1, words[found.end() :]
    for pattern, law in _PATTERNS.items():
        if found := pattern.match(words):
            formulas = [block.formula.tex.split("=")[-1] for block in following]
            count = found.groups().count("$")
            if count <= len(formulas):
                values = [formulas.pop(0) if value == "$" else value for value in found.groups()]
                name, _, rest = law.partition("(")
                if name == "Unif":
                    if not (ends := _INTERVAL.fullmatch(values[0])):
                        return None
                    values = [ends[1]]
                return rf"\mathrm{{{name}}}({rest.format(*values)}", count, words[found.end() :]
    return None
