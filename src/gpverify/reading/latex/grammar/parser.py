"""The grammar of terms, by precedence: sums, products, postfix operators, atoms.

Constructs with a grammar of their own are dispatched on their first token.
"""

from collections.abc import Callable, Iterable
from itertools import dropwhile

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import (
    calls,
    chance,
    conditions,
    ellipsis,
    functions,
    numerals,
)
from gpverify.reading.latex.grammar.binders import (
    big_operators,
    derivatives,
    evaluations,
    extrema,
    integrals,
    limits,
    scripts,
)
from gpverify.reading.latex.grammar.parse_state import Factor, Parser
from gpverify.reading.latex.grammar.unknown import operands
from gpverify.reading.latex.lexing import refusal as r
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split
from gpverify.reading.latex.symbols.usage import is_transpose
from gpverify.syntax.operators import OPERATORS, binomial, factorial, sqrt
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import EULER, OO, PI, Indicator, Number, Term

_OPEN_ENDED = frozenset(["∑", "∏", "∫"])
_STARTS = _OPEN_ENDED | {r"\frac", r"\binom", r"\sqrt", "∞", "∂", "∇", r"\iint", v.PRESCRIPT}
_ENCLOSURES = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_LATTICE = {"∧": "min", "∨": "max"}
_FOREIGN = {
    **dict.fromkeys(["‖", "⊗", "⊤", "∇", r"\vdots", r"\ddots", r"\odot"], Cause.MATRICES),
    **dict.fromkeys(["∪", "∩", "∖", "∅", "∈", "⊂", r"\#"], Cause.SETS),
    "∣": Cause.ABSTRACT,
    "⟨": Cause.EXPECTATIONS,
    r"\iint": Cause.UNBOUNDED,
    r"\iiint": Cause.UNBOUNDED,
}


