"""Rows in tasks, and their split into labelled rows and rows to score on."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing

from lifebound._support import validation as valid
from lifebound._support.arrays import Bools, Floats, Ints
from lifebound.tables.cells import option
from lifebound.tables.columns import without_gaps
from lifebound.tasks.encoding import as_frame
from lifebound.tasks.natural_order import natural_codes

_ONE_ROW_EACH = f"Is {option('task')} the right column?"


@dataclass(frozen=True, eq=False, repr=False)
class TaskCollection:
    """Rows that lie task after task, so that no step has to loop over tasks.

    Build one with :func:`link_tasks` or :meth:`from_arrays`. Tasks are in the natural order of
    their names (task 10 follows task 9), and rows keep their order within a task.

    Attributes
    ----------
    X : data frame, array, sparse matrix or list
        The inputs, in the type that they were given in: numbers, text, gaps or images.
    y : ndarray of shape (rows,)
        The labels, as they were given.
    sizes, names : ndarray of shape (tasks,)
        Each task's number of rows, and its name.
    source_rows : ndarray of shape (rows,)
        The position of each row in the input.
    others, times : DataFrame, Series or None
        For each row of the input, the columns that were given no role, and the time.

    Examples
    --------
    >>> tasks = TaskCollection.from_arrays(["good", "bad", "fine"], [5, 1, 3], ["t10", "t9", "t10"])
    >>> tasks.names.tolist(), tasks.sizes.tolist(), tasks.X, tasks.y.tolist()
    (['t9', 't10'], [1, 2], ['bad', 'good', 'fine'], [1, 5, 3])
    """

    X: Any
    y: NDArray[Any]
    sizes: Ints
    names: NDArray[Any]
    source_rows: Ints
    others: pd.DataFrame | None = None
    times: pd.Series | None = None

    @classmethod
    def from_arrays(cls, X: Any, y: ArrayLike, task: ArrayLike) -> "TaskCollection":
        """Group rows by task, given an input, a label and the task's name for each row."""
        rows = row_count(inputs := indexable(X))
        labels = without_gaps(y, "label", rows).to_numpy()
        codes, names = natural_codes(without_gaps(task, "task", rows))
        as_given = cls(inputs, labels, np.bincount(codes), names, np.arange(rows))
        return as_given._with_rows(np.argsort(codes, kind="stable"), as_given.sizes, names)

    @classmethod
    def stacked(cls, features: Floats, labels: NDArray[Any]) -> "TaskCollection":
        """Take n tasks of m rows each, as arrays of shape (n, m, d) and (n, m)."""
        n, m, d = features.shape
        X, y = features.reshape(n * m, d), labels.reshape(n * m)
        return cls(X, y, np.full(n, m), np.arange(n), np.arange(n * m))

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator["TaskCollection"]:
        """Yield each task as a collection of its own."""
        for at, (start, size) in enumerate(zip(self.starts, self.sizes, strict=True)):
            one = slice(at, at + 1)
            yield self._with_rows(start + np.arange(size), self.sizes[one], self.names[one])

    def __repr__(self) -> str:
        return f"TaskCollection(tasks={len(self)}, rows={len(self.y)})"

    @property
    def feature_names(self) -> tuple[Hashable, ...] | None:
        """The names of the columns, if the inputs are a data frame."""
        return tuple(self.table.columns) if hasattr(self.X, "columns") else None

    @property
    def table(self) -> pd.DataFrame:
        """The inputs as a pandas frame, whose index names each row as the user knows it."""
        frame = as_frame(self.X)[0]
        if not isinstance(self.X, pd.DataFrame):
            frame.index = pd.Index(self.source_rows)
        return frame

    @property
    def features(self) -> Floats:
        """For tasks of m rows each, ``X`` as an array of shape (n, m, d)."""
        return np.asarray(self.X).reshape(*self.labels.shape, -1)

    @property
    def labels(self) -> NDArray[Any]:
        """For tasks of m rows each, ``y`` as an array of shape (n, m)."""
        if np.ptp(self.sizes):
            raise ValueError("tasks of unequal size cannot be stacked: their rows are in X and y")
        return self.y.reshape(len(self), -1)

    @property
    def centres(self) -> Floats:
        """For tasks of m rows each, the mean row of each task, of shape (n, d)."""
        return np.asarray(self.features.mean(axis=1))

    @property
    def starts(self) -> Ints:
        """The position of each task's first row."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def task_of_row(self) -> Ints:
        """The position of each row's task."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def places(self) -> Ints:
        """The position of each row within its task."""
        return np.arange(len(self.y)) - np.repeat(self.starts, self.sizes)

    @property
    def row_weights(self) -> Floats:
        """Weights of mean 1, under which every task counts the same."""
        return np.repeat(self.sizes.mean() / self.sizes, self.sizes)

    def task_sums(self, values: ArrayLike) -> Floats:
        """Add up the rows of ``values`` within each task."""
        return np.add.reduceat(np.asarray(values, dtype=float), self.starts, axis=0)

    def task_means(self, values: ArrayLike) -> Floats:
        """Average one value a row within each task."""
        return self.task_sums(values) / self.sizes

    def centred(self, values: ArrayLike) -> Floats:
        """Subtract from each row of a table the mean row of its task."""
        table = np.asarray(values, dtype=float)
        return np.asarray(table - (self.task_sums(table) / self.sizes[:, None])[self.task_of_row])

    def map(self, transform: Callable[[Any], Any]) -> "TaskCollection":
        """Return the same tasks with the inputs ``transform(X)``, such as scaled ones."""
        return replace(self, X=transform(self.X))

    def take(self, which: ArrayLike | slice) -> "TaskCollection":
        """Keep the tasks given by positions, a mask or a slice, in that order."""
        chosen = _positions(len(self), which)
        sizes = self.sizes[chosen]
        shift = self.starts[chosen] - (np.cumsum(sizes) - sizes)
        rows = np.repeat(shift, sizes) + np.arange(sizes.sum())
        return self._with_rows(rows, sizes, self.names[chosen])

    def head(self, most: int) -> "TaskCollection":
        """Keep the first rows of each task."""
        return self.take_rows(np.flatnonzero(self.places < most))

    def take_rows(self, rows: Ints) -> "TaskCollection":
        """Keep these rows, which must lie task after task, and include one of each task."""
        return self._with_rows(rows, np.bincount(self.task_of_row[rows]), self.names)

    def column(self, name: Hashable) -> pd.Series | None:
        """Return a feature or one of the ``others``, with a value for each row, if there is one."""
        if self.others is not None and name in self.others:
            return self.others[name].iloc[self.source_rows]
        return self.table[name] if name in (self.feature_names or ()) else None

    def joined(self, other: "TaskCollection") -> "TaskCollection":
        """For two collections that can be stacked, give each task the rows of both."""
        features = np.concatenate([self.features, other.features], axis=1)
        return self.stacked(features, np.concatenate([self.labels, other.labels], axis=1))

    def larger_than(self, m: int, fewest: int = 1) -> Bools:
        """Mark the tasks that have a row to spare beyond `m`. There must be `fewest` of them."""
        if len(self) < fewest:
            raise ValueError(
                f"too few tasks: there are {len(self)}, and learning from some and testing on "
                f"others needs at least {fewest}"
            )
        if (large := self.sizes > m).sum() < fewest:
            most = np.sort(self.sizes)[-fewest] - 1
            raise ValueError(
                f"the tasks are too small: {fewest} must have {m + 1} rows ({m} to learn from and "
                f"one to test on), but {large.sum()} of the {len(self):,} have that many. "
                + (f"Set {option('samples')} to {most} or less" if most else _ONE_ROW_EACH)
            )
        return large

    def split(self, m: int, rng: np.random.Generator | None) -> "TaskSplit":
        """Draw ``m`` training rows from each task, or with no ``rng`` take its first ``m``.

        A task needs a row to score on, so tasks of ``m`` rows or fewer are left out, and counted.
        """
        large = self.larger_than(m := valid.count("samples, the training rows a task,", m))
        task = self.task_of_row
        rows = np.flatnonzero(large[task])
        if rng is not None:
            rows = rows[rng.permutation(len(rows))]
            rows = rows[np.argsort(task[rows], kind="stable")]
        drawn = self._with_rows(rows, self.sizes[large], self.names[large])
        left_out = len(self) - len(drawn), len(self.y) - len(rows)
        return TaskSplit(drawn, m, np.flatnonzero(large), *left_out)

    def _with_rows(self, rows: Ints, sizes: Ints, names: NDArray[Any]) -> "TaskCollection":
        if len(rows) == len(self.y) and (rows == np.arange(len(rows))).all():
            return replace(self, sizes=sizes, names=names)  # A large table is not copied in vain.
        X = self.X[rows] if isinstance(self.X, np.ndarray) else _safe_indexing(self.X, rows)
        y, source_rows = self.y[rows], self.source_rows[rows]
        return replace(self, X=X, y=y, sizes=sizes, names=names, source_rows=source_rows)


