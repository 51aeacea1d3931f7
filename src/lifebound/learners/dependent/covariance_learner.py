"""The estimator that learns how tasks differ, as well as what they share."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats
from lifebound.certify.population import Weights
from lifebound.graphs.links import LinkArguments, Window
from lifebound.learners.dependent.covariance_fit import learn_and_score
from lifebound.learners.dependent.estimator import HeldOutLearner
from lifebound.learners.dependent.held_out import hold_out
from lifebound.learners.dependent.model_file import MODEL, ModelSettings, SavedModel, as_array
from lifebound.learners.dependent.new_rows import FileColumns, Predictions, predict_file
from lifebound.learners.dependent.prior_search import DIFFERENCES, known_differences
from lifebound.learners.dependent.scope import Scope
from lifebound.learners.dependent.task_model import TaskModel
from lifebound.learners.linear.outcomes import Classes, Numbers, Outcome
from lifebound.learners.linear.predictors import TaskPredictor
from lifebound.tables.table import Progress, stepper
from lifebound.tasks.copies import Copies
from lifebound.tasks.encoding import Category
from lifebound.tasks.links import Column, Columns, link_rows
from lifebound.tasks.order import Labelled

_STAGES = 6


def _has_classes(learner: "CovarianceLearner") -> bool:
    return learner.label_range is None


class CovarianceLearner(HeldOutLearner):
    """Learn the mean and the covariance of a prior from past tasks, and certify it on new ones.

    Each task has the weights of a linear model, drawn from one normal distribution. Its
    covariance says in which ways tasks differ, and so what a few labels of a new task should
    change. :meth:`fit` learns it from the training tasks, or falls back on one pooled model if
    validation on them prefers that. With probability ``1 - delta``, the mean error of
    :meth:`adapt` is at most ``certificate_``, whether or not the model is true.

    The guarantee is for exactly `samples` labelled rows, and for new tasks like the held-out
    ones. It is lost if the links miss a dependence, or if settings or seeds are tried until the
    number is pleasing. It takes the list of classes as part of the problem.

    Parameters
    ----------
    samples : int
        The labelled rows of a new task, m. A task with no more rows than this is left out.
    label_range : (float, float), optional
        Makes the label a number between these ends, and the error the absolute error. Without
        it, the label is one of 2 to 20 classes, and the error is the share of wrong classes.
    differences : one or more of "none", "intercepts" and "all"
        The weights in which tasks may differ. Validation on the training tasks chooses among
        these. ``"none"`` is pooling, which is also what fewer than three training tasks give.
    window, labelled, copies, training_share, weighting, delta, random_state
        As for :class:`PriorLearner`, which holds out the same tasks and rows for the same seed.

    Attributes
    ----------
    certificate_, certificates_, certified_gains_, comparison_, test_errors_, training_tasks_
        As for :class:`PriorLearner`, as are the counts of tasks and ``warnings_``. The baselines
        are ``majority`` (for numbers, the median), ``no_transfer``, ``pooled`` and ``boosting``.
        With two classes, ``certificates_`` also has the ``"paper"`` and ``"tight"`` bounds of
        the paper's randomised predictor on the same tasks. They do not cover :meth:`adapt`.
    mean_ : Series
    covariance_ : DataFrame
        The prior, by the names of the inputs. Inputs are centred, and numbers with more than two
        values are standardised. The weights are in log odds, or in the label's units.
    spread_ : float
        How much tasks differ: the standard deviation between tasks of the log odds of a typical
        training row, or of its predicted number.
    differences_ : str
    pooled_ : bool
        What validation chose, and whether that was pooling. The covariance is then 0.
    links_ : Links
        The links, as they were understood.
    gaps_ : dict
        The number of cells that were filled, for each feature that has any.
    classes_, n_features_in_, feature_names_in_, categorical_features_
        The labels and the features.

    Notes
    -----
    A feature that holds text, or has pandas' categorical type, is a category: up to 50 of its
    commonest values get a weight, and the rest, with any that appear later, share one. A gap is
    filled with the training tasks' median or commonest value. At most 64 weights differ between
    tasks. It takes up to 20,000,000 rows, 1,000 features, and 200,000,000 cells in all.

    Examples
    --------
    Half of these people like sweet things and half dislike them, so pooling learns nothing.

    >>> rng = np.random.default_rng(0)
    >>> X, person = rng.normal(size=(4000, 2)), np.arange(4000) // 20
    >>> y = np.where(X[:, 0] * (-1) ** person > 0, "like", "dislike")
    >>> learner = CovarianceLearner(samples=3, random_state=0).fit(X, y, task=person)
    >>> learner.certificate_.value < 0.15, learner.certified_gains_["pooled"].value > 0.3
    (True, True)
    >>> taster = learner.adapt([[1, 0], [2, 1], [-1, 1]], ["dislike", "dislike", "like"])
    >>> taster.predict([[-2, 0], [2, 0]]).tolist()
    ['like', 'dislike']
    """

    def __init__(
        self,
        samples: int = 5,
        *,
        label_range: tuple[float, float] | None = None,
        differences: str | Sequence[str] = DIFFERENCES,
        window: Window | None = None,
        labelled: Labelled | None = None,
        copies: Copies = None,
        training_share: float = 0.3,
        weighting: Weights = "task",
        delta: float = 0.05,
        random_state: int | np.random.Generator | None = None,
    ) -> None:
        self.samples = samples
        self.label_range = label_range
        self.differences = differences
        self.window = window
        self.labelled = labelled
        self.copies = copies
        self.training_share = training_share
        self.weighting = weighting
        self.delta = delta
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Column,
        *,
        task: Column,
        groups: Column | Sequence[Hashable] | None = None,
        separate_groups: Column | Sequence[Hashable] | None = None,
        participants: Column | Sequence[Hashable] | None = None,
        time: Column | None = None,
        graph: nx.Graph | None = None,
        fixed: str | Sequence[str] = (),
        progress: Progress | None = None,
    ) -> Self:
        """Learn the prior, compare it with the baselines, and certify it.

        The arguments are those of :meth:`PriorLearner.fit`.
        """
        plan, step = self._plan(fixed), stepper(progress, _STAGES, first=0)
        rng = valid.generator("random_state", self.random_state)
        candidates = known_differences(self.differences)
        step()
        rows, links = link_rows(
            X, y, task=task, groups=groups, participants=participants, time=time,
            separate_groups=separate_groups, window=self.window, graph=graph,
        )  # fmt: skip
        labels = pd.Series(rows.y, index=rows.table.index)
        outcome: Outcome = (
            Classes.of(labels)
            if self.label_range is None
            else Numbers(*valid.interval("label_range", self.label_range))
        )
        rows = replace(rows, y=outcome.encode(labels))
        step()
        learn = partial(learn_and_score, outcome, candidates, self.delta, rng, step)
        plan = replace(plan, loss_range=outcome.loss_range)
        learned, result = hold_out(learn, rows, links.graph, plan, rng)
        self._show(result)
        self._model, self.differences_, self.spread_ = learned
        encoding, self.links_ = self._model.encoding, links
        self._settings = ModelSettings(result.samples, self.weighting)
        self._scope = Scope.of(rows, links, encoding, result.samples, result.labelled, result.fixed)
        self._columns, self.gaps_ = FileColumns.of(X, y, task), encoding.gaps(rows.X)
        self.notes_: dict[str, Any] = {}
        step()
        return self

    def adapt(self, X: Any, y: Any) -> TaskPredictor:
        """Return a new task's classifier or regressor, from its labelled rows.

        One class is enough, and so are no rows. It has scikit-learn's ``predict`` and ``score``,
        and for classes ``predict_proba``. It warns if the certificate does not cover it.
        """
        predictor = self._fitted().adapt(X, y)
        self._warn_unless_covered(len(y))
        return predictor

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict for a new task that has no labels yet. No certificate covers this."""
        return self._fitted().adapt([], []).predict(X)

    @available_if(_has_classes)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return the chance of each class, for a new task that has no labels yet."""
        return np.asarray(self._fitted().adapt([], []).predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of :meth:`predict`, or for numbers its R²."""
        return float(self._fitted().adapt([], []).score(X, y, sample_weight))

    def predict_tasks(
        self, X: Any, y: Any, *, task: Any, **links: Unpack[LinkArguments]
    ) -> pd.DataFrame:
        """Adapt to many tasks at once, each from its rows that have a label, and predict all rows.

        `y` and `task` have one value a row, or name columns of `X`, and a label is None or NaN
        where it is unknown. Links are found in `X` under the names that :meth:`fit` knew them by,
        or are given as they were to it.

        The result has the rows of `X`, in order. Its columns are ``prediction``, for each class
        ``probability_CLASS``, the number of ``labelled_rows`` in the row's task, whether the
        certificate speaks of that task's other rows (``covered``), and if not ``why_not``.
        """
        model, table = self._fitted(), Columns(X)
        tasks = table.new_tasks(y, task, self._scope.order, links.get("time"))
        labels = model.outcome.encode(pd.Series(tasks.y, tasks.table.index))
        tasks = replace(tasks, y=labels)
        why_not = self._scope.why_not(
            replace(tasks, y=~np.isnan(labels)),
            self._scope.links_of(X, tasks, links),
            model.encoding,
            self._settings.samples,
        )
        if self.certificate_.vacuous:
            why_not[:] = "nothing was certified"
        why_not = why_not[tasks.task_of_row]
        found = model.predict_tasks(tasks).assign(covered=why_not == "", why_not=why_not)
        found = found.iloc[np.argsort(tasks.source_rows)]
        return found.set_axis(X.index if isinstance(X, pd.DataFrame) else range(len(found)))

    def predict_file(self, path: str | PathLike[str], **options: Any) -> Predictions:
        """Do the same for a file. The result's ``to_frame()`` is what ``lifebound predict`` writes.

        The options are that command's: `task`, `label`, `keep`, `decimal`, `date_format` and
        `encoding`.
        """
        model = self._fitted()
        return predict_file(path, self.predict_tasks, model, self._scope, self._columns, **options)

    def save(self, path: str | PathLike[str], *, notes: Mapping[str, Any] | None = None) -> None:
        """Write the model and its certificate as JSON, with any plain `notes` of your own.

        The file holds no row of data, and no name of a task or a group in clear. It does name the
        common categories. Only a model is replaced, and an interruption leaves the old or the new.
        """
        saved = SavedModel.of(
            self._fitted(), self.certificate_, settings=self._settings, scope=self._scope,
            columns=self._columns, notes=dict(self.notes_ if notes is None else notes),
        )  # fmt: skip
        MODEL.write(Path(path), saved)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what :meth:`save` wrote, or raise a ValueError if the file is damaged or newer.

        The result adapts and predicts as before. It has the prior, the features,
        ``certificate_``, ``labelled_`` and ``notes_``, and no other results of the fit.
        """
        saved = MODEL.read(Path(path))
        certificate, settings = saved.loss_certificate(), saved.settings
        learner = cls(**asdict(settings), label_range=saved.label.range, delta=certificate.delta)
        learner._model, learner._settings = saved.task_model(), settings
        learner._scope, learner._columns, learner.notes_ = saved.scope, saved.columns, saved.notes
        learner.certificate_, learner.labelled_ = certificate, saved.scope.labelled
        if saved.training_tasks:
            learner.training_tasks_ = as_array(saved.training_tasks)
        return learner

    @property
    def mean_(self) -> pd.Series:
        return self._fitted().mean

    @property
    def covariance_(self) -> pd.DataFrame:
        return self._fitted().covariance

    @property
    def pooled_(self) -> bool:
        return not self._fitted().prior.factor.size

    @property
    def classes_(self) -> NDArray[Any]:
        outcome = self._fitted().outcome
        if not isinstance(outcome, Classes):
            raise AttributeError("the label is a number, and has no classes")
        return outcome.values

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted().encoding.features)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return self._fitted().encoding.feature_names_in

    @property
    def categorical_features_(self) -> list[Hashable]:
        return [one.name for one in self._fitted().encoding.features if isinstance(one, Category)]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        if _has_classes(self):
            return replace(tags, estimator_type="classifier", classifier_tags=ClassifierTags())
        return replace(tags, estimator_type="regressor", regressor_tags=RegressorTags())

    def _fitted(self) -> TaskModel:
        check_is_fitted(self)
        return self._model
