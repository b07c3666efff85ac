"""An edit in words, with just enough of the formula to find the place."""

from typing import cast

from gpverify.claims.slips import Variation, places, size
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, Apply, Indexed, Named, Node, Term

_SHORT_TEXT = 44


def describe(edit: Variation) -> str:
    old, new, place = edit.old, edit.new, edit.place
    if place.is_bound and place.parent:
        end = "upper" if place.path[-1][1] == len(place.parent.children) - 1 else "lower"
        return f"the {end} bound {old} should be {new}"
    pairs = _differences(old, new)
    (a, b), *others = dict.fromkeys(pairs)
    if len(pairs) > 1 and not others and not place.path:
        return f"{a} should be {b} throughout"
    if max(len(str(old)), len(str(new))) > _SHORT_TEXT:
        if others == [(b, a)]:
            return f"{a} and {b} should change places"
        if edit.kind == "sign" and not others:
            return f"the sign of {min(str(a), str(b), key=len)} is wrong"
        if words := _part_added_or_dropped(edit):
            return words
    before, after = _in_context(edit)
    return f"{before} should be {_without_ones(after)}"


def _without_ones(node: Node) -> Node:
    """With no factor 1, which an edit of a constant can leave."""
    if not isinstance(node, Apply):
        return node
    args = [cast(Term, _without_ones(arg)) for arg in node.args]
    if node.op == "mul" and ONE in args:
        return multiply_all(arg for arg in args if arg != ONE)
    return node.with_children(args)


def _in_context(edit: Variation) -> tuple[Node, Node]:
    """Old and new, with enough around a small or repeated part to tell which is meant."""
    old: Term = edit.old
    new: Term = edit.new
    written = [place.term for place in places(edit.place.replaced(old))]
    for depth, (wider, _) in reversed(list(enumerate(edit.place.path))):
        is_clear = written.count(old) == 1 and (size(old) > 1 or len(str(wider)) > _SHORT_TEXT / 2)
        if is_clear or not isinstance(wider, Term) or len(str(wider)) > 2 * _SHORT_TEXT:
            break
        old, new = wider, edit.place.replaced(edit.new, depth)
    return old, new


def _differences(old: Node, new: Node) -> list[tuple[Node, Node]]:
    """The smallest parts in which two nodes differ."""
    if old == new:
        return []
    alike = type(old) is type(new) and getattr(old, "op", None) == getattr(new, "op", None)
    if (
        not alike
        or isinstance(old, Named | Indexed)
        or not 0 < len(old.children) == len(new.children)
    ):
        return [(old, new)]
    return [
        pair
        for parts in zip(old.children, new.children, strict=True)
        for pair in _differences(*parts)
    ]


def _part_added_or_dropped(edit: Variation) -> str | None:
    dropped = edit.kind in ("dropped factor", "dropped term")
    if not dropped and (edit.kind not in ("added factor", "constant") or edit.place.path):
        return None
    longer, shorter = (edit.old, edit.new) if dropped else (edit.new, edit.old)
    extra = [part for part in longer.children if part not in (shorter, *shorter.children)]
    if len(extra) != 1 or not isinstance(longer, Apply):
        return None
    divides = longer.op == "div" and extra[0] is longer.args[1]
    role = "term" if longer.op == "add" else "divisor" if divides else "factor"
    return f"the {role} {extra[0]} {'should go' if dropped else 'is missing'}"
