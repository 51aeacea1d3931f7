"""A dependency graph stored by its cliques, so that a huge group costs no more than its size.

The tasks are written in one long row, ``members``, in which a task may take several *seats*. Seat
``p`` is linked to the seats after it, up to but not including ``reach[p]``, and ``reach`` never
falls. So each ``members[p:reach[p]]`` is a clique. A group is a stretch of seats with one reach, a
time window is a stretch whose reach slides, and a single edge is a group of two.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from lifebound._support.arrays import Bools, Floats, Ints

MAX_TASKS = 5_000_000
MAX_EDGES = 10_000_000


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Concatenate ``arange(start, stop)`` over all pairs."""
    lengths = stops - starts
    steps: Ints = np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)
    return steps


def require_size(tasks: int) -> None:
    """Refuse a number of tasks that no graph can have."""
    if not 0 <= tasks <= MAX_TASKS:
        raise ValueError(f"a graph holds 0 to {MAX_TASKS:,} tasks, got {tasks:,}")


def task_names(column: Any) -> pd.Index | None:
    """Return the index of a pandas column, unless it repeats or may merely number the rows."""
    if not isinstance(column, pd.Series | pd.DataFrame):
        return None
    index = column.index
    numbers_rows = index.dtype.kind in "iu" and index.name in (None, "row")
    return None if numbers_rows or not index.is_unique else index.to_flat_index()


