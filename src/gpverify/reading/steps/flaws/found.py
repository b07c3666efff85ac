"""A flaw, at its place in a formula."""

from dataclasses import dataclass

from gpverify.claims.claims import Unread
from gpverify.reading.steps.excusing.excuse_rules import Excuse


@dataclass(frozen=True)
class Flaw:
    offset: int
    why: Unread


def flaw(offset: int, rule: Excuse, **parts: object) -> Flaw:
    return Flaw(offset, rule.given("trust ...", suspect=True, **parts))
