"""Terms and conditions as readable text or LaTeX, with only the brackets their structure needs."""

import re
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from gpverify.syntax import terms as t
from gpverify.syntax.arrays import notation
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.chance.density_notation import written
from gpverify.syntax.chance.laws import HasLaw, written_law
from gpverify.syntax.names import SIGNS, SLOT, latex_to_text, name_to_latex, tidy, with_script
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.variants import BinderTerm, unhandled, variant


def to_text(node: t.Node) -> str:
    """One line of Unicode, such as `λ^n·exp(-λ)/n!`."""
    return _Text().show(node).text


def to_latex(node: t.Node) -> str:
    """LaTeX math, which the reader of documents takes back to the same term."""
    return _Latex().show(node).text


def relation_sign(op: str) -> tuple[str, str]:
    """A relation such as `<=` or `∝`, as text and as LaTeX."""
    char = _COMPARISONS.get(op, op)
    return char, _SIGN_COMMANDS.get(char, char)


class _Level(IntEnum):
    """How tightly a printed formula holds together."""

    OR = 0
    AND = 1
    RELATION = 2
    SUM = 3
    NEGATION = 4
    OPERATOR = 5  # reaches over the factors to its right, like ∑
    PRODUCT = 6
    FRACTION = 7
    POWER = 8
    ATOM = 9


class _Shown(NamedTuple):
    text: str
    level: _Level = _Level.ATOM


_COMPARISONS = {"!=": "≠", "<=": "≤", ">=": "≥"}
_SIGN_COMMANDS = {char: f"\\{command}" for command, char in SIGNS.items()}
# Text and LaTeX of the operators whose arguments are enclosed by their notation.
_LAYOUTS = {
    "sqrt": ("√(#1)", r"\sqrt{#1}"),
    "root": ("root(#1, #2)", r"\sqrt[{#2}]{#1}"),
    "abs": ("|#1|", r"\left|#1\right|"),
    "floor": ("⌊#1⌋", r"\left\lfloor #1\right\rfloor"),
    "ceil": ("⌈#1⌉", r"\left\lceil #1\right\rceil"),
    "logb": ("log_{#2}(#1)", r"\log_{#2}\left(#1\right)"),
    "rgamma": ("(1/Γ(#1))", r"\frac{1}{\Gamma\left(#1\right)}"),
    "binomial": ("C(#1, #2)", r"\binom{#1}{#2}"),
    "polygamma": ("ψ^(#1)(#2)", r"\psi^{(#1)}\left(#2\right)"),
    "betainc": ("B(#1; #2, #3)", r"\mathrm{B}\left(#1; #2, #3\right)"),
    "besseli": ("I_{#1}(#2)", r"I_{#1}\left(#2\right)"),
    "besselk": ("K_{#1}(#2)", r"K_{#1}\left(#2\right)"),
}


def _fill(template: str, parts: list[str]) -> str:
    def part(match: re.Match[str]) -> str:
        return parts[int(match[1]) - 1] if int(match[1]) <= len(parts) else ""

    return re.sub(r"#([1-9])", part, template)


def _number(number: t.Number) -> t.Term | str:
    """The digits of a number, or the term that shows a negative one or a fraction."""
    value, places = number.value, number.places
    if value < 0:
        return -t.Number(-value, places)
    if places and (scaled := value * 10**places).denominator == 1:
        digits = _digits(scaled.numerator).zfill(places + 1)
        return f"{digits[:-places]}.{digits[-places:]}"
    if value.denominator == 1:
        return _digits(value.numerator)
    return t.as_term(value.numerator) / value.denominator


def _is_negated_atom(term: t.Term) -> bool:
    match term:
        case t.Number(value):
            return value < 0
        case t.Apply("neg", (t.Symbol() | t.Indexed() | t.Number(),)):
            return True
    return False


def _digits(whole: int) -> str:
    return format(Decimal(whole), "f")  # str() refuses long integers


