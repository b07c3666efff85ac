"""Each way of writing display math in LaTeX, with a true step and a false one in it."""
# ruff: noqa: E501

import pytest

from gpverify.reading.documents import read

TRUE, FALSE = "(x+2)^2 = x^2+4x+4", "(x+2)^2 = x^2+4x+5"
PHYSICS = r"\usepackage{physics}"

# `@` stands for the step, `@&` for it aligned at its sign, and `@&&` for it in three columns.
WAYS = [
    "$$@$$",
    r"\[@\]",
    *[
        rf"\begin{{{name}}}@\end{{{name}}}"
        for name in ("equation", "equation*", "displaymath", "gather", "multline*", "dmath*")
    ],
    *[rf"\begin{{{name}}}@&\end{{{name}}}" for name in ("align", "flalign*", "aligned", "split")],
    r"\begin {align*} @& \end {align*}",
    r"\begin{eqnarray*}@&&\end{eqnarray*}",
    r"\begin{alignat}{2}@&\end{alignat}",
    r"\begin{xalignat}{2}@&\end{xalignat}",
    r"\begin{subeqnarray}@&& \slabel{a}\end{subeqnarray}",
    r"\begin{IEEEeqnarray*}{rCl}@&& \IEEEyesnumber\end{IEEEeqnarray*}",
    r"\[\begin{IEEEeqnarraybox}[c]{r'C'l}@&&\end{IEEEeqnarraybox}\]",
    r"\[\begin{aligned}[t]@&\end{aligned}\]",
    r"\[\left\{\begin{aligned}@&\end{aligned}\right.\]",
    r"\begin{empheq}[box=\fbox, left=\empheqlbrace]{align*}@&\end{empheq}",
    r"\begin{dmath}[label={a}]@ \condition{for $x \hiderel{>} 0$}\end{dmath}",
    r"\begin{dgroup}\begin{dmath}@\end{dmath}\end{dgroup}",
    r"\begin{subequations}\label{a}\begin{align}@&\end{align}\end{subequations}",
    r"A note.\footnote{Namely \[@\]}",
    r"\begin{tikzpicture}\node at ($(a)+(b)$) {\[@\]};\end{tikzpicture}",
    # Macros and environments that open a display.
    r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be @ \ee",
    r"\newcommand\be{\begin{equation}} \be @ \end{equation}",
    r"\let\be\[ \let\ee=\] \be @ \ee",
    r"\newcommand{\eq}[1]{\begin{align}#1\end{align}}\eq{@&}",
    r"\newcommand{\eq}[2][]{{$$\begin{aligned}#2\end{aligned}\label{#1}$$}}\eq[a]{@&}",
    r"\def\[#1\]{\begin{align}#1\end{align}}\[@&\]",
    r"\def\bal#1\eal{\begin{align}#1\end{align}}\bal @& \eal",
    r"\newcommand{\show}[2]{\begin{#1}#2\end{#1}}\show{gather*}{@}",
    r"\newenvironment{eq}{\begin{equation}}{\end{equation}}\begin{eq}@\end{eq}",
    r"\newenvironment{eq*}[1][a]{\equation\label{#1}}{\endequation}\begin{eq*}[b]@\end{eq*}",
    r"\newenvironment{al}{\csname align*\endcsname}{\csname endalign*\endcsname}\begin{al}@&\end{al}",
    r"\let\eq\equation \let\endeq\endequation \begin{eq}@\end{eq}",
    r"\renewenvironment{equation}{\begin{old}}{\end{old}}\begin{equation}@\end{equation}",
    r"\NewEnviron{eq}{\begin{align}\BODY\end{align}}\begin{eq}@&\end{eq}",
    r"\NewDocumentEnvironment{eq}{o +b}{\[#2\]}{}\begin{eq}@\end{eq}",
    r"\NewDocumentCommand\eq{s m}{\IfBooleanTF{#1}{\[#2\]}{#2}}\eq*{@}",
    # Conditionals.
    r"\iffalse \[1=2\] \ifx ab\else\fi % \fi" "\n" r"\else \[@\] \fi",
    r"\newif\ifa \atrue \ifa \[@\] \else \[1=2\] \fi",
    r"\newif\ifa \unless\ifa \[@\] \fi \ifa \[1 \iff 2\] \fi",
    r"\ifdefined\draft \[1=2\] \else \[@\] \fi",
    r"\def\a{x}\def\b{x} \ifx\a\b \[@\] \fi \ifx\a\undefined \[1=2\] \fi",
    r"\expandafter\ifx\csname draft\endcsname\relax \[@\] \else \[1=2\] \fi",
    r"\def\n{2} \ifnum\n>1 \[@\] \fi \ifodd\n \[1=2\] \fi",
    r"\ifcase 1 \[1=2\] \or \[@\] \or \[1=3\] \else \[1=4\] \fi",
    r"\newboolean{a}\setboolean{a}{true}\ifthenelse{\boolean{a} \AND \NOT 1>2}{\[@\]}{\[1=2\]}",
    r"\def\v{long}\ifthenelse{\equal{\v}{short}}{\[1=2\]}{\[@\]}",
    r"\newtoggle{a}\toggletrue{a}\iftoggle{a}{\[@\]}{\[1=2\]}",
    r"\ifpdf \[@\] \fi",
    r"\ifdim\textwidth>5cm \else \[@\] \fi",
    r"\ifthenelse{\value{page}>3}{}{\[@\]}",
    r"\IfFileExists{absent.tex}{\input{absent}}{\[@\]}",
    r"\includecomment{answer}\excludecomment{old}\begin{old}\[1=2\]\end{old}\begin{answer}\[@\]\end{answer}",
    # Slides.
    r"\begin{frame}{Title}\begin{align*}\pause @& \pause[3]\end{align*}\end{frame}",
    r"\only<2>{\[@\]}",
    r"\[\onslide<2->{\alert<3>{\color<2>{red} @}}\]",
    r"\begin{align*}\uncover<+->{@&}\end{align*}",
    r"\[\only<2->{@}\]",
    # Code around it.
    r"\verb|$| \[@\] \verb*+$+",
    r"\lstinline[language=R]{d$x} \[@\] \lstinline!$%!",
    r"\mintinline{r}{d$x} \[@\] \mint{r}|d$y|",
    r"\url{a%20$b} \href{a%b}{link} \[@\]",
    r"\begin{alltt}d$u\end{alltt} \[@\] \begin{minted}{r}d$v \[1=2\] \end{minted}",
    r"\lstnewenvironment{R}{}{}\begin{R}\[1=2\]\end{R}\[@\]",
    r"\newenvironment{code}{\verbatim}{\endverbatim}\begin{code}\[1=2\]\end{code}\[@\]",
    r"\def\bp{\begin{picture}}\def\ep{\end{picture}}\bp $ \ep \[@\]",
    r"\MakeShortVerb{\|}|$$| \[@\]",
    "<<a, echo=FALSE>>=\nd$x %in% y; '\\[1=2\\]'\n@\n".replace("@", "\0") + r"\Sexpr{d$x} \[@\]",
]

