"""The first signs that names of a page are matrices or vectors."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page.english import calls_array
from gpverify.reading.page.outline import Block

_WORDS = re.compile("matri|vector")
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
ON_SIMPLEX = re.compile(r"(?:Dir(?:ichlet)?|Mult(?:i|inom|inomial)?|Cat(?:egorical)?)\(")
_MULTIVARIATE = re.compile(rf"(?:MN|ℳ𝒩|𝒲|W|Wishart|MVN|NW|[N𝒩]_\w)\(|{ON_SIMPLEX.pattern}")


def may_have_arrays(blocks: Sequence[Block], directives: Iterable[str]) -> bool:
    """A quick test, which spares most pages the reader of arrays."""
    keys = (member.key for block in blocks for member in block.members)
    is_said = any(_WORDS.search(block.before) or _WORDS.search(block.after) for block in blocks)
    is_named = is_said or any(next(declared_arrays(block), None) for block in blocks)
    return is_named or any(map(_SIGNS.search, keys)) or any(map(_COMMANDS.search, directives))


def matrices_by_use(blocks: Sequence[Block]) -> set[str]:
    keys = (member.key for block in blocks for member in block.members)
    return {name for key in keys for match in _CAPITAL.findall(key) for name in match if name}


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
