"""The grammar of terms, extended by matrix notation."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from gpverify.claims.causes import Cause
from gpverify.claims.chance import moment
from gpverify.library.arrays import ARRAY_LAWS
from gpverify.reading.arrays.notation import calculus, grids, laws
from gpverify.reading.arrays.notation.forms import (
    INDICES,
    Form,
    call,
    form,
    is_bold,
    is_capital,
    keys,
)
from gpverify.reading.arrays.notation.spelling import GRIDS, Habits, may_follow_d, respelt
from gpverify.reading.latex.grammar import calls, conditions, functions
from gpverify.reading.latex.grammar.chance import kind_of
from gpverify.reading.latex.grammar.parse_state import Factor
from gpverify.reading.latex.grammar.parser import PrecedenceParser, before_function
from gpverify.reading.latex.grammar.unknown.any_call import call_text
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, heads, pieces
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import (
    Span,
    Token,
    Tokens,
    around_bar,
    descend,
    has,
    plain,
    split,
    unbraced,
)
from gpverify.reading.latex.readings import Parsed, parse
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.table import Table, read_head
from gpverify.reading.latex.symbols.usage import is_atom
from gpverify.syntax.arrays.nodes import Operation, op
from gpverify.syntax.names import family_key
from gpverify.syntax.operators import exp
from gpverify.syntax.terms import EULER, ONE, PI, Indexed, Moment, Named, Opaque, Symbol, Term

_OPERATIONS: dict[str, Operation] = {
    **dict.fromkeys(["tr", "Tr", "trace", "Trace"], "trace"),
    **dict.fromkeys(["rank", "rk", "Rank"], "rank"),
    "det": "det",
    "vec": "vec",
}
_PRODUCTS: dict[str, Operation] = {
    "⊗": "kronecker",
    **dict.fromkeys([r"\odot", "⊙", r"\circ", "∘"], "hadamard"),
}
_CONSTANTS = {
    **dict.fromkeys(["I", "𝐈", "𝕀", "Id"], Form.IDENTITY),
    **dict.fromkeys(["1", "𝟏", "𝟙"], Form.ONES),
    **dict.fromkeys(["0", "𝟎"], Form.ZEROS),
}
_BRACKETS = ("(", "[", r"\{")
_FUNCTION_LETTERS = frozenset("fghφϕψℓℒ𝒪O")


def read(member: Span, scope: Scope, habits: Habits) -> Parsed:
    return parse(member, scope, grammar=partial(ArrayParser, habits=habits))


class ArrayParser(PrecedenceParser):
    def __init__(
        self,
        table: Table,
        chosen: Mapping[Hashable, int],
        abstract: bool,
        habits: Habits | None = None,
    ) -> None:
        super().__init__(table, chosen, abstract)
        self._habits, self._has_dots = habits or Habits(), False

    def whole(self, tokens: Tokens, end: int = 0) -> Term:
        if not self.depth:
            self._has_dots |= any(x.sign in ("…", r"\vdots") for x in descend(tokens))
        return super().whole(self._with_nablas(respelt(tokens, self._habits)), end)

    def _with_nablas(self, tokens: list[Token]) -> list[Token]:
        """As a name, a ∇ or a ∂ may follow another factor."""
        return [x._replace(kind="name") if x.sign in ("∇", "∂") else x for x in tokens]

    def product(self, cursor: Cursor) -> Term:
        """`AB ⊗ CD` joins the two products, though some texts bind ⊗ and ⊙ more tightly."""
        left = self.factors(cursor)
        term = self.fold(left)
        while (sign := cursor.peek()).sign in _PRODUCTS:
            cursor.take()
            right = self.factors(cursor)
            notes = ["", f"{sign.text} joins only its neighbours"]
            if len(left) + len(right) > 2 and self.choose(self.place(sign), notes):
                joined = op(_PRODUCTS[sign.text], left[-1].term, right[0].term)
                left = [*left[:-1], left[-1]._replace(term=joined), *right[1:]]
            else:
                joined = op(_PRODUCTS[sign.text], term, self.fold(right))
                left = [left[0]._replace(term=joined)]
            term = self.fold(left)
        return term

    def fold(self, factors: Iterable[Factor]) -> Term:
        found: list[Factor] = []
        for factor in factors:
            is_divisor = bool(found) and factor.joint == "/"
            if is_divisor and (
                slope := calculus.quotient(found[-1].term, factor.term, factor.first)
            ):
                found[-1] = found[-1]._replace(term=slope)
            elif found and factor.joint == "·":
                found.append(factor._replace(term=form(Form.DOT, factor.term)))
            else:
                found.append(factor)
        return super().fold(found)

    def postfix(self, cursor: Cursor, term: Term) -> Term:
        while True:
            term, sign = super().postfix(cursor, term), cursor.peek()
            if sign.sign == "'" and "'" in self._habits.marks:
                term = op("transpose", term)
                cursor.take()
            elif cursor.skip("_"):
                places = [self.whole(piece) for piece in pieces(cursor.argument())]
                if len(places) > 2:
                    raise Refusal("this subscript cannot be read", sign.start, Cause.MATRICES)
                term = form(Form.ENTRY, term, *places)
            else:
                return term

    def power(self, base: Term, exponent: Tokens) -> Term:
        if len(exponent) == 1 and exponent[0].opener == "{":
            exponent = exponent[0].items
        marks = (
            "⊤",
            "T",
            "𝐓",
            *["t"] * ("^t" in self._habits.marks),
            *["'"] * ("'" in self._habits.marks),
        )
        if exponent and exponent[-1].text in marks and base != EULER and "T" not in self.bound:
            rest, is_t = plain(exponent[:-1]), exponent[-1].name == "T" and not exponent[-1].upright
            if is_t and self._is_number_t(base):
                return base ** self.whole(exponent)
            if rest in ("", "-", "-1", "-1/2", "1/2"):
                inside = base**-ONE if rest == "-" else self.power(base, exponent[:-1])
                return op("transpose", inside)
        return base ** self.whole(exponent) if exponent else base

    def _is_number_t(self, base: Term) -> bool:
        is_array = any(is_bold(x) or is_capital(x) or x in self._habits.arrays for x in keys(base))
        is_used = self._habits.has_number_t or "T" in self.table.declared
        return is_used and not (is_array or isinstance(base, Opaque))

    def atom(self, cursor: Cursor, enclosed: bool) -> Term:
        token, after = cursor.peek(), cursor.peek(1)
        if conditions.starts_indicator(cursor):
            return conditions.indicator(self, cursor)
        is_constant = token.text in _CONSTANTS and (token.kind == "name" or after.sign == "_")
        if is_constant and self._is_constant(cursor):
            return self._constant(cursor)
        is_d = token.name == "∂" or (token.name == "d" and self._habits.has_differentials)
        if is_d and may_follow_d(after):
            if cursor.take().name == "d" and self._habits.has_number_d and not token.upright:
                self.suspect(Refusal("this d may be a number", token.start, Cause.AMBIGUOUS))
            return calculus.differential(self.factor(cursor))
        if token.name == "∇":
            return calculus.nabla(self, cursor, cursor.take())
        if token.sign == r"\frac" and calculus.is_fraction(*map(unbraced, (after, cursor.peek(2)))):
            return calculus.fraction(
                self, cursor, cursor.take(), cursor.argument(), cursor.argument()
            )
        if token.sign == "∫":
            return calculus.integral(self, cursor, cursor.take())
        if token.kind == "environment" and token.text in GRIDS:
            return grids.environment(self, cursor.take())
        if token.kind == "group" and (found := self._group(cursor)) is not None:
            return found
        if token.kind != "name":
            return super().atom(cursor, enclosed)
        if token.name in _OPERATIONS or token.name in ("diag", "Diag"):
            return self._operation(cursor)
        return self._moment(cursor) or functions.elementary(self, cursor) or self._named(cursor)

    def _is_constant(self, cursor: Cursor) -> bool:
        """Unlike the `I` of `I(θ)` and of `I(X; Y)`, and the `1` of `1_A`."""
        ahead = Cursor(cursor.tokens[cursor.at + 1 : cursor.at + 8])
        below, group = ahead.scripts().below, ahead.peek()
        is_called = group.opener == "(" and (is_atom(group.items) or bool(arguments(group)[1]))
        is_other = cursor.peek().text in (
            *self.bound,
            *self.table.declared,
            *self._habits.functions,
        )
        return not (is_called or is_other or any(x.kind == "prose" for x in below))

    def _constant(self, cursor: Cursor) -> Term:
        kind = _CONSTANTS[cursor.take().text]
        below, above, primes = cursor.scripts()
        is_pair = len(below) == 2 and all(x.name for x in below) and kind != Form.IDENTITY
        sizes = [self.whole(x) for x in (pieces(below) if is_pair else split(below, "×,")) if x]
        if len(sizes) > 2 or (kind == Form.IDENTITY and len(set(sizes)) > 1):
            raise Refusal("this subscript is no size", below[0].start, Cause.MATRICES)
        found: Term = form(kind, *sizes[: 1 if kind == Form.IDENTITY else 2])
        return self.power(op("transpose", found) if primes else found, above)

    def _group(self, cursor: Cursor) -> Term | None:
        token = cursor.peek()
        items = token.items
        if token.opener == "‖":
            cursor.take()
            below, above, _ = cursor.scripts()
            if (which := plain(below)) not in ("", "2", "1", "F", "Frob", "fro"):
                raise Refusal(f"the norm ‖·‖_{which} is not read", token.start, Cause.MATRICES)
            inside = self.whole(items, token.end)
            plain_norm = form(Form.NORM if which in ("", "2") else Form.FROBENIUS, inside)
            return self.power(op("norm1", inside) if which == "1" else plain_norm, above)
        if token.opener == "⟨" and len(parts := split(items, ",")) == 2:
            cursor.take()
            return form(Form.INNER, *[self.whole(part, token.end) for part in parts])
        if token.opener == "⟨" and not has(items, "|∣,"):
            cursor.take()
            below, above, _ = cursor.scripts()
            if below and not plain(below).startswith("p("):
                raise Refusal("this mean is under another law", token.start, Cause.EXPECTATIONS)
            return self.power(moment("E", self.whole(items, token.end)), above)
        if token.opener in ("(", "[") and token.closed and has(items, ",;"):
            is_turned = cursor.peek(1).sign in ("^", "'")
            if token.opener == "(" and not is_turned:
                raise Refusal("this list may be a row or a column", token.start, Cause.MATRICES)
            return grids.grid(self, [split(row, ",") for row in split(items, ";")], cursor.take())
        if token.opener in ("(", "[") and token.closed and cursor.peek(1).sign == "_":
            return self.whole(cursor.take().items, token.end)
        return None

    def _operation(self, cursor: Cursor) -> Term:
        word = cursor.take()
        below, above, _ = cursor.scripts()
        if below:
            raise Refusal(
                f"{word.text} with this script cannot be read", word.start, Cause.MATRICES
            )
        group = cursor.peek()
        if group.opener in _BRACKETS or (group.opener == "{" and cursor.peek(1).sign != "^"):
            cells = split(cursor.take().items, ",")
            inside = (
                grids.listed(self, cells, group) if cells[1:] else self.whole(cells[0], group.end)
            )
        else:
            run = self.run(cursor)
            inside = self.reach(cursor, run, word, before_function(run))
        found = (
            op(_OPERATIONS[word.text], inside)
            if word.text in _OPERATIONS
            else form(Form.DIAG, inside)
        )
        return self.power(found, above)

    def _moment(self, cursor: Cursor) -> Term | None:
        token, start = cursor.peek(), cursor.at
        kind = kind_of(token)
        is_letter = len(token.name) == 1 and token.name not in "𝔼𝕍" and not token.upright
        inner = (h.name for h, after in heads(cursor.peek(1).items) if not after.opener)
        is_array = is_letter and (token.name in self._habits.arrays or token.name in inner)
        if kind not in ("E", "Var", "Cov") or (is_array and cursor.peek(1).opener != "["):
            return None
        head, group = cursor.head(), cursor.peek()
        if is_letter and group.opener not in _BRACKETS:
            cursor.at = start
            return None
        if head.below or head.power or head.label or group.opener not in _BRACKETS:
            raise Refusal(
                f"{head.name} is not a plain mean or covariance", token.start, Cause.EXPECTATIONS
            )
        inside, *known = around_bar(cursor.take().items)
        args = [self.whole(part, group.end) for part in split(inside, ",")]
        if len(args) > 1 + (kind == "Cov") or has(group.items, v.RELATIONS | {";"}):
            raise Refusal(f"this {token.text} cannot be read", token.start, Cause.EXPECTATIONS)
        given = [self.whole(part, group.end) for parts in known for part in split(parts, ",")]
        found: Moment = moment(kind if kind == "E" or args[1:] else "Var", *args, given=given)
        return found

    def _named(self, cursor: Cursor) -> Term:
        head = self._head(cursor)
        if head.base in v.WORDS or head.base in "ℝℕℤ∂" or (head.base == "d" and head.token.upright):
            raise Refusal(f"{head.name} cannot be read here", head.token.start)
        group = cursor.peek()
        if group.opener in ("(", "[") and (called := self._call(cursor, head)) is not None:
            return called
        is_turned = head.primes == 1 and "'" in self._habits.marks
        term = self._value(
            replace(head, power=(), primes=0 if is_turned else head.primes), bool(head.power)
        )
        return self.power(op("transpose", term) if is_turned else term, head.power)

    def _head(self, cursor: Cursor) -> Head:
        """In `x^{(i)T}`, the bracket belongs to the name."""
        head = read_head(cursor, merge_prefix=not self.table.is_value("Δ"))
        power = head.power
        if len(power) == 2 and plain(power).isdigit() and is_capital(head.name):  # the block Σ^{12}
            return replace(head, label=power, power=())
        if power and power[0].opener == "(" and head.base != "e":
            is_time = (
                len(power) == 1 and has(power[0].items, "+-") and plain(power[0].items[-1:]) == "1"
            )
            if is_time or power[-1].text in ("⊤", "T"):
                return replace(head, label=power[:1], power=power[1:])
        return head

    def _value(self, head: Head, is_raised: bool) -> Term:
        name = head.name
        if name in self.bound:
            return Symbol(name)
        if (
            name == "e"
            and is_raised
            and name not in self._habits.arrays
            and not self.table.is_value(name)
        ):
            return EULER
        if name == "π" and not self.table.is_value(name):
            return PI
        scripts = {x.name for x in descend([*head.below, *head.label])}
        varies = any(
            x in self.bound or x in INDICES or x in self.table.usage.ranges for x in scripts
        )
        found = calls.member(self, head) if varies or self._has_dots else None
        if self.table.value_of(name) or (found and family_key(found[0]) in self.table.definitions):
            return calls.value(self, head)
        if found:
            return Indexed(found[0], tuple(found[1]))
        if varies and not scripts.isdisjoint(self.bound):
            raise Refusal(f"it is not said how {name} varies", head.token.start, Cause.MISSING)
        return Symbol(name)

    def _call(self, cursor: Cursor, head: Head) -> Term | None:
        group, habits = cursor.peek(), self._habits
        parts, separators = arguments(group)
        name, is_array = head.name, head.name in habits.arrays or is_bold(head.name)
        law = ARRAY_LAWS.get(head.letters)
        if (
            law
            and separators[:1] in (";", "|")
            and len(parts) == len(law.shapes)
            and not head.power
        ):
            cursor.take()
            return form(Form.LAW, Symbol(head.letters), *[self.whole(x, group.end) for x in parts])
        if "KL" in name and (divergence := laws.divergence(self, parts)) is not None:
            cursor.take()
            return self.power(divergence, head.power)
        is_function = name in habits.functions or bool(self.table.functions(name))
        is_free = not (is_array or self.table.is_value(name) or is_function)
        if (
            is_free
            and head.base == "σ"
            and habits.has_sigmoid
            and not (head.power or head.below or head.primes)
        ):
            inside = self.whole(cursor.take().items, group.end)
            return Named("σ(#1)", (inside,), 1 / (1 + exp(-inside)))
        is_special = separators or (name == "Γ" and name not in habits.arrays)
        if is_special and not is_function and (special := functions.special(self, head, group)):
            cursor.take()
            return special
        is_word = (head.token.upright and not is_capital(name)) or len(
            head.letters.rstrip("\u0302\u0303\u0304")
        ) > 1
        is_usual = is_free and (
            head.base in _FUNCTION_LETTERS
            or is_word
            or bool(head.primes and "'" not in habits.marks)
        )
        is_alone = (
            is_atom(group.items)
            and group.items[0].kind != "digit"
            and cursor.peek(1).sign not in ("^", "'")
        )
        is_raised = head.power and plain(head.power) != "2"
        if not (separators or ((is_function or is_usual or is_alone) and not is_raised)):
            if is_free and head.base in "σpqFLJ" and not (head.power or has(group.items, "+-")):
                self.suspect(Refusal(f"{name} may be a function", head.token.start, Cause.MISSING))
            return None
        cursor.take()
        if has(group.items, v.RELATIONS | {"…"}) or not all(parts):
            raise Refusal(
                f"{call_text(head, group)} has no formula", head.token.start, Cause.ABSTRACT
            )
        if self.table.functions(name) and (defined := self._directed(head, group)) is not None:
            return defined
        scripts = {x.name for x in descend([*head.below, *head.label])}
        if not scripts.isdisjoint(self.bound):
            raise Refusal(f"{name} has no definition", head.token.start, Cause.MISSING)
        return self.power(
            call(name, separators, [self.whole(x, group.end) for x in parts]), head.power
        )

    def _directed(self, head: Head, group: Token) -> Term | None:
        """A call of a function of numbers that a directive defines."""
        return calls.read_call(self, Cursor([group]), head)
