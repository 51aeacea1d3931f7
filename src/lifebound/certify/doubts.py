"""Refuse to certify losses that a column plainly groups, unless the user has said what it is.

Rows that share a patient, a seed or a document are worth fewer independent tasks than they count.
The data can show that a column groups the losses, but not whether new data will bring new values
of it. So the user is asked, and either links by the column or holds it fixed.
"""

from collections.abc import Collection, Hashable, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import chi2

from lifebound._support.arrays import Floats, Ints
from lifebound.graphs import TaskGraph, reproducible_cover
from lifebound.tables.cells import hashable, name_key
from lifebound.tables.columns import listed, require_columns

# The share of sound tables that may be stopped, and the least rise in variance worth stopping for.
_FALSE_ALARMS, _LEAST_INFLATION = 0.002, 1.25
# With fewer values, in no order, a column is taken for a property of a task, as easy or hard is.
_FEWEST_NAMES = 5
_FEWEST_COPIED = 15


def require_no_hidden_groups(
    series: Sequence[Floats],
    graph: TaskGraph,
    columns: pd.DataFrame,
    *,
    owners: Ints | None = None,
    fixed: Collection[Hashable] = (),
    slight: float | None = None,
) -> list[Hashable]:
    """Refuse a column that groups the losses where the graph does not. Return those held fixed.

    Parameters
    ----------
    series, columns
        Each set of losses that will be certified, and the columns with no other role. They have
        one entry a task or, with `owners`, one a row.
    owners : array of int, optional
        The position of each row's task in `graph`.
    fixed : names of columns
        Those whose values will recur, in the same mix, in the data that the certificate is for.
    slight : float, optional
        A column that explains less than this share of the variance is held fixed, not refused.

    Examples
    --------
    >>> losses, seeds = np.repeat([0.1, 0.5, 0.2], 50), np.repeat([1, 2, 3], 50)
    >>> require_no_hidden_groups([losses], TaskGraph.unlinked(150), pd.DataFrame({"seed": seeds}))
    Traceback (most recent call last):
    ValueError: the losses go together by 'seed' (3 values), ...
    """
    require_columns(columns, fixed)
    owners = np.arange(len(graph)) if owners is None else owners
    codes = {name: _codes(column) for name, column in columns.items()}
    if not any(map(_repeats, codes.values())):
        return list(fixed)
    units, weights = _independent_units(graph)[owners], 1 / np.bincount(owners)[owners]
    for losses in filter(np.ptp, series):
        search = partial(_hidden_groups, losses, columns, codes, units, weights)
        doubted = search(fixed)
        if weak := [n for n in doubted if slight and _explained_share(losses, codes[n]) < slight]:
            doubted = search(fixed := [*fixed, *weak])
        if doubted:
            raise ValueError(_question(doubted))
    return list(fixed)


def _repeats(codes: Ints) -> bool:
    """Whether a column has several values, and fewer than one a row."""
    return bool(0 < codes.max() < len(codes) - 1)


def _hidden_groups(
    losses: Floats,
    columns: pd.DataFrame,
    codes: dict[Hashable, Ints],
    units: Ints,
    weights: Floats,
    fixed: Collection[Hashable],
) -> dict[Hashable, int]:
    """Return the columns that group the losses, and count their values."""
    repeating = {name: each for name, each in codes.items() if _repeats(each)}
    residuals = weights * _centred(losses, weights, [codes[name] for name in fixed]) * (units >= 0)
    level = _FALSE_ALARMS / len(repeating)
    return {
        name: int(each.max()) + 1
        for name, each in repeating.items()
        if name not in fixed
        and _goes_together(residuals, each, np.maximum(units, 0), level)
        and (_by_design(each, losses) or _holds_names(columns[name], each, losses))
        and not _restates_loss(name, columns, losses)
    }


