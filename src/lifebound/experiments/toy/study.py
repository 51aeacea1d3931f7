"""The paper's experiment: choose an angle from n = 2..11 tasks, and test it on task n + 1.

One run is one sequence of tasks. Every method and every n sees the same sequence, so differences
are paired, and standard errors are taken over whole runs.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound._support.parallel import generators, stream_each
from lifebound.estimate import Estimate
from lifebound.experiments.toy.angles import aligning_angle, angle_grid, sweep, transfer
from lifebound.experiments.toy.environment import RotatingTasks
from lifebound.learners.linear.svm import fit_svm

METHODS = {
    "no_transfer": "No transfer",
    "no_rotation": "Pooling, no rotation",
    "learned": "Angle that minimises J",
    "improved": "Angle that aligns the means",
    "true_angle": "True angle",
}
PUBLISHED = {"no_transfer": 0.150, "learned": 0.142, "true_angle": 0.135}
CALIBRATED = ("no_transfer", "true_angle")
SELECTORS = ("learned", "improved")
MAX_RUNS = 10**9
# Runs that share a generator and a call. Changing it changes the random numbers.
BATCH = 100


@dataclass(frozen=True)
class ToySetting:
    """Everything that defines the experiment. The defaults are our reading of the paper's."""

    environment: RotatingTasks = field(default_factory=RotatingTasks)
    C: float = 1.0
    m: int = 10
    tasks: int = 11
    angles: int = 72

    def __post_init__(self) -> None:
        valid.positive("C", self.C)
        for name, least in (("m", 1), ("tasks", 2), ("angles", 1)):
            object.__setattr__(self, name, valid.count(name, getattr(self, name), least=least))


@dataclass(frozen=True)
class Tally:
    """Running sums over runs, so that memory does not grow with their number."""

    runs: int
    total: Floats
    squares: Floats

    @classmethod
    def of(cls, values: Floats) -> "Tally":
        """Sum over the first axis."""
        return cls(len(values), values.sum(axis=0), (values**2).sum(axis=0))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.runs + other.runs, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> Floats:
        """The mean over runs."""
        return self.total / self.runs

    @property
    def spread(self) -> Floats:
        """The standard deviation over runs."""
        deviations = np.maximum(self.squares - self.runs * self.mean**2, 0.0)
        return np.asarray(np.sqrt(deviations / (self.runs - 1)))

    @property
    def se(self) -> Floats:
        """The standard error of the mean."""
        return np.asarray(self.spread / np.sqrt(self.runs))

    def estimate(self, *index: int) -> Estimate:
        """Return one entry's mean with its standard error."""
        return Estimate(float(self.mean[index]), float(self.se[index]), self.runs)


@dataclass(frozen=True)
class ToyResult:
    """The test errors and chosen angles of many runs. Methods are the keys of ``METHODS``."""

    setting: ToySetting
    tallies: dict[tuple[str, ...], Tally]

    @property
    def observed(self) -> Ints:
        """The values of n."""
        return np.arange(2, self.setting.tasks + 1)

    def error(self, method: str) -> Estimate:
        """Return the test error, averaged over n."""
        return self.tallies["error", method].estimate()

    def gain(self, method: str, *, over: str) -> Estimate:
        """Return how much lower the error is than another method's on the same samples."""
        return self.tallies["gain", method, over].estimate()

    def beats(self, method: str, other: str) -> bool:
        """Say whether the gain over the other method is more than four standard errors."""
        gain = self.gain(method, over=other)
        return gain.mean > 4 * gain.se

    def error_curve(self, method: str) -> Tally:
        """Return the test error for each n."""
        return self.tallies["error curve", method]

    def angle_curve(self, selector: str) -> Tally:
        """Return the chosen angle for each n, taken within half a turn of the true one."""
        return self.tallies["angle curve", selector]

    def as_dict(self) -> dict[str, Any]:
        """Return plain data: the JSON of ``lifebound toy``, less the seed."""
        errors = {method: self.error(method) for method in METHODS}
        return {
            **{method: {"mean": error.mean, "se": error.se} for method, error in errors.items()},
            "bayes": {"mean": self.setting.environment.bayes_error, "se": 0.0},
            "published": dict(PUBLISHED),
            "calibrated": CALIBRATED,
            "setting": asdict(self.setting),
            "runs": errors["learned"].runs,
        }

    def table(self) -> pd.DataFrame:
        """Return the errors, with the Bayes error last. The paper's setting gets its errors too."""
        rows: dict[str, list[object]] = {}
        for method, name in METHODS.items():
            role = "fitted" if method in CALIBRATED else "predicted"
            rows[name] = [PUBLISHED.get(method), self.error(method), role]
        rows["Bayes error"] = [None, self.setting.environment.bayes_error, "exact"]
        columns = ["Paper", "Ours", "Ours is"]
        frame = pd.DataFrame.from_dict(rows, orient="index", columns=columns, dtype=object)
        return frame.rename_axis("Method")[columns if self.setting == ToySetting() else ["Ours"]]


def check_runs(runs: int) -> None:
    """Refuse a number of runs that gives no standard error, or would never finish."""
    if not 2 <= runs <= MAX_RUNS:
        raise ValueError(f"runs must be from 2 to {MAX_RUNS:,}, got {runs}")


def run_toy(
    setting: ToySetting,
    runs: int,
    rng: Generator,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> ToyResult:
    """Repeat the experiment. ``progress(done, total)`` is called as runs finish."""
    check_runs(runs)
    starts = range(0, runs, BATCH)
    sizes = (min(BATCH, runs - start) for start in starts)
    batches = zip(sizes, generators(len(starts), rng), strict=True)
    totals: dict[tuple[str, ...], Tally] = {}
    for tallies in stream_each(partial(_tally_batch, setting), batches):
        totals = {key: totals[key] + new if totals else new for key, new in tallies.items()}
        progress(totals["error", "learned"].runs, runs)
    return ToyResult(setting, totals)


def play(
    setting: ToySetting, features: Floats, labels: Floats
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Return each method's error on task n + 1, and each selector's angle, by run and n.

    The last task of the sequences is only ever tested on, and no selector sees it.
    """
    environment, C = setting.environment, setting.C
    past = features[:, :-1], labels[:, :-1]
    chosen = {
        "learned": sweep(*past, angle_grid(setting.angles), C=C).learned_angle(),
        "improved": aligning_angle(*past),
    }
    angles = {**chosen, "no_rotation": np.array(0.0), "true_angle": np.array(environment.step)}
    weights = {
        method: transfer(features[:, 1:], labels[:, 1:], angle, C=C)
        for method, angle in angles.items()
    }
    weights["no_transfer"] = fit_svm(features[:, 2:], labels[:, 2:], C=C)
    tested = np.arange(3, features.shape[1] + 1)
    return {method: environment.error(w, tested) for method, w in weights.items()}, chosen


def _tally_batch(setting: ToySetting, batch: tuple[int, Generator]) -> dict[tuple[str, ...], Tally]:
    runs, rng = batch
    environment = setting.environment
    errors, chosen = play(setting, *environment.sample(runs, setting.tasks + 1, setting.m, rng))
    values: dict[tuple[str, ...], Floats] = {}
    for method, curve in errors.items():
        values["error curve", method] = curve
        values["error", method] = curve.mean(axis=1)
        for other, baseline in errors.items():
            values["gain", method, other] = (baseline - curve).mean(axis=1)
    for selector, angle in chosen.items():
        miss = (angle - environment.step + np.pi) % (2 * np.pi) - np.pi
        values["angle curve", selector] = environment.step + miss
    return {key: Tally.of(value) for key, value in values.items()}
