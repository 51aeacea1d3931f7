"""Print a bound so that the sentence stays true: rounded outwards."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext

DIRECTIONS = {"up": ROUND_CEILING, "down": ROUND_FLOOR}


def at_most(value: float, *, percent: bool = False) -> str:
    """Show an upper bound, rounded up: to four digits, or to three as a percentage.

    >>> at_most(0.20001), at_most(1234.5), at_most(0.000012341), at_most(0.20001, percent=True)
    ('0.2001', '1235', '0.00001235', '20.1%')
    """
    return _rounded(value, ROUND_CEILING, percent)


def at_least(value: float, *, percent: bool = False) -> str:
    """Show a lower bound, rounded down.

    >>> at_least(0.20099, percent=True), at_least(-0.012341), at_least(0.5), at_least(0)
    ('20.0%', '-0.01235', '0.5000', '0')
    """
    return _rounded(value, ROUND_FLOOR, percent)


def outwards(value: float, spec: str, direction: str) -> str:
    """Format a bound by ``spec``, rounded ``"up"`` or ``"down"``.

    >>> outwards(0.0721, ".3f", "up"), outwards(-0.0051, ".1%", "down"), outwards(0.3, ".2f", "up")
    ('0.073', '-0.6%', '0.30')
    """
    with localcontext(rounding=DIRECTIONS[direction]):
        return format(Decimal(repr(float(value))) if math.isfinite(value) else value, spec)


def about(value: float) -> str:
    """Show a measurement, which promises nothing, to the nearest four digits.

    >>> about(0.24), about(0.000012346)
    ('0.2400', '0.00001235')
    """
    return _rounded(value, None, percent=False)


def _rounded(value: float, rounding: str | None, percent: bool) -> str:
    sign, digits = ("%", 3) if percent else ("", 4)
    if value == 0 or not math.isfinite(value):
        return f"{abs(value) if value == 0 else value:g}{sign}"
    number = Context(digits, rounding).plus(Decimal(repr(float(value))).scaleb(2 * percent))
    if not -9 < number.adjusted() < 12:
        return f"{number:e}{sign}"
    return f"{number:.{max(0, digits - 1 - number.adjusted())}f}{sign}"
