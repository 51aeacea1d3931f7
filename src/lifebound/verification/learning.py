"""Worlds with a learner in them, for the theorems that have a task-level KL term.

A task is a coin of some bias, and its sample is ``m`` tosses. There are two hypotheses: always
say heads, and always say tails. A distribution over them is the probability of saying heads. The
learner returns the Gibbs posterior, proportional to ``prior * exp(-greed * training error)``. With
``greed = sqrt(m)`` it minimises the bound, and on a fair coin it is also the posterior for which
the Donsker-Varadhan step is an equality.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, logsumexp, rel_entr
from scipy.stats import binom

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats
from lifebound.verification.coins import Coins
from lifebound.verification.formula import LinearBound
from lifebound.verification.outcomes import Outcomes, require_counts, require_small

# One step along a sequence takes about as long as this many terms.
_STEP_COST = 1000


def gibbs_posterior(prior: Floats, heads: Floats, greed: float) -> Floats:
    """Return the posterior's probability of saying heads, given the share of heads in a sample."""
    return np.asarray(expit(logit(prior) + greed * (2 * heads - 1)))


def error_rate(says_heads: Floats, heads: Floats) -> Floats:
    """Return the error of a Gibbs predictor where a share ``heads`` of the labels are heads."""
    return says_heads * (1 - heads) + (1 - says_heads) * heads


def _score(posterior: Floats, prior: Floats, heads: Floats, bias: Floats) -> Outcomes:
    kl = rel_entr(posterior, prior) + rel_entr(1 - posterior, 1 - prior)
    true, empirical = error_rate(posterior, bias), error_rate(posterior, heads)
    return Outcomes(*np.broadcast_arrays(true, empirical, kl))


@dataclass(frozen=True)
class DependentWorld:
    """Dependent tasks: task ``i`` has bias ``bias`` if its coin shows heads, else ``1 - bias``.

    The true risk is the transfer risk (4). At ``bias = 1/2`` every posterior has risk 1/2 on
    every task, so it is also the multi-task risk (6), and the world suits Theorem 2.
    """

    coins: Coins
    m: int
    bias: float = 0.5
    priors: tuple[float, ...] = (0.3, 0.5, 0.7)
    greed: float | None = None

    def __post_init__(self) -> None:
        require_counts(self, m=1)
        valid.array("bias", self.bias, 0, 1)
        valid.count("the number of priors", len(valid.array("priors", self.priors, 0, 1)))
        require_small(self.description, (2 * self.m + len(self.coins.heads)) * len(self.priors))

    @property
    def description(self) -> str:
        return f"{self.coins.description}, m={self.m}"

    @property
    def transfer_risk(self) -> Floats:
        """The risk (4) of each prior."""
        return np.asarray(self._task[1].true[0, 0])

    def log_moment(self, bound: LinearBound) -> float:
        # Given the coins, the samples are independent, so the moment is a product over tasks.
        log_law, task = self._task
        n, heads = self.coins.count, self.coins.heads[:, None]
        factor = logsumexp(log_law[..., None] + task.gaps(bound) / (n * bound.kl), axis=1)
        given = (n - heads) * factor[0] + heads * factor[1]
        total = logsumexp(self.coins.log_probability[:, None] + given)
        return float(total - np.log(len(self.priors)))

    @cached_property
    def _task(self) -> tuple[Floats, Outcomes]:
        """One task's log-law and outcomes, by its coin, the heads in its sample, and the prior."""
        tosses = np.arange(self.m + 1)
        biases = np.array([1 - self.bias, self.bias])
        log_law = _log_binomial(self.m, biases)
        greed = np.sqrt(self.m) if self.greed is None else self.greed
        prior, share = np.array(self.priors), tosses[:, None] / self.m
        task = _score(gibbs_posterior(prior, share, greed), prior, share, biases[:, None, None])
        risk = np.tensordot(np.exp(log_law) / 2, task.true, axes=2)
        return log_law, Outcomes(
            np.broadcast_to(risk, task.true.shape), task.empirical, task.task_kl
        )


