r"""The commands that define commands: `\def`, `\let`, `\newcommand`, xparse and their kin."""

import re
from dataclasses import replace

from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.tex.environments import is_math_environment
from gpverify.reading.source.tex.expansion.expander import Call, Expander, command_table
from gpverify.reading.source.tex.expansion.input import (
    COMMAND,
    Input,
    NotFollowed,
    glued,
    without_comments,
)
from gpverify.reading.source.tex.expansion.meanings import (
    Alias,
    Macro,
    Meaning,
    Parameter,
    command,
)

MAX_DEFINITION = 5000  # characters

_PLAIN = Parameter("plain")
_PARAMETER_TEXT = re.compile(r"(?:[^{}\\%]|\\.|%[^\n]*){0,300}+(?=\{)", re.DOTALL)
_BRACKET = re.compile(r"\s*\\(?:left|right|[bB]ig)")
_EXPANDING = (r"\edef", r"\xdef", r"\protected@edef", r"\csedef")
_CATEGORY = re.compile(r'`\\?(.)\s*=?\s*(?:\\active|13|"8000)')
# Authors and classes redefine these only for their looks, and we need them as they are.
_STRUCTURE = re.compile(
    r"\\(?:begin|end|input|include|usepackage|title|chapter|(?:sub)*section|label|(?:eq)?ref|item"
    r"|left|right|\\|nonumber|protect|footnote"
    r"|(?:end)?document|verb|url|href|@ifnextchar|@ifstar|@ifundefined|(?:re)?newcommand|newtheorem)"
)


def _name(tex: Expander) -> str:
    name = tex.input.word()
    if not re.fullmatch(COMMAND, name):
        raise NotFollowed("is not followed by the name of a command")
    return name


def _body(tex: Expander, call: Call, expands: bool = False) -> str:
    text = without_comments(tex.input.argument())
    body = (tex.expanded(text, call) if expands else text).text.replace("\n", " ")
    if len(body) <= MAX_DEFINITION:
        return body
    tex.fail(call, f"this definition is longer than the limit of {MAX_DEFINITION:,} characters")
    return r"\overlong "


def _define(tex: Expander, name: str, meaning: Meaning, is_global: bool = False) -> None:
    is_structure = _STRUCTURE.fullmatch(name)
    # A package sets `\[` flush left or numbers it, unless it makes it a bracket.
    is_bracket = isinstance(meaning, Macro) and _BRACKET.match(meaning.body)
    is_restyled = tex.in_package and name in (r"\[", r"\]", r"\(", r"\)") and not is_bracket
    if name.startswith("\\") and not is_restyled and not (is_structure and tex.mode == "document"):
        tex.define(name, meaning, is_global)
    tex.is_global = False


def _def(tex: Expander, call: Call) -> None:
    r"""`\def\pair(#1,#2){…}`"""
    is_spelt = call.name.startswith((r"\cs", r"\@name"))
    name = command(_expanded_word(tex, call)) if is_spelt else _defined_token(tex)
    signature = tex.input.take(_PARAMETER_TEXT)
    if signature is None:
        raise NotFollowed("has no body")
    prefix, *delimiters = re.split(r"#[1-9]", without_comments(signature).text)
    parameters = [Parameter("literal", prefix)] if prefix else []
    parameters += [Parameter("until", closer=end) if end else _PLAIN for end in delimiters]
    body = _body(tex, call, expands=call.name in _EXPANDING)
    _define(tex, name, Macro(body, tuple(parameters)), call.name.endswith(("gdef", "xdef")))


def _defined_token(tex: Expander) -> str:
    token = tex.input.token().text
    if not token.startswith("\\") and token not in tex.active + "~":
        raise NotFollowed("is not followed by the name of a command")
    return token


def _prefix(tex: Expander, call: Call) -> None:
    r"""`\long` and the like change nothing here, but they may also be an undefined macro."""
    if tex.input.peek() not in DEFINITIONS:
        tex.emit(call.source)


def _expanded_word(tex: Expander, call: Call) -> str:
    return tex.expanded(tex.input.argument(), call).text.strip()


def _let(tex: Expander, call: Call) -> None:
    if call.name == r"\let":
        name = _defined_token(tex)
        tex.input.accept("=")
        original = tex.input.token().text
    else:
        name, original = _name(tex), _name(tex)
    _define(tex, name, tex.meaning(original))


