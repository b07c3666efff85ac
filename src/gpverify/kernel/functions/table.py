"""The record of every operator, by its name."""

from gpverify.kernel.functions import elementary, gamma, special, trigonometric

FUNCTIONS = elementary.RECORDS | gamma.RECORDS | special.RECORDS | trigonometric.RECORDS
