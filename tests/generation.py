"""Strategies of steps for the kernel and the numeric check: true laws, their perturbations, and noise.

A law is `hypothesis; hypothesis ⊢ conclusion` in the notation of `formulas`. It is true whatever
terms that are defined everywhere stand for A, B and C.
"""

# ruff: noqa: E501 (one law a line)

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from formulas import sequent
from hypothesis import strategies

from gpverify.claims.statements import Goal
from gpverify.drawing import below, one_of
from gpverify.kernel.algebra.rules import normal_form, simplified
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.tactics.prove import context_of

LAWS = {
    "algebra": """
        A > 0; B > 0 ⊢ (A*B)**C == A**C*B**C
        A >= 0; B >= 0; C >= 0 ⊢ (A**B)**C == A**(B*C)
        A > 0 ⊢ A**(B - C) == A**B/A**C
        A >= 0; B >= 0 ⊢ A**(B + 1) == A*A**B
        A != 0 ⊢ A**n*A**-n == 1
        A > 0; B > 0 ⊢ (A/(A + B))**n == (B/A + 1)**-n
        A >= 0 ⊢ sqrt(A**2)*B == A*B
        A*B >= 0 ⊢ sqrt(A*B) == sqrt(abs(A))*sqrt(abs(B))
        A <= 0 ⊢ root(A**3*B**3, 3) == -abs(A)*B
        A != 0 ⊢ log(A**2) == 2*log(abs(A))
        A > 0; B > 0 ⊢ log(A/B) == log(A) - log(B)
        A > 0 ⊢ exp(B*log(A)) == A**B
        A != B ⊢ (A**2 - B**2)/(A - B) == A + B
        A*B >= 0 ⊢ abs(A + B) == abs(A) + abs(B)
        A > 0 ⊢ gamma(A + 1) == A*gamma(A)
        ⊢ 1/gamma(A) == A/gamma(A + 1)
        A > 0 ⊢ gamma(2*A) == 2**(2*A - 1)*gamma(A)*gamma(A + 1/2)/sqrt(pi)
        A > 0; B > 0 ⊢ beta(A + 1, B) == beta(A, B)*A/(A + B)
        A > 0 ⊢ digamma(A + 1) == digamma(A) + 1/A
        whole(m); n >= 0 ⊢ binomial(n, m) == binomial(n, n - m)
        whole(m) ⊢ binomial(A, m) + binomial(A, m + 1) == binomial(A + 1, m + 1)
        A > 0; n >= 0 ⊢ binomial(n + A - 1, n) == gamma(n + A)/(gamma(A)*factorial(n))
    """,
    "ranges": """
        n >= 0 ⊢ Sum(i, 1, n, A*t_[i] + B) == A*Sum(i, 1, n, t_[i]) + n*B
        n >= 0 ⊢ Sum(i, 0, n, A + t_[i]) == A + t_[0] + Sum(i, 1, n, A + t_[i])
        n >= 0 ⊢ Sum(i, 1, n, t_[i + 1] - t_[i]) == t_[n + 1] - t_[1]
        n >= -1 ⊢ Sum(i, 1, n, A*i**2) == A*n*(n + 1)*(2*n + 1)/6
        n >= -1; A != 1 ⊢ Sum(i, 0, n, A**i) == (1 - A**(n + 1))/(1 - A)
        n >= 0 ⊢ Sum(i, 0, n, binomial(n, i)*A**i*B**(n - i)) == (A + B)**n
        n > 0 ⊢ Sum(i, 1, n, t_[i] - Sum(j, 1, n, t_[j])/n) == 0
        ⊢ Sum(i, 1, n, t_[i], t_[i] > A) + Sum(i, 1, n, t_[i], t_[i] <= A) == Sum(i, 1, n, t_[i])
        A > 0 ⊢ Prod(i, 1, n, A**t_[i]) == A**Sum(i, 1, n, t_[i])
        n >= 0; A > 0; each(t_[i] > 0) ⊢ Prod(i, 1, n, (A*t_[i])**B) == A**(n*B)*Prod(i, 1, n, t_[i])**B
        each(t_[i] > 0) ⊢ log(Prod(i, 1, n, t_[i])) == Sum(i, 1, n, log(t_[i]))
        each(t_[i] > 0) ⊢ Prod(i, 1, n, t_[i], t_[i] > 0) == Prod(i, 1, n, t_[i])
        n >= 0; A > 0 ⊢ Prod(i, 1, n, A + i - 1) == gamma(A + n)/gamma(A)
    """,
    "integrals": """
        A > 0; B > 0 ⊢ Int(s, 0, oo, s**(A - 1)*exp(-B*s)) == gamma(A)/B**A
        A > 0; B > 0 ⊢ Int(s, 0, 1, s**(A - 1)*(1 - s)**(B - 1)) == beta(A, B)
        A > 0 ⊢ Int(s, -oo, oo, s*exp(-A**2*(s - B)**2)) == B*sqrt(pi)/A
        A > 0 ⊢ Int(s, -oo, oo, A/(A**2 + s**2)) == pi
        A > 0; B > 0 ⊢ Int(s, A, B, 1/s) == log(B/A)
        A*B > 0 ⊢ Int(s, A, B, 1/s**2) == 1/A - 1/B
        A > -1 ⊢ Int(s, 0, 1, s**A*log(s)) == -1/(A + 1)**2
        A > 1; B > 0 ⊢ Int(s, B, oo, s**-A) == B**(1 - A)/(A - 1)
        A != 0 ⊢ Int(s, 0, B, exp(A*s)) == (exp(A*B) - 1)/A
        A <= 0; B >= 0 ⊢ Int(s, A, B, abs(s)) == (A**2 + B**2)/2
        A > 0 ⊢ Int(s, oo, 0, A*exp(-A*s)) == -1
    """,
    "series": """
        A > -1; A < 1 ⊢ Sum(k, 0, oo, (1 - A)*A**k) == 1
        A > -1; A < 1 ⊢ Sum(k, 1, oo, k*A**(k - 1)) == 1/(1 - A)**2
        A > -1; A < 1; n >= 0 ⊢ Sum(k, n, oo, A**k) == A**n/(1 - A)
        A >= -1; A < 1 ⊢ Sum(k, 1, oo, A**k/k) == -log(1 - A)
        ⊢ Sum(k, 0, oo, k*A**k/factorial(k)) == A*exp(A)
        A > 0 ⊢ Sum(k, 0, oo, 1/((k + A)*(k + A + 1))) == 1/A
        A > 1 ⊢ Sum(k, 1, oo, k**-A) == zeta(A)
        A > 0; B >= 0; B < 1 ⊢ Sum(k, 0, oo, gamma(A + k)/factorial(k)*B**k) == gamma(A)/(1 - B)**A
    """,
    "limits": """
        B > 0 ⊢ D(s, s**A, B) == A*B**(A - 1)
        A != 0 ⊢ D(s, s**n, A) == n*A**(n - 1)
        A > 0 ⊢ D(s, A**s, B) == A**B*log(A)
        A > B ⊢ D(s, abs(s - B), A) == 1
        A > 0 ⊢ D(s, sqrt(s)**2, A) == 1
        A > 0 ⊢ D(s, log(gamma(s)), A) == digamma(A)
        ⊢ D(s, Int(r, A, s, exp(-r**2)), B) == exp(-B**2)
        A > 0 ⊢ D(s, Sum(i, 1, n, t_[i]*log(s)), A) == Sum(i, 1, n, t_[i])/A
        ⊢ Lim(s, oo, (1 + A/s)**(B*s)) == exp(A*B)
        A > 0 ⊢ Lim(s, oo, s**B*exp(-A*s)) == 0
        A > 0 ⊢ Lim(s, 0, (A**s - 1)/s) == log(A)
        A > 0 ⊢ Above(s, 0, s**A*log(s)) == 0
        A != 0 ⊢ Lim(s, oo, (B*s + 1)/(A*s + 2)) == B/A
        A > 0 ⊢ Lim(s, A, sqrt(s)) == sqrt(A)
        A >= 0; A < 1 ⊢ Lim(s, oo, A**s) == 0
    """,
    "inequalities": """
        A != 0 ⊢ exp(A) > 1 + A
        A > 0 ⊢ log(A) <= A - 1
        A > -1 ⊢ log(1 + A) >= A/(1 + A)
        A >= 0; B >= 0 ⊢ sqrt(A*B) <= (A + B)/2
        A >= -1; n >= 0 ⊢ (1 + A)**n >= 1 + n*A
        A > 0; A < 1; B > 0 ⊢ A**B < 1
        A > 0; A < B ⊢ 1/A > 1/B
        A > 0; B > 0 ⊢ A/(A + B) < 1
        A > 0 ⊢ 1/gamma(A) > 0
        n > 0; each(t_[i] > 0) ⊢ Sum(i, 1, n, t_[i]) > 0
        n >= 0 ⊢ Sum(i, 1, n, t_[i])**2 <= n*Sum(i, 1, n, t_[i]**2)
        A < B ⊢ Int(s, A, B, 1/(1 + s**4)) > 0
    """,
}
# Terms that are defined everywhere, and domains that are open, closed or of mixed sign.
PARTS = ["x", "x", "x", "y", "y", "y", "n", "-x", "2*y", "x + y", "x - y", "x*y", "1 - x"]
PARTS += ["y + 1", "x/2", "x**2", "abs(y)", "x + n", "1/2", "2"]
DOMAINS = {
    "x": ["x > 0", "x >= 0", "x <= 0", "x != 0", "x >= 0, x <= 1", "x > -1, x < 1", "", "", ""],
    "y": ["y > 0", "y >= 0", "y >= x", "whole(y)", "x + y == 1", "", "", ""],
    "n": ["nat(n)", "nat(n), n >= 1", "whole(n)", "whole(n)"],
    "t_": ["each(t_[i] > 0)", "each(t_[i] >= 0)", "each(nat(t_[i]))", ""],
}
LOOSER = [(" > ", " >= "), (" < ", " <= "), (" > ", " != "), (" >= ", " + 1 >= "), (" > ", " < ")]
SLIPS = [
    *[("A", "B"), ("B", "A"), ("A", "abs(A)"), ("A", "(A + 1)"), ("n", "(n - 1)"), ("1", "0")],
    *[(" + ", " - "), (" - ", " + "), ("2", "3"), (" <= ", " < "), (" >= ", " > ")],
]
ERRORS = [" + 1/10**30", " + one_if(A == 1)", " + 0/A", " + 0*sqrt(B)", " + (abs(A) - A)"]

