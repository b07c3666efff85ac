"""Whether a name is the subject of the words after it, and whether those words are all of it.

A known word gives a premise only then. "The square of A is symmetric" says nothing of A, and
neither does "A is symmetric up to rounding". A formula is `$`, `§3§`, `@3`, `#3` or `$3` here.
"""

import re

FORMULA = r"(?:§\d+§|[@#$]\d*)"
_PREPOSITION = (
    "about|above|across|after|against|along|among|around|at|before|below|between|beyond|by|during"
    "|for|from|in|inside|into|near|of|off|on|onto|outside|over|than|through|to|towards?|under"
    "|until|up|upon|via|with|within|without"
)
_OPERATOR = "or|nor|either|neither|plus|minus|times|twice|half|modulo|versus"
_FINITE = "is|are|was|were|be|has|have|denotes?|follows?|equals?|represents?"
_FUNCTION_WORD = (
    f"{_PREPOSITION}|{_OPERATOR}|{_FINITE}|and|but|that|which|where|if|when|whenever|since|because"
    "|as|so|then|thus|hence|let|suppose|assume|we|while|provided"
)
_NOUNS = rf"(?:(?!(?:{_FUNCTION_WORD})\b)(?:[a-z][\w'-]*|#\d+|{FORMULA}-[a-z]+) )*"
_NAMING = r"(?:matri(?:x|ces)|vectors?|variables?|estimat\w+|errors?|terms?|the|an?|each) "
# What is said of these is said of each member.
_TRANSPARENT = re.compile(
    r"\b(?:each|both|all|sequence|sample|collection|family|set|pair) of |\bof (?:course|generality)"
    rf"|\bnumber of (?!{_NAMING})[a-z]+s $"  # "the number of calls N"
)
_OBJECT = re.compile(
    rf"\b(?:(?:of|between) {_NOUNS}|(?:{_PREPOSITION}|{_OPERATOR}) (?:{_NOUNS}{_NAMING})?"
    r"|(?:some|no|one|log|mean|variance|deviation|parameter|rate|value|probability|size) "
    r"|(?<!un)(?:squar|scal|normali[sz]|standardi[sz]|cent(?:er|r)|transform|invert|transpos)ed )$"
)
_SECOND_OBJECT = re.compile(rf"\b(?:of|between) {_NOUNS}(?:{FORMULA},? )+and {_NOUNS}$")
_CLAUSE_START = re.compile(r"[;:]|\b(?:that|where|if|when|since|because|so|then|but|let)\b")
_DOUBTED = re.compile(r"(?:\bnot|n't|\bnever|\bfalse|\bwhether|\bunless)\b[^,;:@§$]*$")
_ABSOLUTE = re.compile(rf"(?:\bfor |(?:^ ?|, |{FORMULA} )with ){_NOUNS}$")  # "for A symmetric"
_VERB = re.compile(rf"\b(?:{_FINITE})\b")

