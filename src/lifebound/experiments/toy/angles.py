"""The toy example's transfer algorithms A_alpha, and two ways to choose the angle.

A_alpha turns the previous sample by alpha, and trains an SVM on it together with the current one.
Its posterior is Normal(w_i, I), and the reference prior is Normal(0, I).

A sequence of tasks is features of shape (..., n, m, 2) with labels of shape (..., n, m).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support.arrays import Floats
from lifebound.experiments.toy.environment import rotate
from lifebound.learners.linear.gibbs import gibbs_risk, signed_rows
from lifebound.learners.linear.svm import fit_rotated, fit_svm

HYPER_PRIOR_VARIANCE = 10.0


def angle_grid(size: int = 72) -> Floats:
    """Return equally spaced angles round the circle, in increasing order, with 0 among them."""
    if size < 1:
        raise ValueError(f"a grid needs at least one angle, got size {size}")
    return np.asarray((np.arange(size) - size // 2) * (2 * np.pi / size))


def wrapped_normal(grid: Floats, mean: ArrayLike, variance: float) -> Floats:
    """Return a normal law on the grid, for each mean. A_alpha has period 2 pi, so it wraps."""
    offsets = (grid - np.asarray(mean)[..., None])[..., None] + 2 * np.pi * np.arange(-4, 5)
    density = np.exp(-(offsets**2) / (2 * variance)).sum(axis=-1)
    return np.asarray(density / density.sum(axis=-1, keepdims=True))


def transfer(features: Floats, labels: Floats, angle: ArrayLike, *, C: float = 1.0) -> Floats:
    """Return the weights w_2..w_n of A_angle, with shape (..., n - 1, 2).

    ``angle`` is one number, or one for each of the tasks 2..n.
    """
    rows = _signed_sequence(features, labels)
    turned = rotate(rows[..., :-1, :, :], np.asarray(angle)[..., None])
    union = np.concatenate([turned, rows[..., 1:, :, :]], axis=-2)
    return fit_svm(union, np.ones(union.shape[-2]), C=C)


@dataclass(frozen=True)
class Sweep:
    """What every A_alpha of a grid does on the tasks 2..n of a sequence.

    ``weights`` has shape (..., n - 1, angles, 2). ``training_error``, which is one task's term of
    equation (26), and ``task_kl``, which is |w_i|^2 / 2, have shape (..., n - 1, angles).
    """

    angles: Floats
    m: int
    weights: Floats
    training_error: Floats
    task_kl: Floats

    def objective_terms(self) -> dict[str, Floats]:
        """Return the three terms of J, each with the shape of ``objective()``."""
        scored = np.arange(1, self.task_kl.shape[-2] + 1)[:, None]
        hyper_weight = (np.sqrt(scored * self.m) + 1) / (scored * np.sqrt(self.m))
        hyper = hyper_weight * self.angles**2 / (2 * HYPER_PRIOR_VARIANCE)
        return {
            "training error": self.training_error.cumsum(axis=-2) / scored,
            "task KL": self.task_kl.cumsum(axis=-2) / (scored * np.sqrt(self.m)),
            "hyper KL": np.broadcast_to(hyper, self.task_kl.shape),
        }

    def objective(self) -> Floats:
        """Return J of equation (27). Entry [..., k, a] is for the first k + 2 tasks and angle a."""
        return np.asarray(sum(self.objective_terms().values()))

    def nearest(self, angle: float) -> int:
        """Return the place on the grid that is closest to an angle, round the circle."""
        return int(np.cos(self.angles - angle).argmax())

    def learned_angle(self) -> Floats:
        """Return the angle that minimises J after 2, 3, ..., n tasks."""
        return np.asarray(self.angles[self.objective().argmin(axis=-1)])


def sweep(features: Floats, labels: Floats, angles: ArrayLike, *, C: float = 1.0) -> Sweep:
    """Run A_alpha for each of the angles on each pair of neighbouring tasks."""
    rows, grid = _signed_sequence(features, labels), np.asarray(angles, dtype=float)
    current, m = rows[..., 1:, :, :], rows.shape[-2]
    weights = fit_rotated(rows[..., :-1, :, :], current, grid, C=C)
    training_error = gibbs_risk(weights, current[..., None, :, :], np.ones(m))
    task_kl = np.einsum("...d,...d->...", weights, weights) / 2
    return Sweep(grid, m, weights, training_error, task_kl)


def aligning_angle(features: Floats, labels: Floats) -> Floats:
    """Return the angle that best turns each task's mean of y x into the next one's.

    Entry [..., k] uses the first k + 2 tasks, and minimises sum_i |mean_i - R mean_(i-1)|^2 over
    rotations R. With the means as complex numbers, R is the direction of sum_i mean_i
    conj(mean_(i-1)). Nothing is tuned, and no angle is preferred.

    >>> features = np.array([[[1.0, 0.0]], [[0.0, 3.0]]])
    >>> np.degrees(aligning_angle(features, np.ones((2, 1))))
    array([90.])
    """
    centres = _signed_sequence(features, labels).mean(axis=-2)
    means = centres[..., 0] + 1j * centres[..., 1]
    return np.asarray(np.angle((means[..., 1:] * means[..., :-1].conj()).cumsum(axis=-1)))


def _signed_sequence(features: Floats, labels: Floats) -> Floats:
    rows = signed_rows(features, labels)
    if rows.ndim < 3 or rows.shape[-1] != 2 or rows.shape[-3] < 2:
        raise ValueError(f"features need shape (..., n, m, 2) with n >= 2, got {rows.shape}")
    if not np.isfinite(rows).all():
        raise ValueError("features must be finite, with no NaN")
    return rows
