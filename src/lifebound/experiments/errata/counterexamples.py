"""Worlds in which a theorem fails if one of its conditions is read too generously.

Every probability is exact, and every bound is the library's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import binom

from lifebound import bounds
from lifebound._support import validation as valid
from lifebound._support.arrays import Ints
from lifebound.bounds import describe
from lifebound.verification.outcomes import require_counts, require_small

Bound = Callable[..., bounds.Certificate]

# Keeps the count of tasks within the bounds' limit, and the share of one prior within a float.
_MOST_BITS = 50


@dataclass(frozen=True)
class ParityTasks:
    """Tasks that are independent in pairs, and far from mutually independent.

    Draw ``seeds`` uniform strings of ``bits`` bits. Each non-empty subset of them gives a task:
    the sum of the subset modulo 2 is its only input, and its label is 0. Each non-zero string s
    gives a prior, the point mass on x -> <s, x> mod 2, which the learner returns unchanged.
    """

    seeds: int
    bits: int

    def __post_init__(self) -> None:
        require_counts(self, seeds=1, bits=1)
        for name, value in (("seeds", self.seeds), ("bits", self.bits)):
            require_small("parity tasks", value, _MOST_BITS, name)

    @property
    def n(self) -> int:
        return (1 << self.seeds) - 1

    @property
    def priors(self) -> int:
        return (1 << self.bits) - 1

    @property
    def cover_weight(self) -> Fraction:
        """The least weight of a cover by mutually independent sets: all bases, weighted equally."""
        return Fraction(self.n, self.seeds)

    def all_draws(self) -> Ints:
        """Return the tasks of every equally likely draw, as draws by tasks."""
        require_small(f"{self.n} parity tasks", self.n << (self.seeds * self.bits), 10**7)
        seeds = np.indices([1 << self.bits] * self.seeds).reshape(self.seeds, -1, 1)
        tasks = np.zeros((seeds.shape[1], 1), dtype=np.int64)
        for seed in seeds:
            tasks = np.hstack([tasks, tasks ^ seed])
        return tasks[:, 1:]

    def independent_in_groups_of(self, size: int) -> bool:
        """Is every group of ``size`` tasks mutually independent? Decided by enumeration."""
        size = valid.count("size", size)
        draws, shape = self.all_draws(), [1 << self.bits] * size
        require_small(f"groups of {size} tasks", math.comb(self.n, size) * len(draws))
        for group in combinations(draws.T, size):
            _, counts = np.unique(np.ravel_multi_index(group, shape), return_counts=True)
            if counts.size < math.prod(shape) or np.ptp(counts):
                return False
        return True

    def rank_law(self) -> list[Fraction]:
        """Return the law of the dimension that the seeds span."""
        law = [Fraction(1)]
        for _ in range(self.seeds):
            # A new seed falls inside a span of dimension r with chance 2^(r - bits).
            stays = [p * Fraction(1 << rank, 1 << self.bits) for rank, p in enumerate(law)]
            grows = [p - stay for p, stay in zip(law, stays, strict=True)]
            law = [a + b for a, b in zip([*stays, Fraction()], [Fraction(), *grows], strict=True)]
        return law[: self.bits + 1]

    def violation_probability(self, bound: Bound, **given: Any) -> Fraction:
        """Return the chance that some hyper-posterior violates Theorem 3 or 4.

        ``given`` holds the bound's arguments other than the errors, the divergences and ``n``.
        Every prior has risk 1/2, so the worst hyper-posterior is the one with the least bound.
        """
        # A prior orthogonal to all seeds makes no error. Any other errs on 2^(seeds - 1) tasks.
        errors = [0, (self.n + 1) / (2 * self.n)]
        names = describe(bound)
        lists = ((names.error, errors), (names.task_kl, [0, 0]))
        seen: dict[str, Any] = {name: values for name, values in lists if name}
        chance = Fraction()
        for rank, probability in enumerate(self.rank_law()):
            lucky = ((1 << (self.bits - rank)) - 1) / self.priors
            _, best = bounds.minimise_bound(
                bound, hyper_prior=[lucky, 1 - lucky], n=self.n, **seen, **given
            )
            chance += probability * (best.value < 0.5)
        return chance


def memoriser_bound(bound: Bound, *, own_prior: bool, n: int, delta: float) -> float:
    """Return Theorem 5 or 7 for a learner that repeats the one fair label that it sees.

    Its training error is always 0 and its risk is 1/2. The reference prior is uniform on the two
    constant hypotheses, or with ``own_prior`` the posterior itself.
    """
    posterior = [1.0, 0.0]
    task_kl = bounds.discrete_kl(posterior, posterior if own_prior else [0.5, 0.5])
    return bound(empirical=0, hyper_kl=0, mean_task_kl=task_kl, n=n, m=1, delta=delta).value


def one_coin_violation(bound: Callable[[float], bounds.Certificate]) -> float:
    """Return the chance of a violation if the observed error is one fair coin, of mean 1/2."""
    return sum(bound(error).value < 0.5 for error in (0, 1)) / 2


@dataclass(frozen=True)
class NextTask:
    """Theorem 7 beside the risk on task n + 1, for one way of choosing the algorithm."""

    transfer_risk: float
    mean_bound: float
    bound_fails: float
    mean_next_risk: float
    next_exceeds_bound: float


def tagged_tasks(*, tags: int, n: int, m: int, delta: float, choose_by: int | None) -> NextTask:
    """Give each task a uniform tag, and let algorithm a be wrong exactly after a task tagged a.

    The learner picks the algorithm named by the tag of task ``choose_by``, which is n or n - 1,
    and computes the bound from the tasks up to that one. With ``None`` there is only one
    algorithm, and all n tasks are used.
    """
    tags, n = valid.count("tags", tags), valid.count("n", n, least=3)
    require_small("tagged tasks", n, 10**5, "tasks")
    if choose_by not in (n, n - 1, None):
        raise ValueError(f"choose_by must be n, n - 1 or None, got {choose_by!r}")
    used, risk = choose_by or n, 1 / tags
    hyper_kl = 0 if choose_by is None else math.log(tags)
    # The scores depend on the tags of tasks 1 to used - 1, and so not on the choice.
    wrong = np.arange(used)
    law = binom.pmf(wrong, used - 1, risk)
    values = np.array(
        [
            bounds.changing_environment(
                empirical=error, hyper_kl=hyper_kl, mean_task_kl=0, n=used, m=m, delta=delta
            ).value
            for error in wrong / (used - 1)
        ]
    )
    # The risk on task n + 1 is 1 if task n carries the algorithm's tag, and otherwise 0.
    next_wrong = 1.0 if choose_by == n else risk
    return NextTask(
        transfer_risk=risk,
        mean_bound=float(law @ values),
        bound_fails=float(law @ (values < risk)),
        mean_next_risk=next_wrong,
        next_exceeds_bound=next_wrong * float(law @ (values < 1)),
    )
