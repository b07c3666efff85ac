"""`O`, `o`, `~` and `→`. Each page comes with what becomes of its last step."""

import pytest

from gpverify.audit.results import PASSING

REMAINDERS = [
    ("holds", r"e^x = 1 + x + x^2/2 + O(x^3)"),
    ("suspect", r"\sin x = x + x^3/6 + O(x^5)"),
    ("refuted", r"\sin x = x + x^3/6 + O(x^5) \quad (x \to 0)"),
    ("refuted", r"As $x \to 0$, $$\cos x = 1 + \mathcal{O}(x^3)$$"),
    ("refuted", r"$$\cos x = 1 + o(x^2)$$ as $x \to 0$."),
    ("holds", r"$$\cos x = 1 + o(x)$$ for small $x$."),
    ("holds", r"(x+1)^3 = x^3 + O(x^2)"),
    ("holds", r"\ln x = (x-1) + O((x-1)^2)"),
    ("holds", r"\sqrt{n+1} = \sqrt{n} \left(1 + \frac{1}{2n} + O(n^{-2})\right)"),
    ("refuted", r"\sqrt{n+1} = \sqrt{n} \left(1 + \frac{1}{n} + O(n^{-2})\right)"),
    ("holds", r"\sum_{k=1}^n k = n^2/2 + O(n)"),
    ("holds", r"n \ln(1 + a/n) = a - \frac{a^2}{2n} + O(1/n^2)"),
    ("suspect", r"n \ln(1 + a/n) = a + \frac{a^2}{2n} + O(1/n^2)"),
    ("holds", r"(1 + a/n)^n = e^a (1 - \frac{a^2}{2n} + O(n^{-2}))"),
    ("suspect", r"(1 + a/n)^n = e^a (1 + \frac{a^2}{2n} + O(n^{-2}))"),
    ("open", r"2 O(nm) = O(nm)"),
    ("holds", r"1 - e^{-ah} = ah + o(h)"),
    ("suspect", r"1 - e^{-ah} = 2ah + o(h)"),
    ("holds", r"n (1/n + O(1/n^2)) = 1 + O(1/n)"),
    ("refuted", r"n (1/n + O(1/n^2)) = 1 + O(1/n^2)"),
    ("holds", r"n \cdot o(1/n) = o(1)"),
    ("refuted", r"n \cdot O(1/n) = o(1)"),
    ("holds", r"\sqrt{x + x^2} = \sqrt{x} + O(x) \quad (x \to 0^+)"),
    ("holds", r"|x| = O(x) \quad (x \to 0)"),
    ("holds", r"e^{-1/x} = O(x^2) \quad (x \to 0^+)"),
    ("holds", r"$$1/n = O(n)$$ $$n \ln n = O(n^2)$$"),
    ("refuted", r"n^2 = O(n)"),
    ("holds", r"\sin k = k + O(k^3)"),
    ("holds", r"f(x+h) = f(x) + h f'(x) + \frac{h^2}{2} f''(x) + O(h^3)"),
    ("suspect", r"f(x+h) = f(x) + h f'(x) + h^2 f''(x) + O(h^3)"),
    ("holds", r"f'(x) = \frac{f(x+h) - f(x-h)}{2h} + O(h^2)"),
    ("suspect", r"\frac{f(x+h) - f(x)}{h} = f'(x) + O(h^2)"),
    ("suspect", r"\frac{f(x+h) - 2f(x) + f(x-h)}{h^2} = f''(x) + O(h^3)"),
    ("open", r"At the maximum, $$f(x+h) - f(x) = \frac{h^2}{2} f''(x) + O(h^3)$$"),
    ("open", r"y(t+h) - y(t) = h g(t) + O(h^2)"),
    # Only one side holds, and that may be the one that is meant.
    ("open", r"e^{-1/x} = O(x^2) \quad (x \to 0)"),
    ("refuted", r"e^{1/x} = O(x^2) \quad (x \to 0)"),
    ("open", r"x^2 + x = O(x^2)"),
    ("open", r"(-1)^n/n = O(1/n)"),
    ("open", r"e^{-an} = O(1/n)"),
    # A symbol may move with the variable.
    ("open", r"np = \lambda + o(1) \quad (n \to \infty)"),
    ("open", r"Let $0 < p < 1$. Then $$n p = O(1) \quad (n \to \infty)$$"),
    ("open", r"For large $n$, $$(1+x)^n = 1 + nx + O(x^2)$$"),
    ("open", r"n a_n = O(n)"),
    ("open", r"n p = O(1) \quad (n \to \infty)"),
    ("open", r"Let $p = 1/\sqrt{n}$. Then $$p/n = O(n^{-2}) + O(e^{-n})$$"),
]
EQUIVALENTS = [
    ("holds", r"n! \sim \sqrt{2\pi n} (n/e)^n"),
    ("suspect", r"n! \sim \sqrt{2\pi n} (n/e)^{2n}"),
    ("holds", r"\sin x \sim x \quad \text{as } x \to 0"),
    ("refuted", r"\sin x \sim x^2 \quad \text{as } x \to 0"),
    ("suspect", r"1 - \cos x \sim x^2/3 \quad \text{as } x \to 0"),
    ("open", r"n(n+1)/2 \sim n^2"),
    ("assumed", r"As $n \to \infty$, let $$y \sim N(0, 1/n)$$"),
    ("assumed", r"X_n \sim \mathrm{Bin}(n, 1/n) \quad (n \to \infty)"),
]
LIMITS = [
    ("holds", r"As $n \to \infty$, $$(1 + 2/n)^n \to e^2$$"),
    ("refuted", r"$$(1 + 2/n)^n \to e$$ as $n \to \infty$."),
    ("holds", r"$$\frac{a + n}{b + n} \to 1$$ for large $n$."),
    ("holds", r"\frac{n}{n+1} \to 1"),
    ("holds", r"As $x \to \infty$, $$x - \ln x \to \infty$$"),
    ("open", r"As $n \to \infty$, $$k/n \to 1/2$$"),
    ("open", r"As $n \to \infty$ and $p \to 0$, $$(1-p)^n \to 0$$"),
]


@pytest.mark.parametrize(("expected", "text"), [*REMAINDERS, *EQUIVALENTS, *LIMITS])
def test_last_step(judged_page, expected, text):
    last = judged_page(text if "$$" in text else f"$$\n{text}\n$$\n")[-1]
    found = "holds" if last.verdict in PASSING else "suspect" if last.suspect else last.verdict
    assert found == expected, last.reason
