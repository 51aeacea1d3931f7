"""Worlds made of fair coins, in which Hoeffding's lemma is nearly an equality."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.special import logsumexp
from scipy.stats import binom

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.verification.formula import LinearBound
from lifebound.verification.outcomes import require_small, soft_maximum

# Beyond this many coins the slack of a sharp moment is lost in rounding.
MOST_COINS = 100_000
MOST_GRAPH_TASKS = 200


@dataclass(frozen=True)
class Coins:
    """``count`` items, each showing a fair coin that it may share with others.

    The items are the labels of a sample (Theorem 1) or tasks (Theorems 3 and 6). Two predictors
    compete: one always says heads and the other tails, so each has true risk 1/2. Only the number
    of ``heads`` matters, and ``log_probability`` is its exact law.
    """

    description: str
    count: int
    heads: Ints
    log_probability: Floats

    @classmethod
    def copies(cls, coins: int, times: int = 1) -> "Coins":
        """Independent coins, each shown by ``times`` items."""
        coins = valid.count("the number of coins", coins)
        times = valid.count("the number of copies", times)
        description = f"{coins} coins" + (f", {times} copies each" if times > 1 else "")
        require_small(description, coins, MOST_COINS, "coins")
        tosses = np.arange(coins + 1)
        return cls(description, coins * times, tosses * times, binom.logpmf(tosses, coins, 0.5))

    @classmethod
    def pairs(cls, count: int) -> "Coins":
        """A sequence in which tasks 2j and 2j + 1 share a coin. It meets condition (15)."""
        count = valid.count("the number of tasks", count, least=2)
        paired = cls.copies(count // 2, 2)
        heads, log_probability = paired.heads, paired.log_probability
        if count % 2:
            heads = np.concatenate([heads, heads + 1])
            log_probability = np.tile(log_probability, 2) - np.log(2)
        return cls(f"{count} tasks in pairs", count, heads, log_probability)

    @classmethod
    def on_graph(cls, graph: nx.Graph) -> "Coins":
        """Tasks whose dependency graph is exactly ``graph``.

        One of ``clique_partitions(graph)`` is drawn, and each of its cliques tosses one coin.
        Neighbours share a coin in some partition, so they are dependent. Tasks with no edge among
        them are independent fair coins in every partition, so they are mutually independent.
        """
        count = require_graph(graph)
        shapes = Counter(tuple(sorted(map(len, parts))) for parts in clique_partitions(graph))
        law = np.zeros(count + 1)
        for sizes, times in shapes.items():
            given = np.ones(1)
            for size in sizes:
                given = (np.pad(given, (0, size)) + np.pad(given, (size, 0))) / 2
            law += given * times / shapes.total()
        heads = np.flatnonzero(law)
        description = f"{count} tasks, {graph.number_of_edges()} edges"
        return cls(description, count, heads, np.log(law[heads]))

    @property
    def probability(self) -> Floats:
        return np.exp(self.log_probability)

    def excess(self, bound: LinearBound) -> Floats:
        """Return the excess of the worst hyper-posterior, for each number of heads."""
        share = self.heads / self.count
        errors = np.stack([share, 1 - share], axis=1)
        return soft_maximum(0.5 - bound.empirical * errors, bound.kl)

    def log_moment(self, bound: LinearBound) -> float:
        return float(logsumexp(self.log_probability + self.excess(bound) / bound.kl))

    def gap_log_moment(self, lam: float) -> float:
        """Return ``log E exp(lam * (1/2 - share of heads))``."""
        return float(logsumexp(self.log_probability + lam * (0.5 - self.heads / self.count)))


def require_graph(graph: nx.Graph) -> int:
    """Return the number of tasks in a dependency graph that is small enough for a world."""
    if not isinstance(graph, nx.Graph) or graph.is_directed() or graph.is_multigraph():
        raise ValueError("graph must be an undirected networkx.Graph without parallel edges")
    valid.count("the number of tasks in the graph", len(graph))
    require_small("a dependency graph", len(graph), MOST_GRAPH_TASKS, "tasks")
    if nx.number_of_selfloops(graph):
        raise ValueError("graph has a self-loop: a task cannot be its own neighbour")
    return len(graph)


def clique_partitions(graph: nx.Graph) -> Iterator[list[list[Hashable]]]:
    """Yield partitions of the nodes into cliques, until each edge has been inside a clique."""
    unused = nx.Graph(graph.edges)
    while True:
        free = dict.fromkeys(graph)  # A dict keeps its order from run to run; a set does not.
        parts = []
        for seed in [*unused.edges, *((node,) for node in graph)]:
            if not all(node in free for node in seed):
                continue
            clique = list(seed)
            for node in graph[seed[0]]:
                if node in free and all(graph.has_edge(node, member) for member in clique):
                    clique.append(node)
            for node in clique:
                del free[node]
            unused.remove_edges_from(combinations(clique, 2))
            parts.append(clique)
        yield parts
        if unused.number_of_edges() == 0:
            return