class PrecedenceParser(Parser):
    """The whole grammar. Each method reads one level of precedence, the loosest first."""

    def whole(self, tokens: Tokens, end: int = 0) -> Term:
        for sign in (r"\choose", r"\over"):
            if has(tokens, [sign]) and len(halves := split(tokens, [sign])) == 2:
                combine = self.choice if sign == r"\choose" else self.quotient
                return combine(halves[0], halves[1], tokens[0])
        for token in tokens:
            if token.fault:
                raise Refusal(token.fault, token.start, Cause.AMBIGUOUS)
            if token.doubt:
                self.suspect(Refusal(token.doubt, token.start, Cause.AMBIGUOUS))
        if any(token.name in v.MODULO for token in tokens):
            return numerals.remainder(self, tokens)
        cursor = Cursor(tokens, end)
        term = self.sum(cursor)
        if not cursor.done:
            raise _unexpected(cursor.peek())
        return term

    def sum(self, cursor: Cursor) -> Term:
        terms: list[Term | Token] = []
        starts: list[int] = []
        while not terms or cursor.peek().sign in ("+", "-"):
            starts.append(cursor.at)
            if cursor.peek(1).sign == "…" and terms:
                is_minus = cursor.take().sign == "-"
                is_turned = is_minus != ellipsis.is_negation(terms[-1])
                is_back = cursor.peek(1).sign == ("+" if is_minus else "-")  # 3 - … + 9
                is_stray = is_minus and not any(map(ellipsis.is_negation, terms[-2:]))
                if is_stray or (is_turned and is_back):
                    raise Refusal(
                        "the signs around this ellipsis do not agree", cursor.peek().start
                    )
                terms.append(cursor.take())
                continue
            terms.append(self.signed(cursor, self.lattice))
            if cursor.peek().sign == "|" and cursor.peek(1).sign in ("_", "^") and not cursor.bars:
                evaluations.evaluation_bar(self, cursor, terms, starts)
            if _omits_terms(cursor):  # a + b ⋯ + c
                if len(terms) < 2 or ellipsis.is_negation(terms[-1]) != (
                    cursor.peek(1).sign == "-"
                ):
                    raise Refusal("this ellipsis needs a sign before it", cursor.peek().start)
                starts.append(cursor.at)
                terms.append(cursor.take())
        return add_all(ellipsis.filled(self, terms, "add"))

    def signed(self, cursor: Cursor, read: Callable[[Cursor], Term]) -> Term:
        signs = []
        while cursor.peek().sign in ("+", "-"):
            signs.append(cursor.take())
        if len(signs) > r.MAX_NESTING:
            raise r.too_deep(signs[0].start)
        term = read(cursor)
        for sign in signs:
            term = -term if sign.text == "-" else term
        return term

    def lattice(self, cursor: Cursor) -> Term:
        """`a ∧ b` is the minimum and `a ∨ b` the maximum. Texts differ on how tightly they bind."""
        start, term = cursor.at, self.product(cursor)
        while (sign := cursor.peek()).sign in _LATTICE:
            cursor.take()
            term = OPERATORS[_LATTICE[sign.text]](term, self.product(cursor))
            self.measured(term, sign.start)
            if start or not cursor.done or len(cursor.tokens) > 3:
                message = f"the reach of {sign.text} is unclear: add brackets"
                self.suspect(Refusal(message, sign.start, Cause.AMBIGUOUS))
        return term

    def product(self, cursor: Cursor) -> Term:
        return self.fold(self.factors(cursor))

    def factors(self, cursor: Cursor, stops: Callable[[int], bool] | None = None) -> list[Factor]:
        found: list[Factor] = []
        while True:
            start, joint = cursor.at, cursor.peek().sign
            if not found or (joint not in v.TIMES and joint != "/"):
                joint = ""
                is_dotted = cursor.peek().sign == "…" and not _omits_terms(cursor)
                if found and not (_starts_factor(cursor) or is_dotted):
                    return found
            if found and stops and stops(1 if joint else 0):
                return found
            cursor.at += bool(joint)
            first = cursor.peek()
            if found and cursor.skip("…"):
                term: Term = OO  # a placeholder: `fold` looks at the token
            elif joint == "/":
                term = self.signed(cursor, self.denominator)
            elif found and not joint:
                term = self.adjacent(cursor, found)
            else:
                term = self.signed(cursor, self.factor)
            found.append(Factor(joint, term, start, first))

    def adjacent(self, cursor: Cursor, found: list[Factor]) -> Term:
        """A factor that follows another with no sign between them."""
        first, numeric = cursor.peek(), isinstance(found[-1].term, Number)
        if numeric and first.kind == "digit" and cursor.peek(-1).kind == "digit":
            raise Refusal("two numbers stand side by side", first.start)
        _check_digits_after(cursor, found[-1])
        touching = cursor.peek(-1).end == first.start and first.end == cursor.peek(1).start
        if numeric and touching and first.name in ("e", "E") and cursor.peek(2).kind == "digit":
            message = r"this may be a power of ten: write \times 10^{...}"
            if cursor.peek(1).sign in ("+", "-") and cursor.peek(1).end == cursor.peek(2).start:
                self.suspect(Refusal(message, first.start, Cause.AMBIGUOUS))
        digits = first.sign == r"\frac" and plain([cursor.peek(1), cursor.peek(2)])
        is_glyph = first.opener == "{" and first.end - first.start == 1  # ½
        is_fraction = digits and digits.replace("{", "").replace("}", "").isdigit()
        if numeric and (is_glyph or is_fraction):
            self.suspect(Refusal("this may be a mixed number", first.start, Cause.AMBIGUOUS))
        return self.factor(cursor)

    def fold(self, factors: Iterable[Factor]) -> Term:
        terms: list[Term | Token] = []
        for joint, term, _, first in factors:
            if joint == "/" and first.sign != "…":
                top = multiply_all(ellipsis.filled(self, terms, "mul"))
                terms = [self.measured(top / term, first.start)]
            else:
                terms.append(first if first.sign == "…" else term)
        return multiply_all(ellipsis.filled(self, terms, "mul"))

    def denominator(self, cursor: Cursor) -> Term:
        slash = cursor.peek(-1)
        over_number = cursor.peek(-2).kind == "digit" and cursor.peek(-3).sign not in ("^", "_")
        run = self.run(cursor)
        simple = over_number and isinstance(run[0].term, Number)
        return self.reach(cursor, run, slash, 1 if simple else before_function(run))

    def run(self, cursor: Cursor) -> list[Factor]:
        found: list[Factor] = []
        while not found or (_starts_factor(cursor) and not _open_ended(cursor)):
            start, first = cursor.at, cursor.peek()
            if found:
                _check_digits_after(cursor, found[-1])
            found.append(Factor("", self.factor(cursor, enclosed=True), start, first))
        return found

    def reach(
        self,
        cursor: Cursor,
        factors: list[Factor],
        operator: Token,
        likeliest: int,
        others: Iterable[int] | None = None,
    ) -> Term:
        counts = range(len(factors), 0, -1) if others is None else others
        options = list(dict.fromkeys([likeliest, *counts]))
        notes = [f"{operator.text} covers {n} factor{'s' * (n > 1)}" for n in options]
        count = options[self.choose(self.place(operator, "reach"), ["", *notes[1:]])]
        if count < len(factors):
            cursor.at = factors[count].start
        return self.fold(factors[:count])

    def factor(self, cursor: Cursor, enclosed: bool = False) -> Term:
        """An atom and its postfix operators. It is `enclosed` under a logarithm or a slash."""
        self.enter(cursor.peek())
        term = self.postfix(cursor, self.atom(cursor, enclosed))
        self.depth -= 1
        return term

    def postfix(self, cursor: Cursor, term: Term) -> Term:
        while (token := cursor.peek()).sign in ("^", "!", "%"):
            cursor.take()
            if token.text == "^":
                term = self.power(term, cursor.argument())
                if cursor.peek().sign == "^":
                    raise Refusal("a double superscript needs braces", cursor.peek().start)
            elif token.text == "%":
                after = cursor.peek()
                if after.kind == "digit" or (after.name and not isinstance(term, Number)):
                    message = r"% may mean a remainder here: write \bmod or \cdot"
                    raise Refusal(message, token.start, Cause.AMBIGUOUS)
                term = term / 100
            else:
                term = OPERATORS["factorial2"](term) if cursor.skip("!") else factorial(term)
            self.measured(term, token.start)
        return term

    def power(self, base: Term, exponent: Tokens) -> Term:
        if not exponent:
            return base
        known = "T" in self.bound or self.table.is_value("T") or "T" in self.table.usage.values
        if is_transpose(exponent) or (plain(exponent) == "T" and not known and base != EULER):
            raise Refusal("a transpose is matrix notation", exponent[0].start, Cause.MATRICES)
        return base ** self.whole(exponent)

    def atom(self, cursor: Cursor, enclosed: bool) -> Term:
        token = cursor.peek()
        scripts.check_operator(cursor)
        operands.bracket(self, cursor)
        if self.table.drawn:
            from gpverify.reading.latex.grammar.laws import quantities

            if (determined := quantities.read(self, cursor)) is not None:
                return determined
        if token.name in ("K", "KL", "D") and self.is_divergence(cursor):
            from gpverify.reading.latex.grammar.laws import divergences

            if (divergence := divergences.read(self, cursor)) is not None:
                return divergence
        if self.table.reads_densities or self.table.unknowns.functions:
            from gpverify.reading.latex.grammar.unknown import atoms

            if (unknown := atoms.read(self, cursor)) is not None:
                return unknown
        if derivative := derivatives.operator(self, cursor):
            return derivative
        if extrema.starts(cursor) and not self.table.is_value(token.name):
            return extrema.read(self, cursor)
        if conditions.starts_indicator(cursor):
            return conditions.indicator(self, cursor)
        decimals = cursor.peek(1).kind == "digit" and cursor.peek(1).start == token.end
        if token.kind == "digit" or (token.sign == "." and decimals):
            return numerals.number(self, cursor)
        if token.name == "lim":
            return limits.limit(self, cursor)
        if token.name in ("ln", "log") and self.is_log_normal(cursor):
            cursor.tokens[cursor.at : cursor.at + 2] = [token._replace(text="LogNormal")]
        if token.name == "π" and self.is_circle(cursor):
            cursor.take()
            return PI
        if self.table.reads_moments and (moment := chance.read(self, cursor)):
            return moment
        if token.kind == "name":
            return functions.elementary(self, cursor) or calls.named(self, cursor)
        cursor.take()
        if token.kind == "group":
            return self.group(cursor, token, enclosed)
        if token.kind == "environment" and token.text == "cases":
            return conditions.cases(self, token)
        return self.construct(cursor, token, enclosed)

    def construct(self, cursor: Cursor, token: Token, enclosed: bool) -> Term:
        """The atom that begins with the sign just taken."""
        match token.sign:
            case "∑" | "∏":
                return big_operators.read(self, cursor, token, enclosed)
            case "∫":
                return integrals.integral(self, cursor, token)
            case r"\frac":
                top, bottom = cursor.argument(), cursor.argument()
                derivative = derivatives.derivative(self, cursor, token, top, bottom)
                return derivative or self.quotient(top, bottom, token)
            case r"\binom":
                return self.choice(cursor.argument(), cursor.argument(), token)
            case v.PRESCRIPT if cursor.peek(1).name == "C" and cursor.peek(2).sign == "_":
                top = cursor.argument()
                cursor.at += 2
                return self.choice(top, cursor.argument(), token)
            case r"\sqrt" if cursor.peek().opener == "[":
                degree = self.whole(cursor.take().items, token.end)
                return OPERATORS["root"](self.whole(cursor.argument()), degree)
            case r"\sqrt" if token.end - token.start == 1 and cursor.peek().kind == "digit":
                return sqrt(numerals.number(self, cursor))  # √16
            case r"\sqrt":
                return sqrt(self.whole(cursor.argument()))
            case "∞":
                return OO
            case "|":
                cursor.bars += 1
                inside = self.sum(cursor)
                cursor.bars -= 1
                if not cursor.skip("|"):
                    raise Refusal("this bar is not closed", token.start, Cause.ABSTRACT)
                return abs(inside)
        raise _unexpected(token)

    def is_divergence(self, cursor: Cursor) -> bool:
        """Whether brackets with two calls and a bar between them may follow this name."""
        groups = [cursor.peek(ahead).items for ahead in range(1, 4)]
        return any(has(x, "‖|∣") and sum(t.opener == "(" for t in x) == 2 for x in groups)

    def is_circle(self, cursor: Cursor) -> bool:
        """On a page that has a variable `π`, `2π` is still likely to be the constant."""
        is_double = cursor.at and cursor.peek(-1).text == "2" and cursor.peek(-2).sign != "^"
        if not is_double or "π" not in self.table.variables or cursor.peek(1).sign == "_":
            return False
        return not self.choose("2π", ["", "the π of 2π is the variable"])

    def is_log_normal(self, cursor: Cursor) -> bool:
        """`ln N(x; μ, σ²)` is a logarithm, or in some texts the log-normal density."""
        is_density = cursor.peek(1).name in ("N", "𝒩") and has(cursor.peek(2).items, ";∣|")
        return is_density and self.choose("ln N", ["", "ln N is the log-normal density"]) == 1

    def quotient(self, top: Tokens, bottom: Tokens, at: Token) -> Term:
        return self.whole(top, at.start) / self.whole(bottom, at.end)

    def choice(self, top: Tokens, bottom: Tokens, at: Token) -> Term:
        """A binomial or multinomial coefficient."""
        if len(bottom) == 1 and bottom[0].opener == "{":
            bottom = bottom[0].items
        total = self.whole(top, at.start)
        if has(bottom, ",…"):
            return ellipsis.multinomial(self, total, bottom)
        return binomial(total, self.whole(bottom, at.end))

    def group(self, cursor: Cursor, token: Token, enclosed: bool) -> Term:
        items = token.items
        if token.opener == "⟨":
            raise _unexpected(token)
        if not token.closed:
            raise Refusal(
                "the brackets do not match, or this is an interval", token.start, Cause.SETS
            )
        if token.opener == "[" and has(items, v.COMPARISONS):
            return Indicator(conditions.condition(self, items))
        if has(items, ",:"):
            cause = Cause.SETS if token.opener == r"\{" else Cause.MATRICES
            raise Refusal("a list stands where a number should", token.start, cause)
        if token.opener in "([" and (cursor.peek().sign, cursor.peek(1).sign) == ("_", "+"):
            cursor.at += 2
            return OPERATORS["max"](self.whole(items, token.end), 0)
        if evaluations.evaluated(cursor, token):
            return evaluations.evaluation(self, cursor, token)
        if token.opener == "{" and not enclosed and self.is_loose(cursor, token):
            cursor.at -= 1
            cursor.tokens[cursor.at : cursor.at + 1] = items
            return self.signed(cursor, self.factor)
        inside = self.whole(items, token.end)
        return OPERATORS[_ENCLOSURES[token.text]](inside) if token.text in _ENCLOSURES else inside

    def is_loose(self, cursor: Cursor, braces: Token) -> bool:
        """Braces do not show, so `{a+b}c` reads as `a+bc`. Its author may still mean a group."""
        if not has(braces.items[1:], "+-") or has(braces.items, [r"\choose", r"\over"]):
            return False
        alone = cursor.peek(-2).sign in ("+", "=") or cursor.at == 1
        if alone and (cursor.done or cursor.peek().sign in ("+", "-")):
            return False
        return self.choose(self.place(braces), ["", "the braces are taken as brackets"]) == 0


