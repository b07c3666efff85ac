"""Why a claim about arrays that fails as read may still be right on its page."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.arrays import degree, random_names
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Slip, Unread
from gpverify.claims.statements import Goal, Relation
from gpverify.reading.arrays.kinds import Basis
from gpverify.reading.arrays.notation.forms import (
    Form,
    is_call_key,
    keys,
    letter_of,
    undecorated,
)
from gpverify.reading.arrays.premises import Fact, is_slope
from gpverify.reading.arrays.shapes import Kind
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked, Built, Way, build, seems_to_hold
from gpverify.reading.arrays.words.descriptions import PROPERTY
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import Variant
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    ArrayOp,
    array_symbols,
    definite,
    distinct_parts,
    op,
    transposed,
)
from gpverify.syntax.names import name_to_latex, shown_name
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, ZERO, Condition

_USUALLY_SYMMETRIC, _USUALLY_ORTHONORMAL = "ΣΛΩΨΓSVPKCHWQRDMG", "QUVEROPW"
_USUALLY_MATRICES = "ABFHPQUVWXΣΛΦ"
_OPTIMUM = re.compile(r"\b(?:optim|minimi[sz]|maximi[sz]|solution|stationary|converge)")
_SYMMETRY = re.compile(r"symmetr|hermitian|projection|hat matri|idempoten|definite\b|diagonal")
_ORTHONORMALITY = re.compile(r"orthonorm|orthogonal(?! to\b)|unitary|whiten|eigenvec")
_COMMUTING = re.compile(r"scalar|number|commut|diagonal|univariate|dimension|\bconstant")
SMALL_SLIPS: tuple[Slip, ...] = ("sign", "number")
ANY_SLIP: tuple[Slip, ...] = (*SMALL_SLIPS, "symbol")


def nearby_words(setting: Setting) -> str:
    return setting.survey.words_near(setting.link.block)


def _understood(setting: Setting) -> str:
    """The words of the section that have become hypotheses."""
    return " ".join(
        d.words
        for d in setting.section.descriptions
        if d.condition is not None and not any(setting.definitions(k) for k in keys(d.name))
    )


def unexplained_words(setting: Setting) -> Unread | None:
    """The excuse that the step's own sentence gives, unless its conditions are all in force."""
    link, said = setting.link, in_words(setting.link)
    if not said or said.rule != Excuse.CONDITION_IN_WORDS.given().rule:
        return said
    words = f"{link.block.sentence} {link.chain.link} {link.chain.remark}"
    for word in {*PROPERTY.findall(_understood(setting))}:
        words = words.replace(word, "", words.count(word) == 1)
    return said if english.CONDITION_IN_WORDS.search(words) else None


