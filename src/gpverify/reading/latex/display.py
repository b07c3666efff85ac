"""Splits a display into statements, and each statement into a chain of members."""

import re
from dataclasses import dataclass, field

from gpverify.reading.latex.chains import Chain, Sign
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import (
    Span,
    Token,
    Tokens,
    descend,
    has,
    plain,
    split,
    without_layout,
)
from gpverify.reading.latex.lexing.words import CALCULATING, LINKING
from gpverify.reading.latex.margins import OPERATORS, is_aside, states
from gpverify.reading.latex.rows import SEPARATORS, lines
from gpverify.reading.latex.shorthand.arrows import without_arrows
from gpverify.reading.latex.shorthand.columns import as_binomials
from gpverify.reading.latex.shorthand.congruences import as_remainders
from gpverify.reading.latex.shorthand.pairs import both_ends
from gpverify.reading.latex.shorthand.units import without_unit

_RESTRICTING = "for|if|when|whenever|provided|given|assuming|as long as|unless|under"
_CONDITION_WORDS = re.compile(rf"({_RESTRICTING}|on|at|as|∀)\b|∀")
_RESTRICTION = re.compile(rf"\W*(only )?({_RESTRICTING}|rounded|roughly)\b", re.IGNORECASE)
_CARRIED = ("and", "or", "where", "with", "for", "if")  # at the end of a row, for the next
_CONSEQUENCE = re.compile(r"⇒|⇔|(and|or|so|then|thus|hence|therefore)\b")


@dataclass
class _Piece:
    """A stretch between separators. `lead` holds the separators before it."""

    lead: list[Token]
    tokens: list[Token] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    universal: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    column: int = 0  # how many `&` stand before its first relation sign
    is_in_line: bool = False  # another piece stands before it in its line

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
    running: list[_Piece] = []  # those that a row beginning with a relation sign may continue
    carried: list[Token] = []
    for line in lines(whole.tokens):
        pieces = _joined(_pieces(line, {piece.column for piece in running[1:]}))
        pieces[0].lead[:0] = carried
        carried = pieces.pop().lead if not pieces[-1].tokens else []
        running = _add_line(statements, pieces, running) or running
        if statements and (words := _Piece(carried).words) and words not in _CARRIED:
            _add_words(running[0] if len(running) == 1 else statements[-1], carried)
            carried = []
    if statements and _Piece(carried).words:
        _add_words(statements[-1], carried)
    chains = [without_unit(_chain(whole, statement)) for statement in _with_leftovers(statements)]
    ends = [end for chain in chains for end in both_ends(as_remainders(as_binomials(chain)))]
    return [part for chain in ends for part in without_arrows(chain)]


def _add_line(
    statements: list[_Piece], pieces: list[_Piece], running: list[_Piece]
) -> list[_Piece]:
    """Sort the pieces of a line into statements and conditions, and give those that may go on."""
    touched: list[_Piece] = []
    premises: list[_Piece] = []
    if len(pieces) > 1 and _CONDITION_WORDS.match(pieces[0].words):
        marked = [n for n, p in enumerate(pieces) if n and (has(p.lead, ":") or "then" in p.words)]
        count = marked[0] if marked else 0 if statements else len(pieces) - 1
        premises, pieces = pieces[:count], pieces[count:]
    if premises:
        pieces[0].lead = []
    sharing = running[-1:]  # `a = b, c = d for x > 0` restricts both
    conditional = False
    for position, piece in enumerate(pieces):
        follows = conditional
        conditional = bool(statements) and _is_condition(piece, position, conditional)
        if conditional:
            for statement in sharing:
                _add_condition(statement, piece)
        elif statements and piece.tokens[0].sign in v.RELATIONS and not piece.link:
            sharing = [_continued(touched[-1:] if touched and piece.lead else running, piece)]
            sharing[0].tokens += piece.tokens
            touched += sharing
        else:
            parallel = position and not follows and piece.link in ("", "and")
            sharing = [*sharing[-8:], piece] if parallel else [piece]
            piece.is_in_line = position > 0
            _add_words_at_arrow(statements[-1] if statements else piece, piece)
            statements.append(piece)
            touched = [] if _CONSEQUENCE.match(piece.link) else touched
            touched.append(piece)
            for premise in premises:
                _add_condition(piece, premise)
    return touched


