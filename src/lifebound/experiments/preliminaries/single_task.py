"""One small task with exact risks, and the quantities behind the single-task bounds."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binom

from lifebound import bounds
from lifebound._support import validation as valid
from lifebound._support.arrays import Bools, Floats, Ints
from lifebound.estimate import Estimate
from lifebound.verification.coins import Coins
from lifebound.verification.formula import Formula
from lifebound.verification.outcomes import require_small


@dataclass(frozen=True)
class ThresholdTask:
    """Inputs uniform on ``0..points-1``, labelled ``x >= boundary`` and flipped by ``noise``.

    Hypothesis ``t``, for ``t`` in ``0..points``, predicts ``x >= t``.
    """

    points: int = 40
    boundary: int = 24
    noise: float = 0.1

    @property
    def thresholds(self) -> Ints:
        return np.arange(self.points + 1)

    @property
    def risks(self) -> Floats:
        """The exact risk of each hypothesis."""
        disagreement = np.abs(self.thresholds - self.boundary) / self.points
        return np.asarray(self.noise + (1 - 2 * self.noise) * disagreement)

    def sample(self, m: int, rng: np.random.Generator) -> tuple[Ints, Bools]:
        m = valid.count("m", m)
        require_small(f"{m} rows", m * (self.points + 1))
        x = rng.integers(self.points, size=m)
        return x, (x >= self.boundary) ^ (rng.random(m) < self.noise)

    def training_errors(self, m: int, rng: np.random.Generator) -> Floats:
        """Draw ``m`` rows, and return the training error of each hypothesis."""
        x, y = self.sample(m, rng)
        return np.asarray(((x >= self.thresholds[:, None]) != y).mean(axis=1))

    def play(self, posterior: Floats, rounds: int, rng: np.random.Generator) -> Estimate:
        """Measure the error of the Gibbs predictor, which draws a hypothesis for each new row."""
        x, y = self.sample(rounds, rng)
        drawn = rng.choice(self.thresholds, size=rounds, p=posterior)
        return Estimate.of((x >= drawn) != y)


def coin_log_moment(bias: float, u: Floats) -> Floats:
    """Return ``log E exp(u (E X - X))`` for a coin ``X`` with this bias."""
    return np.asarray(u * bias + np.log1p(bias * np.expm1(-u)))


def kl_moment(m: int) -> float:
    """Return ``E exp(m kl(share of heads || p))`` in ``m`` tosses, the same for any 0 < p < 1.

    >>> round(kl_moment(2), 12)
    2.5
    """
    m = valid.count("m", m)
    heads = np.arange(m + 1)
    return float(binom.pmf(heads, m, heads / m).sum())


def sensitivity(m: int, delta: float, factors: Floats) -> tuple[Floats, Floats]:
    """Scale the constant of Theorem 1 by each factor, and check it on ``m`` fair coins.

    Returns the exact violation frequency, and the moment over its limit, both at ``delta``.
    """
    bound, world = Formula.of(bounds.single_task, m=m).linear(delta), Coins.copies(m)
    excess, constants = world.excess(bound), factors * bound.constant
    frequency = np.array([world.probability[excess > constant].sum() for constant in constants])
    return frequency, np.exp(world.log_moment(bound) - constants / bound.kl - np.log(delta))
