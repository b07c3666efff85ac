"""Source that TeX sets otherwise than its author meant."""

import re
from collections.abc import Iterator

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Token, Tokens, commands, descend, plain
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_NOTHING = Token("sign", "", 0, 0)
_ROUND_ARGUMENT = re.compile(r"(\\sqrt|(?<![\\|])[\^_])\s*\((?=[^()])")
_NO_ARGUMENT = v.RELATIONS | {"", "+", "-", "^", "_", ","}
# Words that are only ever commands. `beta(`, `gamma(` and `sigma(` may be functions.
_COMMAND = re.compile(
    r"(?<![\\A-Za-z])(?:(?:alpha|beta|gamma|delta|epsilon|theta|lambda|sigma|omega|infty|[cl]dots?)"
    r"(?![A-Za-z}]|(?:\s|\\,)*(?:\(|\\left))|(?:frac|sqrt|hat|bar|math(?:bf|rm|cal|bb))(?=\{)"
    r"|(?:sum|prod)(?=_\{\w\s*=)|right(?=[)\]]))"
)


def unbraced_scripts(block: Block) -> Iterator[Flaw]:
    tex = block.formula.tex
    yield from _split_scripts(block.tokens)
    for found in _ROUND_ARGUMENT.finditer(tex):
        if _starts_token(block, found.start()):
            yield flaw(found.start(), Excuse.UNBRACED_ARGUMENT, names=found[1])


def _split_scripts(tokens: Tokens) -> Iterator[Flaw]:
    """`10` in `2^10`, and `-1` in `x^-1`. After `∫_0^1` or `log_2` a digit may rightly follow."""
    base = _NOTHING
    for at, token in enumerate(tokens):
        yield from _split_scripts(token.items)
        script, *rest = (token.sign in ("^", "_") and tokens[at + 1 : at + 3]) or [base]
        is_script = at and tokens[at - 1].sign in ("^", "_")
        if rest and script.end == rest[0].start == script.start + 1:
            is_number = script.kind == rest[0].kind == "digit"
            is_negative = script.sign == "-" and (rest[0].kind == "digit" or base.name == "e")
            is_operator = base.sign in ("∑", "∏", "∫", "|") or base.opener in ("[", ".")
            is_base = base.name == "log" and script.text + rest[0].text != "10"
            after = tokens[at + 3] if at + 3 < len(tokens) else _NOTHING
            is_factor = after.sign in ("_", "^") or after.opener == r"\{"  # the 1 of `σ^2 1_n`
            if (is_number or is_negative) and not (is_operator or is_base or is_factor):
                yield flaw(script.start, Excuse.UNBRACED_SCRIPT, names=script.text + rest[0].text)
        base = base if is_script or token.sign in ("^", "_") else token


def half_fractions(block: Block) -> Iterator[Flaw]:
    """`\\frac{1/2}`, with nothing after it that could be a denominator."""
    for command, top, bottom in commands(block.tokens, r"\frac"):
        if len(top) > 1 and plain(bottom) in _NO_ARGUMENT:
            yield flaw(command.start, Excuse.HALF_FRACTION)


def bare_commands(block: Block) -> Iterator[Flaw]:
    """`theta` for `\\theta`."""
    for found in _COMMAND.finditer(block.formula.tex):
        if _starts_token(block, found.start()):
            yield flaw(found.start(), Excuse.BARE_COMMAND, names=found[0])


def _starts_token(block: Block, offset: int) -> bool:
    """Whether math starts here, which it does not within words or a label."""
    tokens = descend(block.tokens)
    return any(token.start == offset and token.kind != "prose" for token in tokens)