def _continued(running: list[_Piece], piece: _Piece) -> _Piece:
    """The statement that `&= c` goes on with: the one above it, and not a reason beside that."""
    if not piece.column:
        return next((other for other in reversed(running) if not other.words), running[0])
    return next((other for other in running if other.column == piece.column), running[0])


def _pieces(row: Tokens, columns: set[int]) -> list[_Piece]:
    """Cut a line at its separators, and where it goes on with a statement in one of `columns`."""
    pieces = [_Piece([])]
    solid = without_layout(row)
    passed = column = 0
    for token in row:
        before = solid[passed - 1].sign if passed else ""
        layout = token.sign in v.LAYOUT
        passed, column = passed + (not layout), column + (token.sign == "&")
        after = solid[passed] if passed < len(solid) else None
        following = after.sign if after else ""
        inside = before in OPERATORS or following in OPERATORS - {"-"}
        if layout and (inside or (following == "-" and not pieces[-1].lead)):
            continue
        last = pieces[-1]
        if _separates(token, last.tokens, before, after):
            if last.tokens:
                pieces.append(_Piece([]))
            pieces[-1].lead.append(token)
            continue
        if token.sign in v.RELATIONS:
            is_parallel = token.apart and column in columns and solid[0].sign in v.RELATIONS
            if is_parallel and last.tokens and column != last.column:
                pieces.append(last := _Piece([]))
            last.column = last.column or column
        last.tokens.append(token)
    return pieces


def _separates(token: Token, tokens: Tokens, before: str, after: Token | None) -> bool:
    """Whether a token stands between pieces, rather than at the end of these `tokens`."""
    following = after.sign if after else ""
    if token.sign == ".":
        return not (after and (after.kind == "digit" or following == v.REPEATING))
    if token.sign in ("∧", "∨"):  # between numbers they are the minimum and the maximum
        return not tokens or has(tokens[-8:], v.RELATIONS - {"="})
    if token.kind != "prose":
        return token.sign in SEPARATORS
    if before in OPERATORS | {"_", "^"} or following in v.ARITHMETIC - {"-"}:
        return False
    if not tokens:  # `\text{half of } 10 = 5`
        is_term = token.text.endswith(" of") or CALCULATING.match(token.text)
        return following not in v.RELATIONS and not (is_term and not LINKING.match(token.text))
    return _is_comment(token)


def _is_comment(words: Token) -> bool:
    """Whether words are known not to belong to the term before them, as "squared" would."""
    is_linking = LINKING.match(words.text) and not CALCULATING.match(words.text)
    return bool(is_linking) or words.text[0] in "([,.;:"


def _joined(pieces: list[_Piece]) -> list[_Piece]:
    """Undo the cuts that fell within a list, as in `a, b > 0`, or at a mere gap."""
    joined = pieces[:1]
    stated = states(pieces[0].tokens)
    for position, piece in enumerate(pieces[1:], 1):
        is_stating = states(piece.tokens)
        soft = piece.tokens and not piece.link and not has(piece.lead, ".")
        commas = [token for token in piece.lead if token.sign in (",", ";")]
        subject = commas and stated and not is_stating and _starts_list(pieces, position)
        is_beside = is_aside(piece.tokens) or (stated and _is_label(piece.tokens))
        if _is_ratio(joined[-1].tokens, piece, position == len(pieces) - 1):
            joined[-1].tokens += [*piece.lead, *piece.tokens]
            stated = stated or is_stating
        elif soft and not (stated and is_stating) and not subject and not is_beside:
            joined[-1].tokens += [*commas, *piece.tokens]
            stated = stated or is_stating
        else:
            joined.append(piece)
            stated = is_stating
    return joined


