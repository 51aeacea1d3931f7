"""How the two estimators for dependent tasks show what holding out found."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lifebound._support import validation as valid
from lifebound.certify.correlation import CorrelationTest, unlinked_correlation
from lifebound.certify.population import Weights
from lifebound.graphs import Cover, from_groups
from lifebound.learners.comparison import Comparison
from lifebound.learners.dependent.held_out import MIN_TASKS, HoldOutPlan
from lifebound.learners.dependent.result import HeldOut
from lifebound.tables.table import names_in
from lifebound.tasks.copies import Copies
from lifebound.tasks.order import Labelled
from lifebound.tasks.suspicions import DataWarning


class HeldOutLearner(BaseEstimator):  # type: ignore[misc]
    """The attributes that both learners for dependent tasks have, once fitted.

    Attributes
    ----------
    result_ : HeldOut
        All of the following. Its ``as_dict()`` is what ``lifebound certify --json`` prints.
    certificate_ : LossCertificate
        The betting bound on the mean error of ``adapt``, on tasks like the held-out ones.
    certificates_ : dict
        That one under ``"betting"``. Where groups are very unequal, the answer with the other
        weighting is under ``"by_group"`` or ``"by_task"``. Each has a `delta` of its own.
    certified_gains_ : dict of GainCertificate
        A lower bound on the gain over each baseline. They share one `delta`, so hold together.
    comparison_ : Comparison
        The measured errors, on the tasks and with the weights of ``certificate_``.
    labelled_ : {"random", "first"}
        Which rows of a task were the labelled ones.
    warnings_ : list of str
        Features that you named, but that may give the label away. Each is also a warning.
    separated_ : bool
        False if no unlinked tasks could be held out, as in one big group. Then nothing is
        certified, and the comparison uses tasks that are linked to the training tasks.
    cover_ : Cover
        A cover of all usable tasks. Its weight measures their dependence.
    training_tasks_ : ndarray
        The names of the training tasks.
    test_errors_ : Series
        The error of ``adapt`` on each held-out task, by name.
    n_tasks_, tasks_left_out_, rows_left_out_ : int
        The usable tasks; the tasks that were too small, and their rows.
    tasks_on_cut_ : int
        Usable tasks that are neither trained on nor held out, being linked to both sides.
    """

    samples: int
    labelled: Labelled | None
    copies: Copies
    training_share: float
    weighting: Weights
    delta: float
    random_state: int | np.random.Generator | None

    @property
    def comparison_(self) -> Comparison:
        return self.result_.comparison

    @property
    def cover_(self) -> Cover:
        return self.result_.cover

    def unlinked_correlation(
        self, groups: Mapping[Any, Hashable] | pd.Series | None = None
    ) -> CorrelationTest:
        """Test whether held-out tasks that are not linked have correlated errors.

        `groups` maps each task's name to a group that may hide a dependence, such as a region.
        By default the suspects are unlinked tasks whose names are close in order.
        See :func:`lifebound.certify.unlinked_correlation` for what the result means.
        """
        check_is_fitted(self, "result_")
        errors, suspected = self.test_errors_, None
        if groups is not None:
            labels = pd.Series(groups).reindex(errors.index)
            if missing := errors.index[labels.isna()].tolist():
                raise ValueError(f"groups has no group for task {missing[0]!r}")
            suspected = from_groups(labels)
        rng = valid.generator("random_state", self.random_state)
        return unlinked_correlation(
            errors.to_numpy(), self.result_.population.graph, suspected, rng
        )

    def _plan(self, fixed: str | Sequence[str]) -> HoldOutPlan:
        """Refuse a bad setting before the work is done, not after."""
        return HoldOutPlan(
            samples=valid.count("samples", self.samples),
            training_share=valid.share("training_share", self.training_share),
            weighting=self.weighting,
            delta=self.delta,
            labelled=self.labelled,
            copies=self.copies,
            fixed=names_in(fixed),
            fewest_tasks=MIN_TASKS,
        )

    def _show(self, result: HeldOut) -> None:
        self.result_, self.certificate_ = result, result.certificate
        self.certificates_, self.certified_gains_ = result.certificates, result.gains
        self.training_tasks_, self.test_errors_ = result.training_tasks, result.losses
        self.labelled_, self.warnings_ = result.labelled, result.warnings
        self.separated_, self.tasks_on_cut_ = result.separated, result.tasks_on_cut
        self.n_tasks_, self.tasks_left_out_ = result.tasks, result.tasks_left_out
        self.rows_left_out_ = result.rows_left_out

    def _warn_unless_covered(self, labelled_rows: int) -> None:
        if labelled_rows != self.samples:
            warnings.warn(
                f"the certificate covers a task with {self.samples} labelled rows, and does not "
                f"cover this one, which has {labelled_rows}",
                DataWarning,
                stacklevel=3,
            )
