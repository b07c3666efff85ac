"""Why a formula cannot be read, and the limits past which none is."""

from gpverify.claims.causes import Cause
from gpverify.claims.claims import ANY_PART, Unread
from gpverify.errors import GpverifyError

MAX_CHARACTERS = 500_000
MAX_NESTING = 40  # of brackets, operators and definitions
MAX_DIGITS = 1000
MAX_NODES = 100_000  # of a term with its definitions written out
MAX_DEPTH = 120
MAX_READINGS = 24


class Refusal(GpverifyError):
    """A formula that cannot be read. `offset` indexes the formula.

    `definition` names the definition whose body holds the fault, if one does.
    """

    def __init__(
        self,
        message: str,
        offset: int,
        cause: Cause = Cause.UNKNOWN,
        directives: tuple[str, ...] = (),
        definition: str | None = None,
    ) -> None:
        super().__init__(f"in the definition of {definition}: {message}" if definition else message)
        self.fault, self.definition = message, definition
        self.offset, self.cause, self.directives = offset, cause, directives

    def unread(self) -> Unread:
        # No range that a sum may have is likely to account for one wrong sign, number or part.
        slips = ANY_PART if self.cause == Cause.UNBOUNDED else ()
        return Unread(self.cause, self.message, self.directives, suspect_for=slips)

    def within(self, definition: str, offset: int) -> "Refusal":
        """The same refusal, met where a definition is used. The innermost definition is named."""
        named = None if self.cause == Cause.CIRCULAR else self.definition or definition
        return Refusal(self.fault, offset, self.cause, self.directives, named)


def too_deep(offset: int) -> Refusal:
    return Refusal(
        f"the formula nests more than {MAX_NESTING} levels deep", offset, Cause.TOO_LARGE
    )
