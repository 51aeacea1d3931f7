"""Thompson sampling: play each action with the posterior probability that it is the best.

The weights of action ``a`` have the mean ``means[a]`` and the covariance ``roots[a] @ roots[a].T``.
Updating the root, by Potter's formula, keeps rounding from making a variance negative. The last
weight is the intercept, so a context ``x`` is one shorter.
"""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound._support.compiled import compiled
from lifebound.exploration import finite_class as finite
from lifebound.exploration.bandits.protocol import FeatureBandit

_MOST_ENTRIES = 10**8


class LinearThompson(FeatureBandit):
    r"""Thompson sampling with a Gaussian linear model of each action's reward.

    Action :math:`a` is taken to pay :math:`w_a \cdot (x, 1)` plus Gaussian noise. In each round the
    learner draws weights from their posterior, and plays the action that they favour.

    Parameters
    ----------
    features, actions
        The number :math:`d` of features, and the number :math:`K` of actions. A round takes time
        and memory of order :math:`Kd^2`, which may be at most :math:`10^8`.
    noise
        The standard deviation of the noise. A larger one explores for longer.
    scale
        The prior standard deviation of each weight.
    prior_mean
        The prior mean of the weights: a row for each action, with the intercept last. Zero by
        default. To learn it from past tasks, average the :attr:`weights` that they ended with.

    Notes
    -----
    The defaults suit features in :math:`[0, 1]`. Rewards are seldom truly linear and Gaussian, so
    this learner comes with no guarantee here.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> learner = LinearThompson(features=1, actions=2)
    >>> for x in rng.integers(2, size=200):
    ...     learner.update(learner.choose([x], rng) == x)
    >>> learner.choose([1], rng)
    1
    """

    def __init__(
        self,
        features: int,
        actions: int,
        *,
        noise: float = 0.1,
        scale: float = 0.3,
        prior_mean: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, actions)
        if self.actions * self.features**2 > _MOST_ENTRIES:
            raise ValueError(
                f"{self.actions} actions and {self.features} features are too many: "
                f"actions * features**2 may be at most {_MOST_ENTRIES:.0e}"
            )
        self._noise = valid.positive("noise", noise)
        shape = self.actions, self.features + 1
        self._roots = np.tile(valid.positive("scale", scale) * np.eye(shape[1]), (shape[0], 1, 1))
        self._means = np.zeros(shape)
        if prior_mean is not None:
            self._means = finite.numbers("prior_mean", prior_mean).copy()
        if self._means.shape != shape:
            raise ValueError(
                f"prior_mean must have a row for each action, with a weight for each feature and "
                f"an intercept: shape {shape}, got {self._means.shape}"
            )

    @property
    def weights(self) -> Floats:
        """The posterior mean of the weights: a row for each action, with the intercept last."""
        return self._means.copy()

    def _choose(self, x: Floats, rng: Generator) -> int:
        return _draw_action(self._means, self._roots, x, rng.standard_normal(self.actions))

    def _update(self, x: Floats, action: int, reward: float) -> None:
        _learn(self._means[action], self._roots[action], x, reward, self._noise)

    def _run(self, contexts: Floats, rewards: Floats, rng: Generator) -> Ints:
        stream = np.ascontiguousarray(contexts), np.ascontiguousarray(rewards)
        normals = rng.standard_normal(rewards.shape)
        played = _play(self._means, self._roots, self._noise, *stream, normals)
        self.rounds += played.size
        return played


@compiled
def _forecast(mean: Floats, root: Floats, x: Floats, spread: Floats) -> tuple[float, float]:
    """Return the mean and variance of the expected reward, and set ``spread`` to ``root.T @ x``."""
    centre, variance = mean[x.size], 0.0
    for j in range(spread.size):
        spread[j] = root[x.size, j]
    for i in range(x.size):
        value = x[i]
        if value:
            centre += value * mean[i]
            for j in range(spread.size):
                spread[j] += value * root[i, j]
    for j in range(spread.size):
        variance += spread[j] ** 2
    return centre, variance


@compiled
def _draw_action(means: Floats, roots: Floats, x: Floats, normals: Floats) -> int:
    """Drawn weights act only through their product with ``x``, so draw that one number."""
    spread = np.empty(x.size + 1)
    best, highest = 0, -math.inf
    for action in range(normals.size):
        centre, variance = _forecast(means[action], roots[action], x, spread)
        drawn = centre + math.sqrt(variance) * normals[action]
        if drawn > highest:
            best, highest = action, drawn
    return best


@compiled
def _learn(mean: Floats, root: Floats, x: Floats, reward: float, noise: float) -> None:
    """Condition one action's weights on a reward, in place."""
    spread = np.empty(x.size + 1)
    centre, variance = _forecast(mean, root, x, spread)
    total = variance + noise**2
    shrink = 1 / (total + noise * math.sqrt(total))
    covariances = root @ spread
    for i in range(mean.size):
        mean[i] += covariances[i] * (reward - centre) / total
        step = shrink * covariances[i]
        for j in range(mean.size):
            root[i, j] -= step * spread[j]


@compiled
def _play(
    means: Floats, roots: Floats, noise: float, contexts: Floats, rewards: Floats, normals: Floats
) -> Ints:
    played = np.empty(len(contexts), np.int64)
    for t in range(played.size):
        played[t] = action = _draw_action(means, roots, contexts[t], normals[t])
        _learn(means[action], roots[action], contexts[t], rewards[t, action], noise)
    return played
