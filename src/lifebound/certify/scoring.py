"""From checked losses and a population to certificates: the step that every learner shares."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.certify.betting import upper_limit
from lifebound.certify.doubts import require_no_copies, require_no_hidden_groups
from lifebound.certify.population import Population, Weights
from lifebound.certify.results import GainCertificate, LossCertificate, ScoreCertificate

LINKS_ARE_RIGHT = (
    "Any two sets of tasks with no link between them are independent. Their means may differ."
)
FIXED_IN_ADVANCE = (
    "The learner, its settings, the links, the weighting and the range of the loss were chosen "
    "without these losses, and the learner was not fitted to a task that is linked to these."
)


@dataclass(frozen=True, eq=False)
class Scoring:
    """Whom losses were measured on, in which range, and the words for what produced them."""

    population: Population
    loss_range: tuple[float, float] = (0.0, 1.0)
    learner: str = "the learner that gave these losses"
    measured: str = "mean loss"
    assumptions: tuple[str, ...] = (LINKS_ARE_RIGHT, FIXED_IN_ADVANCE)
    fixed: tuple[str, ...] = ()

    @classmethod
    def of_table(
        cls,
        measured: Sequence[Floats],
        certified: Sequence[Floats],
        population: Population,
        columns: pd.DataFrame,
        ends: tuple[float, float],
        fixed: Sequence[Hashable],
        owners: Ints | None = None,
    ) -> "Scoring":
        """Score a user's table, unless it plainly shows links that `population` lacks.

        `measured` holds its columns of losses, `certified` what will be certified of them, and
        `columns` the rest. Each row is a task, unless `owners` gives the task of each.
        """
        graph = population.graph
        require_no_hidden_groups(certified, graph, columns, owners=owners, fixed=fixed)
        if not fixed and len(columns) == len(graph):
            require_no_copies(measured, population.group, columns)
        return cls(population, ends, fixed=tuple(map(str, fixed)))

    def questions(self) -> dict[str, "Scoring"]:
        """This one as ``"betting"``, and the other weighting if the groups are very unequal."""
        if not self.population.is_very_unequal():
            return {"betting": self}
        other: Weights = "group" if self.population.weighting == "task" else "task"
        population = Population(self.population.graph, other)
        return {"betting": self, f"by_{other}": replace(self, population=population)}

    def certify(self, losses: Floats, delta: float, choices: int = 1) -> LossCertificate:
        """Bound the mean loss of one of ``choices`` learners, chosen by these losses."""
        found = self._limits(losses, self.loss_range, delta, choices)
        mean, value = found["mean"], found["upper"]
        parts = ((self.measured, mean), ("across-task gap", value - mean))
        return LossCertificate(value, parts, theorem="Betting bound", **found)

    def certify_score(self, scores: Floats, delta: float) -> ScoreCertificate:
        """Bound from below the mean of something of which more is better."""
        found = self._limits(scores, self.loss_range, delta, 1)
        mean, value = found["mean"], found["lower"]
        parts = (("mean score", mean), ("across-task gap", value - mean))
        return ScoreCertificate(value, parts, theorem="Betting bound", **found)

    def certify_gain(self, losses: Floats, baseline: Floats, delta: float) -> GainCertificate:
        """Bound the gain over a baseline, or over the best of its variants (one in each row).

        The least of the variants' bounds is at most the bound for the truly best variant, so it
        needs no share of delta for the choice.
        """
        width = self.loss_range[1] - self.loss_range[0]
        gains = np.atleast_2d(baseline) - losses
        each = [self._limits(gain, (-width, width), delta, 1) for gain in gains]
        found = min(each, key=lambda limits: limits["mean"])
        found["lower"] = min(limits["lower"] for limits in each)
        if len(each) > 1:  # The upper limit does pay for having been picked.
            least = min(gains, key=self.population.mean)
            found["upper"] = self._limits(least, (-width, width), delta, len(each))["upper"]
        mean, value = found["mean"], found["lower"]
        parts = (("measured gain", mean), ("across-task gap", value - mean))
        return GainCertificate(value, parts, theorem="Betting bound", **found)

    def trivial(self, losses: Floats, delta: float, why: str) -> LossCertificate:
        """The certificate for losses that cannot be trusted: the range itself."""
        low, high = self.loss_range
        found = self._described(losses, delta)
        found |= {"approximate": None, "assumptions": ()}
        return LossCertificate(
            high, ((why, high),), theorem="Trivial bound", lower=low, upper=high, **found
        )

    def _limits(
        self, values: Floats, ends: tuple[float, float], delta: float, choices: int
    ) -> dict[str, Any]:
        low, high = ends
        units, confidence = self.population.units, valid.confidence(delta) + np.log(choices)
        scaled = np.clip(self.population.unit_means((values - low) / (high - low)), 0, 1)
        usual = self.population.usual_interval(values, delta)
        return self._described(values, delta) | {
            "lower": max(low, high - (high - low) * upper_limit(1 - scaled, units, confidence)),
            "upper": min(high, low + (high - low) * upper_limit(scaled, units, confidence)),
            "approximate": usual and (max(low, usual[0]), min(high, usual[1])),
        }

    def _described(self, values: Floats, delta: float) -> dict[str, Any]:
        population, whom = self.population, str(self.population)
        if self.fixed:
            whom += (
                f", with the same values of {' and '.join(map(repr, self.fixed))} in the same mix"
            )
        return {
            "delta": float(delta),
            "predictor": f"{self.learner}, on average over {whom}",
            "assumptions": self.assumptions,
            "mean": population.mean(values),
            "population": whom,
            "fixed": self.fixed,
            "weighting": population.weighting,
            "tasks": len(values),
            "groups": len(population.sizes),
            "loss_range": self.loss_range,
        }
