"""Why a step is open. Reports group open steps by cause, and hold the value as text."""

from enum import StrEnum


class Cause(StrEnum):
    # The step could not be read as a claim.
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
    APPROXIMATION = "approximations"
    RELATED_IN_WORDS = "symbols related in words"
    IDENTITY_OR_EQUATION = "identity or equation"
    UNREAD_DIRECTIVE = "unread directive"
    DIRECTIVE_AGAINST_PAGE = "directive against the page"
    NOT_DERIVED = "results with no derivation in formulas"
    DERIVED_LAW = "laws that follow from a model"
    DISTANT_PREMISE = "premises in another section"
    UNSTATED_CONDITION = "unstated conditions"
    UNDECLARED = "undeclared symbols"
    NOT_AN_INTEGER = "not declared an integer"
    # The step was read, but not settled.
    UNSETTLED = "neither proved nor settled numerically"
    UNCONFIRMED = "not confirmed numerically"
    FAILS_ON_PART = "fails on part of a guessed domain"
    CONTRADICTORY = "contradictory hypotheses"
    DIVERGENCE = "direction of a divergence"
    NO_COUNTEREXAMPLE = "no counterexample"
    MISSING_PREMISE = "missing premise"
    BROKEN_DEPENDENCY = "broken dependency"
    TWO_CONVENTIONS = "two conventions"
    # The check itself went wrong.
    TIME_LIMIT = "time limit"
    WORKER_DIED = "worker died"
    OUT_OF_SPACE = "too large"
    INTERNAL_ERROR = "internal error"
    CONFLICT = "bug"
