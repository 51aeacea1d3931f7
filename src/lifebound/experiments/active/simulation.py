"""Whole streams at compiled speed, with the same decisions as the learners of ``exploration``.

A class is a table with a row for each hypothesis and a column for each point. A stream is the
column of each round's example, and its label. The learner sees a label only if it asks.

A round without a label costs a constant, because what the survivors say at each point is kept up to
date. The kernels fill ``asked`` and ``leaders``, and clear the entries of ``alive`` that they drop.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support.arrays import Bools, Floats, Ints
from lifebound._support.compiled import compiled
from lifebound.exploration import finite_class as finite
from lifebound.exploration.active.learners import EliminationBound, margins, pair_bound

_FIRST_MARGINS = 4096


@dataclass(frozen=True)
class ActiveRun:
    """For each round, whether the label was asked for and who led afterwards; and who survived."""

    asked: Bools
    leaders: Ints
    alive: Bools

    @classmethod
    def _blank(cls, rounds: int, shares: Floats) -> "ActiveRun":
        return cls(np.zeros(rounds, dtype=np.bool_), np.zeros(rounds, dtype=np.int64), shares > 0)


def _state(table: Bools, run: ActiveRun) -> tuple[Ints, Bools, Bools, Ints]:
    """The arrays that a kernel updates, starting with how many survivors say 1 at each point."""
    return table[run.alive].sum(axis=0), run.alive, run.asked, run.leaders


def simulate_version_space(
    predictions: ArrayLike,
    points: ArrayLike,
    labels: ArrayLike,
    *,
    prior: ArrayLike | None = None,
    delta: float = 0.05,
    bound: EliminationBound = pair_bound,
) -> ActiveRun:
    """Run ``VersionSpaceLearner`` on a stream."""
    table = finite.vote_table(predictions)
    xs, ys = _stream(points, labels, table.shape[1], 2)
    shares = finite.shares_of_delta(prior, len(table), delta)
    # Compiled code cannot call the user's bound, so it reads a table of it: a row for each share.
    # How many columns it needs shows only during the run, which starts again if they run out.
    distinct = np.unique(shares[shares > 0])
    rows, columns = np.searchsorted(distinct, shares), _FIRST_MARGINS
    while True:
        counts = np.arange(1, min(columns, xs.size) + 1)
        allowed = np.array([margins(bound, counts, share) for share in distinct])
        run = ActiveRun._blank(xs.size, shares)
        if _version_space(table, table.T.copy(), xs, ys, allowed, rows, *_state(table, run)):
            return run
        columns *= 8


def simulate_dhm(
    predictions: ArrayLike,
    points: ArrayLike,
    labels: ArrayLike,
    *,
    prior: ArrayLike | None = None,
    delta: float = 0.05,
) -> ActiveRun:
    """Run ``DHM`` on a stream."""
    table = finite.vote_table(predictions)
    xs, ys = _stream(points, labels, table.shape[1], 2)
    shares = finite.shares_of_delta(prior, len(table), delta)
    run = ActiveRun._blank(xs.size, shares)
    _dhm(table, table.T.copy(), xs, ys, shares, *_state(table, run))
    return run


def simulate_iwal(
    losses: ArrayLike,
    points: ArrayLike,
    labels: ArrayLike,
    *,
    rng: np.random.Generator,
    prior: ArrayLike | None = None,
    delta: float = 0.05,
    weighted: bool = True,
) -> ActiveRun:
    """Run ``IWAL`` on a stream. ``losses`` is indexed by hypothesis, point and label.

    ``weighted=False`` leaves out the importance weights, and with them the guarantee.
    """
    table = finite.numbers("losses", losses, 0, 1)
    if table.ndim != 3 or table.shape[2] < 2:
        raise ValueError(
            f"losses must be hypotheses by points by 2 or more labels, got shape {table.shape}"
        )
    shares = finite.shares_of_delta(prior, len(table), delta)
    xs, ys = _stream(points, labels, table.shape[1], table.shape[2])
    run = ActiveRun._blank(xs.size, shares)
    coins = rng.random(xs.size)
    by_point = table.transpose(1, 2, 0).copy()
    _iwal(by_point, xs, ys, coins, shares, weighted, run.alive, run.asked, run.leaders)
    return run


def passive_leaders(
    predictions: ArrayLike, points: ArrayLike, labels: ArrayLike, sizes: ArrayLike
) -> Ints:
    """Return the choice of ``ERM`` after each of ``sizes`` rounds, with every label seen."""
    table = finite.vote_table(predictions)
    xs, ys = _stream(points, labels, table.shape[1], 2)
    ends = finite.choices("sizes", sizes, xs.size + 1).ravel()
    # Saying 1 in place of 0 at a point adds a mistake for each 0 seen there, and saves each 1.
    extra = [np.bincount(xs[:end], 1 - 2 * ys[:end], table.shape[1]) for end in ends]
    leaders: Ints = (np.reshape(extra, (-1, table.shape[1])) @ table.T).argmin(axis=1)
    return leaders


def _stream(
    points: ArrayLike, labels: ArrayLike, point_count: int, label_count: int
) -> tuple[Ints, Ints]:
    xs = finite.choices("points", points, point_count)
    ys = finite.choices("labels", labels, label_count)
    if xs.ndim != 1 or xs.shape != ys.shape:
        raise ValueError(
            f"points and labels must be flat and equally long, got shapes {xs.shape} and {ys.shape}"
        )
    return xs, ys


@compiled
def _first_least(totals: Floats, alive: Bools) -> int:
    best = -1
    for h in range(alive.size):
        if alive[h] and (best < 0 or totals[h] < totals[best]):
            best = h
    return best


@compiled
def _drop(h: int, table: Bools, alive: Bools, saying_one: Ints) -> None:
    alive[h] = False
    for x in range(saying_one.size):
        saying_one[x] -= table[h, x]


@compiled
def _version_space(
    table: Bools,
    by_point: Bools,
    points: Ints,
    labels: Ints,
    margins: Floats,
    margin_row: Ints,
    saying_one: Ints,
    alive: Bools,
    asked: Bools,
    leaders: Ints,
) -> bool:
    """``margins[margin_row[leader], n - 1]`` is the bound. Return False if ``n`` outgrows it."""
    size, point_count = table.shape
    survivors = np.count_nonzero(alive)
    mistakes = np.zeros(size)
    disagreements = np.zeros(size, dtype=np.int64)
    times_labelled = np.zeros(point_count, dtype=np.int64)
    leader = _first_least(mistakes, alive)
    for t in range(points.size):
        x = points[t]
        asked[t] = 0 < saying_one[x] < survivors
        if asked[t]:
            votes = by_point[x]
            times_labelled[x] += 1
            for h in range(size):
                mistakes[h] += votes[h] != labels[t]
                disagreements[h] += votes[h] != votes[leader]
            former, leader = leader, _first_least(mistakes, alive)
            if leader != former:
                # A survivor's count changes only at the points where the two leaders differ.
                for z in range(point_count):
                    if times_labelled[z] > 0 and table[leader, z] != table[former, z]:
                        for h in range(size):
                            sign = 1 if by_point[z, h] != table[leader, z] else -1
                            disagreements[h] += sign * times_labelled[z]
            for h in range(size):
                behind = mistakes[h] - mistakes[leader]
                if alive[h] and behind > 0:
                    if disagreements[h] > margins.shape[1]:
                        return False
                    if behind > margins[margin_row[leader], disagreements[h] - 1]:
                        _drop(h, table, alive, saying_one)
                        survivors -= 1
        leaders[t] = leader
    return True


@compiled
def _dhm(
    table: Bools,
    by_point: Bools,
    points: Ints,
    labels: Ints,
    shares: Floats,
    saying_one: Ints,
    alive: Bools,
    asked: Bools,
    leaders: Ints,
) -> None:
    size = alive.size
    survivors = np.count_nonzero(alive)
    mistakes = np.zeros(size)
    leader = _first_least(mistakes, alive)
    received = 0
    for t in range(points.size):
        asked[t] = 0 < saying_one[points[t]] < survivors
        if asked[t]:
            votes = by_point[points[t]]
            ahead, behind = mistakes[leader], np.inf
            for h in range(size):
                if alive[h] and votes[h] != votes[leader]:
                    behind = min(behind, mistakes[h])
            q = max(received, 1)
            confidence = math.log(q * (q + 1)) - math.log(shares[leader])
            if behind - ahead > math.sqrt(2 * (ahead + behind) * confidence):
                asked[t] = False
                for h in range(size):
                    if alive[h] and votes[h] != votes[leader]:
                        _drop(h, table, alive, saying_one)
                        survivors -= 1
            else:
                received += 1
                for h in range(size):
                    mistakes[h] += votes[h] != labels[t]
                leader = _first_least(mistakes, alive)
        leaders[t] = leader


@compiled
def _iwal(
    losses: Floats,
    points: Ints,
    labels: Ints,
    coins: Floats,
    shares: Floats,
    weighted: bool,
    alive: Bools,
    asked: Bools,
    leaders: Ints,
) -> None:
    """``losses`` is indexed by point, label and hypothesis."""
    point_count, label_count, size = losses.shape
    totals = np.zeros(size)
    leader = _first_least(totals, alive)
    # The survivors' least losses and widest spread at each point, and how many they were then.
    least = np.zeros((point_count, label_count))
    spread = np.zeros(point_count)
    survivors_then = np.zeros(point_count, dtype=np.int64)
    survivors = np.count_nonzero(alive)
    for t in range(1, points.size + 1):
        x = points[t - 1]
        if survivors_then[x] != survivors:
            survivors_then[x], spread[x] = survivors, 0.0
            for y in range(label_count):
                low, high = 1.0, 0.0
                for h in range(size):
                    if alive[h]:
                        low, high = min(low, losses[x, y, h]), max(high, losses[x, y, h])
                least[x, y], spread[x] = low, max(spread[x], high - low)
        asked[t - 1] = coins[t - 1] < spread[x]
        if asked[t - 1]:
            y, probability = labels[t - 1], spread[x] if weighted else 1.0
            for h in range(size):
                totals[h] += (losses[x, y, h] - least[x, y]) / probability
            leader = _first_least(totals, alive)
            confidence = math.log(2 * t * (t + 1)) - math.log(shares[leader])
            allowed = math.sqrt(2 * t * confidence)
            for h in range(size):
                if alive[h] and totals[h] - totals[leader] > allowed:
                    alive[h] = False
                    survivors -= 1
        leaders[t - 1] = leader
