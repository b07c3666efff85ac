"""The rules that give a relation its role. A result names those that it relied on."""

from enum import Enum
from typing import Literal

Role = Literal["definition", "supposition", "model", "claim"]


class Rule(Enum):
    """Each rule has its role, its reason, and a page whose last step it decides."""

    role: Role
    reason: str
    example: str

    def __init__(self, role: Role, reason: str, example: str) -> None:
        self.role, self.reason, self.example = role, reason, example

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def is_uncheckable(self) -> bool:
        """Whether it makes a claim of a relation whose left side has no formula to compare."""
        return self in (Rule.CONCLUSION, Rule.RESULT, Rule.DERIVED_LAW)

    DEFINING_SIGN = ("definition", "its sign marks a definition", r"$$ y := 2x $$")
    FIRST_VALUE = ("definition", "it gives {left} a value", r"$$ y = 2x $$")
    NEW_VALUE = (
        "definition",
        "it gives {left} a new value",
        r"$$ y = 2x $$ Now define $$ y = 3x $$",
    )
    NAMED_RESULT = ("definition", "it gives {right} a value", r"$$ a + 2b = c $$")
    UPDATE = ("definition", "it updates {left}", r"$$ w \leftarrow w - a g $$")
    REPEATED = (
        "definition",
        "it repeats an earlier line",
        r"$$ y = g(x) $$ Recall that $$ y = g(x) $$",
    )

    SUPPOSE_DIRECTIVE = (
        "supposition",
        "a directive supposes it",
        r"<!-- gpverify: suppose --> $$ x^2 = 2x $$",
    )
    IMPOSED = ("supposition", "the words before it impose it", r"Suppose that $$ x^2 = 2x $$")
    GIVEN_VALUE = (
        "supposition",
        "it gives {left} a value, as data",
        r"$$ m = t/n $$ In this sample, $$ m = 5.2 $$",
    )
    FIRST_ROW = (
        "supposition",
        "it is the first row of an equation being solved",
        r"$$ 2x + 1 = 7 \Rightarrow x = g(3) $$",
    )
    STATIONARY = (
        "supposition",
        "it sets a derivative to zero",
        r"The slope vanishes: $$ n/p - m = 0 $$",
    )
    CONSTRAINT = ("supposition", "it is a constraint", r"$$ \sum_{i=1}^k p_i = 1 $$")
    CONDITION = ("supposition", "a condition on its symbols", r"$$ 0 < p $$")

    FIRST_LAW = ("model", "a statement about distributions", r"$$ X \sim N(0, 1) $$")

    CLAIM_DIRECTIVE = (
        "claim",
        "a directive claims it",
        r"<!-- gpverify: claim --> Suppose that $$ x + x = 2x $$",
    )
    DECLARED = (
        "claim",
        "directives declare all of its symbols",
        r"<!-- gpverify: assume x > 0 --> If $$ x + x = 2x $$",
    )
    IDENTITY = ("claim", "nothing imposes it", r"$$ x + x = 2x $$")
    ROW = ("claim", "it continues an equation", r"$$ 2x + 1 = 7 \Rightarrow x = 3 $$")
    ESTIMATE = (
        "claim",
        "an estimate solves its stationarity condition",
        r"$$ \ell(a) = n \ln a - t a $$ The maximum is at $$ \hat a = n/t $$",
    )
    RETURNING = ("claim", "{left} has a value already", r"$$ y = x + x $$ So $$ y = 2x $$")
    INVERTED = ("claim", "{left} is in the other side's definition", r"$m = 2k$, so $$ k = m/2 $$")
    SELF_REFERENCE = ("claim", "{left} stands on both sides", r"$$ x = 2x - x $$")
    LOGARITHM = (
        "claim",
        "ℓ is the logarithm of L",
        r"$$ L(a) = e^{-ta} $$ Take logs: $$ \ell(a) = -ta $$",
    )
    SAMPLE_LIKELIHOOD = (
        "claim",
        "a sample's likelihood is the product of its densities",
        r"$$ f(x; a) = a e^{-ax} $$ The likelihood is $$ L(a) = a^n e^{-a \sum_{i=1}^n x_i} $$",
    )
    NAMED_DENSITY = (
        "claim",
        "{left} is the density of a law that the page names",
        r"Let $X \sim \mathrm{Poi}(a)$. $$ P(X = 2) = a^2 e^{-a}/2 $$",
    )
    KERNEL = (
        "claim",
        "the law is read off the density before it",
        r"$$ p(a \mid y) \propto a^y e^{-2a} $$ So $$ a \mid y \sim \mathrm{Gam}(y + 1, 2) $$",
    )
    BARE_FUNCTION = (
        "claim",
        "{left} is a function that has a formula, written without its arguments",
        r"$$ g(a) = 2a $$ So $$ g = a + a $$",
    )
    RELATED_FUNCTION = (
        "claim",
        "an earlier function fixes {left}, as a distribution function fixes its density",
        r"$$ F(x) = 1 - e^{-ax} $$ Its density is $$ f(x) = a e^{-ax} $$",
    )
    BAYES = (
        "claim",
        "the formulas of a prior and a likelihood fix {left}",
        r"$$ p(a) = e^{-a}, \quad p(y|a) = a e^{-ay} $$ $$ p(a|y) \propto a e^{-a(y+1)} $$",
    )
    CLOSED_FORM = (
        "claim",
        "a formula for a sequence satisfies its recurrence",
        r"$$ a_{n+1} = 2 a_n + 1 $$ So $$ a_n = 2^n - 1 $$",
    )
    UNROLLED = (
        "claim",
        "a recurrence is put into itself",
        r"$$ a_n = 2 a_{n-1} + 1 $$ So $$ a_n = 4 a_{n-2} + 3 $$",
    )
    NEXT_MEMBER = (
        "claim",
        "a recurrence fixes {left}",
        r"$$ a_0 = 1, \quad a_{n+1} = 2 a_n + 1 $$ So $$ a_1 = 3 $$",
    )
    ROOT = (
        "claim",
        "a root or a fixed point satisfies its equation",
        r"$$ a_{n+1} = 2 a_n + 1 $$ Its fixed point is $$ a^* = -1 $$",
    )
    POINT_OF_LAW = (
        "claim",
        "the law at hand fixes {left}, as it does its mode or its median",
        r"The cdf is $$ F(x) = 1 - e^{-ax} $$ The median is $$ m = \ln(2)/a $$",
    )
    PLUGGED_IN = (
        "claim",
        "{left} is a quantity at the estimates",
        r"$$ v = 2a $$ Put $\hat a = t/n$. There, $$ \hat v = 2t/n $$",
    )
    CONCLUSION = (
        "claim",
        "it is the conclusion of a theorem",
        r"**Theorem.** If $x > 0$, then $$ y = 2x $$",
    )
    RESULT = ("claim", "the words before it present it as a result", r"Therefore $$ y = 2x $$")
    DERIVED_LAW = (
        "claim",
        "the page's model determines this law",
        r"Let $X \sim N(0, 1)$. $$ 2X \sim N(0, 4) $$",
    )

    # These add a step that the page implies.
    TOTAL_MASS = (
        "claim",
        "what the words call a density has total 1",
        r"The exponential density is $$ f(x) = a e^{-ax} $$",
    )
    ZERO_SLOPE = (
        "claim",
        "a condition agrees with the derivative that is set to zero",
        r"$$ \ell(a) = n \ln a - ta $$ Set its derivative to zero: $$ n/a - t = 0 $$",
    )
    FIRST_MEMBER = (
        "claim",
        "a formula for a sequence gives its first members",
        r"$$ a_0 = 0, \quad a_{n+1} = 2 a_n + 1 $$ So $$ a_n = 2^n - 1 $$",
    )
    CONVERSE = ("claim", "⇔ holds both ways", r"$$ 2x + 1 > 7 \iff x > 3 $$")
    ACROSS = (
        "claim",
        "the members on each side of an unread one are equal",
        r"$$ x + x = \twice{x} = 2x $$",
    )
