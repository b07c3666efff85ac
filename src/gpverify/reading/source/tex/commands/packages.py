"""The commands of common packages that change how math is written, mostly defined in TeX."""

import re

from gpverify.reading.source.tex.expansion.expander import Call, Expander, command_table
from gpverify.reading.source.tex.expansion.input import glued
from gpverify.reading.source.tex.expansion.meanings import command

# Known in every document, unless its author defines them otherwise.
ALWAYS = r"""
\def\@empty{} \def\@gobble#1{} \def\@gobbletwo#1#2{} \def\@firstofone#1{#1}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@nameuse#1{\csname#1\endcsname}
\let\csuse\@nameuse \let\bgroup={ \let\egroup=} \let\repeat\fi
\def\makeatletter{} \def\makeatother{} \def\protect{} \def\xspace{} \def\ignorespaces{}
\def\ignorespacesafterend{} \def\unskip{} \def\mathchoice#1#2#3#4{{#1}}
\def\texorpdfstring#1#2{#1} \newcommand\index[2][]{} \newcommand\pause[1][]{}
\def\newboolean#1{\expandafter\newif\csname if#1\endcsname}
\let\newbool\newboolean \let\newtoggle\newboolean
\def\provideboolean#1{\@ifundefined{if#1}{\newboolean{#1}}{}}
\let\providebool\provideboolean \let\providetoggle\provideboolean
\def\setboolean#1#2{\expandafter\let\csname if#1\expandafter\endcsname\csname if#2\endcsname}
\let\setbool\setboolean \let\settoggle\setboolean
\def\booltrue#1{\setboolean{#1}{true}} \def\boolfalse#1{\setboolean{#1}{false}}
\let\toggletrue\booltrue \let\togglefalse\boolfalse
\NewDocumentCommand\IEEEnonumber{s}{} \let\IEEEyesnumber\IEEEnonumber
\let\IEEEyessubnumber\IEEEnonumber \let\IEEEnosubnumber\IEEEnonumber
\def\IEEEeqnarraymulticol#1#2#3{#3} \def\IEEEeqnarraynumspace{} \def\slabel{\label}
"""

_PHYSICS = r"""
\def\physics@power#1{\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\quantity{g}{\IfValueT{#1}{\left\{#1\right\}}} \let\qty\quantity
\NewDocumentCommand\pqty{s m}{\left(#2\right)} \NewDocumentCommand\bqty{s m}{\left[#2\right]}
\NewDocumentCommand\Bqty{s m}{\left\{#2\right\}} \NewDocumentCommand\vqty{s m}{\left|#2\right|}
\let\abs\vqty \let\absolutevalue\vqty \NewDocumentCommand\norm{s m}{\left\|#2\right\|}
\NewDocumentCommand\order{s m}{\mathcal{O}\left(#2\right)}
\NewDocumentCommand\expval{s m}{\left\langle#2\right\rangle} \let\ev\expval
\NewDocumentCommand\evaluated{s g d(| d[|}
  {\left.\IfValueT{#2}{#2}\IfValueT{#3}{#3}\IfValueT{#4}{#4}\right|} \let\eval\evaluated
\NewDocumentCommand\differential{o g}{\,\mathrm{d}\physics@power{#1}\IfValueT{#2}{#2}}
\let\dd\differential
\def\physics@derivative#1#2#3#4{\IfValueTF{#4}
  {\frac{#1\physics@power{#2}#3}{#1#4\physics@power{#2}}}
  {\frac{#1\physics@power{#2}}{#1#3\physics@power{#2}}}}
\NewDocumentCommand\derivative{s o m g}{\physics@derivative{\mathrm{d}}{#2}{#3}{#4}}
\NewDocumentCommand\partialderivative{s o m g g}{\IfValueTF{#5}
  {\frac{\partial^{2}#3}{\partial#4\partial#5}}{\physics@derivative{\partial}{#2}{#3}{#4}}}
\let\dv\derivative \let\pdv\partialderivative \let\pderivative\pdv
\def\flatfrac#1#2{#1/#2}
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{\mathbf{#2}}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}
\def\grad{\nabla} \def\laplacian{\nabla^2} \let\divisionsymbol\div \def\div{\divergence}
\def\tr{\operatorname{tr}} \def\Tr{\operatorname{Tr}} \def\rank{\operatorname{rank}}
\def\erf{\operatorname{erf}} \def\var{\variation}
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty
\NewDocumentCommand\mqty{g d() o d||}{\IfValueT{#1}{\begin{matrix}#1\end{matrix}}%
  \IfValueT{#2}{\pmqty{#2}}\IfValueT{#3}{\bmqty{#3}}\IfValueT{#4}{\vmqty{#4}}}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \let\qqtext\qq \def\qc{,\quad} \let\qcomma\qc
\def\physics@word#1{\@namedef{q#1}{\qq{#1}}}
\def\physics@function#1{\expandafter\physics@powered\csname plain@#1\expandafter\endcsname
  \csname#1\endcsname}
\def\physics@powered#1#2{\let#1#2\RenewDocumentCommand#2{o d()}
  {#1\IfValueTF{##2}{\physics@power{##1}(##2)}{\IfValueT{##1}{[##1]}}}}
"""
_WORDS = "if then else otherwise unless given using assume since let for all even odd and or as in"
_POWERED = "sin cos tan csc sec cot sinh cosh tanh arcsin arccos arctan log ln"  # \sin[2](x)
_PHYSICS += "".join(rf"\physics@word{{{word}}}" for word in _WORDS.split())
_PHYSICS += "".join(rf"\physics@function{{{name}}}" for name in _POWERED.split())

