"""A variable with a few values, whose probabilities a page lists or sets out in a table."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction

from gpverify.claims.chance import probability
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, plain, split
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.syntax import terms as t
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.traversal import replace_parts

_MASS = re.compile(r"(?:[fpPℙ]|Pr)(?:_(?P<owner>[A-Z]))?[(\[](?:(?P<of>[A-Z])=)?(?P<at>\w)[)\]]")
_NUMBER = r"-?(?:\d{1,12}(?:\.\d{1,12}|/[1-9]\d{0,12})?|\.\d{1,12})"
# Cells that hold a number each, between the bars of Markdown or the & and \\ of a tabular.
_CELLS = re.compile(rf"(?:(?:[ |&\\:]|--+)*+(?<![:-]){_NUMBER}(?= ?(?:[|&\\]|$|\. )))+")
_NO_MASSES = re.compile(r"densit|conditional|frequenc|decimal|rounded|approximat")
_BESIDE = re.compile(r" ?[|&] ?\$")


def is_table(block: Block) -> bool:
    """Whether it is an array, or the `P(X = x)` that heads a row or column of a table of text."""
    tokens = block.members[0].tokens if block.members else ()
    is_array = len(tokens) == 1 and tokens[0].kind == "environment"
    is_in_text = tokens and _CELLS.match(block.after) and _heads_masses(block)
    return bool(is_array or is_in_text)


def plain_tables(blocks: Sequence[Block]) -> list[Block]:
    """The tables that are the one law of their variable, as far as the page shows."""
    runs: list[list[Block]] = [[]]  # with no relation between them, the words say which is meant
    for block in blocks:
        if is_table(block) or (_is_lone_mass(block) and _CELLS.match(block.after)):
            runs[-1].append(block)
        elif any(chain.signs for chain in block.chains) and runs[-1]:
            runs.append([])
    lone = [x for run in runs for x in run if len({*map(_heading, run)}) == len(run)]
    return [block for block in lone if is_table(block) and not _is_qualified(block)]


def _heading(table: Block) -> str:
    found = _MASS.search(table.members[0].key)
    return _variable(found) if found else str(table.order)


def _variable(mass: re.Match[str]) -> str:
    return mass["owner"] or mass["of"] or mass["at"].upper()


def _is_lone_mass(block: Block) -> bool:
    return len(block.members) == 1 and bool(_MASS.fullmatch(block.members[0].key))


def _is_qualified(table: Block) -> bool:
    """Whether the words call it something else, or the last variable that they name is another."""
    found = _MASS.search(table.members[0].key)
    if not found or _NO_MASSES.search(table.before[-300:]):
        return True
    earlier = table.previous
    earlier = earlier.previous if earlier and _heads_masses(table) else earlier
    named = earlier.members if earlier and earlier.display == table.display else []
    is_other = len(named) == 1 and named[0].key.isupper() and len(named[0].key) == 1
    return is_other and not (found["owner"] or found["of"]) and named[0].key != _variable(found)


def _heads_masses(block: Block) -> bool:
    beside = block.previous.members if block.previous else []
    return len(beside) == 1 and not block.formula.display and _is_lone_mass(block)


def masses(block: Block, formulas: Formulas) -> Iterator[tuple[t.Moment, t.Term]]:
    """Each `P(X = x)` with its value, from two rows or columns that are headed `x` and `f(x)`."""
    rows = _in_text(block) if _heads_masses(block) else _in_array(block.members[0])
    if len({len(row) for row in rows}) != 1:
        return
    for lines in (rows, list(map(list, zip(*rows, strict=True)))):
        found = _MASS.fullmatch(lines[1][0].key) if len(lines) == 2 else None
        if found and lines[0][0].key.lower() == found["at"].lower():
            variable = t.Symbol(_variable(found))
            for cells in list(zip(*lines, strict=True))[1:]:
                value, mass = (formulas.likeliest(x) if x.tokens else None for x in cells)
                if value is not None and mass is not None and not names(value, mass):
                    yield probability(variable.eq(value)), mass


def _in_array(table: Span) -> list[list[Span]]:
    rows = (row for row in split(table.tokens[0].items, ["\\\\"]) if plain(row))
    return [list(map(table.part, split(row, "&"))) for row in rows]


def _in_text(block: Block) -> list[list[Span]]:
    """The row of values and the row of masses, however the table is turned."""
    assert block.previous
    values, shares = _numbers(block.previous.after), _numbers(block.after)
    if _BESIDE.match(block.previous.after):
        values, shares = shares[::2], shares[1::2]
    if sum(map(Fraction, shares)) != 1:  # the cells may be those of other columns
        return []
    return [[block.previous.members[0], *map(span, values)], [block.members[0], *map(span, shares)]]


def _numbers(words: str) -> list[str]:
    cells = _CELLS.match(words)
    return re.findall(_NUMBER, cells[0]) if cells else []


def point_of(node: t.Moment) -> tuple[str, t.Term] | None:
    """The X and the 2 of `P(X = 2)`."""
    match node:
        case t.Moment("P", (t.Indicator(t.Compare(t.Symbol(name), "=", value)),), (), t.TRUE):
            return None if names(value) else (name, value)
    return None


def listed_mean(name: str, law: Mapping[t.Term, t.Term], quantity: t.Term) -> t.Term:
    """The variable must have no other values than these."""
    return add_all(substitute(quantity, {name: x}) * mass for x, mass in law.items())


def worked_out(node: t.Term, total: Callable[[t.Term], t.Term]) -> t.Term:
    """The term without its moments. `total` gives the plain mean of a quantity."""

    def mean(quantity: t.Term, event: t.Condition) -> t.Term:
        if event == t.TRUE:
            return total(quantity)
        return total(quantity * t.Indicator(event)) / total(t.Indicator(event))

    def covariance(pair: Sequence[t.Term], event: t.Condition) -> t.Term:
        return mean(pair[0] * pair[-1], event) - mean(pair[0], event) * mean(pair[-1], event)

    def value(part: t.Node) -> t.Node | None:
        if not isinstance(part, t.Moment):
            return None
        args, event = [replace_parts(x, value) for x in part.args], replace_parts(part.event, value)
        if part.kind in ("E", "P"):
            return mean(args[0], event)
        whole = covariance(args, event)
        if part.kind == "Corr":
            return whole / sqrt(covariance(args[:1], event) * covariance(args[1:], event))
        return sqrt(whole) if part.kind == "SD" else whole

    return replace_parts(node, value)
