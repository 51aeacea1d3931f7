"""Hold out, score, certify: the one way from a learner and dependent tasks to a certificate."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.bounds import Certificate
from lifebound.certify import LossCertificate
from lifebound.certify.doubts import require_no_hidden_groups
from lifebound.certify.population import Population, Weights, known_weighting
from lifebound.certify.scoring import FIXED_IN_ADVANCE, LINKS_ARE_RIGHT, Scoring
from lifebound.graphs import TaskGraph
from lifebound.graphs.solver.separation import Separation, separate
from lifebound.learners.dependent.charge import charged, unscored_share
from lifebound.learners.dependent.result import HeldOut
from lifebound.tasks.collection import TaskCollection, TaskSplit
from lifebound.tasks.copies import Copies, screened
from lifebound.tasks.order import FIRST_ROWS, Labelled, check_labelled, in_time_order, order_matters
from lifebound.tasks.suspicions import task_properties

MIN_TASKS = 4
# Many tasks can show a slight effect, as of an aircraft's airline. That only narrows the claim.
_SLIGHT_SHARE = 0.05
_ROWS = {
    "random": "Given the tasks, all rows are independent draws, each from its own task.",
    "first": FIRST_ROWS,
}
_NO_WRAPPER = (
    "No wrapper, such as a grid search or a pipeline that selects features, has seen these tasks "
    "or withheld their links. GridSearchCV keeps groups= for itself."
)
_NOT_SEPARATED = "no test task is unlinked to the training tasks"

Model = TypeVar("Model")


@dataclass(frozen=True, kw_only=True)
class HoldOutPlan:
    """What is fixed before any row is seen. The estimators document each setting.

    With no `samples` a predictor is scored as it is, on all rows. With no `training_share` nothing
    is learned across tasks, and all are scored.
    """

    samples: int | None
    training_share: float | None
    weighting: Weights
    delta: float
    loss_range: tuple[float, float] = (0, 1)
    labelled: Labelled | None = None
    copies: Copies = None
    fixed: Sequence[Hashable] = ()
    fewest_tasks: int = 1

    def __post_init__(self) -> None:
        valid.share("delta", self.delta)
        known_weighting(self.weighting)
        check_labelled(self.labelled)


@dataclass(frozen=True, eq=False)
class Sides:
    """The usable tasks, dealt to training and test. A row's input is its position in ``tasks``.

    ``split`` has each task's labelled rows first. ``drawn`` is the same unless those are its first
    rows in time: it is always a random draw, which is what learning and the paper's theorems take.
    """

    tasks: TaskCollection
    graph: TaskGraph
    parts: Separation
    split: TaskSplit
    drawn: TaskSplit

    @property
    def training(self) -> TaskSplit:
        return self.drawn.take(self.parts.training)

    @property
    def test(self) -> TaskSplit:
        return self.split.take(self.parts.test)


@dataclass(frozen=True, eq=False)
class Scored(Generic[Model]):
    """A learner's model, in words too, and its loss on each test task.

    A baseline may have several variants, one in each row. ``choices`` counts the models among
    which the losses chose this one, and ``certificates`` are any of the learner's own.
    """

    model: Model
    words: str
    losses: Floats
    baselines: Mapping[str, Floats] = field(default_factory=dict)
    choices: int = 1
    certificates: Mapping[str, Certificate] = field(default_factory=dict)


def hold_out(
    learn: Callable[[Sides], Scored[Model]],
    tasks: TaskCollection,
    graph: TaskGraph,
    plan: HoldOutPlan,
    rng: np.random.Generator,
) -> tuple[Model, HeldOut]:
    """Let `learn` fit to some tasks and score on unlinked ones, and certify what it scored.

    Raise a ValueError where the data plainly contradict an assumption that `plan` does not settle.
    """
    rows, signs = screened(tasks, plan.copies, graph.components(), stacklevel=4)
    properties = task_properties(rows, plan.fixed)
    sides, labelled = _deal(rows, graph, plan, rng)
    scored = learn(sides)

    split, kept, parts = sides.split, sides.split.kept, sides.parts
    population = Population(sides.graph.subgraph(parts.test), plan.weighting)
    if parts.unlinked:
        columns = properties.iloc[kept[parts.test]]
        fixed = require_no_hidden_groups(
            [scored.losses], population.graph, columns, fixed=plan.fixed, slight=_SLIGHT_SHARE
        )
        plan = replace(plan, fixed=fixed)
    scoring = _scoring(population, scored.words + split.size_limit, plan, labelled)
    certificates, gains = _certify(scoring, scored, sides, plan.delta)
    return scored.model, HeldOut(
        certificates=certificates,
        gains=gains,
        losses=pd.Series(scored.losses, rows.names[kept[parts.test]]),
        baselines={
            name: min(np.atleast_2d(variants), key=population.mean)
            for name, variants in scored.baselines.items()
        },
        population=population,
        graph=sides.graph,
        training_tasks=rows.names[kept[parts.training]],
        separated=parts.unlinked,
        samples=split.m,
        labelled=labelled,
        fixed=plan.fixed,
        rows=len(split.rows.y),
        tasks_left_out=split.tasks_left_out,
        rows_left_out=split.rows_left_out,
        copies_left_out=len(tasks.y) - len(rows.y),
        warnings=signs,
    )


def _deal(
    tasks: TaskCollection, graph: TaskGraph, plan: HoldOutPlan, rng: np.random.Generator
) -> tuple[Sides, Labelled]:
    """Choose the labelled rows of each task, and the tasks of each side."""
    places, m = replace(tasks, X=np.arange(len(tasks.y))), plan.samples
    tasks.larger_than(m or 0, plan.fewest_tasks)
    drawn = TaskSplit(places, 0, np.arange(len(tasks))) if m is None else places.split(m, rng)
    graph, everyone = graph.subgraph(drawn.kept), np.arange(len(drawn))
    if plan.training_share is None:
        parts = Separation(everyone[:0], everyone, unlinked=True)
    else:
        parts = separate(graph, plan.training_share, rng)
    labelled = plan.labelled or _labelled(tasks, drawn.kept, parts) if m else "random"
    split = in_time_order(places).split(drawn.m, None) if labelled == "first" else drawn
    return Sides(tasks, graph, parts, split, drawn), labelled


def _labelled(tasks: TaskCollection, kept: Ints, parts: Separation) -> Labelled:
    """The training tasks decide, which costs a certificate nothing. Test tasks may only object."""
    if parts.training.size:
        return "first" if order_matters(tasks.take(kept[parts.training])) else "random"
    if order_matters(tasks.take(kept)):
        raise ValueError(
            "the labels change along the rows of a task, so it matters which rows are labelled. "
            "Will they be a new task's first rows, or a random draw? Say which, with "
            "labelled='first' or labelled='random'"
        )
    return "random"


def _scoring(population: Population, words: str, plan: HoldOutPlan, labelled: Labelled) -> Scoring:
    measured, advance = "test error", FIXED_IN_ADVANCE
    if plan.training_share is None:
        measured = "validation error"
        advance = "The candidates, the links and the loss were fixed in advance."
    assumptions = (LINKS_ARE_RIGHT, _ROWS[labelled], advance, _NO_WRAPPER)
    fixed = tuple(map(str, plan.fixed))
    return Scoring(population, plan.loss_range, words, measured, assumptions, fixed)


def _certify(
    scoring: Scoring, scored: Scored[Model], sides: Sides, delta: float
) -> tuple[dict[str, Certificate], dict[str, LossCertificate]]:
    """Return the bounds on the loss, and those on the gains, which share one delta."""
    if not sides.parts.unlinked:
        trivial = scoring.trivial(scored.losses, delta, _NOT_SEPARATED)
        return {"betting": trivial, **scored.certificates}, {}
    charge = partial(charged, share=unscored_share(sides.graph, sides.parts.test))
    bounds = {
        kind: charge(each.certify(scored.losses, delta, scored.choices))
        for kind, each in scoring.questions().items()
    }
    gains = {
        name: charge(scoring.certify_gain(scored.losses, losses, delta / len(scored.baselines)))
        for name, losses in scored.baselines.items()
    }
    return {**bounds, **scored.certificates}, gains
