"""The excuses for a claim that fails as read. A result names the one that kept it open."""

from dataclasses import replace
from enum import Enum

from gpverify.claims.causes import Cause
from gpverify.claims.claims import ANY_PART, SIGN_OR_NUMBER, Slip, Unread


class Excuse(Enum):
    """Each has its cause, its reason, and a page whose last step fails and is excused by it."""

    cause: Cause
    reason: str
    example: str

    def __init__(self, cause: Cause, reason: str, example: str) -> None:
        self.cause, self.reason, self.example = cause, reason, example

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    def given(self, *directives: str, suspect: bool = False, **parts: object) -> Unread:
        said = self.reason.format(**parts)
        plain = Unread(self.cause, said, directives or ("claim",), self.label, suspect)
        lapses_for, suspect_for = _WEAK.get(self, ((), ()))
        return replace(plain, lapses_for=lapses_for, suspect_for=suspect_for)

    DENIED = (
        Cause.RELATED_IN_WORDS,
        "the words around it may deny it, or only entertain it",
        r"It is wrong to write $$ (a+b)^2 = a^2 + b^2 $$",
    )
    APPROXIMATED = (
        Cause.APPROXIMATION,
        "the words before it announce an approximation",
        r"Ignoring the square, $$ (1+x)^2 = 1 + 2x $$",
    )
    AGREED = (
        Cause.RELATED_IN_WORDS,
        "it may be a convention for what has no value",
        r"$$ 0 \log 0 = 0 $$",
    )
    CONDITION_IN_WORDS = (
        Cause.RELATED_IN_WORDS,
        "the words before it may state a condition: add it with `assume`",
        r"When the groups are equal, $$ (a+b)^2 = 4ab $$",
    )
    INFINITE = (
        Cause.DIVERGENCE,
        "it may be meant to diverge, and sides that are both infinite are not compared",
        r"$$ \infty = \sum_{k=1}^\infty 1 = \sum_{k=1}^\infty k/k $$",
    )
    ANTIDERIVATIVE = (
        Cause.UNSTATED_CONDITION,
        "its chain ends in a constant, so its integrals may be antiderivatives",
        r"$$ F(x) + C = \int_0^x 2t \, dt = x^2 + 1 $$",
    )
    ROUNDED = (Cause.APPROXIMATION, "its numbers may be rounded", r"$$ x/3 + 1 = 0.33 x + 1 $$")
    OTHER_UNITS = (
        Cause.RELATED_IN_WORDS,
        "its numbers may be in different units: write the conversion in the formula",
        r"With $r = 5$ percent, $$ 1000 r = 50 $$",
    )
    DEPENDENT = (
        Cause.MISSING,
        "{names} may depend on the other symbols: {advice}",
        r"$$ (\hat\mu - a)^2 + \hat\mu = \hat\mu $$",
    )
    ONE_SIDED = (
        Cause.RELATED_IN_WORDS,
        "{names} on one side only: {advice}",
        r"$$ p (1 - p) = p q $$",
    )
    DISTANT = (
        Cause.DISTANT_PREMISE,
        "it rests on {names}, which may not hold here",
        "$$ q = 1 - p $$\n\n# Next\n\n$$ p q = p (1 + p) $$",
    )
    MAYBE_EQUATION = (
        Cause.IDENTITY_OR_EQUATION,
        "it may be an equation or a condition, and no identity",
        r"The curves meet at $$ x^3 = 2x + 4 $$",
    )
    MAYBE_UPDATE = (
        Cause.IDENTITY_OR_EQUATION,
        "it defines a name by itself, so it is an update, an equation or a slip",
        r"$$ n = n + 1 $$",
    )
    MAYBE_REDEFINED = (
        Cause.RELATED_IN_WORDS,
        "it may give the function's name to another one",
        r"$$ g(a) = 2a $$ $$ g(b) = 3b $$",
    )
    OTHER_CASE = (
        Cause.RELATED_IN_WORDS,
        "it may give the value on line {line} in another case, or reuse its name",
        r"$$ y = 2x $$ In the other group, $$ y = 3x $$",
    )
    UNLINKED = (
        Cause.RELATED_IN_WORDS,
        "no word says whether it continues line {line}",
        r"$$ y = 2x $$ $$ y = 3x $$",
    )
    UNSTATED_PREMISE = (
        Cause.RELATED_IN_WORDS,
        "it may need an equation besides line {line}",
        r"Suppose that $$ a x = b $$ So $$ x = c/a $$",
    )
    HARD_PREMISE = (
        Cause.OUT_OF_SPACE,
        "the equation on line {line} sums over a table, and is not used as a premise",
        r"Suppose that $$ \sum_{i=1}^n \sum_{j=1}^n y_{ij} = 2m $$ So $$ m = y_{11} $$",
    )
    NARROWER = (
        Cause.UNSTATED_CONDITION,
        "it is enough for line {line}, but does not follow from it",
        r"$$ 2x > 1 \Rightarrow x > 5 $$",
    )
    ONE_WAY = (
        Cause.UNSTATED_CONDITION,
        "it follows from line {line}, but is said to give that line back too",
        r"Let $x > 0$. $$ 2x > 10 \iff x > 1 $$",
    )
    TWO_READINGS = (
        Cause.AMBIGUOUS,
        "it or line {line} can be read in two ways: add brackets",
        r"Let $c > 0$. $$ e^{cn} = 2 \Rightarrow n = \ln 3/c $$",
    )
    UNREAD_BETWEEN = (
        Cause.UNSTATED_CONDITION,
        "the member between its sides could not be read, and may bring in a condition",
        r"$$ \sqrt{x^2 y^2} = \size{xy} = xy $$",
    )
    GUESSED_MACRO = (
        Cause.UNKNOWN,
        "{names} is not defined, and is read in its customary sense: define it",
        r"$$ \half (a + b)^2 = a^2 + b^2 $$",
    )
    LEFT_BEHIND = (
        Cause.UNSTATED_CONDITION,
        "it holds if {said}, which the page may have left behind: say so again",
        r"Suppose $x > 0$. Then $$ |x| = x $$ In general, $$ \sqrt{x^2} = x $$",
    )
    EITHER_SIGN = (
        Cause.UNSTATED_CONDITION,
        "one side needs {names} > 0, but the page allows it to be negative",
        r"For $x \neq 0$, $$ \log x^2 = 2 \log x $$",
    )
    UNNORMALISED = (
        Cause.RELATED_IN_WORDS,
        "it is called a density, so its total should be 1",
        r"The density is $$ f(x) = 3x, \quad 0 < x < 1 $$",
    )
    ESCAPED_VARIABLE = (
        Cause.ILL_FORMED,
        "{names} is summed or integrated out on the left, but still stands on the right",
        r"$$ \int_0^1 g(u, v) \, du = r(u) $$",
    )
    STRAY_INDEX = (
        Cause.ILL_FORMED,
        "the terms lack their index {index}, and nothing binds {names}",
        r"$$ s = \sum_{i=1}^n y_j $$",
    )
    REBOUND_INDEX = (
        Cause.ILL_FORMED,
        "{names} is the index of a sum, and also its bound or the index of the sum around it",
        r"$$ s = \sum_{i=1}^n \sum_{i=1}^m y_{ij} $$",
    )
    UNMATCHED_BRACKET = (Cause.ILL_FORMED, "a {names} has no partner", r"$$ y = 2(a + b $$")
    CROSSED_BRACKETS = (Cause.ILL_FORMED, "a {old} is closed by a {new}", r"$$ y = 2(a + b] $$")
    UNBRACED_ARGUMENT = (
        Cause.ILL_FORMED,
        "{names} takes only the ( after it: put braces around what it is meant to take",
        r"$$ y = \sqrt(a + b) $$",
    )
    HALF_FRACTION = (Cause.ILL_FORMED, "a fraction has no denominator", r"$$ y = \frac{1/2} + a $$")
    BARE_COMMAND = (Cause.ILL_FORMED, "{names} lacks its backslash", r"$$ y = 2 + theta $$")
    UNEVEN_DERIVATIVE = (
        Cause.ILL_FORMED,
        "a derivative is of order {names} above the line, but not below it",
        r"$$ h = \frac{\partial^2 g}{\partial u} $$",
    )
    LOST_DIFFERENTIAL = (
        Cause.ILL_FORMED,
        "an integral lacks its differential, which the page's other integrals have",
        r"$$ " + r"a = \int_0^1 g(u) \, du, " * 5 + r"b = \int_0^1 h(u) $$",
    )
    LOST_INDEX = (
        Cause.ILL_FORMED,
        "{names} lacks the index {index}, which it has elsewhere in the formula",
        r"$$ \prod_{i=1}^n g(x_i) = \prod_{i=1}^n h(x) $$",
    )
    FROZEN_FACTOR = (
        Cause.ILL_FORMED,
        "the sum over {index} repeats the numerator, but its factor {names} keeps the old index",
        r"$$ r_k = \frac{w_k u_k}{\sum_{j=1}^m w_k u_j} $$",
    )
    MULTIPLIED_LOGARITHMS = (
        Cause.ILL_FORMED,
        "a logarithm is given as a product of logarithms, where a sum is usual",
        r"$$ \log g(u) = \prod_{i=1}^n \log h(u_i) $$",
    )
    ODD_BOUND = (
        Cause.ILL_FORMED,
        "{index} runs to {new} here, and to {old} elsewhere on the page",
        r"$$ " + r"a = \sum_{i=1}^n x_i, " * 4 + r"b = \sum_{i=1}^N x_i^2 $$",
    )
    BROKEN_PATTERN = (
        Cause.ILL_FORMED,
        "the members of “{place}” do not keep to one pattern",
        r"$$ m = g(x_1, x_2, \ldots, z_n) $$",
    )
    UNBRACED_SCRIPT = (
        Cause.ILL_FORMED,
        "only the first character of {names} is set as a script: put braces around it",
        r"$$ y = 2^10 $$",
    )
    UNUSED_ARGUMENT = (
        Cause.ILL_FORMED,
        "the formula lacks its argument {index}, and has {names}, which nothing introduces",
        r"$$ g(t) = a e^{-ax} $$",
    )
    MISCOPIED = (
        Cause.ILL_FORMED,
        "{old} becomes {new} in “{place}”, which is otherwise copied from the member before",
        r"$$ \rem{u} + a (x_1 + y_1)^2 / b = \rest + a (x_1 - y_1)^2 / b $$",
    )
    NONSTANDARD = (
        Cause.ILL_FORMED,
        "one change makes it the usual formula for {names}: {new}",
        r"$$ p(x) = \frac{1}{\sqrt{2\pi v}} e^{-(x - m)^2/v} $$",
    )
    ABSORBED_CONSTANT = (
        Cause.UNSTATED_CONDITION,
        "holds if a constant is dropped: write `+ \\text{{const}}` or ∝",
        r"$$ p(x) \propto 2 e^{-x} = e^{-x} $$",
    )