_HARMLESS = (
    r"(?:by (?:assumption|construction|hypothesis|definition|design)|as well|too|also|though|here"
    r"|again|throughout|respectively|in (?:this|our) (?:case|model|setting))\b"
)
_NEW_CLAUSE = (
    r"(?:and|then|so|thus|hence|therefore|where|since|because|while|whereas|which|whose|we|it|let"
    r"|such that|that is|i\.e|e\.g|as (?:in|before|above|usual|are|is)"
    r"|to (?:derive|get|obtain|write|see|show|conclude|find|simplify))\b"
)
# These add to a description, and take nothing from it.
_ADDITION = (
    r"(?:with(?! (?:respect|(?:\w+ )?probability|the exception))|having|each|both|all"
    r"|following|taking|satisfying|containing|consisting|representing|denoting|written|denoted"
    r"|known|unknown|(?:drawn|sampled|distributed|defined|given by)"
    rf"|for (?:all |each |every |any |some )?(?={FORMULA})|on (?:the same|a common|a probability))"
)
_ALTERED = (
    r"(?:(?:and|which|is|are|it|we|then|later|now|further),? )*(?:[a-z]+-)?"
    r"(?:truncat|censor|round|clip|cap(?:ped)?\b|conditioned|restrict|fold|inflat|threshold"
    r"|discreti[sz]|(?:shift|(?:re)?scal|squar|doubl|halv|tilt|trimm)ed|otherwise|else\b"
    r"|(?:(?<=then )|(?<=later ))[a-z]+ed\b)"
)
ALTERED = re.compile(rf"[ ,(]*{_ALTERED}")
_GOES_ON = rf"(?!{_ALTERED})(?:{_NEW_CLAUSE}|{_ADDITION}|{FORMULA})"
_RESTRICTING = (
    rf"(?:{_PREPOSITION}|{_OPERATOR}|if|when|whenever|unless|provided|assuming|given|once|only"
    r"|except|almost|nearly|approximately|roughly|asymptotically|conditional\w*|as long as)\b"
)
_ASIDE = rf" ?\((?!{_ALTERED}|{_RESTRICTING}|not\b|but\b|[a-z]+ed\b)[^()]*\)"
_NEW_SUBJECT = r"(?<= )(?:th(?:e|is|ese|ere|ey)|its|one (?:has|gets|finds|obtains))\b"
_END = re.compile(
    rf"(?:[ ,]*{_HARMLESS}|{_ASIDE})*[ ,]*(?:(?<= )- )?(?:$|[.;:)?!\\]|{_GOES_ON}|{_NEW_SUBJECT})"
)
_QUALIFIER = re.compile(
    rf"[ ,(]*(?:(?:but|though|although|and) (?=only|not (?:on|for|in)\b))?"
    rf"(?:{_ALTERED}|{_RESTRICTING})"
)
_PARTICIPLE = re.compile(r", (?:[a-z]+ly )?[a-z-]+ed\b")
_OF_A_NOUN = re.compile(
    r" ?(?:of|in|on|from|for|that|over|at|as|to|between|across)\b|,? ?[a-z]+ing\b"
)
_SUBORDINATE = re.compile(r"\b(?:if|since|because|as|when|whenever|assuming|for|with|given)\b")
_OF_A_KIND = re.compile(
    rf"(?: (?!(?:{_FUNCTION_WORD})\b)(?:[a-z-]+|{FORMULA})){{0,3}}"
    r" (?:variables?|variates?|vectors?|samples?|draws?|copies|observations?|measurements?|trials"
    r"|errors?|noises?|terms|numbers?|reals|integers?|estimat(?:or|e)s?|events|quantities|data"
    r"|normals?|gaussians?|poissons?|exponentials?|uniforms?|bernoullis?|counts|outcomes|tosses)\b"
)
_POSSESSED = re.compile(r"\b(?:has|have|having|with)\b(?!.*\b(?:is|are|be)\b)")


def is_subject(before: str, after: str) -> bool:
    """Whether the words `after` some names are about them. `before` is their sentence so far."""
    before = _TRANSPARENT.sub("", before[-200:])
    if _DOUBTED.search(before):
        return False
    if _ABSOLUTE.search(before) and not _VERB.match(after.lstrip()):
        return True
    if joined := _SECOND_OBJECT.search(before):  # unless "H is the inverse of A and B is …"
        return bool(_VERB.search(_CLAUSE_START.split(before[: joined.start()])[-1]))
    return not _OBJECT.search(before)


def is_qualified(after: str) -> bool:
    """Whether these words restrict or alter what stands before them, as "only if" does."""
    return not _END.match(after) and bool(_QUALIFIER.match(after))


def ends(before: str, after: str, is_noun: bool = False) -> bool:
    """Whether a description is whole between these words of its sentence.

    It is if the sentence ends, adds to it, or goes on to another clause. A noun may also take
    such as "of rank 2".
    """
    if _END.match(after) or (is_noun and _OF_A_NOUN.match(after)):
        return True
    is_main_clause = after.lstrip().startswith(",") and _SUBORDINATE.search(before)
    return bool(is_main_clause) and not (_QUALIFIER.match(after) or _PARTICIPLE.match(after))


def ends_adjective(before: str, predicate: str, after: str) -> bool:
    """The same where a noun may follow: X and Y "are independent draws", but "have … signs"."""
    noun = None if _POSSESSED.search(predicate) else _OF_A_KIND.match(after)
    return ends(before, after[noun.end() :], is_noun=True) if noun else ends(before, after)
