"""Follows braces and the changes between text and math, which both limit definitions."""

from gpverify.reading.source.tex.expansion.meanings import Meanings

_BOXES = "text textrm textit textbf textsf texttt textnormal textup emph mbox hbox fbox intertext"
_TEXT_BOXES = frozenset("\\" + name for name in (*_BOXES.split(), "shortintertext", "tag"))
_CLOSERS = {r"\]": r"\[", r"\)": r"\("}


class Groups:
    def __init__(self, meanings: Meanings) -> None:
        self.meanings = meanings
        self._text_follows = False

    def track(self, token: str) -> bool:
        """Open or close the group that this token marks, if any. Tell whether math begins."""
        meanings = self.meanings
        inner = meanings.innermost
        if token == "{":
            meanings.open("{", inner.is_math and not self._text_follows)
            self._text_follows = False
        elif token == "}":
            meanings.close("{")
        elif token in _TEXT_BOXES:
            self._text_follows = True
        elif token in _CLOSERS:
            meanings.close(_CLOSERS[token])
        elif token in ("$", "$$", "\n") and inner.opener in ("$", token):
            if token != "$$" or inner.opener == "$$":  # else it ends one formula and begins one
                meanings.close(inner.opener)
        elif token in ("$", "$$", r"\[", r"\("):
            meanings.open(token, True)
            return True
        return False
