"""An upper limit on a weighted mean loss, by betting. The chapter few_shot proves it.

To test "the mean is at least mu", bet on each independent unit that its loss is below mu. If the
claim is true no such bet gains on average, so the capital reaches 1/delta with probability at
most delta. The limit is the mu at which it does. Steady losses let large bets win, which is how
the limit adapts to the variance. The bets depend on the links and on mu, never on the losses.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from lifebound._support.arrays import Floats

# Each bettor guesses the losses' spread, as a share of the most that a mean of mu allows, stakes
# at most a share of its capital on one unit, and starts with a share of the whole capital.
# The first suits losses of 0 or 1; it must survive a 1, so it never stakes everything.
BETTORS = (
    (1.0, 0.85, 0.30),
    (1 / 2, 0.95, 0.25),
    (1 / 4, 0.99, 0.20),
    (1 / 8, 0.99, 0.15),
    (1 / 16, 0.99, 0.10),
)
_PRECISION = 1e-12


@dataclass(frozen=True, eq=False)
class Units:
    """What is bet on. A unit's share of the mean is its ``size`` times its ``power``.

    A unit is an independent group, with power 1, or one task of a group that has a cover of
    weight w, with power 1/w (Hölder's inequality).
    """

    size: Floats
    power: Floats

    @property
    def worth(self) -> float:
        """The number of equal, independent tasks that would give a mean as precise."""
        return float(1 / (self.power @ self.size**2))


def upper_limit(losses: Floats, units: Units, confidence: float) -> float:
    """Bound the mean of one loss in [0, 1] a unit. ``confidence`` is log(1/delta)."""
    mean = float(losses @ (units.size * units.power))
    base_rate = math.sqrt(2 * confidence * units.worth)
    pace = _pacing_size(units, confidence)

    def surplus(mu: float) -> float:
        return _log_capital(mu, losses, units, base_rate, pace) - confidence

    # The capital is at most 1 at the measured mean, and grows with mu.
    low, step, top = max(mean, _PRECISION), math.sqrt(confidence / units.worth), 1 - _PRECISION
    if low >= top:
        return 1.0
    while surplus(high := min(low + step, top)) < 0:
        if high == top:
            return 1.0
        low, step = high, 2 * step
    if surplus(low) >= 0:  # Only a delta that is almost 1 comes here.
        return low
    return min(1.0, float(brentq(surplus, low, high, xtol=_PRECISION)) + 2 * _PRECISION)


def _log_capital(mu: float, losses: Floats, units: Units, base_rate: float, pace: float) -> float:
    returns = (mu - losses) / (1 - mu)
    capitals = []
    for spread, most, share in BETTORS:
        exposure = min(base_rate / spread * math.sqrt((1 - mu) / mu), most / pace)
        wanted = exposure * units.size
        stakes = np.minimum(wanted, most)
        # What a unit is too large to stake is counted as lost, as if its loss were 1.
        gains = np.log1p(stakes * returns) - (wanted - stakes)
        capitals.append(math.log(share) + units.power @ gains)
    return float(np.logaddexp.reduce(capitals))


def _pacing_size(units: Units, confidence: float) -> float:
    """The size of unit on which a bettor may just stake its most.

    Pacing by the very largest would let one huge group keep every bet small. Writing off part of
    the largest few costs less, as long as their powers add up to no more than log(1/delta).
    """
    order = np.argsort(-units.size)
    beyond = np.searchsorted(np.cumsum(units.power[order]), confidence, side="right")
    return float(units.size[order[min(int(beyond), len(order) - 1)]])
