"""Conditions: comparisons, memberships and ranges; and the terms that hold one."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.ellipsis import offset
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.intervals import Range
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Compare,
    Comparison,
    Condition,
    Defined,
    Indicator,
    IsInteger,
    Not,
    Or,
    Piecewise,
    Symbol,
    Term,
)

_JOINING = re.compile(r",? ?(and|if|when|where|with|(and )?for( all| any| each| every)?)?,?")
_OTHERWISE = re.compile(r",? ?(otherwise|else|elsewhere|o\.?w|o/w)\W*")


def _within(values: Range, x: Term) -> Condition:
    """That `x` lies in a range. `x ∈ ℝ` only says that it has a value."""
    return every(values.conditions(x) or [Defined(x)])


def every(parts: Iterable[Condition]) -> Condition:
    flat = [clause for part in parts for clause in clauses(part)]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def clauses(whole: Condition) -> tuple[Condition, ...]:
    """What `every` joined, as written: unlike `conjuncts`, this keeps `x ∉ {a, b}` in one piece."""
    return whole.parts if isinstance(whole, And) else (whole,)


def _either(parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def condition(p: Parser, tokens: Tokens) -> Condition:
    tokens = [_connective(token) for token in _with_parting_gaps(tokens)]
    while tokens and tokens[-1].sign in (".", ",", ";"):
        tokens.pop()
    if not has(tokens, v.RELATIONS) and not any(token.items for token in tokens):
        raise Refusal("a condition needs a relation sign", tokens[0].start if tokens else 0)
    with p.binding({"i": p.bound.get("i", Bound(parameter=True))}):  # never the imaginary unit
        return _either([_conjunction(p, part) for part in split(tokens, "∨")])


def _with_parting_gaps(tokens: Tokens) -> list[Token]:
    """A gap stays only where it parts two conditions: not in `x \\quad > 0`."""
    solid = [token for token in tokens if token.sign not in ("&", v.ROW)]
    joining = v.RELATIONS | v.ARITHMETIC | {"…"}
    return [
        token
        for n, token in enumerate(solid)
        if token.sign != v.GAP
        or not (
            has(solid[max(n - 1, 0) : n], joining | {","})
            or has(solid[n + 1 : n + 2], joining - {"-"})
        )
    ]


def _connective(token: Token) -> Token:
    if token.kind == "prose":
        words = token.text.lower()
        if words.strip(", ") == "or":
            return token._replace(kind="sign", text="∨")
        if not _JOINING.fullmatch(words):
            raise Refusal(f"the words “{token.text[:40]}” cannot be read", token.start)
        return token._replace(kind="sign", text="∀" if "for" in words else "∧")
    return token._replace(text="∧") if token.sign in (v.GAP, ";") else token


def _conjunction(p: Parser, tokens: Tokens) -> Condition:
    found = []
    for position, clause in enumerate(split(tokens, "∀")):
        if position and all(only_head(part) for part in split(clause, ",∧") if part):
            continue  # "for all i" says no more than the index itself
        for phrase in split(clause, "∧"):
            found += [_statement(p, statement) for statement in _statements(phrase)]
    return every(found)


def _statements(tokens: Tokens) -> list[list[Token]]:
    """Cut at the commas between statements, but not those within `a, b > 0` or `i = 1, …, n`."""
    statements: list[list[Token]] = []
    waiting: list[Token] = []
    for part in filter(None, split(tokens, ",")):
        comma = part[0]._replace(kind="sign", text=",", items=())
        last = statements[-1] if statements and not waiting else []
        if not has(part, v.RELATIONS) and not has(part[0].items, v.RELATIONS):
            dotted = last and (last[-1].sign == "…" or part[0].kind != "name")
            if dotted or (_opens_list(last) and only_head(part)):
                last += [comma, *part]
            else:
                waiting += [*part, comma]
        elif _opens_list(last) and only_head(split(part, "<≤")[0]) and has(part, "<≤"):
            last += [comma, *part]  # 0 < a, b < 1
        else:
            statements.append(waiting + part)
            waiting = []
    if waiting and not statements:
        raise Refusal("a condition needs a relation sign", waiting[0].start)
    if waiting:
        statements[-1] += [waiting[-1], *waiting[:-1]]
    return statements


def _opens_list(statement: Tokens) -> bool:
    sides = split(statement, "<≤")
    number = len(sides) == 2 and not any(token.name for token in sides[0])
    return number and all(map(only_head, split(sides[1], ",")))


def _statement(p: Parser, tokens: Tokens) -> Condition:
    if tokens[0].sign == "¬":
        return Not(condition(p, tokens[1:]))
    if len(tokens) == 1 and tokens[0].items:
        return condition(p, tokens[0].items)
    signs = [token for token in tokens if token.sign in v.RELATIONS]
    members = split(tokens, v.RELATIONS)
    if not signs:
        raise Refusal("a condition needs a relation sign", tokens[0].start)
    found: list[Condition] = []
    for sign, (left, right) in zip(signs, pairwise(members), strict=True):
        subjects = _terms(p, left, sign)
        if sign.text in "∈∉":
            inside = [membership(p, subject, right, sign) for subject in subjects]
            found += inside if sign.text == "∈" else map(Not, inside)
        elif sign.text == "=" and has(right, ","):
            found += [_listed(p, subject, right, sign) for subject in subjects]
        elif sign.text in v.COMPARISONS:
            pairs = product(subjects, _terms(p, right, sign))
            found += [_comparison(a, v.COMPARISONS[sign.text], b) for a, b in pairs]
        else:
            raise Refusal(f"{sign.text} does not make a condition", sign.start)
    return every(found)


def _terms(p: Parser, tokens: Tokens, sign: Token) -> list[Term]:
    """The terms of a list. `x_1, …, x_n` stands for the whole family."""
    parts = split(tokens, ",")
    while (
        gap := next((n for n, part in enumerate(parts) if plain(part) == "…"), None)
    ) is not None:
        last = only_head(parts[gap + 1]) if parts[gap + 1 :] else None
        if last is None or not last.below:
            break
        start, first = gap, last
        while start and (head := only_head(parts[start - 1])) and head.base == last.base:
            start, first = start - 1, head
        if plain(first.below)[:1] not in ("0", "1") or has(last.below, "-"):
            message = r"this list is only part of a family: write x_i, \; i = 2, \ldots, n"
            raise Refusal(message, parts[gap][0].start, Cause.SETS)
        index = last.token._replace(text="i")
        parts[start : gap + 2] = [[last.token, index._replace(kind="sign", text="_"), index]]
    return [p.whole(part, sign.end) for part in parts]


def _comparison(left: Term, op: str, right: Term) -> Condition:
    low, high = (left, right) if "<" in op else (right, left)
    if op not in ("=", "!=") and (high == OO or low == -OO):
        return Defined(low if high == OO else high)
    return Compare(left, cast(Comparison, op), right)


def _listed(p: Parser, subject: Term, tokens: Tokens, at: Token) -> Condition:
    listing = items(p, tokens, at)
    if isinstance(listing, Range):
        ends = [end for end in (listing.lower, listing.upper) if end.free]
        return every([_within(listing, subject), *map(IsInteger, ends)])
    return _either([subject.eq(item) for item in listing])


def items(p: Parser, tokens: Tokens, at: Token) -> Range | list[Term]:
    """`a, b, c`, or the integers of `1, 2, …, n`."""
    parts = split(tokens, ",")
    gaps = [n for n, part in enumerate(parts) if plain(part) == "…"]
    terms = [p.whole(part, at.end) for part in parts if plain(part) != "…"]
    steps = [offset(term) for term in terms[: gaps[0] if gaps else None]]
    lasts = [offset(term) for term in terms[len(steps) :]]
    steady = all(b == (a[0], a[1] + 1) for a, b in (*pairwise(steps), *pairwise(lasts)))
    whole = bool(steps) and steps[0][1].denominator == 1
    if not gaps:
        consecutive = steady and whole and steps[0][0] is None and len(terms) > 1
        return Range(True, terms[0], terms[-1]) if consecutive else terms
    if len(gaps) > 1 or not (steady and whole) or (lasts and _counts_down(terms[0], terms[-1])):
        raise Refusal("this list does not count in steps of one", at.start, Cause.SETS)
    return Range(True, terms[0], OO if gaps[0] == len(parts) - 1 else terms[-1])


def _counts_down(first: Term, last: Term) -> bool:
    """As `5, …, 1` and `n, …, 1` do."""
    (start, low), (end, high) = offset(first), offset(last)
    return high < low if start == end else isinstance(start, Symbol) and last in (ZERO, ONE)


def membership(p: Parser, subject: Term, tokens: Tokens, at: Token) -> Condition:
    if has(tokens, "∪"):
        return Or(tuple(membership(p, subject, part, at) for part in split(tokens, "∪")))
    if has(tokens, "∖"):
        kept, *removed = [membership(p, subject, part, at) for part in split(tokens, "∖")]
        return every([kept, *map(_negation, removed)])
    if len(tokens) == 1 and tokens[0].opener == r"\{":
        return _listed(p, subject, tokens[0].items, at)
    return _within(known_set(p, tokens, at), subject)


def _negation(part: Condition) -> Condition:
    return part.lhs.ne(part.rhs) if isinstance(part, Compare) and part.op == "=" else Not(part)


def known_set(p: Parser, tokens: Tokens, at: Token) -> Range:
    """An interval, or one of the usual sets of numbers."""
    cursor = Cursor(tokens, at.end)
    first = cursor.take()
    below, above, primes = cursor.scripts()
    ends = split(first.items, ",")
    mark = plain(below) + plain(above) + "′" * primes
    if cursor.done and first.opener in ("(", "[") and len(ends) == 2 and not mark:
        lower, upper = (p.whole(end, first.end) for end in ends)
        return Range(False, lower, upper, (first.text == "[", first.close == "]"))
    if cursor.done and first.name in ("ℝ", "ℤ", "ℕ"):
        whole = first.text != "ℝ"
        if mark in ("0", "≥0", "0+", "+0") and (whole or mark != "0"):
            return Range(whole, ZERO, OO)
        if mark in ("+", ">0", "++", "+*") or (first.text == "ℕ" and mark in ("", "*", "1", "≥1")):
            if mark == "" and p.follow("ℕ", ["ℕ from 1", "ℕ from 0"]):
                return Range(True, ZERO, OO)
            return Range(whole, ONE if whole else ZERO, OO, (whole, False))
        if mark in ("-", "<0", "≤0"):
            return Range(whole, -OO, ZERO, (False, mark == "≤0"))
        if not mark:
            return Range(whole, -OO, OO)
    cause = Cause.MATRICES if above and first.name in ("ℝ", "ℤ", "ℕ", "") else Cause.SETS
    raise Refusal(f"the set {plain(tokens)[:40]} cannot be read", first.start, cause)


def starts_indicator(cursor: Cursor) -> bool:
    token = cursor.peek()
    if token.text not in ("1", "𝟙", "𝟏", "I", "𝕀", "𝐈", "χ"):
        return False
    after = cursor.peek(1)
    if after.sign != "_":
        return after.opener in ("(", "[", r"\{") and has(after.items, v.RELATIONS)
    script = cursor.peek(2)
    inner = script.items[0] if len(script.items) == 1 else script
    at_point = cursor.peek(3).opener == "(" and (has(inner.items, ",") and inner.opener != "{")
    return has(inner.items, v.RELATIONS) or at_point


def indicator(p: Parser, cursor: Cursor) -> Term:
    """`1_{\\{y=0\\}}`, `I(x>0)` or `1_{[a,b]}(x)`."""
    token = cursor.take()
    is_below = cursor.skip("_")
    script = cursor.argument() if is_below else [cursor.take()]
    if has(script, v.RELATIONS) or has(script[0].items, v.RELATIONS):
        if is_below:
            _skip_variables(p, cursor, script)
        return Indicator(condition(p, script))
    point = cursor.take()
    return Indicator(membership(p, p.whole(point.items, point.end), script, token))


def _skip_variables(p: Parser, cursor: Cursor, script: Tokens) -> None:
    """The `(x)` of `1_{x>0}(x)` only names the variable of the condition, and is no factor."""
    group = cursor.peek()
    listed = [only_head(item) for item in split(group.items, ",")]
    if group.opener != "(" or not group.closed or not all(listed):
        return
    if {head.name for head in listed if head} <= {head.name for head, _ in heads(script)}:
        cursor.take()
    else:
        message = "this bracket may be a factor, or the argument of the indicator"
        p.suspect(Refusal(message, group.start, Cause.AMBIGUOUS))


def cases(p: Parser, environment: Token) -> Term:
    values, guards = [], []
    for row in split(environment.items, [v.ROW]):
        row = [token for token in row if token.sign != v.GAP]
        if not row:
            continue
        cuts = [n for n, t in enumerate(row) if n and (t.sign == "&" or t.kind == "prose")]
        cuts = cuts or [n for n, t in enumerate(row) if n and (t.apart or row[n - 1].sign == ",")]
        cut = cuts[0] if cuts else 0
        if not cut:
            raise Refusal("a case needs a condition", row[0].start)
        value = [token for token in row[:cut] if token.sign != "&"]
        value = value[:-1] if value and value[-1].sign in (",", ";", ":") else value
        guard = [token for token in row[cut:] if token.sign != "&"]
        if any(token.sign == "∀" or "for all" in token.text for token in guard):
            raise Refusal("a case that holds for all indices cannot be read", guard[0].start)
        values.append(p.whole(value, row[0].start))
        otherwise = _OTHERWISE.fullmatch(plain(guard).lower())
        guards.append(TRUE if otherwise else condition(p, guard))
    if not values:
        raise Refusal("there are no cases", environment.start)
    if TRUE in guards:  # "otherwise" comes last, wherever it is written
        at = guards.index(TRUE)
        values.append(values.pop(at))
        guards.append(guards.pop(at))
    else:
        p.require(_either(guards))
    return Piecewise(tuple(values), tuple(guards))
