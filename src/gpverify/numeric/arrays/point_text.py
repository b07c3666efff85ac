"""Matrices as text, such as `[1 2; 3 4]`, for witnesses and for `--at`."""

from fractions import Fraction

from flint import fmpq

from gpverify.errors import GpverifyError
from gpverify.numeric.arithmetic.reals import Real, ball, known_sign, to_fmpq
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.numeric.arrays.points import Point
from gpverify.numeric.sampling.unknowns import Key, label_of

_SHOWN_BITS, _LONGEST = 40, 20_000


def text(value: Matrix, is_array: bool = True, exactly: bool = False) -> str:
    rows = [" ".join(_number(x, exactly) for x in row) for row in value.tolist()]
    return f"[{'; '.join(rows)}]" if is_array else rows[0]


def _number(x: Real, exactly: bool) -> str:
    if type(x) is fmpq and (exactly or x.height_bits() <= _SHOWN_BITS):
        return str(x)
    return str(ball(x).mid().str(8, radius=False)) if known_sign(x) else "0.0"


def written(point: Point) -> dict[str, str]:
    """Dimensions, then numbers, then arrays. A random array has one value for each outcome."""
    arrays = {(x.name, len(x.indices)) for x in point.plan.arrays}

    def is_array(key: Key) -> bool:
        return (key[0], len(key[1])) in arrays

    keys = sorted(
        point.values, key=lambda key: (key[0] not in point.plan.sizes, is_array(key), key)
    )
    found = {label_of(key): text(point.values[key], is_array(key), exactly=True) for key in keys}
    for weights, columns in point.laws:
        for name, values in columns.items():
            found[name] = " or ".join(text(value, exactly=True) for value in values)
        found[f"the chances for {' and '.join(columns)}"] = " : ".join(map(str, weights))
    return found


def read(name: str, typed: str) -> Matrix:
    inside = typed.strip().removeprefix("[").removesuffix("]")
    try:
        if len(inside) > _LONGEST or "e" in inside.lower():
            raise ValueError
        rows = [[*map(Fraction, row.replace(",", " ").split())] for row in inside.split(";")]
        if (
            len({len(row) for row in rows}) > 1
            or not 0 < len(rows) * len(rows[0]) <= m.MOST_ENTRIES
        ):
            raise ValueError
    except (ValueError, ZeroDivisionError):
        message = f"cannot read the value of {name}: write it like 3/7 or [1 2; 3 4]"
        raise GpverifyError(message) from None
    return m.of(len(rows), len(rows[0]), [to_fmpq(x) for row in rows for x in row])
