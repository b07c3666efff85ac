"""The root exception, and places in users' files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    """A line of a file. In a notebook, `cell` counts from 1 and `line` counts within the cell."""

    path: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}"


@dataclass(frozen=True)
class Extent:
    """A range of text in a file. Columns count characters from 1, and the end is not included."""

    line: int
    column: int
    end_line: int
    end_column: int


class GpverifyError(Exception):
    """A mistake in a user's input. The message says how to mend it."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location


@dataclass(frozen=True)
class Problem:
    """An input error to report while the rest is still checked. `line` 0 means the whole file."""

    location: Location
    message: str
