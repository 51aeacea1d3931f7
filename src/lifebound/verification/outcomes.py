"""What a bound sees of a world, and the worst hyper-posterior against it.

For a bound with coefficients ``(e, a, b)`` let ``G_s = true_s - e * empirical_s - b * task_kl_s``
for each prior, algorithm or hypothesis ``s``. By the Donsker-Varadhan formula the largest value
of ``E_Q G - a KL(Q || P)`` over all ``Q`` is the *excess* ``a log E_P exp(G / a)``. The proofs
apply Markov's inequality to the moment ``E exp(excess / a)``.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats
from lifebound.verification.formula import LinearBound

# A world is refused if one check of it would sum more terms than this.
MOST_TERMS = 20_000_000


@dataclass(frozen=True)
class Outcomes:
    """Risks and mean task KLs, each an array of outcomes by priors (or algorithms)."""

    true: Floats
    empirical: Floats
    task_kl: Floats

    def gaps(self, bound: LinearBound) -> Floats:
        return self.true - bound.empirical * self.empirical - bound.task_kl * self.task_kl


def soft_maximum(values: Floats, temperature: float) -> Floats:
    """Return ``t log mean exp(values / t)`` along the last axis; at ``t = 0``, the maximum."""
    if temperature <= 0:
        return np.asarray(values.max(axis=-1))
    total = logsumexp(values / temperature, axis=-1)
    return np.asarray(temperature * (total - np.log(values.shape[-1])))


def require_counts(world: object, **least: int) -> None:
    """Check these sizes of a frozen world, and store each as an int, however it was written."""
    for name, fewest in least.items():
        object.__setattr__(world, name, valid.count(name, getattr(world, name), fewest))


def require_small(world: str, size: int, limit: int = MOST_TERMS, unit: str = "terms") -> None:
    """Refuse a world that is too large, before any work is done on it."""
    if size > limit:
        raise ValueError(
            f"the world is too large to enumerate ({world}): it has {size:,} {unit}, "
            f"and the limit is {limit:,}"
        )