LEAVES = ["x", "x", "y", "y", "n", "n", "0", "1", "2", "(-1)", "(1/2)", "(-3/2)", "4"]
SHAPES = [
    *["A + B", "A - B", "A*B", "A/B", "A**B"] * 3,
    *["A**2", "A**n", "1 - A", "A + 1", "sqrt(A)", "abs(A)", "exp(A)", "log(A)"] * 2,
    *["gamma(A)", "1/factorial(A)", "binomial(A, B)", "beta(A, B)", "digamma(A)", "root(A, 3)"],
    *["max(A, B)", "sign(A)", "floor(A)", "one_if(A > B)", "one_if(A == B)", "cos(A)", "erf(A)"],
    "cases(A, x > 0, B, otherwise)",
]
RANGES = ["1, n", "1, n", "0, n", "2, n + 1", "0, n - 1", "n, 3", "-1, 1"]
FILTERS = ["", "", "", ", t_[i] > 0", ", i != 2"]


@dataclass(frozen=True)
class Step:
    """`true` is known by construction, and `derived` if the kernel itself wrote the conclusion."""

    text: str
    goal: Goal
    true: bool = False
    derived: bool = False


@strategies.composite
def steps(draw, family):
    """A few related steps. They shrink toward the first law, the first parts and small terms."""
    return list(_from_law(draw, LAWS[family]) if family in LAWS else NOISE[family](draw))