def usual_readings(setting: Setting, asked: Asked, full: Built) -> Iterator[Reading]:
    """The step under usual conditions that are not stated. If it holds so, it stays open."""
    reading, words = full.readings[0], nearby_words(setting)
    statement = reading.statement
    assert isinstance(statement, Relation)
    sides = unfold(statement.lhs - statement.rhs)
    arrays = [
        x for x in array_symbols(sides) if not x.indices and x.name not in setting.directed.shapes
    ]
    turned = {
        x.args[0] for x in distinct_parts(sides) if isinstance(x, ArrayOp) and x.op == "transpose"
    }
    settled = set(
        array_symbols(
            *[c for c in statement.hypotheses if isinstance(c, t.Compare) and "rank" not in str(c)]
        )
    )
    squares = [
        x
        for x in arrays
        if x.rows == x.columns
        and not {x.eq(transposed(x)), definite(x), definite(x, False)} & {*statement.hypotheses}
        and "asymmetric" not in setting.qualities(x.name)
    ]
    usual = [x for x in squares if x not in turned or letter_of(x.name) in _USUALLY_SYMMETRIC]
    # That a matrix is symmetric is a poor excuse if only the step itself makes it square.
    symmetric = [x for x in usual if x.name not in full.oblong]
    if _SYMMETRY.search(words):
        symmetric = [x for x in squares if x in usual or x.name not in full.oblong]
    symmetric = [x for x in squares if x in symmetric or "special" in setting.qualities(x.name)]
    # That of a quadratic form is often taken as symmetric without a word.
    if not setting.survey.mentions(_SYMMETRY) and all(x.columns != ONE for x in arrays):
        symmetric = [
            x
            for x in symmetric
            if letter_of(x.name) in _USUALLY_SYMMETRIC or setting.qualities(x.name)
        ]
    unlikely = squares if setting.survey.mentions(_SYMMETRY) else usual
    orthonormal = [
        x
        for x in arrays
        if x in turned
        and x not in settled
        and x.columns != ONE
        and (letter_of(x.name) in _USUALLY_ORTHONORMAL or _ORTHONORMALITY.search(words))
    ]
    random = [
        c.subject
        for c in statement.hypotheses
        if isinstance(c, t.IsRandom) and c.subject.sort.shape
    ]
    stated = {x for c in statement.hypotheses if isinstance(c, t.Compare) for x in c.children}
    apart = [t.Independent((x,), tuple(random[k:])) for k, x in enumerate(random[:-1], 1)]
    centred = [
        mean.eq(ZERO) for x in random if (mean := t.Moment("E", (x,), (), t.TRUE)) not in stated
    ]
    options: list[tuple[str, list[Condition]]] = [
        (f"{_listed(symmetric)} symmetric", [x.eq(transposed(x)) for x in symmetric]),
        (
            f"{_listed(orthonormal)} orthonormal",
            [(transposed(x) * x).eq(op("identity", x.columns)) for x in orthonormal],
        ),
        (f"{_listed(random)} independent", [*apart]),
        (
            "the means that are not stated are 0" + ", and the vectors independent" * bool(apart),
            [*centred, *apart] if centred else [],
        ),
    ]
    if not {*unlikely} <= {*symmetric}:
        options.append((f"{_listed(unlikely)} symmetric", [x.eq(transposed(x)) for x in unlikely]))
    for said, conditions in (option for option in options if option[1]):
        directives = tuple(f"assume {to_latex(c)}" for c in conditions)
        # A mean of 0 hides a slip in any term that it is in, so the judge has to look for one.
        rule = "" if set(conditions) <= {*centred, *apart} else "usual-condition"
        why = Unread(Cause.UNSTATED_CONDITION, f"it holds if {said}", directives, rule)
        if said.endswith("symmetric") and conditions is not options[0][1]:
            why = replace(why, reason=f"a transpose may be missing: {why.reason}", suspect=True)
        yield replace(
            reading,
            statement=replace(statement, hypotheses=(*statement.hypotheses, *conditions)),
            proviso=why,
        )
    capitals = [
        n
        for n in sorted(full.sides[0] | full.sides[1])
        if n in full.votes and full.votes[n].kind == "matrix" and n not in full.changed
    ]
    kinds: list[tuple[Kind, list[str]]] = [
        ("scalar", [n for n in capitals if full.votes[n].basis <= Basis.POSITION]),
        (
            "vector",
            [n for n in capitals if full.votes[n].basis < Basis.WORDS and letter_of(n) in "XYZUVW"],
        ),
    ]
    for kind, names in (pair for pair in kinds if pair[1]):
        with suppress(Misfit, Refusal):
            other = build(setting, asked, Way(kinds=dict.fromkeys(names, kind))).readings[0]
            shown = ", ".join(shown_name(name) for name in names)
            space = r"\mathbb{R}" + "^n" * (kind == "vector")
            directive = rf"assume {name_to_latex(shown_name(names[0]))} \in {space}"
            reason = f"it holds if each of {shown} is a {kind}"
            why = Unread(Cause.UNSTATED_CONDITION, reason, (directive,), "usual-condition")
            is_said = "matrices" in setting.link.block.before or (
                "matri" in words and all(letter_of(n) in _USUALLY_MATRICES for n in names)
            )
            if kind == "scalar" and is_said and not _COMMUTING.search(words):
                why = replace(why, rule="", suspect_for=("symbol",))
            yield replace(other, proviso=why)


def _listed(arrays: Sequence[t.Term]) -> str:
    return f"{', '.join(map(str, arrays))} {'is' if len(arrays) == 1 else 'are'}"


