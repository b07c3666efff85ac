"""Which names of a page are matrices or vectors. Read as numbers, they would commute."""

import re
from collections.abc import Iterator, Sequence

from gpverify.claims.causes import Cause
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.readings import parse
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.english import calls_array
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.syntax.terms import Symbol

_SPACE = re.compile(r"[ℝℂR]\^")
_LIST = re.compile(r"[\[({].*[,…].*[\])}](\^.*)?$")
# Among matrices, a capital with a determinant or an inverse is one too.
_NAME = r"[A-ZΘΛΞΣΦΨΩ][\u0300-\u036f]*(?:_\w)?"
_CAPITAL = re.compile(rf"\|({_NAME})\||({_NAME})\^\{{-1\}}(?!\()")
ON_SIMPLEX = re.compile(r"(?:Dir(?:ichlet)?|Mult(?:i|inom|inomial)?|Cat(?:egorical)?)\(")
_MULTIVARIATE = re.compile(rf"(?:MN|ℳ𝒩|𝒲|W|Wishart|MVN|NW|[N𝒩]_\w)\(|{ON_SIMPLEX.pattern}")


def mark_arrays(blocks: Sequence[Block], scope: Scope) -> None:
    """Add the page's matrices and vectors to those that the scope has seen transposed."""
    plain = Formulas(scope.copy())
    for block in blocks:
        for subject in _declared_arrays(block):
            scope.matrices.update(_symbols(subject, plain))
    has_arrays = scope.matrices or scope.usage.transposed or any(map(_mentions_arrays, blocks))
    for block in blocks if has_arrays else ():
        for chain in block.chains:
            found = [match for member in chain.members for match in _CAPITAL.findall(member.key)]
            scope.matrices.update(filter(None, (name for match in found for name in match)))
            if chain.signs and chain.signs[0].op in ("=", ":=", "~"):
                named = _symbols(chain.members[0], plain)
                if named and _is_array_valued(chain.members[1], named[0], scope):
                    scope.matrices.update(named)


def _mentions_arrays(block: Block) -> bool:
    return "matri" in block.before or any(re.search(r"\bI_\w", m.key) for m in block.members)


def _symbols(listing: Span, formulas: Formulas) -> list[str]:
    return [term.name for term in formulas.listed(listing) if isinstance(term, Symbol)]


def _declared_arrays(block: Block) -> Iterator[Span]:
    if not block.formula.display and block.chains and calls_array(block.before, block.after):
        yield block.chains[0].members[0]
    for chain in block.chains:
        for left, sign, right in zip(chain.members, chain.signs, chain.members[1:], strict=False):
            if (
                (sign.op == "∈" and _SPACE.match(right.key))
                or (sign.op == "=" and _LIST.match(right.key) and len(right.tokens) in (1, 3))
                or (sign.op == "~" and _MULTIVARIATE.match(right.key))
            ):
                yield left


def _is_array_valued(value: Span, name: str, scope: Scope) -> bool:
    """Whether what is set equal to this formula of matrices is one too, rather than a number."""
    refusal = parse(value, scope).refusal
    if refusal is None or refusal.cause != Cause.MATRICES:
        return False
    is_linear = not re.search(r"[|‖]|\^[T⊤]|tr|det|rank", value.key)
    is_capital = name[0].isupper() and not name[1:2].isalpha()
    return is_capital or any(t.kind == "environment" for t in value.tokens) or is_linear
