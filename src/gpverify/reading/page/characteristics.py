"""What a page names in words of the law at hand: "its variance is", "the hazard is"."""

import re
from string import Template
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.latex.symbols.table import unsquared
from gpverify.reading.page.digressions import digression
from gpverify.reading.page.outline import Block


class Characteristic(NamedTuple):
    """`left = right` is what it means that the `words` have a value. Some have no such meaning.

    `$X` is the variable, `$Y` what it is given, and `$f` its density at `$X`. `$t` is the argument
    of a function, and `$v` the value.
    """

    words: str
    left: str = ""
    right: str = "$v"
    domain: str = ""
    is_continuous: bool = False  # it means something else for counts
    is_pure: bool = False  # it may well hold none of the law's parameters


_E, _VAR = r"\mathrm{E}[$X$Y]", r"\mathrm{Var}[$X$Y]"
_INFORMATION = r"\mathrm{E}[(\frac{\partial}{\partial $t} \ln $f)^2]"
INFORMATION = Characteristic("(?:fisher|expected)(?:'s)? information", _INFORMATION)
JEFFREYS = Characteristic("jeffreys?(?:'s?|’s?)? prior", rf"\sqrt{{{_INFORMATION}}}")
MEDIAN = Characteristic("median", r"P($X \le $v$Y)", r"\frac{1}{2}", is_continuous=True)
QUANTILE = Characteristic("quantile function", MEDIAN.left, "$t", "0 < $t < 1", is_continuous=True)
MODE = Characteristic("mode")
LIKELIEST = Characteristic(r"mle|m\.l\.e\.|maximum.likelihood estimat(?:e|or)")
NORMALISER = Characteristic("normali[sz](?:ing|ation) constant", is_pure=True)
_ALL = (
    Characteristic("second (?:raw )?moment", r"\mathrm{E}[$X^2$Y]"),
    Characteristic("third (?:raw )?moment", r"\mathrm{E}[$X^3$Y]"),
    Characteristic("mean|expected value|expectation|first moment", _E),
    Characteristic("variance", _VAR),
    Characteristic("standard deviation", rf"\sqrt{{{_VAR}}}"),
    Characteristic("coefficient of variation", rf"\frac{{\sqrt{{{_VAR}}}}}{{{_E}}}", is_pure=True),
    Characteristic(
        "skewness", rf"\frac{{\mathrm{{E}}[($X - {_E})^3$Y]}}{{{_VAR}^{{3/2}}}}", is_pure=True
    ),
    Characteristic(
        "excess kurtosis", rf"\frac{{\mathrm{{E}}[($X - {_E})^4$Y]}}{{{_VAR}^2}} - 3", is_pure=True
    ),
    MEDIAN,
    QUANTILE,
    Characteristic("cumulant.generating function|cgf", r"\ln \mathrm{E}[e^{$t $X}$Y]"),
    Characteristic(r"moment.generating function|mgf|m\.g\.f\.", r"\mathrm{E}[e^{$t $X}$Y]"),
    Characteristic("probability.generating function|pgf", r"\mathrm{E}[$t^{$X}$Y]"),
    Characteristic(r"(?:cumulative )?distribution function|cdf|c\.d\.f\.", r"P($X \le $t$Y)"),
    Characteristic(
        "(?:survival|survivor|reliability) function", "P($X > $t$Y)", is_continuous=True
    ),
    Characteristic("cumulative hazard(?: function)?", r"-\ln P($X > $t$Y)", is_continuous=True),
    Characteristic(
        "hazard(?: rate| function)*|failure rate(?: function)?",
        r"\frac{f_{$X}($t)}{P($X > $t)}",
        is_continuous=True,
    ),
    INFORMATION,
    JEFFREYS,
    MODE,
    LIKELIEST,
    NORMALISER,
    Characteristic("kurtosis", is_pure=True),  # with or without its 3
    Characteristic("characteristic function|entropy|information|score(?: function)?"),
)
_IS = (
    r"(?:(?P<of> (?:of|for) \$)| \$)? (?:is|equals|becomes|must be)"
    r"(?: (?:then|therefore|thus|just|simply|given by))*[ :]*$"
)
_ANY = re.compile(rf"\b(?:{'|'.join(one.words for one in _ALL)})(?!\w)")
_BY_LETTER = {"μ": "mean", "σ^2": "variance", "σ": "standard deviation"}
_OF_SOMETHING_ELSE = re.compile(
    r"sample (?!of|from|size)|sampling|estimat|approx|conditional|predictive|marginal|observed"
    r"|\b(?:of|for) (?:the|an?|this|\$)|harmonic|geometric mean|weighted|total|pooled|error"
    r"|residual|asymptot|mixture|proposal|empirical|central|factorial|mutual|cross|relative"
)
_RANGE = re.compile(r"^\W*(?:\w\) )?for \$")  # as in "(c) For 0 < x < 1 the cdf is"
_UNQUALIFIED = re.compile(
    r"(?:^|[$.,:;]|\b(?:the|its|an?|and|prior|posterior|corresponding|resulting|associated))\W*$"
)
# After a standard law, "the mean is μ = 5" gives the data of another variable.
STANDARD = re.compile(r"\(0,1(?:\^2)?\)")
_OWNER = re.compile(r"[^_(]+_\{?([A-Z])\b")  # the Y of `F_Y(y)`
ABOUT_LAWS = re.compile(
    rf"{_ANY.pattern}|\b(?:independent|iid|identically|distributed|respectively|know|must|reliability)\b"
)