@dataclass(frozen=True, eq=False, repr=False)
class TaskGraph:
    """A dependency graph on the tasks ``0, ..., n - 1``, stored without listing its edges.

    Build one with :func:`from_groups`, :func:`from_participants`, :func:`from_time_window`,
    :meth:`from_networkx` or :meth:`unlinked`. ``a | b`` has the links of both graphs, and
    ``len(a)`` is the number of tasks, at most 5,000,000. Time and memory grow with the number of
    labels that built the graph, however many edges they imply.

    A graph that is built from a pandas Series or frame whose index names the tasks keeps those
    ``names``, and is then matched to data by name.

    A graph is an assumption. The bounds need tasks with no link among them to be *mutually*
    independent, as they are when each link stands for a shared, independent cause.

    Examples
    --------
    >>> from lifebound.graphs import from_groups, from_time_window
    >>> graph = from_groups(["a", "b", "a", "c"]) | from_time_window([0, 1, 5, 9], 1)
    >>> graph.components().tolist()
    [0, 0, 0, 1]
    >>> graph.linked_to([0]).tolist()
    [False, True, True, False]
    """

    tasks: int
    members: Ints
    reach: Ints
    names: pd.Index | None = None

    @classmethod
    def unlinked(cls, tasks: int) -> "TaskGraph":
        """Return the graph of independent tasks, which has no edges."""
        require_size(tasks)
        return cls(tasks, np.zeros(0, np.int64), np.zeros(0, np.int64))

    @classmethod
    def from_networkx(cls, graph: nx.Graph, nodes: Iterable[Hashable] | None = None) -> "TaskGraph":
        """Convert an undirected graph with no self-loop. Task ``i`` is the ``i``-th of `nodes`.

        By default the nodes come in the graph's own order.
        """
        if not isinstance(graph, nx.Graph):
            raise ValueError(f"graph must be a networkx graph, got {type(graph).__name__}")
        if graph.is_directed():
            raise ValueError("the graph is directed, but dependence is mutual: use to_undirected()")
        require_size(len(graph))
        order = list(graph if nodes is None else nodes)
        index = {node: task for task, node in enumerate(order)}
        if len(order) != len(graph) or index.keys() != set(graph):
            raise ValueError("nodes must list each node of the graph exactly once")
        neighbours = dict(graph.adjacency())
        rows = [neighbours[node] for node in order]
        first = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64))
        second = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.int64)
        if (loops := first[first == second]).size:
            raise ValueError(f"node {order[loops[0]]!r} has a self-loop, so no cover can hold it")
        once = first < second
        members = np.column_stack([first[once], second[once]]).ravel()
        return cls(len(order), members, np.arange(members.size) // 2 * 2 + 2)

    def __len__(self) -> int:
        return self.tasks

    def __repr__(self) -> str:
        return f"<TaskGraph of {self.tasks:,} tasks>"

    def __or__(self, other: "TaskGraph") -> "TaskGraph":
        if not isinstance(other, TaskGraph):
            return NotImplemented
        if len(self) != len(other):
            raise ValueError(f"the graphs differ in size: {len(self)} and {len(other)} tasks")
        other = other.in_order_of(self.names) or other
        members = np.concatenate([self.members, other.members])
        reach = np.concatenate([self.reach, other.reach + self.members.size])
        names = other.names if self.names is None else self.names
        return TaskGraph(self.tasks, members, reach, names)

    def subgraph(self, tasks: ArrayLike) -> "TaskGraph":
        """Return the graph induced by `tasks` (indices or a mask), numbered in the order given."""
        chosen = self._indices(tasks)
        if pd.Index(chosen).has_duplicates:
            raise ValueError("tasks must not repeat")
        seats, owners = self._seats_of(chosen)
        order = np.argsort(seats)
        seats = seats[order]
        reach = np.searchsorted(seats, self.reach[seats])
        names = None if self.names is None else self.names[chosen]
        return TaskGraph(chosen.size, owners[order], reach, names)

    def components(self) -> Ints:
        """Label each task with its connected component, counting from 0."""
        seats = np.flatnonzero(self._forward > 0)
        chains = coo_array(
            (np.ones(seats.size, bool), (self.members[seats], self.members[seats + 1])),
            shape=(self.tasks, self.tasks),
        )
        return np.asarray(connected_components(chains, directed=False)[1], dtype=np.int64)

    def linked_to(self, tasks: ArrayLike) -> Bools:
        """Mark each task that has a neighbour among `tasks` (indices or a mask).

        A task is not its own neighbour.
        """
        given = np.zeros(self.tasks, bool)
        given[self._indices(tasks)] = True
        seated = given[self.members]
        before = np.concatenate([[0], np.cumsum(seated)])
        linked = np.zeros(self.tasks, bool)
        linked[self.members[before[self.reach] - before[self._back] > seated]] = True
        return linked

    def linked_sum(self, values: Floats) -> Floats:
        """For each task, add to its own value those of its neighbours, once a shared cause."""
        seated = values[self.members]
        totals = np.concatenate([[0.0], np.cumsum(seated)])
        others = totals[self.reach] - totals[self._back] - seated
        return values + np.bincount(self.members, others, minlength=self.tasks)

    def in_order_of(self, names: pd.Index | None) -> "TaskGraph | None":
        """Return the links among the tasks of these names, or ``None`` if it does not have them."""
        if self.names is None or names is None:
            return None
        if self.names.equals(names):
            return self
        places = self.names.get_indexer(names)
        return self.subgraph(places) if (places >= 0).all() else None

    def to_networkx(self) -> nx.Graph:
        """List the edges in a networkx graph. More than 10,000,000 linked pairs are refused."""
        graph = nx.empty_graph(self.tasks)
        first, second = self._edges()
        graph.add_edges_from(zip(first.tolist(), second.tolist(), strict=True))
        return graph

    def _indices(self, tasks: ArrayLike) -> Ints:
        chosen = np.asarray(sorted(tasks) if isinstance(tasks, set | frozenset) else tasks)
        if chosen.dtype == bool and chosen.shape == (self.tasks,):
            return np.flatnonzero(chosen)
        if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
            raise ValueError(f"tasks must be a list of indices, or a mask of length {self.tasks}")
        if (outside := chosen[(chosen < 0) | (chosen >= self.tasks)]).size:
            raise ValueError(f"there is no task {outside[0]} in a graph of {self.tasks} tasks")
        return chosen.astype(np.int64)

    # The rest serves the other modules of this package.

    @cached_property
    def _back(self) -> Ints:
        """The first seat that each seat is linked to, or the seat itself."""
        earlier = np.bincount(self.reach, minlength=self.reach.size + 1)
        return np.cumsum(earlier)[:-1]

    @property
    def _forward(self) -> Ints:
        """The number of later seats that each seat is linked to."""
        return self.reach - np.arange(self.reach.size) - 1

    @cached_property
    def _seats(self) -> tuple[Ints, Ints]:
        """Task ``i`` sits at ``seats[starts[i]:starts[i + 1]]``; this is ``(starts, seats)``."""
        counts = np.bincount(self.members, minlength=self.tasks)
        return np.concatenate([[0], np.cumsum(counts)]), np.argsort(self.members, kind="stable")

    def _seats_of(self, tasks: Ints) -> tuple[Ints, Ints]:
        """All seats of `tasks`, and for each seat the place in `tasks` of its owner."""
        starts, seats = self._seats
        first, last = starts[tasks], starts[tasks + 1]
        return seats[ranges(first, last)], np.repeat(np.arange(tasks.size), last - first)

    def _edges(self) -> tuple[Ints, Ints]:
        """Both ends of each link. A pair appears once for each cause that it shares."""
        if (pairs := self._forward.sum()) > MAX_EDGES:
            raise ValueError(
                f"{pairs:,} linked pairs are too many to list; the limit is {MAX_EDGES:,}"
            )
        later = ranges(np.arange(self.reach.size) + 1, self.reach)
        return np.repeat(self.members, self._forward), self.members[later]

    def _adjacency(self) -> csr_array:
        first, second = self._edges()
        half = csr_array((np.ones(first.size, bool), (first, second)), shape=(self.tasks,) * 2)
        return half + half.T


def as_task_graph(graph: TaskGraph | nx.Graph) -> tuple[TaskGraph, list[Hashable]]:
    """Return either kind of graph as a `TaskGraph`, with the caller's name for each task."""
    if isinstance(graph, TaskGraph):
        return graph, list(range(len(graph)))
    return TaskGraph.from_networkx(graph), list(graph)
