"""An expansion of an unknown smooth function, as one of a polynomial with unknown coefficients.

By Taylor's theorem the two are the same claim, if the degree is beyond what the remainder shows.
"""

import math
import re
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.page.outline import Block, last_sentences
from gpverify.reading.roles.table import undecorated
from gpverify.reading.steps.fallbacks.asymptotics.approaches import Approach, degree
from gpverify.reading.steps.fallbacks.restating import Sides
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all, unfold
from gpverify.syntax.terms import ZERO, Apply, Derivative, Node, Opaque, Symbol, Term
from gpverify.syntax.traversal import replace_parts

_MOST_DEGREE = 8
_SPECIAL_POINT = re.compile(r"maxim|minim|optim|mode\b|root|zero|vanish|stationary|fixed|critical")


def of_polynomials(sides: Sides, approach: Approach) -> Sides | None:
    """The sides, if each function is called near one point only. `f_k` is its k-th derivative."""
    h, terms = approach.variable, (unfold(sides.left), unfold(sides.right))
    top = _degree_needed(terms, h)
    if approach.to != ZERO or top is None or top > _MOST_DEGREE or sides.hidden:
        return None
    points: dict[str, set[Term]] = {}

    def written_out(node: Node) -> Node | None:
        if not (call := _call(node)):
            return None
        name, order, at = call
        parts = [-x if negated else x for x, negated in signed_summands(at)]
        steps = [x for x in parts if h in x.free]
        if any(degree(step, h) != 1 for step in steps) or any(map(_call, at.walk())):
            return node
        points.setdefault(name, set()).add(add_all([x for x in parts if x not in (*steps, ZERO)]))
        later = range(1, top - order + 1) if steps else ()
        rest = [
            Symbol(f"{name}_{order + k}") * add_all(steps) ** k / math.factorial(k) for k in later
        ]
        return add_all([Symbol(f"{name}_{order}"), *rest])

    left, right = (replace_parts(term, written_out) for term in terms)
    taken = terms[0].free | terms[1].free
    if any(len(at) > 1 or any(x.startswith(f"{f}_") for x in taken) for f, at in points.items()):
        return None
    note = f"for smooth {', '.join(points)}, with its derivatives as symbols; {sides.reading.note}"
    found = replace(sides, left=left, right=right, reading=replace(sides.reading, note=note))
    return found if points and found.are_formulas else None


def doubt(block: Block, sides: Sides) -> Unread:
    """The page may know more, such as a slope of 0 at the point or a differential equation."""
    words = last_sentences(block.before, 3) + block.after.partition(". ")[0]
    whole = unfold(sides.left - sides.right)
    calls = [call for part in whole.walk() if (call := _call(part))]
    # Its symbols are the point, the step and the factor of the remainder.
    is_alone = len({name for name, _, _ in calls}) == 1 and len(whole.free) <= 3
    orders = [order for _, order, _ in calls]
    has_slope = orders.count(1) > orders.count(2)  # each f'' has an f' inside
    is_plain = is_alone and any(orders)
    is_special = _SPECIAL_POINT.search(words) or any(x != undecorated(x) for x in whole.free)
    reason = "it does not hold of every smooth function"
    suspect = is_plain and (has_slope or not is_special)
    return Unread(Cause.MISSING, reason, ("trust ...",), suspect=suspect)


def _call(node: Node) -> tuple[str, int, Term] | None:
    """The name, the order of the derivative and the argument of `f(a)`, `f'(a)` and so on."""
    match node:
        case Opaque(name, (at,), True) if name.isalpha() and len(name) == 1:
            return name, 0, at
        case Derivative(var, body, at) if (inner := _call(body)) and inner[2] == var:
            return inner[0], inner[1] + 1, at
    return None


def _degree_needed(terms: tuple[Term, ...], h: str) -> int | None:
    """Past the highest power of h that is written, and those that divide, and the derivatives."""
    parts = [part for term in terms for part in term.walk()]
    divisors = [x.args[1] for x in parts if isinstance(x, Apply) and x.op == "div"]
    below = [degree(x, h) for x in divisors]
    if None in below or any(_call(part) and h in part.free for x in divisors for part in x.walk()):
        return None
    powers = [degree(x, h) or 0 for x in parts if isinstance(x, Apply | Symbol)]
    orders = [call[1] for part in parts if (call := _call(part)) and h in part.free]
    most = max(powers) + max([x or 0 for x in below], default=0) - min(0, *powers)
    return math.ceil(most) + max(orders, default=0) + 1
