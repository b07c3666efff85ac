"""Gives each relation its role, from its place, its words and what its names mean so far."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.evidence.histories import Quantities
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, has
from gpverify.reading.latex.lexing.vocabulary import ARITHMETIC
from gpverify.reading.latex.scope import definable
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, is_unknown_call, letters, subject
from gpverify.reading.page.outline import Block
from gpverify.reading.page.subjects import READ_OFF
from gpverify.reading.roles import customs, recording, runs, slopes
from gpverify.reading.roles.fixed import kernels, points, posteriors, recurrences, relatives, roots
from gpverify.reading.roles.links import Link, Links
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.table import Equation, Meaning, SectionTable, undecorated
from gpverify.reading.steps.differences import evaluates
from gpverify.reading.steps.readings import (
    Readings,
    RelationReader,
    WrittenRelation,
    unknown_functions,
)
from gpverify.syntax.names import ACCENTS, name_to_latex
from gpverify.syntax.queries import families, names, signed_summands
from gpverify.syntax.terms import Indexed, Named, Opaque, RandomSymbol, Sum, Symbol, Term

INEQUALITIES = ("!=", "<", "<=", ">", ">=")
_DEFINING_SIGNS = (":=", "=:", "≡")
_HYPOTHESIS = re.compile(r"[Hℋ]\}?_")  # as in `H_1: μ < 5`
_DEFINING_NOTE = re.compile(r"^(?!.*(?:ref|:)).*(?:def|△|Δ|triangle)")  # but not \eqref{eq:def}
_NO_SLOPE = re.compile(r"lim|max|min|sup|inf")
_MEANINGFUL = {Named, Opaque, RandomSymbol}  # what makes a relation with no symbol more than a sum
_ARRAYS_OR_MOMENTS = (Cause.MATRICES, Cause.EXPECTATIONS)


@dataclass(frozen=True)
class Classified:
    """A role. `meaning` stands in for its sides, and `row` is the equation that it solves."""

    rule: Rule
    meaning: Meaning | None = None
    row: Equation | None = None
    doubt: Unread | None = None


class Classifier:
    """Ask it about a page's links in order, and `record` each one's outcome."""

    def __init__(self, blocks: Sequence[Block], quantities: Quantities) -> None:
        self.links, self._quantities = Links(blocks), quantities
        self._tables: defaultdict[int, SectionTable] = defaultdict(SectionTable)
        self._last: Rule | None = None  # of the link before
        self._row: Equation | None = None  # what that link continued
        self._density: Span | None = None  # the `θ | y` of the chain that is going on
        self._is_plain = False  # that chain starts with p(θ | y) itself

    def table(self, link: Link) -> SectionTable:
        return self._tables[link.block.section]

    def classify(self, link: Link, relation: WrittenRelation, reader: RelationReader) -> Classified:
        op, formulas = link.sign.op, reader.formulas
        if kernel := kernels.meaning(link, self.table(link), formulas):
            return Classified(Rule.KERNEL, kernel)
        if op in ("~", "⊥"):
            return Classified(self._law(link))
        if op in ("∈", "∉", "⊂"):
            is_plain = "(" not in link.left.key and not link.is_consequence
            return Classified(Rule.CONDITION if is_plain else Rule.IDENTITY)
        if op == "←" and link.is_head and definable(link.left):
            return Classified(Rule.UPDATE)
        if op == "→" and not (link.is_imposed or len(link.left.tokens) == 1):
            return Classified(Rule.IDENTITY)  # a limit, where `n → ∞` only says which
        declared = reader.declared(relation) if link.block.formula.display else None
        if op in _DEFINING_SIGNS or (op == "=" and _DEFINING_NOTE.search(link.sign.note)):
            names_one = not declared or any(
                subject(side) in declared.one_sided_names for side in declared.sides
            )
            return Classified(Rule.DEFINING_SIGN if names_one else Rule.DECLARED)
        is_solved = (link.is_imposed and link.is_before_arrow and "solv" in link.words) or (
            link.after_arrow and self._last in (Rule.IMPOSED, Rule.ROW)
        )
        if (
            declared
            and not is_solved
            and any(names(s) or {*map(type, s.walk())} & _MEANINGFUL for s in declared.sides)
        ):
            return Classified(Rule.DECLARED)
        read = reader.inferred(relation)
        if link.is_head and link.is_imposed and _works_out_slope(link, read):
            return Classified(Rule.IDENTITY)
        if not read.readings and (bayes := posteriors.of_product(link, self.table(link), formulas)):
            return Classified(Rule.BAYES, bayes)
        if unrolled := recurrences.unrolled(link, self.table(link)):
            return Classified(Rule.UNROLLED, unrolled)
        if not link.is_head:
            return Classified(self._later(link, read, formulas))
        if self._row and read.readings and runs.is_branch(link, self.table(link)):
            return Classified(Rule.ROW, row=self._row)
        is_call = formulas.likeliest(link.left) is None and not read.readings
        if is_call and not (link.is_announced or self._quantities.earlier(link.chain)):
            is_call = not (definable(link.left) and _is_about_function(link, formulas))
        if customs.is_log_likelihood(link.left) and read.one_sided_names & {*customs.LIKELIHOODS}:
            # `ln L` is a name, where neither L nor an L(θ) has a formula.
            is_call = is_call or not self.table(link).latest(customs.LIKELIHOODS)
        if op not in INEQUALITIES and (is_call or formulas.is_name(link.left)):
            return self._named(link, relation, reader)
        return self._unnamed(link, read, formulas)

    def record(self, link: Link, found: Classified, read: Readings, formulas: Formulas) -> None:
        """Note what a link adds to its section. `read` is what was checked or supposed."""
        table, rule = self.table(link), found.rule
        self._last, self._row = rule, found.row
        if read.readings and link.sign.op in ("=", *INEQUALITIES):
            recording.note_equation(table, link, rule, found.row, read, formulas)
        recording.note_formula(table, link, rule, formulas)
        if link.is_head:
            self._density = kernels.subject_of(link.left)
            self._is_plain = kernels.density_of(link.left) is not None
        if self._density and link.sign.op in ("=", "∝") and rule != Rule.KERNEL:
            table.densities[self._density.key], table.last_density = link, (self._density, link)
            if self._is_plain:
                table.kernels[self._density.key] = link
        recording.note_number(table, link, rule)
        table.written |= letters(link.left, link.right) | names(*read.written)

    def record_ends(self, whole: Link, read: Readings) -> None:
        """After `a = b = c` in a run of rows, the next row goes on from `a = c`."""
        table = self.table(whole)
        first = next((e for e in table.equations if e.link.chain is whole.chain), None)
        if first and first.link.is_head and read.readings and (first.given or first.is_row):
            table.add_equation(replace(first, link=whole, read=read))

    def _law(self, link: Link) -> Rule:
        """`X ~ …` is the model, unless X is built from other variables or is a posterior."""
        is_built = has(link.left.tokens, ARITHMETIC | {"∑", r"\frac", r"\sqrt"})
        is_built = is_built or link.left.key[:1].isdigit() or customs.is_estimate(link.left)
        if link.left.key == READ_OFF or (link.index and self._density):
            return Rule.DERIVED_LAW
        if link.left.key.startswith(("P(", "Pr(")):
            return Rule.IDENTITY  # `P(A) ~ 0.3` says "about" or "proportional to"
        is_said = english.DERIVED_LAW.search(link.block.sentence)
        is_named = is_said or customs.is_given_data(link.left)
        follows = link.is_consequence or link.block.is_result or is_built or is_named
        is_derived = self.table(link).is_posterior(link.left) or follows
        return Rule.DERIVED_LAW if is_derived and not link.is_announced else Rule.FIRST_LAW

    def _unnamed(self, link: Link, read: Readings, formulas: Formulas) -> Classified:
        """The first link of a chain that does not start by giving a name a value."""
        if read.readings and not names(*read.written):
            return Classified(Rule.IDENTITY)
        if link.is_imposed or _is_in_system(link, read):
            return Classified(Rule.IMPOSED)
        row = runs.row_before(link, read, self.table(link)) if read.readings else None
        is_set = self._is_stationary(link, read) or (
            link.is_parallel and self._last in recording.GIVENS
        )
        if is_set and not (
            row and row.link.block is link.block and row.names == names(*read.written)
        ):
            return Classified(Rule.STATIONARY if "0" in _keys(link) else Rule.IMPOSED)
        if row:
            return Classified(Rule.ROW, row=row)
        is_plain = read.readings and not evaluates(*read.written)
        if (
            english.ZERO_SLOPE.search(link.words)
            and is_plain
            and self._last not in recording.GIVENS
        ):
            return Classified(Rule.STATIONARY)
        is_value = definable(link.left) and not formulas.is_name(link.left)  # of a function
        is_first_of_run = link.is_before_arrow and not link.after_arrow
        is_value &= not (is_first_of_run and link.left.key in link.right.key)
        is_value = is_value or runs.rearranges_definition(link, read)
        is_derived = is_value or (link.after_arrow and read.one_sided_names)
        if read.readings and not is_derived and runs.starts_run(link, read, self.links, formulas):
            return Classified(Rule.FIRST_ROW)
        if link.sign.op in INEQUALITIES:
            return Classified(self._inequality(link, read, formulas))
        if self._names_result(link, read, formulas):
            return Classified(Rule.NAMED_RESULT)
        is_constraint = read.readings and not read.used and _is_total(*read.written)
        is_worked = link.is_consequence or self.table(link).has_values(link)
        if is_constraint and link.is_last and not is_worked:
            return Classified(Rule.CONSTRAINT)
        return Classified(Rule.IDENTITY)

    def _inequality(self, link: Link, read: Readings, formulas: Formulas) -> Rule:
        """A bound on a name that has no meaning, such as `0 < p`, is a condition."""
        bounded = {subject(formulas.likeliest(side)) for side in (link.left, link.right)} - {None}
        is_labelled = link.chain.link == ":" and _HYPOTHESIS.search(link.block.formula.tex)
        is_hypothesis = is_labelled and not link.right.names
        is_free = is_hypothesis or not read.readings or bounded & read.one_sided_names
        is_derived = link.is_consequence or link.block.is_result
        is_short = len(link.chain.signs) <= 2
        return (
            Rule.CONDITION if bounded and is_free and is_short and not is_derived else Rule.IDENTITY
        )

    def _later(self, link: Link, read: Readings, formulas: Formulas) -> Rule:
        """A further link of a chain, which is a claim unless it names or imposes something."""
        if link.sign.op in INEQUALITIES:
            is_range = link.index and link.chain.signs[0].op in INEQUALITIES
            return Rule.CONDITION if is_range and self._last != Rule.IDENTITY else Rule.IDENTITY
        if link.sign.note.strip() == "!":
            return Rule.IMPOSED
        if link.is_last and link.right.key == "0" and read.one_sided_names:
            if self._is_stationary(link, read) or link.is_imposed:
                return Rule.STATIONARY
            if runs.starts_run(link, read, self.links, formulas):
                return Rule.FIRST_ROW
        if link.is_imposed and read.one_sided_names and formulas.is_name(link.left):
            return Rule.IMPOSED  # as in "let a = b = 1"
        is_new_call = not read.readings and read.unread and read.unread.cause == Cause.MISSING
        if is_new_call and definable(link.left) and formulas.likeliest(link.right) is not None:
            return Rule.FIRST_VALUE
        return Rule.NAMED_RESULT if self._names_result(link, read, formulas) else Rule.IDENTITY

    def _names_result(self, link: Link, read: Readings, formulas: Formulas) -> bool:
        """Whether the right side is a name that no relation of the section has held before."""
        name = subject(formulas.likeliest(link.right))
        is_new = name in read.one_sided_names and name not in self.table(link).written
        return link.sign.op == "=" and is_new

    def _is_stationary(self, link: Link, read: Readings) -> bool:
        is_total = _NO_SLOPE.match(link.chain.members[0].key) or any(
            has(side.tokens, "∫") for side in (link.left, link.right)
        )
        is_next = slopes.is_set_to_zero(link, self.table(link))
        says_so = is_next or english.VANISHING.search(link.words or link.block.sentence)
        is_open = not read.readings or bool(read.one_sided_names)
        is_first = not (link.after_arrow or self._last == Rule.STATIONARY) or link.is_parallel
        is_first = is_first or is_next
        return bool(says_so) and "0" in _keys(link) and is_open and is_first and not is_total

    def _named(self, link: Link, relation: WrittenRelation, reader: RelationReader) -> Classified:
        """`Q = …`, which is a definition unless Q has a meaning."""
        formulas, table = reader.formulas, self.table(link)
        if induction := recurrences.step(link, table):
            return Classified(Rule.CLOSED_FORM, induction)
        name = subject(formulas.likeliest(link.left))
        plain = reader.inferred(relation, definitions=False)
        if name and plain.readings and (row := runs.row_before(link, plain, table)):
            earlier = self._quantities.earlier(link.chain)[:1]
            is_solved = row.given or row.is_row
            since = [e for e in earlier if e.block.order >= row.link.block.order or not is_solved]
            since = [e for e in since if not _is_above(e.chain, row.link)]
            if all(e.chain is row.link.chain for e in since):
                return Classified(Rule.ROW, row=row)
        is_square = name and "^2" in link.left.key and link.is_before_arrow
        if is_square and plain.readings and not names(plain.written[1]):
            return Classified(Rule.FIRST_ROW)
        if name and plain.readings and name not in plain.one_sided_names:
            # Under `b = 2m + 1` in its display, `b = 3b - 4m` has to follow from that row.
            goes_on = any(e.block is link.block for e in self._quantities.earlier(link.chain))
            is_first = not goes_on and runs.starts_run(link, plain, self.links, formulas)
            if link.is_imposed or is_first:
                return Classified(Rule.IMPOSED if link.is_imposed else Rule.FIRST_ROW)
            if not any(isinstance(part, Indexed) for part in plain.written[0].walk()):
                return Classified(Rule.SELF_REFERENCE)
        if not name and self._is_stationary(link, plain):
            return Classified(Rule.STATIONARY)
        if rule := self._returning(link, relation, reader):
            return Classified(rule)
        if not link.is_announced and (found := self._by_custom(link, relation, reader)):
            return found
        return Classified(self._first_value(link, relation, reader))

    def _returning(
        self, link: Link, relation: WrittenRelation, reader: RelationReader
    ) -> Rule | None:
        """The rule for a quantity that has had a value in this section."""
        earlier = self._quantities.earlier(link.chain)
        if not earlier:
            return None
        if not definable(link.left):
            return Rule.RETURNING
        value = reader.formulas.likeliest(link.right)
        if value is None and link.right.key == earlier[0].value.key:
            return Rule.REPEATED
        is_case = any(
            c.conditions or c.link in ("or", "and") for c in (link.chain, earlier[0].chain)
        )
        if link.is_announced or (is_case and not link.is_consequence):
            return Rule.NEW_VALUE
        is_data = value is not None and not names(value) and len(link.chain.signs) == 1
        if is_data and not link.is_consequence and link.block.part != "proof":
            formula = replace(relation, left=earlier[0].value, besides=earlier[0].chain)
            read = reader.inferred(formula, distant=True)
            is_worked = read.readings and names(read.written[0]) and not names(*read.sides)
            is_result = customs.is_calculated(link, self.table(link))
            return Rule.RETURNING if is_worked or is_result else Rule.GIVEN_VALUE
        return Rule.RETURNING

    def _by_custom(
        self, link: Link, relation: WrittenRelation, reader: RelationReader
    ) -> Classified | None:
        """The rule for a name whose meaning comes from what else the section has defined."""
        formulas, table = reader.formulas, self.table(link)
        if link.sign.op in ("=", "∝") and (bayes := posteriors.meaning(link, table, formulas)):
            return Classified(Rule.BAYES, bayes)
        if link.sign.op == "=" and link.left.tokens and definable(link.left):
            if found := customs.meaning(link, table, formulas):
                return Classified(found[0], Meaning(found[1]))
            if related := relatives.meaning(link, table):
                return Classified(Rule.RELATED_FUNCTION, related)
            if slope := slopes.at_estimate(link, table, formulas):
                read = reader.inferred(replace(relation, left=slope.left, right=span("0")))
                if read.readings:
                    row = Equation(slope.sources[0], read, given=True)
                    return Classified(Rule.ESTIMATE, row=row, doubt=slope.doubt)
            if root := roots.meaning(link, table):
                return Classified(Rule.ROOT, root)
            if point := points.meaning(link, table, formulas):
                return Classified(Rule.POINT_OF_LAW, point)
            if member := recurrences.next_member(link, table):
                return Classified(Rule.NEXT_MEMBER, member)
        name = subject(formulas.likeliest(link.left))
        read = reader.inferred(relation)
        if name and read.readings and name in names(read.sides[1]) - names(read.written[1]):
            return Classified(Rule.INVERTED)
        parameter, lead = undecorated(name or ""), link.block.previous or link.block
        words = f"{link.block.heading} {lead.before} {link.block.before}"
        is_matched = read.readings and parameter in names(read.sides[1]) - names(read.written[1])
        is_other = english.OTHER_ESTIMATE.search(link.words) or ACCENTS["hat"] not in (name or "")
        if is_matched and not is_other and english.BY_MOMENTS.search(words):
            return Classified(Rule.INVERTED, Meaning(span(name_to_latex(parameter))))
        if link.sign.op == "=" and link.left.key.endswith("^2") and table.has_values(link):
            return Classified(Rule.IDENTITY)
        if any(
            used.name == name
            and not (used.is_case or used.block.is_result)
            and used.chain
            and used.block.order < link.block.order
            for used in read.used
        ):
            return Classified(Rule.IDENTITY)  # such as c², after a formula for c
        return None

    def _first_value(self, link: Link, relation: WrittenRelation, reader: RelationReader) -> Rule:
        """A first value is a definition, unless something shows that it was worked out."""
        explains = link.chain.link in ("where", "with", ":")
        is_result = link.block.is_result and not explains and not link.is_imposed
        formulas = reader.formulas
        left = formulas.parse(link.left).refusal
        right = reader.inferred(replace(relation, left=span("0"), op="="))
        is_plain = definable(link.left) or customs.is_log_likelihood(link.left)
        if (
            left
            and left.cause == Cause.AMBIGUOUS
            and formulas.scope.functions(link.left.tokens[0].name)
        ):
            return Rule.IDENTITY
        if (link.is_announced or customs.defines_information(link)) and not is_result:
            return (
                Rule.FIRST_VALUE if is_plain else Rule.IMPOSED if link.is_imposed else Rule.IDENTITY
            )
        is_moment = is_plain and left and left.cause == Cause.EXPECTATIONS and not is_result
        if is_moment and right.readings and customs.spells_out_moment(link, self.table(link)):
            return Rule.FIRST_VALUE
        if not is_plain or (left and left.cause in _ARRAYS_OR_MOMENTS):
            return Rule.IDENTITY
        variables = kernels.density_of(link.left)
        # Unknown functions may define a name, but between probabilities they state a rule.
        if not right.readings and (is_result or variables or not _is_formula(link, formulas)):
            return Rule.IDENTITY
        if is_result:
            return Rule.CONCLUSION
        table = self.table(link)
        if customs.is_about_law(link, table) or (variables and table.is_posterior(variables)):
            return Rule.DERIVED_LAW
        is_worked_out = link.is_consequence or customs.is_worked_out(link, table)
        is_named = link.left.key in table.ends and link.block.formula.display and link.right.names
        return Rule.RESULT if is_worked_out or is_named else Rule.FIRST_VALUE


def _is_above(chain: Chain, link: Link) -> bool:
    """Whether it is an earlier row of the link's display."""
    block = link.block
    return block.holds(chain) and block.position(chain) < block.position(link.chain)