def _starts_factor(cursor: Cursor) -> bool:
    token = cursor.peek()
    if token.apart:
        return False
    if token.sign == "|":
        return not cursor.bars and cursor.peek(1).sign not in ("_", "^")
    is_decimal = _is_bare_decimal(cursor) and cursor.peek(-1).kind == "group"
    return token.kind != "sign" or token.text in _STARTS or is_decimal


def _omits_terms(cursor: Cursor) -> bool:
    """Whether an ellipsis stands here that leaves out terms of a sum, and not factors."""
    return cursor.peek().sign == "…" and cursor.peek(1).sign in ("+", "-")


def _is_bare_decimal(cursor: Cursor) -> bool:
    """Whether a number such as `.5` starts here, with a space or nothing before it."""
    point, digit = cursor.peek(), cursor.peek(1)
    is_apart = not cursor.at or cursor.peek(-1).end < point.start
    return point.sign == "." and is_apart and digit.kind == "digit" and digit.start == point.end


def _check_digits_after(cursor: Cursor, before: Factor) -> None:
    """Refuse digits that touch a letter as in `x1`, `b0^2` and `1e3`, but not as in `n2^{n-1}`."""
    letter, digit = before.first, cursor.peek()
    is_bare = letter.name and cursor.at == before.start + bool(before.joint) + 1
    if not (is_bare and digit.kind == "digit" and letter.end == digit.start):
        return
    after = Cursor(list(dropwhile(lambda x: x.kind == "digit", cursor.tokens[cursor.at :][:12])))
    is_raised = after.peek().sign == "^" and any(x.name for x in descend([after.peek(1)]))
    if not (is_raised or after.peek().sign == "_" or conditions.starts_indicator(cursor)):
        message = r"this digit may be part of a name or a number: write x_1, \cdot or 10^{...}"
        raise Refusal(message, digit.start, Cause.AMBIGUOUS)