def _is_ratio(before: Tokens, piece: _Piece, is_last: bool) -> bool:
    """Whether a colon is within a member, as in `6 : 2 = 3` and `i = 1:n`, and heads nothing."""
    if [token.sign for token in piece.lead] != [":"] or not (before and piece.tokens):
        return False
    if not states(piece.tokens):
        signs = [token.sign for token in before if token.sign in v.RELATIONS]
        return signs[-1:] in (["="], ["≈"]) and (is_last or piece.tokens[0].kind == "digit")

    def is_numeric(tokens: Tokens) -> bool:
        return not any(token.kind in ("name", "prose") for token in descend(tokens))

    is_worded = any(token.kind == "prose" or token.upright for token in before)
    is_divided = is_numeric(split(piece.tokens, v.RELATIONS)[0]) and not (
        states(before) or is_worded
    )
    return is_divided and (is_numeric(before) or is_numeric(piece.tokens))


def _is_label(tokens: Tokens) -> bool:
    """Whether this is a word in the margin, as in `a = b \\quad \\text{Bayes}`."""
    word = tokens[0] if len(tokens) == 1 else None
    return bool(word and word.apart and word.upright and word.name[1:] and word.name not in v.WORDS)


def _starts_list(pieces: list[_Piece], position: int) -> bool:
    """Whether this is the `a` of `x = 1, \\quad a, b > 0` rather than an item of `i = 1, 2`."""
    ahead = pieces[position : position + 12]
    stating = next((n for n, piece in enumerate(ahead) if states(piece.tokens)), None)
    if stating is None or any(has(p.lead, [v.GAP]) or p.link for p in ahead[1 : stating + 1]):
        return False
    dotted = any(has(piece.tokens, "…") for piece in pieces[position - 1 : position + stating])
    return ahead[0].tokens[0].kind == "name" and (has(ahead[0].lead, [v.GAP]) or not dotted)


def _is_condition(piece: _Piece, position: int, after_condition: bool) -> bool:
    if piece.link in ("⇒", "⇔", ":"):
        return False
    if _CONDITION_WORDS.match(piece.words) or (position and is_aside(piece.tokens)):
        return True
    if after_condition and piece.words not in ("where", "with", "then"):
        value = len(piece.tokens) < 6 and not has(piece.tokens, ["~", ":=", "∝"])
        return (
            _restricts(piece.tokens)
            or (piece.words != "" and not has(piece.tokens, "~"))
            or (value and not has(piece.lead, [v.GAP]))
        )
    is_unknown = not LINKING.match(piece.words) or piece.words in ("where", "with")
    return position > 0 and is_unknown and _restricts(piece.tokens)


def _restricts(tokens: Tokens) -> bool:
    """A range, a membership, or an inequality between short members."""
    signs = {token.sign for token in tokens} & v.RELATIONS
    if signs == {"="}:
        return has(tokens, ",") and len(split(tokens, "=")[0]) <= 3 and tokens[0].kind == "name"
    if signs == {"→"}:
        return len(tokens) <= 5 and only_head(split(tokens, "→")[0]) is not None
    short = all(len(member) <= 7 for member in split(tokens, v.RELATIONS))
    simple = not any(token.opener == "(" for token in tokens) or "∈" in signs
    return bool(signs) and signs <= set("<>≤≥≠∈∉") and ("∈" in signs or (short and simple))


def _add_condition(statement: _Piece, piece: _Piece) -> None:
    tokens = list(piece.tokens[0].items) if is_aside(piece.tokens) else piece.tokens
    usual = r"(and )?(for( all| any| each| every)?|if|when(ever)?|provided( that)?|where|with|∀)?"
    if not re.fullmatch(usual, piece.words) and piece.words != "and":
        words = [token for token in piece.lead if token.kind == "prose" or token.text == "∨"]
        if statement.conditions and not _CONDITION_WORDS.match(piece.words):
            statement.conditions[-1] += [*words, *tokens]
            return
        tokens = [*words, *tokens]
    listed = all(only_head(item) for item in split(tokens, ","))
    if all(token.kind == "prose" for token in tokens):
        _add_words(statement, tokens)
    elif listed and re.search(r"all|any|each|every|∀", piece.words):
        statement.universal += [head.name for head, _ in heads(tokens)]
    else:
        statement.conditions.append(list(tokens))


def _add_words(statement: _Piece, tokens: Tokens) -> None:
    """Words after a statement. Those that restrict it are a condition, though none is read."""
    prose = [token for token in tokens if token.kind == "prose"]
    if prose and (_RESTRICTION.match(prose[0].text) or CALCULATING.match(prose[0].text)):
        statement.conditions.append(prose)
    else:
        statement.remarks.append(_Piece(list(tokens)).words)


