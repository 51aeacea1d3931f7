"""Studies of the reactive coin environment, in which every expectation is an exact sum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lifebound import bounds
from lifebound._support.arrays import Floats
from lifebound.estimate import Estimate
from lifebound.verification.formula import Formula
from lifebound.verification.learning import ChangingWorld, error_rate
from lifebound.verification.outcomes import require_small, soft_maximum


def conditional_risks(world: ChangingWorld, trust: float, tasks: int) -> dict[str, Floats]:
    """Return the left side of (15) in three environments, as two histories by tasks 2, 3, ...

    In the *steady* one the histories differ in the lean of the previous task. In the *drifting*
    one the chance to follow slides to its opposite. In the *frozen* one a coin, tossed once,
    chooses between the two for ever, and the histories differ in that coin.
    """

    def given_lean(follow: float) -> Floats:
        return replace(world, follow=follow, trusts=(trust,)).risk_after_lean[:, 0]

    follows = np.linspace(world.follow, 1 - world.follow, tasks - 1)
    drifting = np.stack([given_lean(follow) for follow in follows], axis=1)
    frozen = np.tile(drifting[0, [0, -1]][:, None], tasks - 1)
    frozen[:, 0] = frozen[:, 0].mean()  # For task 2 there is no history to condition on.
    steady = np.tile(drifting[:, :1], tasks - 1)
    return {"steady": steady, "drifting": drifting, "frozen": frozen}


def theorem_6_violations(
    world: ChangingWorld,
    follows: Sequence[float],
    delta: float,
    runs: int,
    rng: np.random.Generator,
) -> Estimate:
    """Measure how often (21) fails if each run keeps one of ``follows``, chosen at random.

    ``er(A)`` is the unconditional expected risk, which is the same for every task.
    """
    regimes = [replace(world, follow=follow, multitask=True) for follow in follows]
    risk = np.mean([regime.transfer_risk for regime in regimes], axis=0)
    counts = rng.multinomial(runs, np.full(len(regimes), 1 / len(regimes)))
    observed = [regime.outcomes(rng, k).true for regime, k in zip(regimes, counts, strict=True)]
    bound = Formula.of(bounds.changing_across_tasks, n=world.n).linear(delta)
    excess = soft_maximum(risk - bound.empirical * np.concatenate(observed), bound.kl)
    return Estimate.of(excess > bound.constant)


def expected_costs(world: ChangingWorld) -> dict[str, Floats]:
    """Return each algorithm's expected training error + KL/sqrt(m), for three reference priors."""
    require_small(world.description, (world.m + 1) ** 3 * len(world.trusts))
    step, posterior = world.step.sum(axis=1), world.posteriors
    pair = world.sample_law[:, None] * step
    training = np.tensordot(pair, error_rate(posterior, world.shares[:, None]), axes=2)
    # Q_{i-1} depends on the two samples before the current one.
    after_posterior = bounds.binary_kl(posterior[None], posterior[:, :, None])
    divergences = {
        "fixed prior": np.tensordot(pair, bounds.binary_kl(posterior, 0.5), axes=2),
        "previous posterior": np.einsum("op,pk,opka->a", pair, step, after_posterior),
        "own starting point": np.tensordot(
            pair, bounds.binary_kl(posterior, world.priors[:, None]), axes=2
        ),
    }
    return {name: training + kl / np.sqrt(world.m) for name, kl in divergences.items()}


def vote_risk(world: ChangingWorld) -> Floats:
    """Return the exact risk of each algorithm's majority vote. A tie is settled by a fair coin."""
    vote = (1 + np.sign(np.round(2 * world.posteriors - 1, 12))) / 2
    errors = error_rate(vote[:, None], world.biases[:, None, None])
    return np.asarray(np.einsum("p,pzk,pzka->a", world.sample_law, world.step, errors))


@dataclass(frozen=True)
class Selection:
    """What minimising (25) gives after ``n`` tasks, over independent runs."""

    n: int
    bound: Estimate
    risk: Estimate
    least_margin: float
    hyper_posterior: Floats


def select_by_bound(
    world: ChangingWorld, delta: float, runs: int, rng: np.random.Generator
) -> Selection:
    """Minimise (25) over all hyper-posteriors, and score the minimiser by its exact risk."""
    outcomes = world.outcomes(rng, runs)
    chosen = [
        bounds.minimise_bound(
            bounds.changing_environment,
            empirical=empirical,
            mean_task_kl=np.maximum(task_kl, 0),
            n=world.n,
            m=world.m,
            delta=delta,
        )
        for empirical, task_kl in zip(outcomes.empirical, outcomes.task_kl, strict=True)
    ]
    weights = np.array([weight for weight, _ in chosen])
    values = np.array([certificate.value for _, certificate in chosen])
    risks = weights @ world.transfer_risk
    margin = float((values - risks).min())
    return Selection(world.n, Estimate.of(values), Estimate.of(risks), margin, weights.mean(axis=0))
