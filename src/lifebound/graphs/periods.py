"""Links in time: tasks depend on each other if they lie within a window."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lifebound._support.arrays import Ints
from lifebound.graphs.task_graph import TaskGraph
from lifebound.tables.times import Times, as_times

# A window is doubted if, among this many different times or more, so few have another within it.
_ENOUGH_TIMES, _FEWEST_LINKED = 20, 0.05
_ENOUGH_BURSTS = 5


@dataclass(frozen=True, eq=False)
class Periods:
    """The time of each task's first row and of its last, and the window that links tasks."""

    first: Times
    last: pd.Series
    window: Any

    @classmethod
    def of(cls, time: Any, window: Any, owners: Ints) -> "Periods":
        """Take one time a row, whose task is in `owners`."""
        times = as_times(time)
        by_task = times.values.groupby(owners)
        periods = cls(replace(times, values=by_task.min()), by_task.max(), times.window(window))
        _require_plausible(times, periods.window)
        return periods

    def take(self, tasks: Ints) -> "Periods":
        first = replace(self.first, values=self.first.values.iloc[tasks])
        return Periods(first, self.last.iloc[tasks], self.window)

    def graph(self) -> TaskGraph:
        """Place a task at its first row, and widen the window by the longest, to lose no link."""
        first, window = self.first.values, self.window
        if not first.equals(self.last):
            longest = (self.last - first).max()
            # A float keeps its own precision, by which the window's end is rounded up.
            window = window + (int(longest) if first.dtype.kind in "iu" else longest)
        return within_window(first, window)


def within_window(times: pd.Series, window: Any) -> TaskGraph:
    """Link the entries that are at most `window` apart, which is a ``Timedelta`` for dates."""
    if times.empty:
        return TaskGraph.unlinked(0)
    if times.dtype.kind in "mM":
        values, window = times.array.asi8, window // pd.Timedelta(1, times.dt.unit)
    else:
        values = times.to_numpy()
    order = np.argsort(values, kind="stable")
    return TaskGraph(len(values), order, _window_ends(values[order], window))


def _require_plausible(times: Times, window: Any) -> None:
    """Refuse a window such as 7, meant as days, for times that count seconds."""
    distinct = times.values.drop_duplicates()
    if not window or len(distinct) < _ENOUGH_TIMES:
        return
    graph = within_window(distinct, window)
    # Rows that were logged in one burst say nothing about the gaps between the bursts.
    bursts = int(graph.components().max()) + 1
    whole = distinct.max() - distinct.min()
    linked = graph.linked_to(np.ones(len(graph), bool)).mean()
    only_bursts = not times.dated and bursts >= _ENOUGH_BURSTS and 1000 * bursts * window < whole
    if linked < _FEWEST_LINKED or only_bursts:
        raise ValueError(
            f"the window of {window} links next to nothing: the times fall into {bursts:,} "
            f"unlinked stretches over a span of {whole}. Is it in the unit of the times? Seven "
            "days are 604800 seconds. Widen it, which is always safe, or give 0 to link only tasks "
            "of the same time"
        )


def _window_ends(times: NDArray[Any], width: Any) -> Ints:
    """For sorted times, count the tasks up to the end of the window that each one opens."""
    if times.dtype.kind == "f":
        # Each is rounded in its own precision, which may be single.
        rounding = _rounding(np.abs(times).max()) + _rounding(width)
        times = times.astype(float)
        ends = times + (float(width) + rounding)
    else:  # Python's integers neither overflow nor lose the last digits of a timestamp.
        times = times.astype(object)
        ends = times + int(min(width, times[-1] - times[0]))
    return np.asarray(np.searchsorted(times, ends, side="right"), np.int64)


def _rounding(size: Any) -> float:
    precision = np.finfo(size.dtype if isinstance(size, np.floating) else float)
    return 4 * float(precision.eps) * float(size)
