"""What a page's words say about the parameters of its laws and the base of its logarithms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from gpverify.errors import Location
from gpverify.reading.evidence.parameter_values import numbered_parameters
from gpverify.reading.latex.lexing.tokens import plain, split
from gpverify.reading.latex.symbols.table import NATURAL, Said
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block

_SYNONYMS = {"inverse scale": "rate", "standard deviation": "sd", "squared scale": "variance"}
_SYNONYMS |= dict.fromkeys(["length", "half-width", "width"], "width")
_PARAMETER = rf"({'|'.join(_SYNONYMS)}|rate|scale|shape|size|mean|variance|precision|sd)"
_OTHER = r"(?<!inverse )(?<!inverse-)(?<!reciprocal )(?<!log )(?<!log-)"  # "inverse variance"
_CALLED_BEFORE = re.compile(rf"\b{_OTHER}{_PARAMETER}(?: parameter)?(?:(?<=rate) of)? $")
_SAID_TO_BE = re.compile(
    rf"\$,? (?:where|so|so that|i\.e\.,?) the {_PARAMETER}(?: parameter)? is $"
)
_BY_PLACE = re.compile(
    rf"[^.$]*\b(?:the|whose) (second|last) (?:parameter|argument) "
    rf"(?:is|denotes|being) the {_PARAMETER}\b"
)
_CALLED_AFTER = re.compile(
    rf" (?:is|be|denotes|as) (?:the|an?|its) {_PARAMETER}(?: parameter)?(?=[.,;:)]| and | ?$)"
)
_ON_AVERAGE = re.compile(r"(?: (?!per\b|an?\b|each\b|every\b|times\b|in\b)[a-z]+)? on average[.,;]")
_LASTING = re.compile(r"\b(?:lasts?|takes?|waits?|lives?|survives?|lasting|taking) $")
_GIVES_KERNEL = re.compile(r"\b(?:proportional to|density|pdf|kernel)(?: is| given by)?,? $")
_DECAY = re.compile(r"(?:e\^|exp)[({\[]-(?:\\frac\{?.\}?\{?(\w)\}?|\w/(\w)|(\w)·?(\w))[)}\]]")
_LAW = re.compile(
    r"\b(?:(?:inverse|negative|log)[ -]?)?"
    r"(?:poisson|gamma|binomial|exponential|normal|gaussian|laplace|logistic|pareto|weibull)"
)
# Words with which a page turns to another convention.
_TURN = re.compile(
    r"paramete?ri[sz]|\b(?:conventions?|alternativ\w+|instead|discrete|scipy|stan|bugs|jags|in r"
    r"|(?:some|other|many) (?:texts|textbooks|books|authors|sources))\b"
)
_UNIFORM = re.compile(r"\b(discrete|continuous) uniform")
_ON_INTEGERS = re.compile(r"\bon the integers\b|\b(?:a|fair) die\b|\bdice\b")
_WAITING = re.compile(r"(?:Geo[a-z]*\(|(?P<several>NB|Neg\w*)\(.+,)(?P<success>.+)\)")
_STARTS = {
    "from 0": re.compile(r"\b(?:number of|count\w* the) failures\b"),
    "from 1": re.compile(
        r"\b(?:number of|count\w* (?:all )?the)"
        r" (?:trials|tosses|attempts|tries|rolls|flips|throws|games)"
        r"\b(?! (?:before|lost|won|that|which|in which))"
        r"|\bthe (?:trial|toss|attempt|roll|flip|throw) (?:on|at) which the first\b"
    ),
}
_WITH_NUMBER = re.compile(r"(?:(?P<normal>[N𝒩]|Normal)\(.+,|Exp(?:o|on|onential)?\().+\)")
_DENIED = re.compile(r"(?:\b(?:not|never|rather than|instead of)|n't)\b(?:(?! but )[^,.;:])*")
_BASE = r"(?:base[ -]?(?P<base>2|two|10|ten|e)\b(?!\.\d)|(?P<natural>natural))"
_LOGS = r"\blog(?:arithm)?s?"
_STATES_BASE = (
    re.compile(
        rf"{_LOGS} (?:(?:here|below|throughout) )?(?:is|are|be|denotes?|means?|taken|stands for) "
        rf"(?:(?:always|all|taken|to|in|with|the|an?|logarithms?) )*{_BASE}"
    ),
    re.compile(rf"\b(?:use|using|with|take|taking) {_LOGS} (?:to|in|with) (?:the )?{_BASE}"),
    re.compile(rf"\b(?:use|using|with|take|taking|in) {_BASE} {_LOGS}"),
)
_BASES = {"2": 2, "two": 2, "10": 10, "ten": 10}
_HINTS_AT_BASE = {
    2: re.compile(r"\bbits?\b|\bbase[ -]?(?:2|two)\b|binary log"),
    10: re.compile(r"\bdecibels?\b|\bph\b|\bbase[ -]?(?:10|ten)\b|(?:common|decimal) log"),
}
_LOG_OF_NUMBER = re.compile(r"log[({]*(?:\\frac\{?1\}?\{?|1/)?(\d{1,20})(?![\dπ.])")


@dataclass(frozen=True)
class _Naming:
    """Words such as "rate $b$". `laws` are those that their sentence names."""

    parameter: str
    laws: frozenset[str]
    block: Block


class Conventions:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._namings: Nearby[_Naming] = Nearby()
        self._scopes: dict[int, Location] = {}  # by display
        self._stated: dict[int, tuple[frozenset[int], Block, bool]] = {}  # by display
        self._hinted: set[int] = {NATURAL}  # the bases that the page may have in mind
        self._discrete: set[int] = set()  # the displays at which `U(a, b)` is on the integers
        inline: list[Block] = []
        kinds: dict[int, str] = {}  # of the last uniform law that each section has named
        for block in blocks:
            kinds.update((block.section, kind) for kind in _uniform_laws(block))
            if kinds.get(block.section) == "discrete":
                self._discrete.add(block.display)
            self._hinted |= _bases_of_numbers(block)
            self._read_place(block)
            self._read_numbers(block)
            if block.formula.display:
                self._read_lead(block, _spelt_out(block, inline))
                inline = []
            else:
                inline.append(block)
                self._read_naming(block)
                self._read_start(block)
                self._read_decay(block)
        if inline:  # the words after the last display lead up to inline steps alone
            self._read_lead(inline[-1], _spelt_out(inline[-1], inline[:-1]))

    def scope(self, display: Block) -> Location:
        """The first of the displays that must keep to one convention with this one."""
        return self._scopes[display.display]

    def said(self, display: Block) -> Said:
        called, is_discrete = partial(self._called, display), display.display in self._discrete
        if display.display in self._stated:
            stated, where, is_general = self._stated[display.display]
            is_near = where.section == display.section and self.scope(where) == self.scope(display)
            if len(stated) == 1 and (is_general or is_near):
                return Said(called, tuple(stated), True, is_discrete)
        return Said(called, tuple(sorted(self._hinted)), False, is_discrete)

    def _called(self, display: Block, law: str, argument: str) -> frozenset[str]:
        """What the nearest words in the section call this argument of this law."""
        found = [
            naming
            for naming in self._namings.near(argument, display)
            if (
                naming.block.section == display.section
                and self._scopes.get(naming.block.display) == self.scope(display)
                and naming.block.order < display.order
            )
            or naming.block.explains(display)
            if not naming.laws or law.lower() in naming.laws
            # Every law has a mean, so that word may well be about another one.
            if naming.parameter != "mean" or naming.laws or display.is_beside(naming.block)
        ]
        return frozenset(n.parameter for n in found if n.block.display == found[0].block.display)

    def _read_naming(self, block: Block) -> None:
        match = _CALLED_BEFORE.search(block.before[-40:]) or _CALLED_AFTER.match(block.after)
        match = match or _SAID_TO_BE.search(block.before[-60:])
        if match and block.chains:
            laws = (re.sub("[ -]", "", law) for law in _LAW.findall(block.sentence))
            named = frozenset("normal" if law == "gaussian" else law for law in laws)
            members = block.chains[0].members
            value = members[-1] if match.re is _SAID_TO_BE else members[0]
            symbol = plain(split(value.tokens, ",")[0])
            self._namings.add(
                symbol, block, _Naming(_SYNONYMS.get(match[1], match[1]), named, block)
            )

    def _read_decay(self, block: Block) -> None:
        """A rate or a scale that shows in "lasts θ hours on average", or in a law's kernel."""
        said, laws = list[tuple[str, str]](), frozenset(["exponential"])
        if _LASTING.search(block.before[-40:]) and _ON_AVERAGE.match(block.after):
            said += [(member.key, "scale") for member in block.members[:1]]
        if _GIVES_KERNEL.search(block.sentence) and (decay := _DECAY.search(plain(block.tokens))):
            said += [(x, "scale") for x in decay.groups()[:2] if x]
            said += [(x, "rate") for x in decay.groups()[2:] if x]
            laws |= {"gamma"}
        for argument, parameter in said:
            self._namings.add(argument, block, _Naming(parameter, laws, block))

    def _read_place(self, block: Block) -> None:
        """For "N(5, 4), where the second parameter is the variance"."""
        if (said := _BY_PLACE.match(block.after)) and block.members and block.members[-1].tokens:
            argument = plain(split(block.members[-1].tokens[-1].items, ",")[-1])
            naming = _Naming(_SYNONYMS.get(said[2], said[2]), frozenset(), block)
            self._namings.add(argument, block, naming)

    def _read_numbers(self, block: Block) -> None:
        """For "the standard deviation is 3, so X ~ N(0, 9)", in which the 9 is the variance."""
        for variable, member in pairwise(block.members):
            # The words are about one draw, and not about a mean such as X̄ or a sum such as S_n.
            if len(variable.key) == 1 and (law := _WITH_NUMBER.fullmatch(member.key)):
                argument = plain(split(member.tokens[-1].items, ",")[-1])
                name = "normal" if law["normal"] else "exponential"
                fitting = numbered_parameters(name, argument, block.whole_sentence)
                if len(fitting) == 1:
                    naming = _Naming(fitting.pop(), frozenset([name]), block)
                    self._namings.add(argument, block, naming)

    def _read_start(self, block: Block) -> None:
        """Whether `Geom(p)` or `NB(r, p)` counts failures or trials, if its sentence says."""
        for member in block.members:
            if law := _WAITING.fullmatch(member.key):
                words = block.whole_sentence
                starts = [start for start, cue in _STARTS.items() if cue.search(words)]
                if len(starts) == 1:
                    said, name = starts[0], "negativebinomial" if law["several"] else "geometric"
                    said = "counting trials" if law["several"] and said == "from 1" else said
                    self._namings.add(
                        law["success"], block, _Naming(said, frozenset([name]), block)
                    )

    def _read_lead(self, display: Block, words: str) -> None:
        number, is_turn = display.display, _TURN.search(words)
        words = _DENIED.sub("", words)
        found = [match for pattern in _STATES_BASE for match in pattern.finditer(words)]
        earlier = None if found or is_turn else self._scopes.get(number - 1)
        self._scopes[number] = earlier or display.formula.location
        hinted = {base for base, hint in _HINTS_AT_BASE.items() if hint.search(words)}
        self._hinted |= hinted
        if found:
            stated = {_BASES.get(match["base"], NATURAL) for match in found} | hinted
            stated |= {NATURAL} if re.search(r"\bnats\b|natural log|\bif\b", words) else set()
            self._hinted |= stated
            is_general = bool(re.search(r"\b(?:throughout|always|all log)", words))
            self._stated[number] = frozenset(stated), display, is_general
        elif number - 1 in self._stated:
            bases, where, is_general = self._stated[number - 1]
            others = hinted | ({NATURAL} if re.search(r"\bnats\b|natural log", words) else set())
            self._stated[number] = bases | others, where, is_general


