"""Splits a display into statements, and each statement into a chain of members."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, has, split

_CONDITION_WORDS = re.compile(
    r"(for|if|when|whenever|provided|given|assuming|as long as|unless|under|on|at|as|∀)\b|∀"
)
_SEPARATORS = frozenset([",", ";", ":", "⇒", "⇔", "∀", "∧", "∨", v.GAP, "&"])
_OPERATORS = v.ARITHMETIC | v.RELATIONS


@dataclass(frozen=True)
class Sign:
    """A relation sign. `note` is what is written above it."""

    op: str
    offset: int
    note: str = ""


@dataclass(frozen=True)
class Chain:
    """Members with a sign between each two. The first is empty if the display begins with a sign.

    `link` is the arrow or the words that join it to the chain before, `conditions` are what it is
    stated under, and `remark` holds any other words after it.
    """

    members: tuple[Span, ...]
    signs: tuple[Sign, ...]
    link: str = ""
    conditions: tuple[Span, ...] = ()
    remark: str = ""
    universal: tuple[str, ...] = ()  # the names after a bare "for all"


@dataclass
class _Piece:
    """A stretch between separators. `lead` holds the separators before it."""

    lead: list[Token]
    tokens: list[Token] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    universal: list[str] = field(default_factory=list)
    remark: str = ""

    @property
    def words(self) -> str:
        said = [t.text for t in self.lead if t.kind == "prose" or t.text in ("∀", "∧", "∨")]
        return " ".join(said).lower().replace("∧", "and").replace("∨", "or").strip(" ,;:(")

    @property
    def link(self) -> str:
        arrows = [t.text for t in self.lead if t.sign in ("⇒", "⇔")]
        return arrows[0] if arrows else self.words or ":" * has(self.lead, ":")


def split_display(tex: str | Span) -> list[Chain]:
    """The statements of a display or of an inline formula, in order."""
    whole = span(tex)
    statements: list[_Piece] = []
    carried: list[Token] = []
    for row in _lines(split(list(_flattened(whole.tokens)), [v.ROW])):
        pieces = _joined(_pieces(row))
        pieces[0].lead[:0] = carried
        carried = pieces.pop().lead if not pieces[-1].tokens else []
        _add_line(statements, pieces)
        words = _Piece(carried).words
        if statements and words and words not in ("and", "or", "where", "with", "for", "if"):
            statements[-1].remark = f"{statements[-1].remark} {words}".strip()
            carried = []
    return [_chain(whole, statement) for statement in statements]


def _add_line(statements: list[_Piece], pieces: list[_Piece]) -> None:
    """Sort the pieces of a line into statements and the conditions they are stated under."""
    premises: list[_Piece] = []
    if len(pieces) > 1 and _CONDITION_WORDS.match(pieces[0].words):
        marked = [n for n, p in enumerate(pieces) if n and (has(p.lead, ":") or "then" in p.words)]
        count = marked[0] if marked else 0 if statements else len(pieces) - 1
        premises, pieces = pieces[:count], pieces[count:]
    if premises:
        pieces[0].lead = []
    sharing = statements[-1:]  # `a = b, c = d for x > 0` restricts both
    conditional = False
    for position, piece in enumerate(pieces):
        follows = conditional
        conditional = bool(statements) and _is_condition(piece, position, conditional)
        if conditional:
            for statement in sharing:
                _add_condition(statement, piece)
        elif statements and piece.tokens[0].sign in v.RELATIONS and not piece.link:
            statements[-1].tokens += piece.tokens
        else:
            parallel = position and not follows and piece.link in ("", "and")
            sharing = [*sharing[-8:], piece] if parallel else [piece]
            statements.append(piece)
            for premise in premises:
                _add_condition(piece, premise)


def _flattened(tokens: Tokens) -> Iterator[Token]:
    """The tokens with environments and braces that only arrange them opened up."""
    for before, token in zip((None, *tokens), tokens, strict=False):
        if token.kind == "environment" and _arranges(token, before):
            yield from _flattened(token.items)
            if token.text not in ("split", "aligned"):
                yield token._replace(kind="sign", text=v.ROW, items=())
        elif token.opener == "{" and not (before and before.sign in ("_", "^")):
            yield from _flattened(token.items) if has(token.items, v.RELATIONS) else [token]
        else:
            yield token


def _arranges(environment: Token, before: Token | None) -> bool:
    if environment.text == "cases":
        stands_alone = before is None or before.sign in (*_SEPARATORS - {"&"}, v.ROW)
        firsts = [split(row, "&")[0] for row in split(environment.items, [v.ROW]) if row]
        return stands_alone and all(has(first, v.RELATIONS) for first in firsts)
    if environment.text == "array":
        return has(environment.items, v.RELATIONS)
    return environment.text not in v.MATRIX_ENVIRONMENTS


def _lines(rows: list[list[Token]]) -> list[list[Token]]:
    """Rows, with those that only continue a member joined to the row before."""
    lines: list[list[Token]] = []
    ending: Token | None = None
    for row in rows:
        content = [token for token in row if token.sign not in ("&", v.GAP)]
        if not content:
            continue
        first = content[0]
        aligned = row[0] is not first
        if ending is None:
            continues = False
        elif ending.sign in _OPERATORS:
            continues = True
            repeated = ending.sign == first.sign != "-" or {ending.sign, first.sign} <= v.TIMES
            content = content[1:] if repeated else content
        elif first.sign == "-":
            continues = ending.sign not in (",", ".", ";") and (aligned or not _states(row))
        elif first.sign in v.ARITHMETIC:
            continues = True
        else:
            bare = not has(row, v.RELATIONS | {"⇒", "⇔", ":"}) and first.kind != "prose"
            continues = bare and aligned and ending.sign not in (",", ".", ";")
        if continues:
            lines[-1] += row[row.index(content[0]) :] if content else []
        else:
            lines.append(list(row))
        ending = content[-1] if content else ending
    return lines


def _states(row: Tokens) -> bool:
    return has(row, v.RELATIONS)


def _pieces(row: Tokens) -> list[_Piece]:
    pieces = [_Piece([])]
    solid = [token for token in row if token.sign not in ("&", v.GAP)]
    passed = 0
    for token in row:
        before = solid[passed - 1].sign if passed else ""
        layout = token.sign in ("&", v.GAP)
        passed += not layout
        after = solid[passed] if passed < len(solid) else None
        following = after.sign if after else ""
        inside = before in _OPERATORS or following in _OPERATORS - {"-"}
        if layout and (inside or (following == "-" and not pieces[-1].lead)):
            continue
        stop = token.sign == "." and not (after and after.kind == "digit")
        operand = before in _OPERATORS | {"_", "^"} or following in v.ARITHMETIC - {"-"}
        prose = token.kind == "prose" and not operand
        if prose and following in v.RELATIONS:
            prose = bool(pieces[-1].tokens)
        # Between numbers, ∧ and ∨ are the minimum and the maximum.
        is_lattice = token.sign in ("∧", "∨") and bool(pieces[-1].tokens)
        is_lattice = is_lattice and not has(pieces[-1].tokens[-8:], v.RELATIONS - {"="})
        if (token.sign in _SEPARATORS and not is_lattice) or stop or prose:
            if pieces[-1].tokens:
                pieces.append(_Piece([]))
            pieces[-1].lead.append(token)
        else:
            pieces[-1].tokens.append(token)
    return pieces


def _joined(pieces: list[_Piece]) -> list[_Piece]:
    """Undo the cuts that fell within a list, as in `a, b > 0`, or at a mere gap."""
    joined = pieces[:1]
    stated = _states(pieces[0].tokens)
    for position, piece in enumerate(pieces[1:], 1):
        states = _states(piece.tokens)
        soft = piece.tokens and not piece.link and not has(piece.lead, ".")
        commas = [token for token in piece.lead if token.sign in (",", ";")]
        subject = commas and stated and not states and _starts_list(pieces, position)
        if soft and not (stated and states) and not subject and not _aside(piece.tokens):
            joined[-1].tokens += [*commas, *piece.tokens]
            stated = stated or states
        else:
            joined.append(piece)
            stated = states
    return joined


def _starts_list(pieces: list[_Piece], position: int) -> bool:
    """Whether this is the `a` of `x = 1, \\quad a, b > 0` rather than an item of `i = 1, 2`."""
    ahead = pieces[position : position + 12]
    stating = next((n for n, piece in enumerate(ahead) if _states(piece.tokens)), None)
    if stating is None or any(has(p.lead, [v.GAP]) or p.link for p in ahead[1 : stating + 1]):
        return False
    dotted = any(has(piece.tokens, "…") for piece in pieces[position - 1 : position + stating])
    return ahead[0].tokens[0].kind == "name" and (has(ahead[0].lead, [v.GAP]) or not dotted)


def _aside(tokens: Tokens) -> bool:
    """A bracketed condition or remark."""
    if len(tokens) != 1 or tokens[0].opener not in ("(", "["):
        return False
    return any(item.sign in v.RELATIONS or item.kind == "prose" for item in tokens[0].items)


def _is_condition(piece: _Piece, position: int, after_condition: bool) -> bool:
    if piece.link in ("⇒", "⇔", ":"):
        return False
    if _CONDITION_WORDS.match(piece.words) or (position and _aside(piece.tokens)):
        return True
    if after_condition and piece.words not in ("where", "with", "then"):
        value = len(piece.tokens) < 6 and not has(piece.tokens, ["~", ":=", "∝"])
        return (
            _restricts(piece.tokens)
            or (piece.words != "" and not has(piece.tokens, "~"))
            or (value and not has(piece.lead, [v.GAP]))
        )
    return position > 0 and piece.words in ("", "where", "with") and _restricts(piece.tokens)


def _restricts(tokens: Tokens) -> bool:
    """A range, a membership, or an inequality between short members."""
    signs = {token.sign for token in tokens} & v.RELATIONS
    if signs == {"="}:
        return has(tokens, ",") and len(split(tokens, "=")[0]) <= 3 and tokens[0].kind == "name"
    short = all(len(member) <= 7 for member in split(tokens, v.RELATIONS))
    simple = not any(token.opener == "(" for token in tokens) or "∈" in signs
    return bool(signs) and signs <= set("<>≤≥≠∈∉") and ("∈" in signs or (short and simple))


def _add_condition(statement: _Piece, piece: _Piece) -> None:
    tokens = list(piece.tokens[0].items) if _aside(piece.tokens) else piece.tokens
    usual = r"(and )?(for( all| any| each| every)?|if|when(ever)?|provided( that)?|where|with|∀)?"
    if not re.fullmatch(usual, piece.words) and piece.words != "and":
        words = [token for token in piece.lead if token.kind == "prose" or token.text == "∨"]
        if statement.conditions and not _CONDITION_WORDS.match(piece.words):
            statement.conditions[-1] += [*words, *tokens]
            return
        tokens = [*words, *tokens]
    if all(token.kind == "prose" for token in tokens):
        statement.remark = " ".join(token.text for token in tokens)
    elif _states(tokens) or any(token.kind == "prose" for token in tokens):
        statement.conditions.append(list(tokens))
    elif re.search(r"all|any|each|every|∀", piece.words):
        statement.universal += [head.name for head, _ in heads(tokens)]


def _chain(whole: Span, statement: _Piece) -> Chain:
    signs = [token for token in statement.tokens if token.sign in v.RELATIONS]
    return Chain(
        tuple(whole.part(member) for member in split(statement.tokens, v.RELATIONS)),
        tuple(Sign(v.COMPARISONS.get(s.text, s.text), s.start, s.note) for s in signs),
        statement.link,
        tuple(whole.part(condition) for condition in statement.conditions),
        statement.remark,
        tuple(statement.universal),
    )
