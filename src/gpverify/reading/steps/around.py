"""Reading around an unknown macro or a stray word. That can show a slip, and proves nothing."""

from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain
from gpverify.reading.page.formulas import Formulas

_MOST_UNKNOWN = 12


def around_unknown(side: Span, formulas: Formulas) -> Span | None:
    """The side with a name for each thing that is not understood, if that makes it readable."""
    for attempt in range(_MOST_UNKNOWN):
        parsed = formulas.parse(side, abstract=True)
        if parsed.variants:
            return side
        if not parsed.refusal or parsed.refusal.cause != Cause.UNKNOWN:
            return None
        tokens = _named(side.tokens, parsed.refusal.offset, is_outermost=True)
        if tokens == side.tokens or not tokens:
            return None
        side = replace(side, tokens=tokens, text=f"{side.text}%{attempt}")  # a text of its own
    return None


def _named(tokens: Tokens, offset: int, is_outermost: bool = False) -> tuple[Token, ...]:
    """With a name for the macro or words at an offset. A macro that ends a side is left out."""
    for at, token in enumerate(tokens):
        before, after = tuple(tokens[:at]), tuple(tokens[at + 1 :])
        is_macro = token.sign[:1] == "\\" and token.sign[1:].isalpha()
        if token.start == offset and (is_macro or token.kind == "prose"):
            if is_macro and is_outermost and not after:
                return before
            taken = after[:1] if is_macro and after and after[0].start == token.end else ()
            taken = taken if taken and taken[0].end - taken[0].start > 2 else ()  # it had braces
            name = "".join(filter(str.isalnum, plain([token, *taken]))).capitalize() + "?"
            word = Token("name", name, token.start, (token, *taken)[-1].end, upright=True)
            return *before, word, *after[len(taken) :]
        if token.items and token.start <= offset < token.end:
            return *before, token._replace(items=_named(token.items, offset)), *after
    return tuple(tokens)
