"""The two alternatives to gpverify. Each says whether a case holds, or None if it cannot tell.

python benchmarks/rivals.py math-verify|plain < cases.json
"""

import json
import logging
import signal
import sys

SECONDS = 10  # for each stage of the plain script
DIGITS, POINTS, POINTS_WITH_INTEGRAL = 50, 100, 25


def math_verify(case):
    from math_verify import parse, verify

    logging.disable(logging.CRITICAL)
    sides = [parse(f"${case[side]}$", fallback_mode="no_fallback") for side in ("lhs", "rhs")]
    return bool(verify(*sides)) if all(sides) else None


def plain(case):
    """`simplify(doit())`, then mpmath under Hypothesis. It borrows our reader and domains."""
    import sympy

    from gpverify import to_sympy
    from gpverify.reading.latex.readings import parse_term
    from gpverify.reading.latex.scope import Scope

    scope = Scope()
    for verb in ("assume", "define"):
        for tex in case[verb]:
            getattr(scope, verb)(tex)
    scope.observe(f"{case['lhs']} = {case['rhs']}")
    sides = parse_term(case["lhs"], scope), parse_term(case["rhs"], scope)
    hypotheses = scope.hypotheses(*sides)
    lhs, rhs, *given = (declared(node, hypotheses) for node in (*sides, *hypotheses))
    left, right = to_sympy(lhs), to_sympy(rhs)
    if within_limit(lambda: sympy.simplify((left - right).doit()) == 0):
        return True
    return within_limit(lambda: sample(left, right, lhs - rhs, given))


def declared(node, hypotheses):
    """With the assumptions that a user would put on each symbol."""
    from gpverify.syntax.terms import Indexed, IsInteger, Symbol

    if isinstance(node, Indexed):
        return Indexed(node.name, node.indices, "real")
    if not isinstance(node, Symbol):
        return node.with_children(declared(child, hypotheses) for child in node.children)
    sign = 2 if (node > 0) in hypotheses or (node >= 1) in hypotheses else (node >= 0) in hypotheses
    domains = ("real", "nonnegative", "positive"), ("integer", "natural", "positive_integer")
    return Symbol(node.name, domains[IsInteger(node) in hypotheses][sign])


def sample(left, right, formula, hypotheses):
    import mpmath
    import sympy
    from hypothesis import HealthCheck, Phase, given, settings

    from gpverify.testing import points

    def value(node, point):
        if isinstance(node, sympy.Integral | sympy.Sum):
            *inner, (var, low, high) = node.limits
            body = node.func(node.function, *inner) if inner else node.function
            method = mpmath.quad if isinstance(node, sympy.Integral) else mpmath.nsum
            at = compiled(body)
            return method(
                lambda x: at(point | {var.name: x}), [compiled(b)(point) for b in (low, high)]
            )
        return compiled(node)(point)

    known = {}

    def compiled(node):
        if node not in known:
            binders = list(node.atoms(sympy.Integral, sympy.Sum))
            outer = [b for b in binders if not any(o != b and o.has(b) for o in binders)]
            holes = [sympy.Dummy() for _ in outer]
            names = sorted(node.free_symbols, key=str)
            call = sympy.lambdify(
                [*names, *holes], node.xreplace(dict(zip(outer, holes, strict=True))), "mpmath"
            )
            known[node] = lambda p: call(*[p[str(s)] for s in names], *[value(b, p) for b in outer])
        return known[node]

    count = POINTS_WITH_INTEGRAL if (left - right).has(sympy.Integral, sympy.Sum) else POINTS

    @settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(points(formula, given=hypotheses))
    def agrees(point):
        point = {name: mpmath.mpmathify(number) for name, number in point.items()}
        assert mpmath.almosteq(compiled(left)(point), compiled(right)(point), 1e-30)

    try:
        with mpmath.workdps(DIGITS):
            agrees()
    except AssertionError:
        return False
    return True


class Overrun(BaseException):
    """Not an Exception, which SymPy and Hypothesis would swallow."""


def within_limit(stage):
    def overrun(*_):
        raise Overrun

    signal.signal(signal.SIGALRM, overrun)
    signal.alarm(SECONDS)
    try:
        return stage()
    except (Exception, Overrun):
        return None
    finally:
        signal.alarm(0)


def answer(rival, case):
    try:
        return rival(case)
    except Exception:
        return None


if __name__ == "__main__":
    rival = {"math-verify": math_verify, "plain": plain}[sys.argv[1]]
    print(json.dumps([answer(rival, case) for case in json.load(sys.stdin)]))