# The slips that an excuse cannot account for: those that are refuted, and those that are suspect.
_WEAK: dict[Excuse, tuple[tuple[Slip, ...], tuple[Slip, ...]]] = {
    Excuse.DEPENDENT: (SIGN_OR_NUMBER, ("symbol",)),
    Excuse.ONE_SIDED: (SIGN_OR_NUMBER, ("symbol",)),
    Excuse.UNSTATED_PREMISE: (SIGN_OR_NUMBER, ()),
    Excuse.HARD_PREMISE: (SIGN_OR_NUMBER, ()),
    Excuse.CONDITION_IN_WORDS: ((), ANY_PART),
    Excuse.UNLINKED: (("sign",), ("number",)),
    Excuse.UNREAD_BETWEEN: ((*SIGN_OR_NUMBER, "symbol"), ()),
    Excuse.GUESSED_MACRO: (SIGN_OR_NUMBER, ()),
    Excuse.DISTANT: ((), SIGN_OR_NUMBER),
    Excuse.ROUNDED: ((), ("sign",)),
    Excuse.APPROXIMATED: ((), ("sign", "symbol")),
}


def together(*excuses: Unread | None) -> Unread | None:
    """The first excuse that always applies, which yields to a slip only where all of them do."""
    found = sorted(filter(None, excuses), key=lambda excuse: excuse.only_if_undefined)
    firm = [excuse for excuse in found[1:] if not excuse.only_if_undefined]
    if not firm:
        return found[0] if found else None
    first = found[0]
    lapses_for = tuple(
        slip
        for slip in first.lapses_for
        if all(slip in other.lapses_for or other.unless_repaired for other in firm)
    )
    suspect_for = tuple(
        slip
        for slip in (*first.lapses_for, *first.suspect_for)
        if slip not in lapses_for
        if all(slip in (*o.lapses_for, *o.suspect_for) or o.suspect for o in firm)
    )
    return replace(first, lapses_for=lapses_for, suspect_for=suspect_for)
