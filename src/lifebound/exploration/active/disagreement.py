r"""The disagreement coefficient, which sets how many labels an active learner asks for.

Give each hypothesis a radius: its distance :math:`\Pr(h(x) \ne h^*(x))` from the centre in
Hanneke's definition, or its excess error on the slides. A point enters the region of disagreement
at the least radius of any hypothesis that differs from the centre there. The region's mass is a
step function of the radius, so the supremum of mass over radius is a maximum over the steps.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import poch

from lifebound._support import validation as valid
from lifebound._support.arrays import Bools, Floats
from lifebound.exploration import finite_class as finite

# An excess error is a sum of signed masses. Below this share of their total it is rounding.
_TIE_TOLERANCE = 1e-12


def disagreement_coefficient(
    predictions: ArrayLike,
    mass: ArrayLike,
    center: int = 0,
    *,
    definition: Literal["hanneke", "slides"] = "hanneke",
    positive: ArrayLike | None = None,
    floor: float = 0.0,
) -> float:
    r"""Return the disagreement coefficient of a finite class, with no grid and no sampling.

    It is the supremum, over radii :math:`r` above ``floor``, of the mass of the points where some
    hypothesis within :math:`r` of the centre differs from it, divided by :math:`r`.

    Parameters
    ----------
    predictions
        The label that each hypothesis (row) gives to each point (column). Hanneke's definition
        takes any numbers as labels; the slides' takes 0 and 1.
    mass
        The probability of each point.
    center
        The row of :math:`h^*`. The slides' definition needs it to have the least error.
    definition
        ``"hanneke"`` measures radius by the probability of differing from the centre. ``"slides"``,
        from Langford's talk, measures it by excess error, and is never smaller.
    positive
        For the slides' definition, the probability of label 1 at each point.
    floor
        The radius below which the supremum does not look.

    Returns
    -------
    float
        Zero if no hypothesis differs from the centre. By the slides' definition with no floor,
        infinite if one differs from the centre and has the same error, up to rounding.

    Examples
    --------
    Five thresholds on four equally likely points, around the middle one:

    >>> thresholds = [[1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 0]]
    >>> disagreement_coefficient(thresholds, [0.25] * 4, center=2)
    2.0
    >>> noisy = [0.25, 0.25, 0.75, 0.75]
    >>> disagreement_coefficient(thresholds, [0.25] * 4, 2, definition="slides", positive=noisy)
    4.0
    """
    table = finite.table("predictions", predictions)
    masses = finite.probabilities("mass", mass, table.shape[1])
    center = finite.choice("center", center, len(table))
    floor = valid.number("floor", floor)
    if not 0 <= floor < math.inf:
        raise ValueError(f"floor must be finite and not negative, got {floor}")
    differs = (table != table[center]) & (masses > 0)

    if definition == "hanneke":
        if positive is not None:
            raise ValueError('Hanneke\'s definition ignores `positive`: pass definition="slides"')
        costs = masses
        radii = differs @ masses
    elif definition == "slides":
        finite.choices("predictions", table, 2)
        costs = masses * _cost_of_differing(table[center], positive)
        radii = _excess_errors(differs, costs, masses)
    else:
        raise ValueError(f'definition must be "hanneke" or "slides", got {definition!r}')

    steepest = _steepest_ball(differs, masses, np.maximum(radii, floor))
    if steepest is None:
        return 0.0
    if max(radii[steepest], floor) == 0:
        return math.inf
    # Sum the winning ratio again without accumulated rounding, so that 2 comes out as 2.0.
    region = differs[radii <= max(radii[steepest], floor)].any(axis=0)
    return math.fsum(masses[region]) / max(math.fsum(costs[differs[steepest]]), floor)


def _cost_of_differing(centre: Floats, positive: ArrayLike | None) -> Floats:
    """The rise in the chance of a mistake, at each point, from contradicting the centre there."""
    if positive is None:
        raise ValueError(
            "the slides' definition needs `positive`, the chance of label 1 at a point"
        )
    chance = finite.numbers("positive", positive, 0, 1)
    if chance.shape != centre.shape:
        raise ValueError(
            f"positive must list {centre.size} probabilities, got shape {chance.shape}"
        )
    return (2 * centre - 1) * (2 * chance - 1)


def _excess_errors(differs: Bools, costs: Floats, masses: Floats) -> Floats:
    excess = differs @ costs
    excess[np.abs(excess) <= _TIE_TOLERANCE * (differs @ masses)] = 0
    if excess.min() < 0:
        raise ValueError(
            f"center must have the least error, but hypothesis {excess.argmin()} "
            f"is better by {-excess.min():.3g}"
        )
    return excess


def _steepest_ball(differs: Bools, masses: Floats, radii: Floats) -> int | None:
    """The hypothesis on the rim of the ball with the most disagreement for its radius.

    Radii that rounding has split need no tolerance: the ball of the largest holds them all, and
    its ratio is right up to that rounding.
    """
    order = np.argsort(radii, kind="stable")
    contested = differs.any(axis=0)
    if not contested.any():
        return None
    first_to_differ = differs[order].argmax(axis=0)
    added = np.bincount(first_to_differ[contested], masses[contested], minlength=len(order))
    steps = np.flatnonzero(added)
    with np.errstate(divide="ignore", over="ignore"):
        ratios = np.cumsum(added)[steps] / radii[order[steps]]
    return int(order[steps[ratios.argmax()]])


def sphere_disagreement_coefficient(dimension: int) -> float:
    r"""Return the coefficient of linear separators through the origin, under uniform directions.

    In :math:`d \ge 2` dimensions it is :math:`2\sqrt{\pi}\,\Gamma(d/2)/\Gamma((d-1)/2)` around
    every separator, which is about :math:`\sqrt{2\pi d}`.

    Examples
    --------
    >>> round(sphere_disagreement_coefficient(3), 5)
    3.14159
    """
    dimension = valid.count("dimension", dimension, least=2)
    return 2 * math.sqrt(math.pi) * float(poch((dimension - 1) / 2, 0.5))