def _works_out_slope(link: Link, read: Readings) -> bool:
    """In "set g'(x) = 2x - 4 = 0" only the last sign is imposed, if g has a formula."""
    is_set = not link.is_last and link.chain.members[-1].key == "0"
    is_set = is_set or slopes.is_called_for(link)
    return (
        is_set and slopes.is_slope(link.left) and bool(read.readings) and not read.one_sided_names
    )


def _is_in_system(link: Link, read: Readings) -> bool:
    """Whether it is one of several rows that the words call a system."""
    block = link.block
    is_open = read.readings and names(read.written[0]) != names(read.written[1])
    is_listed = len(block.chains) > 1 and "system" in block.sentence
    is_listed = is_listed or (link.is_parallel and "system" in link.words)
    is_row = is_listed and len(link.chain.signs) == 1 and not link.after_arrow
    return bool(is_open and is_row and not evaluates(*read.written))


def _is_about_function(link: Link, formulas: Formulas) -> bool:
    """Whether the left side is a formula in an unknown function, or that stands on both sides."""
    left, right = map(formulas.with_any_call.likeliest, (link.left, link.right))
    if left is None or not (own := unknown_functions(left)):
        return False
    return not is_unknown_call(left) or (right is not None and own <= unknown_functions(right))


def _is_formula(link: Link, formulas: Formulas) -> bool:
    """Whether the right side can be read, if calls are unknown numbers or a likelihood's terms."""
    if formulas.parse(link.right, abstract=True).variants:
        return True
    is_likelihood = link.left.tokens[0].name in (*customs.LIKELIHOODS, *customs.LOG_LIKELIHOODS)
    return is_likelihood and formulas.with_any_call.likeliest(link.right) is not None


def _keys(link: Link) -> tuple[str, str]:
    return link.left.key, link.right.key


def _is_total(left: Term, right: Term) -> bool:
    """Whether plain symbols or a family add up to a number or a name, as in `p + q = 1`."""
    parts = [part for part, _ in signed_summands(left)]
    plain = [part.body if isinstance(part, Sum) and families(part) else part for part in parts]
    is_sum = all(isinstance(part, Symbol | Indexed) for part in plain)
    is_simple = not names(right) or bool(subject(right))
    return is_sum and is_simple and len(set(plain)) == len(plain) and not names(left) & names(right)
