"""What all terms and conditions share: how they are built and compared, their parts and sorts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain
from operator import is_, itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from gpverify.syntax.names import family_key

Dimension = TypeVar("Dimension")

_MOST_SHARED = 1 << 15
_shared: dict[tuple[object, ...], Any] = {}  # recent nodes, by their class and very parts

if TYPE_CHECKING:
    remembered = cached_property
else:

    class remembered(cached_property):
        """Without the lock that Python 3.11 takes, which costs more than most of these values."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value


@dataclass(frozen=True)
class Sort(Generic[Dimension]):
    """A number, an array of numbers or a truth value, any of which may be random.

    `shape` holds an array's numbers of rows and columns, as terms, and is otherwise empty.
    """

    shape: tuple[Dimension, ...] = ()
    random: bool = False
    truth: bool = False

    @property
    def is_scalar(self) -> bool:
        """Whether it is one real number, which no chance decides."""
        return not (self.shape or self.random or self.truth)

    def __str__(self) -> str:
        if self.truth:
            return "an event" if self.random else "a condition"
        if self.shape:
            return f"{'a random' if self.random else 'an'} array of shape " + " × ".join(
                map(str, self.shape)
            )
        return "a random quantity" if self.random else "a scalar"


class Printer(Protocol):
    """How nodes show themselves. The package sets it, since printing is built on the nodes."""

    def to_text(self, node: Node) -> str: ...
    def to_latex(self, node: Node) -> str: ...


class _Fields(NamedTuple):
    names: tuple[str, ...]
    defaults: dict[str, object]
    omitted: dict[int, tuple[object, ...]]  # the defaults that follow so many values
    compared: Callable[[tuple[object, ...]], tuple[object, ...]]  # of the class's name and values


@cache
def _fields_of(cls: type) -> _Fields:
    own = fields(cls)
    defaults = {f.name: f.default for f in own if f.default is not MISSING}
    compared = [at for at, f in enumerate(own, 1) if f.compare]
    pick = tuple if len(compared) == len(own) else itemgetter(0, *compared)
    last = tuple(defaults.values())
    omitted = {len(own) - len(last) + given: last[given:] for given in range(len(last) + 1)}
    return _Fields(tuple(f.name for f in own), defaults, omitted, pick)


def _in_order(cls: type, values: tuple[object, ...], named: dict[str, object]) -> tuple[Any, ...]:
    names, defaults, *_ = _fields_of(cls)
    rest = names[len(values) :]
    given = defaults | named
    if len(values) <= len(names) and named.keys() <= set(rest) <= given.keys():
        return *values, *map(given.__getitem__, rest)
    raise TypeError(f"a {cls.__name__} has the fields {', '.join(names)}")


@dataclass(frozen=True, eq=False, init=False)
class Node:
    """A term or a condition. `==` compares structure.

    A node that is built again from the same parts is mostly the same object, so that it compares
    at once and keeps what was worked out about it. Nothing relies on that.
    """

    printer: ClassVar[Printer]
    _is_truth: ClassVar[bool] = False

    if TYPE_CHECKING:
        _values: ClassVar[tuple[Any, ...]]
        _key: ClassVar[tuple[object, ...]]
        _hash: ClassVar[int]

    def __init_subclass__(cls) -> None:
        type.__setattr__(cls, "__init__", object.__init__)  # `__new__` fills in the fields

    def __new__(cls, *values: Any, **named: Any) -> Self:
        own = _fields_of(cls)  # type: ignore[arg-type]
        if named or (omitted := own.omitted.get(len(values))) is None:
            values, omitted = _in_order(cls, values, named), ()
        values += omitted
        parts: list[object] = [cls]
        for value in values:  # the node keeps each object alive, and so its id unique
            kind = type(value)
            if kind is str:
                parts.append(value)
            elif kind is tuple:
                parts.append(tuple(map(id, value)))
            else:
                parts.append((kind, value.as_integer_ratio()) if kind is Fraction else id(value))
        node: Self | None = _shared.get(label := tuple(parts))
        if node is None:
            node, key = object.__new__(cls), own.compared((cls.__name__, *values))
            # Nearly every node is hashed, and doing so now needs no recursion.
            vars(node).update(zip(own.names, values), _values=values, _key=key, _hash=hash(key))  # noqa: B905
            if len(_shared) > _MOST_SHARED:
                _shared.clear()
            _shared[label] = node
        return node

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and self._hash == other._hash and self._key == other._key
        )

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # Cached hashes must not travel to a process with another hash seed.
        return type(self), self._values

    @remembered
    def children(self) -> tuple[Node, ...]:
        """The direct parts in field order, a binder's variable included."""
        parts: list[Node] = []
        for value in self._key:
            if isinstance(value, Node):
                parts.append(value)
            elif isinstance(value, tuple):
                parts.extend(value)
        return tuple(parts)

    def with_children(self, children: Iterable[Node]) -> Self:
        """The same node over other parts, given in the order of `children`."""
        new = tuple(children)
        if len(new) != len(self.children):
            raise ValueError("a node keeps its number of parts")
        if all(map(is_, new, self.children)):
            return self
        values, at = list(self._values), 0
        for position, value in enumerate(values):
            if isinstance(value, Node):
                values[position], at = new[at], at + 1
            elif isinstance(value, tuple):
                values[position], at = new[at : at + len(value)], at + len(value)
        return type(self)(*values)

    @remembered
    def free(self) -> frozenset[str]:
        """The names of the free symbols. Families are not included."""
        return _union([child.free for child in self.children])

    @remembered
    def family_names(self) -> frozenset[str]:
        return _union([child.family_names for child in self.children])

    @remembered
    def names(self) -> frozenset[str]:
        """The free symbols, and the `family_key` of each family."""
        return _union([self.free, frozenset(map(family_key, self.family_names))])

    @remembered
    def sort(self) -> Sort[Any]:
        """What kind of value it has. Unless its class says otherwise, it is random if a part is."""
        random = any(child.sort.random for child in self.children)
        return Sort(self._shape(), random, self._is_truth)

    def _shape(self) -> tuple[Any, ...]:
        return ()

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and left to right."""
        return chain((self,), self._below)

    @remembered
    def _below(self) -> tuple[Node, ...]:
        found: list[Node] = []
        pending = [*self.children[::-1]]
        while pending:
            found.append(node := pending.pop())
            pending += node.children[::-1]
        return tuple(found)

    def __str__(self) -> str:
        return self._text

    @remembered
    def _text(self) -> str:
        return self.printer.to_text(self)

    def _repr_latex_(self) -> str:
        return f"${self.printer.to_latex(self)}$"


_NO_NAMES = frozenset[str]()


def _union(parts: list[frozenset[str]]) -> frozenset[str]:
    """One of the parts itself if it holds the others, which saves much memory."""
    found = _NO_NAMES
    for part in parts:
        if not part <= found:
            found = part if found <= part else found | part
    return found
