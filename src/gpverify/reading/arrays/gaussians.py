"""The normal laws that a page writes, and the formulas that may fix their parameters."""

from dataclasses import dataclass

from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.notation.forms import (
    Form,
    applied_matrix,
    cells,
    factors,
    function_of,
    key,
)
from gpverify.reading.arrays.premises import (
    DENSITIES,
    Law,
    arguments,
    law_of,
)
from gpverify.reading.arrays.words.descriptions import Read
from gpverify.reading.latex.chains import Chain
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link, Links
from gpverify.syntax import terms as t
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import Opaque, Term


@dataclass(frozen=True)
class Normal:
    """A normal law that the page writes. `given` is None where it only mentions the density."""

    law: Law
    given: tuple[Term, ...] | None


@dataclass(frozen=True)
class Kernel:
    """The logarithm of a density, but for a summand that is free of its variable."""

    exponent: Term
    given: tuple[Term, ...]
    block: Block


class Gaussians:
    def __init__(self) -> None:
        self.normals: Nearby[Normal] = Nearby()  # by the names that are their parameters
        self.stacked: Nearby[Law] = Nearby()  # the normal laws of `[x; y]`, by x and by y
        self.kernels: Nearby[Kernel] = Nearby()  # by their variable
        self.maps: Nearby[Term] = Nearby()  # the F of `x = Fu + w`, by the noise w

    def read(self, block: Block, chain: Chain, links: Links, read: Read) -> None:
        terms = [read(member) for member in (*chain.members[:2], chain.members[-1])]
        found = [Normal(law, None) for x in terms[:1] if (law := _density(x, block, chain))]
        if chain.signs and (normal := stated_normal(links.of(chain)[0], read)):
            found.append(normal)
        for normal in found:
            for name in filter(None, map(key, normal.law.parameters)):
                self.normals.add(name, block, normal)
            for name in filter(None, map(key, cells(normal.law.variable))):
                self.stacked.add(name, block, normal.law)
        if not (chain.signs and terms[0] is not None and terms[-1] is not None):
            return
        if all(sign.op in ("=", "∝") for sign in chain.signs) and (
            pair := _kernel(terms[0], terms[-1], block)
        ):
            self.kernels.add(pair[0], block, pair[1])
        is_model = (
            chain.signs[0].op == "=" and key(terms[0]) and getattr(terms[1], "op", "") == "add"
        )
        if is_model and terms[1] and (matrix := applied_matrix(terms[1])):
            self.maps.add(key(terms[1].children[-1]) or "#", block, matrix)


def _kernel(left: Term, right: Term, block: Block) -> tuple[str, Kernel] | None:
    """The variable and the exponent of `log p(w | y) = … + const` or `p(w | y) ∝ exp(…)`."""
    is_log = isinstance(left, t.Apply) and left.op in ("log", "ln")
    density = left.args[0] if isinstance(left, t.Apply) and is_log else left
    found = arguments(density)
    if not (found and isinstance(density, Opaque) and function_of(density)[0] in DENSITIES):
        return None
    if len(found[0]) != 1 or not (name := key(found[0][0])):
        return None
    parts = [-x if is_negated else x for x, is_negated in signed_summands(right)]
    if not is_log:
        varying = [x for x in factors(right) if name in x.free]
        if any(getattr(x, "op", "") != "exp" for x in varying):
            return None
        parts = [t.as_term(x.children[0]) for x in varying]
    parts = [x for x in parts if name in x.free]
    return (name, Kernel(add_all(parts), tuple(found[1]), block)) if parts else None


def _density(term: Term | None, block: Block, chain: Chain) -> Law | None:
    """The law in `N(x | m, S)`."""
    if not (isinstance(term, Opaque) and term.name == Form.LAW):
        return None
    name = key(term.args[0]) or ""
    return (
        Law(term.args[1], name, term.args[2:], block, chain) if ARRAY_LAWS[name] is NORMAL else None
    )


def stated_normal(link: Link, read: Read) -> Normal | None:
    """The law in `x | y ~ N(m, S)` or `p(x | y) = N(x | m, S)`."""
    block, chain = link.block, link.chain
    if link.sign.op == "~":
        variable, given, name, parameters = law_of(link, read) or (None, [], "", ())
        if variable is None or ARRAY_LAWS[name] is not NORMAL:
            return None
        return Normal(Law(variable, name, parameters, block, chain), tuple(given))
    left, law = read(link.left), _density(read(link.right), block, chain)
    found = None if left is None else arguments(left)
    return Normal(law, tuple(found[1])) if law and found and found[0] == [law.variable] else None
