"""What commands mean at one point of a document, and how long each meaning lasts."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from gpverify.syntax.names import LETTERS, SIGNS

NO_VALUE, TRUE, FALSE = "-NoValue-", r"\BooleanTrue", r"\BooleanFalse"

_SLOT = re.compile(r"\\.|##|#[1-9]", re.DOTALL)
_COMMON = """frac dfrac tfrac binom sqrt sum prod int exp log ln sin cos tan sinh cosh tanh min max
lim sup inf det Pr left right hat bar tilde vec dot overline le ge ne to cdots dots quad text mathrm
mathbf mathcal operatorname relax par label ref tag cases array matrix pmatrix"""
_STANDARD = frozenset("\\" + name for name in (*LETTERS, *SIGNS, *_COMMON.split()))
# Whether these exist depends on the engine, the class or the packages.
_VARYING = re.compile(
    r"\\(?:.*@.*|(?:pdf|Xe|[lL]ua|direct|hyper|math|text|if|end|the|Declare|New).*|chapter|part"
    r"|(?:sub)*(?:section|paragraph)|frame|href|url|bm|boldsymbol|coloneqq|eqref|[cC]ref|HCode)"
)


class Parameter(NamedTuple):
    """How a macro takes one argument. A `literal` is text that must follow, and is no argument."""

    kind: Literal["plain", "until", "optional", "nested", "flag", "script", "literal"]
    opener: str = ""
    closer: str = ""
    default: str = NO_VALUE


@dataclass(frozen=True)
class Macro:
    body: str
    parameters: tuple[Parameter, ...] = ()
    doubt: str = field(default="", compare=False)  # why TeX may give it another meaning
    from_package: bool = field(default=False, compare=False)

    @cached_property
    def parts(self) -> list[str | int]:
        """The body as text, and the index of each argument where it is put in."""
        parts: list[str | int] = []
        position = 0
        for slot in _SLOT.finditer(self.body):
            if slot[0][0] == "#":
                parts.append(self.body[position : slot.start()])
                parts.append("#" if slot[0] == "##" else int(slot[0][1]) - 1)
                position = slot.end()
        return [part for part in (*parts, self.body[position:]) if part != ""]


@dataclass(frozen=True)
class Alias:
    r"""The meaning that a token has before any author redefines it, as kept by `\let`."""

    name: str
    doubt: str = field(default="", compare=False)
    from_package: bool = field(default=False, compare=False)


Meaning = Macro | Alias


class _Group(NamedTuple):
    opener: str
    is_math: bool
    changes: int  # how many local changes were made before it


class Meanings:
    """The author's commands. A definition ends with its group, unless it is global."""

    def __init__(self, table: dict[str, Meaning]) -> None:
        self.table = table
        self._groups = [_Group("", False, 0)]
        self._open: Counter[str] = Counter()
        self._changes: list[tuple[str, Meaning | None, int]] = []
        self._made_global: dict[str, int] = {}
        self._clock = 0

    @property
    def innermost(self) -> _Group:
        return self._groups[-1]

    @property
    def depth(self) -> int:
        return len(self._groups) - 1

    def is_within(self, opener: str) -> bool:
        return self._open[opener] > 0

    def is_defined(self, name: str) -> bool | None:
        """Whether TeX knows the command. `None` if that depends on what is installed."""
        meaning = self.table.get(name)
        if meaning is not None:
            if meaning.doubt:
                return None
            return not (isinstance(meaning, Alias) and "undefined" in meaning.name.lower())
        if name in _STANDARD or not name.startswith("\\"):
            return True
        return None if _VARYING.fullmatch(name) and "undefined" not in name.lower() else False

    def define(self, name: str, meaning: Meaning, is_global: bool, doubt: str = "") -> None:
        """With a `doubt`, TeX may not make this definition, so an earlier meaning may stay."""
        earlier = self.table.get(name)
        if doubt and self.is_defined(name) is not False and (earlier or name in _STANDARD):
            is_same = earlier is not None and earlier == meaning and not earlier.doubt
            meaning = meaning if is_same else replace(meaning, doubt=doubt)
        self._clock += 1
        if is_global:
            self._made_global[name] = self._clock
        elif len(self._groups) > 1:
            self._changes.append((name, earlier, self._clock))
        self.table[name] = meaning

    def open(self, opener: str, is_math: bool) -> None:
        self._groups.append(_Group(opener, is_math, len(self._changes)))
        self._open[opener] += 1

    def close(self, opener: str) -> None:
        """End the innermost group with this opener, if any, and all groups left open in it."""
        while self._open[opener]:
            group = self._groups.pop()
            self._open[group.opener] -= 1
            while len(self._changes) > group.changes:
                name, earlier, when = self._changes.pop()
                if when < self._made_global.get(name, 0):
                    continue
                if earlier is None:
                    self.table.pop(name, None)
                else:
                    self.table[name] = earlier
            if group.opener == opener:
                return

    def keep_from(self, depth: int) -> None:
        """Forget the groups that were opened beyond this depth, and keep their definitions."""
        self._open.subtract(group.opener for group in self._groups[depth + 1 :])
        del self._groups[depth + 1 :]


def command(name: str) -> str:
    r"""The command that `\csname` makes of a name, spelt in letters so that it is one token."""
    spelt = re.sub("[^A-Za-z@]", lambda c: f"@{str(ord(c[0])).translate(_DIGITS)}@", name)
    return "\\" + (spelt or "@empty")


_DIGITS = str.maketrans("0123456789", "abcdefghij")
