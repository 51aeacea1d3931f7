"""The protocol that every contextual bandit learner follows.

In each round the learner is shown something, plays one of K actions, and is told the reward of that
action alone. A ``BanditLearner`` is shown the *advice* of its policies and never the context, so a
policy can be any function. A ``FeatureBandit`` is shown the context's features, and lists none.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.exploration import finite_class as finite

Shown = TypeVar("Shown")


class Stream(NamedTuple):
    """Recorded rounds: the index of each one's context, and what every action would have paid."""

    contexts: Ints
    rewards: Floats

    @classmethod
    def checked(
        cls, contexts: ArrayLike, rewards: ArrayLike, context_count: int, actions: int
    ) -> "Stream":
        """Refuse anything that a kernel, which checks no index, could not safely read."""
        indices = finite.choices("contexts", contexts, context_count)
        payments = finite.numbers("rewards", rewards, 0, 1)
        if indices.ndim != 1 or payments.shape != (indices.size, actions):
            raise ValueError(
                f"each round needs one context and a row of {actions} rewards, got contexts of "
                f"shape {indices.shape} and rewards of shape {payments.shape}"
            )
        return cls(indices, np.ascontiguousarray(payments))

    def earned(self, played: Ints) -> Floats:
        """Return the reward of the action played in each round."""
        return self.rewards[np.arange(played.size), played]


@dataclass(frozen=True)
class Advice:
    """What the policies recommend in one round: an action each, or a distribution each."""

    values: Ints | Floats
    actions: int

    @classmethod
    def checked(cls, advice: ArrayLike, policies: int, actions: int) -> "Advice":
        values = finite.numbers("advice", advice)
        if values.shape == (policies,):
            return cls(finite.choices("advice", values, actions), actions)
        if values.shape != (policies, actions):
            raise ValueError(
                f"advice must be an action for each policy, shape ({policies},), or a distribution "
                f"for each, shape ({policies}, {actions}); got shape {values.shape}"
            )
        return cls(valid.distribution("each row of advice", values), actions)

    def mixed(self, weights: Floats) -> Floats:
        """Return the law of the action of a policy that is drawn by ``weights``."""
        if self.values.ndim == 1:
            return np.asarray(np.bincount(self.values, weights, self.actions), dtype=np.float64)
        return weights @ self.values

    def credited(self, gains: Floats) -> Floats:
        """Return what each policy earns if the actions pay ``gains``."""
        return gains[cast(Ints, self.values)] if self.values.ndim == 1 else self.values @ gains


def draw(probabilities: Floats, uniform: float) -> int:
    """Turn a uniform number into an action; one of probability zero is never returned."""
    cumulative = probabilities.cumsum()
    return int(cumulative.searchsorted(uniform * cumulative[-1], side="right"))


class Rounds(ABC, Generic[Shown]):
    """Counts the rounds, and holds what was shown and played until the reward arrives."""

    def __init__(self, actions: int) -> None:
        self.actions = valid.count("actions", actions, least=2)
        self.rounds = 0
        self._waiting: tuple[Shown, int] | None = None

    def update(self, reward: float) -> None:
        """Learn from the reward, in [0, 1], of the action just chosen."""
        if self._waiting is None:
            raise ValueError("no action is waiting for a reward: call choose first")
        self._update(*self._waiting, finite.reward(reward))
        self._waiting = None
        self.rounds += 1

    def _require_no_open_round(self) -> None:
        if self._waiting is not None:
            raise ValueError("the last action is still waiting for its reward: call update first")

    @abstractmethod
    def _update(self, shown: Shown, action: int, reward: float, /) -> None: ...