@dataclass(frozen=True, eq=False, repr=False)
class TaskSplit:
    """Exactly m training rows of each task, as the bounds ask, and the rest for validation.

    Attributes
    ----------
    rows : TaskCollection
        The n tasks that are large enough. The first m rows of each are its training rows.
    m : int
    kept : ndarray of shape (n,)
        The tasks' positions in the collection that was split.
    tasks_left_out, rows_left_out : int
        The tasks that were too small, and their rows.

    Examples
    --------
    >>> split = TaskCollection.from_arrays(list("abcd"), [0, 1, 0, 1], [1, 1, 1, 2]).split(2, None)
    >>> split.training.X, split.validation.X, split.rows_left_out
    (['a', 'b'], ['c'], 1)
    """

    rows: TaskCollection
    m: int
    kept: Ints
    tasks_left_out: int = 0
    rows_left_out: int = 0

    def __len__(self) -> int:
        return len(self.kept)

    def __repr__(self) -> str:
        return f"TaskSplit(tasks={len(self)}, m={self.m}, tasks_left_out={self.tasks_left_out})"

    @property
    def size_limit(self) -> str:
        """Words that keep a certificate from seeming to cover tasks that were too small."""
        if not (small := self.tasks_left_out):
            return ""
        return (
            f", for tasks with more than {self.m} rows (the {small:,} smaller ones, "
            f"{small / (small + len(self)):.1%} of all, are not covered)"
        )

    @cached_property
    def training(self) -> TaskCollection:
        """The m training rows of each task."""
        return self.rows.head(self.m)

    @cached_property
    def validation(self) -> TaskCollection:
        """The other rows of each task, of which there is at least one."""
        rows = self.rows
        spare = np.flatnonzero(rows.places >= self.m)
        return rows._with_rows(spare, rows.sizes - self.m, rows.names)

    def validation_means(self, values: Floats) -> Floats:
        """Given a value for each of ``rows``, average those of each task's validation rows."""
        rows = self.rows
        return rows.task_sums(values * (rows.places >= self.m)) / (rows.sizes - self.m)

    def map(self, transform: Callable[[Any], Any]) -> "TaskSplit":
        """Return the same split with the inputs ``transform(X)``."""
        return replace(self, rows=self.rows.map(transform))

    def take(self, which: ArrayLike | slice) -> "TaskSplit":
        """Keep the tasks given by positions, a mask or a slice, in that order."""
        chosen = _positions(len(self), which)
        return replace(self, rows=self.rows.take(chosen), kept=self.kept[chosen])


def _positions(count: int, which: ArrayLike | slice) -> Ints:
    return np.arange(count)[which if isinstance(which, slice) else np.asarray(which)]


def indexable(X: Any) -> Any:
    """Return inputs in a form whose rows can be picked. Only nested lists of numbers change."""
    if issparse(X):
        return X.tocsr()
    if hasattr(X, "shape"):
        return X
    if isinstance(X, str | bytes | dict) or not np.iterable(X):
        raise ValueError(f"X must hold one input a row, got {type(X).__name__}")
    rows = list(X)
    if rows and isinstance(rows[0], str | bytes | dict):
        return rows
    try:
        numbers = np.asarray(rows)
    except ValueError:  # Rows of different shapes, such as lists of words.
        return rows
    return numbers if numbers.dtype.kind in "biuf" else rows


def row_count(inputs: Any) -> int:
    shape = getattr(inputs, "shape", None) or (len(inputs),)
    if 0 in shape:
        raise ValueError(f"the features must be a table with rows and columns, got shape {shape}")
    return int(shape[0])
