"""The first signs that names of a page are matrices or vectors."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page.english import calls_array
from gpverify.reading.page.outline import Block

_OF_MATRICES = re.compile(
    r"(?<!jacobian )\bmatri(?:x|ces)\b|\blinear (?:operator|map)|positive[ -](?:semi-?)?definite"
    r"|\bnon-?singular|\$ and invertible|\$(?: dimensions|-dimensional)\b[^.]*covariance"
    r"|covariances?\b[^.]*\b(?:multi|bi)variate|(?:multi|bi)variate\b[^.]*covariance"
)
_WORDS = re.compile(f"matri|vector|{_OF_MATRICES.pattern}")
_SIGNS = re.compile(
    r"[‖⊗⊤∇≻⪰\u20d7𝐀-𝐳𝚨-𝛡𝟎𝟏]|\|\||\^\{?-?T|[A-Z](?:'|\^t)[A-Z]|\)'\(|[I1]_[dmnpqvkDN]|ℝ\^"
    r"|matrix|array|succ|odot|[tT]r|det|diag|vec|rank"
)
_COMMANDS = re.compile(r"\^|succ|[≻⪰‖ᵀ]|det|rank|[tT]r|matrix|\\\||Vert|I_|1_")
_SPACE = re.compile(r"[ℝℂR]\^")
_LIST = re.compile(r"[\[({].*[,…].*[\])}](\^.*)?$")
# Among matrices, a capital with a determinant or an inverse is one too.
_NAME = r"[A-ZΘΛΞΣΦΨΩ][\u0300-\u036f]*(?:_\w)?"
_CAPITAL = re.compile(rf"\|({_NAME})\||({_NAME})\^\{{-1\}}(?!\()")
_MIDDLE = r"([A-ZΘΛΞΣΦΨΩ])(?:\^(?:\w|\{[^{}]*\}))?"
_SIMILAR = re.compile(rf"([A-Z]){_MIDDLE}\1\^\{{-1\}}|([A-Z])\^\{{-1\}}{_MIDDLE}\3(?![_(])")
# The inverse of a block, as in `Σ_bb⁻¹`, or of a kernel's matrix, as in `K(X, X)⁻¹`.
_INVERTED = re.compile(r"[ΣΛ]_\{(\w)\1\}\^\{-1\}|K\(([A-Z]),\2\)(?:\+[^()]*[\])])?\^\{-1\}")
_BLOCK = re.compile(r"[ΣΛ]_\w\w|K")
_CALL = re.compile(r"([A-DGJKMQ-UWXΛΣΦ])\([\w,]+\)")
_INVERTED_CALL = re.compile(rf"{_CALL.pattern}\)?\^(?:\{{-1\}}|\{{?[T⊤])")
_LETTER = re.compile(r"[A-ZΘΛΞΣΦΨΩ][\u0300-\u036f]*(?:_.+)?")
_COEFFICIENT = re.compile("[ctαβλ]")
_SIZE = re.compile(r"([A-Z])×|×([A-Z])|[∑∏ℝ][^^]*\^\{?([A-Z])")
_DIVIDED = re.compile(r"\\frac(?!\{?\d+\}?\{?[\da-z])|/(?![\da-z])|[∑∏∫]")  # but 1/n may scale
_MULTIPLIED = re.compile(r"[A-ZΘΛΞΣΦΨΩ](?:\^\{-1\}|\)\()?[A-ZΘΛΞΣΦΨΩ](?!\()")
ON_SIMPLEX = re.compile(r"(?:Dir(?:ichlet)?|Mult(?:i|inom|inomial)?|Cat(?:egorical)?)\(")
_MULTIVARIATE = re.compile(rf"(?:MN|ℳ𝒩|𝒲|W|Wishart|MVN|NW|[N𝒩]_\w)\(|{ON_SIMPLEX.pattern}")


def may_have_arrays(blocks: Sequence[Block], directives: Iterable[str]) -> bool:
    """A quick test, which spares most pages the reader of arrays."""
    keys = (member.key for block in blocks for member in block.members)
    is_said = any(_WORDS.search(words) for block in blocks for words in _words(block))
    is_named = is_said or any(next(declared_arrays(block), None) for block in blocks)
    return (
        is_named
        or any(x.search(key) for key in keys for x in (_SIGNS, _SIMILAR, _INVERTED))
        or any(map(_COMMANDS.search, directives))
    )


def matrices_by_use(blocks: Sequence[Block]) -> set[str]:
    keys = (member.key for block in blocks for member in block.members)
    return {name for key in keys for match in _CAPITAL.findall(key) for name in match if name}


def inverted_calls(members: Iterable[Span]) -> set[str]:
    """The capitals that are called, in a section where such a call is inverted or transposed."""
    keys = [member.key for member in members]
    is_shown = any(map(_INVERTED_CALL.search, keys))
    return {name for key in keys for name in _CALL.findall(key)} if is_shown else set()


def unnamed_matrices(blocks: Sequence[Block]) -> set[str]:
    """The capitals that a relation combines, in a section that speaks of matrices.

    As numbers they would commute, and `(A + B)² = A² + 2AB + B²` would be proved. Those of
    `PAP⁻¹`, and inverted blocks, need no word.
    """
    keys = [member.key for block in blocks for member in block.members]
    found = {x for key in keys for match in _SIMILAR.findall(key) for x in match if x}
    if any(map(_INVERTED.search, keys)):
        names = (h.name for block in blocks for m in block.members for h, _ in heads(m.tokens))
        found.update(filter(_BLOCK.fullmatch, names))
    if not any(_OF_MATRICES.search(words) for block in blocks for words in _words(block)):
        return found
    called = ({*_CALL.findall(key)} for key in keys if _INVERTED_CALL.search(key))
    found.update(name for names in called if len(names) > 1 for name in names)
    sizes = {name for key in keys for match in _SIZE.findall(key) for name in match}
    for chain in (chain for block in blocks for chain in block.chains if chain.signs):
        written = [pair for member in chain.members for pair in heads(member.tokens)]
        own = {head.name for head, _ in written if not _COEFFICIENT.fullmatch(head.name)}
        # `ABA` beside `B` is a product, and no acronym.
        words = {name for name in own if re.fullmatch("[A-Z]{2,}", name) and own & set(name)}
        own = (own - words).union(*words)
        capitals = set(filter(_LETTER.fullmatch, own))
        key = "=".join(member.key for member in chain.members)
        is_call = any(after.opener in ("(", "[") and h.base in "EFHPV" for h, after in written)
        is_plain = not (is_call or _DIVIDED.search(key)) and capitals.isdisjoint(sizes)
        is_product = own == capitals or _MULTIPLIED.search(key)
        if len(capitals) > 1 and is_plain and is_product and _is_rearranged(chain, capitals):
            found |= capitals
    return found


def _is_rearranged(chain: Chain, capitals: set[str]) -> bool:
    """Whether one of the capitals stands on both sides of an equation, unlike in `X = ZW`."""
    return chain.signs[0].op == "=" and any(
        all(name[0] in member.key for member in chain.members[:2]) for name in capitals
    )


def _words(block: Block) -> tuple[str, str, str]:
    return block.heading, block.before, block.after


def calls_an_array(block: Block) -> bool:
    return not block.formula.display and calls_array(block.before, block.after)


def declared_arrays(block: Block) -> Iterator[Span]:
    for chain in block.chains:
        for left, sign, right in zip(chain.members, chain.signs, chain.members[1:], strict=False):
            if (
                (sign.op == "∈" and _SPACE.match(right.key))
                or (sign.op == "=" and _LIST.match(right.key) and len(right.tokens) in (1, 3))
                or (sign.op == "~" and _MULTIVARIATE.match(right.key))
            ):
                yield left
