"""How densities, totals and entropies are written, as text or as LaTeX."""

from collections.abc import Callable, Iterable

from gpverify.syntax.chance.densities import Density, DensityTerm, Information, Members, Total
from gpverify.syntax.names import name_to_latex, with_script
from gpverify.syntax.terms import Node, Symbol, Term


def written(node: DensityTerm, show: Callable[[Node], str], pick: Callable[[str, str], str]) -> str:
    """`show` writes a part, and `pick` chooses between text and LaTeX. A `Total` gets `#1`."""

    def listed(parts: Iterable[Node]) -> str:
        return ", ".join(map(show, parts))

    def below(head: str, script: str) -> str:
        return pick(with_script(head, "_", script), f"{head}_{{{script}}}")

    def at(variables: tuple[Term, ...], values: tuple[Term, ...]) -> str:
        pairs = zip(map(show, variables), map(show, values), strict=True)
        return ", ".join(x if x == value else f"{x} = {value}" for x, value in pairs)

    bar = pick(" | ", r" \mid ")
    match node:
        case Members(name, lower, upper):
            return below(show(Symbol(name)), f"{show(lower)}:{show(upper)}")
        case Density(law, variables, values, given, given_values, parameters):
            inside = bar.join(filter(None, [at(variables, values), at(given, given_values)]))
            inside = "; ".join(filter(None, [inside, listed(parameters)]))
            return f"{pick(law, name_to_latex(law))}({inside})"
        case Total("sum", over):
            return below(pick("∑", r"\sum"), listed(over)) + " #1"
        case Total(_, over):
            measure = "".join(pick(" d", r" \, \mathrm{d}") + show(x) for x in over)
            return pick("∫", r"\int") + " #1" + measure
        case Information(kind, left, right, given):
            inside = "; ".join(filter(None, [listed(left), listed(right)]))
            inside = bar.join(filter(None, [inside, listed(given)]))
            return pick(kind, rf"\mathrm{{{kind}}}") + f"({inside})"
