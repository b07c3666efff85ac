"""The readings of a claim about arrays, and what becomes of one whose shapes do not fit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.arrays.kinds import USUAL_SCALARS, Basis
from gpverify.reading.arrays.notation.forms import (
    Form,
    is_bold,
    is_call_key,
    is_capital,
    key,
    keys,
    letter_of,
)
from gpverify.reading.arrays.shapes import Kind
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.excuses import find_excuse, unexplained_words, usual_readings
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import (
    LAYOUTS,
    Asked,
    Built,
    Way,
    build,
    seems_to_hold,
)
from gpverify.reading.arrays.steps.transposes import misplaced_transpose
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.readings import Readings
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import distinct_parts, letters_of, op
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE

_MOST_READINGS = 12
_PLAIN_NORM = re.compile(r"‖[^‖]+‖(?!(?:\^2)?_)")
_LAYOUT = re.compile(r"\b(numerator|denominator)(?=(?: (?:and|or) \w+)?[ -]layout)")
_MODULAR = re.compile(r"\bmod(?:ulo)? [\d$]|(?:finite|galois|binary) field")
_FINITE_FIELD = re.compile(r"[𝔽ℤ]_\{?[\dpq]+\}?|GF\(.*")
_ANY_NORM = re.compile(
    r"\b(?:any|every|some|arbitrary|general|(?:be|is|denotes?) a) (?:vector )?norm\b|\bnormed\b"
)
_OF_REAL_ARRAYS = (Form.NORM, Form.FROBENIUS, Form.INNER, Form.DOT, "norm1", "abs", "sqrt", "rank")


def unchecked(why: Unread) -> Check:
    return Check(Readings(), unchecked=why)


def _keeps_to_layout(built: Built, block: Block | None) -> bool:
    """Whether its Jacobians have the layout that the page named last, if it named just one."""
    used = [c for c in built.readings[0].conventions if "Jacobian" in c.subject]
    while used and block:
        if said := set(_LAYOUT.findall(block.before)):
            return len(said) > 1 or used[0].rank == ("denominator" in said)
        block = block.previous
    return True


def claim(
    setting: Setting, asked: Sequence[Asked], doubt: Unread | None = None, is_sure: bool = False
) -> Check:
    """`asked` are the ways to parse it. `is_sure` says that a directive calls it a claim."""
    if reason := _why_out_of_scope(setting, asked[0]):
        return unchecked(Unread(Cause.MATRICES, reason, ("trust ...",)))
    main: list[Built] = []
    fault: Misfit | Refusal | None = None
    for one in asked:
        for way in _ways(setting, one):
            try:
                main.append(built := build(setting, one, way))
                turnable = built.layouts
            except (Misfit, Refusal) as error:
                may_turn = isinstance(error, Misfit) and _has_partial(one)
                fault, turnable = fault or error, frozenset(LAYOUTS if may_turn else ())
            for layout in sorted(turnable):
                with suppress(Misfit, Refusal):
                    main.append(build(setting, one, replace(way, turned=frozenset([layout]))))
    main = [built for built in main if _keeps_to_layout(built, setting.link.block)] or main
    is_strained = all(built.changed for built in main) and not setting.declares(*asked[0].terms)
    flaw = misplaced_transpose(setting, asked[0]) if is_strained and not doubt else None
    if flaw and main:
        return unchecked(flaw)
    helping: list[Reading] = []
    if not (main and main[0].is_declared):
        for way in (
            Way(distant=True),
            Way(rows=True),
            Way(only=frozenset(), rows=True),
            Way(distant=True, rows=True),
        ):
            with suppress(Misfit, Refusal):
                if _may_help(setting, asked[0], way, main):
                    helping += build(setting, asked[0], way).readings
    if not main:
        assert fault
        if not flaw and _squares_a_vector(setting, asked[0]):
            numbers: dict[str, Kind] = dict.fromkeys(setting.votes(*asked[0].terms), "scalar")
            with suppress(Misfit, Refusal):
                helping += build(setting, asked[0], Way(frozenset(), kinds=numbers)).readings
        failed = _misfit(setting, asked[0], fault)
        if flaw and failed.unchecked:
            return unchecked(flaw)
        if helping and isinstance(failed.unchecked, Unread):
            return Check(Readings(), tuple(helping), failed.unchecked)
        return failed
    full = max(main, key=_depth)
    # With fewer definitions it can pass, but a witness must respect them all.
    own = _distinct(
        [replace(r, helps_only=_depth(b) < _depth(full)) for b in main for r in _guarded(b)]
    )
    if len(own) > _MOST_READINGS:
        doubt = doubt or Unread(Cause.AMBIGUOUS, "it has too many readings: add brackets")
    if full.doubt or (
        fault
        and isinstance(fault, Misfit)
        and not full.used
        and len(asked) == 1
        and not full.layouts
    ):
        reason = full.doubt or "its letters do not fit their definitions"
        doubt = doubt or Unread(Cause.AMBIGUOUS, reason, lapses_for=("sign",))
    formulas = full.readings[0].statement.formulas()
    if any(isinstance(x, t.Number) and x.places for x in distinct_parts(*formulas)):
        reason = "its numbers may be rounded"
        is_slip = (
            not (doubt or asked[0].is_derived)
            and _is_far_off(full)
            and not unexplained_words(setting)
        )
        if is_slip:
            reason = "its sides differ by more than rounding is likely to explain"
        doubt = doubt or Unread(Cause.APPROXIMATION, reason, ("claim",), "rounded", is_slip)
    if full.is_declared or is_sure:
        return Check(Readings(), tuple(own[:_MOST_READINGS]), doubt)
    left, right = full.sides
    if (
        not helping
        and not asked[0].given
        and (
            (len(left - right) > 1 and right - left)
            or (len(right - left) > 1 and left - right)
            or any(map(is_call_key, left ^ right))
        )
    ):
        # With letters of its own on each side, a check is sure to fail.
        why = doubt or find_excuse(setting, asked[0], full)
        return Check(Readings(), tuple(own[:1]), unchecked=why and replace(why, suspect=False))
    extra = [
        *[replace(r, helps_only=True) for r in helping],
        *usual_readings(setting, asked[0], full),
    ]
    readings = _distinct([*own[:_MOST_READINGS], *extra])
    said, excuse = unexplained_words(setting), find_excuse(setting, asked[0], full)
    if said and excuse:
        said = replace(said, suspect=False)
    return Check(Readings(), tuple(readings), together(doubt, said) if doubt else said or excuse)


def _is_far_off(built: Built) -> bool:
    """Whether two arrays of numbers differ by over 5%, and by over two last digits."""
    reading = built.readings[0]
    relation = reading.statement
    assert isinstance(relation, Relation)
    lhs, rhs = unfold(relation.lhs), unfold(relation.rhs)
    if relation.op != "=" or letters_of(lhs - rhs) or not (lhs.sort.shape and rhs.sort.shape):
        return False
    numbers = (x for x in distinct_parts(rhs) if isinstance(x, t.Number) and x.places)
    places = min((x.places for x in numbers if x.places), default=1)
    gap = op("norm", lhs - rhs)
    slack = op("norm", rhs) / 20 + t.as_term(2) / 10**places
    return seems_to_hold(
        replace(built, readings=(replace(reading, statement=Relation(gap, ">", slack, ())),))
    )


def _why_out_of_scope(setting: Setting, asked: Asked) -> str | None:
    if unreal := _misread_as_real(setting, asked):
        return f"the page calls {', '.join(unreal)} complex, and only real arrays are checked"
    if _has_abstract_norm(setting):
        return "the page speaks of any norm, and only the usual ones are checked"
    if _is_modular(setting):
        return "the page works modulo a number, and only real arrays are checked"
    return None


def _misread_as_real(setting: Setting, asked: Asked) -> list[str]:
    """The complex letters of a step with a norm, an inner product or an order."""
    names = {getattr(x, "op", getattr(x, "name", "")) for x in distinct_parts(*asked.terms)}
    if asked.op == "=" and names.isdisjoint(_OF_REAL_ARRAYS):
        return []
    written = keys(asked.left.term) | keys(asked.right.term)
    return [name for name in sorted(written) if "complex" in setting.qualities(name)]


def _is_modular(setting: Setting) -> bool:
    block = setting.link.block
    earlier = [block.previous, block.previous and block.previous.previous]
    has_field = any(_FINITE_FIELD.fullmatch(m.key) for x in earlier if x for m in x.members)
    return has_field or bool(_MODULAR.search(setting.survey.words_near(block)))


def _has_abstract_norm(setting: Setting) -> bool:
    link = setting.link
    has_norm = any(_PLAIN_NORM.search(side.key) for side in (link.left, link.right))
    return has_norm and bool(_ANY_NORM.search(setting.survey.words_near(link.block)))


def _squares_a_vector(setting: Setting, asked: Asked) -> bool:
    """As the case of one dimension does, where it keeps the plain letters of the general case."""
    known = setting.votes(*asked.terms)
    return not any(map(is_bold, known)) and any(
        known[name].kind == "vector" and known[name].basis < Basis.SHAPE
        for x in distinct_parts(*asked.terms)
        if isinstance(x, t.Apply) and x.op == "pow" and x.args[1] == t.as_term(2)
        if all(isinstance(part, t.Apply | t.Symbol | t.Number) for part in x.walk())
        for name in keys(x)
    )


def _depth(built: Built) -> tuple[int, int]:
    """How far its definitions have been put in."""
    defined = frozenset[str]().union(*[keys(d.left) for d in built.used])
    return len(built.used), -sum(len(side & defined) for side in built.sides)


def _has_partial(asked: Asked) -> bool:
    parts = distinct_parts(*asked.terms)
    return any(isinstance(x, t.Opaque) and x.name == Form.PARTIAL for x in parts)


def _distinct(readings: Sequence[Reading]) -> list[Reading]:
    first: dict[object, Reading] = {}
    for reading in readings:
        kept = first.setdefault(reading.statement, reading)
        if kept.helps_only and not (reading.helps_only or reading.proviso):
            first[reading.statement] = reading
    return list(first.values())


def _ways(setting: Setting, asked: Asked) -> list[Way]:
    """With the fewest definitions that give both sides the same letters, and then with all."""
    left, right = keys(asked.left.term), keys(asked.right.term)
    only: set[str] = set()
    for _ in range(8):
        due = [
            (n, v[0][1])
            for n in sorted(left ^ right)
            if n not in only and (v := setting.values(n, False))
        ]
        if not due:
            break
        name, value = min(due, key=lambda pair: len(keys(pair[1]) - left - right))
        only.add(name)
        left, right = (
            side - {name} | keys(value) if name in side else side for side in (left, right)
        )
    is_defined = any(
        setting.values(name, False) for name in left | right | {f"{n}()" for n in left | right}
    )
    return [
        Way(frozenset(only)),
        *([Way()] if is_defined else []),
        *([Way(frozenset())] if only else []),
    ]


def _may_help(setting: Setting, asked: Asked, way: Way, main: Sequence[Built]) -> bool:
    """Whether the page has anything of the kind that this way adds."""
    names = {*keys(asked.left.term), *keys(asked.right.term)}
    names.update(name for built in main for side in built.sides for name in side)
    names |= {name.lstrip("∇²").partition("(")[0] + "()" for name in names if name[0] == "∇"}
    is_far = not main or any(
        d.noise or not d.is_local_to(setting.link)
        for name in names
        for d in setting.definitions(name)[:1]
    )
    is_far |= any(
        setting.values(name, True) and not setting.values(name, False)
        for name in names
        if "{" in name
    )
    has_rows = any(fact.basis == "row" and fact not in asked.given for fact in setting.facts(names))
    return (is_far or not way.distant) and (has_rows or not way.rows)


def _guarded(built: Built) -> Iterator[Reading]:
    """A letter that looks like a vector, but fits only as a number, lets no step pass."""
    demoted = [
        n
        for n, kind in built.changed.items()
        if kind == "scalar" and built.votes[n].basis == Basis.POSITION and not is_capital(n)
        if letter_of(n) not in USUAL_SCALARS
    ]
    why = Unread(
        Cause.UNSTATED_CONDITION, f"it holds if {', '.join(demoted)} is a number", ("claim",)
    )
    for reading in built.readings:
        yield replace(reading, proviso=why) if demoted else reading


def _misfit(setting: Setting, asked: Asked, fault: Misfit | Refusal) -> Check:
    """Shapes that do not fit refute a step if they are stated, and else leave it open."""
    if isinstance(fault, Refusal):
        return unchecked(fault.unread())
    known = setting.votes(*asked.terms, fault.part)
    arrays = [name for name in keys(fault.part) if known[name].kind != "scalar"]
    written = keys(asked.left.term) | keys(asked.right.term)
    reason = f"{fault.reason}, among {', '.join(sorted(arrays))[:60]}"
    if fault.sizes and all(known[name].basis == Basis.SHAPE for name in arrays):
        sizes = fault.sizes[0].free | fault.sizes[1].free
        is_directed = all(name in setting.directed.shapes for name in arrays)
        is_tied = any(setting.definitions(n) or setting.facts([n]) for n in sizes) or len(sizes) > 2
        is_tied |= any(getattr(x, "name", "") == Form.GRID for x in fault.part.walk())
        is_tied |= any(isinstance(x, t.Number) and x != ONE for x in fault.sizes)
        # The end of `∑_j` is taken from elsewhere on the page, and may be another size.
        is_tied |= any(
            isinstance(x, t.Sum) for s in (asked.left, asked.right) for x in s.term.walk()
        )
        # In `qP = q`, a letter that nothing calls a number may be a row.
        lone = [known.get(key(side) or "") for side in asked.terms]
        if any(x and x.kind == "scalar" and x.basis < Basis.WORDS for x in lone):
            is_tied, is_directed = True, is_directed and setting.declares(*asked.terms)
        summands = [
            key(x) or "" for x in fault.part.children if getattr(fault.part, "op", "") == "add"
        ]
        is_broadcast = any(name in known and known[name].kind != "matrix" for name in summands)
        if is_directed or not (
            is_tied or is_broadcast or in_words(setting.link) or not {*arrays} <= written
        ):
            with suppress(Misfit, Refusal):
                return Check(
                    Readings(),
                    build(
                        setting, asked, Way(None if is_directed else frozenset(), lenient=True)
                    ).readings[:1],
                )
    is_sure = all(map(is_bold, arrays)) and len({known[name].kind for name in arrays}) > 1
    is_product = isinstance(fault.part, t.Apply) and fault.part.op == "mul" and len(arrays) > 1
    if is_sure and is_product and keys(fault.part) <= written and not any(map(is_call_key, arrays)):
        return unchecked(
            Unread(Cause.ILL_FORMED, f"{reason}: a transpose may be missing", ("trust ...",))
        )
    return unchecked(Unread(Cause.MATRICES, reason, (r"assume A \in \mathbb{R}^{m \times n}",)))
