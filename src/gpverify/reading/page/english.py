"""What the words around a formula say. The patterns expect lower case, and `$` for inline math."""

import re
from typing import Literal

Cue = Literal["definition", "consequence"]

_LIST = r"(?:\$,? (?:and )?){0,6}"
_REST_OF_LIST = r"(?:,? (?:and )?\$){0,6}"
_NOUN = (
    r"(?:(?!definite|semi|of |for |if |in |at |on |to |and |when |with |under |that )"
    r"[a-z-]+ ){0,2}"
)

# From the narrowest meaning to the widest: the first that fits is taken.
_KINDS = {
    "binary": r"binary|bernoulli (?:outcome|draw|observation)|indicator(?: variable)?(?! function)",
    "positive_integer": r"positive integers?|sample size",
    "natural": r"non-?negative integers?|natural numbers?|counts?",
    "integer": r"integers?",
    "nonnegative": r"non-?negative",
    "positive": r"positive(?![ -](?:semi|definite))",
    "negative": r"(?<!the )negative(?= (?:(?:real|number|value)s? )*(?:of )?(?:\$|$)|[,.])",
    "probability": r"probability(?! [a-z]+ (?:function|of))",
    "scale": r"variance|standard deviation|precision|rate|scale|shape",
    "size": r"number of",
    "real": r"real(?: numbers?)?",
}
_BEFORE = {kind: re.compile(rf"(?<![\w-])(?:{w}) {_NOUN}{_LIST}$") for kind, w in _KINDS.items()}
_AFTER = {
    kind: re.compile(
        rf"{_REST_OF_LIST} (?:is|are|be|denotes?|as) (?:(?:an?|the|both|all|strictly|any|some|known"
        rf"|unknown|fixed|total|prior|posterior|success) )*(?:{words})\b"
    )
    for kind, words in _KINDS.items()
}
_ARRAY = r"(?:matrix|matrices|vectors?)"
_ARRAY_BEFORE = re.compile(rf"\b{_ARRAY},? {_LIST}$")
_ARRAY_AFTER = re.compile(
    rf"{_REST_OF_LIST} (?:is|are|be|denotes?) (?:(?!of |in |and |with |for )[a-z$,-]+ ){{0,6}}"
    rf"{_ARRAY}\b"
)