def _needs_the_law(goal: Goal) -> bool:
    """Whether it has a moment of an order above 2."""
    random = random_names(goal)
    moments = (x for x in distinct_parts(goal.conclusion) if isinstance(x, t.Moment))
    return any(
        sum(degree(arg, random) for arg in x.args) * (2 if x.kind == "Var" else 1) > 2
        for x in moments
    )


def _has_idle_variance(goal: Goal) -> bool:
    """Whether a variance is 0 as read, though it may be that of a sample."""
    random = random_names(goal)
    moments = (x for x in distinct_parts(goal.conclusion) if isinstance(x, t.Moment))
    return any(x.kind == "Var" and not degree(x.args[0], random) for x in moments)


def _is_about_rows(link: Link) -> bool:
    """Whether it can matter to a step that the rows of a transition matrix total 1."""
    has_total = re.search(r"[∑|‖_1𝟏𝟙𝐞]|det|tr|lim", link.left.key + link.right.key)
    is_fixed_point = any(len(side.tokens) == 1 for side in (link.left, link.right))
    return bool(link.sign.op != "=" or has_total or is_fixed_point)


def _is_barren(setting: Setting, row: Fact) -> bool:
    """Whether an earlier claim holds as read, and so says nothing more of its letters."""
    known, equation = setting.premises.barren, row.condition
    if row not in known:
        known[row] = False
        assert isinstance(equation, t.Compare)
        with suppress(Misfit, Refusal):
            built = build(setting, Asked(Variant(equation.lhs), "=", Variant(equation.rhs)), Way())
            is_plausible = built.sides[0] == built.sides[1] and not built.changed
            known[row] = is_plausible and seems_to_hold(built)
    return known[row]