def _global(tex: Expander, call: Call) -> None:
    following = tex.input.peek()
    tex.is_global = following in DEFINITIONS or tex.is_expandable(following)


def _latex_parameters(tex: Expander) -> tuple[Parameter, ...]:
    """From `[2][default]`."""
    count, default = tex.input.optional(), tex.input.optional()
    if count is not None and not re.fullmatch(r"\s*[0-9]\s*", count.text):
        raise NotFollowed("has no digit as its number of arguments")
    parameters = [_PLAIN] * (0 if count is None else int(count.text))
    if default is not None:
        parameters[:1] = [Parameter("optional", "[", "]", without_comments(default).text)]
    return tuple(parameters)


def _xparse_parameters(specification: Mapped) -> tuple[Parameter, ...] | None:
    """From `s O{1} m`. `None` if it has a kind of argument that is not followed."""
    letters = Input(specification, comments=True)
    parameters: list[Parameter] = []
    while letters.peek():
        letter = letters.token().text
        kind = letter.lower()
        if letter in "+!":
            continue
        if letter == "m":
            found = [_PLAIN]
        elif letter in "st":
            found = [Parameter("flag", "*" if letter == "s" else letters.word())]
        elif kind in "ogdr":
            pair = {"o": "[]", "g": "{}"}.get(kind) or (letters.word(), letters.word())
            found = [Parameter("nested" if pair[0] != pair[1] else "optional", pair[0], pair[1])]
        elif letter == "e":
            found = [Parameter("script", sign) for sign in letters.word()]
        elif letter == "u":
            found = [Parameter("until", closer=letters.word())]
        elif letter == "b":
            found = [Parameter("until")]  # the environment's end is filled in
        else:
            return None
        parameters += [found[0]._replace(default=letters.word())] if letter.isupper() else found
    return tuple(parameters)


def _signature(tex: Expander, call: Call) -> Macro:
    """A macro that still lacks its body."""
    if "Document" not in call.name:
        return Macro("", _latex_parameters(tex))
    parameters = _xparse_parameters(tex.input.argument())
    doubt = "takes a kind of argument that is not followed" if parameters is None else ""
    return Macro("", parameters or (), doubt)


def _newcommand(tex: Expander, call: Call) -> None:
    tex.input.accept("*")
    name = _name(tex)
    macro = replace(_signature(tex, call), body=_body(tex, call))
    is_taken = tex.meanings.is_defined(name) and tex.meaning(name) != Alias(r"\relax")
    if not (call.name.lower().startswith(r"\provide") and is_taken):
        _define(tex, name, macro)


def _newenvironment(tex: Expander, call: Call) -> None:
    r"""An environment `e` is the commands `\e` and `\ende`. Both may use the arguments."""
    tex.input.accept("*")
    name = _expanded_word(tex, call)
    macro = replace(_signature(tex, call), body=_body(tex, call))
    parameters, begin = macro.parameters, macro.body
    if call.name.endswith("Environ"):
        final = tex.input.optional()
        end = "" if final is None else final.text
        parameters += (Parameter("until"),)
        begin = re.sub(r"\\BODY(?![A-Za-z])", f"#{len(parameters)}", begin)
    else:
        end = _body(tex, call)
    closer = command("end" + name)
    if parameters[-1:] == (Parameter("until"),):
        parameters = (*parameters[:-1], Parameter("until", closer=rf"\end{{{name}}}"))
        begin, end = rf"{begin} {end}\end{{{name}}}", ""
    elif re.search("#[1-9]", end):
        begin = rf"\def{closer}{{{end}}}{begin}"
    if not is_math_environment(name):
        tex.memory.is_hidden.pop(name, None)
        _define(tex, command(name), Macro(begin, parameters, macro.doubt))
        _define(tex, closer, Macro(end))


def _operator(tex: Expander, call: Call) -> None:
    tex.input.accept("*")
    name = _name(tex)
    _define(tex, name, Macro(rf"\operatorname{{{_body(tex, call)}}}"))


