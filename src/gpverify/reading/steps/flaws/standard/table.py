"""The standard formulas. Each lists all its right forms, since an unlisted one may look wrong.

Only letters in the right places count, so `x` stands for a bracketed difference too.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Standard:
    """It is looked for where `words` match the sentence or the left side, and the sides fit."""

    name: str
    words: str
    forms: tuple[str, ...]
    left: str = ""
    right: str = ""
    has_fixed_scale: bool = False  # so that another constant or length in it is a slip

    def is_named(self, words: str, left: str, right: str) -> bool:
        texts = (self.words, f"{words} {left.lower()}"), (self.left, left), (self.right, right)
        return all(re.search(pattern, text) for pattern, text in texts)


def _each(form: str, *choices: str) -> Iterator[str]:
    """The form with each choice in the place of @."""
    return (form.replace("@", choice) for choice in choices)


_SPREADS = ("v", "s^2", "(1/v)", "(1/s^2)")
_DIVISORS = ("(n - 1)", "n", "(n - 2)", "(n + 1)", "1")
_SCALES = (r"\frac{1}{n}", r"\frac{1}{2n}", r"\frac{1}{2}", "")
_SUM, _PRODUCT = r"\sum_{i=1}^n", r"\prod_{i=1}^n"

# Densities of x that the library of laws lacks. A vector of d parts is one number here.
DENSITIES = {
    "Normal": (
        *_each(r"(2\pi)^{-d/2} (@)^{-1/2} e^{-(x - m)^2/(2 @)}", *_SPREADS, "(1)"),
        *_each(r"(2\pi)^{-d/2} (@)^{-1/2} e^{-x^2/(2 @)}", *_SPREADS, "(1)"),
        *_each(r"(2\pi \cdot @)^{-d/2} e^{-(x - m)^2/(2 @)}", *_SPREADS),
        *_each(r"(2\pi \cdot @)^{-d/2} e^{-x^2/(2 @)}", *_SPREADS),
        *_each(r"(2\pi \cdot @)^{-1/2} e^{-(x - m)^2/(2 @)}", *_SPREADS),
        *_each(r"(2\pi \cdot @)^{-1/2} e^{-x^2/(2 @)}", *_SPREADS),
    ),
}
# Right formulas that are one edit from another, and are never meant by a slip.
LOOKALIKES = (
    *_each(r"2 (2\pi \cdot @)^{-1/2} e^{-x^2/(2 @)}", *_SPREADS, "(1)"),
    *_each(r"\frac{2}{\pi \cdot @ (1 + x^2/@^2)}", "s", "(1)"),
)
PLANAR = (
    *_each(r"\frac{1}{2\pi \sqrt{v}} e^{-@^2/(2 v)}", "x", "(x - m)"),
    *_each(r"\frac{1}{2\pi \cdot @} e^{-x^2/(2 @)}", *_SPREADS, "(1)"),
    *_each(r"\frac{1}{2\pi \cdot @} e^{-(x - m)^2/(2 @)}", *_SPREADS, "(1)"),
)
STANDARDS = (
    Standard(
        "the Dirichlet density",
        "dirichlet| dir",
        has_fixed_scale=True,
        forms=(
            rf"\frac{{\Gamma({_SUM} a_i)}}{{{_PRODUCT} \Gamma(a_i)}} {_PRODUCT} x_i^{{a_i - 1}}",
        ),
    ),
    Standard(
        "the multinomial mass",
        "multinomial| mult",
        (r"\frac{m!}{\prod_{i=1}^n x_i!} \prod_{i=1}^n p_i^{x_i}",),
    ),
    Standard(
        "the logistic function",
        "sigmoid|logistic function",
        (r"\frac{1}{1 + e^{-x}}",),
        left=r"^(?:σ|[gS]|sigmoid|logistic)\([^-]\)$",
    ),
    Standard(
        "the softmax",
        "softmax",
        (
            *_each(rf"\frac{{e^{{@y}}}}{{{_SUM} e^{{@x_i}}}}", "", "-", "t", "(1/t)", "-t"),
            *_each(rf"\frac{{e^{{@x_i}}}}{{{_SUM} e^{{@x_i}}}}", "", "-", "t", "(1/t)", "-t"),
        ),
    ),
    Standard(
        "a sample's variance",
        "variance",
        (
            *_each(rf"\frac{{1}}{{@}} {_SUM} x_i^2", *_DIVISORS),
            *_each(rf"\frac{{1}}{{@}} {_SUM} (x_i - m)^2", *_DIVISORS),
        ),
        left=r"^(?:[sS]|σ\S?)(?:_.{1,6})?\^\{?2\}?(?:_.{1,6})?$",
    ),
    Standard(
        "a sample's standard deviation",
        "standard deviation",
        (
            *_each(rf"\sqrt{{\frac{{1}}{{@}} {_SUM} x_i^2}}", *_DIVISORS),
            *_each(rf"\sqrt{{\frac{{1}}{{@}} {_SUM} (x_i - m)^2}}", *_DIVISORS),
        ),
        left=r"^(?:[sS]|SD|σ\S?)(?:_[^^]{1,6})?$",
    ),
    Standard(
        "a sum of squared errors",
        r"(?<!root )(?<!root-)mean[ -]squared? error|sum of (?:the )?squared"
        r"|residual sum of squares|\b(?:mse|rss|sse)\b",
        tuple(_each(f"@ {_SUM} x_i^2", *_SCALES, *_each(r"\frac{1}{@}", *_DIVISORS))),
        left=r"^(?:MSE|RSS|SSE|[LJEQRSℒℓ])[^-+∂]*$",
    ),
    Standard(
        "the root of a mean squared error",
        r"root[ -]mean[ -]square|\brmse\b",
        tuple(_each(rf"\sqrt{{\frac{{1}}{{@}} {_SUM} x_i^2}}", *_DIVISORS)),
        left="^RMS",
    ),
    Standard(
        "the binary cross-entropy",
        r"entropy|log[ -]?(?:loss|likelihood)|logistic|bernoulli|\bloss\b|\bcost\b",
        (
            *_each(r"@ (y \cdot \ln(p) + (1 - y) \ln(1 - p))", "", "-"),
            *_each(r"@ (p \cdot \ln(p) + (1 - p) \ln(1 - p))", "", "-"),
            *[
                rf"{sign} {scale} {_SUM} (y_i \cdot \ln({p}) + (1 - y_i) \ln(1 - {p}))"
                for sign in ("", "-")
                for scale in ("", r"\frac{1}{n}")
                for p in ("p", "p_i", "y_i")
            ],
        ),
    ),
    Standard(
        "a correlation",
        "correlation",
        (
            r"\frac{c}{s t}",
            rf"\frac{{{_SUM} x_i y_i}}{{\sqrt{{{_SUM} x_i^2}} \sqrt{{{_SUM} y_i^2}}}}",
        ),
        left=r"^(?:[rρ]|[cC]orr?)(?:_.{1,6}|\(.*\))?$",
        right=r"[cC]ov.*(?:[vV]ar|SD|sd)|∑",
    ),
    Standard(
        "the divergence of two normal laws",
        r"\bkl\b|kullback|divergence|_\{?kl",
        (
            *_each(r"\ln(t/s) + \frac{s^2 + @^2}{2 t^2} - \frac12", "(m - u)", "m"),
            *_each(r"\frac12 \ln(w/v) + \frac{v + @^2}{2 w} - \frac12", "(m - u)", "m"),
            *_each(r"\frac12 (m^2 + @ - 1 - \ln(@))", "s^2", "v"),
            *_each(rf"\frac12 {_SUM} (m_i^2 + @ - 1 - \ln(@))", "s_i^2", "v_i"),
        ),
        left="^(?:D|KL|𝒟|𝔻)",
        has_fixed_scale=True,
    ),
    Standard(
        "the entropy of a normal law",
        "entropy",
        tuple(_each(r"\frac12 \ln(2\pi \cdot @) + \frac12", *_SPREADS)),
        has_fixed_scale=True,
    ),
    Standard(
        "the generating function of a normal law",
        r"(?:moment.generating|mgf).*(?:normal|gauss)|(?:normal|gauss).*(?:moment.generating|mgf)",
        tuple(_each("e^{m t + @ t^2/2}", "s^2", "v")),
        has_fixed_scale=True,
        left=r"^[Mm](?:_.)?\(.\)$",
    ),
    Standard(
        "the squared exponential kernel",
        r"\brbf\b|radial basis|squared.exponential|gaussian kernel",
        tuple(
            f"{height} e^{{-x^2 {rate}}}"
            for height in ("", "a", "a^2")
            for rate in ("/(2 l^2)", "/l^2", "/(2 l)", "/l", "l", "l/2", "l^2", "", "/2")
        ),
        left=r"^[kKκ]",
    ),
    Standard(
        "a Taylor expansion to second order",
        "taylor|second.order|quadratic approx",
        tuple(_each("a @ c x^2/2", "+ b x +", "+ b x -", "- b x +", "+", "-")),
        right=r"''|′′|∇\^2|[H𝐇]",
        has_fixed_scale=True,
    ),
    Standard(
        "Pearson's statistic",
        r"χ\^2|chi.square|pearson",
        tuple(_each(rf"{_SUM} \frac{{(o_i - a_i)^2}}{{@}}", "a_i", "o_i", "a_i^2")),
        left=r"^(?:[χX]\^2|[QT]$)",
    ),
    Standard(
        "the Bayesian information criterion",
        r"\bbic\b",
        tuple(_each(r"@ (k \cdot \ln(m) - 2 \ln(L))", "", "-", r"-\frac12", r"\frac12")),
        left="^BIC",
    ),
    Standard(
        "Akaike's information criterion",
        r"\baic\b",
        tuple(_each(r"@ (2 k - 2 \ln(L))", "", "-", r"-\frac12", r"\frac12")),
        left="^AIC",
    ),
)