@dataclass(frozen=True)
class ChangingWorld:
    """An environment that reacts to the last sample, and algorithms that differ in their trust.

    Each task leans to heads or to tails, with bias ``bias``. With probability ``follow`` it leans
    the way that most of the previous *sample* fell; a tie is settled by a fair coin. An algorithm
    turns the previous sample into its reference prior ``P_i``, a Gibbs posterior whose greed is
    scaled by its trust, and updates that on the current sample. Swapping heads and tails changes
    nothing, which gives condition (15).

    The true risk is ``er(A)`` of (15), or with ``multitask`` the mean risk on the observed tasks.
    """

    n: int
    m: int
    bias: float = 0.8
    follow: float = 0.9
    trusts: tuple[float, ...] = (-1.0, 0.0, 1.0)
    greed: float | None = None
    multitask: bool = False

    def __post_init__(self) -> None:
        require_counts(self, n=2, m=1)
        valid.array("bias", self.bias, 0, 1)
        valid.array("follow", self.follow, 0, 1)
        pairs = (self.m + 1) ** 2
        require_small(
            self.description, self.n * (pairs + _STEP_COST) + 2 * pairs * len(self.trusts)
        )

    @property
    def description(self) -> str:
        kind = "fair labels" if self.bias == 0.5 else "reactive"
        return f"{kind}, n={self.n}, m={self.m}"

    @cached_property
    def shares(self) -> Floats:
        """The share of heads that a sample can have."""
        return np.arange(self.m + 1) / self.m

    @cached_property
    def priors(self) -> Floats:
        """``P_i``, by the heads in the previous sample and the algorithm."""
        odds = np.outer(2 * self.shares - 1, self.trusts) * self._greed
        # The cap keeps every prior away from 0 and 1 in floating point.
        return np.asarray(expit(np.clip(odds, -20, 20)))

    @cached_property
    def posteriors(self) -> Floats:
        """``Q_i``, by the heads in the previous and the current sample, and the algorithm."""
        return gibbs_posterior(self.priors[:, None], self.shares[:, None], self._greed)

    @cached_property
    def risk_after_sample(self) -> Floats:
        """The expected risk on a task, by the heads in the previous sample and the algorithm."""
        return np.asarray(np.einsum("pzk,pzka->pa", self.step, self._task.true))

    @cached_property
    def risk_after_lean(self) -> Floats:
        """The expected risk on a task, by the lean of the previous task and the algorithm.

        The left side of (15) is a mixture of the two rows, since that lean is all that the
        earlier history can influence.
        """
        return np.asarray(np.exp(_log_binomial(self.m, self.biases)) @ self.risk_after_sample)

    @cached_property
    def transfer_risk(self) -> Floats:
        """``er(A)`` for each algorithm."""
        return np.asarray(self.sample_law @ self.risk_after_sample)

    def outcomes(self, rng: np.random.Generator, runs: int) -> Outcomes:
        """Sample the risks and the mean task KL of each algorithm, as runs by algorithms."""
        task = self._scored
        table = np.stack([task.true, task.empirical, task.task_kl], axis=-1)
        total = np.zeros((runs, *table.shape[-2:]))
        previous = rng.choice(self.m + 1, size=runs, p=self.sample_law)
        for _ in range(self.n - 1):
            lean = (rng.random(runs) < self._leans_to_heads[previous]).astype(np.int64)
            heads = rng.binomial(self.m, self.biases[lean])
            total += table[previous, lean, heads]
            previous = heads
        return Outcomes(*np.moveaxis(total / (self.n - 1), -1, 0))

    def log_moment(self, bound: LinearBound) -> float:
        # The heads in the last sample form a Markov chain: sum over its paths one task at a time.
        exponent = self._scored.gaps(bound) / ((self.n - 1) * bound.kl)
        shift = exponent.max(axis=(0, 1, 2))
        kernel = np.einsum("pzk,pzka->apk", self.step, np.exp(exponent - shift))
        state = np.tile(self.sample_law, (len(self.trusts), 1, 1))
        log_total = (self.n - 1) * shift
        for _ in range(self.n - 1):
            state = state @ kernel
            mass = state.sum(axis=2, keepdims=True)
            state /= mass
            log_total += np.log(mass.ravel())
        return float(logsumexp(log_total) - np.log(len(self.trusts)))

    @cached_property
    def biases(self) -> Floats:
        """The bias of a task that leans to tails, and of one that leans to heads."""
        return np.array([1 - self.bias, self.bias])

    @cached_property
    def _leans_to_heads(self) -> Floats:
        """The chance that a task leans to heads, by the heads in the previous sample."""
        majority = np.sign(2 * np.arange(self.m + 1) - self.m)
        return np.asarray(0.5 + (self.follow - 0.5) * majority)

    @cached_property
    def sample_law(self) -> Floats:
        """The law of the heads in any one sample."""
        return np.asarray(np.exp(_log_binomial(self.m, self.biases)).mean(axis=0))

    @cached_property
    def step(self) -> Floats:
        """The law of a task's lean ``z`` and heads ``k``, given the previous heads ``p``."""
        lean = np.stack([1 - self._leans_to_heads, self._leans_to_heads], axis=1)
        return np.asarray(lean[..., None] * np.exp(_log_binomial(self.m, self.biases)))

    @cached_property
    def _greed(self) -> float:
        return float(np.sqrt(self.m)) if self.greed is None else self.greed

    @cached_property
    def _task(self) -> Outcomes:
        """One task's outcomes by ``p``, ``z``, ``k`` and the algorithm."""
        posterior, prior = self.posteriors[:, None], self.priors[:, None, None]
        return _score(posterior, prior, self.shares[:, None], self.biases[:, None, None])

    @cached_property
    def _scored(self) -> Outcomes:
        task = self._task
        if self.multitask:
            return task
        risk = np.broadcast_to(self.transfer_risk, task.true.shape)
        return Outcomes(risk, task.empirical, task.task_kl)


def _log_binomial(m: int, biases: Floats) -> Floats:
    """Return the log-law of the heads in ``m`` tosses, one row for each bias."""
    log_law = binom.logpmf(np.arange(m + 1), m, biases[:, None])
    return np.asarray(log_law - logsumexp(log_law, axis=1, keepdims=True))
