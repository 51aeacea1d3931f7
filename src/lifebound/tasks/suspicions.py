"""Columns that could mislead: those that give the label away, and those that may group tasks."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lifebound._support.arrays import Floats
from lifebound.tables.cells import hashable
from lifebound.tables.columns import MAX_CLASSES, listed
from lifebound.tasks.collection import TaskCollection

FEWEST_ROWS = 20
_CELLS_EXAMINED, _ROWS_EXAMINED = 2_000_000, 50_000
_STEADY_TASKS = 0.8
_IDENTIFIER = "an identifier"
_IDENTIFIER_NAME = re.compile(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$|^Unnamed: \d+$")


class DataWarning(UserWarning):
    """The data, or their use, may break an assumption of the certificate."""


def give_aways(features: pd.DataFrame, labels: Any, task: Any) -> dict[Hashable, str]:
    """Name the columns that are no features unless the user names them, and say what each is.

    An identifier predicts the label if the rows were numbered after sorting, and a recoded label
    always does. Neither will for a new row. The rows are in the order of the user's table.

    >>> x = np.random.default_rng(0).normal(size=40)
    >>> give_aways(pd.DataFrame({"x": x, "row": range(40), "won": 5 * (x > 0)}), x > 0, [0] * 40)
    {'row': 'an identifier', 'won': 'a recoding of the label'}
    """
    if len(features) < FEWEST_ROWS:
        return {}
    labels, tasks = pd.Series(np.asarray(labels)), pd.factorize(pd.Series(task))[0]
    order = np.argsort(tasks, kind="stable")
    sorted_labels = is_sorted(labels.iloc[order], tasks[order])
    step = 1 + len(features) // _ROWS_EXAMINED
    found = {}
    for name, column in features.items():
        if _recodes(column.iloc[::step], labels.iloc[::step]):
            found[name] = "a recoding of the label"
        elif (values := _whole_numbers(column)) is not None and (
            _IDENTIFIER_NAME.search(str(name))
            or _never_repeats(values[~np.isnan(values)])
            or (sorted_labels and _is_monotone(np.diff(values[order])[np.diff(tasks[order]) == 0]))
        ):
            found[name] = _IDENTIFIER
    return found


def suspicions(tasks: TaskCollection) -> list[str]:
    """Return a sentence for each feature that the user named, although it gives the label away."""
    if not is_table(tasks.X):
        return []
    as_given = np.argsort(tasks.source_rows)
    found = give_aways(
        pd.DataFrame(tasks.X).iloc[as_given], tasks.y[as_given], tasks.task_of_row[as_given]
    )
    return [
        f"The feature {name!r} looks like {kind}. It may give the label away, which it will not do "
        "for new rows. Leave it out, unless you will know it before the label."
        for name, kind in found.items()
        # In an array, a column that fixes the label is as a rule an example made by hand.
        if kind == _IDENTIFIER or tasks.feature_names
    ]


def task_properties(tasks: TaskCollection, fixed: Sequence[Hashable]) -> pd.DataFrame:
    """Return, with a row a task, the `fixed` columns and the others that have one value a task."""
    others = [] if tasks.others is None else list(tasks.others)
    found, first = {}, tasks.starts[tasks.task_of_row]
    for name in dict.fromkeys([*fixed, *others]):
        if (column := tasks.column(name)) is None:
            known = listed([*others, *(tasks.feature_names or ())], 50)
            raise ValueError(f"there is no column {name!r} to hold fixed, among {known or 'none'}")
        codes = pd.factorize(hashable(column))[0]
        steady = (tasks.task_means(codes == codes[first]) == 1).mean() >= _STEADY_TASKS
        if name in fixed or (steady and not _recodes(column, pd.Series(tasks.y))):
            found[name] = column.iloc[tasks.starts].reset_index(drop=True)
            if _IDENTIFIER_NAME.search(str(name)):  # Such numbers are names, not measurements.
                found[name] = "#" + found[name].astype(str)
    return pd.DataFrame(found, range(len(tasks)))


def is_sorted(labels: pd.Series, task: Any) -> bool:
    """Whether rows, which lie task after task, were sorted by their labels within each task."""
    codes, within = pd.factorize(labels, sort=True)[0], np.diff(task) == 0
    if codes.max() >= MAX_CLASSES:
        steps = np.diff(codes)[within]
        return _is_monotone(steps[steps != 0])
    # Classes may come in any order, but each comes in one run.
    changes = np.count_nonzero(np.diff(codes)[within])
    fewest = len(pd.unique(task * MAX_CLASSES + codes)) - (~within).sum() - 1
    return bool(10 <= changes <= 1.02 * fewest and 3 * changes <= within.sum())


def is_table(X: Any) -> bool:
    """Whether inputs can be examined: a table or texts, but not images or a sparse matrix."""
    if isinstance(X, list):
        return isinstance(X[0], str)
    return isinstance(X, pd.DataFrame | pd.Series | np.ndarray) and X.ndim <= 2


def examined(tasks: TaskCollection) -> TaskCollection:
    """Keep as many whole tasks, evenly spaced, as a check needs."""
    rows = min(_ROWS_EXAMINED, _CELLS_EXAMINED // np.size(tasks.X[:1]))
    return tasks.take(slice(None, None, max(1, min(len(tasks.y) // rows, len(tasks) // 2))))


def _whole_numbers(column: pd.Series) -> Floats | None:
    if column.dtype.kind not in "iuf":
        return None
    values: Floats = column.to_numpy(dtype=float, na_value=np.nan)
    known = values[~np.isnan(values)]
    whole = known.size >= FEWEST_ROWS and (np.isfinite(known) & (known == known.round())).all()
    return values if whole else None


def _never_repeats(values: Floats) -> bool:
    """Whether numbers only rise or fall, or differ although chance would make many equal."""
    low, high = np.quantile(values, [0.1, 0.9])
    middle = values[(low <= values) & (values <= high)]
    # No distribution on this range has fewer equal pairs than the uniform one.
    by_chance = len(middle) * -np.expm1(-len(middle) / (2 * (high - low + 1)))
    repeats = len(middle) - len(pd.unique(middle))
    return _is_monotone(np.diff(values)) or bool(by_chance >= 12 and repeats <= by_chance / 20)


def _is_monotone(steps: Floats) -> bool:
    steps = steps[~np.isnan(steps)]
    return len(steps) >= FEWEST_ROWS - 1 and bool((steps > 0).all() or (steps < 0).all())


def _recodes(column: pd.Series, labels: pd.Series) -> bool:
    """Whether a column of few values fixes the label, or the reverse. A gap counts as a value."""
    classes = pd.factorize(labels)[0]
    if classes.max() >= MAX_CLASSES:
        if column.dtype.kind not in "iuf" or labels.dtype.kind not in "iuf" or column.nunique() < 2:
            return False
        ranks = pd.DataFrame({"column": column.array, "label": labels.array}).corr("spearman")
        return bool(abs(ranks.to_numpy()[0, 1]) > 0.9999)
    if column.dtype == object:
        column = column.astype(str).where(column.notna())  # Cells may be lists.
    codes = pd.factorize(column)[0]
    if codes.max() >= max(10, classes.max() + 1):
        codes = np.minimum(codes, 0)  # Then only whether it is filled in can tell.
    counts = np.zeros((classes.max() + 1, codes.max() + 2))
    np.add.at(counts, (classes, codes + 1), 1)
    return any(_fixes(table) for table in (counts, counts.T, counts[:, 1:], counts[:, 1:].T))


def _fixes(counts: Floats) -> bool:
    """Whether knowing the row of a table of counts removes nearly all errors about the column."""
    if not counts.size:
        return False
    knowing, guessing = (counts.sum() - best for best in (counts.max(1).sum(), counts.sum(0).max()))
    return bool(guessing >= 10 and knowing <= 0.02 * guessing)
