"""gpverify against SymPy's matrix expressions and sympy.stats, on the steps that those can state.

Takes case files as compare.py does. SymPy borrows our reader, whose time is not counted against
it, and gets 10 s for a step. Both times include starting up.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import sympy
from compare import load, run_gpverify, tally
from measure import measure
from revisions import write_pages
from rivals import declared, within_limit
from sympy import stats

from gpverify import to_sympy
from gpverify.errors import GpverifyError
from gpverify.reading.documents import read
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance.laws import HasLaw

ARRAYS = {
    "transpose": lambda a: a.T,
    "inverse": lambda a: a.I,
    "det": sympy.Determinant,
    "trace": sympy.Trace,
    "identity": sympy.Identity,
    "ones": sympy.OneMatrix,
    "kronecker": sympy.KroneckerProduct,
    "hadamard": sympy.HadamardProduct,
    "norm": lambda a: sympy.sqrt(sympy.Trace(a.T * a)),
}
ARITHMETIC = {
    "add": lambda first, *rest: sum(rest, first),
    "mul": lambda *factors: sympy.prod(factors),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "sqrt": sympy.sqrt,
    "exp": sympy.exp,
    "log": sympy.log,
    "min": sympy.Min,
}
MOMENTS = {"E": stats.Expectation, "Var": stats.Variance, "Cov": stats.Covariance}
LAWS = {
    "Exp": stats.Exponential,
    "Poisson": stats.Poisson,
    "Beta": stats.Beta,
    "Bin": stats.Binomial,
    "Bern": stats.Bernoulli,
    "U": stats.Uniform,
    "Gamma": lambda name, shape, rate: stats.Gamma(name, shape, 1 / rate),
    "N": lambda name, mean, variance: stats.Normal(name, mean, sympy.sqrt(variance)),
}


class Translation:
    """Raises LookupError or GpverifyError for what SymPy's objects cannot state."""

    def __init__(self, hypotheses):
        self._hypotheses, self._random = hypotheses, {}
        for one in hypotheses:
            if isinstance(one, t.IsRandom) and one.kind == "random":
                self._random[one.subject] = stats.rv.RandomSymbol(sympy.Symbol(str(one.subject)))
        for one in hypotheses:
            if isinstance(one, HasLaw):
                law = LAWS[one.label.partition("{")[2].partition("}")[0]]
                self._random[one.subject] = law(str(one.subject), *map(self, one.parameters))
            elif getattr(one, "op", "") == "=" or isinstance(one, t.Independent | t.ForAll):
                raise LookupError(one)

    def __call__(self, node):
        found = self._whole(node)
        return sympy.Trace(found) if found.is_Matrix and found.shape == (1, 1) else found

    def _whole(self, node):
        match node:
            case _ if node in self._random:
                return self._random[node]
            case t.ArraySymbol(name, rows, columns, ()):
                return sympy.MatrixSymbol(name, self(rows), self(columns))
            case ArrayOp(op, args):
                return ARRAYS[op](*map(self, args))
            case t.Apply(op, args) if op in ARITHMETIC:
                return ARITHMETIC[op](*map(self, args))
            case t.Moment("P", (t.Indicator(t.Compare(lhs, op, rhs)),), (), t.TRUE):
                event = sympy.Rel(self(lhs), self(rhs), "==" if op == "=" else op)
                return stats.Probability(event)
            case t.Moment(kind, args, (), t.TRUE) if not node.sort.shape:
                return MOMENTS[kind](*map(self, args))
        if not self._random.keys().isdisjoint(node.walk()):
            raise LookupError(node)
        return to_sympy(declared(node, self._hypotheses))


def gap(page):
    """The difference of a page's two sides in SymPy, or None if it has no such objects."""
    statement = read(page).claims[0].steps[0].readings[0].statement
    try:
        translated = Translation(statement.hypotheses)
        found = translated(statement.lhs) - translated(statement.rhs)
    except (GpverifyError, LookupError, TypeError, ValueError):
        return None
    is_plain = not any(isinstance(x, t.Moment | t.ArraySymbol) for x in statement.lhs.walk())
    return None if is_plain else found


def decide(difference):
    parts = difference.atoms(*MOMENTS.values())
    if sympy.expand(difference.xreplace({part: part.expand() for part in parts})) == 0:
        return True
    found = sympy.simplify(sympy.expand(difference.doit()).doit())
    if found == 0 or getattr(found, "is_ZeroMatrix", False):
        return True
    is_closed = not found.has(sympy.MatrixSymbol, stats.rv.RandomSymbol)
    return found.equals(0) if is_closed else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    cases = load(parser.parse_args().paths)
    with tempfile.TemporaryDirectory() as folder:
        write_pages(cases, Path(folder))
        gaps = [gap(Path(folder, f"{number}.md")) for number in range(len(cases))]
    taken = [case for case, found in zip(cases, gaps, strict=True) if found is not None]
    with tempfile.TemporaryDirectory() as folder:
        run, ours = run_gpverify(taken, Path(folder))
        seconds = measure([sys.executable, "-c", "import sympy.stats"], folder).seconds
    start = time.perf_counter()
    theirs = [within_limit(lambda one=one: decide(one)) for one in gaps if one is not None]
    seconds += time.perf_counter() - start
    print(f"{len(taken)} of {len(cases)} steps\n\n| Tool | Right | Wrong | Undecided | Seconds |")
    print("|---|---|---|---|---|")
    for name, answers, spent in (("gpverify", ours, run.seconds), ("SymPy", theirs, seconds)):
        print("|", " | ".join(map(str, [name, *tally(answers, taken), f"{spent:.1f}"])), "|")


if __name__ == "__main__":
    main()