_WORKING = r"(?:simplif|rearrang|expand|collect|multiply|divide|cancel|factor|combine|solve)"
CASE = re.compile(
    rf"\b(?:(?:if|when(?:ever)?)(?! we {_WORKING})|cases?|otherwise|unless"
    r"|under|special|particular|instead|alternativ\w+"
    r"|similarly|analogous\w*|conversely|whereas|for \$|for the|example|now (?:let|suppose|assume))"
    r"(?!\w)"
)
_SOUGHT = re.compile(r"\b(?:estimat\w+|mles?|solv\w+) for\b")
SPECIAL = re.compile(r"\b(?:if|when(?:ever)?|at|for|case|hypothesis)[ ,:]+(?:\$,? and )*$")
_SUPPOSITION = re.compile(
    r"^\W*for\b|\b(?:let|assum\w+|suppos\w+|given|where|with|fix\w*|since|because|throughout"
    r"|for (?:all|any|every|each))\b"
)
_CONDITIONAL = re.compile(
    r"\b(?:show|prove|claim|then|if|when(?:ever)?|unless|case|(?<=\w )for(?= \$| $))\b"
)
# Words that impose the very relation which follows them, with nothing in between.
_IMPOSING = re.compile(
    r"\b(?:(?:suppos(?:e|ing)|assum(?:e|ing)|requir(?:e|es|ing)|demand(?:s|ing)?|impos(?:e|ing)"
    r"|provid(?:ed|ing)|stipulat\w+)(?: further| also| now| instead)?(?: that)?"
    r"|(?<!the )(?<!a )(?:set|setting|let|letting|solve|solving(?![,:])|equating"
    r"|we (?:take|choose|pick|try))"
    r"(?: the (?:equations?|system|inequality))?"
    r"|(?:assumptions?|hypothes[ie]s|constraints?|conditions?|requirements?) that|constraints?(?!,)"
    r"|subject to|s\.t\.|given that|if|iff|unless|when(?:ever)?"
    r"|(?:solutions?|roots?) (?:of|to)"
    r"|(?:points?|values?|places?) (?:of \$ )?(?:where|at which|for which))"
    r"(?:(?: \$,?)+ and)?[ :,]*$"
)
# Words after which a formula for one name is the solution of what came before.
SOLVED = re.compile(
    r"\b(?:solv(?:e|ing)(?: (?:it|this|these|the (?:equations?|system|inequality)))? ?[,:]"
    r"|(?:this|which|that|it|equation|condition|derivative|score|slope|gradient) "
    r"(?:holds|vanishes|happens|occurs|is (?:true|satisfied|met|zero)|equals zero)"
    r"(?: only| exactly| precisely| just)? (?:if(?: and only if)?|iff|when)"
    r"|m(?:in|ax)imi[sz]ed when|equating,)[ :,]*$"
)
# Words after which it is a solution if an equation is at hand, and otherwise a choice.
CHOSEN = re.compile(
    r"^\W*(?:(?:and )?(?:so|hence|thus|therefore),? (?:we )?(?:should |must |need to )?"
    r"(?:set|choose|take|pick|require)|(?:this|which) requires(?: that)?)[ :,]*$"
)
EQUIVALENT = re.compile(
    r"\b(?:equivalent to|equivalently|(?:this|which|that|it) (?:holds|is true) "
    r"(?:iff|if and only if|exactly when|precisely when))[ :,]*$"
)
# "Such that" imposes a relation on something that is chosen. Elsewhere it means "so that".
_CHOSEN_SUCH_THAT = re.compile(
    r"\b(?:(?:let|suppos\w+|assum\w+|cho[os]\w+|pick\w*|select\w*|tak(?:e|ing)|fix\w*|find\w*"
    r"|seek|want|need|look\w*|defin\w+|specif\w+|consider|exists?|there (?:is|are)|largest|smallest"
    r"|matrix|vector)\b.*"
    r"|(?:for|set|any|all|some|every|values?|points?|constants?|numbers?|is|are|be)\b.*(?<!,))"
    r" such that(?:(?: \$,?)+ and)?[ :,]*$"
)
INTRODUCING = re.compile(r"\b(?:defin\w+|let(?:ting)?|substitut\w+|writ(?:e|ing)|put|where|with)\b")
HYPOTHESIS = re.compile(r"\b(?:under|if|when|given|hypothes[ie]s|null|alternative|models?)\b")
VARYING = re.compile(
    r"\b(?:as (?:a )?functions? of"
    r"|(?:terms|factors) (?:in|involving|that (?:involve|depend on))) (?:\$,? (?:and )?){0,6}$"
)
WHICH_CASE = re.compile(r"\b(?:(?:first|either|both|each|all) cases?|former|case (?:1|\(?[ai]\)))")
ASSUMING = re.compile(r"\b(?:assum\w+|suppos\w+|if|when)\b")
OTHERWISE = re.compile(r"(?:^|\. )\W*(?:otherwise|in the (?:opposite|other|remaining) case)\b")
# Words that leave a special case behind.
GENERALISING = re.compile(
    rf"{OTHERWISE.pattern}|\b(?:in general|more generally|or not(?=,)"
    r"|(?:the|a) (?:more )?general (?:case|setting|situation)"
    r"|for (?:an? )?(?:general|arbitrary) (?:[a-z]+ )?(?:events|variables?|matri(?:x|ces))"
    r"|(?:without|drop(?:ping)?|relax(?:ing)?|remov(?:e|ing)) (?:this|that|the|these)"
    r" (?:[a-z]+ )?(?:assumption|restriction|hypothes[ie]s))"
)
# A phrase at the head of a sentence is about the same situation if it goes on with one of these.
_SAME_SITUATION = (
    r"the|this|that|these|those|such|our|its|their|his|her|which|what|both|all|any|each|every"
    r"|independent|iid"
    r"|we|you|one|it|so|some|no|two|a (?:little|bit|few|given|fixed|single)|an? \$|\$|\d|now"
    r"|example|instance|simplicity|convenience|brevity|completeness|reference|later|comparison"
    r"|particular|fact|other|short|sum|summary|addition|turn|terms|order|words|symbols|total"
    r"|detail|conclusion|equations?|eq|section|chapter|steps?|practice|probability|respect|general"
    r"|\w+ (?:form|notation|terms|coordinates)"
)
# The last sentence, or the one before it, sets another scene in words alone.
REFRAMING = re.compile(
    rf"(?:(?:^|\. )\W*(?:(?:but|now|however|by symmetry),? )?"
    rf"(?:(?:for|in|with) (?!(?:{_SAME_SITUATION})(?!\w))[a-z]"
    r"|(?:if|when|here) the [a-z]+ (?:is|are|has|have) [a-z -]+,"
    r"|on the (?:negative|other (?:side|half))|elsewhere|away from|outside|conditionally"
    r"|before(?! (?:we|\w+ing)\b)|\([b-f]\) (?:suppose|assume|if|now))"
    r"|\b(?:(?:drop|relax|remov)\w* (?:this|that|the) (?:\w+ )?assumption[^.]*"
    r"|(?:exercise|problem|question) \d+(?=\. show))(?:\. )?)[^.]*$"
)
ANY_REAL = re.compile(r"\bfor (?:all|any|every|(?:an )?arbitrary|general) real (?:numbers? )?$")
RANGING = re.compile(
    r"\b(?:let|suppose|assume|take|fix|consider|for (?:all|any|every))"
    r"(?: now| only| just| merely| that| any)* $"
)
ARBITRARY = re.compile(rf"{_REST_OF_LIST} (?:is|are|be) (?:now )?(?:any|(?:an )?arbitrary)\b")
_OTHER_MEAN = r"(?:weighted|trimmed|geometric|harmonic|moving) (?:sample )?(?:mean|average)"
_COMPARED = r"(?:larger|greater|bigger|smaller|less|at least|at most|between|exceed\w*|above|below)"
_PARITY = r"(?:even|odd|prime)"
# Words after which an equation for an unknown is as likely as an identity.
EQUATION = re.compile(
    r"\b(?:satisf\w+|solv\w+|equations?|conditions?|system|must|need|want|where|at|with|take|put"
    r"|such|consider|models?|use|hypothes[ie]s)(?: (?:is|are|have|be|reads?|that))*[ :,]*$"
)
# Words that ask where two quantities agree, so that the relation may well be no identity.
SEEKING = re.compile(
    r"\bfor (?:which|what)\b|\bfind (?:all|every|the (?:values?|points?))\b"
    r"|\bset of (?:all )?points"
    r"|\b(?:cross(?:es)?(?![ -](?:term|entrop|prod|mult|valid|cov))|intersects?|ties?|indifferent"
    r"|fixed points?|break.even|decision boundary|equilibrium|splits?\b.{0,30}evenly)\b"
)
FOR_SOME = re.compile(r"\b(?:some|at least one) (?:\$,? (?:and )?){0,6}$")
GIVES_REASON = re.compile(r"\b(?:because|since) (?:\$,? (?:and )?){0,6}$")
TO_BE_SHOWN = re.compile(r"\b(?:to|us|we|will) (?:now )?(?:show|prove|verify|claim)\b")
# After a value in a "where" clause, these show that it is only a special case.
AS_SPECIAL_CASE = re.compile(
    r" (?:gives|means|corresponds|recovers|yields|reduces|leads|would|in (?:the|our) experiments)"
)
IF_AFTER = re.compile(r",? ?(?:if|when) \$")
# A prime may mark the law after an update, and no derivative.
UPDATED = re.compile(r"^(?!.*(?:deriv|differentiat|slope|gradient)).*(?:posterior|updat|prior)")
BY_MOMENTS = re.compile(r"method of moments|moment (?:estimat|match)|match\w* (?:\w+ )?moments")
HAS_PRIOR = re.compile(r"\b(?:prior|hierarchical)\b")
SYSTEM = re.compile(r"\b(?:system|equations|conditions|constraints|simultaneous\w*)\b")
VANISHING = re.compile(
    r"\b(?:(?:set\w*|equat(?:e|es|ing)|put\w*) .{0,60}(?:zero|0|\$)|vanish\w*|stationary|critical"
    r"|first.order|solv\w+|maxim[iua]\w+|minim[iua]\w+|optim\w+|mode|peak|normal equations?)"
)
ZERO_SLOPE = re.compile(
    r"\b(?:set|equat|put)\w* [^.]{0,30}(?:derivative|gradient|score|slope)[^.]{0,40} (?:zero|0)\b"
)
SOLVED_FOR = re.compile(
    r"\b(?:solving|rearranging|inverting|dividing|eliminating|(?:this|it|substituting) back)\b"
)
SOLVING = re.compile(r"^\W*$|\b(?:solv|solution|rearrang|isolat|divid|multipl|or\b)")
OPTIMISING = re.compile(r"\b(?:maxim\w+|minim\w+|optim\w+|mle|estimat\w+|solv\w+|mode|zero|root)\b")
OPTIMUM_AT = re.compile(
    r"\b(?:m(?:in|ax)imi[sz]ed|m(?:in|ax)imum)(?: is| occurs| is attained)? (?:at|by|when)\W*$"
    r"|\bm(?:in|ax)imi[sz]er is\W*$"
)
OTHER_ESTIMATE = re.compile(
    r"bias|bayes|posteriori|adjust|correct(?:ed|ing)|shrink|alternativ|instead|prefer"
)
_UNSCALED = r"^(?!.*(?:negativ|minus|averag|\bmean\b|\bper\b|normali[sz]|scaled|penali|profile))"
LOGARITHM = re.compile(_UNSCALED + r".*\blog")
LIKELIHOOD = re.compile(_UNSCALED + ".*likelihood")
RESCALED_AFTER = re.compile(
    r"[ ,]*(?:per ?(?:cent|hundred|thousand|million|mille|\d)"
    r"|(?:after|when|on) round|(?:\w+, )?round(?:ed|ing) (?:up|down))"
)
DENIED_AFTER = re.compile(
    r"[^.$]{0,40}\b(?:false(?![ -](?:posit|negat|alarm|ones))|wrong|incorrect|mistake|fallacy"
    r"|absurd|contradict\w+|not (?:true|hold))"
)
QUIZ = re.compile(
    r"\bwhich (?:of|one|is)\b[^.]*\?|true or false|(?:find|spot) the (?:error|mistake)"
)
ABOUT_MISTAKES = re.compile(r"mistake|fallac|pitfall|misconception|common errors?|\bwrong\b")
CORRECTED_AFTER = re.compile(r"\bshould have\b|\bthe (?:mistake|flaw|fallacy|error (?:is|lies))\b")
# Words that may deny a relation, and mostly do not.
NEGATION = re.compile(r"\b(?:not|never|cannot|would|whether|instead)\b(?! only)|n't\b")
_FALSE = r"(?<!=)false(?:ly)?\b(?![ -](?:posit|negat|disc|alarm))"
DENIAL = re.compile(
    rf"\b(?:(?:wrong|incorrect)(?:ly)?(?! (?:classif|label|predict))|{_FALSE}"
    r"|mistake\w*|erroneous\w*|fallac\w+|tempt\w+|naive\w*"
    r"|contradict\w+|absurd|impossible|would (?:mean|imply|force|say))\b"
    r"|(?:\bnot|never|cannot|n't)\b(?! only)(?:[^,;]{0,40}\b(?:true|case|say|writ|conclud|follow"
    r"|(?<!the )mean|impl|hold|equal|ha[sv]|expect(?!ation|ed val)|assum|claim|get|that|same|valid"
    r"|correct|right|general)"
    r"|\W*$)"
    r"|\b(?:students?|people|beginners?|room|class) (?:\w+ ){0,2}(?:writ|wrote|think|believ)"
)
_CUES: dict[Cue, re.Pattern[str]] = {
    "definition": re.compile(
        r"\b(?:(?<!by )(?<!by the )(?<!from the )defin\w+|denot\w+|let(?![^ ]s| us)|letting"
        r"|models?|assum\w+|suppos\w+|consider|where|set|setting"
        r"|put|putting|choose|choosing|introduc\w+|call|writing|abbreviat\w+"
        r"|now,? take(?=\W*$)|substituting(?!,| once| twice| again| back| repeatedly))\b"
    ),
    "consequence": re.compile(
        r"\b(?:so|thus|w?hence|therefore|then|consequently|follows|implies|implying|gives|giving"
        r"|equations give"
        r"|yield\w*|leads? to|leav(?:es|ing)|becomes?|reduces?|simplif\w+|conclude|deduce|arrive"
        r"|obtain\w*|gets?|find|shows?|ha(?:ve|s) show(?:ed|n)|results? in|(?:result|answer) is"
        r"|turns? out|works? out|evaluates to|comes to|boils down|solving(?=[,:])"
        r"|solves \$,? and is|(?:the|its|whose) solutions? (?:is|are)|with solution"
        r"|(?:m(?:in|ax)imi[sz]ed|is (?:small|larg|great|high|low)est|vanishes"
        r"|(?:m(?:in|ax)|opt)imum (?:is (?:attained|reached|achieved)|occurs|is)) (?:at|by)(?=\W*$)"
        r"|(?:optimal|best) (?:choice|value|fraction|weight|(?:\w+ )?size)[^.$]{0,40} is(?=\W*$)"
        r"|(?:(?:roots?|fixed points?|steady state) (?:is|are)|with roots|peak is at)(?=\W*$)"
        r"|(?:dividing|subtracting|rearranging|solving (?:back|for)wards?)(?=[,:]\W*$)"
        r"|(?:sees?|guarantees?|ensures?|verify|prove) that)\b"
        r"|\b(?:substitut|writ|sett|putt|lett|choos|plugg|us)ing (?:[^.,]{0,60}\$)[^.,$]{0,40},"
    ),
}
# A phrase that only says how the formula after it was reached, though it has a word such as "put".
_MANNER = re.compile(
    r"\b(?:(?:putting|writing|setting|choosing|substituting) [a-z]"
    r"|(?:under|in|for|by|with|from|using|applying) (?:(?:the|this|these|that|our) )?"
    r"(?:model|assumption|definition))[^.,:$]{0,60}[,:]|\bwhere we (?:have )?used?\b"
)
CONTRAST = re.compile(
    r"\b(?:second|third|(?:an)?other(?! words)|different|later|next|while|new|model (?:\d|[a-d]))\b"
)
REWRITING = re.compile(
    r"\b(?:that is|i\.e|equivalently|(?:re)?writ\w+|expand\w*|substitut\w+|collect\w*|combin\w+"
    r"|integrating|factor\w*|cancel\w*|evaluat\w+|indeed|says?|together|finally)\b[^.]{0,60}$"
)
DENSITY = re.compile(r"\b(?:density|mass function|pdf|pmf)\b(?![^.]*\b(?:of|given)\b)")
CONTINUOUS = re.compile(r"\b(?:density|pdf|p\.d\.f)\b")
NOT_NORMALISED = re.compile(
    r"proportional|unnormal|improper|kernel|up to|joint|not|constant|cumulative|\bc\.?d\.?f"
    r"|jeffreys|derivative"
    r"|distribution function|generating|characteristic|quantile|survival|hazard|\blog\b(?!.normal)"
)
_MASS = re.compile(
    r"\b(?:density|mass|p\.?[dm]\.?f|probability function|distribution(?: is| has| with|\W*$))"
)
_ALTERED = re.compile(
    r"truncat|censor|mixture|shift|half|folded|multivariate|bivariate|inflated|generali[sz]|famil"
    r"|approximat|negative|compound|double|two.param|three.param|limit|conditional|\bgiven \$"
)
_SUPPORTS = {
    "real": r"(?<!log-)(?<!log )(?<!inverse )(?:normal|gaussian)|cauchy|laplace|gumbel|student",
    "positive": r"gamma(?! function)|exponential(?! function)|chi.squared?|weibull|rayleigh"
    r"|log.?normal|inverse gaussian",
    "unit": r"beta(?! function| prime|.binomial)",
    "count": r"poisson",
    "binary": r"bernoulli(?! trials)",
    "trials": r"binomial(?! coefficient)",
}
CONDITION_IN_WORDS = re.compile(
    r"\b(?:if|when(?:ever)?|provided|assuming|suppose|in the (?:special )?case)\b(?! \w+ed\b| we\b)"
    r"[^$]*$|\$ (?:is|are|be) (?:where|such|chosen|the (?:point|value|solution|root|mode|median))\b"
    r"|\b(?:equal(?! to| the)|the same(?! as\W*$| way| manner)"
    r"|balanced|symmetr\w+|orthogonal|cente?red)\b"
    r"|\b(?:with|and) (?:unit|zero) (?:mean|variance|rate|scale)\b|\bin (?:binary|base)\b"
    r"|\b(?:agree|coincide|idempotent|modulo|characteristic (?:two|\d)"
    r"|lies? on|plus or minus one|(?:is a|are) signs?|never both)\b"
)
# Words that restrict or tie together the symbols of the next display, even from another sentence.
RESTRICTING = re.compile(
    r"\b(?:plus or minus one|(?:zero|0) or (?:one|1)\b|after (?:cent|standardi)\w+|complementary"
    r"|success and failure|failure and success|portfolio|boolean|dummy (?:cod|regr)|modulo"
    r"|(?:labels?|outcomes?|responses?) (?:is|are) binary|rademacher|spins?\b|signed labels"
    r"|(?:treatment|group) indicator|stop.gradient|detach|semi.gradient|residuals[^.]* orthogonal"
    r"|(?:data|features|columns|predictors) (?:is|are) (?:cent(?:e?red)|standardi[sz]ed)"
    r"|composed with itself|(?:second|third) iterate|fibonacci"
    r"|(?:starts?|begins?) (?:from|at) (?:rest|the origin|zero)"
    r"|(?:only (?:the )?|over )(?:even|odd)\b|(?:even|odd) (?:terms|\$) only"
    r"|(?:have|has) been (?:cent(?:e?red)|standardi[sz]ed|normali[sz]ed))"
)
# Nouns that tie the entries of what they name.
TYING = re.compile(
    r"\$ (?:be|is|are|denotes?) (?:an?|the) (?:[a-z-]+ ){0,2}"
    r"(?:(?:transition|stochastic|covariance|correlation|rotation) matrix|residuals)\b"
)
# Words that join the last equation with another.
COMBINING = re.compile(
    r"\b(?:adding|subtracting|combining|summing|dividing)"
    r"(?: (?:up|them|these|both|(?:the )?(?:two )?equations|the (?:two|first|second)\b.*))?"
    r"(?:,? (?:we )?(?:gives?|yields?|get|obtain|find|have))?\W*$"
)
SEVERAL_EQUATIONS = re.compile(
    r"\b(?:system|equations|(?:partial|both) derivatives to zero)(?: (?:is|are))?[ :,]*$"
)
UNCONDITIONAL = re.compile(
    r"\b(?:(?:any|every|all|arbitrary|a general) (?:two |three |pair of )?"
    r"(?:(?:square |real )?matri(?:x|ces)|joint \w+|random variables?|variables|events)"
    r"|no assumptions|whether or not|regardless of"
    r"|(?:not necessarily|need not be) (?:symmetric|independent))\b"
    r"(?!.*\b(?:with|that|which|whose|satisfying|if|when|in|of|from)\b)"
)
LABELLING = re.compile(
    r"\b(?:labels?|class(?:es)?|spins?|signs?|cod\w+|targets?|responses?|binary)\b"
)
TOTALLING = re.compile(r"\b(?:(?:sums?|adds?)(?: up)? to|simplex|weights|proportions)\b")
DERIVED_LAW = re.compile(
    r"\b(?:posterior|(?:marginal|conditional|sampling) dis\w+|full cond"
    r"|their (?:sum|total|mean|average|difference|product|ratio|m[ai][xn]imum))(?!.*prior)"
)
SUMMARY = re.compile(
    r"\b(?:(?<!sample )(?:mean|variance|standard deviation)|expected value|cumulative)\b"
)
DIVERGING = re.compile(r"diverg|undefined|\b(?:not|neither)\b[^.]{0,60}(?:converge|exist)")
LEAVING_OUT = re.compile(
    r"\b(?:neglect|ignor(?!es)|drop(?!s? ?out)|(?<!which we )omit(?! the (?:proof|details))"
    r"|discard|absorb|(?<!add )(?<!adds )(?<!sum )up to)"
)
APPROXIMATING = re.compile(
    r"approx|asymptot|\blarge\b|leading order|\bto (?:first|second|third|lowest)[ -]order"
    rf"|lineari[sz]|linear part|{LEAVING_OUT.pattern}"
)