class BanditLearner(Rounds[Advice]):
    """A learner over ``policies`` policies, each of which picks among ``actions`` actions.

    A round uses exactly one uniform number. That is what lets a compiled simulation play the same
    actions as the round-by-round code, given the same generator.
    """

    def __init__(self, policies: int, actions: int, prior: ArrayLike | None) -> None:
        self.prior = finite.prior(prior, policies)
        self.policies = self.prior.size
        super().__init__(actions)
        with np.errstate(divide="ignore"):
            self._complexities = -np.log(self.prior)
        # A policy of prior zero is outside the class: it is never followed, nor competed with.
        self._worst_complexity = float(self._complexities[self.prior > 0].max())

    def probabilities(self, advice: ArrayLike) -> Floats:
        """Return the chance of each action in the coming round, without playing it."""
        return self._probabilities(Advice.checked(advice, self.policies, self.actions))

    def choose(self, advice: ArrayLike, rng: Generator) -> int:
        """Play one round, and return the action. Its reward must then go to :meth:`update`.

        ``advice`` holds the action that each policy takes in this round's context, from 0 to
        ``actions - 1``. For randomised policies it is a table with a distribution in each row.
        """
        self._require_no_open_round()
        checked = Advice.checked(advice, self.policies, self.actions)
        action = self._choose(checked, rng.random())
        self._waiting = checked, action
        return action

    def run(
        self, table: ArrayLike, contexts: ArrayLike, rewards: ArrayLike, rng: Generator
    ) -> Ints:
        """Play many rounds in compiled code, just as :meth:`choose` and :meth:`update` would.

        ``table[h, x]`` is the action of policy ``h`` in context ``x``. Round ``t`` has context
        ``contexts[t]``, and action ``a`` pays ``rewards[t, a]``; the learner reads only the reward
        of the action that it plays. Returns the actions. The learner can then carry on.
        """
        self._require_no_open_round()
        checked = finite.choice_table("the policies' actions", table, self.actions)
        if len(checked) != self.policies:
            raise ValueError(
                f"table must have a row for each of {self.policies} policies, got {len(checked)}"
            )
        stream = Stream.checked(contexts, rewards, checked.shape[1], self.actions)
        uniforms = rng.random(stream.contexts.size)
        played = self._run(np.ascontiguousarray(checked.T), stream, uniforms)
        self.rounds += played.size
        return played

    def regret_bound(self, rounds: int, complexity: float | None = None) -> float:
        """Return this learner's guarantee on its total regret after ``rounds`` rounds.

        The regret is measured against a policy ``h`` with ``log(1 / prior[h]) <= complexity``. By
        default that is every policy of positive prior.
        """
        rounds = valid.count("rounds", rounds)
        if complexity is None:
            return self._regret_bound(rounds, self._worst_complexity)
        return self._regret_bound(rounds, valid.divergence("complexity", complexity))

    @abstractmethod
    def _probabilities(self, advice: Advice) -> Floats: ...

    @abstractmethod
    def _choose(self, advice: Advice, uniform: float) -> int: ...

    @abstractmethod
    def _run(self, advice_by_context: Ints, stream: Stream, uniforms: Floats) -> Ints: ...

    @abstractmethod
    def _regret_bound(self, rounds: int, complexity: float) -> float: ...


class FeatureBandit(Rounds[Floats]):
    """A learner that is shown ``features`` numbers in each round, and plays one of ``actions``."""

    def __init__(self, features: int, actions: int) -> None:
        self.features = valid.count("features", features)
        super().__init__(actions)

    def choose(self, x: ArrayLike, rng: Generator) -> int:
        """Play in the context ``x``, and return the action. Its reward goes to :meth:`update`."""
        self._require_no_open_round()
        row = finite.numbers("x", x).copy()
        if row.shape != (self.features,):
            raise ValueError(f"x must list {self.features} features, got shape {row.shape}")
        action = self._choose(row, rng)
        self._waiting = row, action
        return action

    def run(self, contexts: ArrayLike, rewards: ArrayLike, rng: Generator) -> Ints:
        """Play many rounds quickly, just as :meth:`choose` and :meth:`update` would.

        Round ``t`` has the features ``contexts[t]``, and action ``a`` pays ``rewards[t, a]``; the
        learner reads only the reward of the action that it plays. Returns the actions.
        """
        self._require_no_open_round()
        rows, paid = finite.numbers("contexts", contexts), finite.numbers("rewards", rewards, 0, 1)
        if rows.shape[1:] != (self.features,) or paid.shape != (len(rows), self.actions):
            raise ValueError(
                f"each round needs a row of {self.features} features and a row of {self.actions} "
                f"rewards, got contexts of shape {rows.shape} and rewards of shape {paid.shape}"
            )
        return self._run(rows, paid, rng)

    @abstractmethod
    def _choose(self, x: Floats, rng: Generator) -> int: ...

    @abstractmethod
    def _run(self, contexts: Floats, rewards: Floats, rng: Generator) -> Ints:
        """Play the rounds, and count them in ``rounds``."""
