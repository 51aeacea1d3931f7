"""Tell rows that were copied, as by a join or a second export, from rows that repeat by chance.

A learner that is scored on a copy of a row that it was given looks better than it is.
"""

import warnings
from collections.abc import Hashable, Sequence
from functools import reduce
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lifebound._support.arrays import Ints
from lifebound.tables.cells import hashable, option
from lifebound.tables.columns import listed
from lifebound.tasks.collection import TaskCollection
from lifebound.tasks.suspicions import FEWEST_ROWS, DataWarning, examined, is_table, suspicions

Copies = Literal["drop", "keep"] | None
Hashes = NDArray[np.uint64]

_MOST_COPIES = 10
_STANDARD_ERRORS = 3
_BEYOND_CHANCE = 1.5


def screened(
    tasks: TaskCollection, copies: Copies, groups: Ints, stacklevel: int = 3
) -> tuple[TaskCollection, list[str]]:
    """Settle the copies of rows and of tasks, then warn of features that give the label away.

    Return the rows to learn from, and the warnings. `groups` numbers the groups of linked tasks.
    """
    rows = without_copies(tasks, copies)
    if copies != "keep":
        require_no_copied_tasks(rows, groups)
    for text in (signs := suspicions(rows)):
        warnings.warn(text, DataWarning, stacklevel=stacklevel)
    return rows, signs


def without_copies(tasks: TaskCollection, copies: Copies = None) -> TaskCollection:
    """Return the tasks as they are, unless their rows are plainly copies.

    Then raise a ValueError, unless `copies` says to ``"drop"`` all but the first of each, or to
    ``"keep"`` them as separate examples. Only tables and lists of texts are examined.

    >>> x = np.repeat(np.random.default_rng(0).normal(size=100), 3)
    >>> tasks = TaskCollection.from_arrays(x[:, None], x > 0, np.arange(300) // 30)
    >>> without_copies(tasks, "drop")
    TaskCollection(tasks=10, rows=100)
    """
    if copies not in (None, "drop", "keep"):
        raise ValueError(f"copies must be 'drop' or 'keep', got {copies!r}")
    if copies == "keep" or not is_table(tasks.X) or len(tasks.y) < FEWEST_ROWS or len(tasks) < 2:
        return tasks
    if (differing := _columns_that_copies_differ_in(examined(tasks))) is None:
        return tasks
    first = ~pd.Series(_within(_row_hashes(tasks, differing), tasks)).duplicated().to_numpy()
    if copies == "drop":
        return tasks.take_rows(np.flatnonzero(first))
    but = f" but for {listed(differing, 6)}" if differing else ""
    raise ValueError(
        f"{(~first).sum():,} of the {len(first):,} rows repeat another row of their task{but}, "
        "label and all, in a way that chance does not explain. Are they copies, as a join makes? "
        "Then the learner would be scored on rows that it has seen. Say 'drop' to use one of each, "
        f"or 'keep' if each is a separate example, with {option('copies')}"
    )


def _columns_that_copies_differ_in(tasks: TaskCollection) -> list[Hashable] | None:
    """Return None if there are no copies. A join may add columns that tell its copies apart."""
    columns = {name: _hashes(column) for name, column in pd.DataFrame(tasks.X).items()}
    first = tasks.starts[tasks.task_of_row]
    varying = {name: cells for name, cells in columns.items() if (cells != cells[first]).any()}
    if varying and _are_copies(_joint(list(varying.values())), tasks):
        return []
    repeating = {name: cells for name, cells in varying.items() if _repeats(cells, tasks)}
    if 0 < len(repeating) < len(varying) and _are_copies(_joint(list(repeating.values())), tasks):
        return [name for name in varying if name not in repeating]
    return None


def _are_copies(inputs: Hashes, tasks: TaskCollection) -> bool:
    """Chance makes equal rows between tasks too, gives them other labels, and leaves some alone."""
    whole = _joint([inputs, _hashes(tasks.y)])
    _, places, times = np.unique(_within(whole, tasks), return_index=True, return_counts=True)
    if len(whole) - len(times) < max(10, len(whole) / 100):
        return False
    regular = _too_regular(times, tasks.sizes[tasks.task_of_row[places]])
    alone = (times == 1).sum() / len(whole)
    # Where features take few values, only a copy of the whole file stands out.
    labels_vary = len(pd.unique(whole)) > len(pd.unique(inputs))
    if regular and alone < 0.01 and labels_vary and len(times) > 3 * len(tasks):
        return True
    (same, chance), (same_inputs, chance_inputs) = (_equal_pairs(h, tasks) for h in (whole, inputs))
    keep_labels = same - chance >= 0.95 * (same_inputs - chance_inputs)
    # Labels that differ from task to task are not enough: the inputs must repeat too.
    if not (keep_labels and same > 3 * chance and same_inputs > _BEYOND_CHANCE * chance_inputs):
        return False
    # Draws with replacement from a task's own pool repeat too, but seldom, and not side by side.
    side_by_side = (whole[1:] == whole[:-1]).sum() > 0.8 * (len(whole) - len(times))
    return bool(regular or (same_inputs > 20 * chance_inputs and (alone < 0.3 or side_by_side)))