def _chance(draw, sixteenths):
    return draw(below(16)) >= 16 - sixteenths


def _distinct(draw, options, count):
    left = list(options)
    return [left.pop(draw(below(len(left)))) for _ in range(count)]


def _from_law(draw, laws):
    """A law over random terms and domains, and then the same with something wrong."""
    given, claim = map(str.strip, draw(one_of(laws.strip().splitlines())).split("⊢"))
    hypotheses = given.split("; ") if given else []
    parts = dict(zip("ABC", _distinct(draw, PARTS, 3), strict=True))
    domains = _domains(draw)
    yield _step(domains, _filled(f"{', '.join(hypotheses)} ⊢ {claim}", parts), true=True)

    if hypotheses and _chance(draw, 10):
        chosen = hypotheses.pop(draw(below(len(hypotheses))))
        hypotheses += [_changed(draw, chosen, LOOSER)] * (_chance(draw, 10))
    elif _chance(draw, 11):
        claim = _changed(draw, claim, SLIPS)
    else:
        claim += draw(one_of(ERRORS))
    if _chance(draw, 4):  # as for a guessed domain, and over terms that may be undefined
        hypotheses.append(f"defined({ast.unparse(ast.parse(claim).body[0].value.left)})")
        parts["A"] = _drawn_text(draw, 1)
    yield _step(domains, _filled(f"{', '.join(hypotheses)} ⊢ {claim}", parts))


