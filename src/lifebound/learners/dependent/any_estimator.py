"""Hold-out certificates for any scikit-learn estimator and any bounded loss, on dependent tasks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import get_routing_for_object

from lifebound._support import validation as valid
from lifebound._support.arrays import Ints
from lifebound.bounds import Certificate
from lifebound.certify.population import Population, Weights
from lifebound.graphs import TaskGraph
from lifebound.learners.dependent.held_out import HoldOutPlan, Scored, Sides, hold_out
from lifebound.learners.dependent.result import HeldOut
from lifebound.learners.dependent.task_losses import Loss, TaskLosses, predicts_numbers
from lifebound.tables.table import Progress, names_in, stepper
from lifebound.tasks.collection import TaskCollection, TaskSplit
from lifebound.tasks.copies import Copies
from lifebound.tasks.links import graph_of
from lifebound.tasks.order import Labelled


@dataclass(frozen=True, eq=False)
class Certified:
    """An estimator with a bound on its mean loss.

    Attributes
    ----------
    classifier
        Fitted to the training tasks by :func:`certify_across_tasks`; the chosen candidate, not
        fitted, by :func:`certify_within_tasks`.
    certificate : LossCertificate
    tasks_left_out : int
        The tasks that were too small, or that lay on the cut between training and test tasks.
    certificates : dict
        As ``certificates_`` of :class:`PriorLearner`: ``"betting"``, and the other weighting where
        groups are very unequal.
    losses : Series
        The loss on each scored task, by name.
    """

    classifier: Any
    certificate: Certificate
    tasks_left_out: int
    certificates: Mapping[str, Certificate] = field(default_factory=dict, repr=False)
    losses: pd.Series | None = field(default=None, repr=False)

    @classmethod
    def of(cls, classifier: Any, result: HeldOut) -> "Certified":
        """Show what holding out found."""
        left_out = result.tasks_left_out + result.tasks_on_cut
        return cls(classifier, result.certificate, left_out, result.certificates, result.losses)


def certify_across_tasks(
    classifier: Any,
    tasks: TaskCollection,
    graph: TaskGraph | nx.Graph | None = None,
    *,
    adapt: Callable[[Any, ArrayLike, ArrayLike], Any] | None = None,
    samples: int = 5,
    training_share: float = 0.3,
    loss: Loss | None = None,
    loss_range: tuple[float, float] = (0, 1),
    probabilities: bool = False,
    labelled: Labelled | None = None,
    copies: Copies = None,
    fixed: str | Sequence[str] = (),
    weighting: Weights = "task",
    delta: float = 0.05,
    random_state: int | np.random.Generator | None = None,
    progress: Progress | None = None,
) -> Certified:
    """Fit an estimator to some tasks, and certify it on tasks that are not linked to them.

    With probability ``1 - delta``, its mean loss on new tasks like the held-out ones is at most
    the certificate. It gets the rows as you gave them. Put any encoding, scaling or tuning inside
    it (a pipeline, a grid search), where it sees the training tasks only. A search whose folds
    need groups, as ``GroupKFold`` does, gets the groups of linked tasks. The guarantee does not
    cover the best of several calls, nor an estimator refitted to all tasks. If no two tasks are
    unlinked, the certificate is the top of the range.

    Parameters
    ----------
    classifier : scikit-learn classifier or regressor
        A clone is fitted to all rows of the training tasks.
    tasks, graph
        As :func:`lifebound.tasks.link_tasks` returns them. A networkx graph on the task names
        will do; ``None`` says that the tasks are independent.
    adapt : callable, optional
        ``adapt(fitted, X, y)`` returns a predictor for a task from `samples` of its rows, which
        may be of one class. It must change neither ``fitted`` nor any state of its own. Without
        it, the fitted estimator is scored as it is, on all rows.
    samples : int
        The rows that `adapt` is given.
    training_share : float
        The share of the tasks to fit on.
    loss : callable, optional
        ``loss(y, predicted)``, for one task's rows: a loss for each row, or their mean, as
        scikit-learn's metrics give. By default, whether the label is wrong.
    loss_range : (float, float)
        The least and the greatest value that `loss` could have.
    probabilities : bool
        Whether `loss` gets ``predict_proba``, with a column for each label in sorted order.
    labelled, copies, fixed
        As for :class:`PriorLearner` and its ``fit``.
    weighting, delta
        As in :func:`lifebound.certify.certify_losses`.
    random_state : int, Generator or None
    progress : callable, optional
        Called as ``progress(done, total)`` after each task that is adapted to.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> x = np.tile([-1.0, 1.0], 100)
    >>> tasks = TaskCollection.from_arrays(x[:, None], x > 0, np.arange(200) // 2)
    >>> result = certify_across_tasks(DecisionTreeClassifier(), tasks, random_state=0)
    >>> round(result.certificate.value, 3)
    0.044
    """
    rng = valid.generator("random_state", random_state)
    losses = TaskLosses([classifier], tasks, loss, loss_range, probabilities)
    plan = HoldOutPlan(
        samples=None if adapt is None else samples, training_share=training_share,
        weighting=weighting, delta=delta, loss_range=losses.ends, labelled=labelled,
        copies=copies, fixed=names_in(fixed),
    )  # fmt: skip

    def learn(sides: Sides) -> Scored[Any]:
        # The estimator gets its rows in the order that they were given in.
        past = sides.tasks.take(sides.split.kept[sides.parts.training])
        groups = sides.graph.subgraph(sides.parts.training).components()[past.task_of_row]
        fitted = _fit(classifier, past.X, past.y, **_fold_groups(classifier, groups, past))
        words, test = f"the fitted {type(classifier).__name__}", _with_inputs(sides)
        if adapt is None:
            return Scored(fitted, words, losses.all_tasks(fitted, test.rows))
        found = losses.each_task(partial(adapt, fitted), test, stepper(progress, len(test)))
        return Scored(fitted, f"{words}, adapted to {samples} rows", found)

    return Certified.of(*hold_out(learn, tasks, graph_of(tasks, graph), plan, rng))


def certify_within_tasks(
    classifiers: Any,
    tasks: TaskCollection,
    graph: TaskGraph | nx.Graph | None = None,
    *,
    samples: int = 5,
    loss: Loss | None = None,
    loss_range: tuple[float, float] = (0, 1),
    probabilities: bool = False,
    labelled: Labelled | None = None,
    copies: Copies = None,
    fixed: str | Sequence[str] = (),
    weighting: Weights = "task",
    delta: float = 0.05,
    random_state: int | np.random.Generator | None = None,
    progress: Progress | None = None,
) -> Certified:
    """Choose an estimator that is fitted afresh to each task, and certify it on the other rows.

    With probability ``1 - delta``, fitting the chosen estimator to `samples` rows of each of a
    fresh collection of tasks gives a mean loss of at most the certificate. Rows of one class
    count as predicting that class. The choice is paid for, by dividing `delta` among the
    candidates, but the list itself must be fixed before seeing the data. No task is held out.

    Parameters
    ----------
    classifiers : scikit-learn classifier or regressor, or a list of them
    tasks, graph, samples, loss, loss_range, probabilities, weighting, delta, random_state
        As in :func:`certify_across_tasks`.
    labelled, copies, fixed
        The same, but `labelled` must be given if the order of a task's rows plainly matters.
    progress : callable, optional
        Called as ``progress(done, total)`` after each fit.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> x = np.tile([-1.0, 1.0], 90)
    >>> tasks = TaskCollection.from_arrays(x[:, None], x > 0, np.arange(180) // 6)
    >>> result = certify_within_tasks([DummyClassifier(), DecisionTreeClassifier()], tasks)
    >>> result.classifier, round(result.certificate.value, 3)
    (DecisionTreeClassifier(), 0.122)
    """
    rng = valid.generator("random_state", random_state)
    candidates = list(classifiers) if isinstance(classifiers, list | tuple) else [classifiers]
    if not candidates:
        raise ValueError("classifiers must hold at least one classifier")
    losses = TaskLosses(candidates, tasks, loss, loss_range, probabilities)
    plan = HoldOutPlan(
        samples=samples, training_share=None, weighting=weighting, delta=delta,
        loss_range=losses.ends, labelled=labelled, copies=copies, fixed=names_in(fixed),
    )  # fmt: skip

    def choose(sides: Sides) -> Scored[Any]:
        split, mean = _with_inputs(sides), Population(sides.graph, weighting).mean
        step = stepper(progress, len(candidates) * len(split))
        scores = [losses.each_task(partial(_fit, each), split, step) for each in candidates]
        best = int(np.argmin(list(map(mean, scores))))
        words = f"{type(candidates[best]).__name__}, fitted to {samples} rows of a task"
        return Scored(candidates[best], words, scores[best], choices=len(candidates))

    return Certified.of(*hold_out(choose, tasks, graph_of(tasks, graph), plan, rng))


def _with_inputs(sides: Sides) -> TaskSplit:
    return sides.test.map(partial(_safe_indexing, sides.tasks.X))


def _fold_groups(model: Any, groups: Ints, tasks: TaskCollection) -> dict[str, Ints]:
    """Return the keywords of ``fit`` that bring groups to each splitter that asks for them.

    Where the groups of linked tasks are fewer than the folds, each task is a group.
    """
    return {
        "groups" if get_config()["enable_metadata_routing"] else f"{name[:-2]}groups": (
            groups if groups.max() >= getattr(splitter, "n_splits", 2) - 1 else tasks.task_of_row
        )
        for name, splitter in clone(model).get_params().items()
        if name.rpartition("__")[2] == "cv"
        and get_routing_for_object(splitter).consumes("split", ["groups"])
    }


def _fit(model: Any, X: Any, y: NDArray[Any], **keywords: Any) -> Any:
    # Most classifiers refuse a sample with one class.
    one_class = (y == y[0]).all() and not predicts_numbers(model)
    return DummyClassifier().fit(X, y) if one_class else clone(model).fit(X, y, **keywords)
