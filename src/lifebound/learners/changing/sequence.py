"""A sequence of tasks with its training rows drawn, on which algorithms are scored.

The sequence has four stretches, fixed by its length alone::

    tasks    0 ... warm_up - 1 | ... earlier - 1 | earlier  | earlier + 1 ... n - 1
    role     fix the inputs    |                 | a buffer | later tasks: the test
             <------ choose the algorithm ------>

A score belongs to a pair of consecutive tasks, and is filed under the second. Whatever was fitted
on the first r tasks is fixed, in the sense of condition (15), for the pairs from task r + 1 on
(counting from 0): the pair of task r still holds task r - 1. Hence the buffer.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from lifebound._support.arrays import Floats
from lifebound.learners.changing.pairs import Pairs
from lifebound.learners.linear.classifier import signs_of, two_classes
from lifebound.learners.linear.outcomes import Classes
from lifebound.tables.columns import MAX_CELLS
from lifebound.tasks.collection import TaskCollection, TaskSplit
from lifebound.tasks.encoding import Encoding
from lifebound.tasks.order import Labelled, in_time_order, order_matters
from lifebound.tasks.scaling import Scaling

# Two to choose on, the buffer, and two to test on.
FEWEST_TASKS = 5
MOST_WARM_UP_TASKS = 100


@dataclass(frozen=True, eq=False)
class TaskSequence:
    """Tasks in order of time, as numbers in their own units and labels of -1 and +1."""

    tasks: TaskCollection
    split: TaskSplit
    encoding: Encoding
    outcome: Classes
    scaling: Scaling
    warm_up: int
    earlier: int
    labelled: Labelled

    @classmethod
    def draw(
        cls,
        rows: TaskCollection,
        *,
        samples: int,
        rng: np.random.Generator,
        test_size: float = 0.3,
        standardise: bool = True,
        labelled: Labelled | None = None,
    ) -> "TaskSequence":
        """Draw the training rows. Tasks that are too small drop out, and the gap closes.

        By default the earlier tasks decide which rows are `labelled`, which costs a bound nothing.
        """
        n = len(usable := rows.take(rows.larger_than(samples, FEWEST_TASKS)))
        earlier = int(np.clip(n - 1 - round(test_size * n), 2, n - 3))
        warm_up = int(np.clip(n // 10, 1, min(MOST_WARM_UP_TASKS, earlier)))
        encoding = Encoding.fit(usable.X, slice(usable.starts[warm_up]))
        labelled = labelled or ("first" if order_matters(usable.take(slice(earlier))) else "random")
        usable = in_time_order(usable) if labelled == "first" else usable
        table, outcome = usable.table, two_classes(usable.y)
        signs = signs_of(usable.y, outcome, len(table))
        tasks = replace(usable, X=encoding.numbers(table), y=signs)
        first = tasks.take(slice(warm_up)).X
        scaling = _scaling(first) if standardise else Scaling.none(first.shape[1])
        if not standardise and encoding.is_plain(table):
            warm_up = 0
        split = replace(
            tasks.split(samples, rng if labelled == "random" else None),
            tasks_left_out=len(rows) - n,
            rows_left_out=len(rows.y) - len(signs),
        )
        return cls(tasks, split, encoding, outcome, scaling, warm_up, earlier, labelled)

    def draws(self, count: int | None, rng: np.random.Generator) -> list["TaskSequence"]:
        """Return this draw of the training rows and further ones, `count` in all.

        By default they are enough to steady the choice on a short sequence, at little cost.
        """
        if self.labelled == "first":
            return [self]
        tasks = self.tasks
        count = count or max(1, min(20, ceil(1000 / len(tasks)), 200_000 // len(tasks.y)))
        if count * tasks.X.size > MAX_CELLS:
            raise ValueError(f"{count} draws of these data would hold over {MAX_CELLS:,} cells")
        splits = (tasks.split(self.split.m, rng) for _ in range(count - 1))
        return [self, *(replace(self, split=split) for split in splits)]

    def pairs(self, start: int = 1, stop: int | None = None) -> Pairs:
        """Return the pairs whose second task is from ``start`` up to ``stop``."""
        return Pairs(self.split.take(slice(start - 1, stop)), self.scaling, self.outcome)


def _scaling(first: Floats) -> Scaling:
    """A feature that is constant at first may matter later, so it is measured by its own size."""
    fitted = Scaling.fit(first)
    size = np.maximum(np.abs(fitted.centre), 1)
    return Scaling(fitted.centre, np.where(np.isfinite(fitted.spread), fitted.spread, size))
