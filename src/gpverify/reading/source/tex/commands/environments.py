r"""`\begin` and `\end`: the author's environments, theorems, and the many kinds of display."""

import re

from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Boundary
from gpverify.reading.source.tex.commands.verbatim import skip_if_code
from gpverify.reading.source.tex.environments import (
    DISPLAY_OPENER,
    DISPLAYS,
    WRAPPERS,
    is_math_environment,
)
from gpverify.reading.source.tex.expansion.expander import Call, Command, Expander
from gpverify.reading.source.tex.expansion.input import NotFollowed, glued
from gpverify.reading.source.tex.expansion.meanings import Macro, Parameter, command

# The plainer display that each is read as, and whether it has an argument such as `{rCl}`.
_READ_AS = {
    "IEEEeqnarray": ("eqnarray", True),
    "IEEEeqnarraybox": ("aligned", True),
    "equationarray": ("eqnarray", True),
    "subeqnarray": ("eqnarray", False),
    "xalignat": ("align", True),
    "xxalignat": ("align", True),
    "empheq": ("align", True),
    "dmath": ("equation", False),
    "dseries": ("equation", False),
    "darray": ("eqnarray", False),
    "numcases": ("equation", False),
    "subnumcases": ("equation", False),
}
_BREQN_DISPLAYS = ("dmath", "dseries", "darray")
_BREQN = {
    r"\condition": Macro(
        r",\quad\IfBooleanTF{#1}{#3}{\text{#3}}",
        (Parameter("flag", "*"), Parameter("optional", "[", "]"), Parameter("plain")),
    ),
    r"\hiderel": Macro("#1", (Parameter("plain"),)),
}
_PLACED = ("aligned", "alignedat", "gathered", "multlined")
_PLACEMENT = re.compile(r"\[[tbc]\]")
_DECORATION = re.compile(r"[\s{}]|\\(?:empheq|big|Big)[A-Za-z]*|\\[,;!{}]|\\q?quad")
_OPENS_MATH = re.compile(rf"(?<!\\)(?:{DISPLAY_OPENER})|\\(?:{DISPLAYS})\b")


def _name(tex: Expander, call: Call) -> str:
    if tex.input.peek() != "{":
        raise NotFollowed("lacks the name of an environment")
    return tex.expanded(tex.input.argument(), call).text.strip()


def _own(tex: Expander, name: str) -> Macro | None:
    """The code with which the author has an environment begin."""
    begin = tex.usable(command(name))
    if begin is None or is_math_environment(name) or tex.usable(command("end" + name)) is None:
        return None
    return begin if isinstance(begin, Macro) else Macro(begin.name)


def _begin(tex: Expander, call: Call) -> None:
    name = _name(tex, call)
    if tex.mode == "document" and skip_if_code(tex, call, name):
        return
    if name == "document":
        tex.in_preamble = tex.awaits_document = False
        tex.has_begun = True
        tex.write(r"\begin{document}", call)
        _start_document(tex, call)
    elif own := _own(tex, name):
        _enter(tex, call, name, is_math=bool(_OPENS_MATH.search(own.body)))
        tex.push(command(name), call)
    elif is_math_environment(name):
        _begin_math(tex, call, name)
    elif name not in WRAPPERS:
        _enter(tex, call, name, is_math=False)
        tex.write(rf"\begin{{{name}}}", call)


def _start_document(tex: Expander, call: Call) -> None:
    hooks, tex.at_start = tex.at_start, []
    for code in (code for code, is_packaged in hooks if is_packaged):
        with tex.reading_package():
            tex.run(code)
    tex.push(glued([call.source[:0], *(code for code, packaged in hooks if not packaged)]), call)


def _end(tex: Expander, call: Call) -> None:
    name = _name(tex, call)
    if name == "document":
        if tex.mode == "document":
            tex.input.finish()
    elif _own(tex, name):
        tex.push(rf"{command('end' + name)}\end@group{{{name}}}", call)
    elif is_math_environment(name):
        _end_math(tex, call, name)
    elif name not in WRAPPERS:
        tex.write(rf"\end{{{name}}}", call)
        _leave(tex, call, name)


def _enter(tex: Expander, call: Call, name: str, is_math: bool) -> None:
    if tex.mode == "document":
        if not (is_math or tex.in_math):
            tex.note(call.source, Boundary(_title(tex, name), opens=True))
        tex.meanings.open(name, tex.in_math)


def _leave(tex: Expander, call: Call, name: str) -> None:
    if tex.meanings.is_within(name):
        own = _own(tex, name)
        tex.meanings.close(name)
        if not (tex.in_math or (own and _OPENS_MATH.search(own.body))):
            tex.note(call.source, Boundary(_title(tex, name), opens=False))


