"""Maxima, minima and their places. Each page comes with what becomes of its last step."""

import pytest

from gpverify.audit.results import PASSING

SAME_PLACE = [
    ("holds", r"\arg\max_p p^k (1-p)^{n-k} = \arg\max_p k \ln p + (n-k) \ln(1-p)"),
    ("open", r"\arg\max_p p^k (1-p)^{n-k} = \arg\max_p k \ln p + n \ln(1-p)"),
    ("suspect", r"\arg\max_p p^k (1-p)^{n-k} = \arg\min_p k \ln p + (n-k) \ln(1-p)"),
    ("holds", r"\arg\max_m e^{-(y-m)^2/(2\sigma^2)} = \arg\min_m (y-m)^2"),
    ("holds", r"\arg\min_m \frac1n \sum_{i=1}^n (y_i-m)^2 + c = \arg\min_m \sum_{i=1}^n (y_i-m)^2"),
    ("holds", r"\arg\min_x (x-a)^2 = \arg\min_x x^2 - 2ax"),
    ("open", r"\arg\min_x (x-a)^2 = \arg\min_x x^2 + 2ax"),
    ("holds", r"\arg\min_x |x-a| = \arg\min_x (x-a)^2"),
    ("holds", r"\arg\max_t \prod_{i=1}^n p(x_i|t) = \arg\min_t -\sum_{i=1}^n \log p(x_i|t)"),
    ("suspect", r"\arg\max_t \prod_{i=1}^n p(x_i|t) = \arg\max_t -\sum_{i=1}^n \log p(x_i|t)"),
    ("holds", r"\arg\max_t p(t|y) = \arg\max_t \log p(y|t) + \log p(t)"),
    ("open", r"\arg\max_t p(y|t) p(t) = \arg\max_t p(y|t)"),
    (
        "holds",
        r"\arg\max_{\mathbf w} p(y|\mathbf w) = \arg\max_{\mathbf w} \ln p(y|\mathbf w)",
    ),
    ("holds", r"\arg\max_b \exp(-\frac{1}{2\sigma^2} \|y - Xb\|_2^2) = \arg\min_b \|y - Xb\|^2"),
    ("open", r"\arg\min_b \|y - Xb\|_1 = \arg\min_b \|y - Xb\|_2"),
    ("holds", r"\arg\max_j \frac{e^{z_j}}{\sum_{k=1}^K e^{z_k}} = \arg\max_j z_j"),
    ("holds", r"\arg\max_{t \in \Theta} g(t) = \arg\min_t -g(t)"),
    # A factor may be negative or 0, and a square is not increasing.
    ("open", r"\arg\min_x c (x-1)^2 = \arg\min_x (x-1)^2"),
    ("holds", r"Let $c > 0$. $$\arg\min_x c (x-1)^2 = \arg\min_x (x-1)^2$$"),
    ("open", r"Let $c \ge 0$. $$\arg\min_x c (x-1)^2 = \arg\min_x (x-1)^2$$"),
    ("open", r"\arg\min_x (x^2-1) = \arg\min_x (x^2-1)^2"),
    ("open", r"\arg\min_x g(x) = \arg\min_x g(x)^2"),
    ("open", r"\arg\min_x (x-1)^2 = \arg\min_x (x-1)^4 + (x-1)^2"),
    ("open", r"\arg\min_{x \ge 1} x^2 = \arg\min_x 2x^2"),
    ("open", r"\arg\max_t t^{-n} 1_{\{t \ge m\}} = \arg\max_t -n \ln t"),
    ("open", r"\arg\min_x (x^2-1) = \arg\min_x \ln(x^2-1)"),
    ("holds", r"\arg\min_x (x-a)^2 = \arg\min_x \ln((x-a)^2)"),
    ("holds", r"Let $y = bx + \epsilon$. $$\arg\max_b -(y-bx)^2 + y = \arg\min_b (y-bx)^2$$"),
    ("holds", r"Let $y_i = bx_i + e_i$. $$\arg\max_b -(y_i-bx_i)^2 = \arg\min_b (y_i-bx_i)^2$$"),
    # What is dropped depends on the variable.
    ("open", r"\arg\min_w L + w^2 = \arg\min_w w^2"),
    ("open", r"\arg\max_c g(c) + b_c = \arg\max_c g(c)"),
    ("open", r"Let $t = (a, b)$. $$\arg\max_t g(t) - a^2 = \arg\max_t g(t)$$"),
    ("open", r"\arg\min_{\sigma^2} \ln\sigma + 1/\sigma^2 = \arg\min_{\sigma^2} 1/\sigma^2"),
    ("open", r"Let $r = 3x$. $$\arg\min_x x^2 + r = \arg\min_x x^2$$"),
    ("open", r"Let $R = \|w\|_1$. $$\arg\min_w g(w) + R = \arg\min_w g(w)$$"),
    ("open", r"\arg\min_w g(w) + w_1^2 = \arg\min_w g(w)"),
    ("open", r"\arg\min_w g(w) + \sum_{j=1}^d w_j^2 = \arg\min_w g(w)"),
    ("open", r"\arg\min_w w^2 + f_w(x) = \arg\min_w w^2"),
]
PLACES = [
    ("holds", r"\arg\min_x (x-a)^2 + (x-b)^2 = \frac{a+b}{2}"),
    ("refuted", r"\arg\min_x (x-a)^2 + (x-b)^2 = \frac{a-b}{2}"),
    ("refuted", r"\arg\max_x (x-a)^2 + (x-b)^2 = \frac{a+b}{2}"),
    ("holds", r"\arg\min_m \sum_{i=1}^n (y_i-m)^2 = \frac1n \sum_{i=1}^n y_i"),
    ("refuted", r"\arg\min_m \sum_{i=1}^n (y_i-m)^2 = \frac2n \sum_{i=1}^n y_i"),
    ("holds", r"\arg\max_{0<p<1} p^3 (1-p)^2 = 3/5"),
    ("refuted", r"\arg\max_{0<p<1} p^3 (1-p)^2 = 2/5"),
    ("holds", r"\arg\min_{x \ge 0} (x-a)^2 = \max(a, 0)"),
    ("refuted", r"\arg\min_{x \ge 0} (x-3)^2 = 0"),
    ("holds", r"2 \in \arg\min_x (x^2-4)^2"),
    ("holds", r"Let $x = 5$. $$\arg\min_x (x-2)^2 = 2$$"),
    ("holds", r"\arg\min_{k \in \mathbb{Z}} (3k-7)^2 = 2"),
    ("open", r"\arg\min_x (x-2)^2 = 2 + 10^{-7}"),
    ("open", r"\arg\min_{x \ge 0} (x-a)^2 = a"),
    ("open", r"\arg\min_{x \ge 3} (x-2)^2 = 2"),
    ("open", r"\arg\min_x a x^2 + bx = -\frac{b}{2a}"),
    ("open", r"\arg\min_x x^3 - 12x = 2"),
    # The range may be in words, or go without saying.
    ("open", r"\arg\min_x (x+1)^2 = 0"),
    ("open", r"\arg\min_k (3k-7)^2 = 2"),
    ("open", r"Over the integers, $$\arg\min_x (3x-7)^2 = 2$$"),
    ("open", r"Subject to a lower bound, $$\arg\min_x x^2 = 0$$"),
    ("open", r"\arg\min_x e^x - 2x = 0.69"),
]
VALUES = [
    ("holds", r"\min_x x^2 - 2ax = -a^2"),
    ("refuted", r"\min_{x \in \mathbb{R}} x^2 - 2ax = -2a^2"),
    ("refuted", r"\min_x x^2 - 2ax = a^2"),
    ("suspect", r"\min_x x^2 - 2ax = 1 - a"),
    ("holds", r"\max_{0 \le x \le 1} x(1-x) = 1/4"),
    ("refuted", r"\max_{0 \le x \le 1} x(1-x) = 1/2"),
    ("refuted", r"\min_{0 \le x \le 1} x(1-x) = 1/4"),
    ("holds", r"\min_{0 \le x \le 1} x(1-x) = 0"),
    ("holds", r"\min_{0 \le k \le 100} (2k-1)^2 = 1"),
    ("open", r"\min_{0 \le k \le 100} (2k-1)^2 = 0"),
    ("holds", r"\min_{x>0} x + 1/x = 2"),
    ("holds", r"Let $t, v > 0$. $$\inf_{s>0} e^{-st + s^2 v/2} = e^{-t^2/(2v)}$$"),
    ("refuted", r"Let $t, v > 0$. $$\inf_{s>0} e^{-st + s^2 v/2} = e^{-t^2/v}$$"),
    ("holds", r"\max_{x>0} x e^{-x} \le 1/2"),
    ("refuted", r"\max_{x>0} x e^{-x} \le 1/3"),
    ("open", r"\min_{x > a} x^2 = a^2"),
    ("open", r"\max_{0 \le x \le 1} a (2x-1)^2 = a"),
    ("open", r"\inf_{x>0} x e^{-x} = 0"),
    ("open", r"\sup_{0<x<2} (x-1)^2 = 1"),
    ("open", r"\min_x x + 1/x = 2"),
    ("open", r"\min_x (x+1)^2 = 1"),
    ("holds", r"\max_x (x+1)(1-x) = \max_x 1 - x^2"),
    ("open", r"\max_x x - x^2 = \max_x -x - x^2"),
]
HEADS = [
    ("holds", r"$$\hat a = \arg\min_a (a-y)^2 + a^2$$ So $$\hat a = y/2$$"),
    ("suspect", r"$$\hat a = \arg\min_a (a-y)^2 + a^2$$ So $$\hat a = y/3$$"),
    ("holds", r"$$\hat a = \arg\max_a g(a)$$ So $$\hat a = \arg\min_a -2g(a)$$"),
    ("assumed", r"\hat{\boldsymbol\theta} = \arg\max_{\boldsymbol\theta} p(X|\boldsymbol\theta)"),
    ("holds", r"\hat a = \arg\min_a (a-y)^2 + a^2 = y/2"),
]


@pytest.mark.parametrize(("expected", "text"), [*SAME_PLACE, *PLACES, *VALUES, *HEADS])
def test_last_step(judged_page, expected, text):
    last = judged_page(text if "$$" in text else f"$$\n{text}\n$$\n")[-1]
    found = "holds" if last.verdict in PASSING else "suspect" if last.suspect else last.verdict
    assert found == expected, last.reason
