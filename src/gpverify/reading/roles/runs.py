"""Runs of rows in which an equation is solved: where one starts, and which rows carry it on."""

from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, subject
from gpverify.reading.roles.links import Link, Links
from gpverify.reading.roles.table import Equation, SectionTable, undecorated
from gpverify.reading.steps.differences import evaluates
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Term


def starts_run(link: Link, read: Readings, links: Links, formulas: Formulas) -> bool:
    """Whether the rows after a relation solve it, as `x = 3` does `2x + 1 = 7`."""
    unknowns = names(*read.written)
    # With the same symbols on both sides, as in (a + b)² = a² + b², it looks like an identity.
    is_open = bool(read.one_sided_names) or len(unknowns) == 1
    is_goal = english.TO_BE_SHOWN.search(link.words) or link.block.is_result
    worked = [evaluates(side) for side in read.written]
    if worked.count(True) == 1 and names(read.written[0]) & names(read.written[1]):
        return False  # a derivative or an integral, and its value
    seen = set(unknowns)
    for distance, later in enumerate(() if is_goal or not unknowns else links.following(link)):
        if later.after_arrow and not distance and is_open and not evaluates(*read.written):
            return True
        terms = [formulas.likeliest(side) for side in (later.left, later.right)]
        own = {undecorated(name) for term in terms if term is not None for name in names(term)}
        is_new = later.is_announced and not later.may_be_solution
        if None in terms or is_new or own.isdisjoint(seen):
            if later.block.formula.display:
                return False
        elif (_isolated(terms[0], terms[1]) or _isolated(terms[1], terms[0])) in unknowns:
            is_value = len(own) == 1 and len(unknowns) > 1
            is_cued = later.after_arrow if all(worked) else later.is_consequence
            follows = is_cued or later.block.formula.display
            if follows and not is_value and own <= seen:
                return is_open or later.after_arrow or later.block is link.block
        elif not distance and later.block is link.block and not later.is_parallel:
            is_like = own <= seen and not subject(terms[0])
            if read.one_sided_names and is_like and not evaluates(*read.written):
                return True
        elif not subject(terms[0]):
            seen |= own
    return False


def is_branch(link: Link, table: SectionTable) -> bool:
    """Whether "or" leads to other solutions of what the last row solved, and not to a rewording."""
    if link.chain.link == "or":
        return True
    last = table.equations[-1].link if table.equations else None
    is_like = last and (last.left.key == link.left.key or "either" in last.words)
    return bool(is_like) and link.block.before.strip(" ,") == "or"


def rearranges_definition(link: Link, read: Readings) -> bool:
    """Whether it has just the names of the row above, as `-y = x - 1` has under `y = 1 - x`."""
    above = link.block.chains[: link.block.position(link.chain)][-1:]
    own = names(*read.written)
    return any(d.chain in above and own == d.uses | {d.name} for d in read.used if d.uses)


def _isolated(left: Term | None, right: Term | None) -> str | None:
    """The unknown that a relation such as `p̂ = k/n` solves for."""
    name = subject(left)
    return undecorated(name) if name and right is not None and name not in names(right) else None


def row_before(link: Link, read: Readings, table: SectionTable) -> Equation | None:
    """The equation that a relation rearranges or solves, if there is one."""
    name = subject(read.written[0])
    equation = table.recent(link, [name] if name else names(*read.written))
    if equation is None or (link.is_imposed and not link.may_be_solution) or link.is_parallel:
        return None
    is_next = equation is table.equations[-1] and link.number - equation.link.number == 1
    if link.after_arrow:
        return equation if link.number - equation.link.number == 1 else None
    if equation.link.sign.op != "=" and not equation.link.block.formula.display:
        return None  # a condition in the prose, such as "let c > 0"
    if not name:
        is_finished = equation.is_row and subject(equation.read.written[0])
        if is_finished and not link.is_consequence and equation.link.block is not link.block:
            return None
        is_alike = equation.link.block is link.block or equation.names == names(*read.written)
        is_open = bool(read.one_sided_names) or (is_next and is_alike)
        is_near = link.is_consequence or (is_next and link.block.formula.display)
        return equation if is_open and is_near and not evaluates(*read.written) else None
    is_estimate = undecorated(name) != name
    is_solved = is_estimate or link.may_be_solution or link.is_equivalent
    is_case = english.SPECIAL.search(link.words) and not is_solved
    is_other = undecorated(name) in table.solved or english.OTHER_ESTIMATE.search(link.words)
    if (link.is_announced and not link.may_be_solution) or is_other or is_case:
        return None
    system = [e for e in table.equations if e.given and e.names <= equation.names]
    is_fixed = len(equation.names - table.solved - {undecorated(name)}) < max(len(system), 1)
    if not names(read.written[1]) and not is_fixed:
        return None  # a number for one of several symbols is data, as in "for a die, p = 1/6"
    is_shown = link.block.formula.display and (is_next or is_estimate)
    return equation if is_shown or link.is_consequence else None
