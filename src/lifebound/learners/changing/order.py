"""From a table with one row an example to its tasks, in order of time.

In a wrong order the later tasks lie among the earlier ones, the drift is hidden, and every bound is
too low. So names stand for times only where nothing in the table speaks against it.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from lifebound._support.arrays import Ints
from lifebound.tables.cells import option
from lifebound.tables.columns import listed
from lifebound.tables.times import Times, as_times, times_for_order
from lifebound.tasks.collection import TaskCollection
from lifebound.tasks.links import Column, Columns
from lifebound.tasks.natural_order import natural_codes
from lifebound.tasks.order import first_dates

Order = Literal["names", "file"] | None

# Numbers that count tasks leave few values out. Random codes leave out nearly all.
_SPARSEST_COUNT = 5
_YEAR_LAST = re.compile(r"\d.*FY\W*\d", re.IGNORECASE)
_NEARLY_ALL = 0.9


def in_order(
    X: Any, y: Column, task: Column, time: Column | Times | None, order: Order
) -> tuple[TaskCollection, Times | None]:
    """Order the tasks by their first time, and ties by name. Also return how times were read.

    Without a time the names decide: as times if they tell one, such as Q1 2010, and else as text.
    `order` says that the names are right whatever else the table suggests, or that its rows are.
    """
    if order not in (None, "names", "file"):
        raise ValueError(f"order must be 'names' or 'file', got {order!r}")
    if order and time is not None:
        raise ValueError(f"give {option('time')} or {option('order')}, not both")
    table = Columns(X)
    labels, names = table.label(y), table.one(task, "task")
    times: Times | None
    if isinstance(time, Times):
        column, times = time.values, time
    else:
        column = names if time is None else table.one(time, "time")
        times = None if order == "file" else times_for_order(column)
    rows = table.collection(y, labels, names)
    values = column if times is None else times.values
    places = np.arange(len(values)) if order == "file" else natural_codes(values)[0]
    rows = rows.take(np.argsort(_spans(places, rows)[0], kind="stable"))
    stated = times is not None and (times.dated or time is not None)
    if not (order or stated or getattr(column.dtype, "ordered", False)):
        _require_no_doubt(rows, column)
    return replace(rows, times=first_dates(rows) if time is None else pd.Series(places)), times


def _require_no_doubt(rows: TaskCollection, column: pd.Series) -> None:
    names = column.iloc[rows.source_rows[rows.starts]].astype(str)
    if doubt := _other_times(rows) or _doubt_of_names(rows, names):
        raise ValueError(
            f"in which order did the tasks happen? By name they would start with "
            f"{listed(names.unique().tolist(), 3)}, but {doubt}. Name a column of times with "
            f"{option('time')}; or say that the 'file' or the 'names' have the right order, with "
            f"{option('order')}"
        )


def _doubt_of_names(rows: TaskCollection, names: pd.Series) -> str | None:
    first, last = _spans(np.arange(len(rows.y)), rows)
    if _are_counted(names):
        return None
    if names.str.contains(_YEAR_LAST).all() and not _by_last_number(names):
        return "that sorts them by their period before their year"
    if (np.diff(first) > 0).all():
        return None
    # A number may be a time, unless the file plainly lists whole tasks in an order of its own.
    in_blocks = (last - first + 1 == rows.sizes).all() and not (np.diff(first) < 0).all()
    if not in_blocks and pd.to_numeric(names, errors="coerce").notna().all():
        return None
    return f"the file starts with {listed(names.iloc[np.argsort(first)].unique().tolist(), 3)}"


def _are_counted(names: pd.Series) -> bool:
    """Whether names differ only in a number that counts them, or in a year and what follows it.

    >>> [_are_counted(pd.Series(x)) for x in (["day 7", "day 21", "day 14"], ["a417", "a82", "a9"])]
    [True, False]
    """
    if names.str.casefold().str.replace(r"\d+", "0", regex=True).nunique() > 1:
        return False
    numbers = pd.DataFrame(names.str.findall(r"\d{1,18}").tolist()).fillna(0).astype(np.int64)
    varying = numbers.loc[:, numbers.nunique() > 1].to_numpy()
    if varying.shape[1] != 1:
        return not varying.size or bool(((varying[:, 0] >= 1900) & (varying[:, 0] < 2100)).all())
    steps = np.diff(np.unique(varying))
    return bool(steps.mean() <= _SPARSEST_COUNT * np.gcd.reduce(steps))


def _by_last_number(names: pd.Series) -> bool:
    return bool(names.str.findall(r"\d+").str[-1].astype(float).is_monotonic_increasing)


def _other_times(rows: TaskCollection) -> str | None:
    """Notice a column with no role whose dates put the tasks one after another, in another way."""
    for name, column in () if rows.others is None else rows.others.items():
        with suppress(ValueError):  # No one asked for this column, so it need not hold times.
            if not as_times(column.iloc[rows.source_rows[rows.starts]].astype(str)).dated:
                continue
            first, last = _spans(natural_codes(as_times(column.astype(str)).values)[0], rows)
            by_time = np.argsort(first, kind="stable")
            apart = last[by_time[:-1]] <= first[by_time[1:]]
            if 2 * len(np.unique(first)) > len(rows) > 2 and apart.mean() >= _NEARLY_ALL:
                agreement = np.corrcoef(np.arange(len(rows)), by_time)[0, 1]
                if agreement < _NEARLY_ALL:
                    return f"the dates in the column {name!r} give another order"
    return None


def _spans(values: Ints, rows: TaskCollection) -> tuple[Ints, Ints]:
    """Return each task's least and greatest value, given one for each row of the input."""
    values = values[rows.source_rows]
    return np.minimum.reduceat(values, rows.starts), np.maximum.reduceat(values, rows.starts)
