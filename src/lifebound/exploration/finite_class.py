"""Checks on what describes a finite class: its size, its prior and what its hypotheses say.

Labels and rewards often come from a comparison, so here True and False count as 1 and 0.
"""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Bools, Floats, Ints


def numbers(name: str, values: ArrayLike, low: float = -math.inf, high: float = math.inf) -> Floats:
    """Accept an array of finite numbers or truth values, in [low, high]."""
    with suppress(ValueError):  # A ragged list gets its message from the check below.
        values = np.asarray(values)
        if values.dtype.kind == "b":
            values = values.astype(np.float64)
    if (low, high) == (-math.inf, math.inf):
        return valid.finite_array(name, values)
    return valid.array(name, values, low, high)


def reward(value: float) -> float:
    return valid.error_rate("reward", _one("reward", value))


def class_size(size: int) -> int:
    if valid.number("the number of hypotheses", size) == 0:
        raise ValueError("the class is empty: it needs at least one hypothesis")
    return valid.count("the number of hypotheses", size)


def probabilities(name: str, values: ArrayLike, size: int) -> Floats:
    """Accept a distribution over ``size`` things, and return it as a new array."""
    array = numbers(name, values)
    if array.shape != (size,):
        raise ValueError(f"{name} must list {size} probabilities, got shape {array.shape}")
    return valid.distribution(name, array)


def prior(values: ArrayLike | None, size: int) -> Floats:
    """Accept a prior over ``size`` hypotheses: uniform for None. Zeros are allowed."""
    size = class_size(size)
    return np.full(size, 1 / size) if values is None else probabilities("prior", values, size)


def shares_of_delta(values: ArrayLike | None, size: int, delta: float) -> Floats:
    """Divide the probability of failure among the hypotheses, by their :func:`prior`."""
    return prior(values, size) * valid.share("delta", delta)


def choices(name: str, values: ArrayLike, count: int) -> Ints:
    """Accept labels, actions or indices, each one of ``0, ..., count - 1``."""
    array = numbers(name, values)
    wrong = (array < 0) | (array >= count) | (array != np.floor(array))
    if wrong.any():
        raise ValueError(
            f"{name} must be among the integers 0 to {count - 1}, got {array[wrong][0]:g}"
        )
    return array.astype(np.int64)


def choice(name: str, value: int, count: int) -> int:
    return int(choices(name, _one(name, value), count))


def table(name: str, values: ArrayLike) -> Floats:
    """Accept a class as a table: a row for each hypothesis, and a column for each point."""
    array = numbers(name, values)
    if array.ndim:
        class_size(len(array))
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"{name} must be a table of hypotheses by points, got shape {array.shape}")
    return array


def choice_table(name: str, values: ArrayLike, count: int) -> Ints:
    """Accept a class whose hypotheses name one of ``count`` labels or actions at each point."""
    return choices(name, table(name, values), count)


def vote_table(predictions: ArrayLike) -> Bools:
    """Accept a class whose hypotheses say 0 or 1."""
    # A table that is already Boolean needs no check of its entries, which could outlast its use.
    is_boolean = isinstance(predictions, np.ndarray) and predictions.dtype == np.bool_
    if is_boolean and np.ndim(predictions) == 2 and np.size(predictions):
        return np.ascontiguousarray(predictions, dtype=np.bool_)
    return np.ascontiguousarray(choice_table("predictions", predictions, 2), dtype=np.bool_)


def votes(predictions: ArrayLike, size: int) -> Bools:
    """Accept the label, 0 or 1, that each of ``size`` hypotheses gives in one round."""
    labels = choices("predictions", predictions, 2)
    if labels.shape != (size,):
        raise ValueError(
            f"predictions must have one entry for each of {size} hypotheses, "
            f"got shape {labels.shape}"
        )
    return labels.astype(np.bool_)


def _one(name: str, value: object) -> float:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    return float(value) if isinstance(value, bool) else valid.number(name, value)
