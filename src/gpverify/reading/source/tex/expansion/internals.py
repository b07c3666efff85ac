r"""Tells a package's typesetting, such as `\maketitle`, from the notation that it defines."""

import re
from collections import Counter
from collections.abc import Container, Mapping

from gpverify.reading.source.tex.expansion.meanings import Alias, Meaning

_MAX_MACROS = 60  # notation does not take more
_WORD = re.compile(r"\\[A-Za-z@]+")


def needs_internals(meaning: Meaning, table: Mapping[str, Meaning], known: Container[str]) -> bool:
    r"""Whether it leads to a command such as `\@setfontsize`, which only LaTeX itself defines."""
    pending, seen = [meaning], set()
    while pending:
        meaning = pending.pop()
        text = meaning.name if isinstance(meaning, Alias) else meaning.body
        for word, count in Counter(_WORD.findall(text)).items():
            if word in table and word not in seen and not isinstance(meaning, Alias):
                seen.add(word)
                pending.append(table[word])
            # `\def\@arg{#1}\ifx\@arg\@empty …` defines what it uses.
            is_own = count > 1 and f"def{word}" in text
            if "@" in word and not (word in table or word in known or is_own):
                return True
        if len(seen) > _MAX_MACROS:
            return True
    return False
