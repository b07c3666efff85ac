"""The special functions, under the names that facts and the kernel's records are written with."""

from gpverify.syntax.operators import OPERATORS

ψ, polygamma, sign = (OPERATORS[name] for name in ("digamma", "polygamma", "sign"))
lowergamma, uppergamma, betainc = (OPERATORS[n] for n in ("lowergamma", "uppergamma", "betainc"))
erf, erfc, erfinv = (OPERATORS[name] for name in ("erf", "erfc", "erfinv"))
besselk, zeta = OPERATORS["besselk"], OPERATORS["zeta"]
sin, cos, asin, atan = (OPERATORS[name] for name in ("sin", "cos", "asin", "atan"))
sinh, cosh, tanh = (OPERATORS[name] for name in ("sinh", "cosh", "tanh"))
