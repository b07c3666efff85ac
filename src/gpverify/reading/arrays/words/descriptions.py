"""What the words of a section say of its vectors and matrices."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.chance import moment
from gpverify.reading.arrays.notation.forms import key, letter_of, undecorated
from gpverify.reading.arrays.shapes import Kind
from gpverify.reading.arrays.words import qualities
from gpverify.reading.latex.lexing.tokens import Span, has, split
from gpverify.reading.page import clauses
from gpverify.reading.page.outline import Block
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import Shape, definite
from gpverify.syntax.terms import ONE, ZERO, Condition, Term

# In the text of a section, `@7` stands for a formula that is a list of names, `#7` for one such as
# `n × p`, and `$7` for any other.
_NAMES = re.compile(r"@\d+\b(?:(?:,| and|, and) @\d+\b(?! (?:is|denotes|has|an?|the)\b))*(?!-dim)")
_STOPS = (
    "of|and|with|where|is|are|be|by|to|for|in|on|that|as|from|if|let|then|or|than|over|between|"
    "given|has|have|when|since|which|such|so|at|into|onto|times|using|but|whose|each|its|their"
)
_WORD = rf"(?!(?:{_STOPS})\b)(?:[a-z][a-z-]*|#\d+|@\d+-dimensional)"
_BEFORE = re.compile(rf"(?:(?<![\w-]){_WORD},? ){{1,7}}$")
_WITHIN = (  # what may stand among the words after a name
    r"and|but|or|is|has|(?:of|with)(?= (?:full|size|dim|length|order|ortho|unit|rank|lin))"
    r"|(?<=length )@\d+|(?<=dimension )@\d+"
)
_AFTER = re.compile(
    r"(?: (?:is|are|be|being|denotes?|denoting|represents?|(has|have)|as)\b|,? (?=an? ))"
    rf" ?((?:(?:{_WORD}|{_WITHIN})\b,? ?){{1,12}})"
)
_LOOSE_END = re.compile(r"(?:,? (?:and|but|or|is|has))*,? ?$")
_MOMENT = re.compile(
    r"\b(?:(mean|expectation|expected value)(?: vector)?"
    r"|(?:variance-)?(covariance|variance)(?: matrix)?) (?:of |is )?(?:[@$](\d+)|(zero))"
    r"|\b(zero[- ]mean|mean[- ]zero)|\b(independent of|uncorrelated with) @(\d+)"
)
_EIGENVECTOR = re.compile(
    r"@(?P<vector>\d+) (?:is|be) an? (?:unit |normali[sz]ed |right )?eigenvector of"
    r" (?:(?:the|an?) (?:\w+ )?matrix )?@(?P<matrix>\d+),?"
    r" (?:with|for|(?:corresponding|belonging) to|associated with)"
    r" (?:the )?eigenvalue @(?P<value>\d+)"
)
_TIED = (  # what such a letter is depends on other letters
    "sample|average|centroid|residual|solution|estimat|minimi[sz]er|maximi[sz]er|fitted|inverse"
    "|root|factor\\b|gain|gradient|hessian|jacobian"
    "|column(?! (?:rank|vec))|row(?! (?:rank|vec))|submatri|block"
)
_SPECIAL = (  # kinds of array that no hypothesis states in full
    "(?:upper-|lower-)?triangular|permutation|rotation|stochastic matri|toeplitz"
    "|circulant|nilpotent|one-hot|probability vec|cent(?:re|er)(?:e?d|ing)|block-diag|projection"
    "|correlation matri|selection|reflect|involut|normal matri|symplectic|unitary|whiten"
    "|kernel|gram|laplacian|hessian|smoother|maker|annihilator|hat matri|adjacency|information"
)
_ORTHONORMAL = re.compile(r"\bcolumns of @(\d+) (?:are|be) (?:mutually )?orthonormal")
_ALL_COLUMNS = re.compile(r"(?:^ ?|\b(?:the|all|that|if|since|because|suppose|assume) )$")
_DETERMINER = re.compile(r".*(?:^| )(?=(?:an?|the|some|any|every) )")
_NAME = re.compile(r"(?<!length )(?<!dimension )(?<!size )@(\d+)\b(?!-dim)")
_OTHER_SUBJECT = re.compile(r"\b(?:whose|its|their|the [a-z]+(?= (?:has|have|is)\b))\b")
_CONDITIONAL = re.compile(r"\b(?:if|when(?:ever)?|unless|case|whether)\b")
_NEGATED = r"\b(?:not|non|neither|nor|never)[ -](?:\w+ ){0,2}?"
# Words for a property of matrices that a step may rest on.
PROPERTY = re.compile(
    r"\b(?:symmetr|orthogonal|orthonormal|idempoten|project(?:ion|or)|diagonal|commut|eigen"
    r"|singular val|triangular|unitary|rotation|normal equation|cent(?:re|er)(?:e?d|ing)"
    r"|standardi[sz]ed|normali[sz]ed|unit (?:vector|length|norm)|one-hot|stochastic matri"
    r"|permutation|pseudo|generali[sz]ed inverse|decomposition|perpendicular|sums? to|whiten"
    r"|uncorrelated|independen|identity matri)\w*"
)
Read = Callable[[Span], Term | None]


def has_orthonormal_columns(block: Block) -> bool:
    """Whether the words say so of an inline formula, which only a matrix can be."""
    return bool(_ORTHONORMAL.search(f"{block.before[-20:]}@0{block.after[:40]}"))


@dataclass(frozen=True)
class Description:
    """One thing that is said of a name. With `is_case` it reaches only the next display."""

    name: Term
    block: Block
    kind: Kind | None = None
    shape: Shape | None = None
    condition: Condition | None = None
    quality: str = ""  # one of those that `Descriptions._described` and `_hinted` list
    words: str = ""
    is_case: bool = False


@dataclass(frozen=True)
class _Phrase:
    """Words beside some formulas, of which they describe those at the `places`."""

    words: str
    said: set[str]
    is_whole: bool
    places: list[int]


class Descriptions:
    def __init__(self, blocks: Sequence[Block], read: Read) -> None:
        self._blocks, self._read = blocks, read
        self._names = [self._listed(block) for block in blocks]
        parts = []
        for k, block in enumerate(blocks):
            mark = "@" if self._names[k] else "#" if self._sizes(k) else "$"
            parts += [block.before.rpartition("$")[2], f"{mark}{k}"]
        self.text = re.sub(r"\s+", " ", "".join(parts) + (blocks[-1].after if blocks else ""))
        self.found = _with_singular([*self._of_names(), *self._of_moments(), *self._of_phrases()])

    def _listed(self, block: Block) -> list[Term]:
        """The names that an inline formula lists, or that it starts with, as `P = V⁻¹` does."""
        if block.formula.display or not block.chains:
            return []
        first = block.chains[0].members[0]
        if has(first.tokens, "×") or len(first.tokens) > 40:
            return []
        items = [first.part(item) for item in split(first.tokens, ",") if item]
        terms = [self._read(item) for item in items]
        found: list[Term] = [term for term in terms if isinstance(term, t.Symbol | t.Indexed)]
        return found if len(found) == len(terms) else []

    def _sizes(self, k: int) -> Shape | None:
        members = self._blocks[k].members
        if len(members) != 1 or not members[0].tokens:
            return None
        tokens = members[0].tokens
        tokens = tokens[0].items if len(tokens) == 1 and tokens[0].opener == "(" else tokens
        sizes = [
            self._read(members[0].part(part)) for part in split(tokens, "×") if has(tokens, "×")
        ]
        return (sizes[0], sizes[1]) if len(sizes) == 2 and sizes[0] and sizes[1] else None

    def _sentence(self, end: int) -> str:
        return re.split(r"[.;] ", self.text[max(0, end - 300) : end])[-1]

    def _of_names(self) -> Iterator[Description]:
        for run in _NAMES.finditer(self.text):
            sentence, places = self._sentence(run.start()), [*map(int, re.findall(r"\d+", run[0]))]
            is_case = bool(_CONDITIONAL.search(sentence))
            phrases = [*self._before(sentence, places), *self._after(sentence, run.end(), places)]
            for k, phrase in ((k, x) for k in places for x in phrases):
                for name in self._names[k]:
                    about = Description(name, self._blocks[k], words=phrase.words, is_case=is_case)
                    is_own = k in phrase.places
                    yield from self._hinted(about, phrase.is_whole and (is_own or not phrase.said))
                    yield from self._described(about, phrase.said) if is_own else ()

    def _before(self, sentence: str, places: list[int]) -> Iterator[_Phrase]:
        if found := _BEFORE.search(sentence):
            words, lead = _LOOSE_END.sub("", found[0]), sentence[: found.start()]
            own = _DETERMINER.sub("", words)
            if own == words and not re.match("an? |the ", own) and lead.endswith(" or "):
                own = f"{lead.split()[-2]} or {own}"  # "a triangular or symmetric matrix"
            said, is_whole = qualities.read("", own, "")
            is_single = said and re.search(r"\b(?:matrix|vector)$", words)
            yield _Phrase(words, said, is_whole, places[:1] if is_single else places)

    def _after(self, sentence: str, at: int, places: list[int]) -> Iterator[_Phrase]:
        if found := _AFTER.match(self.text, at):
            words = _LOOSE_END.sub("", found[2])
            rest = self.text[found.start(2) + len(words) :][:200]
            said, is_whole = qualities.read(sentence, words, rest, is_had=bool(found[1]))
            size = re.match(r" ?(?:of|with) (?:size|shape|dimensions?) #\d+", rest)
            is_subject = clauses.is_subject(sentence, found[0])
            yield _Phrase(words + (size[0] if size else ""), said, is_whole, places * is_subject)

    def _described(self, about: Description, said: set[str]) -> Iterator[Description]:
        """The shape and the properties that its words give a name."""
        phrase = about.words
        is_vector = bool(re.search(r"\bvectors?\b(?! space)", phrase))
        is_matrix = bool(re.search(r"\bmatri(?:x|ces)\b", phrase)) and not is_vector
        if sizes := re.search(r"#(\d+)", phrase):
            yield replace(about, shape=self._sizes(int(sizes[1])))
        elif is_vector and (length := re.search(r"@(\d+)-dim|(?:length|dimension) @(\d+)", phrase)):
            size = self._names[int(length[1] or length[2])][0]
            yield replace(about, shape=(ONE, size) if "row " in phrase else (size, ONE))
        if is_vector or is_matrix:
            yield replace(
                about, kind="matrix" if is_matrix else "row" if "row vec" in phrase else "vector"
            )
        elif re.search(r"\bscalars?,?$", phrase):
            yield replace(about, kind="scalar")
        yield from (replace(about, condition=x) for x in qualities.conditions(about.name, said))
        for word, quality in (("square",) * 2, ("rank", "full rank"), ("singular",) * 2):
            yield from [replace(about, quality=quality)] if word in said else ()
        if _says(phrase, "constant|fixed|deterministic|non-?random|non-?stochastic"):
            yield replace(about, quality="constant")

    def _hinted(self, about: Description, is_whole: bool) -> Iterator[Description]:
        """What its words may say of a name, which gives no step a premise."""
        phrase = about.words
        for quality, is_said in (
            ("asymmetric", bool(re.search(f"{_NEGATED}symmetric|asymmetric", phrase))),
            ("random", _says(phrase, "random|noise")),
            ("tied", _says(phrase, _TIED)),
            ("special", _says(phrase, _SPECIAL) or not is_whole),
            ("transition", _says(phrase, "transition")),
            ("complex", _says(phrase, "complex|hermitian")),
        ):
            if is_said:
                yield replace(about, quality=quality)

    def _of_phrases(self) -> Iterator[Description]:
        """What is said of a name that is not the subject, or of several at once."""
        for said in _ORTHONORMAL.finditer(self.text):
            sentence, block = self._sentence(said.start()), self._blocks[int(said[1])]
            is_case = bool(_CONDITIONAL.search(sentence))
            is_whole = bool(_ALL_COLUMNS.search(sentence)) and self._is_whole(said, sentence)
            for name in self._names[int(said[1])]:
                about = Description(name, block, words="orthonormal columns", is_case=is_case)
                yield from self._hinted(about, is_whole)
                yield from self._described(about, {"columns"}) if is_whole else ()
        for said in _EIGENVECTOR.finditer(self.text):
            places = [int(said[part]) for part in ("vector", "matrix", "value")]
            sentence = self._sentence(said.start())
            if all(len(self._names[k]) == 1 for k in places) and self._is_whole(said, sentence):
                vector, matrix, value = (self._names[k][0] for k in places)
                is_case = bool(_CONDITIONAL.search(sentence))
                about = Description(vector, self._blocks[places[-1]], is_case=is_case)
                yield replace(about, kind="vector")
                yield replace(about, name=matrix, kind="matrix")
                equation = (matrix * vector).eq(value * vector)
                yield replace(about, condition=equation, words="eigenvector, eigenvalue")

    def _is_whole(self, said: re.Match[str], sentence: str) -> bool:
        """Whether a clause that starts with its subject is all that is said."""
        is_subject = clauses.is_subject(sentence.removesuffix("the "), " is")
        return is_subject and clauses.ends(sentence, self.text[said.end() :][:200])

    def _of_moments(self) -> Iterator[Description]:
        """As in "z has mean μ and covariance Σ". The subject is the name before these words."""
        values: set[int] = set()
        last: tuple[int, Term] | None = None
        for said in _MOMENT.finditer(self.text):
            sentence = self._sentence(said.start())
            place = said[3] or said[7]
            if place and self._blocks[int(place)].formula.display:
                continue  # which says itself what it is the value of
            values |= {int(place)} if place else set()
            found = [x for x in _NAME.finditer(sentence) if int(x[1]) not in values]
            named = [int(x[1]) for x in found]
            value = self._read(self._blocks[int(place)].members[0]) if place else ZERO
            if value is None or not re.search(
                r"\b(?:has|have|having|with|is|and) (?:[a-z-]+ ){0,2}$", sentence
            ):
                continue
            subjects = self._names[named[-1]] if named else []
            start = said.start() - len(sentence)
            if (
                not named
                and said[1]
                and isinstance(value, t.Symbol)
                and undecorated(value.name) != value.name
            ):
                last = start, t.Symbol(undecorated(value.name))  # "the state has mean x̂"
            subjects = subjects or ([last[1]] if last and last[0] == start else [])
            block = self._blocks[named[-1] if named else int(place or 0)]
            if found and not self._is_of(found[-1], said):
                yield from (Description(x, block, quality="special") for x in subjects)
                continue
            for x in (
                subjects if not re.search(rf"{_NEGATED}$|\bconditional|\bgiven\b", sentence) else ()
            ):
                if said[6]:
                    is_independent = said[6].startswith("indep")
                    condition: Condition = (
                        t.Independent((x,), (value,))
                        if is_independent
                        else moment("Cov", x, value).eq(0)
                    )
                else:
                    condition = moment("Var" if said[2] else "E", x).eq(value)
                if key(x):
                    yield Description(
                        x, block, condition=condition, words=said[0].rstrip("@$0123456789 ")
                    )

    def _is_of(self, name: re.Match[str], said: re.Match[str]) -> bool:
        """Whether a moment is that of a name in the sentence that leads up to it."""
        before, between = name.string[: name.start()], name.string[name.end() :]
        before = (
            re.sub(r"(?:@\d+(?:,| and|, and) )+$", "", before) if between[:4] != " has" else before
        )
        is_subject = clauses.is_subject(before, between) and not _OTHER_SUBJECT.search(between)
        after = self.text[said.end() :][:200]
        return is_subject and clauses.ends_adjective(name.string, between, after)


def _says(phrase: str, words: str) -> bool:
    is_denied = re.search(f"{_NEGATED}(?:{words})", phrase)
    return bool(re.search(rf"(?<![\w-])(?:{words})", phrase)) and not is_denied


def _with_singular(found: list[Description]) -> list[Description]:
    """A covariance matrix, or a Σ, is definite by custom only: not if it is called singular."""
    singular = {d.name for d in found if d.quality == "singular"}
    kept = []
    for d in found:
        if d.name in singular and d.condition == definite(d.name):
            kept.append(replace(d, condition=definite(d.name, False)))
        else:
            kept.append(replace(d, quality="special") if d.quality == "singular" else d)
        if d.quality == "singular" and letter_of(key(d.name) or "x") == "Σ":
            kept.append(replace(d, condition=definite(d.name, False), quality=""))
    return kept
