"""Units in the words around a worked number, which its formula knows nothing of."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gpverify.claims.claims import Premise
from gpverify.reading.page.outline import Block, last_sentences
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuse_rules import Excuse

# Straight after a number, these change what it is: `$r = 5$ percent` is 0.05.
_RESCALED = re.compile(r" ?\\?(?:%|per ?cent|degrees?\b(?! of)|°|(?:in|out of) \$)")
_SCALES = re.compile(
    r"\b(?:in (?:percent|thousands|millions|billions)|percentage (?:point|term)|cents\b"
    r"|(?<=\$ )(?:thousand|million|billion))"
)
_KINDS = [
    re.compile(rf"(?<![\w'])({words})s?\b")
    for words in (
        "mm|cm|km|met(?:er|re)|(?<=\\$ )m|inch|feet|mile",
        "(?<=\\$ )second|minute|hour|day|week|month|year",
        "mg|kg|(?<=\\$ )g|gram|ounce|pound",
    )
]
_WORDS_IN_MATH = re.compile(r"\\(?:text|mathrm|mbox)\s*\{([^{}]*)\}")


def reviewed(link: Link, check: Check, data: Mapping[Premise, Block]) -> Check:
    """A worked number is not decided by data whose units may have to be converted."""
    rescaled = {premise for premise, block in data.items() if _is_rescaled(block)}
    is_number = not link.right.names or "\\text" in link.right.text
    if not (rescaled or (is_number and _may_be_converted(link, list(data.values())))):
        return check
    why = Excuse.OTHER_UNITS.given("trust ...")
    readings = [
        r if rescaled.isdisjoint(r.premises) else replace(r, proviso=why) for r in check.readings
    ]
    return replace(check, readings=tuple(readings), excuse=why)


def _is_rescaled(value: Block) -> bool:
    return not value.formula.display and bool(_RESCALED.match(value.after))


def _may_be_converted(link: Link, sources: Sequence[Block]) -> bool:
    """Whether the words give a scale, or two units of one kind, to its data or its result."""
    block = link.block
    in_math = _WORDS_IN_MATH.findall(link.right.text)
    said = [block.sentence, *[f"$ {words.strip()}" for words in in_math]]
    for source in (block, *sources):
        said.append("$" + " ".join(source.after.split(" ")[:3]))
    words = " ".join(said)
    leads = [last_sentences(source.before, 3) for source in sources]
    is_mixed = any(len(set(kind.findall(words))) > 1 for kind in _KINDS)
    return is_mixed or any(map(_SCALES.search, (words, *leads)))
