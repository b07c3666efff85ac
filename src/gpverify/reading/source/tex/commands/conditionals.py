r"""Conditionals. One that cannot be decided has all its branches read, and leaves a doubt."""

import operator
import re
from collections.abc import Callable

from gpverify.errors import GpverifyError
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.tex.expansion.expander import MAX_DEPTH, Call, Command, Expander
from gpverify.reading.source.tex.expansion.input import COMMAND, Input, NotFollowed, glued
from gpverify.reading.source.tex.expansion.meanings import (
    NO_VALUE,
    TRUE,
    Alias,
    Macro,
    Meaning,
    command,
)
from gpverify.reading.source.tex.expansion.notes import MARK

Test = Callable[[Expander, Call], bool | None]  # `None` is undecided

_MAX_ARGUMENTS = 6
# Conditionals of etoolbox, babel and others that take their branches in braces, and have no \fi.
_WITH_ARGUMENTS = re.compile(
    r"\\if(?:(?:num|dim)(?:comp|equal|greater|less|odd)|(?:def|cs)(?:macro|param|empty|void|equal"
    r"|string|strequal|counter|length|dimen)|bool(?:expr|expe)|inlist(?:cs)?|rmnum|patchable"
    r"|language|currentfield|(?:field|name|list)(?:undef|equal.*)|entrytype|thispageodd)"
)
_RELAX = Alias(r"\relax")
_INTEGER = re.compile(r"[-+]?[0-9]{1,10}(?![0-9])")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_SKIPPED = re.compile(rf"\\newif\s*\\[A-Za-z@]+|({COMMAND})|%[^\n]*", re.DOTALL)


def _skip(tex: Expander, stops: tuple[str, ...]) -> str:
    r"""Pass over a branch that is not taken, and give the `\else`, `\or` or `\fi` that ends it."""
    nesting = 0
    while frame := tex.input.top():
        start = frame.position
        for mark in _SKIPPED.finditer(frame.source.text, start):
            meaning = tex.meaning(mark[1] or "%")
            name = meaning.name if isinstance(meaning, Alias) else ""
            if name in stops and not nesting:
                tex.input.advance(frame, mark.end())
                return name
            nesting += _needs_fi(tex, name) - (name == r"\fi")
        tex.input.scanned += len(tex.input.advance(frame, len(frame.source)))
    error = GpverifyError if tex.mode == "document" else NotFollowed
    raise error(r"is never closed: add \fi")


def _needs_fi(tex: Expander, name: str) -> bool:
    if name in tex.commands:
        return name in _PRIMITIVES or name in (r"\ifcase", r"\if@unknown")
    return name.startswith(r"\if") and name != r"\iff" and not _WITH_ARGUMENTS.fullmatch(name)


def _branch(tex: Expander, call: Call, holds: bool | None) -> None:
    if holds is None:
        tex.doubt(call, f"{call.source.text} cannot be decided")
        tex.conditionals.append(call.source.text)
        tex.undecided.append(call.source.text)
    elif holds or _skip(tex, (r"\else", r"\fi")) == r"\else":
        tex.conditionals.append("")


def _conditional(tex: Expander, call: Call) -> None:
    if call.name == r"\unless":
        test = tex.meaning(tex.input.token().text)
        name = test.name if isinstance(test, Alias) and not test.doubt else ""
        holds = _PRIMITIVES[name](tex, call) if name in _PRIMITIVES else None
        _branch(tex, call, _negated(holds))
    elif call.name in _PRIMITIVES:
        _branch(tex, call, _PRIMITIVES[call.name](tex, call))
    elif _needs_fi(tex, call.name):
        _branch(tex, call, None)
    else:
        branches: list[Mapped] = []
        while tex.input.peek() == "{" and len(branches) < _MAX_ARGUMENTS:
            branches.append(tex.input.argument())
        _read_all(tex, call, branches)


def _read_all(tex: Expander, call: Call, branches: list[Mapped]) -> None:
    _branch(tex, call, None)
    between, end = map(call.source.replaced_by, (r"\else ", r"\fi "))
    tex.push(glued([*(part for branch in branches for part in (branch, between)), end]), call)


def _ifcase(tex: Expander, call: Call) -> None:
    case = _integer(tex, call)
    if case is None:
        _branch(tex, call, None)
        return
    stop = r"\or"
    while case and stop == r"\or":
        stop, case = _skip(tex, (r"\or", r"\else", r"\fi")), case - 1
    if stop != r"\fi":
        tex.conditionals.append("")