def _add_words_at_arrow(before: _Piece, piece: _Piece) -> None:
    """An arrow is the link of its piece. Words beside it go to the statement on their side."""
    first, *rest = split(piece.lead, "⇒⇔")
    if rest:
        _add_words(before, first)
        _add_words(piece, [token for part in rest for token in part])


def _with_leftovers(statements: list[_Piece]) -> list[_Piece]:
    """The statements, each with the words and terms after it that state nothing themselves."""
    kept: list[_Piece] = []
    for piece, after in zip(statements, [*statements[1:], None], strict=False):
        is_heading = after is not None and after.link == ":"
        is_left = piece.is_in_line and kept and states(kept[-1].tokens) and not is_heading
        if states(piece.tokens) or not is_left or piece.link in ("⇒", "⇔"):
            kept.append(piece)
            continue
        said = [token for token in piece.lead if token.kind == "prose" or token.sign in ("∧", "∨")]
        if piece.words in ("or", "and", "to") or CALCULATING.match(piece.words):
            kept[-1].tokens += [*said, *piece.tokens]  # `x = 1 or 2` is not `x = 1`
        elif piece.words in ("where", "with"):  # `with n even` is a condition, though not read
            kept[-1].conditions.append([*said, *piece.tokens])
        else:
            kept[-1].remarks += [piece.words, plain(piece.tokens)]
        kept[-1].conditions += piece.conditions
        kept[-1].universal += piece.universal
        kept[-1].remarks += piece.remarks
    return kept


def _chain(whole: Span, statement: _Piece) -> Chain:
    tokens = _without_omissions(statement.tokens)
    lead = statement.lead[-1] if statement.lead else None
    is_close = lead and lead.kind == "prose" and not tokens[0].apart
    if lead and is_close and not _is_comment(lead) and lead.text[-1] not in ":,.)":
        doubt = f"the words “{lead.text[:40]}” may belong to the formula"
        tokens[0] = tokens[0]._replace(doubt=doubt)
    tokens = [*[token for token in statement.lead if token.fault], *tokens]
    places = _signs(tokens)
    ends = zip([-1, *places], [*places, len(tokens)], strict=True)
    signs = [tokens[place] for place in places]
    return Chain(
        tuple(whole.part(tokens[start + 1 : stop]) for start, stop in ends),
        tuple(_sign(whole, sign) for sign in signs),
        statement.link,
        tuple(whole.part(condition) for condition in statement.conditions),
        " ".join(filter(None, statement.remarks)),
        tuple(statement.universal),
    )


def _sign(whole: Span, token: Token) -> Sign:
    at = token.start - whole.start
    is_first = whole.text[max(at - 40, 0) : at].rstrip().endswith(v.ROW)
    is_in_margin = is_first and "&" in whole.text[at : at + 400].partition(v.ROW)[0]
    return Sign(v.COMPARISONS.get(token.text, token.text), token.start, token.note, is_in_margin)


def _without_omissions(tokens: list[Token]) -> list[Token]:
    """`a = b` for `a = … = b`, where the dots stand for working and not for `μ_2` to `μ_{k-1}`."""
    members = split(tokens, "=")
    if any(only_head(member) for member in members[1:]):
        return tokens
    dots = [
        n
        for n in range(1, len(tokens) - 2)
        if [t.sign for t in tokens[n : n + 3]] == ["=", "…", "="]
    ]
    left_out = {n + step for n in dots for step in (1, 2)}
    return [token for n, token in enumerate(tokens) if n not in left_out]


def _signs(tokens: Tokens) -> list[int]:
    """Where the relation signs are. The `=` of `Y | X = x ~ …` is part of a member."""
    places = [n for n, token in enumerate(tokens) if token.sign in v.RELATIONS]
    law = next((n for n in places if tokens[n].sign == "~"), 0)
    bars = [n for n, token in enumerate(tokens[:law]) if token.sign in ("|", "∣")]
    return [n for n in places if len(bars) != 1 or not bars[0] < n < law]
