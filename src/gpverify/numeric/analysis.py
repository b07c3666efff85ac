"""Integrals, long sums, limits and derivatives."""

from gpverify.numeric.frames import Frame
from gpverify.numeric.reals import Real, Unknown
from gpverify.syntax.terms import Binder


def value(term: Binder, frame: Frame) -> Real:
    raise Unknown("not evaluated")