def _end_of_branch(tex: Expander, call: Call) -> None:
    if not tex.conditionals:
        tex.emit(call.source)
    elif not tex.conditionals[-1]:
        if call.name != r"\fi":
            _skip(tex, (r"\fi",))
        tex.conditionals.pop()
    else:
        tex.doubt(call, f"{tex.conditionals[-1]} cannot be decided")
        if call.name == r"\fi":
            tex.conditionals.pop()
            tex.undecided.pop()


def _expand_ahead(tex: Expander, call: Call) -> None:
    for _ in range(MAX_DEPTH):
        if not tex.is_expandable(tex.input.peek()):
            return
        tex.expand_next(call)


def _integer(tex: Expander, call: Call) -> int | None:
    _expand_ahead(tex, call)
    digits = tex.input.take(_INTEGER)
    return None if digits is None else int(digits.text)


def _ifnum(tex: Expander, call: Call) -> bool | None:
    left = _integer(tex, call)
    if left is None or tex.input.peek() not in _COMPARISONS:
        return None
    compare, right = _COMPARISONS[tex.input.token().text], _integer(tex, call)
    return None if right is None else bool(compare(left, right))


def _ifodd(tex: Expander, call: Call) -> bool | None:
    number = _integer(tex, call)
    return None if number is None else number % 2 == 1


def _if(tex: Expander, call: Call) -> bool | None:
    """Whether the next two characters are equal. All commands that do not expand are alike."""
    tokens: list[str] = []
    for _ in range(2):
        frame = tex.input.top()
        if tokens and len(tokens[0]) == 1 and frame and frame.source.text[frame.position].isspace():
            return False  # `\if0 … \fi` compares 0 with a space
        _expand_ahead(tex, call)
        tokens.append(tex.input.token().text)
    if any(len(token) > 1 and not tex.meanings.is_defined(token) for token in tokens):
        return None
    return tokens[0][0] == tokens[1][0]


def _detokenize(tex: Expander, call: Call) -> None:
    r"""Mostly met in `\if\relax\detokenize{#1}\relax`, which asks whether #1 is empty."""
    text = tex.input.argument()
    tex.push(text.sub(re.compile(r"[\\$%{}]"), "?") if tex.in_math else text, call)


def _ifx(tex: Expander, call: Call) -> bool | None:
    names = [tex.input.token().text for _ in range(2)]
    meanings: list[Meaning] = [Macro("") if n == r"\empty" else tex.meaning(n) for n in names]
    if any(meaning.doubt for meaning in meanings) or any(map(MARK.match, names)):
        return None
    if meanings[0] == meanings[1]:
        return True
    for name, other in zip(names, reversed(meanings), strict=True):
        is_relax = other == _RELAX and name in tex.made_by_csname
        if is_relax or (isinstance(other, Alias) and "undefined" in other.name.lower()):
            return _negated(tex.meanings.is_defined(name))
    # The class or a package may have defined `\languagename`, as in `\ifx\languagename\english`.
    is_foreign = [len(n) > 2 and n not in tex.meanings.table and n != r"\empty" for n in names]
    is_internal = any(tex.meanings.is_defined(name) is None and "@" in name for name in names)
    return None if is_internal and any(is_foreign) else False


def _negated(holds: bool | None) -> bool | None:
    return None if holds is None else not holds


def _text(tex: Expander, call: Call) -> str | None:
    """An argument, expanded. `None` if something in it could not be."""
    text = tex.expanded(tex.input.argument(), call).text
    return None if MARK.search(text) else text


def _is_set(tex: Expander, call: Call) -> bool | None:
    meaning = tex.meaning(command("if" + tex.input.word()))
    if isinstance(meaning, Macro) or meaning.doubt:
        return None
    return {r"\iftrue": True, r"\iffalse": False}.get(meaning.name)


def _has_name(tex: Expander, call: Call) -> bool | None:
    name = command(_text(tex, call) or "@")
    return tex.meaning(name) != _RELAX and tex.meanings.is_defined(name)


def _equal(tex: Expander, call: Call) -> bool | None:
    left, right = _text(tex, call), _text(tex, call)
    if left is None or right is None:
        return None
    # What is left of `\jobname` or `\thepage` has a value that is unknown here.
    unknown = [n for n in re.findall(COMMAND, left + right) if not tex.meanings.is_defined(n)]
    return None if left != right and unknown and left and right else left == right


def _ifthenelse(tex: Expander, call: Call) -> bool | None:
    test, outer = tex.input.argument(), tex.input
    tex.input = Input(test, outer.comments, call.depth + 1)
    try:
        holds = _proposition(tex, call)
        while holds is not None and tex.input.peek().lower() in (r"\and", r"\or"):
            is_and, other = tex.input.token().text.lower() == r"\and", _proposition(tex, call)
            holds = None if other is None else (holds and other) if is_and else (holds or other)
        return None if tex.input.peek() else holds
    finally:
        tex.input = outer