def _too_regular(times: Ints, sizes: Ints) -> bool:
    """Whether too many rows occur k times, for how few occur k - 1 and k + 1 times.

    Among n independent draws from any distribution, the values seen k times number
    C(n, k) sum p^k (1 - p)^(n - k) on average. By the Cauchy-Schwarz inequality that sum is
    log-convex in k. It stays so when it is multiplied by n^k and added over tasks.
    """

    def limits(k: int, n: Ints) -> tuple[float, float]:
        weights = np.prod([(j + 1) * n / (n - j) for j in range(k)], axis=0)
        margin = _STANDARD_ERRORS * np.linalg.norm(weights)
        one_more = np.prod(np.arange(1.0, k + 1))
        return weights.sum() - margin, weights.sum() + margin + 5 * one_more

    for k in range(2, min(times.max(), _MOST_COPIES) + 1):
        (_, below), (here, _), (_, above) = (
            limits(j, sizes[(times == j) & (sizes >= 2 * k)]) for j in (k - 1, k, k + 1)
        )
        if here > np.sqrt(below * above):
            return True
    return False


def require_no_copied_tasks(tasks: TaskCollection, groups: Ints) -> None:
    """Raise a ValueError if tasks have the very rows of a task in another of the `groups`.

    Where rows take few values, tasks may be equal by chance, and pass.
    """
    if not is_table(tasks.X):
        return
    rows = _row_hashes(tasks)
    content = pd.DataFrame({"rows": np.add.reduceat(rows, tasks.starts), "group": groups})
    again = content.duplicated("rows").to_numpy()
    copied = again & ~content.duplicated().to_numpy() & (tasks.sizes > 2)
    originals = rows[~again[tasks.task_of_row]]
    if copied.sum() > len(tasks) / 100 and len(pd.unique(originals)) > 0.9 * len(originals):
        raise ValueError(
            f"{copied.sum():,} tasks, such as {tasks.names[copied].tolist()[0]!r}, have the very "
            "rows of another task that they are not linked to. A copy is no new task: remove it, "
            "or, unless the tasks are a sequence, link the two by a group. If they are no copies, "
            f"say 'keep' with {option('copies')}"
        )


def _row_hashes(tasks: TaskCollection, ignored: Sequence[Hashable] = ()) -> Hashes:
    inputs = [
        _hashes(cells) for name, cells in pd.DataFrame(tasks.X).items() if name not in ignored
    ]
    return _joint([*inputs, _hashes(tasks.y)])


def _hashes(column: Any) -> Hashes:
    return np.asarray(pd.util.hash_pandas_object(hashable(pd.Series(column)), index=False))


def _joint(columns: list[Hashes]) -> Hashes:
    return reduce(lambda so_far, column: pd.util.hash_array(so_far) ^ column, columns)


def _within(hashes: Hashes, tasks: TaskCollection) -> Ints:
    """Number the values, so that two are equal only within a task."""
    return np.asarray(pd.factorize(pd.factorize(hashes)[0] * len(tasks) + tasks.task_of_row)[0])


def _repeats(hashes: Hashes, tasks: TaskCollection) -> bool:
    within, chance = _equal_pairs(hashes, tasks)
    return within > _BEYOND_CHANCE * chance


def _equal_pairs(hashes: Hashes, tasks: TaskCollection) -> tuple[float, float]:
    """Count the equal pairs within tasks, and as many as the pairs between tasks predict."""

    def pairs(counts: NDArray[Any]) -> float:
        return float(counts @ (counts - 1.0) / 2)

    within, possible = pairs(np.bincount(_within(hashes, tasks))), pairs(tasks.sizes)
    between = pairs(np.bincount(pd.factorize(hashes)[0])) - within
    return within, between * possible / (pairs(tasks.sizes.sum(keepdims=True)) - possible)
