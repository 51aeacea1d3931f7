"""Turn the posteriors that a learner ended past tasks with into a prior for the next task."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats
from lifebound.exploration import finite_class as finite


def average_prior(posteriors: ArrayLike, *, uniform_share: float = 0.1) -> Floats:
    r"""Return the mean of past tasks' posteriors, mixed with the uniform distribution.

    Parameters
    ----------
    posteriors
        A row for each past task: a distribution over the same :math:`N` policies. With no rows,
        that is with shape ``(0, N)``, the prior is uniform.
    uniform_share
        The part :math:`\varepsilon` of the prior that is spread evenly.

    Notes
    -----
    The mean minimises :math:`\sum_i \mathrm{KL}(Q_i \| P)` over :math:`P`. It helps only if the
    next task resembles the past ones. The uniform share limits the harm if it does not: every
    policy keeps :math:`\log(1/P(h)) \le \log(N/\varepsilon)`.

    Examples
    --------
    >>> average_prior([[1, 0, 0, 0], [0.5, 0.5, 0, 0]], uniform_share=0.2)
    array([0.65, 0.25, 0.05, 0.05])
    """
    past = _checked(posteriors)
    mean = past.mean(axis=0) if len(past) else finite.prior(None, past.shape[1])
    return _hedged(mean, uniform_share)


def best_rotation(posteriors: ArrayLike, *, uniform_share: float = 0.1) -> int:
    """Return the step round a ring of policies that best carries each posterior to the next.

    It minimises the sum of the divergences of each posterior from the prior that the step would
    have made of the one before. With fewer than two tasks it is zero.

    >>> best_rotation([[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    3
    """
    past = _checked(posteriors)
    priors = _hedged(past[:-1], uniform_share)
    costs = [
        rel_entr(past[1:], np.roll(priors, step, axis=1)).sum() for step in range(past.shape[1])
    ]
    return int(np.argmin(costs))


def rotated_prior(posteriors: ArrayLike, *, uniform_share: float = 0.1) -> Floats:
    """Return the last posterior turned by :func:`best_rotation`, mixed with the uniform prior."""
    past = _checked(posteriors)
    step = best_rotation(past, uniform_share=uniform_share)
    return np.roll(average_prior(past[-1:], uniform_share=uniform_share), step)


def _hedged(distributions: Floats, uniform_share: float) -> Floats:
    share = float(
        finite.numbers("uniform_share", valid.number("uniform_share", uniform_share), 0, 1)
    )
    return np.asarray((1 - share) * distributions + share / distributions.shape[-1])


def _checked(posteriors: ArrayLike) -> Floats:
    past = finite.numbers("posteriors", posteriors)
    if past.ndim != 2:
        raise ValueError(f"posteriors must be a table of tasks by policies, got shape {past.shape}")
    finite.class_size(past.shape[1])
    return valid.distribution("each posterior", past)
