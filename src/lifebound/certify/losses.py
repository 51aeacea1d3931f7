"""The public way in: one loss a task, and the links between the tasks."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound._support.per_task import per_task
from lifebound.certify.population import Population, Weights
from lifebound.certify.results import GainCertificate, LossCertificate
from lifebound.certify.scoring import Scoring
from lifebound.graphs.links import LinkArguments, Links
from lifebound.graphs.solver.separation import separate
from lifebound.graphs.task_graph import require_size
from lifebound.tables.cells import as_pandas
from lifebound.tables.table import names_in

_IF_MISSING = (
    ". Give a task that failed the worst loss: leaving it out changes whom the certificate covers"
)
_IF_OUTSIDE = ". Declare the range with --range LO HI (in Python, loss_range=)"


def certify_losses(
    losses: ArrayLike,
    *,
    weighting: Weights = "task",
    loss_range: tuple[float, float] = (0, 1),
    delta: float = 0.05,
    columns: Any = None,
    fixed: str | Sequence[str] = (),
    **links: Unpack[LinkArguments],
) -> LossCertificate:
    """Bound the mean loss of any learner, from one loss for each task that it was tested on.

    With probability at least ``1 - delta``, the mean loss on a fresh collection of tasks like
    this one, with the same links, is at most the certificate. Tasks may differ in their means.
    The bound adapts to the variance, and uses no seed. The learner must have been fixed without
    these tasks and those linked to them: see :func:`unlinked_split`. The order of the tasks plays
    no part, except that in a large tangle of links it can help the search for a light cover: list
    tasks that were dealt in rounds round by round.

    Two tasks are linked if any argument links them. Each has one entry a task, in the order of
    `losses`. With none, the tasks are taken to be independent. There may be 5,000,000 tasks.

    Parameters
    ----------
    losses : array of shape (tasks,)
    groups, separate_groups, participants, time, window, graph
        The links, as in :meth:`lifebound.graphs.Links.between`. A networkx graph's nodes are the
        tasks' positions or, if `losses` is a series, its index.
    weighting : {"task", "group"}
        Whether each task or each group counts equally in the mean. A group is a set of tasks
        that links connect. These are different questions: choose before you look.
    loss_range : (float, float)
        The least and the greatest loss that a task could have, not those that were seen.
    delta : float
        The probability that the certificate fails.
    columns : data frame, optional
        Whatever else is known of each task. If one of these columns, or the index of `losses`,
        plainly groups the losses where no link does, there is no certificate. Nor is there if
        every loss comes twice, and no link or column accounts for that.
    fixed : names of such columns
        Those whose values will recur in the same mix, as topics may. The certificate names them.

    Examples
    --------
    >>> losses = np.tile([0.1, 0.3], 200)
    >>> certificate = certify_losses(losses, groups=np.arange(400) // 2)
    >>> round(certificate.mean, 3), round(certificate.value, 3), certificate.groups
    (0.2, 0.214, 200)
    """
    ends, delta = valid.interval("loss_range", loss_range), valid.share("delta", delta)
    values = checked_losses("losses", losses, ends)
    population, known = _tasks(losses, len(values), links, weighting, columns)
    scoring = Scoring.of_table([values], [values], population, known, ends, names_in(fixed))
    return scoring.certify(values, delta)


def certify_gain(
    losses: ArrayLike,
    baseline: ArrayLike,
    *,
    weighting: Weights = "task",
    loss_range: tuple[float, float] = (0, 1),
    delta: float = 0.05,
    columns: Any = None,
    fixed: str | Sequence[str] = (),
    **links: Unpack[LinkArguments],
) -> GainCertificate:
    """Bound from below how much less a learner loses than a baseline, on the same tasks.

    With probability at least ``1 - delta``, the true mean of ``baseline - losses`` is at least
    the ``value``. The arguments are those of :func:`certify_losses`, and both sets of losses lie
    in `loss_range`. For several baselines, divide `delta` among them.

    Examples
    --------
    >>> losses = np.tile([0.1, 0.5], 200)
    >>> round(certify_gain(losses, losses + 0.05).value, 3)
    0.039
    """
    ends, delta = valid.interval("loss_range", loss_range), valid.share("delta", delta)
    ours = checked_losses("losses", losses, ends)
    theirs = checked_losses("baseline", baseline, ends)
    if len(ours) != len(theirs):
        raise ValueError(
            f"the lengths differ: baseline has {len(theirs):,} entries for {len(ours):,} losses"
        )
    both_named = isinstance(losses, pd.Series) and isinstance(baseline, pd.Series)
    if both_named and not _names(losses, 0).equals(_names(baseline, 0)):
        raise ValueError("losses and baseline have different indexes: put them in one order")
    population, known = _tasks(losses, len(ours), links, weighting, columns)
    gain, fixed = theirs - ours, names_in(fixed)
    scoring = Scoring.of_table([ours, theirs], [gain], population, known, ends, fixed)
    return scoring.certify_gain(ours, theirs, delta)


def unlinked_split(
    tasks: int | None = None,
    *,
    training_share: float = 0.3,
    random_state: int | np.random.Generator | None = None,
    **links: Unpack[LinkArguments],
) -> tuple[Ints, Ints]:
    """Return the positions of tasks to learn from and of tasks to test on, with no link between.

    The links are those of :func:`certify_losses`; if there are none, give the number of `tasks`.
    Groups are dealt to the two sides at random, but one that is far larger than the rest is
    tested on, so that a certificate cannot miss it. A connected league or time window is cut, and
    the tasks along the cut are on neither side.

    Raises
    ------
    ValueError
        If it finds no two tasks that are not linked.

    Examples
    --------
    >>> training, test = unlinked_split(time=range(10), window=2, random_state=0)
    >>> len(training), len(test)
    (3, 5)
    """
    names = None if tasks is None else valid.count("tasks", tasks)
    graph = Links.between(names, **links).graph
    rng = valid.generator("random_state", random_state)
    parts = separate(graph, training_share, rng, test_outsized=True)
    if not parts.unlinked:
        raise ValueError(
            f"the {len(graph):,} tasks are all linked to each other, so none can be held out"
        )
    return parts.training, parts.test


def checked_losses(name: str, losses: ArrayLike, ends: tuple[float, float]) -> Floats:
    """Accept one or more losses in the range. True and false count as 1 and 0."""
    values = per_task(name, losses, None, *ends, if_missing=_IF_MISSING, if_outside=_IF_OUTSIDE)
    if not values.size:
        raise ValueError(f"{name} is empty: there is no task to certify")
    require_size(len(values))
    return values


def _tasks(
    losses: ArrayLike, count: int, links: LinkArguments, weighting: Weights, columns: Any
) -> tuple[Population, pd.DataFrame]:
    """Link the tasks that `losses` names, and gather what else is known of each."""
    names = _names(losses, count)
    graph = Links.between(names, **links).graph
    known = pd.DataFrame(index=names) if columns is None else pd.DataFrame(as_pandas(columns))
    if len(known) != len(names):
        raise ValueError(
            f"the lengths differ: columns has {len(known):,} rows for {len(names):,} losses"
        )
    if not isinstance(names, pd.RangeIndex):
        levels = names.to_frame(index=False).rename(columns={0: "index"})
        unseen = levels.drop(columns=known.columns, errors="ignore")
        known = pd.concat([known.reset_index(drop=True), unseen], axis=1)
    return Population(graph, weighting), known


def _names(losses: ArrayLike, count: int) -> pd.Index:
    return losses.index if isinstance(losses, pd.Series) else pd.RangeIndex(count)
