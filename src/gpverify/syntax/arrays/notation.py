"""How operations on vectors and matrices are written, as text or as LaTeX."""

from collections.abc import Callable

from gpverify.syntax.arrays.nodes import ArrayOp, block_rows, shape
from gpverify.syntax.terms import ONE, ArraySymbol, Compare, Defined, Node

# Text and LaTeX. `#1` is the first argument, and `@1` the same in brackets unless it is an atom.
_LAYOUTS = {
    "identity": ("I_@1", "I_{#1}"),
    "ones": ("1_{#1×#2}", r"1_{#1 \times #2}"),
    "zeros": ("0", "0"),
    "unit": ("e_@1", "e_{#1}"),
    "transpose": ("@1ᵀ", r"@1^{\top}"),
    "inverse": ("@1⁻¹", "@1^{-1}"),
    "diag": ("diag(#1)", r"\operatorname{diag}\left(#1\right)"),
    "diagonal": ("diag(#1)", r"\operatorname{diag}\left(#1\right)"),
    "vec": ("vec(#1)", r"\operatorname{vec}\left(#1\right)"),
    "kronecker": ("(@1 ⊗ @2)", r"\left(@1 \otimes @2\right)"),
    "hadamard": ("(@1 ⊙ @2)", r"\left(@1 \odot @2\right)"),
    "entry": ("[#1]_{#2,#3}", r"\left[#1\right]_{#2,#3}"),
    "trace": ("tr(#1)", r"\operatorname{tr}\left(#1\right)"),
    "det": ("det(#1)", r"\det\left(#1\right)"),
    "rank": ("rank(#1)", r"\operatorname{rank}\left(#1\right)"),
    "norm": ("‖#1‖", r"\left\|#1\right\|"),
    "norm1": ("‖#1‖₁", r"{\left\|#1\right\|_1}"),
    "definiteness": ("definiteness(#1)", r"\operatorname{definiteness}\left(#1\right)"),
    "gradient": ("(∇_@2 @1)", r"\left(\nabla_{#2} @1\right)"),
    "integral": ("(∫ #1 d#2)", r"\left(\int #1 \, \mathrm{d}#2\right)"),
}
_SPECIAL = {
    "column of ones": ("1_@1", "1_{#1}"),
    "entry of a vector": ("[#1]_@2", r"\left[#1\right]_{#2}"),
    "Frobenius": ("‖#1‖_F", r"{\left\|#1\right\|_F}"),
    "gradient at": ("(∇_@2 @1)|_{#2=#3}", r"\left.\nabla_{#2} @1\right|_{#2=#3}"),
}
RAISED = ("transpose", "inverse")  # end in a superscript
Pick = Callable[[str, str], str]


def layout(node: ArrayOp, pick: Pick) -> str:
    """The template for a node that is not "blocks"."""
    match node:
        case ArrayOp("ones", (_, columns)) if columns == ONE:
            return pick(*_SPECIAL["column of ones"])
        case ArrayOp("entry", (array, *_)) if shape(array)[1] == ONE:
            return pick(*_SPECIAL["entry of a vector"])
        case ArrayOp("norm", (array,)) if ONE not in shape(array):
            return pick(*_SPECIAL["Frobenius"])
        case ArrayOp("gradient", (_, by, at)) if by != at:
            return pick(*_SPECIAL["gradient at"])
    return pick(*_LAYOUTS[node.op])


def grid(node: ArrayOp, show: Callable[[Node], str], pick: Pick) -> str:
    rows = [pick(", ", " & ").join(map(show, row)) for row in block_rows(node.args)]
    return pick("[{}]", r"\begin{{bmatrix}} {} \end{{bmatrix}}").format(
        pick("; ", r" \\ ").join(rows)
    )


def condition(node: Node, show: Callable[[Node], str], pick: Pick) -> str | None:
    """`A ≻ 0` and `A ∈ ℝ^(m×n)`, if the node is one of these."""
    match node:
        case Compare(ArrayOp("definiteness", (matrix,)), ">" | ">=" as sign):
            signs = (" ≻ 0", r" \succ 0") if sign == ">" else (" ⪰ 0", r" \succeq 0")
            return show(matrix) + pick(*signs)
        case Defined(ArraySymbol(_, rows, columns) as array):
            size = pick("×", r" \times ").join(map(show, [rows, columns][: 1 + (columns != ONE)]))
            text = f" ∈ ℝ^{size}" if len(size) == 1 else f" ∈ ℝ^({size})"
            return show(array) + pick(text, rf" \in \mathbb{{R}}^{{{size}}}")
    return None