# Macros within a formula. With the first value for `@` the step is true, and with the second false.
MACROS = [
    (r"\def\k{2}\edef\m{\k}\def\k{3} \[\m = @\]", "2", "3"),
    (r"\def\k{2}\edef\m{\noexpand\k}\def\k{3} \[\m = @\]", "3", "2"),
    (r"\def\k{2}\let\m\k\def\k{3} \[\m = @\]", "2", "3"),
    (r"\def\k{2}{\def\k{3}} \[\k = @\]", "2", "3"),
    (r"\def\k{2}{\def\k{4}{\gdef\k{3}}} \[\k = @\]", "3", "2"),
    (r"\def\k{2}\begingroup\global\let\m\k\def\k{3}\endgroup \[\k + \m = @\]", "4", "5"),
    (r"\def\k{2}\begin{proof}\renewcommand\k{3}\end{proof} $\def\k{4}$ \[\k = @\]", "2", "3"),
    (r"\def\k{2}\providecommand\k{3} \[\k = @\]", "2", "3"),
    (r"\expandafter\def\csname k1\endcsname{2} \[\csname k1\endcsname = @\]", "2", "1"),
    (r"\makeatletter\def\my_k{2}\newcommand\k{\my_k}\makeatother \[\k = @\]", "2", "3"),
    (r"\def\f(#1,#2){(#1-#2)} \[\f(5,{3}) = @\]", "2", "-2"),
    (r"\def\f#1\stop{(#1)^2} \[\f 1+2\stop = @\]", "9", "5"),
    (r"\def\make#1{\def\f##1{(##1-#1)}}\make{1} \[\f{3} = @\]", "2", "-2"),
    ("\\newcommand{\\k}% }\n{1% }\n  2} \\[\\k = @\\]", "12", "2"),
    (r"\newcommand\f[2][2]{#2^{#1}} \[\f{3} + \f[3]{2} = @\]", "17", "13"),
    (r"\def\f#1{#1x} \[\f\alpha = @\]", r"x\alpha", r"2x\alpha"),
    (r"\NewDocumentCommand\f{O{2} r() e{^}}{(#1 \cdot #2)\IfValueT{#3}{^{#3}}} \[\f((3))^2 = @\]", "36", "18"),
    (r"\def\f{\_ifstar{2}{3}}\def\g{\_ifnextchar[{\h}{\h[1]}}\def\h[#1]{#1} \[\f* + \g + \g[4] = @\]", "7", "8"),
    (r"\newcommand\f[1]{\ifx\relax#1\relax 1\else #1\fi} \[\f{} + \f{3} = @\]", "4", "3"),
    (r"\newcommand\f[1]{\if\relax\detokenize{#1}\relax 1\else #1\fi} \[\f{} + \f{\pi} = @\]", r"1+\pi", "2"),
    (r"\def\k{\ifmmode 2\else 3\fi} \[\k = @\]", "2", "3"),
    (r"\newcommand\half{\ensuremath{\frac12}\xspace} A \half. \[2\cdot\half = @\]", "1", "2"),
    (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert} \[\abs*{-2} + \abs[\big]{-1} = @\]", "3", "-3"),
    (r"\DeclarePairedDelimiterX\f[2]{(}{)}{#1-#2} \[\f*{3}{1}^2 = @\]", "4", "2"),
    (r"\def\({\left(}\def\){\right)} \[\(1+2\)^2 = @\]", "9", "5"),
    (r"\documentclass{book}\AtBeginDocument{\def\k{3}}\def\k{2}\begin{document}\[\k = @\]", "3", "2"),
    (r"\newenvironment{p}{\left(}{\right)} \[\begin{p}1+2\end{p}^2 = @\]", "9", "5"),
    (r"\begin{numcases}{2|x| =} @ & if $x \ge 0$ \\ -@ & otherwise \end{numcases}", "2x", "3x"),
    (PHYSICS + r"\[\dv{x}(x^3) = @\]", "3x^2", "x^2"),
    (PHYSICS + r"\[\dv[2]{x} x^3 = @\]", "6x", "3x^2"),
    (PHYSICS + r"\[\pdv{(x^2 y)}{x}{y} = @\]", "2x", "2y"),
    (PHYSICS + r"\[\int_0^1 x \dd{x} = @\]", r"\flatfrac{1}{2}", "1"),
    (PHYSICS + r"\[\qty(1+2)\qty[2]\qty{1+1}\abs{-1} = @\]", "12", "-12"),
    (PHYSICS + r"\[\eval{x^2}_1^3 = @\]", "8", "9"),
    (PHYSICS + r"\[\sin[2](x) = @ - \cos[2](x)\]", "1", "2"),
]  # fmt: skip