def last_cue(words: str) -> Cue | None:
    """Whether the last telling word announces a definition, as "let" does, or a consequence."""
    plain = {"definition": _MANNER.sub(lambda manner: " " * len(manner[0]), words)}
    found = [
        (match.end(), cue)
        for cue, cues in _CUES.items()
        for match in cues.finditer(plain.get(cue, words))
    ]
    return max(found)[1] if found else None


def support_named(sentence: str) -> str | None:
    """Where the one law lives whose density or mass a sentence announces, if it names one."""
    found = [kind for kind, laws in _SUPPORTS.items() if re.search(rf"\b(?:{laws})\b", sentence)]
    is_plain = _MASS.search(sentence) and not _ALTERED.search(sentence)
    return found[0] if len(found) == 1 and is_plain else None


def states_interval(words: str) -> bool:
    """Whether a few words, as in "so the interval is", only restate the display before."""
    return len(words) < 80 and bool(re.search(r"\b(?:interval|limits|ci) (?:is|are)\W*$", words))


def imposes(words: str) -> bool:
    """Whether the relation straight after these words is supposed, as after "such that"."""
    is_chosen = "such that" in words and _CHOSEN_SUCH_THAT.search(words)
    return bool(is_chosen or _IMPOSING.search(words[-120:]))


