"""Words in a formula: `\\text{cost}` is a name where a term must stand, and prose elsewhere."""

import re

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.spacing import SKIP
from gpverify.reading.latex.lexing.tokens import Token, Tokens

_STYLE = re.compile(
    r"\\(?:text)?color\s*\{[^{}]*\}|\\(?:text(?:rm|it|bf|sf|tt|sc|normal|up)?|emph|underline"
    r"|rm|it|bf|tt|sf|em|tiny|scriptsize|footnotesize|small|normalsize|[lL]arge)(?![A-Za-z])\s*"
)
_SPACE = re.compile(rf"\\[,;: ]|~|\\q?quad(?![A-Za-z])|{SKIP}")
_PHRASE = re.compile(r"(?=.*[^\W\d_]{2})(?:[^\W\d]|\\[#%])(?:[\w '’`\"“”-]|\\[#%_])*")
# Words that join statements or give a reason, and so begin no name.
LINKING = re.compile(
    r"(?:and|or|for|if|iff|when|whenever|where|with|otherwise|else|then|thus|hence|so|therefore"
    r"|since|because|by|using|from|as|at|on|under|given|provided|assuming|unless|such that|subject"
    r"|which|that|is|are|but|gives|implies|let|note|we|while|whereas|per|s\.t|i\.e|e\.g|a\.[se]"
    r"|almost|see|cf|via|due to|according|after|in|to|of|not"
    r"|exactly|always|identically|everywhere|respectively|rounded|approx\w*|roughly)\b",
    re.IGNORECASE,
)
# Words that calculate or give a value. To take one for a name or a remark would change the claim.
CALCULATING = re.compile(
    r"(?:plus|minus|times|over|divided|multiplied|squared|cubed|factorial|choose|less|more|per"
    r"|to the|hundreds?|thousands?|[mb]illions?|trillions?|percent|degrees?(?! of)|dozen)\b"
    r"|(?:zero|one|two|three|ten|half|undefined|(?:in)?finite|infinity|diverge\w*|converge\w*"
    r"|positive|negative|even|odd|true|false)$",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"\b(?:const(?:ants?)?|cte?|terms|some\w*|stuff|rest|remainder|small)\b", re.I)
_OPERATORS = v.ARITHMETIC | v.RELATIONS | {r"\over", r"\choose"}
_ENDS = frozenset(["", ",", ";", ".", ":", "⇒", "⇔"])
_NOTHING = Token("sign", "", 0, 0)


def unstyled(text: str) -> str:
    """What is set in a `\\text`, without its fonts, colours and sizes."""
    text = _SPACE.sub(" ", _STYLE.sub("", text))
    return text if re.search(r"\\[A-Za-z]", text) else re.sub("[{}]", "", text)


def phrase_name(words: str) -> str | None:
    """The name that these words can be: `p value` for `p-value`."""
    words = words.removesuffix(".")
    if not _PHRASE.fullmatch(words) or LINKING.match(words) or CALCULATING.match(words):
        return None
    words = words.replace(r"\#", " number ").replace(r"\%", " percent ")
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", words)))


def with_names(tokens: Tokens) -> list[Token]:
    """The tokens of one level, with each word or phrase that stands as a term made a name."""
    found = list(tokens)
    solid = [n for n, token in enumerate(tokens) if token.sign not in ("&", v.GAP)]
    around = [_NOTHING, _NOTHING, *[tokens[n] for n in solid], _NOTHING, _NOTHING]
    for place, n in enumerate(solid):
        token = tokens[n]
        is_bracketed = token.opener in ("(", "[") and [t.kind for t in token.items] == ["prose"]
        earlier, before, _, after, later = around[place : place + 5]
        if token.upright and token.name in v.UNITS and before.kind == "digit":
            found[n] = _as_unit(token)
        if token.kind != "prose" and not is_bracketed:
            continue
        if before.sign == v.ROW:
            before = earlier if earlier.sign in _OPERATORS else _NOTHING
        if after.sign == v.ROW:
            after = later if not place and later.sign in v.RELATIONS else _NOTHING
        if is_bracketed:
            if _takes_term(before) or (after.sign in _OPERATORS | {"^"} and not token.apart):
                found[n] = token._replace(items=(named(token.items[0]),))
        elif before.sign in v.TIMES or after.sign in v.TIMES:  # `\text{(rows minus 1)} \times`
            found[n] = named(token, token.text.removeprefix("(").removesuffix(")"))
        elif earlier.sign in (r"\frac", r"\binom") or _is_term(before, token, after):
            found[n] = named(token)
        is_unit_like = token.spaced or token.text in v.UNITS or " " in token.text
        if before.kind == "digit" and found[n].name and is_unit_like:
            found[n] = _as_unit(found[n])
    return found


def _as_unit(name: Token) -> Token:
    return name._replace(doubt=f"“{name.text}” may be a unit")


def _takes_term(token: Token) -> bool:
    commands = (r"\frac", r"\binom", r"\sqrt", "∂")
    return token.sign in _OPERATORS or token.sign in commands or token.name in v.FUNCTIONS


def _is_term(before: Token, words: Token, after: Token) -> bool:
    """Whether words stand as a term, as in `a + cost` and `2 size`, but not in `mean of x`."""
    if before.sign in ("_", "^"):
        return False
    is_word = " " not in words.text
    is_operand = after.sign in _OPERATORS | {"_", "^", "!"}
    is_last = after.kind == "prose" or after.apart or (after.kind == "sign" and after.text in _ENDS)
    if before.sign in (r"\frac", r"\binom", r"\sqrt"):
        return True
    if _takes_term(before):
        is_alone = is_last and before.sign in v.RELATIONS  # `f(x) = const` is a claim in words
        is_factor = is_operand or is_last or (is_word and not words.spaced)
        return is_factor and not (is_alone and _VAGUE.search(words.text))
    if words.apart or (before.kind == "sign" and before.text in _ENDS):
        return is_operand and not (after.sign == "-" and words.spaced)
    if words.spaced:
        return is_word and (is_operand or (is_last and before.kind == "digit"))
    return before.kind == "digit" or ((is_word or is_operand) and before.kind != "prose")


def named(token: Token, words: str = "") -> Token:
    """The name that these words are, or the words themselves if they can be none."""
    name = phrase_name(words or token.text)
    if name is None:
        return token
    doubt = f"“{name}” may not be the same each time it is written" if _VAGUE.search(name) else ""
    return token._replace(kind="name", text=name, upright=True, doubt=doubt)
