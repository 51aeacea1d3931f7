"""What the toy example can certify, and how far J is from a certificate."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from lifebound import bounds
from lifebound._support.arrays import Floats
from lifebound._support.parallel import run_trials
from lifebound.experiments.measured import Measured, Trial
from lifebound.experiments.toy.angles import HYPER_PRIOR_VARIANCE, angle_grid, sweep, wrapped_normal
from lifebound.experiments.toy.study import ToySetting

SIZES = (11, 30, 100, 300, 1000, 3000)
# Fresh pairs of tasks, in each run, on which the true error of every algorithm is measured.
_FRESH_PAIRS = 400


def certify_toy(
    rng: Generator,
    *,
    runs: int = 20,
    sizes: Sequence[int] = SIZES,
    angles: int = 16,
    held_out: int = 5,
    delta: float = 0.05,
) -> Measured:
    """Certify the SVM at one angle of a finite grid, after each number of tasks.

    The hyper-prior is uniform on the grid, and the hyper-posterior is a point mass. "Twice Theorem
    7" follows the paper's footnote 2. The "hold-out bound" scores the SVM on ``held_out`` more
    examples of each task. Each value holds at level ``delta`` on its own. Each bound chooses its
    own angle, so the true error that it covers is measured too, under "error for" its name.
    """
    if min(sizes) < 2 or held_out < 1:
        raise ValueError("sizes must each be at least 2, and held_out at least 1")
    setting = ToySetting(tasks=max(sizes), angles=angles)
    trial = partial(_certify_run, setting, sizes, held_out, delta)
    return Measured.of(sizes, run_trials(trial, runs, rng))


def held_out_errors(weights: Floats, features: Floats, labels: Floats) -> Floats:
    """Return the error of each task's classifiers (tasks, angles, 2) on that task's examples.

    >>> weights = np.array([[[1.0, 0.0], [0.0, 1.0]]])
    >>> held_out_errors(weights, np.array([[[2.0, 1.0], [-1.0, 3.0]]]), np.array([[1, -1]]))
    array([[0. , 0.5]])
    """
    margins = labels[:, None] * np.einsum("tad,tjd->taj", weights, features)
    return np.asarray((margins <= 0).mean(axis=-1))


def _certify_run(
    setting: ToySetting, sizes: Sequence[int], held_out: int, delta: float, rng: Generator
) -> Trial:
    environment, m, grid = setting.environment, setting.m, angle_grid(setting.angles)
    (features,), (labels,) = environment.sample(1, setting.tasks, m + held_out, rng)
    fits = sweep(features[:, :m], labels[:, :m], grid, C=setting.C)
    validation = held_out_errors(fits.weights, features[1:, m:], labels[1:, m:])
    fresh = sweep(*environment.sample(_FRESH_PAIRS, 2, m, rng), grid, C=setting.C)
    true_errors = environment.error(fresh.weights[:, 0], task=2).mean(axis=0)
    hyper_kl = float(np.log(len(grid)))

    def certify(n: int) -> dict[str, float]:
        error, task_kl, scored = (
            term[: n - 1].mean(axis=0) for term in (fits.training_error, fits.task_kl, validation)
        )
        by_training, by_validation = (error + task_kl / np.sqrt(m)).argmin(), scored.argmin()
        gibbs = bounds.changing_environment(
            empirical=error[by_training],
            mean_task_kl=task_kl[by_training],
            hyper_kl=hyper_kl,
            n=n,
            m=m,
            delta=delta,
        )
        direct = bounds.holdout_within_tasks(
            validation_error=scored[by_validation],
            hyper_kl=hyper_kl,
            tasks=n - 1,
            cover_weight=min(2, n - 1),
            delta=delta,
        )
        return {
            "twice Theorem 7": 2 * gibbs.value,
            "hold-out bound": direct.value,
            "error for twice Theorem 7": true_errors[by_training],
            "error for hold-out bound": true_errors[by_validation],
        }

    return [certify(n) for n in sizes]


def objective_against_bound(
    setting: ToySetting, runs: int, rng: Generator, *, delta: float = 0.05
) -> dict[str, Floats]:
    """Compare J with the bound (25) that it comes from, at the angle theta that minimises J.

    Each entry has one number for each run. "At the mean" is what J uses; "averaged" is the
    expectation under the hyper-posterior Normal(theta, 1), by quadrature on the grid of angles.
    """
    grid, n, m = angle_grid(setting.angles), setting.tasks, setting.m
    fits = sweep(*setting.environment.sample(runs, n, m, rng), grid, C=setting.C)
    objective = fits.objective()[:, -1]
    best = objective.argmin(axis=1)
    theta, run = grid[best], np.arange(runs)
    density = wrapped_normal(grid, theta, 1)
    errors, task_kls = fits.training_error.mean(axis=1), fits.task_kl.mean(axis=1)
    error, task_kl = (np.average(term, axis=1, weights=density) for term in (errors, task_kls))
    hyper_kl = bounds.gaussian_kl(theta[:, None], prior_variance=HYPER_PRIOR_VARIANCE)
    bound = partial(bounds.changing_environment, n=n, m=m, delta=delta)
    values = [
        bound(empirical=empirical, hyper_kl=hyper, mean_task_kl=task).value
        for empirical, hyper, task in zip(error, hyper_kl, task_kl, strict=True)
    ]
    return {
        "theta": theta,
        "training error at the mean": errors[run, best],
        "training error averaged": error,
        "task KL at the mean": task_kls[run, best],
        "task KL averaged": task_kl,
        "hyper KL in J": theta**2 / (2 * HYPER_PRIOR_VARIANCE),
        "hyper KL": hyper_kl,
        "J": objective[run, best],
        "bound": np.array(values),
    }
