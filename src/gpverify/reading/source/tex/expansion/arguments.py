"""Takes a macro's arguments off the input, and puts them into its body."""

from gpverify.errors import GpverifyError
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.tex.expansion.input import Input, NotFollowed, glued, literal
from gpverify.reading.source.tex.expansion.meanings import FALSE, TRUE, Macro, Parameter


def take_arguments(source: Input, parameters: tuple[Parameter, ...], name: Mapped) -> list[Mapped]:
    """The arguments that follow a macro's name. A default stands where the name does."""
    found: list[Mapped] = []
    for kind, opener, closer, default in parameters:
        value: Mapped | None = None
        if kind == "plain":
            value = source.argument()
        elif kind == "until":
            value = _unbraced(source.until(closer))
        elif kind in ("optional", "nested"):
            value = source.optional(opener, closer, kind == "nested" and opener != "{")
            value = value if value is None or opener == "{" else _unbraced(value)
        elif kind == "flag":
            default = TRUE if source.accept(opener) else FALSE
        elif kind == "script":
            value = source.argument() if source.accept(opener) else None
        elif source.take(literal(opener)) is None:
            raise NotFollowed(f"is not followed by {opener}, as its definition demands")
        else:
            continue
        found.append(instance(Macro(default), found, name) if value is None else value)
    return found


def instance(macro: Macro, arguments: list[Mapped], place: Mapped) -> Mapped:
    """The body with the arguments put in. They keep their places, and the rest gets the call's."""
    parts = [
        arguments[part]
        if isinstance(part, int) and part < len(arguments)
        else place.replaced_by(part if isinstance(part, str) else f"#{part + 1}")
        for part in macro.parts
    ]
    return glued(parts or [place[:0]])


def _unbraced(argument: Mapped) -> Mapped:
    """A delimited argument that is one group loses its braces."""
    if not (argument.text.startswith("{") and argument.text.endswith("}")):
        return argument
    inside = Input(argument, comments=False)
    try:
        group = inside.argument()
    except GpverifyError:
        return argument
    return argument if inside.top() else group
