"""Why a formula cannot be read, and the limits past which none is."""

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.errors import GpverifyError

MAX_CHARACTERS = 500_000
MAX_NESTING = 40  # of brackets, operators and definitions
MAX_DIGITS = 1000
MAX_NODES = 100_000  # of a term with its definitions written out
MAX_DEPTH = 120
MAX_READINGS = 24


class Refusal(GpverifyError):
    """A formula that cannot be read. `offset` indexes the formula."""

    def __init__(
        self,
        message: str,
        offset: int,
        cause: Cause = Cause.UNKNOWN,
        directives: tuple[str, ...] = (),
    ) -> None:
        super().__init__(message)
        self.offset, self.cause, self.directives = offset, cause, directives

    def unread(self) -> Unread:
        return Unread(self.cause, self.message, self.directives)

    def at(self, offset: int, context: str = "") -> "Refusal":
        """The same refusal, met at another place."""
        return Refusal(context + self.message, offset, self.cause, self.directives)


def too_deep(offset: int) -> Refusal:
    return Refusal(
        f"the formula nests more than {MAX_NESTING} levels deep", offset, Cause.TOO_LARGE
    )