def _explained_share(losses: Floats, codes: Ints) -> float:
    """Return the share of the losses' variance that lies between a column's values, beyond chance.

    >>> _explained_share(np.array([0.1, 0.1, 0.5, 0.5]), np.array([0, 0, 1, 1]))
    1.0
    """
    within, overall = (_centred(losses, np.ones(len(losses)), by) for by in ([codes], []))
    return float(1 - within @ within / (len(losses) - codes.max() - 1) / overall.var(ddof=1))


def require_no_copies(series: Sequence[Floats], groups: Ints, columns: pd.DataFrame) -> None:
    """Raise a ValueError if every task's row comes several times over, with no link between them.

    By chance, each of many different rows would not occur an even number of times. `groups`
    numbers the groups of linked tasks.
    """
    cells = (hashable(column) for _, column in columns.items())
    kinds = _joint(
        [pd.factorize(each, use_na_sentinel=False)[0] for each in (*series, *cells)], len(groups)
    )
    if kinds.max() + 1 < _FEWEST_COPIED:
        return
    apart = np.bincount(pd.unique(groups * len(kinds) + kinds) % len(kinds))
    if (times := np.gcd.reduce(apart)) > 1:
        raise ValueError(
            f"each row occurs {times} times, or a multiple of that, as when a log is written "
            "twice. A copy is no new task: keep one of each, or link them by a column that names "
            "it. If they are no copies, add a column that tells them apart (in Python, columns=)"
        )


def _question(values: dict[Hashable, int]) -> str:
    found = " and by ".join(f"{name!r} ({count:,} values)" for name, count in values.items())
    first, which = next(iter(values)), listed(list(values), 1) if len(values) == 1 else "each"
    return (
        f"the losses go together by {found}, so the tasks are not independent. Will new data bring "
        f"new values of {which}, as with new patients or documents? Then link by it, with --group "
        f"{first} (in Python, groups=). Or will the same values recur in the same mix, as with "
        f"topics or countries? Then say so with --fixed {first} (in Python, fixed=)"
    )


def _codes(column: pd.Series) -> Ints:
    """Number the values as links would compare them. Each gap is a value of its own."""
    codes, distinct = pd.factorize(hashable(column))
    if len(distinct) < len(column) and column.dtype.kind not in "biuf":
        keys = np.fromiter((name_key(value) for value in distinct), object, len(distinct))
        keys[keys == ""] = None
        codes = np.append(pd.factorize(keys)[0], -1)[codes]
    gaps = (codes < 0) | column.isna().to_numpy()
    return np.asarray(pd.factorize(np.where(gaps, -1 - np.arange(len(codes)), codes))[0])


def _joint(columns: list[Ints], rows: int) -> Ints:
    joint = np.zeros(rows, np.int64)
    for codes in columns:
        joint = pd.factorize(joint * rows + codes)[0]
    return joint


def _centred(losses: Floats, weights: Floats, fixed: list[Ints]) -> Floats:
    """Take out the mean, and whatever the fixed columns explain."""
    cells = _joint(fixed, len(losses))
    means = np.bincount(cells, weights * losses) / np.bincount(cells, weights)
    return np.asarray(np.round((losses - means[cells]) / np.ptp(losses), 12))


def _independent_units(graph: TaskGraph) -> Ints:
    """Number the unlinked groups or, if one holds most tasks, some unlinked tasks (the rest -1)."""
    groups = graph.components()
    if 2 * np.bincount(groups).max() <= len(graph):
        return groups
    largest = max(reproducible_cover(graph).sets, key=len)
    chosen = np.fromiter(largest, np.int64)
    units = np.full(len(graph), -1)
    units[chosen] = np.arange(len(chosen))
    return units