class _Text:
    """Prints text. The layout is shared with LaTeX, which overrides the pieces."""

    signs_lead = True  # (-a)·b may be shown as -a·b

    def sign(self, char: str) -> str:
        return char

    def name(self, name: str) -> str:
        return name

    def label(self, latex: str) -> str:
        return latex_to_text(latex)

    def pick(self, text: str, latex: str) -> str:
        return text

    def bracket(self, text: str) -> str:
        return f"({text})"

    def script(self, sign: str, text: str) -> str:
        return with_script("", sign, text)

    def exponent(self, term: t.Term) -> str:
        shown = self.show(term)
        bare = shown.level == _Level.ATOM and "_" not in shown.text
        return "^" + (shown.text if bare else self.bracket(shown.text))

    def quotient(self, top: t.Term, bottom: t.Term) -> _Shown:
        text = f"{self.at(top, _Level.PRODUCT)}/{self.at(bottom, _Level.POWER)}"
        return _Shown(text, _Level.PRODUCT)

    def times(self, left: str, right: str) -> str:
        return "·"

    def at(self, node: t.Node, level: _Level) -> str:
        shown = self.show(node)
        return shown.text if shown.level >= level else self.bracket(shown.text)

    def text(self, node: t.Node) -> str:
        return self.show(node).text

    def each(self, nodes: Iterable[t.Node]) -> list[str]:
        return [self.show(node).text for node in nodes]

    def call(self, name: str, args: Iterable[t.Node]) -> _Shown:
        return _Shown(name + self.bracket(", ".join(self.each(args))))

    def show(self, node: t.Node) -> _Shown:
        match node := variant(node):
            case t.Number():
                digits = _number(node)
                return _Shown(digits) if isinstance(digits, str) else self.show(digits)
            case t.Symbol(name):
                return _Shown(self.name(name), _Level.POWER if "^" in name else _Level.ATOM)
            case t.RandomSymbol(name, ()) | t.ArraySymbol(name, indices=()):
                return self.show(t.Symbol(name))
            case t.Indexed() | t.RandomSymbol() | t.ArraySymbol():
                return self.indexed(node.name, node.indices)
            case t.Apply(op, args):
                return self.apply(op, args)
            case t.Opaque(name, args):
                return self.call(self.name(name), args)
            case t.Named(label, args):
                loose = re.search(r"\^(\{[^{}]*\}|.)$", label)
                text = _fill(self.label(label), self.each(args))
                return _Shown(text, _Level.POWER if loose else _Level.ATOM)
            case t.Piecewise(values, guards):
                return self.cases(values, guards)
            case t.Indicator(condition):
                template = self.pick("𝟙[#1]", r"\mathbb{1}\left[#1\right]")
                return _Shown(_fill(template, self.each([condition])))
            case t.Moment():
                return self.moment(node)
            case d.Total():
                text = _fill(
                    written(node, self.text, self.pick), [self.at(node.body, _Level.OPERATOR)]
                )
                return _Shown(text, _Level.OPERATOR)
            case d.Density() | d.Information() | d.Members():
                return _Shown(written(node, self.text, self.pick))
            case ArrayOp():
                return self.array(node)
            case t.Condition():
                said = notation.condition(node, self.text, self.pick)
                return _Shown(said, _Level.RELATION) if said else self.condition(node)
            case t.Sum() | t.Product() | t.Integral() | t.Limit() | t.Derivative():
                return self.binder(node)
            case _:
                unhandled(node)

    def array(self, node: ArrayOp) -> _Shown:
        if node.op == "blocks":
            return _Shown(notation.grid(node, self.text, self.pick))

        def part(match: re.Match[str]) -> str:
            arg = node.args[int(match[2]) - 1]
            return self.text(arg) if match[1] == "#" else self.base(arg)

        text = re.sub("([#@])([1-3])", part, notation.layout(node, self.pick))
        return _Shown(text, _Level.POWER if node.op in notation.RAISED else _Level.ATOM)

    def moment(self, node: t.Moment) -> _Shown:
        inside = [
            self.event(arg.condition, _Level.OR)
            if node.kind == "P" and isinstance(arg, t.Indicator)
            else self.show(arg).text
            for arg in node.args
        ]
        known = self.each(node.given)
        known += [] if node.event == t.TRUE else [self.event(node.event, _Level.OR)]
        text = self.pick(" | ", r" \mid ").join(filter(None, map(", ".join, [inside, known])))
        name = self.pick(node.kind, rf"\mathrm{{{node.kind}}}")
        return _Shown(f"{name}[{text}]" if node.kind == "E" else name + self.bracket(text))

    def event(self, event: t.Condition, level: _Level) -> str:
        """A condition in the notation of sets, with `A` for "the indicator A is not 0"."""
        match event:
            case t.Compare(
                t.Symbol() | t.Indexed() | t.RandomSymbol() as name, "!=", t.Number(0, 0)
            ):
                return self.show(name).text
            case t.Not(part):
                return self.event(part, _Level.ATOM) + self.pick("ᶜ", "^c")
            case t.And((_, *_) as parts) | t.Or((_, *_) as parts):
                signs = (" ∩ ", r" \cap ") if isinstance(event, t.And) else (" ∪ ", r" \cup ")
                text = self.pick(*signs).join(self.event(part, _Level.ATOM) for part in parts)
            case _:
                text = self.show(event).text
        return text if level == _Level.OR else self.bracket(text)

    def indexed(self, name: str, indices: tuple[t.Term, ...]) -> _Shown:
        stem, _, upper = name.partition("^")
        base, _, lower = stem.partition("_")
        lower, upper = lower.strip("{}"), upper.strip("{}")
        parts = iter(self.each(indices))

        def filled(script: str) -> list[str]:
            pieces = filter(None, re.split(f"({SLOT})", script))
            return [next(parts, "") if piece == SLOT else self.name(piece) for piece in pieces]

        below, above = filled(lower), "".join(filled(upper))
        below += parts
        comma = "" if "(" in lower else ","
        text = self.name(base) + self.script("_", comma.join(below)) + self.script("^", above)
        return _Shown(text, _Level.POWER if above else _Level.ATOM)

    def apply(self, op: str, args: tuple[t.Term, ...]) -> _Shown:
        match op, args:
            case "add" | "mul", (only,):
                return self.show(only)
            case "add", (first, *rest):
                parts = [self.at(first, _Level.NEGATION)]
                for text in (self.at(term, _Level.NEGATION) for term in rest):
                    parts.append(f"- {text[1:]}" if text.startswith("-") else f"+ {text}")
                return _Shown(" ".join(parts), _Level.SUM)
            case "mul", (_, *_):
                return self.product(args)
            case "neg", (term,):
                return _Shown("-" + self.at(term, _Level.OPERATOR), _Level.NEGATION)
            case "div", (top, bottom):
                return self.quotient(top, bottom)
            case "pow", (base, exponent):
                return _Shown(self.base(base) + self.exponent(exponent), _Level.POWER)
            case "factorial" | "factorial2", (term,):
                return _Shown(self.base(term) + ("!" if op == "factorial" else "!!"), _Level.POWER)
        if op in _LAYOUTS:
            return _Shown(_fill(self.pick(*_LAYOUTS[op]), self.each(args)))
        name = self.label(OPERATORS[op].latex)
        return self.call(name, args) if args else _Shown(name)

    def base(self, term: t.Term) -> str:
        """What a power or factorial applies to. `ln(x)^2` would be ambiguous."""
        shown = self.show(term)
        prefix = isinstance(term, t.Apply) and re.fullmatch(r"logb?|a?(sin|cos|tan)h?", term.op)
        return self.bracket(shown.text) if prefix or shown.level < _Level.ATOM else shown.text

    def product(self, factors: tuple[t.Term, ...]) -> _Shown:
        parts: list[str] = []
        level, signed = _Level.PRODUCT, False
        for position, factor in enumerate(factors, 1):
            shown = self.show(factor)
            leads = position == 1 and isinstance(factor, t.Apply) and factor.op == "div"
            text = shown.text
            if (
                position == len(factors)
                and shown.level == _Level.OPERATOR
                and isinstance(factor, t.Binder)
            ):
                level = _Level.OPERATOR
            elif position == 1 and self.signs_lead and _is_negated_atom(factor):
                signed = True
            elif shown.level < _Level.FRACTION and not leads:
                text = self.bracket(text)
            parts += [self.times(parts[-1], text), text] if parts else [text]
        return _Shown("".join(parts), _Level.NEGATION if signed else level)

    def cases(self, values: tuple[t.Term, ...], guards: tuple[t.Condition, ...]) -> _Shown:
        when = self.pick("#1 if #2", r"#1 & \text{if } #2")
        otherwise = self.pick("#1 otherwise", r"#1 & \text{otherwise}")
        rows = [
            _fill(otherwise if guard == t.TRUE else when, self.each([value, guard]))
            for value, guard in zip(values, guards, strict=True)
        ]
        whole = self.pick("{#1}", r"\begin{cases} #1 \end{cases}")
        return _Shown(_fill(whole, [self.pick("; ", r" \\ ").join(rows)]))

    def binder(self, node: BinderTerm) -> _Shown:
        var, body = self.name(node.var.name), self.at(node.body, _Level.OPERATOR)
        match node:
            case t.Iterated(_, _, where, lower, upper):
                product = isinstance(node.body, t.Apply) and node.body.op == "mul"
                constant = product and node.var.name not in node.body.children[-1].free
                if constant and isinstance(node, t.Product):
                    body = self.at(node.body, _Level.FRACTION)  # or it might seem to end sooner
                start = f"{var}={self.show(lower).text}"
                start += "" if where == t.TRUE else f", {self.show(where).text}"
                head = self.sign("∑" if isinstance(node, t.Sum) else "∏")
                head += self.script("_", start) + self.script("^", self.show(upper).text)
            case t.Integral(_, _, lower, upper):
                head = self.sign("∫") + "".join(map(self.script, "_^", self.each([lower, upper])))
                body += self.pick(" d", r" \, \mathrm{d}") + var
            case t.Limit(_, _, to, side):
                mark = {"both": "", "above": self.pick("⁺", "^+"), "below": self.pick("⁻", "^-")}
                end = self.at(to, _Level.OR if side == "both" else _Level.ATOM) + mark[side]
                head = self.label(r"\lim") + self.script("_", var + self.pick("→", r" \to ") + end)
            case t.Derivative(_, _, at):
                if not isinstance(node.body, t.Binder):
                    body = self.at(node.body, _Level.FRACTION)
                head = _fill(self.pick("d/d#1", r"\frac{\mathrm{d}}{\mathrm{d}#1}"), [var])
                if at != node.var:
                    template = self.pick("(#1 #2)|_{#3=#4}", r"\left. #1 #2 \right|_{#3=#4}")
                    text = _fill(template, [head, body, var, self.show(at).text])
                    return _Shown(text, _Level.FRACTION)
        return _Shown(f"{head} {body}", _Level.OPERATOR)

    def condition(self, node: t.Condition) -> _Shown:
        match node := variant(node):
            case t.Compare(lhs, op, rhs):
                text = f" {self.sign(_COMPARISONS.get(op, op))} ".join(self.each([lhs, rhs]))
            case t.IsInteger(term):
                text = self.show(term).text + self.pick(" ∈ ℤ", r" \in \mathbb{Z}")
            case t.Not(t.IsInteger(term)):
                text = self.show(term).text + self.pick(" ∉ ℤ", r" \notin \mathbb{Z}")
            case t.Defined(term):
                text = self.show(term).text + self.pick(" is defined", r" \text{ is defined}")
            case HasLaw():
                text = written_law(node, lambda part: self.show(part).text, self.pick)
            case t.IsRandom(subject, kind):
                text = self.show(subject).text + self.pick(f" {kind}", rf" \text{{ {kind}}}")
            case t.Independent(left, right, given):
                one, other, known = (", ".join(self.each(side)) for side in (left, right, given))
                text = one + self.pick(" ⊥ ", r" \perp ") + other
                text += known and self.pick(" | ", r" \mid ") + known
            case t.Not(part):
                text = self.sign("¬") + self.bracket(self.show(part).text)
            case t.And(()) | t.Or(()):
                word = "true" if isinstance(node, t.And) else "false"
                text = self.pick(word, rf"\text{{{word}}}")
            case t.And(parts):
                joint = self.pick(" and ", r" \land ")
                return _Shown(joint.join(self.at(p, _Level.RELATION) for p in parts), _Level.AND)
            case t.Or(parts):
                joint = self.pick(" or ", r" \lor ")
                return _Shown(joint.join(self.at(p, _Level.AND) for p in parts), _Level.OR)
            case t.ForAll(var, body, lower, upper):
                template = self.pick(
                    "#1 for #2 = #3, …, #4", r"#1 \text{ for } #2 = #3, \ldots, #4"
                )
                if (lower, upper) == (-t.OO, t.OO):
                    template = self.pick("#1 for all #2", r"#1 \text{ for all } #2")
                return _Shown(_fill(template, self.each([body, var, lower, upper])), _Level.OR)
            case _:
                unhandled(node)
        return _Shown(text, _Level.RELATION)