KNOWN = {"physics": _PHYSICS}

_OVERLAY = re.compile(r"<(?:[-+.,|:@()\d\s]|handout|beamer|presentation|article|alert|all)++>")
_TO_THE_LAST_SLIDE = re.compile(r"<[+.()\d\s]*-\s*>")


def load_known(tex: Expander, call: Call, package: str) -> None:
    """Define the commands of a package, if it is one that changes how math is written."""
    loaded = command(f"{package}@loaded")
    if package in KNOWN and loaded not in tex.meanings.table:
        with tex.reading_package():
            tex.run(call.source.replaced_by(rf"{KNOWN[package]}\def{loaded}{{}}"))


def package_names(tex: Expander, call: Call) -> list[str]:
    tex.input.optional()
    names = tex.expanded(tex.input.argument(), call).text.split(",")
    return [name.strip() for name in names if name.strip()]


def _require(tex: Expander, call: Call) -> None:
    for package in package_names(tex, call):
        load_known(tex, call, package)


def _uncovered(tex: Expander, call: Call) -> None:
    r"""beamer's `\uncover<2->{…}` and the like, whose text has its place on every slide."""
    overlay = tex.input.take(_OVERLAY)
    if overlay is None and call.name not in (r"\alert", r"\onslide"):
        tex.emit(call.source)
    elif tex.input.peek() == "{":
        tex.push(tex.input.argument(), call)


def _alternative(tex: Expander, call: Call) -> None:
    r"""`\only<1>{a}\only<2>{b}` shows one or the other, so in a formula it is not `ab`."""
    overlay = tex.input.take(_OVERLAY)
    if overlay is None:
        tex.emit(call.source)
        return
    count = {r"\only": 1, r"\alt": 2, r"\temporal": 3}[call.name]
    tex.push(glued([tex.input.argument() for _ in range(count)]), call)
    if count > 1 or not _TO_THE_LAST_SLIDE.fullmatch(overlay.text):
        tex.doubt(call, f"{call.name}{overlay.text} makes it differ from slide to slide")


def _styled(tex: Expander, call: Call) -> None:
    tex.input.take(_OVERLAY)
    tex.emit(call.source)


PACKAGES = command_table(
    {
        _require: "require usepackage",
        _uncovered: "uncover onslide visible invisible alert structure action",
        _alternative: "only alt temporal",
        _styled: "color textcolor item",
    }
)
