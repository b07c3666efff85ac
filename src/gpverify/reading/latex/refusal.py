"""Why a formula cannot be read, and the limits past which none is."""

from gpverify.syntax.claims import Unread
from gpverify.syntax.errors import GpverifyError

MATRICES = "matrices"
EXPECTATIONS = "expectation operators"
ABSTRACT = "abstract probabilities or densities"
MISSING = "missing definition"
UNBOUNDED = "integral or sum without bounds"
SETS = "sets"
UNKNOWN = "unknown notation"
AMBIGUOUS = "ambiguous notation"
TOO_LARGE = "formula too large"
CIRCULAR = "circular definition"

MAX_CHARACTERS = 500_000
MAX_NESTING = 40  # of brackets, operators and definitions
MAX_DIGITS = 1000
MAX_NODES = 100_000  # of a term with its definitions written out
MAX_DEPTH = 120
MAX_READINGS = 24


class Refusal(GpverifyError):
    """`offset` indexes the formula. `cause` is one of the phrases above."""

    def __init__(
        self, message: str, offset: int, cause: str = UNKNOWN, directives: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.offset, self.cause, self.directives = offset, cause, directives

    def unread(self) -> Unread:
        return Unread(self.cause, self.message, self.directives)

    def at(self, offset: int, context: str = "") -> "Refusal":
        """The same refusal, met at another place."""
        return Refusal(context + self.message, offset, self.cause, self.directives)


def too_deep(offset: int) -> Refusal:
    return Refusal(f"the formula nests more than {MAX_NESTING} levels deep", offset, TOO_LARGE)
