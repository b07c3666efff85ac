"""Sorts: what kind of value a term or condition has."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Dimension = TypeVar("Dimension")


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

    @property
    def is_event(self) -> bool:
        return self.truth and self.random

    def __str__(self) -> str:
        if self.truth:
            return "an event" if self.random else "a condition"
        if self.shape:
            return f"{'a random' if self.random else 'an'} array of shape " + " × ".join(
                map(str, self.shape)
            )
        return "a random quantity" if self.random else "a scalar"