def _proposition(tex: Expander, call: Call) -> bool | None:
    is_negated = False
    while tex.input.accept(r"\not") or tex.input.accept(r"\NOT"):
        is_negated = not is_negated
    test = _PROPOSITIONS.get(tex.input.peek())
    if test:
        tex.input.token()
    holds = (test or _ifnum)(tex, call)
    return _negated(holds) if is_negated else holds


def choice(test: Test, branches: str = "TF") -> Command:
    r"""A conditional that takes its branches as arguments, as `\ifthenelse` does."""

    def obey(tex: Expander, call: Call) -> None:
        holds = test(tex, call)
        taken = {branch: tex.input.argument() for branch in branches}
        nothing = call.source[:0]
        yes, no = taken.get("T", nothing), taken.get("F", nothing)
        if holds is None:
            _read_all(tex, call, [yes, no])
        else:
            tex.push(yes if holds else no, call)

    return Command(obey, expands=True)


def _ifnextchar(tex: Expander, call: Call) -> None:
    wanted = "*" if call.name == r"\@ifstar" else tex.input.token().text
    yes, no = tex.input.argument(), tex.input.argument()
    if call.name == r"\@ifstar":
        follows = tex.input.accept("*")
    else:
        follows = tex.meaning(tex.input.peek()) == tex.meaning(wanted)
    tex.push(yes if follows else no, call)


def _newif(tex: Expander, call: Call) -> None:
    name = tex.input.word()
    tex.define(name, Alias(r"\iffalse"))
    for value in ("true", "false"):
        tex.define(f"\\{name[3:]}{value}", Macro(rf"\let{name}\if{value}"))


def _is_blank(argument: Mapped) -> bool:
    return not argument.text.strip()


_PRIMITIVES: dict[str, Test] = {
    r"\iftrue": lambda tex, call: True,
    r"\iffalse": lambda tex, call: False,
    r"\ifmmode": lambda tex, call: tex.in_math,
    r"\ifdefined": lambda tex, call: tex.meanings.is_defined(tex.input.token().text),
    r"\ifcsname": lambda tex, call: tex.meanings.is_defined(tex.built_name(call)),
    r"\ifx": _ifx,
    r"\if": _if,
    r"\ifnum": _ifnum,
    r"\ifodd": _ifodd,
}
_PROPOSITIONS: dict[str, Test] = {
    r"\equal": _equal,
    r"\boolean": _is_set,
    r"\isundefined": lambda tex, call: _negated(tex.meanings.is_defined(tex.input.word())),
    r"\isempty": lambda tex, call: _is_blank(tex.input.argument()),
}
_XPARSE: dict[str, Test] = {
    "NoValue": lambda tex, call: tex.input.word() == NO_VALUE,
    "Value": lambda tex, call: tex.input.word() != NO_VALUE,
    "Boolean": lambda tex, call: tex.input.word() == TRUE,
    "Blank": _PROPOSITIONS[r"\isempty"],
}

CONDITIONALS = {
    **dict.fromkeys([*_PRIMITIVES, r"\unless", r"\if@unknown"], Command(_conditional, True)),
    **dict.fromkeys([r"\else", r"\or", r"\fi"], Command(_end_of_branch, True)),
    **dict.fromkeys([r"\@ifnextchar", r"\kernel@ifnextchar", r"\@ifstar"], Command(_ifnextchar)),
    **{
        rf"\If{name}{branches}": choice(test, branches)
        for name, test in _XPARSE.items()
        for branches in ("TF", "T", "F")
    },
    r"\ifcase": Command(_ifcase, True),
    r"\detokenize": Command(_detokenize, True),
    r"\newif": Command(_newif),
    r"\ifthenelse": choice(_ifthenelse),
    r"\@ifundefined": choice(_has_name, "FT"),
    r"\ifcsdef": choice(_has_name),
    r"\ifcsundef": choice(_has_name, "FT"),
    r"\ifdef": choice(_PROPOSITIONS[r"\isundefined"], "FT"),
    r"\ifundef": choice(_PROPOSITIONS[r"\isundefined"]),
    r"\ifbool": choice(_is_set),
    r"\iftoggle": choice(_is_set),
    r"\notbool": choice(_is_set, "FT"),
    r"\nottoggle": choice(_is_set, "FT"),
    r"\ifblank": choice(_XPARSE["Blank"]),
    r"\ifstrempty": choice(_XPARSE["Blank"]),
    r"\ifstrequal": choice(lambda tex, call: tex.input.word() == tex.input.word()),
}