class _Latex(_Text):
    signs_lead = False

    def sign(self, char: str) -> str:
        return _SIGN_COMMANDS.get(char, char)

    def name(self, name: str) -> str:
        return name_to_latex(name)

    def label(self, latex: str) -> str:
        return tidy(latex)

    def pick(self, text: str, latex: str) -> str:
        return latex

    def bracket(self, text: str) -> str:
        tall = re.search(r"\\(frac|binom|sum|prod|int|left|begin)", text)
        return rf"\left({text}\right)" if tall else f"({text})"

    def script(self, sign: str, text: str) -> str:
        return f"{sign}{{{text}}}" if text else ""

    def exponent(self, term: t.Term) -> str:
        return self.script("^", self.show(term).text)

    def quotient(self, top: t.Term, bottom: t.Term) -> _Shown:
        return _Shown(_fill(r"\frac{#1}{#2}", self.each([top, bottom])), _Level.FRACTION)

    def times(self, left: str, right: str) -> str:
        """A dot wherever bare juxtaposition could be a call, a longer number or a differential."""
        bracketed = right.startswith(("(", r"\left("))
        callable_ = not (left.isdigit() or left.endswith(")"))
        unclear = (
            right[0].isdigit()
            or (bracketed and (callable_ or not left.startswith(("(", r"\left(", *"0123456789"))))
            or left in ("d", r"\Delta")
            or (left.isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", right))
        )
        return r" \cdot " if unclear else " "
