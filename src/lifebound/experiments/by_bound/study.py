"""What the chapter measures: the toy's whole hyper-posterior, training curves, and hold-out."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from lifebound import bounds
from lifebound._support.arrays import Floats, Ints
from lifebound.certify import TrainingBound, certify_losses, unlinked_split
from lifebound.certify.training import Gaussian, Score
from lifebound.experiments.by_bound.linear import LinearTasks
from lifebound.experiments.toy import ToySetting
from lifebound.experiments.toy.angles import HYPER_PRIOR_VARIANCE, angle_grid, sweep, wrapped_normal
from lifebound.learners import learn_by_bound

_FRESH_PAIRS = 500
_DRAWS, _TASKS_A_DRAW = 10, 100
# The two hold-out routes have an easier search: with no task-level KL, a start seldom sticks.
_SHORT_SEARCH = partial(learn_by_bound, starts=3, steps=100, batch_size=64, progress=False)


def toy_certificates(sizes: Sequence[int], delta: float, rng: Generator) -> pd.DataFrame:
    """Bound the toy's Gibbs risk after each number of tasks, with exact means over the angles."""
    toy = ToySetting()
    grid, world = angle_grid(toy.angles), toy.environment
    fits = sweep(*world.sample(1, max(sizes), toy.m, rng), grid, C=toy.C)
    fresh = sweep(*world.sample(_FRESH_PAIRS, 2, toy.m, rng), grid, C=toy.C)
    risks = world.gibbs_error(fresh.weights[:, 0], task=2).mean(axis=0)
    prior = wrapped_normal(grid, 0, HYPER_PRIOR_VARIANCE)

    def row(n: int) -> dict[str, float]:
        errors, kls = (
            term[0, : n - 1].mean(axis=0) for term in (fits.training_error, fits.task_kl)
        )
        theorem = partial(bounds.changing_environment, n=n, m=toy.m, delta=delta)
        least = partial(
            bounds.minimise_bound, theorem, empirical=errors, mean_task_kl=kls, hyper_prior=prior
        )
        q = wrapped_normal(grid, fits.learned_angle()[0, n - 2], 1)
        seen = {"empirical": q @ errors, "mean_task_kl": q @ kls}
        best, joint = least(method="joint")
        found = {
            "(25), the paper's Q": theorem(**seen, hyper_kl=bounds.discrete_kl(q, prior)),
            "(25), the best Q": least(method="paper")[1],
            "joint form, the best Q": joint,
        }
        values = {name: certificate.value for name, certificate in found.items()}
        return values | {"risk of that Q": best @ risks}

    return pd.DataFrame(map(row, sizes), pd.Index(sizes, name="tasks"))


def training_curve(
    path: Sequence[tuple[Floats, Floats]],
    score: Score,
    measure: Callable[[Floats, Ints], Floats],
    bound: TrainingBound,
    hyper_prior: Gaussian,
    rng: Generator,
    paper: Callable[..., bounds.Certificate] | None = None,
) -> pd.DataFrame:
    """Estimate, along a path of (mean, sd), the bound and the error that ``measure`` gives.

    Each point averages a few draws on a few tasks, so it is a picture and no certificate. The
    ``paper``'s bound is taken at the same hyper-posterior.
    """
    centre, unit = map(np.asarray, hyper_prior)

    def point(mean: Floats, sd: Floats) -> dict[str, float]:
        settings = rng.normal(mean, sd, (_DRAWS, len(mean)))
        batches = rng.integers(bound.tasks, size=(_DRAWS, _TASKS_A_DRAW))
        errors, kls = np.hstack(list(map(score, settings, batches)))
        kl = np.sum((((mean - centre) ** 2 + sd**2) / unit**2 - 1) / 2 - np.log(sd / unit))
        seen = {"empirical": errors.mean(), "mean_task_kl": kls.mean(), "hyper_kl": kl}
        return {
            "joint form": bound.objective(errors, kls, hyper_kl=kl, positions=batches.ravel()),
            "measured error": np.mean(list(map(measure, settings, batches))),
        } | ({"the paper's bound": paper(**seen).value} if paper else {})

    steps = np.unique(np.geomspace(1, len(path), 12).round().astype(int))
    return pd.DataFrame([point(*path[step - 1]) for step in steps], pd.Index(steps, name="step"))


def three_routes(tasks: LinearTasks, delta: float, rng: Generator) -> dict[str, float]:
    """Certify one learner from its training rows, from spare rows, and from spare tasks.

    Each route learns a setting of its own, and each certificate has its own delta.
    """
    bound, prior, every = tasks.bound(delta), tasks.hyper_prior, np.arange(len(tasks.sizes))
    fit = learn_by_bound(tasks.score, bound, hyper_prior=prior, random_state=rng, progress=False)

    def on_spare_rows(at: Ints) -> tuple[Floats, float]:
        found = _SHORT_SEARCH(
            lambda setting, batch: tasks.spare_errors(setting, at[batch]),
            TrainingBound(len(at), groups=tasks.groups[at], delta=delta),
            hyper_prior=prior,
            random_state=rng,
        )
        return found.setting, found.certificate.value

    past, test = unlinked_split(groups=tasks.groups, random_state=rng)
    losses = tasks.spare_errors(on_spare_rows(past)[0], test)
    held_out = certify_losses(losses, groups=tasks.groups[test], delta=delta)
    positive = np.mean(tasks.rows[:, : tasks.spare, -1] > 0)
    return {
        "tasks": bound.tasks,
        "w": bound.cover_weight,
        "K": fit.hyper_kl,
        "commoner label": float(min(positive, 1 - positive)),
        "measured": float(tasks.spare_errors(fit.setting, every).mean()),
        "nothing held out": fit.certificate.value,
        "rows held out": on_spare_rows(every)[1],
        "tasks held out": held_out.value,
    }