def _changed(draw, text, changes):
    places = [
        (found, new)
        for old, new in changes
        for found in re.finditer(rf"\b{old}\b" if old.isalnum() else re.escape(old), text)
    ]
    if not places:
        return text
    found, new = draw(one_of(places))
    return text[: found.start()] + new + text[found.end() :]


def _filled(pattern, parts):
    return re.sub(r"\b[ABC]\b", lambda letter: f"({parts[letter[0]]})", pattern)


def _domains(draw):
    return {name: draw(one_of(choices)) for name, choices in DOMAINS.items()}


def _step(domains, line, true=False):
    used = [
        domain for name, domain in domains.items() if domain and re.search(rf"\b{name}\b", line)
    ]
    text = ", ".join([*used, line.strip()]).replace(", ⊢", " ⊢")
    return Step(text, sequent(text), true)


def _drawn_text(draw, depth, inside=False):
    if depth == 0 or not _chance(draw, 14):
        return draw(one_of(LEAVES + ["i", "i", "t_[i]", "t_[i]", "t_[i + 1]"] * 2 * inside))
    if not inside and _chance(draw, 3):
        kind, ends, where = (draw(one_of(x)) for x in (["Sum", "Prod"], RANGES, FILTERS))
        return f"{kind}(i, {ends}, {_drawn_text(draw, depth - 1, True)}{where})"
    parts = {letter: _drawn_text(draw, depth - 1, inside) for letter in "AB"}
    return _filled(draw(one_of(SHAPES)), parts)


def _normal_forms(draw):
    text = _drawn_text(draw, draw(one_of([2, 3, 3])))
    stated = _step(_domains(draw), f"defined({text}) ⊢ defined({text})")
    hypotheses, term = stated.goal.hypotheses, stated.goal.conclusion.term
    context = context_of(hypotheses)
    with suppress(Rejected, Exhausted):
        forms = [simplified(context, term), normal_form(context, term).conclusion.rhs]
        for form in dict.fromkeys(forms):
            yield Step(f"{stated.text}, as {form}", Goal(hypotheses, term.eq(form)), derived=True)


def _comparisons(draw):
    lhs, rhs = _drawn_text(draw, 2), draw(one_of(["0", "1", _drawn_text(draw, 1)]))
    domains, given = _domains(draw), draw(one_of(["", f"defined({lhs} - ({rhs}))"]))
    for op in _distinct(draw, ["<", "<=", ">", ">=", "!="], 2):
        yield _step(domains, f"{given} ⊢ {lhs} {op} {rhs}")


NOISE = {"normal forms": _normal_forms, "comparisons": _comparisons}
FAMILIES = [*LAWS, *NOISE]
