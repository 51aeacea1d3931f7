"""Shrink a class before any label is bought, by merging hypotheses that seldom differ."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.bounds import kl_inverse
from lifebound.exploration import finite_class as finite


@dataclass(frozen=True)
class HypothesisCover:
    """The hypotheses that are ``kept``, and the ``prior`` mass that each has gathered.

    With probability :math:`1-\\delta`, every hypothesis of positive prior differs from a kept one
    on a share of at most ``distance`` of all examples. So the best error rises by at most that.
    """

    kept: Ints
    prior: Floats
    distance: float


def merge_hypotheses(
    predictions: ArrayLike, radius: float, *, prior: ArrayLike | None = None, delta: float = 0.05
) -> HypothesisCover:
    """Cover a class by hypotheses that differ on more than ``radius`` of an unlabelled sample.

    The likeliest hypothesis that is left is kept, and absorbs all within ``radius`` of it, until
    none is left. ``predictions`` holds the label, 0 or 1, that each hypothesis (row) gives to each
    unlabelled example (column). The examples must be independent draws, apart from those that the
    learner will see.

    Examples
    --------
    >>> x = np.random.default_rng(0).random(20_000)
    >>> cover = merge_hypotheses(x >= np.array([[0.3], [0.301], [0.7]]), radius=0.01)
    >>> cover.kept, cover.prior.round(2), round(cover.distance, 3)
    (array([0, 2]), array([0.67, 0.33]), 0.012)
    """
    table = finite.vote_table(predictions)
    radius = valid.error_rate("radius", radius)
    masses = finite.prior(prior, len(table))
    nats = math.log(max(math.comb(len(table), 2), 1)) + valid.confidence(delta)
    left = np.argsort(-masses, kind="stable")[: np.count_nonzero(masses)]
    packed, examples = np.packbits(table, axis=1), table.shape[1]
    kept, gathered = [], []
    while left.size:
        near = np.bitwise_count(packed[left] ^ packed[left[0]]).sum(axis=1) <= radius * examples
        kept.append(left[0])
        gathered.append(masses[left[near]].sum())
        left = left[~near]
    distance = float(kl_inverse(radius, nats / examples))
    return HypothesisCover(np.array(kept), np.array(gathered), distance)
