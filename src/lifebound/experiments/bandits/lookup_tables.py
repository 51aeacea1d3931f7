"""The bandit learners on a class too large to list: every map from contexts to actions.

With d contexts and K actions there are K^d look-up tables. A round changes a table's score only
through its entry for that round's context, so the learners can be run exactly with d K numbers.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.exploration.bandits import epoch_greedy, exp4
from lifebound.exploration.bandits.epoch_greedy import Schedule, ScheduleName
from lifebound.exploration.bandits.exp4 import Tuning
from lifebound.exploration.bandits.protocol import Stream


@dataclass(frozen=True)
class AllTables:
    """All look-up tables, equally likely, after ``constant_mass`` has gone to the K constants.

    A constant policy is a table too; it is counted once in each part. Each method plays a whole
    stream from a fresh start, and returns the actions that the learner of the same name would play
    on the class written out, with the constants first.
    """

    contexts: int
    actions: int
    constant_mass: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "contexts", valid.count("contexts", self.contexts))
        object.__setattr__(self, "actions", valid.count("actions", self.actions, least=2))
        if not 0 <= valid.number("constant_mass", self.constant_mass) < 1:
            raise ValueError(f"constant_mass must lie in [0, 1), got {self.constant_mass}")

    @property
    def constant_complexity(self) -> float:
        """log 1/P(h) for a constant policy."""
        return math.log(self.actions / self.constant_mass) if self.constant_mass else math.inf

    @property
    def table_complexity(self) -> float:
        """log 1/P(h) for a table."""
        return self.contexts * math.log(self.actions) - math.log1p(-self.constant_mass)

    @property
    def worst_complexity(self) -> float:
        """log 1/P(h) for the least likely policy."""
        return max(self.table_complexity, self.constant_complexity if self.constant_mass else 0.0)

    def epoch_greedy(
        self,
        stream: Stream,
        rng: Generator,
        *,
        schedule: ScheduleName = "bound",
        scale: float = 1.0,
        delta: float = 0.05,
    ) -> Ints:
        """Play Epoch-Greedy."""
        rule = Schedule.checked(schedule, scale, 2 / 3, delta, self.worst_complexity)
        return epoch_greedy.play_tables(
            self.contexts,
            self.constant_complexity,
            self.table_complexity,
            rule,
            *self._rounds(stream, rng),
        )

    def exp4(self, stream: Stream, rng: Generator, *, complexity: float | None = None) -> Ints:
        """Play EXP4, tuned for the length of the stream."""
        tuning = Tuning.exp4(self.actions, len(stream.contexts), self._tuned_for(complexity))
        return self._weigh(tuning, stream, rng)

    def exp4p(
        self,
        stream: Stream,
        rng: Generator,
        *,
        complexity: float | None = None,
        delta: float = 0.05,
    ) -> Ints:
        """Play EXP4.P, tuned for the length of the stream."""
        horizon = len(stream.contexts)
        tuning = Tuning.exp4p(self.actions, horizon, self._tuned_for(complexity), delta)
        return self._weigh(tuning, stream, rng)

    def _tuned_for(self, complexity: float | None) -> float:
        return self.worst_complexity if complexity is None else complexity

    def _weigh(self, tuning: Tuning, stream: Stream, rng: Generator) -> Ints:
        log_masses = np.full(self.actions + 1, -self.constant_complexity)
        log_masses[-1] = math.log1p(-self.constant_mass)
        return exp4.play_tables(self.contexts, log_masses, tuning, *self._rounds(stream, rng))

    def _rounds(self, stream: Stream, rng: Generator) -> tuple[Ints, Floats, Floats]:
        contexts, rewards = Stream.checked(*stream, self.contexts, self.actions)
        return contexts, rewards, rng.random(contexts.size)
