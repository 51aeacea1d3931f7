"""Learn along real sequences of tasks, and tabulate what each method is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lifebound._support.arrays import Floats, Ints
from lifebound.bounds import Certificate
from lifebound.certify import RiskMonitor
from lifebound.learners import Alignment, TransferSelector, default_algorithms
from lifebound.tasks.datasets import digit_rotation, feature_columns

Task = tuple[Floats, Ints]
Fitted = Mapping[str, TransferSelector]

_VERDICTS = {True: "rejected", False: "not rejected", None: "too short"}


@dataclass(frozen=True)
class TurnImages(Alignment):
    """Turn the previous sample's 8 by 8 images anticlockwise."""

    degrees: float

    @property
    def action(self) -> str:
        return f"turn by {self.degrees:g} degrees"

    def move(self, previous: Floats, current: Floats) -> Floats:
        return previous @ digit_rotation(self.degrees).T


def shuffled_tasks(frame: pd.DataFrame, rng: Generator) -> list[Task]:
    """Return each task's features and labels, in order of time, with its rows in random order."""
    features, labels = frame[feature_columns(frame)].to_numpy(float), frame["label"].to_numpy()
    rows = (rng.permutation(at) for _, at in sorted(frame.groupby("task").indices.items()))
    return [(features[at], labels[at]) for at in rows]


def regression(tasks: Sequence[Task]) -> Any:
    """Fit one logistic regression to all rows of these tasks."""
    features, labels = map(np.concatenate, zip(*tasks, strict=True))
    model = LogisticRegression(C=10) if np.ptp(labels) else DummyClassifier()
    return make_pipeline(StandardScaler(), model).fit(features, labels)


def window_errors(tasks: Sequence[Task], *, window: int, samples: int) -> Floats:
    """Refit to the last ``window`` tasks and a task's first rows, and score on its other rows."""
    errors = []
    for t, (X, y) in enumerate(tasks[window:], start=window):
        model = regression([*tasks[t - window : t], (X[:samples], y[:samples])])
        errors.append(np.mean(model.predict(X[samples:]) != y[samples:]))
    return np.array(errors)


def frozen_errors(tasks: Sequence[Task], *, first: int) -> Floats:
    """Fit once to the ``first`` tasks, and score on each of the others."""
    features, labels = map(np.concatenate, zip(*tasks[first:], strict=True))
    wrong = regression(tasks[:first]).predict(features) != labels
    sizes = np.array([len(y) for _, y in tasks[first:]])
    return np.asarray(np.add.reduceat(wrong.astype(float), sizes.cumsum() - sizes) / sizes)


def chosen_by(selector: TransferSelector, frame: pd.DataFrame, criterion: str) -> TransferSelector:
    """Follow up what another criterion would choose, on the draws that an integer seed gave."""
    family = selector.algorithms or default_algorithms(selector.n_features_in_)
    best = family[selector.candidates_[criterion].argmin()]
    alone: TransferSelector = clone(selector).set_params(algorithms=[best], online=False)
    return alone.fit(frame, "label", task="task")


def error_table(fitted: Fitted) -> pd.DataFrame:
    """Each method's error on the later tasks."""
    methods = ("majority", "pooled", "no_transfer", "transfer", "online")
    return _table(
        {
            name: {method.replace("_", " "): fit.comparison_.errors[method] for method in methods}
            for name, fit in fitted.items()
        }
    )


def bound_table(fitted: Fitted) -> pd.DataFrame:
    """The bounds on the algorithm that validation chooses, and the test of (15)."""
    return _table(
        {
            name: {
                "error": fit.comparison_.transfer.mean,
                "(15)": _VERDICTS[fit.condition_.rejected],
                "Theorem 7": _unless_void(fit.certificates_["paper"]),
                "hold-out": _unless_void(fit.certificate_),
                "so far": fit.so_far_["transfer"].value,
            }
            for name, fit in fitted.items()
        }
    )


def monitor_table(errors: Mapping[str, pd.Series], delta: float) -> pd.DataFrame:
    """What a monitor shows at the end of each sequence of errors."""
    monitors = {name: RiskMonitor(delta).update(each) for name, each in errors.items()}
    return _table(
        {
            name: {
                "tasks": monitor.tasks,
                "mean error": monitor.mean,
                "bound": monitor.certificate().value,
                "above the ceiling": monitor.misses / monitor.tasks,
            }
            for name, monitor in monitors.items()
        }
    )


def autocorrelations(errors: pd.Series, lags: int) -> Floats:
    """Return the correlation of a task's error with that 1 to ``lags`` tasks earlier."""
    return np.array([errors.autocorr(lag) for lag in range(1, lags + 1)])


def _unless_void(bound: Certificate) -> float | str:
    return "void" if bound.rejected else bound.value


def _table(rows: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=pd.Index(rows, name="sequence"))