def _goes_together(residuals: Floats, codes: Ints, units: Ints, level: float) -> bool:
    """Whether residuals with one code agree across independent units, plainly beyond chance.

    The variance of the mean is estimated twice: as if only entries of one unit and code were
    dependent, and as if all of one code were. If the units are independent, the ratio is about
    chi-squared over its degrees of freedom, which follow from flipping each unit's sign.
    """
    cells = csr_array((residuals, (units, codes)))
    if (own := cells.power(2).sum()) == 0:
        return False
    if (inflation := (cells.sum(axis=0) ** 2).sum() / own) < _LEAST_INFLATION:
        return False
    # A large group that happens to have none of some rare errors would seem too steady.
    typical = csr_array((1.0 * (residuals != 0), (units, codes))).sqrt()
    freedom = min(_degrees_of_freedom(cells), _degrees_of_freedom(typical))
    by_chance = chi2.sf(inflation * freedom, freedom)
    return bool(by_chance < level) or _all_agree(residuals, codes, level)


def _degrees_of_freedom(cells: csr_array) -> float:
    own = cells.power(2).sum(axis=1)
    # Either product has the same sum of squares; take the one with fewer terms.
    by_unit, by_code = np.diff(cells.indptr) ** 2.0, np.bincount(cells.indices) ** 2.0
    products = cells.T @ cells if by_unit.sum() < by_code.sum() else cells @ cells.T
    return float(1 / max((products.power(2).sum() - own @ own) / own.sum() ** 2, 1e-9))


def _all_agree(residuals: Floats, codes: Ints, level: float) -> bool:
    """Whether each code has one loss, against the odds. This sees copies of rare errors too."""
    values = pd.factorize(residuals)[0]
    if _joint([codes, values], len(codes)).max() > codes.max():
        return False
    shares, sizes = np.bincount(values) / len(values), np.bincount(codes)
    # No k tasks agree by chance more often than the commonest loss comes k - 1 times.
    return bool((sizes - 1).sum() * np.log(shares.max()) < np.log(level))


def _by_design(codes: Ints, losses: Floats) -> bool:
    """Whether the values come in blocks, in turn or equally often, which random draws would not."""
    counts = np.bincount(codes)
    if np.ptp(counts) == 0 and len(counts) > 2:
        return True
    if (np.diff(losses) >= 0).all() or (np.diff(losses) <= 0).all():
        return False  # Sorting by loss makes blocks of whatever goes with it.
    chance = (counts @ (counts - 1.0)) / len(codes)
    return bool(abs((np.diff(codes) == 0).sum() - chance) > 4 * np.sqrt(chance) + 2)


def _holds_names(column: pd.Series, codes: Ints, losses: Floats) -> bool:
    """Whether there are many values, unlike those of a measurement, whose neighbours are alike."""
    counts = np.bincount(codes)
    if (counts > 1).sum() < _FEWEST_NAMES:
        return False
    values = pd.to_numeric(column.iloc[np.unique(codes, return_index=True)[1]], errors="coerce")
    if values.isna().mean() > 0.5:
        return True
    order = np.argsort(values.to_numpy(float))
    means, counts = (np.bincount(codes, losses) / counts - losses.mean())[order], counts[order]
    steps = np.minimum(counts[1:], counts[:-1]) @ np.diff(means) ** 2
    spread = np.cov(means, np.arange(len(means)), aweights=counts)
    has_trend = spread[0, 1] ** 2 > 0.6 * spread[0, 0] * spread[1, 1]
    # Between unrelated groups, a squared step is twice the variance on average.
    return bool(steps > 0.75 * (counts @ means**2) and not has_trend)


def _restates_loss(name: Hashable, columns: pd.DataFrame, losses: Floats) -> bool:
    """Whether a column is a right-or-wrong loss again, or the label or prediction behind it."""
    if len(np.unique(losses)) > 2:
        return False
    own, right = columns[name].astype(str), losses == losses.min()
    splits = [own == own.iloc[0]] if own.nunique() == 2 else []
    others = (own == other.astype(str) for _, other in columns.items())
    return any((split == right).nunique() == 1 for split in chain(splits, others))
