"""The `assume` and `define` directives that are about arrays."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation import grammar
from gpverify.reading.arrays.notation.forms import Form, is_bold, key, keys
from gpverify.reading.arrays.notation.spelling import DEFINITE, Habits, has_notation
from gpverify.reading.arrays.premises import Definition, Fact, defined_name, definiteness
from gpverify.reading.arrays.survey import has_only_inner_products, memberships
from gpverify.reading.latex.grammar import chance
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, descend, has, split
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.outline import Block
from gpverify.reading.source.pieces import Directive
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import Shape, op
from gpverify.syntax.terms import Condition, Term

_RANDOM = re.compile(r"random|independen|\biid|\\sim\b|∼")


class Directed:
    """`names` are the letters that belong to these directives, and not to the scope of numbers."""

    def __init__(self, blocks: Sequence[Block], scope: Scope) -> None:
        self._blocks, self._scope = blocks, scope
        self._directives: list[Span] = []
        self.names: set[str] = set()
        self.tied: set[str] = set()  # these, and the numbers in conditions on arrays
        self.shapes: dict[str, Shape] = {}
        self.facts: list[Fact] = []
        self.definitions: dict[str, Definition] = {}
        self._letters: set[str] = set()

    def habits(self, page: Habits) -> Habits:
        if not self.names:
            return page
        functions = {name.removesuffix("()") for name in self.definitions if name.endswith("()")}
        return replace(
            page,
            letters=page.letters | self._letters,
            arrays=page.arrays | (self.names - functions),
            functions=page.functions | functions,
        )

    def owned(self, run: Sequence[Directive]) -> list[Directive]:
        """Those of a run that are about arrays. Its order does not matter."""
        formulas: dict[int, Span] = {}
        for place, directive in enumerate(run):
            try:
                formulas[place] = span(directive.argument)
            except Refusal:
                continue
        self._directives += formulas.values()
        found: set[int] = set()
        while new := [k for k, x in formulas.items() if k not in found and self._is_owned(x)]:
            found.update(new)
            for k in new:
                tokens = formulas[k].tokens
                self._letters |= {x.name for x in descend(tokens) if len(x.name) == 1}
                if run[k].verb == "define":
                    self.names.update(head.name for head, _ in [*heads(tokens)][:1])
                elif has(tokens, ["∈", *DEFINITE]):
                    self.names.update(
                        head.name for head, _ in heads(split(tokens, ["∈", *DEFINITE])[0])
                    )
        self.tied |= self.names
        return [run[k] for k in sorted(found)]

    def _is_owned(self, formula: Span) -> bool:
        """A bold letter with no other sign, as in `𝐱 > 0`, is declared a number."""
        bases = {name.partition("_i")[0] for name in self.names}
        written = {
            x
            for h, _ in heads(formula.tokens)
            for x in (h.name, *([h.base] if h.name[-1] in "ijkl}" else []))
        }
        if written & (self.names | bases):
            return True
        if any(len(word) > 2 and word.isupper() and {*word} & self.names for word in written):
            return True
        plain = formula.part(
            [x._replace(text="x") if x.name and is_bold(x.name) else x for x in formula.tokens]
        )
        return (
            has_notation(plain)
            and not has_only_inner_products(formula)
            and not formula.key.endswith(("ℝ^+", "ℝ^*", "ℝ^{+}"))
        )

    def obey(self, directive: Directive) -> None:
        """Raises a `Refusal` if it cannot be read."""
        formula = span(directive.argument)
        self._scope.observe(formula)
        if directive.verb == "define":
            sides = split(formula.tokens, ["=", ":=", "≡"])
            left = self._read(formula.part(sides[0])) if len(sides) == 2 and all(sides) else None
            if left is None or not (name := defined_name(left)):
                raise Refusal("a definition has the form name = formula", formula.start)
            self._read(value := formula.part(sides[1]))
            self.definitions[name] = Definition(left, value, None, None, formula.text)
        else:
            conditions = self.conditions(formula)
            self.facts += [Fact(condition, None, formula.text) for condition in conditions]
            self.tied |= {name for c in conditions for name in keys(c) - self._sizes(c)}

    def _sizes(self, condition: Condition) -> set[str]:
        """Dimensions stay numbers, although `rank(X) = p` says something of them."""
        sizes = {name for size in self.shapes.values() for x in size for name in x.free}
        return sizes.union(
            *[x.free for x in condition.walk() if getattr(x, "name", "") == Form.IDENTITY]
        )

    def _read(self, member: Span) -> Term:
        parsed = grammar.read(member, self._scope, self.habits(Habits()))
        if parsed.refusal:
            raise parsed.refusal
        return parsed.variants[0].term

    def _may_be_random(self, formula: Span) -> bool:
        """Whether the page gives any of its letters a moment or a law, or calls it random."""
        said = [(x, "") for x in self._directives]
        said += [
            (member, f"{b.sentence} {b.after.partition('. ')[0]} {b.formula.tex}")
            for b in self._blocks
            for member in b.members
        ]
        return any(
            not x.names.isdisjoint(chance.KINDS.keys() - self.names)
            or _RANDOM.search(words + x.text)
            for x, words in said
            if x.names & formula.names
        )

    def conditions(self, formula: Span) -> list[Condition]:
        tokens = formula.tokens

        def listed(part: Tokens) -> list[Term]:
            return [self._read(formula.part(item)) for item in split(part, ",") if item]

        if (declared := chance.declaration(tokens)) and declared[0] in ("random", "independent"):
            names = listed(tokens[:-1])
            pairs = [t.Independent((x,), tuple(names[k:])) for k, x in enumerate(names[:-1], 1)]
            if declared[0] == "random" or pairs:
                return [*map(t.IsRandom, names), *(pairs if declared[0] == "independent" else [])]
        if has(tokens, "⊥") and len(sides := [*map(listed, split(tokens, "⊥"))]) == 2:
            if not self._may_be_random(formula):
                return [(op("transpose", x) * y).eq(0) for x, y in product(*sides)]
            return [*map(t.IsRandom, sides[0] + sides[1]), t.Independent(*map(tuple, sides))]
        if found := definiteness(formula, self._read):
            return found
        members = split(tokens, v.RELATIONS)
        signs = [token.sign for token in tokens if token.sign in v.RELATIONS]
        if signs == ["∈"] and (shapes := [*memberships(*map(formula.part, members), self._read)]):  # type: ignore[call-arg, arg-type]
            self.shapes |= {key(name) or "": size for name, size in shapes}
            return []
        if not signs or any(sign not in v.COMPARISONS for sign in signs):
            raise Refusal(
                "this is no condition on arrays that can be read", formula.start, Cause.MATRICES
            )
        return [
            t.Compare(a, v.COMPARISONS[sign], b)  # type: ignore[arg-type]
            for sign, (left, right) in zip(signs, pairwise(members), strict=True)
            for a, b in product(listed(left), listed(right))
        ]
