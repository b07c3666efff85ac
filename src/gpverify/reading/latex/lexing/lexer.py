"""From LaTeX math to tokens.

Spelling is made uniform here: Unicode and commands, sized brackets, fonts and accents. Only thin
spaces and the layout that `vocabulary` lists, such as labels and colours, are dropped.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from gpverify.claims.causes import Cause
from gpverify.reading.latex.lexing import customary, decorations, spacing, words
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.lexemes import Lexemes, is_label, without_options
from gpverify.reading.latex.lexing.refusal import MAX_CHARACTERS, MAX_NESTING, Refusal, too_deep
from gpverify.reading.latex.lexing.text import Math, sentence, tokens_of
from gpverify.reading.latex.lexing.tokens import (
    Kind,
    Span,
    Token,
    Tokens,
    has,
    plain,
    without_layout,
)
from gpverify.syntax.names import ACCENTS, FONTS, LETTERS, font_of


def span(formula: str | Span) -> Span:
    return formula if isinstance(formula, Span) else _span(formula)


@lru_cache(maxsize=256)
def _span(tex: str) -> Span:
    if len(tex) > MAX_CHARACTERS:
        raise Refusal(
            f"the formula has more than {MAX_CHARACTERS:,} characters", 0, Cause.TOO_LARGE
        )
    return Span(_Builder(tex, 0, len(tex)).build(), 0, len(tex), tex)


# In a formula with one of these, `df` is a differential or a product.
_CALCULUS = re.compile(
    r"\\(?:i+nt|oint|partial|nabla)|[∫∂∇]|df\s*(?:\(|\\left)|d[r-z](?![A-Za-z])"
    r"|(?<![A-Za-z\\])d(?![A-Za-z])"
)
_THOUSANDS = re.compile(r"(?<![_^][0-9])(?<=[0-9])\\,[0-9]{3}(?![0-9])")
_COUNT = re.compile(  # under a brace, as in `n \text{ times}`
    r"\s*(\w(?: ?[-+] ?\w)?|\d{1,9})(?:\s|\\[ ,;]|~)*"
    r"(?:\\(?:text\w*|mbox|mathrm)\{[ ~\\]*(?:times|terms|factors)\})?\s*"
)
_PRESCRIPT = re.compile(r"\s*[_^]\s*(?:\w|\{[^{}]{1,40}\})\s*(?:C|\\(?:mathrm|text)\{C\})\s*_")
_CLOSERS = (")", "]", r"\}", "⟩", "⌋", "⌉")
_PROBABILITIES = ("P", "Pr", "ℙ")  # whose braces, in `P\{X > a\}`, are those of a call
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_WHOLE = ("name", "sign", "prose")  # braces around one of these change nothing
_UPRIGHT = (r"\text", r"\mathrm")
_BEFORE_TERM = v.ARITHMETIC | v.RELATIONS | {*v.LAYOUT}
_INVISIBLE = r"\left."


@dataclass
class _Open:
    """A group whose end has not been met."""

    opener: Token
    items: list[Token] = field(default_factory=list)


def _finished(items: Tokens) -> list[Token]:
    """The tokens of a formula or group, now that the neighbours of each are known."""
    found = [token for token in items if token.text != _INVISIBLE]
    for n, token in enumerate(found[:-3]):
        is_first = not n or found[n - 1].sign in _BEFORE_TERM
        if token.sign in ("^", "_") and is_first and plain(found[n + 2 : n + 4]) == "C_":
            found[n] = token._replace(text=v.PRESCRIPT)
    return words.with_names(spacing.set_apart(found))


def _placed(tokens: Tokens, at: Token) -> tuple[Token, ...]:
    """Tokens that stand for one of the source, and so have its place."""
    return tuple(t._replace(start=at.start, end=at.end, items=_placed(t.items, at)) for t in tokens)


def _names_formula(before: Tokens, after: str) -> bool:
    """Whether a dotted equals sign defines a name, and does not round a number."""
    is_name = bool(before) and not has(before, v.ARITHMETIC | v.RELATIONS | {r"\frac"})
    return is_name and not (after.isdigit() or after in ("-", "."))


def _is_braced_system(items: Tokens) -> bool:
    """Whether a `\\right\\}` here only holds the rows of an environment together."""
    return len(items) > 1 and items[-2].text == _INVISIBLE and items[-1].kind == "environment"


class _Builder:
    """Builds the tree of tokens for a part of a formula, which lies in `depth` groups."""

    def __init__(self, tex: str, start: int, end: int, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise too_deep(start)
        self.tex, self.depth = tex, depth
        self.input = Lexemes(tex, start, end)
        self.stack = [_Open(Token("group", "", start, end))]
        self.space, self.space_start = 0.0, start  # the width of the spaces just passed

    def build(self) -> tuple[Token, ...]:
        while (lexeme := self.input.next()) is not None:
            self.read(lexeme)
        self.end_space(self.stack[0].opener.end)
        while len(self.stack) > 1:
            self.abandon()
        items = _finished(self.stack[0].items)
        is_phrase = not self.depth and [token.kind for token in items] == ["prose"]
        return (words.named(items[0]),) if is_phrase else tuple(items)

    @cached_property
    def has_calculus(self) -> bool:
        return bool(_CALCULUS.search(self.tex))

    def end_space(self, end: int) -> None:
        if self.space >= spacing.NARROW:
            narrow = self.space < spacing.WIDE
            self.emit(Token("sign", v.GAP, self.space_start, end, narrow=narrow))
        self.space = 0

    def inside(self, start: int, end: int) -> tuple[Token, ...]:
        return _Builder(self.tex, start, end, self.depth + len(self.stack)).build()

    def emit(self, *tokens: Token) -> None:
        self.stack[-1].items += tokens

    def open(self, opener: Token) -> None:
        if self.depth + len(self.stack) > MAX_NESTING:
            raise too_deep(opener.start)
        self.stack.append(_Open(opener))

    def abandon(self) -> None:
        """An unclosed bracket stays as a sign, so that it spoils only its own member."""
        group = self.stack.pop()
        if group.opener.kind != "environment":
            self.emit(group.opener._replace(kind="sign"))
        self.emit(*group.items)

    def close(self, closer: str, end: int) -> None:
        group = self.stack.pop()
        opener, items = group.opener, _finished(group.items)
        before = self.stack[-1].items[-2:]
        if before and before[-1].sign == r"\substack":
            self.stack[-1].items.pop()
            self.emit(*[t._replace(text=",") if t.sign == v.ROW else t for t in items])
            return
        if opener.kind == "group":
            items = without_layout(items)
        if opener.text + closer == r"\{\}" and before and before[-1].name in _PROBABILITIES:
            opener, closer = opener._replace(text="("), ")"
        single = len(items) == 1 and (items[0].kind in _WHOLE or items[0].opener == "(")
        if opener.text == "{" and single:
            self.emit(items[0]._replace(start=opener.start, end=end))
        elif opener.text == "{" and not items and _PRESCRIPT.match(self.tex, end):
            self.emit(
                opener._replace(kind="sign", text=v.PRESCRIPT, end=self.input.argument(end)[2])
            )
        elif opener.text == "{" and not items and before and before[-1].sign in ("^", "_"):
            self.stack[-1].items.pop()  # an empty script shows nothing
        elif items or opener.text != "{" or any(t.sign[:1] in ("\\", "^", "_") for t in before):
            self.emit(opener._replace(end=end, items=tuple(items), close=closer))

    def close_outer(self, kind: Kind, text: str, token: Token) -> None:
        """End a brace group or an environment, with any bracket left open inside it."""
        if not any(g.opener.kind == kind and g.opener.text == text for g in self.stack):
            self.emit(*([token] if kind == "group" else []))
            return
        while self.stack[-1].opener[:2] != (kind, text):
            self.abandon()
        self.close("}" if kind == "group" else "", token.end)

    def read(self, lexeme: re.Match[str]) -> None:
        raw, (start, end) = without_options(lexeme[0]), lexeme.span()
        if raw == r"\," and _THOUSANDS.match(self.tex, start):
            self.emit(Token("digit", "", start, end))
        if (width := spacing.width(raw)) is not None:
            self.space_start = self.space_start if self.space else start
            self.space += width
            return
        if raw in v.IGNORED or is_label(raw):
            return
        is_spaced = self.space > 0.2
        self.end_space(start)
        text = v.SPELLINGS.get(raw, raw)
        token = Token("sign", text, start, end, spaced=is_spaced and text in _UPRIGHT)
        if raw in (r"\Leftarrow", r"\impliedby"):
            self.emit(token._replace(fault="an implication from right to left is not checked"))
        elif raw in (r"\lvert", r"\rvert"):
            self.bracket(token, raw == r"\lvert")
        elif (
            text == "{"
            and self.input.peek(2) == "}"
            and self.input.peek() in (*_CLOSERS, "(", "[", r"\{")
        ):
            self.input.put_back(lexeme)
            sign, end = self.input.peek(2), self.input.argument(end)[2]
            self.bracket(Token("sign", sign, start, end), sign not in _CLOSERS)
        elif text == "{" and (switch := self.input.peek()) in v.FONT_SWITCHES:
            self.input.put_back(lexeme)
            inner, stop, end = self.input.argument(end)
            inner = self.tex.index(switch, inner) + len(switch)
            font = Token("sign", v.FONT_SWITCHES[switch], start, end)
            items = tuple(self.decorated(font, inner, stop))
            self.emit(*(items if len(items) < 2 else [Token("group", "{", start, end, items, "}")]))
        elif text == "}":
            self.close_outer("group", "{", token)
        elif text in _CLOSERS or (text in v.OPENERS and text != "|"):
            self.bracket(token, text in v.OPENERS)
        elif text[0] == "\\":
            self.command(token)
        elif raw == r"\doteq" and _names_formula(self.stack[-1].items, self.input.peek()):
            self.relation(token._replace(text=":="))
        elif text in v.RELATIONS:
            self.relation(token)
        else:
            self.character(token)

    def relation(self, token: Token) -> None:
        """An aligned relation sign belongs to the display, whatever brackets were left open."""
        items = self.stack[-1].items
        if items and items[-1].sign == "&":
            while self.stack[-1].opener.opener not in ("", "{"):
                self.abandon()
        self.emit(token)

    def character(self, token: Token) -> None:
        text = token.text
        script = _SCRIPTS.get(unicodedata.decomposition(text[0]).partition(" ")[0])
        if script or unicodedata.decomposition(text[0]).startswith("<fraction>"):
            spelt = unicodedata.normalize("NFKC", text)
            inner = _Builder(spelt, 0, len(spelt)).build() if spelt != text else (token,)
            items = _placed(inner, token)
            self.emit(*([token._replace(text=script)] if script else []))
            self.emit(Token("group", "{", token.start, token.end, items, "}"))
        elif text == "!" and self.tex[max(token.start - 1, 0) : token.end + 1] == " !=":
            self.emit(token._replace(fault=r"!= may mean “not equal”: write \ne, or n! ="))
        elif text == "df" and self.has_calculus:
            for at, letter in enumerate(text, token.start):
                self.emit(Token("name", letter, at, at + 1))
        elif text.isascii() and text.isdigit():
            self.emit(token._replace(kind="digit"))
        elif text[0].isalpha() or font_of(text[0]):
            if "ITALIC" in (name := unicodedata.name(text[0], "")) and "BOLD" not in name:
                text = unicodedata.normalize("NFKC", text)
            self.emit(token._replace(kind="name", text=unicodedata.normalize("NFD", text)))
        else:
            self.emit(token)

    def bracket(self, token: Token, opens: bool) -> None:
        while not opens and token.text in (")", "]") and self.stack[-1].opener.opener == "|":
            self.abandon()  # the bar of `p(x \lvert y)`
        top = self.stack[-1]
        if opens and token.text in v.OPENERS:
            self.open(token._replace(kind="group"))
        elif not opens and top.opener.opener and token.text in v.OPENERS[top.opener.text]:
            self.close(token.text, token.end)
        elif token.text == "." and opens:
            self.emit(token._replace(text=_INVISIBLE))
        elif token.text == ".":
            first, *rest = [t for t in top.items if t.sign != v.GAP] or [token]
            is_alone = first.kind == "environment" and all(t.sign in (",", ".", ";") for t in rest)
            if top.opener.opener == r"\{" and is_alone:
                self.stack.pop()
                self.emit(
                    first._replace(text="cases", start=top.opener.start, end=token.end), *rest
                )
        elif token.text == r"\}" and _is_braced_system(top.items):
            del top.items[-2]
        elif token.text == "|" and self.input.peek() in ("_", "^") and has(top.items, [_INVISIBLE]):
            at = max(n for n, item in enumerate(top.items) if item.text == _INVISIBLE)
            marker, *items = top.items[at:]
            del top.items[at:]
            self.stack.append(_Open(marker._replace(kind="group", text="."), items))
            self.close("|", token.end)
        else:
            self.emit(token)

    def command(self, token: Token) -> None:
        text, word = token.text, token.text[1:]
        if text in v.OPENING_SIZES or text in v.CLOSING_SIZES:
            sign, lexeme = self.input.peek(), self.input.next()
            if lexeme is not None:
                sign = {"<": "⟨", ">": "⟩"}.get(sign, sign)
                self.bracket(
                    Token("sign", sign, token.start, lexeme.end()), text in v.OPENING_SIZES
                )
        elif word in LETTERS or (word in v.WORDS and word not in ("sqrt", "vec")):
            self.emit(token._replace(kind="name", text=LETTERS.get(word, word)))
        elif environment := re.fullmatch(r"(begin|end)\s*\{(\w+)\*?\}", word):
            self.environment(token, environment[1] == "begin", environment[2])
        elif text == r"\tag":
            self.tag(token)
        elif text in v.IGNORED_WITH_ARGUMENT:
            self.input.argument(token.end)
        elif text == r"\not" and self.input.peek() in v.NEGATIONS:
            sign, end = v.NEGATIONS[self.input.peek()], self.input.argument(token.end)[2]
            self.relation(token._replace(text=sign, end=end))
        elif word in (*ACCENTS, *FONTS, "mathrm", "underbrace") or text in v.TRANSPARENT:
            start, stop, end = self.input.argument(token.end)
            self.emit(*self.decorated(token._replace(end=end), start, stop))
        elif word in ("pmod", "pod"):
            start, stop, end = self.input.argument(token.end)
            items = token._replace(kind="name", text="mod"), *self.inside(start, stop)
            self.emit(Token("group", "(", token.start, end, items, ")"))
        elif word in ("colorbox", "fcolorbox"):
            for _ in range(1 + (word == "fcolorbox")):
                self.input.argument(token.end)
            self.command(token._replace(text=r"\text"))
        elif word in ("text", "intertext", "eqref", "ref"):
            start, stop, end = self.input.argument(token.end)
            self.prose(token._replace(end=end), start, stop)
        elif word in ("overset", "xrightarrow"):
            self.stacked(token)
        else:
            self.undefined(token)

    def undefined(self, token: Token) -> None:
        """A command that is left to the parser, unless custom gives the macro a meaning."""
        word, after, items = token.text[1:], self.input.peek(), self.stack[-1].items
        before = items[-1].text if items else ""
        if after == "{" and (word in customary.BOLD or word == "norm"):
            start, stop, end = self.input.argument(token.end)
            bar = Token("sign", "‖", token.start, token.end)
            found: Tokens = (
                [bar, *self.inside(start, stop), bar._replace(start=stop, end=end)]
                if word == "norm"
                else self.decorated(token._replace(text=r"\mathbf", end=end), start, stop)
            )
        elif (tex := customary.meaning(word, before, after)) is not None:
            found = _placed(_Builder(tex, 0, len(tex)).build(), token)
            if after == "{" and plain(found) in ("𝔼", "ℙ"):
                start, stop, end = self.input.argument(token.end)
                found = [*found, Token("group", "(", token.end, end, self.inside(start, stop), ")")]
        else:
            return self.emit(token)
        return self.emit(*[one._replace(guess=token.text) for one in found])

    def tag(self, token: Token) -> None:
        """A tag is a label, unless it ends its row with words, as `\\tag{if $x > 0$}` does."""
        start, stop, end = self.input.argument(token.end)
        is_last = self.input.peek() in ("", r"\label") or self.input.peek().startswith(
            (v.ROW, r"\end")
        )
        if is_last and words.LINKING.match(self.tex[start:stop].strip()):
            self.emit(token._replace(text=v.GAP))
            self.open(token._replace(kind="group", text="("))
            self.emit(
                *sentence(token._replace(end=end), self.tex[start:stop], self.math_from(start))
            )
            self.close(")", end)

    def environment(self, token: Token, begins: bool, name: str) -> None:
        name = "cases" if name == "dcases" else name
        if not begins:
            self.close_outer("environment", name, token)
            return
        self.open(token._replace(kind="environment", text=name))
        if name in ("array", "alignat", "alignedat", "subarray") and self.input.peek() == "{":
            self.input.argument(token.end)

    def stacked(self, token: Token) -> None:
        """A relation sign with a note above or below it, or an operator with its range."""
        start, stop, end = self.input.argument(token.end)
        if token.text == r"\xrightarrow" and self.tex[start:stop] == "[":
            start = stop
            while (lexeme := self.input.next()) and lexeme[0] != "]":
                stop = lexeme.end()
            above, last, end = self.input.argument(stop)
            stop = last if self.tex[above:last].strip() else stop
        under: Tokens = [token._replace(text="→")]
        if token.text == r"\overset":
            *inside, end = self.input.argument(end)
            under = self.inside(*inside)
        if len(under) == 1 and under[0].sign in v.RELATIONS | {"⇒", "⇔"}:
            note = self.tex[start:stop].strip()
            self.relation(under[0]._replace(start=token.start, end=end, note=note))
        elif re.fullmatch("lim|sup|inf|(arg ?)?(max|min)", plain(under)):
            below = Token("group", "{", start, stop, self.inside(start, stop), "}")
            name = token._replace(kind="name", text=plain(under).replace(" ", ""))
            self.emit(name, token._replace(text="_"), below._replace(end=end))
        else:
            self.emit(token._replace(end=end))

    def decorated(self, token: Token, start: int, stop: int) -> Tokens:
        """A font, an accent or a frame, applied to its argument."""
        word, source = token.text[1:], self.tex[start:stop].strip()
        if word == "mathrm" and (upright := decorations.upright_word(token, source, self.tex)):
            return [upright]
        items = list(self.inside(start, stop))
        if word == "underbrace" and self.input.peek() in ("_", "^"):
            self.input.next()
            first, last, end = self.input.argument(token.end)
            token = token._replace(end=end)
            if has(items, "…") and (count := _COUNT.fullmatch(self.tex[first:last])):
                items = [t._replace(note=count[1]) if t.sign == "…" else t for t in items]
        is_struck = word.endswith("cancel") and items and items[-1].kind == "digit"
        if is_struck and self.input.peek() == "^":
            fault = r"this may be a power, or what is left of the number: write \cancelto"
            items[-1] = items[-1]._replace(fault=fault)
        return decorations.applied(token, items)

    def prose(self, token: Token, start: int, stop: int) -> None:
        source = self.tex[start:stop]
        bare = words.unstyled(source)
        if token.text == r"\intertext":
            row = token._replace(text=v.ROW)
            self.emit(row, token._replace(kind="prose", text=f"({bare})"), row)
        elif token.text != r"\text":
            self.emit(token._replace(kind="prose", text=f"({source})"))
        elif bare.isspace():
            self.space, self.space_start = len(bare) / 3, token.start
        else:
            before = self.stack[-1].items[-8:]
            self.emit(*tokens_of(token, source, self.math_from(start), before, self.input.peek()))

    def math_from(self, start: int) -> Math:
        return lambda first, last: self.inside(start + first, start + last)
