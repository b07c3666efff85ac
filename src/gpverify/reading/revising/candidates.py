"""The edits that would undo the slips that authors make, each with a cost: 1 for the likeliest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Token, Tokens
from gpverify.reading.revising.edits import Edit, Excerpt
from gpverify.reading.revising.shapes import Factor, Sum, Summand, sums

_NUMERAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,15})?")
_ONE_LEXEME = re.compile(r"\\[A-Za-z]+|.")
_RELATION = re.compile(r"\\[lg]e(?:q(?:slant)?)?(?![A-Za-z])|\\[lg]t(?![A-Za-z])|[<>≤≥]")
_REVERSED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", r"\l": r"\g", r"\g": r"\l"}
_WEAKENED = {"<": r"\leq", ">": r"\geq", r"\lt": r"\leq", r"\gt": r"\geq"}
_TRANSPOSED = re.compile(r"\^(?:\\top\b|T|\{\\top\}|\{T\}|\{?\\math(?:rm|sf)\{T\}\}?)")
_MATRICES = re.compile(rf"{_TRANSPOSED.pattern}|\^\{{-1\}}|\\mathbf|(?<![A-Za-z\\])[A-Z] ?[A-Z]")
_MOST_SYMBOLS = 10


def _tokens(member: Excerpt) -> Tokens:
    """With offsets in the whole formula."""

    def moved(token: Token) -> Token:
        items = tuple(map(moved, token.items))
        start, end = token.start + member.start, token.end + member.start
        return token._replace(start=start, end=end, items=items)

    return [moved(token) for token in span(member.tex).tokens]


def symbols_in(members: Iterable[Excerpt]) -> list[Excerpt]:
    """The letters that these members use, each with its subscript."""
    found: dict[str, Excerpt] = {}
    for member in members:
        for whole in sums(member.formula.tex, _tokens(member)):
            for factor in (f for summand in whole.summands for f in summand.factors):
                if factor.is_symbol and not whole.is_index:
                    symbol = Excerpt(member.formula, factor.start, factor.name_end)
                    found.setdefault(span(symbol.tex).key, symbol)
    return list(found.values())[:_MOST_SYMBOLS]


def relation_edits(sign: Excerpt) -> Iterator[Edit]:
    """The inequality that starts here, no longer strict or turned round."""
    if found := _RELATION.match(sign.formula.tex, sign.start):
        old, text = Excerpt(sign.formula, *found.span()), found[0]
        if text in _WEAKENED:
            yield Edit(old, (_WEAKENED[text],), 1)
        yield Edit(old, (_REVERSED[text[:2]] + text[2:],), 1)


def result_edits(member: Excerpt, value: float) -> Iterator[Edit]:
    """A member that is a bare number or percentage, with this value to the digits that it shows."""
    found = re.fullmatch(rf"(-?\s*{_NUMERAL.pattern})\s*(\\%)?", member.tex)
    if found and abs(value) < 1e15:
        places = len(found[1].partition(".")[2])
        right = f"{value * (100 if found[2] else 1):.{places}f}"
        yield Edit(
            Excerpt(member.formula, member.start, member.start + found.end(1)), (right,), 0.9
        )


def member_edits(member: Excerpt, symbols: Sequence[Excerpt]) -> list[Edit]:
    """Every small edit of a member. `symbols` are those that an edit may bring in."""
    found: list[Edit] = []
    for whole in sums(member.formula.tex, _tokens(member)):
        found += _Editor(member, whole, symbols).edits()
    return found + list(_throughout(member, symbols))


def _throughout(member: Excerpt, symbols: Sequence[Excerpt]) -> Iterator[Edit]:
    """A symbol that is wrong wherever it stands, since another is meant."""
    places: dict[str, list[tuple[int, int]]] = {}
    for whole in sums(member.formula.tex, _tokens(member)):
        for factor in (f for summand in whole.summands for f in summand.factors):
            if factor.is_symbol and not whole.is_index and not whole.bare:
                key = span(member.formula.tex[factor.start : factor.name_end]).key
                places.setdefault(key, []).append((factor.start, factor.name_end))
    for ranges in (sorted(ranges) for ranges in places.values() if len(ranges) > 1):
        old = Excerpt(member.formula, ranges[0][0], ranges[-1][1])
        gaps = [Excerpt(member.formula, a[1], b[0]) for a, b in pairwise(ranges)]
        for symbol in symbols:
            yield Edit(old, (symbol, *[part for gap in gaps for part in (gap, symbol)]), 3.2)


class _Editor:
    """The edits of one sum, not counting the sums inside it."""

    def __init__(self, member: Excerpt, whole: Sum, symbols: Sequence[Excerpt]) -> None:
        self.member, self.whole, self.symbols = member, whole, symbols
        self.tex = member.formula.tex
        self.summand = whole.summands[0]

    @property
    def may_be_matrices(self) -> bool:
        return bool(_MATRICES.search(self.member.tex))

    def at(self, start: int, end: int) -> Excerpt:
        return Excerpt(self.member.formula, start, end)

    def of(self, part: Factor | Summand | Sum | Token) -> Excerpt:
        return self.at(part.start, part.end)

    def edit(self, old: Excerpt, cost: float, *parts: str | Excerpt) -> Edit:
        text = "".join(part if isinstance(part, str) else part.tex for part in parts)
        if self.whole.bare and not _ONE_LEXEME.fullmatch(text):
            parts = "{", *parts, "}"
        return Edit(old, parts, cost, tuple(self.surroundings(old)))

    def surroundings(self, old: Excerpt) -> Iterator[Excerpt]:
        """Ever wider stretches, until one says more than a symbol or a number does."""
        first = self.summand.sign or self.summand
        yield self.at(first.start, self.summand.end)
        whole: Sum | None = self.whole
        while whole:
            yield self.of(whole)
            if whole.end - whole.start > max(6, old.end - old.start):
                return
            if whole.owner:
                yield self.of(whole.owner)
                if whole.owner.end - whole.owner.start > 8 and not whole.is_index:
                    return
            whole = whole.parent

    def edits(self) -> Iterator[Edit]:
        whole = self.whole
        for position, self.summand in enumerate(whole.summands):
            yield from self.signs(position)
            for factor in self.summand.factors:
                yield from self.numerals(factor)
                if not whole.is_index:
                    yield from self.powers(factor)
                yield from self.swaps(factor)
            if not whole.is_index:
                yield from self.terms(position)
                yield from self.factors()
                yield from self.brackets(position)
        if not (whole.is_index and len(whole.summands[0].factors) > 1):
            yield from self.shifts()
        if whole.is_bound:
            bounds: list[str | Excerpt] = [r"\infty", r"-\infty", "0", "1", *self.symbols]
            likeliest = bounds[whole.mark == "_"] if len(self.of(whole).tex) > 3 else None
            for bound in bounds:
                yield self.edit(self.of(whole), 0.9 if bound == likeliest else 2.2, bound)

    def signs(self, position: int) -> Iterator[Edit]:
        sign, first = self.summand.sign, self.summand.factors[0]
        if sign and (position or sign.sign == "+"):
            yield self.edit(self.of(sign), 1, "+" if sign.sign == "-" else "-")
        elif sign:
            yield self.edit(self.at(sign.start, first.end), 1.2, self.of(first))
        elif not self.whole.is_index and first.head[0].sign != "∞":
            yield self.edit(self.of(first), 1.4, "-", self.of(first))

    def numerals(self, factor: Factor) -> Iterator[Edit]:
        old = self.at(factor.start, factor.head[-1].end)
        if not (factor.is_numeral and _NUMERAL.fullmatch(text := old.tex)):
            return
        value, others = Decimal(text), self.summand.factors
        costs: dict[str, float] = {}
        if "." not in text:
            costs |= {str(n): 2.3 for n in (1, 2, 3, 4, value * 2, value // 2 * (value % 2 == 0))}
        for at, digit in enumerate(text):
            if text[at : at + 2].isdigit() and len(text[at : at + 2]) == 2:
                costs[text[:at] + text[at + 1] + digit + text[at + 2 :]] = 2.1
            for step in (-1, 1) if digit.isdigit() else ():
                if 0 <= int(digit) + step <= 9:
                    costs[text[:at] + str(int(digit) + step) + text[at + 1 :]] = 1.1
        for new, cost in costs.items():
            may_vanish = self.whole.is_bound or self.whole.is_index or len(others) == 1
            if new == text or (not Decimal(new) and not may_vanish) or re.match("0[0-9]", new):
                continue
            # Dropping a factor 1, a power 1 or a term 0 is another edit, and reads better.
            is_idle = new == "1" and len(others) > 1 and others[1].head[0].sign != "/"
            is_idle |= new == "1" and self.is_exponent
            is_idle |= new == "0" and len(self.whole.summands) > 1
            yield self.edit(old, cost + 0.5 * is_idle + 0.3 * (new == "0"), new)

    @property
    def is_exponent(self) -> bool:
        whole = self.whole
        is_alone = len(whole.summands) == len(self.summand.factors) == 1 and not self.summand.sign
        return whole.mark == "^" and not whole.is_bound and is_alone

    def swaps(self, factor: Factor) -> Iterator[Edit]:
        if not factor.is_symbol:
            return
        old = self.at(factor.start, factor.name_end)
        for symbol in self.symbols if not self.whole.is_index else ():
            if symbol.tex != old.tex:
                is_alike = span(symbol.tex).key[0] == span(old.tex).key[0]
                yield self.edit(old, 1.6 if is_alike else 2, symbol)
        for letter in "ijkn" if self.whole.is_index and len(old.tex) == 1 else ():
            if letter != old.tex and letter in self.member.tex:
                yield self.edit(old, 2.2, letter)

    def terms(self, position: int) -> Iterator[Edit]:
        summands, own = self.whole.summands, self.summand
        cost = 1.15 if len(own.factors) == 1 and own.factors[0].is_numeral else 2.5
        if position:
            last = summands[position - 1].factors[-1]
            yield self.edit(self.at(last.start, own.end), cost, self.of(last))
        elif len(summands) > 1 and (sign := summands[1].sign):
            first = summands[1].factors[0]
            kept = self.of(first) if sign.sign == "+" else self.at(sign.start, first.end)
            yield self.edit(self.at(self.whole.start, first.end), cost + 0.3, kept)

    def shifts(self) -> Iterator[Edit]:
        last = self.whole.summands[-1].factors
        if not (len(last) == 1 and last[0].is_numeral):
            # An exponent is off by one more often than anything else is.
            cost = 1.35 if self.whole.mark == "^" and not self.whole.is_bound else 2.4
            for shift in (" - 1", " + 1") if re.search(" [-+] ", self.member.tex) else ("-1", "+1"):
                yield self.edit(self.of(last[-1]), cost, self.of(last[-1]), shift)

    def powers(self, factor: Factor) -> Iterator[Edit]:
        first, own = factor.head[0], self.of(factor)
        if (power := factor.script("^")) and factor.is_operand:
            mark, exponent = power
            base = self.at(factor.start, mark.start)
            is_square = self.of(exponent).tex.strip("{}") == "2"
            yield self.edit(self.at(factor.start, exponent.end), 1.3 if is_square else 2.4, base)
            is_flat = first.items and not any(item.sign.startswith("\\") for item in first.items)
            if first.opener in ("(", "[") and is_flat and not factor.script("_"):
                end, raised = first.items[-1].end, self.at(mark.start, exponent.end)
                parts = self.at(first.start, end), raised, self.at(end, first.end)
                yield self.edit(self.at(factor.start, exponent.end), 1.9, *parts)
        elif factor.is_symbol or first.opener in ("(", "["):
            yield self.edit(own, 2.3, own, "^2")
            if transposed := _TRANSPOSED.search(self.tex):
                yield self.edit(own, 1.7, own, transposed[0])
        if first.sign == r"\sqrt" and len(factor.head) == 2 and factor.head[1].items:
            items = factor.head[1].items
            inside = self.at(items[0].start, items[-1].end)
            is_sum = any(item.sign in ("+", "-") for item in items)
            parts_of_root = ("(", inside, ")") if is_sum else (inside,)
            yield self.edit(self.at(first.start, factor.head[1].end), 2.8, *parts_of_root)
        elif first.sign == r"\sqrt" and len(factor.head) == 2:
            root = self.at(first.start, factor.head[1].end)
            yield self.edit(root, 2.8, self.of(factor.head[1]).tex.strip("{}"))
        elif factor.is_symbol and not factor.script("^"):
            yield self.edit(own, 3, r"\sqrt{", own, "}")
        if first.sign == r"\frac" and len(factor.head) == 3:
            top, bottom = map(self.of, factor.head[1:])
            yield self.edit(self.at(top.start, bottom.end), 2.2, bottom, top)

    def factors(self) -> Iterator[Edit]:
        factors = self.summand.factors
        operands = [factor for factor in factors if factor.is_operand]
        for this, following in pairwise(operands):
            if this.is_numeral or this.is_symbol or this.head[0].kind != "name":
                cost = 1.3 if self.of(this).tex == "2" else 2.6
                between = self.tex[this.end : following.start]
                if not re.search(r"/|\\(?:sum|prod|int)", between):
                    yield self.edit(self.at(this.start, following.end), cost, self.of(following))
        for this, following in pairwise(operands) if self.may_be_matrices else ():
            if not this.is_numeral:
                gap, both = self.at(this.end, following.start), self.at(this.start, following.end)
                parts_swapped = self.of(following), *[gap] * bool(gap.tex), self.of(this)
                yield self.edit(both, 1.5, *parts_swapped)
        if len(operands) > 1:
            kept = self.of(operands[-2])
            yield self.edit(self.at(kept.start, operands[-1].end), 2.7, kept)
        first = self.of(factors[0])
        if factors[0].is_numeral:
            numeral, present = first, {span(self.of(f).tex).key for f in factors}
            for symbol in self.symbols if not factors[0].scripts else ():
                if span(symbol.tex).key not in present:
                    parts = (symbol,) if numeral.tex == "1" else (numeral, " ", symbol)
                    yield self.edit(numeral, 3, *parts)
            return
        yield self.edit(first, 2.3, "2 ", first)
        yield self.edit(first, 2.6, r"\frac{1}{2} ", first)
        present = {span(self.at(f.start, f.name_end).tex).key for f in factors}
        for symbol in self.symbols:
            if span(symbol.tex).key not in present:
                yield self.edit(first, 3, symbol, " ", first)
                if not self.whole.mark:
                    yield self.edit(first, 3.3, r"\frac{1}{", symbol, "} ", first)

    def brackets(self, position: int) -> Iterator[Edit]:
        summands, own = self.whole.summands, self.summand
        if position:  # a + b c for (a + b) c, and a b + c for a (b + c)
            before = summands[position - 1]
            for cut in range(1, len(own.factors)):
                if own.factors[cut - 1].is_operand:
                    inside = self.at(before.start, own.factors[cut - 1].end)
                    yield self.edit(inside, 1.5, "(", inside, ")")
            for factor in before.factors[1:] if not before.sign else before.factors:
                if factor.is_operand:
                    inside = self.at(factor.start, own.end)
                    yield self.edit(inside, 2.1, "(", inside, ")")
        for at, factor in enumerate(own.factors):
            group = factor.head[0]
            if group.opener not in ("(", "[") or not group.items:
                continue
            inside = self.at(group.items[0].start, group.items[-1].end)
            signs = [n for n, item in enumerate(group.items) if n and item.sign in ("+", "-")]
            if signs and not factor.scripts:
                yield self.edit(self.of(group), 2.2, inside)
            if signs and not factor.scripts and len(group.items) > signs[-1] + 2:
                # (a + b c) for (a + b) c
                for start in (
                    item.start for item in group.items[signs[-1] + 2 :] if item.kind != "sign"
                ):
                    kept = self.at(group.start, start).tex.rstrip()
                    parts = self.at(group.start, group.start + len(kept)), self.closer(group)
                    moved = self.at(start, inside.end)
                    yield self.edit(self.of(group), 1.25, *parts, " ", moved)
            if at + 1 < len(own.factors) and signs and not factor.scripts:
                moved = self.at(group.end, own.factors[at + 1].end)
                parts_moved = self.at(group.start, inside.end), moved, self.closer(group)
                yield self.edit(self.at(group.start, moved.end), 2.3, *parts_moved)

    def closer(self, group: Token) -> Excerpt:
        end = group.items[-1].end
        gap = self.tex[end : group.end]
        return self.at(end + len(gap) - len(gap.lstrip()), group.end)
