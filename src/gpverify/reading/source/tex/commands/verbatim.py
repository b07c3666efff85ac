"""Code, pictures and links, in which `$` and `%` mean something else. They are passed over."""

import re

from gpverify.errors import GpverifyError
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.tex.environments import displays_in
from gpverify.reading.source.tex.expansion.expander import Call, Command, Expander, command_table
from gpverify.reading.source.tex.expansion.input import Input, NotFollowed, glued
from gpverify.reading.source.tex.expansion.meanings import Macro, command

_CODE = re.compile(
    r"(?:[BL]?[Vv]erbatim(?:tab|Out)?|(?:sp|boxed|semi)verbatim|SaveVerbatim|lstlisting|minted"
    r"|comment|filecontents|tcblisting|Highlighting|S(?:input|output|code)|asy|gnuplot"
    r"|py(?:code|block|verbatim|console|sub)|sage(?:block|silent|verbatim)|luacode|CCSXML)\*?"
)
# These are not prose either, but a display may stand in them.
_PICTURES = re.compile(r"(?:(?:tikz|pgf|ps)?picture|circuitikz|forest|alltt)\*?")
_CHUNK = re.compile(
    r"^[ \t]*<<(.*)>>=.*(?:\n(?![ \t]*(?:@(?!\w)|<<.*>>=)).*)*+(\n[ \t]*@.*)?", re.M
)
_CHILD = re.compile(r"\bchild\s*=\s*(c\([^()]*\)|[^,]*)")
_FENCED = re.compile(r"([^A-Za-z\s{])(?:(?!\1)[^\n]){0,2000}+\1")
_BRACED = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,2000}+\}){0,2000}+\}){0,2000}+\}")


def without_chunks(text: Mapped) -> Mapped:
    """Sweave or knitr text, in which each chunk of R only includes its children, if it has any."""
    parts, position = [], 0
    for chunk in _CHUNK.finditer(text.text) if ">>=" in text.text else ():
        child = _CHILD.search(chunk[1])
        names = re.findall(r"[\"']([^\"']+)[\"']", child[1]) if child else []
        inputs = "".join(rf"\input{{{name}}}" for name in names) or r"\Sexpr{}"
        parts += [text[position : chunk.start()], text[slice(*chunk.span())].replaced_by(inputs)]
        position = chunk.end()
    return Mapped.join([*parts, text[position:]])


def skip_if_code(tex: Expander, call: Call, name: str) -> bool:
    """Pass over an environment that has just begun, if it is code or a picture."""
    # An author may make a `comment` that is shown, while a `verbatim` of any make is code.
    is_own = name == "comment" and r"\endcomment" in tex.meanings.table
    is_code = bool(_CODE.fullmatch(name) or _PICTURES.fullmatch(name)) and not is_own
    if not tex.memory.is_hidden.get(name, is_code):
        return False
    inside = _skip_to(tex, call, rf"\end{{{name}}}")
    if _PICTURES.fullmatch(name):
        tex.push(glued([inside[:0], *displays_in(inside)]), call)
    if tex.in_math:
        tex.doubt(call, f"it holds a {name}")
    return True


def _skip_to(tex: Expander, call: Call, closer: str) -> Mapped:
    """The text up to the closer, or up to one of the author's commands that holds the closer."""
    closers = [re.escape(closer).replace(r"\{", r"\s*\{")]
    for name, meaning in tex.meanings.table.items() if call.depth else ():
        if isinstance(meaning, Macro) and closer in meaning.body:
            environment = re.escape(name.replace(r"\end", r"\end{", 1) + "}")
            closers.append(rf"(?={environment}|{re.escape(name)}(?![A-Za-z]))")
    inside = tex.input.raw(re.compile("|".join(closers)))
    if inside is None:
        raise GpverifyError(f"is never closed: add {closer}")
    return inside


def _bare(tex: Expander, call: Call) -> None:
    r"""`\newenvironment{code}{\verbatim}{\endverbatim}`"""
    closer = r"\end" + call.name[1:]
    try:
        _skip_to(tex, call, closer)
    except GpverifyError as error:
        raise NotFollowed(f"lacks its {closer}") from error


def _inline(tex: Expander, call: Call) -> None:
    r"""`\verb|$|`, `\lstinline[R]{$}`, `\mintinline{r}{$}`, `\url{%}`"""
    if call.name == r"\verb":
        tex.input.accept("*")
    else:
        tex.input.optional()
    if call.name in (r"\mint", r"\mintinline"):
        tex.input.argument()
    fenced = None if call.name in (r"\href", r"\Sexpr") else _take_raw(tex.input, _FENCED)
    if fenced is None and _take_raw(tex.input, _BRACED) is None:
        raise (GpverifyError if call.name == r"\verb" else NotFollowed)("is never closed")
    if call.name == r"\Sexpr":
        tex.doubt(call, "R computes a part of it, and nothing in a document is run")
    elif tex.in_math:
        tex.doubt(call, f"it holds {call.name}")


def _take_raw(source: Input, pattern: re.Pattern[str]) -> Mapped | None:
    comments, source.comments = source.comments, False
    taken = source.take(pattern)
    source.comments = comments
    return taken


def _declare(tex: Expander, call: Call) -> None:
    """A new environment for code or for comments. The rest of its definition is harmless."""
    own = tex.input.optional()
    name = tex.input.word()
    if call.name == r"\newminted":
        name = own.text if own else name + "code"
    is_shown = call.name in (r"\includecomment", r"\specialcomment")
    is_hidden = not is_shown and not ("comment" in call.name and tex.uncertainty)
    tex.memory.is_hidden |= dict.fromkeys((name, name + "*"), is_hidden)


def _declare_inline(tex: Expander, call: Call) -> None:
    own, language = tex.input.optional(), tex.input.word()
    name = own.text if own else language + call.name.removeprefix(r"\newmint")
    tex.define(command(name), Macro(r"\lstinline"))


def _short(tex: Expander, call: Call) -> None:
    r"""After `\MakeShortVerb{\|}`, `|$|` is code, except in math."""
    tex.input.optional()
    sign = tex.input.word()[-1:]
    if sign and not sign.isalnum() and sign not in "{}$\\%":
        tex.marks = tex.marks_with(sign)
        is_made = "Delete" not in call.name and "Undefine" not in call.name
        tex.commands = {**tex.commands, sign: Command(_short_code if is_made else _keep)}


def _short_code(tex: Expander, call: Call) -> None:
    code = re.compile(rf"[^\n]{{0,2000}}?{re.escape(call.name)}")
    if tex.in_math or _take_raw(tex.input, code) is None:
        tex.emit(call.source)


def _keep(tex: Expander, call: Call) -> None:
    tex.emit(call.source)


VERBATIM = command_table(
    {
        _inline: "verb Verb lstinline mint mintinline url nolinkurl href Sexpr",
        _bare: "verbatim comment alltt",
        _declare: "lstnewenvironment DefineVerbatimEnvironment newminted newtcblisting "
        "excludecomment includecomment specialcomment",
        _declare_inline: "newmint newmintinline",
        _short: "MakeShortVerb DefineShortVerb lstMakeShortInline DeleteShortVerb "
        "UndefineShortVerb lstDeleteShortInline",
    }
)
