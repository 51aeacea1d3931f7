r"""EXP4 and EXP4.P: exponential weights over policies, from bandit feedback.

Both keep a posterior :math:`Q(h) \propto P(h) e^{s(h)}`. They follow a policy drawn from it, mixed
with enough uniform play to give each action a probability :math:`p(a)` of at least ``floor``. After
playing :math:`a_t` for a reward :math:`r`, a policy that recommended :math:`a` adds to its score

.. math:: \eta \, \frac{(r - b)\,1[a = a_t] + \beta}{p(a)},

with learning rate :math:`\eta`, baseline :math:`b` and bonus :math:`\beta`. Tests hold
the compiled kernels, at the end of this file, to the round-by-round learners.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound._support.compiled import compiled
from lifebound.exploration.bandits.protocol import Advice, BanditLearner, Stream, draw

# Above any useful rate, and low enough that one step cannot take every weight out of range.
MAX_RATE = 100.0
# EXP4 is chaotic: a weight that is a little too low draws a larger estimated loss, and so falls
# further. Rounding each estimate to this grid keeps the last bit of an exponential, which differs
# between processors, from growing until it changes the actions.
LOSS_GRID = 2.0**-16
# Between two refreshes, the logarithm of the total weight may move by this much.
_DRIFT = 200.0
# A weight this far below the largest counts as zero until the next refresh; it would otherwise
# become a subnormal number, which is slow.
_NEGLIGIBLE = -600.0


class Tuning(NamedTuple):
    """The constants of the update, in a form that a kernel can read."""

    rate: float
    baseline: float
    floor: float = 0.0
    bonus: float = 0.0
    grid: float = 0.0

    @classmethod
    def exp4(cls, actions: int, horizon: int, complexity: float) -> "Tuning":
        """Return the rate that is best against a policy of this complexity."""
        horizon = valid.count("horizon", horizon)
        plays = actions * horizon
        rate = math.sqrt(2 * valid.positive("complexity", complexity) / plays)
        if rate > MAX_RATE:
            raise ValueError(
                f"a complexity of {complexity:g} with a horizon of {horizon} gives a learning "
                f"rate of {rate:.3g}; the limit is {MAX_RATE:g}"
            )
        return cls(rate, baseline=1.0, grid=LOSS_GRID)

    @classmethod
    def exp4p(cls, actions: int, horizon: int, complexity: float, delta: float) -> "Tuning":
        """Return the constants of EXP4.P, if the horizon is long enough for its proof."""
        horizon = valid.count("horizon", horizon)
        plays = actions * horizon
        complexity = valid.positive("complexity", complexity)
        nats = complexity - math.log(valid.share("delta", delta))
        shortest = max(actions * complexity, nats / actions)
        if horizon < shortest:
            raise ValueError(
                f"a horizon of {horizon} is too short for EXP4.P, which needs T >= K C and "
                f"K T >= C + log(1/delta): with K = {actions} actions, complexity "
                f"C = {complexity:.4g} and delta = {delta:g}, "
                f"at least {np.ceil(shortest):.0f} rounds"
            )
        floor = math.sqrt(complexity / plays)
        return cls(floor / 2, baseline=0.0, floor=floor, bonus=math.sqrt(nats / plays))


class ExponentialWeights(BanditLearner):
    """The update that EXP4 and EXP4.P share."""

    tuning: Tuning

    def __init__(self, policies: int, actions: int, prior: ArrayLike | None) -> None:
        super().__init__(policies, actions, prior)
        self._log_weights = -self._complexities
        self._law = np.empty(0)

    @property
    def posterior(self) -> Floats:
        """The present distribution over the policies."""
        weights: Floats = np.exp(self._log_weights - self._log_weights.max())
        return weights / float(weights.sum())

    def _tuned_for(self, complexity: float | None) -> float:
        # A class of one policy has complexity zero, which would make the rate zero too.
        return max(self._worst_complexity, math.log(2)) if complexity is None else complexity

    def _probabilities(self, advice: Advice) -> Floats:
        floor = self.tuning.floor
        return (1 - self.actions * floor) * advice.mixed(self.posterior) + floor

    def _choose(self, advice: Advice, uniform: float) -> int:
        self._law = self._probabilities(advice)
        return draw(self._law, uniform)

    def _update(self, advice: Advice, action: int, reward: float) -> None:
        rate, baseline, _, bonus, grid = self.tuning
        gains = bonus / self._law if bonus else np.zeros(self.actions)
        estimate = (reward - baseline) / self._law[action]
        gains[action] += np.rint(estimate / grid) * grid if grid else estimate
        self._log_weights += advice.credited(rate * gains)

    def _run(self, advice_by_context: Ints, stream: Stream, uniforms: Floats) -> Ints:
        return _play_listed(advice_by_context, self._log_weights, self.tuning, *stream, uniforms)


class EXP4(ExponentialWeights):
    r"""EXP4 with a prior: exponential weights on estimated losses, with no forced exploration.

    Parameters
    ----------
    policies, actions
        The number of policies, and the number :math:`K` of actions.
    horizon
        The number of rounds :math:`T` to tune for. The learner may be run for more or fewer.
    prior
        A distribution :math:`P` over the policies, chosen before the data. Uniform by default.
    complexity
        The value :math:`C` of :math:`\log(1/P(h))` to tune for: the learning rate is
        :math:`\eta = \sqrt{2C/(KT)}`. By default, that of the least likely policy.

    Notes
    -----
    On any sequence of rounds that is fixed in advance, the *expected* regret against a policy
    :math:`h` is at most :math:`\log(1/P(h))/\eta + \eta K T/2`. Against a distribution
    :math:`Q`, the logarithm becomes :math:`\mathrm{KL}(Q\|P)`. A single run may do much worse:
    :class:`EXP4P` bounds that too.

    Estimated losses are rounded to multiples of :math:`2^{-16}`, so that a seeded run repeats on
    another processor. :meth:`regret_bound` includes the cost, :math:`2^{-16}(1 + \eta)` a round.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> learner = EXP4(policies=3, actions=2, horizon=500, prior=[0.4, 0.4, 0.2])
    >>> for x in rng.integers(2, size=500):
    ...     action = learner.choose([0, 1, x], rng)  # Always 0, always 1, or copy the context.
    ...     learner.update(float(action == x))
    >>> learner.posterior.round(2)
    array([0., 0., 1.])
    """

    def __init__(
        self,
        policies: int,
        actions: int,
        horizon: int,
        *,
        prior: ArrayLike | None = None,
        complexity: float | None = None,
    ) -> None:
        super().__init__(policies, actions, prior)
        self.tuning = Tuning.exp4(self.actions, horizon, self._tuned_for(complexity))

    def _regret_bound(self, rounds: int, complexity: float) -> float:
        rate = self.tuning.rate
        return complexity / rate + rounds * (rate * self.actions / 2 + (1 + rate) * LOSS_GRID)


class EXP4P(ExponentialWeights):
    r"""EXP4.P: exponential weights on upper confidence bounds for the policies' rewards.

    Parameters
    ----------
    policies, actions
        The number of policies, and the number :math:`K` of actions.
    horizon
        The number of rounds :math:`T` to tune for. The learner may be run for more or fewer.
    prior
        A distribution :math:`P` over the policies, chosen before the data. Uniform by default.
    complexity
        The value :math:`C` of :math:`\log(1/P(h))` to tune for: each action has probability at
        least :math:`\sqrt{C/(KT)}`. By default, that of the least likely policy.
    delta
        The probability with which the guarantee may fail.

    Raises
    ------
    ValueError
        Unless :math:`T \ge KC` and :math:`KT \ge C + \log(1/\delta)`.

    Notes
    -----
    On any stream, even one that reacts to the learner's past actions, the regret is at most
    :meth:`regret_bound` with probability :math:`1 - \delta`. For a uniform prior over :math:`N`
    policies that is of order :math:`\sqrt{KT\log(N/\delta)}`. The regret compares rewards on the
    stream as it turned out, not as it would have been under another policy.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> table = [[0, 0], [1, 1], [0, 1]]  # Three policies, two contexts.
    >>> contexts = rng.integers(2, size=10_000)
    >>> learner = EXP4P(policies=3, actions=2, horizon=10_000)
    >>> played = learner.run(table, contexts, np.eye(2)[contexts], rng)
    >>> bool((played != contexts).sum() < learner.regret_bound(10_000) < 2000)
    True
    """

    def __init__(
        self,
        policies: int,
        actions: int,
        horizon: int,
        *,
        prior: ArrayLike | None = None,
        complexity: float | None = None,
        delta: float = 0.05,
    ) -> None:
        super().__init__(policies, actions, prior)
        self.tuning = Tuning.exp4p(self.actions, horizon, self._tuned_for(complexity), delta)
        self._tail = math.log(2 / float(delta))

    def _regret_bound(self, rounds: int, complexity: float) -> float:
        rate, _, floor, bonus, _ = self.tuning
        learning = complexity / rate + (complexity + self._tail) / bonus
        return learning + self.actions * rounds * (2.25 * floor + bonus + bonus**2) + self._tail


@compiled
def _play(mass: Floats, gains: Floats, tuning: Tuning, rewards: Floats, uniform: float) -> int:
    """Draw an action, given the weight behind each, and write each one's gain of log weight."""
    rate, baseline, floor, bonus, grid = tuning
    total = 0.0
    for a in range(mass.size):
        total += mass[a]
    share, action, below = (1 - mass.size * floor) / total, 0, 0.0
    for a in range(mass.size):
        chance = share * mass[a] + floor
        if chance > 0 and below <= uniform:
            action = a
        below += chance
        gains[a] = rate * bonus / chance if bonus else 0.0
    estimate = (rewards[action] - baseline) / (share * mass[action] + floor)
    gains[action] += rate * (np.rint(estimate / grid) * grid if grid else estimate)
    return action


