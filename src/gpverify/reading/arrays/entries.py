"""Recognises the numbers of a formula that are entries of its arrays."""

import unicodedata

from gpverify.reading.arrays.kinds import Basis, Vote
from gpverify.reading.arrays.notation.forms import Form, form, key
from gpverify.syntax.arrays.nodes import distinct_parts
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import Indexed, Node, Term
from gpverify.syntax.traversal import replace_parts


def entry_families(known: dict[str, Vote], *sides: Term) -> dict[str, str]:
    """Beside the vector x or 𝐱, the numbers x_i are its entries. Beside A, so are A_ij and a_ij."""
    found = {}
    members = {
        x.name + SLOT: len(x.indices) for x in distinct_parts(*sides) if isinstance(x, Indexed)
    }
    for family, arity in members.items():
        vote, stem = known.get(family), family.removesuffix(SLOT)
        for name, whole in (
            known.items() if vote and (vote.kind == "scalar" or vote.basis <= Basis.NUMBER) else ()
        ):
            is_matrix = (
                whole.kind == "matrix" and arity == 2 and _plain(name).lower() == stem.lower()
            )
            if is_matrix or (
                whole.kind in ("vector", "row") and arity == 1 and _plain(name) == stem
            ):
                found[family] = name
    known |= dict.fromkeys(found, Vote(Basis.SHAPE, "scalar"))
    return found


def entries_of_members(known: dict[str, Vote], left: Term, right: Term) -> tuple[Term, Term]:
    """Beside the vectors x_i or 𝐱_i, x_ij is entry j of x_i. Beside x_j, it is entry i of that."""
    members = [x for x in distinct_parts(left, right) if isinstance(x, Indexed)]
    vectors = [x for x in members if len(x.indices) == 1 and known[key(x) or ""].kind == "vector"]
    entries: dict[Node, Node] = {}
    for x in (x for x in members if len(x.indices) == 2):
        fitting = [
            form(Form.ENTRY, vector, place)
            for vector in vectors
            for index, place in (x.indices, x.indices[::-1])
            if (_plain(vector.name), vector.indices) == (x.name, (index,))
        ]
        entries |= {x: fitting[0]} if len(fitting) == 1 else {}
    if not entries:
        return left, right
    return replace_parts(left, entries.get), replace_parts(right, entries.get)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKD", name)