def _title(tex: Expander, name: str) -> str:
    return tex.memory.titles.get(name, name.rstrip("*").lower())


def _begin_math(tex: Expander, call: Call, name: str) -> None:
    kind = name.rstrip("*")
    plainer, has_argument = _READ_AS.get(kind, (name, False))
    options = tex.input.optional() if has_argument or kind in _BREQN_DISPLAYS else None
    if kind in _PLACED:
        tex.input.take(_PLACEMENT)
    if has_argument:
        tex.input.argument()
    cases = _numcases(tex, call, name) if kind.endswith("numcases") else None
    if tex.mode == "document":
        tex.meanings.open(name, True)
    tex.write(rf"\begin{{{plainer}}}", call)
    tex.note_active(call.source)
    if cases is not None:
        tex.push(cases, call)
    if kind in _BREQN_DISPLAYS:
        for word, macro in _BREQN.items():
            tex.define(word, macro)
    if kind == "empheq" and options is not None:
        sides = re.findall(r"(?:left|right)\s*=((?:\\.|[^,])*)", options.text)
        if any(_DECORATION.sub("", side) for side in sides):
            tex.doubt(call, "the math in the options of empheq is not read")


def _numcases(tex: Expander, call: Call, name: str) -> Mapped:
    r"""`\begin{numcases}{|x| =} x & for $x > 0$ \\ …` as `cases`. Its second column is text."""
    put = call.source.replaced_by
    parts = [tex.input.argument(), put(r"\begin{cases}")]
    rows = tex.input.until(rf"\end{{{name}}}")
    position = 0
    for words in re.finditer(r"(?<=&)(?:[^\\]|\\[^\\])*+", rows.text):
        parts += [rows[position : words.start()], put(r"\text{")]
        parts += [rows[words.start() : words.end()], put("}")]
        position = words.end()
    return glued([*parts, rows[position:], put(rf"\end{{cases}}\end{{{name}}}")])


def _end_math(tex: Expander, call: Call, name: str) -> None:
    tex.meanings.close(name)
    tex.write(rf"\end{{{_READ_AS.get(name.rstrip('*'), [name])[0]}}}", call)


def _newtheorem(tex: Expander, call: Call) -> None:
    r"""`\newtheorem{thm}[counter]{Theorem}`, and the like of other packages."""
    tex.input.accept("*")
    options = tex.input.optional()
    name = tex.input.word()
    if call.name == r"\declaretheorem":
        options = options or tex.input.optional()
        given = options and re.search(r"\b(?:name|title|heading)\s*=([^,]*)", options.text)
        title = given[1] if given else name
    else:
        tex.input.optional()
        title = tex.expanded(tex.input.argument(), call).text
    words = re.sub(r"\\([a-z]+)name\b|\\[A-Za-z@]+|[{}]", r" \1 ", title).lower().split()
    tex.memory.titles[name] = " ".join(words).rstrip(".:") or name


def _at_begin_document(tex: Expander, call: Call) -> None:
    code = tex.input.argument()
    if tex.awaits_document and not tex.undecided:
        tex.at_start.append((code, tex.in_package))
    else:
        tex.push(code, call)


def _ensuremath(tex: Expander, call: Call) -> None:
    if tex.in_math:
        tex.emit(call.source)
    elif (math := tex.input.argument()).text:
        dollar = call.source.replaced_by("$")
        tex.push(glued([dollar, math, dollar]), call)


def _as_commands(name: str) -> dict[str, Command]:
    r"""An author's environment may use `\equation` and `\endequation`."""
    return {
        command(name): Command(lambda tex, call: _begin_math(tex, call, name)),
        command("end" + name): Command(lambda tex, call: _end_math(tex, call, name)),
    }


ENVIRONMENTS = {
    r"\begin": Command(_begin),
    r"\end": Command(_end),
    r"\end@group": Command(lambda tex, call: _leave(tex, call, tex.input.word())),
    r"\ensuremath": Command(_ensuremath),
    r"\AtBeginDocument": Command(_at_begin_document),
    **dict.fromkeys(
        (r"\newtheorem", r"\spnewtheorem", r"\declaretheorem", r"\newtcbtheorem", r"\mdtheorem"),
        Command(_newtheorem),
    ),
}
BARE_ENVIRONMENTS = {
    spelling: obey
    for name in DISPLAYS.split("|")
    for spelling, obey in (_as_commands(name) | _as_commands(name + "*")).items()
}