@pytest.fixture
def verdicts(tmp_path, judged):
    def of(text):
        path = tmp_path / "page.tex"
        path.write_text(text.replace("\0", "@"))
        source = read(path)
        assert source.problems == ()
        return judged(source)

    return of


def written(way, step):
    way = way.replace("@&&", step.replace("=", "&=&")).replace("@&", step.replace("=", "&="))
    return way.replace("@", step)


@pytest.mark.parametrize("way", WAYS)
def test_a_display_is_read_however_it_is_written(verdicts, way):
    assert verdicts(written(way, TRUE)) == ["holds"]
    assert verdicts(written(way, FALSE)) == ["refuted"]


@pytest.mark.parametrize(("page", "right", "wrong"), MACROS)
def test_a_macro_means_what_it_does_to_tex(verdicts, page, right, wrong):
    page = page.replace("\\_", "\\\0").replace("my_", "my\0")
    assert verdicts(page.replace("@", right)) == ["holds"]
    assert verdicts(page.replace("@", wrong)) == ["refuted"]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (r"\[2 = \ifpdf 2 \else 3 \fi\]", r"\ifpdf cannot be decided"),
        (r"\ifpdf\def\k{2}\else\def\k{3}\fi \[\k = 2\]", r"\k is defined again under \ifpdf"),
        (r"\newif\ifa \ifpdf\atrue\fi \def\k{\ifa 2\else 3\fi} \[\k = 2\]", r"\ifa is defined"),
        (r"\def\k{3}\documentclass{book}\hook{\def\k{2}}\begin{document}\[\k = 2\]", "an argument"),
        (r"\def\k{3}\IfStrEq{a}{b}{\def\k{2}}{} \[\k = 2\]", r"again under \IfStrEq"),
        (r"\def\e{\[1 = 1\]}\ifpdf\def\e{\[2 = 2\]}\fi \e", r"\e is defined again"),
        (r"\def\k{3}\foreach \j/\k in {1/2} {\[\k = 2\]}", "several values"),
        (r"\def\k{3}\pgfmathsetmacro{\k}{1+1} \[\k = 2\]", r"changed by \pgfmathsetmacro"),
        (r"\NewDocumentCommand\f{v}{#1} \[\f|2| = 2\]", "kind of argument"),
        (r"\def\f(#1){#1} \[\f 2 = 2\]", "not followed by ("),
        (r"\[2 = \only<1>{2}\only<2>{1+1}\]", "from slide to slide"),
        (r"\[2 = \Sexpr{d$x}\]", "R computes"),
        (r"\catcode`\*=\active \def*{+} \[2*3 = 5\]", "makes a command of *"),
        (r"\begin{empheq}[left={2 =}]{align} 2 \end{empheq}", "options of empheq"),
        (r"\be (x+2)^2 = x^2 \ee", r"near \be"),
        (r"\begin{boxedeq} x^2 = 2x \end{boxedeq}", "no known delimiter"),
    ],
)
def test_what_cannot_be_followed_is_an_open_step_that_says_why(tmp_path, page, words):
    (path := tmp_path / "page.tex").write_text(page)
    source = read(path)
    (step,) = [step for claim in source.claims for step in claim.steps]
    assert words in step.unchecked_because.reason
    assert not step.readings
    assert source.problems == ()
