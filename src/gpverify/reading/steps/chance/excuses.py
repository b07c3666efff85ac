"""How far the words around a rule about every law can excuse its failure."""

from dataclasses import replace

from gpverify.claims.claims import SIGN_OR_NUMBER, Slip, Unread
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.context_excuses import in_words

SLIPS: tuple[Slip, ...] = (*SIGN_OR_NUMBER, "symbol")


def in_general(link: Link, has_premises: bool) -> Unread | None:
    """The excuse of the words. No condition puts a slip into a rule that holds of every law.

    It may well overturn a premise.
    """
    excuse = in_words(link)
    if not (excuse and "number" in excuse.suspect_for):
        return excuse
    return replace(excuse, lapses_for=() if has_premises else SLIPS, suspect_for=SLIPS)