class Mention(NamedTuple):
    """`argument` is that of a function, and `of` the X of `F_X` or of "the mean of $X$ is"."""

    characteristic: Characteristic
    argument: Span | None
    of: str | None

    def is_about(self, variable: str) -> bool:
        return self.of in (None, variable)

    def sides(
        self, value: Span, variable: str, given: str = "", density: str = ""
    ) -> tuple[Span, Span, tuple[Span, ...]] | None:
        """The relation that is meant, and its conditions."""
        found = self.characteristic
        takes_argument = "$t" in found.left + found.right
        is_of_variable = self.argument is not None and self.argument.key == variable
        if takes_argument != (self.argument is not None and not is_of_variable):
            return None
        if not found.left or ("$f" in found.left and not density):
            return None
        if given and "$Y" not in found.left:
            return None
        fields = {
            "X": f" {variable} ",
            "Y": f" | {given}" if given else "",
            "f": density,
            "t": f" {self.argument.text} " if self.argument else "",
            "v": f" {value.text} ",
        }
        left, right, domain = (
            span(Template(text).substitute(fields))
            for text in (found.left, found.right, found.domain)
        )
        return left, value if found.right == "$v" else right, (domain,) * bool(found.domain)


def is_mentioned(block: Block) -> bool:
    return bool(block.formula.display and _ANY.search(block.sentence))


def named(block: Block, words: str, left: Span) -> Mention | None:
    """What the words before a relation call its left side, if that is a name or a plain call."""
    tokens = left.tokens
    is_call = len(tokens) > 1 and tokens[-1].opener in ("(", "[")
    argument = left.part(split(tokens[-1].items, ";|∣")[0]) if is_call else None
    if not only_head(unsquared(tokens[:-1] if is_call else tokens)):
        return None
    if argument is not None and not only_head(unsquared(argument.tokens)):
        return None
    found = _last_named(words)
    if not found and (word := _BY_LETTER.get(left.key)) and word in block.sentence:
        found = _last_named(words := f"{word} is")  # as after "the mean and variance are"
    if not found:
        return None
    one, said = found
    if _OF_SOMETHING_ELSE.search(_RANGE.sub("", block.sentence).replace(said[0], "")):
        return None
    if not _UNQUALIFIED.search(words[: said.start()]):  # such as "the inverse cdf"
        return Mention(Characteristic("", is_pure=one.is_pure), argument, None)
    before = block.previous.members if block.previous else []
    of = (before[0].key if len(before) == 1 else "") if said["of"] else None
    owner = _OWNER.match(left.key)
    return Mention(one, argument, owner[1] if owner else of)


def _last_named(words: str) -> tuple[Characteristic, re.Match[str]] | None:
    for one in _ALL if _ANY.search(words) else ():
        if said := re.search(rf"(?<![\w-])(?:{one.words}){_IS}", words):
            return one, said
    return None


def turning(source: Block, block: Block) -> Unread | None:
    """Why it may be that of something else: more than characteristics has been named since."""
    if not digression(source, block, also=ABOUT_LAWS):
        return None
    reason = "the words may speak of another variable than that of the law"
    return Unread(Cause.RELATED_IN_WORDS, reason, suspect_for=SIGN_OR_NUMBER)