def find_excuse(setting: Setting, asked: Asked, full: Built) -> Unread | None:
    """Why the letters may be related in a way that the reading does not know of."""
    link, (left, right) = setting.link, full.sides
    letters = sorted(left | right)
    written = keys(asked.left.term) | keys(asked.right.term)

    def weak(cause: Cause, reason: str, rule: str, slips: tuple[Slip, ...] = SMALL_SLIPS) -> Unread:
        return Unread(cause, reason, ("claim",), rule, lapses_for=slips)

    def weaker(why: Unread) -> Unread:
        return replace(why, suspect_for=("part",))

    def unknown(cause: Cause, reason: str) -> Unread:
        """What one letter means is unlikely to explain a step that only rearranges them all."""
        why = weak(cause, reason, "hidden-property")
        return replace(why, suspect_for=("symbol",)) if left == right else why

    parts = distinct_parts(*asked.terms)
    if link.chain.conditions and not all(
        re.fullmatch(r"[ijk][=∈].*", c.key) for c in link.chain.conditions
    ):
        return weak(Cause.RELATED_IN_WORDS, "it is stated under a condition", "hidden-property")
    kinds = ["special", *["transition"] * _is_about_rows(link)]
    if special := [x for x in letters if any(kind in setting.qualities(x) for kind in kinds)]:
        reason = f"the page says more of {shown_name(special[0])} than could be used"
        why = weak(Cause.RELATED_IN_WORDS, reason, "hidden-property", ())
        return replace(why, suspect_for=(*SMALL_SLIPS, "part"))
    if factor := next((x for x in letters if "factor" in setting.qualities(x)), None):
        reason = f"the decomposition may say more of {shown_name(factor)} than could be used"
        why = weak(Cause.RELATED_IN_WORDS, reason, "hidden-property", ("sign",))
        return replace(why, suspect_for=("number", "part"))
    statement = full.readings[0].statement
    if isinstance(statement, Relation) and _has_idle_variance(statement.goal()):
        reason = "it has the variance of something that is not said to be random"
        return weak(Cause.EXPECTATIONS, reason, "hidden-property", ())
    if isinstance(statement, Relation) and _needs_the_law(statement.goal()):
        reason = "it may need more of a law than its mean and covariance"
        return weak(Cause.RELATED_IN_WORDS, reason, "hidden-property")
    for name in letters:
        shown = shown_name(name)
        if is_call_key(name):
            return unknown(Cause.MISSING, f"{name} has no definition")
        is_defined = any(not d.noise for d in setting.definitions(name))
        if is_defined and name not in asked.kept and name not in asked.varying:
            return weak(
                Cause.DISTANT_PREMISE,
                f"a definition of {shown} could not be used",
                "hidden-property",
            )
        used = [id(fact.chain) for fact in asked.given]
        facts = [f for f in setting.facts([name]) if f.basis == "row" and id(f.chain) not in used]
        facts = [f for f in facts if len(keys(f.condition) - full.votes.keys() - written) <= 1]
        is_tied = not all(_is_barren(setting, fact) for fact in facts)
        is_array = name in full.votes and full.votes[name].kind != "scalar"
        if is_tied or (is_array and setting.premises.unread.near(shown, link.block)):
            reason = f"another relation may say more of {shown}"
            return weaker(weak(Cause.RELATED_IN_WORDS, reason, "hidden-property"))
        is_explained = (
            name in asked.kept
            or asked.given
            or any(f.basis == "given" for f in setting.facts([name]))
        )
        if (undecorated(name) != name or BAR in name) and not is_explained:
            return unknown(Cause.RELATED_IN_WORDS, f"{shown} may have a meaning that is not stated")
    words = re.sub(r"\bnot (?:\w+ )?\w+", "", nearby_words(setting))
    understood = _understood(setting)
    has_moments = any(
        isinstance(x, t.Moment) for side in (asked.left, asked.right) for x in side.term.walk()
    )
    for word in PROPERTY.findall(words):
        if word == "normal equations" and asked.given:
            continue  # they are the row before
        if word not in understood and (has_moments or not word.startswith(("indep", "uncorr"))):
            reason = f"the word “{word}” may say more of its letters"
            why = weak(Cause.RELATED_IN_WORDS, reason, "hidden-property")
            # Where uᵀv = 0 or XᵀX = I, its sign, factor or inverse makes no difference.
            is_firm = word.startswith(("perpend", "ortho", "uncorr", "whiten"))
            return replace(why, lapses_for=(), suspect_for=SMALL_SLIPS) if is_firm else weaker(why)
    if full.has_changes:
        reason = "the changes of its letters may be tied in words"
        return weaker(weak(Cause.RELATED_IN_WORDS, reason, "hidden-property", ANY_SLIP))
    # A derivative loses the letters that only the other terms have.
    is_lopsided = asked.up_to or is_slope(asked.left.term)
    if one_sided := sorted(right - left if is_lopsided else left ^ right) * (not asked.given):
        shown = ", ".join(map(shown_name, one_sided[:4]))
        return weak(
            Cause.RELATED_IN_WORDS,
            f"{shown} stands on one side only, and may be tied to the other in words",
            "one-sided",
            ANY_SLIP,
        )
    if is_slope(asked.left.term) or not letters:
        return None
    if _OPTIMUM.search(link.block.sentence):
        reason = "it may hold only at the optimum that the words speak of"
        return weak(Cause.RELATED_IN_WORDS, reason, "hidden-property")
    # A weight may sum to 1 and a vector be a mean, or a residual, without a formula to say so.
    is_summed = any(isinstance(x, t.Sum) for x in parts)
    is_described = any("tied" in setting.qualities(name) for name in letters)
    if asked.is_derived and not (is_summed or is_described):
        return None
    reason = "it may state a property of its letters, and not an identity"
    why = weaker(weak(Cause.IDENTITY_OR_EQUATION, reason, "property-or-identity", ANY_SLIP))
    if any(getattr(side, "name", "") == Form.LAW for side in asked.terms) and not is_summed:
        reason = "it differs from the density that it names"
        return replace(
            why,
            reason=reason,
            suspect="precision" not in words and "Λ" not in map(letter_of, letters),
        )
    is_alone = len(link.chain.signs) == 1 and link.is_head
    is_rich = is_summed or is_described or has_moments or asked.note or asked.given
    return why if is_alone or is_rich or len(letters) < 2 else None
