"""What commands and words mean, as tables. Synonyms are mapped to one spelling."""

from gpverify.syntax.names import SIGNS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _synonyms(groups: dict[str, str]) -> dict[str, str]:
    return {other: chosen for chosen, others in groups.items() for other in others.split()}


ROW, GAP = r"\\", r"\quad"
REPEATING = "‾"  # stands for the digits that repeat in `0.\overline{3}`, which are its note
PRESCRIPT = "{}^"  # a script before its letter, as in `{}^nC_k`
LAYOUT = (ROW, GAP, "&")
SPELLINGS = {f"\\{command}": char for command, char in SIGNS.items()} | _synonyms(
    {
        "≤": r"\le \leqslant \leqq ⩽ ≦ <=",
        "≥": r"\ge \geqslant \geqq ⩾ ≧ >=",
        "<": r"\lt &lt;",
        ">": r"\gt &gt;",
        "&": "&amp;",
        "≠": r"\ne",
        "≈": r"\simeq \cong \doteq \approxeq ≃ ≅",
        "≍": r"\asymp",
        "≲": r"\lesssim",
        "≳": r"\gtrsim",
        ":=": r"\coloneqq \coloneq \triangleq \defeq ≔ ≜ ≝",
        "=:": r"\eqqcolon ≕",
        "~": r"\thicksim ∼",
        "∝": r"\varpropto",
        "⊂": r"\ni \subseteq \supset \supseteq \subsetneq ⊆ ⊃ ⊇",
        "⊥": r"\bot \indep",
        "→": r"\rightarrow \longrightarrow \rarr ⟶",
        "←": r"\leftarrow \longleftarrow \gets",
        "↦": r"\mapsto \longmapsto \rightsquigarrow \leadsto",
        "$": r"\$ \textdollar \mathdollar",
        "£": r"\pounds \textsterling \mathsterling",
        "€": r"\euro \texteuro",
        "¥": r"\yen \textyen",
        "↓": r"\downarrow \searrow",
        "↑": r"\uparrow \nearrow",
        "⇒": r"\implies \Longrightarrow \therefore \Leftarrow \impliedby ⟹ ∴",
        "⇔": r"\iff \Longleftrightarrow \leftrightarrow ⟺",
        "…": r"\dots \cdots \dotsb \dotsc \dotsm \dotso ⋯ ...",
        "·": r"\cdotp \centerdot ⋅ ∙",
        "*": r"\ast \star ∗ ⋆",
        "/": r"\div \slash ÷ ⁄ ∕",
        "-": "− – ‐ ‑",
        "'": r"\prime ′ ’",
        "|": r"\vert \lvert \rvert",
        "∣": r"\mid",
        "‖": r"\| \lVert \rVert \parallel ∥",
        ":": r"\colon",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "∖": r"\backslash \smallsetminus",
        "∪": r"\bigcup",
        "∩": r"\bigcap",
        "∅": r"\varnothing",
        "∧": r"\wedge",
        "∨": r"\vee",
        "¬": r"\lnot",
        "⊤": r"\intercal",
        "%": r"\%",
        "Δ": "∆",
        "μ": "µ",
        "Γ": r"\varGamma",
        "Φ": r"\varPhi",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\sqrt": "√",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\bar": r"\overline \widebar",
        r"\mathbb": r"\mathbbm \mathds \Bbb",
        r"\mathbf": r"\boldsymbol \bm \pmb \bold",
        r"\mathcal": r"\mathscr",
        r"\mathrm": r"\operatorname \mathit \mathsf \mathtt \mathop \mathrel \mathbin \mathord",
        r"\text": r"\textrm \textit \textbf \textsf \texttt "
        r"\textnormal \textup \mbox \hbox \emph \textsc \fbox",
        r"\overset": r"\stackrel \underset",
        r"\underbrace": r"\overbrace \underbracket \overbracket",
        r"\intertext": r"\shortintertext",
        ROW: r"\cr \newline",
    }
)
# Spacing and these three lists are all that a formula may hold without a bearing on its meaning.
IGNORED = _words(
    r"\/ \nobreak \allowbreak \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits "
    r"\nolimits \nonumber \notag \qed \qedhere \square \blacksquare \Box \checkmark \mathstrut "
    r"\strut \hline \middle \displaybreak \tiny \scriptsize \footnotesize \small \normalsize "
    r"\large \Large \LARGE \huge \Huge \rm \it \relax \bigm \Bigm \big \Big \bigg \Bigg \biggm "
    r"\Biggm \MoveEqLeft"
)
IGNORED_WITH_ARGUMENT = _words(
    r"\label \tag \index \hphantom \vphantom \phantom \vspace \color \textcolor \require \class "
    r"\cssId \cancelto \noalign \cline"
)
TRANSPARENT = _words(
    r"\boxed \bbox \smash \cancel \bcancel \xcancel \mathclap \mathllap \mathrlap \ensuremath "
    r"\lefteqn \shoveleft \shoveright"
)
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
FONT_SWITCHES |= dict.fromkeys([r"\rm", r"\tt", r"\sf"], r"\mathrm")
# Each is one name, unless the page also uses all of its letters by themselves.
ABBREVIATIONS = _words("SE SD BF SS MS RR OR HR df dof se")
MODULO = _words("mod bmod")
UNITS = _words(
    "mm cm m km ft in mi mg g kg lb lbs oz ml mL L s sec ms h hr hrs yr yrs mph Hz kHz ppm ppb "
    "bit bits nat nats byte bytes dB USD EUR GBP hour day week month year"
)
SUITS = _words(r"\clubsuit \diamondsuit \heartsuit \spadesuit \varheart \vardiamond ♣ ♦ ♥ ♠")
CURRENCIES = _words("$ £ € ¥")
OPENING_SIZES = _words(r"\left \bigl \Bigl \biggl \Biggl \mleft")
CLOSING_SIZES = _words(r"\right \bigr \Bigr \biggr \Biggr \mright")
OPENERS = {"(": ")]", "[": ")]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "|": "|"}

COMPARISONS = {"=": "=", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
RELATIONS = frozenset(COMPARISONS) | _words("∝ ≈ ~ := =: ≡ ∈ ∉ ⊂ → ← ↦ ≪ ≫ ⊥ ≍ ≲ ≳")
# What `\not` makes of each sign. One that is only struck through is never checked.
NEGATIONS = {sign: sign + "\u0338" for sign in RELATIONS}
NEGATIONS |= {"=": "≠", "∈": "∉", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}
RELATIONS |= set(NEGATIONS.values())
TIMES = _words("· × *")
ARITHMETIC = TIMES | _words("+ - / ± ∓")

# Names of functions, with the operator that each stands for.
FUNCTIONS = {name: name for name in _words("exp sin cos tan sinh cosh tanh erf erfc sqrt abs")}
FUNCTIONS |= {name: name for name in _words("min max floor ceil digamma erfinv")} | _synonyms(
    {
        "log": "log ln lg",
        "asin": "arcsin asin",
        "acos": "arccos acos",
        "atan": "arctan atan",
        "atanh": "artanh arctanh atanh",
        "sign": "sgn sign",
    }
)
# These are often written without brackets, so none of them reaches over another.
PREFIX_FUNCTIONS = _words("log ln lg sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan")
DERIVED_FUNCTIONS = _words("cot sec csc coth sech logit expit sigmoid logistic probit softplus")
MOMENTS = _words("Var var Cov cov Corr corr Cor Skew Kurt Bias MSE SD sd 𝔼 𝕍")
MATRIX_WORDS = _words("tr Tr trace det diag vec rank rk adj dim")
OPERATOR_WORDS = _words("Pr lim limsup liminf sup inf arg argmax argmin gcd mod bmod")
WORDS = frozenset(FUNCTIONS) | DERIVED_FUNCTIONS | MOMENTS | MATRIX_WORDS | OPERATOR_WORDS
CONNECTIVES = _words("and or for if where with when otherwise else const")
MATRIX_ENVIRONMENTS = _words("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix")