def _uniform_laws(block: Block) -> list[str]:
    """What the heading, and the sentence of a `U(a, b)`, call that law."""
    is_written = any(re.match(r"(?:[U𝒰]|Unif\w*)[(\[]", member.key) for member in block.members)
    is_written = is_written or any(re.search(r"~(?:[U𝒰]|Unif\w*)\(", x.key) for x in block.members)
    words = _ON_INTEGERS.sub("discrete uniform", f"{block.heading} {block.sentence}")
    return _UNIFORM.findall(words) if is_written else []


def _spelt_out(display: Block, inline: Sequence[Block]) -> str:
    """The words before a display, with inline math such as `\\log` and `2` put back."""
    *starts, end = display.before.split("$")
    formulas = [block.formula.tex.strip().lstrip("\\") for block in inline][::-1]
    for start, formula in zip(reversed(starts), formulas, strict=False):
        end = start + (formula if formula in ("log", "2", "10", "e") else "$") + end
    return end


def _bases_of_numbers(block: Block) -> set[int]:
    """`\\log 8` and `\\log 100` hint at the bases that make them whole."""
    numbers = [int(n) for member in block.members for n in _LOG_OF_NUMBER.findall(member.key)]
    return {base for base in (2, 10) for n in numbers if any(n == base**k for k in range(1, 21))}
