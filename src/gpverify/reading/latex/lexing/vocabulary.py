"""What commands and words mean, as tables. Synonyms are mapped to one spelling."""

from gpverify.syntax.names import SIGNS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _synonyms(groups: dict[str, str]) -> dict[str, str]:
    return {other: chosen for chosen, others in groups.items() for other in others.split()}


ROW, GAP = r"\\", r"\quad"
LAYOUT = (ROW, GAP, "&")
SPELLINGS = {f"\\{command}": char for command, char in SIGNS.items()} | _synonyms(
    {
        "≤": r"\le \leqslant \leqq ⩽ ≦ <=",
        "≥": r"\ge \geqslant \geqq ⩾ ≧ >=",
        "<": r"\lt &lt;",
        ">": r"\gt &gt;",
        "&": "&amp;",
        "≠": r"\ne",
        "≈": r"\simeq \cong \doteq \approxeq \asymp \lesssim \gtrsim ≃ ≅",
        ":=": r"\coloneqq \coloneq \triangleq \defeq ≔ ≜ ≝",
        "=:": r"\eqqcolon ≕",
        "~": r"\thicksim ∼",
        "∝": r"\varpropto",
        "⊂": r"\subseteq \supset \supseteq \subsetneq ⊆ ⊃ ⊇",
        "⊥": r"\bot \indep",
        "→": r"\rightarrow \longrightarrow \mapsto \leftarrow \gets \rightsquigarrow ⟶ ↦",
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
        r"\text": r"\textrm \textit \textbf \textsf \texttt \textnormal \textup \mbox \hbox \emph",
        r"\overset": r"\stackrel \underset",
        r"\underbrace": r"\overbrace",
        r"\intertext": r"\shortintertext",
        ROW: r"\cr \newline",
        GAP: r"\qquad \hfill",
    }
)
IGNORED = _words(
    r"\, \; \: \! \> \/ ~ \space \enspace \thinspace \medspace \thickspace \negthinspace \nobreak "
    r"\allowbreak \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits "
    r"\nonumber \notag \qed \qedhere \square \blacksquare \Box \mathstrut \strut \hline \middle "
    r"\displaybreak \small \large \Large \footnotesize \normalsize \rm \it \relax \bigm \Bigm "
    r"\big \Big \bigg \Bigg \biggm \Biggm"
)
IGNORED_WITH_ARGUMENT = _words(
    r"\label \tag \hphantom \vphantom \phantom \hspace \vspace \mspace \color \textcolor"
)
FONT_SWITCHES = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
TRANSPARENT = _words(r"\boxed \smash \cancel \bcancel \mathclap \ensuremath \lefteqn \shoveleft")
OPENING_SIZES = _words(r"\left \bigl \Bigl \biggl \Biggl \mleft")
CLOSING_SIZES = _words(r"\right \bigr \Bigr \biggr \Biggr \mright")
OPENERS = {"(": ")]", "[": ")]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "|": "|"}

COMPARISONS = {"=": "=", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
RELATIONS = frozenset(COMPARISONS) | _words("∝ ≈ ~ := =: ≡ ∈ ∉ ⊂ → ≪ ≫ ⊥")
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
OPERATOR_WORDS = _words("Pr lim limsup liminf sup inf arg gcd mod bmod")
WORDS = frozenset(FUNCTIONS) | DERIVED_FUNCTIONS | MOMENTS | MATRIX_WORDS | OPERATOR_WORDS
CONNECTIVES = _words("and or for if where with when otherwise else const")
MATRIX_ENVIRONMENTS = _words("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix")