def _open_ended(cursor: Cursor) -> bool:
    token = cursor.peek()
    return token.sign in _OPEN_ENDED or token.name == "lim" or token.name in v.PREFIX_FUNCTIONS


def before_function(run: list[Factor]) -> int:
    """How many factors of a run come before a function that is not its first."""
    called = [n for n, factor in enumerate(run) if n and factor.first.name in v.WORDS]
    return called[0] if called else len(run)


def _unexpected(token: Token) -> Refusal:
    if token.kind == "environment":
        return Refusal(
            f"the {token.text} environment is matrix notation", token.start, Cause.MATRICES
        )
    if not token.text:
        return Refusal("the formula ends where a term should follow", token.start)
    if token.kind == "prose":
        return Refusal(f"the words “{token.text[:40]}” stand in the formula", token.start)
    if token.sign.startswith(("`", r"\Sexpr")) and len(token.sign) > 1:
        message = f"the value of {token.text[:40]} is known only when the page is built"
        return Refusal(message, token.start, Cause.MISSING)
    if token.sign in ("±", "∓"):
        message = f"{token.text} may mean either sign, both, or a margin of error"
        return Refusal(message, token.start, Cause.AMBIGUOUS)
    if token.apart and token.kind != "sign" and token.text not in _FOREIGN:
        return Refusal(f"a wide space sets {plain([token])[:40]} apart", token.start)
    cause = _FOREIGN.get(token.text, Cause.UNKNOWN)
    return Refusal(f"{token.text[:40]} cannot be read here", token.start, cause)
