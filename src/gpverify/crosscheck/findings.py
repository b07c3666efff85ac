"""What the cross-check reports. Plain data, and cheap to import."""

from dataclasses import dataclass
from typing import Literal

Library = Literal["sympy", "mpmath"]
NAMES: dict[Library, str] = {"sympy": "SymPy", "mpmath": "mpmath"}


@dataclass(frozen=True)
class Finding:
    """One library's word on a statement. `holds` is None where it could not tell."""

    library: Library
    holds: bool | None
    words: str

    def __str__(self) -> str:
        return f"{NAMES[self.library]}: {self.words}"