def opens_case(words: str) -> bool:
    """Whether the words turn to a case. "The estimate for" only names what is sought."""
    return bool(CASE.search(_SOUGHT.sub("", words)))


def supposes(sentence: str) -> bool:
    """Whether a condition that follows these words holds from there on, not just in one case."""
    last = max((cue.end() for cue in _SUPPOSITION.finditer(sentence)), default=None)
    return last is not None and not _CONDITIONAL.search(sentence, last)


def concludes(words: str) -> bool:
    """Whether these words lead up to a theorem's conclusion rather than to its setting."""
    last = re.findall(r"\b(?:then|let|assume|suppose|given an?|consider|where|defined?)\b", words)
    return last[-1] == "then" if last else not re.match(r"[ ,.]*(?:and|with|be|such|for)\b", words)


def kind_of(before: str, after: str) -> str | None:
    """The kind of number that the words call a symbol standing between them."""
    for kind in _KINDS:
        if _BEFORE[kind].search(before[-80:]) or _AFTER[kind].match(after):
            return kind
    return None


def restricts_in_words(before: str, after: str) -> bool:
    """Whether the words put a condition on the symbol between them that no kind expresses."""
    verb = rf"{_REST_OF_LIST} (?:(?:is|are|be|being) )?(?:(?:an?|not?|strictly|much) )*"
    return bool(
        re.match(rf"{verb}(?:{_COMPARED}|{_PARITY})\b(?! (?:if|though|when|for)\b)", after)
        or re.search(
            rf"\b(?:{_PARITY}(?: integers?| numbers?)?|{_COMPARED}(?: than)?) $", before[-40:]
        )
    )


def calls_other_mean(before: str, after: str) -> bool:
    """Whether the words call the symbol between them a mean other than the plain one."""
    return bool(
        re.search(rf"{_OTHER_MEAN},? $", before[-40:])
        or re.match(
            rf" (?:is|be|denotes?|for|as) (?:the|an?|their) (?:[a-z]+-)?{_OTHER_MEAN}", after
        )
    )


def calls_array(before: str, after: str) -> bool:
    """Whether the words call the symbol between them a matrix or a vector."""
    return bool(_ARRAY_BEFORE.search(before[-80:]) or _ARRAY_AFTER.match(after))


def introduces(sentence: str, after: str) -> bool:
    """Whether the formula between these words is the Y of "now let Y be"."""
    return bool(
        re.search(r"\b[Ll]et $", sentence) and re.match(r" (?:now )?(?:be|denote)\b", after)
    )