def _paired_delimiter(tex: Expander, call: Call) -> None:
    r"""mathtools' `\abs*{x}` and `\abs[\big]{x}`. The X forms have a body, and XPP text around."""
    name = _name(tex)
    has_body, has_sides = "X" in call.name, call.name.endswith("PP")
    parameters = _latex_parameters(tex) if has_body else (_PLAIN,)
    before = _body(tex, call) if has_sides else ""
    left, right = _body(tex, call) or ".", _body(tex, call) or "."
    after = _body(tex, call) if has_sides else ""
    inside = _body(tex, call).replace(r"\delimsize", "") if has_body else "#1"
    body = rf"{before}\left{left} {inside} \right{right} {after}"
    shifted = re.sub(r"#([1-7])", lambda slot: f"#{int(slot[1]) + 2}", body)
    sizes = Parameter("flag", "*"), Parameter("optional", "[", "]")
    _define(tex, name, Macro(shifted, (*sizes, *parameters)))


def _computed(tex: Expander, call: Call) -> None:
    r"""A command such as `\pgfmathsetmacro` or `\patchcmd`, whose effect on a macro is unknown."""
    name = _name(tex)
    doubt = f"is changed by {call.name}, which is not followed"
    _define(tex, name, replace(tex.meaning(name), doubt=doubt))


def _foreach(tex: Expander, call: Call) -> None:
    r"""Within `\foreach \x/\y in {…} {…}`, the macros `\x` and `\y` have other values."""
    names = re.findall(r"\\[A-Za-z]+", tex.input.until(" in").text)
    tex.input.argument()
    body = tex.input.argument()
    _group(tex, call._replace(name=r"\begingroup"))
    for name in names:
        tex.define(name, Alias(name, r"takes several values in a \foreach"))
    tex.push(glued([body, call.source.replaced_by(r"\endgroup")]), call)


def _catcode(tex: Expander, call: Call) -> None:
    r"""After ``\catcode`\*=\active``, a formula with `*` may mean anything."""
    if (setting := tex.input.take(_CATEGORY)) is not None and not tex.in_package:
        sign = _CATEGORY.sub(r"\1", setting.text)
        tex.active += sign * (sign not in tex.active)
        tex.meanings.define("active " + sign, Alias(sign), is_global=False)


def _csname(tex: Expander, call: Call) -> None:
    name = tex.built_name(call)
    tex.made_by_csname.add(name)
    tex.push(name, call)


def _expandafter(tex: Expander, call: Call) -> None:
    held = [tex.input.token()]
    while tex.input.accept(r"\expandafter"):
        held.append(tex.input.token())
    if tex.is_expandable(tex.input.peek()):
        tex.expand_next(call)
    tex.push(glued(held), call)


def _unexpanded(tex: Expander, call: Call) -> None:
    text = tex.input.token() if call.name == r"\noexpand" else tex.input.argument()
    if tex.editing:
        tex.emit(text)
    else:
        tex.push(text, call)


def _futurelet(tex: Expander, call: Call) -> None:
    name, first = tex.input.token().text, tex.input.token()
    _define(tex, name, tex.meaning(tex.input.peek() or r"\relax"))
    tex.push(first, call)


def _group(tex: Expander, call: Call) -> None:
    if tex.mode == "document" and call.name == r"\begingroup":
        tex.meanings.open(call.name, tex.in_math)
    elif tex.mode == "document":
        tex.meanings.close(r"\begingroup")


DEFINITIONS = command_table(
    {
        _def: "def gdef edef xdef protected@edef csdef csgdef csedef @namedef",
        _let: "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy",
        _global: "global",
        _prefix: "long protected outer",
        _futurelet: "futurelet",
        _newcommand: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd "
        "renewrobustcmd providerobustcmd NewDocumentCommand RenewDocumentCommand "
        "ProvideDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand "
        "RenewExpandableDocumentCommand DeclareExpandableDocumentCommand",
        _newenvironment: "newenvironment renewenvironment NewEnviron RenewEnviron "
        "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment",
        _operator: "DeclareMathOperator",
        _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX "
        "DeclarePairedDelimiterXPP",
        _computed: "pgfmathsetmacro pgfmathtruncatemacro FPeval patchcmd apptocmd pretocmd "
        "xpatchcmd appto preto gappto g@addto@macro renewcommandx chardef mathchardef",
        _foreach: "foreach",
        _catcode: "catcode mathcode",
        _csname: "csname",
        _expandafter: "expandafter",
        _unexpanded: "noexpand unexpanded",
        _group: "begingroup endgroup",
    },
    expanding=(_csname, _expandafter, _unexpanded),
)
