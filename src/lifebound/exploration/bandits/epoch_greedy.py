r"""Epoch-Greedy: explore at random in some rounds, and follow the best-looking policy in the rest.

An exploration round plays a uniform action :math:`a`, so :math:`K r\,1[h(x) = a]` is an unbiased
estimate of the value of every policy :math:`h`. After :math:`n` such rounds the mean of these is
within

.. math:: w_n(h) = K \sqrt{\frac{\log(1/P(h)) + \log(4n(n+1)/\delta)}{2n}}

of the value, for all :math:`h` and :math:`n` at once, with probability :math:`1 - \delta/2`.
Tests hold the compiled kernels, at the end of this file, to the round-by-round learners.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound._support.compiled import compiled
from lifebound.exploration.bandits.protocol import Advice, BanditLearner, Stream, draw

ScheduleName = Literal["bound", "fixed"]
# Where t**exponent is a whole number, its last bit must not decide whether round t explores.
ROUNDING = 1 + 1e-12
_BELOW_ONE = math.nextafter(1.0, 0.0)


class Schedule(NamedTuple):
    """A rule for exploring, in a form that a kernel can read."""

    fixed: bool
    scale: float
    exponent: float
    delta: float
    worst_complexity: float

    @classmethod
    def checked(
        cls, name: str, scale: float, exponent: float, delta: float, worst_complexity: float
    ) -> "Schedule":
        if name not in ("bound", "fixed"):
            raise ValueError(f"schedule must be 'bound' or 'fixed', got {name!r}")
        scale, exponent = valid.positive("scale", scale), valid.positive("exponent", exponent)
        if exponent > 1:
            raise ValueError(f"exponent must be at most 1, got {exponent}")
        if name == "bound" and (scale, exponent) != (1, 2 / 3):
            raise ValueError("scale and exponent apply only to schedule='fixed'")
        return cls(name == "fixed", scale, exponent, valid.share("delta", delta), worst_complexity)

    def chance(self, rounds: int, explored: int, actions: int) -> float:
        """Return the probability of exploring, after ``rounds`` of which ``explored`` did."""
        if self.fixed:
            return float(_is_due(explored, rounds + 1.0, self))
        return _plan(explored, actions, self)[0]


# The next four are plain Python to the learners, and are compiled into the kernels that call them.
@register_jitable
def _confidence(explored: int, rule: Schedule) -> float:
    """Return the price, in nats, of a bound that holds after every exploration round."""
    return math.log(4 * explored * (explored + 1.0) / rule.delta)


@register_jitable
def _width(nats: Any, explored: int, actions: int) -> Any:
    """Return how far an estimated value may be off, for a complexity plus that price."""
    return actions * np.sqrt(nats / (2 * explored))


@register_jitable
def _plan(explored: int, actions: int, rule: Schedule) -> tuple[float, float]:
    """Return the chance of exploring, and a round before which none is due."""
    if rule.fixed:
        return 1.0, math.pow(explored / rule.scale, 1 / rule.exponent) - 1
    if explored == 0:
        return 1.0, 0.0
    nats = rule.worst_complexity + _confidence(explored, rule)
    return min(1.0, 2 * _width(nats, explored, actions)), 0.0


@register_jitable
def _is_due(explored: int, time: float, rule: Schedule) -> bool:
    return not rule.fixed or explored * ROUNDING < rule.scale * math.pow(time, rule.exponent)


class EpochGreedy(BanditLearner):
    r"""Epoch-Greedy for a contextual bandit, with a prior over the policies.

    When it does not explore, it follows the policy whose value has the best lower confidence
    bound. With a uniform prior that is the policy with the best estimate.

    Parameters
    ----------
    policies, actions
        The number of policies, and the number :math:`K` of actions.
    prior
        A distribution :math:`P` over the policies, chosen before the data. Uniform by default.
    schedule
        ``"bound"`` is the rule of Langford's talk: explore with probability :math:`R`, a bound on
        the regret of the policy followed. The least likely policy sets :math:`R`. ``"fixed"``
        explores just often enough to have done so ``scale * t**exponent`` times by round ``t``.
    scale, exponent
        The shape of the fixed schedule.
    delta
        The probability with which the guarantee may fail.

    Notes
    -----
    If the rounds are independent and identically distributed then, with probability
    :math:`1 - \delta`, the total reward of :math:`T` rounds falls short of :math:`T` times a
    policy's value by at most :meth:`regret_bound`, which is of order :math:`T^{2/3}` up to
    logarithms. Nothing is promised on a stream that drifts: use :class:`EXP4P` there.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> learner = EpochGreedy(policies=3, actions=2, schedule="fixed")
    >>> for x in rng.integers(2, size=1000):
    ...     action = learner.choose([0, 1, x], rng)  # Always 0, always 1, or copy the context.
    ...     learner.update(float(action == x))
    >>> learner.best, learner.explored
    (2, 100)
    """

    def __init__(
        self,
        policies: int,
        actions: int,
        *,
        prior: ArrayLike | None = None,
        schedule: ScheduleName = "bound",
        scale: float = 1.0,
        exponent: float = 2 / 3,
        delta: float = 0.05,
    ) -> None:
        super().__init__(policies, actions, prior)
        self._schedule = Schedule.checked(schedule, scale, exponent, delta, self._worst_complexity)
        self.explored = 0
        self._totals = np.zeros(self.policies)
        self._best = int(self.prior.argmax())
        self._exploring = False

    @property
    def best(self) -> int:
        """The policy that is followed when the learner does not explore."""
        return self._best

    @property
    def estimates(self) -> Floats:
        """The estimated value of each policy; zero before the first exploration round."""
        return self._totals / max(self.explored, 1)

    @property
    def widths(self) -> Floats:
        """How far each estimate may be from the value; infinite before any exploration."""
        if not self.explored:
            return np.full(self.policies, np.inf)
        nats = self._complexities + _confidence(self.explored, self._schedule)
        return np.asarray(_width(nats, self.explored, self.actions))

    @property
    def exploration(self) -> float:
        """The probability that the coming round explores."""
        return self._schedule.chance(self.rounds, self.explored, self.actions)

    def _greedy(self, advice: Advice) -> Floats:
        return Advice(advice.values[[self._best]], self.actions).mixed(np.ones(1))

    def _probabilities(self, advice: Advice) -> Floats:
        chance = self.exploration
        return chance / self.actions + (1 - chance) * self._greedy(advice)

    def _choose(self, advice: Advice, uniform: float) -> int:
        chance = self.exploration
        self._exploring = uniform < chance
        # On either side of `chance` the number is still uniform, so it can pick the action too.
        if self._exploring:
            return int(uniform / chance * self.actions)
        return draw(self._greedy(advice), min((uniform - chance) / (1 - chance), _BELOW_ONE))

    def _update(self, advice: Advice, action: int, reward: float) -> None:
        if not self._exploring:
            return
        gains = np.zeros(self.actions)
        gains[action] = self.actions * reward
        self._totals += advice.credited(gains)
        self.explored += 1
        self._best = int((self.estimates - self.widths).argmax())

    def _run(self, advice_by_context: Ints, stream: Stream, uniforms: Floats) -> Ints:
        progress = self.rounds, self.explored, self._best
        played, self.explored, self._best = _play_listed(
            advice_by_context,
            self._complexities,
            self._totals,
            progress,
            self._schedule,
            *stream,
            uniforms,
        )
        return played

    def _regret_bound(self, rounds: int, complexity: float) -> float:
        fixed, scale, exponent, delta, worst = self._schedule
        tail = math.log(4 / delta)
        noise = math.sqrt(rounds * tail / 2)
        # Following the best-looking policy after n explorations costs at most spread / sqrt(n).
        nats = (complexity if fixed else worst) + _confidence(rounds, self._schedule)
        spread = self.actions * math.sqrt(2 * nats)
        if not fixed:
            return 5.2 * math.ceil(math.pow(spread * rounds, 2 / 3)) + 3.2 * tail + noise
        power = 1 - exponent / 2
        exploiting = spread / math.sqrt(scale) * math.pow(rounds, power) / power
        return scale * math.pow(rounds, exponent) + 1 + exploiting + noise


class GoodSetEpochGreedy(EpochGreedy):
    r"""Follow a policy drawn evenly from the ``good`` policies with the best estimates.

    It has the guarantee of :class:`EpochGreedy` with :math:`\log(\text{policies}/\text{good})` as
    the complexity, against the mean value of the ``good`` best policies. That is the best value
    only if so many are optimal. The other parameters are those of :class:`EpochGreedy`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> learner = GoodSetEpochGreedy(policies=4, actions=2, good=2)
    >>> for _ in range(50):
    ...     learner.update(learner.choose([0, 1, 0, 1], rng))  # Action 1 pays.
    >>> learner.posterior
    array([0. , 0.5, 0. , 0.5])
    """

    def __init__(
        self,
        policies: int,
        actions: int,
        *,
        good: int,
        schedule: ScheduleName = "bound",
        scale: float = 1.0,
        exponent: float = 2 / 3,
        delta: float = 0.05,
    ) -> None:
        super().__init__(
            policies, actions, schedule=schedule, scale=scale, exponent=exponent, delta=delta
        )
        self._good = valid.count("good", good)
        if self._good > self.policies:
            raise ValueError(f"good must be at most the {self.policies} policies, got {good}")
        divergence = math.log(self.policies / self._good)
        self._schedule = self._schedule._replace(worst_complexity=divergence)

    @property
    def posterior(self) -> Floats:
        """The distribution that is followed. Policies that tie for the last places share them."""
        return _good_set(self._totals, self._good)

    def _greedy(self, advice: Advice) -> Floats:
        return advice.mixed(self.posterior)

    def _run(self, advice_by_context: Ints, stream: Stream, uniforms: Floats) -> Ints:
        progress = self.rounds, self.explored
        played, self.explored = _play_good_set(
            advice_by_context, self._good, self._totals, progress, self._schedule, *stream, uniforms
        )
        self._best = int(np.argmax(self._totals))
        return played

    def _regret_bound(self, rounds: int, complexity: float) -> float:
        return super()._regret_bound(rounds, self._schedule.worst_complexity)


@compiled
def _play_listed(
    advice: Ints,
    complexities: Floats,
    totals: Floats,
    progress: tuple[int, int, int],
    rule: Schedule,
    contexts: Ints,
    rewards: Floats,
    uniforms: Floats,
) -> tuple[Ints, int, int]:
    """Play with ``advice[context, policy]``, adding to ``totals`` in place.

    ``progress`` is the rounds played, the rounds explored and the policy followed. Returns the
    actions, and the last two brought up to date.
    """
    start, explored, best = progress
    rounds, actions = rewards.shape
    played = np.empty(rounds, np.int64)
    chance, earliest = _plan(explored, actions, rule)
    for t in range(rounds):
        x, time = contexts[t], start + t + 1.0
        if time < earliest or uniforms[t] >= chance or not _is_due(explored, time, rule):
            played[t] = advice[x, best]
            continue
        played[t] = action = int(uniforms[t] / chance * actions)
        explored += 1
        confidence, highest = _confidence(explored, rule), -math.inf
        for h in range(totals.size):
            if advice[x, h] == action:
                totals[h] += actions * rewards[t, action]
            lower = totals[h] / explored - _width(complexities[h] + confidence, explored, actions)
            if lower > highest:
                best, highest = h, lower
        chance, earliest = _plan(explored, actions, rule)
    return played, explored, best


@compiled
def _first_largest(values: Floats) -> int:
    largest = 0
    for index in range(values.size):
        if values[index] > values[largest]:
            largest = index
    return largest


@compiled
def play_tables(
    context_count: int,
    constant_complexity: float,
    table_complexity: float,
    rule: Schedule,
    contexts: Ints,
    rewards: Floats,
    uniforms: Floats,
) -> Ints:
    """Play with the constant policies and all look-up tables, the best found context by context."""
    rounds, actions = rewards.shape
    played = np.empty(rounds, np.int64)
    by_action, by_cell = np.zeros(actions), np.zeros((context_count, actions))
    table, table_total = np.zeros(context_count, np.int64), 0.0
    constant, follow_table, explored = 0, False, 0
    chance, earliest = _plan(explored, actions, rule)
    for t in range(rounds):
        x, time = contexts[t], t + 1.0
        if time < earliest or uniforms[t] >= chance or not _is_due(explored, time, rule):
            played[t] = table[x] if follow_table else constant
            continue
        played[t] = action = int(uniforms[t] / chance * actions)
        explored += 1
        table_total -= by_cell[x, table[x]]
        by_action[action] += actions * rewards[t, action]
        by_cell[x, action] += actions * rewards[t, action]
        constant, table[x] = _first_largest(by_action), _first_largest(by_cell[x])
        table_total += by_cell[x, table[x]]
        confidence = _confidence(explored, rule)
        table_width = _width(table_complexity + confidence, explored, actions)
        constant_width = _width(constant_complexity + confidence, explored, actions)
        follow_table = (
            table_total / explored - table_width > by_action[constant] / explored - constant_width
        )
        chance, earliest = _plan(explored, actions, rule)
    return played


@compiled
def _good_set(totals: Floats, size: int) -> Floats:
    """Return the even distribution on the ``size`` largest totals; ties share the last places."""
    last = np.sort(totals)[-size]  # np.partition takes three times as long to compile.
    above = tied = 0
    for total in totals:
        above += total > last
        tied += total == last
    posterior = np.zeros(totals.size)
    for h in range(totals.size):
        if totals[h] >= last:
            posterior[h] = (1.0 if totals[h] > last else (size - above) / tied) / size
    return posterior


@compiled
def _play_good_set(
    advice: Ints,
    size: int,
    totals: Floats,
    progress: tuple[int, int],
    rule: Schedule,
    contexts: Ints,
    rewards: Floats,
    uniforms: Floats,
) -> tuple[Ints, int]:
    """As ``_play_listed``, but follow the good set of ``size`` policies."""
    start, explored = progress
    rounds, actions = rewards.shape
    played, law = np.empty(rounds, np.int64), np.empty(actions)
    posterior, stale = totals, True
    for t in range(rounds):
        x = contexts[t]
        chance = _plan(explored, actions, rule)[0] * _is_due(explored, start + t + 1.0, rule)
        if uniforms[t] < chance:
            played[t] = action = int(uniforms[t] / chance * actions)
            explored, stale = explored + 1, True
            for h in range(totals.size):
                totals[h] += actions * rewards[t, action] * (advice[x, h] == action)
            continue
        if stale:
            posterior, stale = _good_set(totals, size), False
        for a in range(actions):
            law[a] = 0.0
        for h in range(totals.size):
            law[advice[x, h]] += posterior[h]
        below, uniform = 0.0, (uniforms[t] - chance) / (1 - chance)
        for a in range(actions):
            if law[a] > 0 and below <= uniform:
                played[t] = a
            below += law[a]
    return played, explored
