"""What the expander has to say about a point of the text. It leaves a mark there."""

import re
from dataclasses import dataclass

from gpverify.reading.source.pieces import Piece

MARK = re.compile("\x01(\\d+)\x02")  # documents never hold these control characters


@dataclass(frozen=True)
class Doubt:
    """Why math around this point cannot be trusted. With `signs`, only math that has one."""

    reason: str
    signs: str = ""

    def concerns(self, tex: str) -> bool:
        return not self.signs or any(sign in tex for sign in self.signs)


Note = Piece | Doubt


class Notes:
    def __init__(self) -> None:
        self._notes: list[Note] = []

    def mark(self, note: Note) -> str:
        self._notes.append(note)
        return f"\x01{len(self._notes) - 1}\x02"

    def within(self, text: str) -> list[Note]:
        return [self._notes[int(number)] for number in MARK.findall(text)]
