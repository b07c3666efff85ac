"""What a relation adds to the table of its section, once it has a role."""

from gpverify.reading.latex.lexing.tokens import plain
from gpverify.reading.latex.scope import definable
from gpverify.reading.page.formulas import MOMENT, Formulas, letters, subject
from gpverify.reading.page.subjects import READ_OFF
from gpverify.reading.roles import slopes
from gpverify.reading.roles.fixed import kernels, recurrences, relatives
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.table import Equation, SectionTable, undecorated
from gpverify.reading.steps.differences import evaluates
from gpverify.reading.steps.readings import (
    Readings,
)
from gpverify.syntax.queries import names

GIVENS = (Rule.IMPOSED, Rule.FIRST_ROW, Rule.STATIONARY, Rule.CONSTRAINT, Rule.SUPPOSE_DIRECTIVE)


def note_equation(
    table: SectionTable,
    link: Link,
    rule: Rule,
    row: Equation | None,
    read: Readings,
    formulas: Formulas,
) -> None:
    """Keep a relation that later rows may rest on. `row` is the equation that it solves."""
    name = subject(formulas.likeliest(link.left)) if link.is_head else None
    if row and name and link.sign.op == "=" and name not in names(read.written[1]):
        table.solved.add(undecorated(name))
    if rule in GIVENS:
        table.start_afresh(names(*read.written))
    is_open = (read.one_sided_names and not evaluates(*read.written)) or link.is_before_arrow
    is_open = is_open and rule.role == "claim" and (link.sign.op == "=" or link.after_arrow)
    if rule in GIVENS or row or is_open:
        is_row = row and names(*read.sides) <= names(*row.read.sides)
        table.add_equation(Equation(link, read, rule in GIVENS, bool(is_row)))


def note_formula(table: SectionTable, link: Link, rule: Rule, formulas: Formulas) -> None:
    """Keep the law, function, derivative or recurrence that a relation gives."""
    if link.sign.op == "~" and link.left.key != READ_OFF:
        table.add_law(link.left, link.right)
        table.named_laws[link.left.key] = link
    elif link.is_head and link.sign.op in ("=", "∝", ":=") and definable(link.left):
        if (variables := kernels.density_of(link.left)) is not None:
            table.add_law(variables, link.right)
        if link.sign.op != "∝" and (call := relatives.called(link.left)) and call[1]:
            table.calls[call[0].name + plain(call[0].power)] = link
        if link.sign.op != "∝" and names(*formulas.listed(link.chain.members[-1])):
            table.functions[link.left.tokens[0].name] = link
    if link.index and link.is_last and link.sign.op == "=" and link.block.formula.display:
        table.ends.add(link.right.key)
    if link.is_head and link.sign.op == "=" and slopes.is_slope(link.left):
        table.slopes = [*table.slopes[-3:], link]
    if rule.role != "claim" and (sequence := recurrences.sequence_of(link)):
        table.recurrences[sequence] = link


def note_number(table: SectionTable, link: Link, rule: Rule) -> None:
    """Keep a left side that comes to a number, and note if that works out a moment."""
    if link.is_head and not letters(link.chain.members[-1]):
        table.valued.setdefault(link.left.key, link)
    if rule.role == "claim" and link.block.formula.display:
        is_datum = link.is_head and link.left.key[:1] in "Pℙ"
        is_worked = letters(link.right) <= {"e", "π"} and not is_datum
        table.has_worked |= bool(is_worked and MOMENT.match(link.chain.members[0].key))
