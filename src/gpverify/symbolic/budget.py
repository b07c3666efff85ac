"""A limit on SymPy's work that does not depend on the clock: the number of Python calls."""

import sys
from collections.abc import Callable
from functools import cache
from inspect import CO_GENERATOR
from traceback import walk_stack
from types import FrameType
from typing import TypeVar

import sympy as sp

T = TypeVar("T")
_GRACE = 50_000  # more calls, when the budget ends inside an import


class GaveUp(Exception):
    """SymPy used up its budget, or failed. The message says which."""


class _Spent(BaseException):
    """Not an `Exception`, so that SymPy's own handlers let it through."""


@cache
def load_integral_tables() -> None:
    """SymPy fills these at its first integral, which no budget should pay for or cut short."""
    x = sp.Dummy(positive=True)
    sp.integrate(sp.exp(-x), (x, 0, sp.oo), meijerg=True)


def within(calls: int, work: Callable[[], T]) -> T:
    """The result of `work`, unless it takes more calls than this or raises."""
    left = calls

    def count(frame: FrameType, *_: object) -> None:
        nonlocal left
        left -= 1
        # A generator may be running only to be closed, and what it raises then is ignored.
        if left < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            # SymPy imports parts of itself late, and a module must not be left half run.
            if not any(f.f_code.co_name == "_find_and_load" for f, _ in walk_stack(frame)):
                raise _Spent
            left = _GRACE

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        return work()
    except _Spent:
        raise GaveUp("it used up its budget") from None
    except Exception as error:  # SymPy raises errors of many kinds on input that it cannot handle
        raise GaveUp(f"it raised {type(error).__name__}") from error
    finally:
        sys.settrace(earlier)