@compiled
def _exponentiate(log_weights: Floats, weights: Floats) -> None:
    """Set the weights from their logarithms, scaled so that the largest is 1."""
    largest = -math.inf
    for h in range(weights.size):
        largest = max(largest, log_weights[h])
    for h in range(weights.size):
        relative = log_weights[h] - largest
        weights[h] = math.exp(relative) if relative > _NEGLIGIBLE else 0.0


@compiled
def _play_listed(
    advice: Ints,
    log_weights: Floats,
    tuning: Tuning,
    contexts: Ints,
    rewards: Floats,
    uniforms: Floats,
) -> Ints:
    """Play with ``advice[context, policy]``, and update ``log_weights`` in place.

    Policies that agree share a factor, so a round needs an exponential for each action rather than
    for each policy. The weights are refreshed from their logarithms before they can leave the range
    of floating point: a round moves the log of their total by at most ``max(1, rate)``.
    """
    rounds, actions = rewards.shape
    played, weights = np.empty(rounds, np.int64), np.empty(log_weights.size)
    mass, gains, factors = np.empty(actions), np.empty(actions), np.empty(actions)
    block = int(_DRIFT / max(1.0, tuning.rate))
    for start in range(0, rounds, block):
        _exponentiate(log_weights, weights)
        for t in range(start, min(start + block, rounds)):
            x = contexts[t]
            for a in range(actions):
                mass[a] = 0.0
            for h in range(weights.size):
                mass[np.uint64(advice[x, h])] += weights[h]  # Unsigned skips a test for wrapping.
            played[t] = _play(mass, gains, tuning, rewards[t], uniforms[t])
            if not tuning.bonus and not gains[played[t]]:
                continue  # EXP4 changes no weight after a full reward.
            for a in range(actions):
                factors[a] = math.exp(gains[a]) if gains[a] else 1.0
            for h in range(weights.size):
                advised = np.uint64(advice[x, h])
                weights[h] *= factors[advised]
                log_weights[h] += gains[advised]
    return played


