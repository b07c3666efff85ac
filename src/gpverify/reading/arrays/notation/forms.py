"""Terms as they are written, before it is known which letters are arrays.

Notation whose meaning depends on shapes, such as `I` and `‖x‖`, is an `Opaque` with a `Form` as its
name. So is a call, whose name is the function's followed by the signs between its arguments.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import lru_cache

from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, distinct_parts
from gpverify.syntax.names import ACCENTS, SLOT, family_key, font_of
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Indexed, Node, Opaque, Symbol, Term


class Form(StrEnum):
    IDENTITY = "#I"  # (), or (n)
    ONES = "#1"  # (), (n) or (rows, columns)
    ZEROS = "#0"
    NORM = "#norm"  # (x): Euclidean, and not sure of a matrix
    FROBENIUS = "#frobenius"
    DIAG = "#diag"
    DOT = "#dot"  # (b) in `a · b`
    INNER = "#inner"
    PAIRING = "#pairing"  # (g, y): the inner product, with g in the layout of a derivative by y
    ENTRY = "#entry"  # (x, i) or (A, i, j)
    GRID = "#grid"  # (number of columns, the cells)
    COLUMN = "#column"  # (∑ᵢ f(i)) for the cells f(1), …, f(n), one above the other
    ROW = "#row"
    NABLA = "#nabla"  # (f, x, at), or (f) where the variable is not written
    PARTIAL = "#partial"  # (f, x, at), in the page's layout
    CHANGE = "#change"  # (x): the differential dx
    INTEGRAL = "#integral"  # (f, x), and the length of x if that is written
    LAW = "#law"  # (the name as a symbol, the point, the parameters)


BINDERS = (Form.NABLA, Form.PARTIAL, Form.CHANGE, Form.INTEGRAL)
_MARKS = re.compile(f"[{''.join(ACCENTS.values())}]")
UNSCRIPTED = str.maketrans("_^", "ˍˆ")  # or the name of a family would seem to have scripts
INDICES = frozenset("ijkl")


def form(name: Form, *args: Term) -> Opaque:
    return Opaque(name, args)


def is_call(node: Node) -> bool:
    return isinstance(node, Opaque) and not node.name.startswith("#")


def is_zero(node: Node) -> bool:
    return node in (t.ZERO, form(Form.ZEROS))


def is_call_key(name: str) -> bool:
    """Unlike that of `x^{(i)}`."""
    return bool(re.search(r"(?<![\^_{])\(", name))


def call(function: str, separators: str, args: list[Term]) -> Opaque:
    return Opaque(f"{function} {separators}", tuple(args))


def function_of(node: Opaque) -> str:
    return node.name.rpartition(" ")[0]


@lru_cache(maxsize=1 << 10)
def call_text(node: Opaque) -> str:
    joints = [*node.name.rpartition(" ")[2], ""]
    inside = "".join(f"{arg}{joint}" for arg, joint in zip(node.args, joints, strict=False))
    return f"{function_of(node)}({inside})"


def key(node: Node) -> str | None:
    """The name of a symbol, the `family_key` of a member, or the text of a call."""
    match node:
        case Symbol(name):
            return name
        case Indexed(name):
            return family_key(name)
        case Opaque() if is_call(node):
            return call_text(node)
    return None


@lru_cache(maxsize=1 << 12)
def keys(node: Node) -> frozenset[str]:
    """The keys of the free letters and calls. What stands only in an index is left out."""
    if (own := key(node)) is not None:
        return frozenset([own])
    parts = (
        node.children[1:] if isinstance(node, Opaque) and node.name == Form.LAW else node.children
    )
    found = frozenset[str]().union(*map(keys, parts))
    if isinstance(node, Opaque) and node.name == Form.INTEGRAL:
        return found - keys(node.args[1])
    return found - {node.var.name} if isinstance(node, t.Binder) else found


def leaves(node: Node) -> Iterator[Term]:
    """The letters and calls themselves, bound ones too."""
    if key(node) is not None:
        assert isinstance(node, Term)
        yield node
    else:
        skipped = isinstance(node, t.Binder) or (isinstance(node, Opaque) and node.name == Form.LAW)
        for child in node.children[skipped:]:
            yield from leaves(child)


def factors(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Apply) and term.op == "mul":
        yield from (x for part in term.args for x in factors(part))
    else:
        yield term.args[0] if isinstance(term, Opaque) and term.name == Form.DOT else term


def applied_matrix(term: Term) -> Term | None:
    """The A of `Ax` or `Ax + b`."""
    first = term.args[0] if isinstance(term, t.Apply) and term.op == "add" else term
    matrix, *rest = factors(first)
    return matrix if len(rest) == 1 and is_capital(key(matrix) or "x") else None


def cells(term: Term) -> tuple[Term, ...]:
    """Those of an array that is written out, row by row. Anything else has none."""
    if isinstance(term, ArrayOp) and term.op == "transpose":
        found = cells(term.args[0])
        return found if len(found) == 2 else ()
    return term.args[1:] if isinstance(term, Opaque) and term.name == Form.GRID else ()


def changing(*terms: Node) -> list[tuple[Term, Term | None]]:
    """Each letter whose change is written, with θ for `∂K/∂θ` and None for `dK`."""
    found: dict[tuple[Term, Term | None], None] = {}
    for node in distinct_parts(*terms):
        match node:
            case Opaque(Form.CHANGE, (letter,)) if key(letter):
                found[letter, None] = None
            case Opaque(Form.PARTIAL, (letter, by, at)) if key(letter) and letter != by == at:
                found[letter, by] = None
    return list(found)


def letter_of(name: str) -> str:
    """The first letter of a name, without its font."""
    return unicodedata.normalize("NFKD", name)[0]


def is_bold(name: str) -> bool:
    return font_of(name[0]) == "mathbf" or ACCENTS["vec"] in name.partition("(")[0]


@lru_cache(maxsize=1 << 12)
def is_capital(name: str) -> bool:
    """Whether it is one capital, with or without marks and scripts, unlike `RSS`."""
    stem = re.split(rf"[_^′({SLOT}]", _MARKS.sub("", name))[0]
    return len(stem) == 1 and letter_of(name).isupper()


def undecorated(name: str) -> str:
    """The variable that `β̂`, `w^*` and `θ_MAP` are estimates of."""
    bare = name.replace(ACCENTS["hat"], "").replace(ACCENTS["tilde"], "")
    if letter_of(name) == "Σ" and re.fullmatch(r"._\w\w", bare):  # a block
        return bare
    return re.sub(r"[_^]\{?(?:\*|[A-Za-z]{2,}\.?)\}?", "", bare)


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """With values for symbols. The variable of a gradient gets one only as its point."""
    if term.free.isdisjoint(values) or not any(
        isinstance(x, Opaque) and x.name in BINDERS for x in term.walk()
    ):
        return substitute(term, values)
    if isinstance(term, Opaque) and term.name in BINDERS and len(term.args) > 1:
        body, variable, *rest = term.args
        inner = {name: value for name, value in values.items() if name != key(variable)}
        if any(key(variable) in keys(inner[name]) for name in body.free & inner.keys()):
            raise ValueError(f"{variable} would be captured")
        return form(
            Form(term.name),
            substituted(body, inner),
            variable,
            *[substituted(x, values) for x in rest],
        )
    if isinstance(term, t.Binder) and any(
        term.var.name in (name, *values[name].free) for name in values
    ):
        raise ValueError(f"{term.var} would be captured")
    return term.with_children(
        [substituted(x, values) if isinstance(x, Term) else x for x in term.children]
    )