@compiled
def play_tables(
    context_count: int,
    log_masses: Floats,
    tuning: Tuning,
    contexts: Ints,
    rewards: Floats,
    uniforms: Floats,
) -> Ints:
    """Play with the constant policies and all look-up tables.

    ``log_masses`` holds the log weight of each constant and then of all the tables together. Among
    the tables the posterior is a product over contexts, so it is enough to keep each factor.
    """
    rounds, actions = rewards.shape
    played, by_cell = np.empty(rounds, np.int64), np.zeros((context_count, actions))
    parts, factor = np.empty(actions + 1), np.empty(actions)
    mass, gains = np.empty(actions), np.empty(actions)
    log_totals = np.full(context_count, math.log(actions))
    laws = np.full((context_count, actions), 1 / actions)
    for t in range(rounds):
        x = contexts[t]
        _exponentiate(log_masses, parts)
        for a in range(actions):
            mass[a] = parts[a] + parts[actions] * laws[x, a]
        played[t] = _play(mass, gains, tuning, rewards[t], uniforms[t])
        total, largest = 0.0, -math.inf
        for a in range(actions):
            log_masses[a] += gains[a]
            by_cell[x, a] += gains[a]
            largest = max(largest, by_cell[x, a])
        _exponentiate(by_cell[x], factor)
        for a in range(actions):
            total += factor[a]
        for a in range(actions):
            laws[x, a] = factor[a] / total
        log_total = largest + math.log(total)
        log_masses[actions] += log_total - log_totals[x]
        log_totals[x] = log_total
    return played
