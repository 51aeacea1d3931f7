"""DHM and Epoch-Greedy for a class that can be fitted but not listed.

An *oracle* returns the hypothesis with the least weighted count of mistakes on a sample. Here a
scikit-learn classifier stands in for it. Most of those minimise something else, so each learner
says what the difference costs.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import has_fit_parameter

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats, Ints
from lifebound.exploration import finite_class as finite
from lifebound.exploration.active.learners import LabelRequests, dhm_margin
from lifebound.exploration.bandits.epoch_greedy import Schedule
from lifebound.exploration.bandits.protocol import FeatureBandit

# A call of `predict` costs about as much for this many rows as for one.
_BLOCK = 256


def _checked_oracle(estimator: Any) -> Any:
    if not (hasattr(estimator, "predict") and has_fit_parameter(estimator, "sample_weight")):
        raise ValueError(
            "estimator must be a scikit-learn classifier whose fit takes sample_weight, "
            f"got {type(estimator).__name__}"
        )
    return clone(estimator)


def _fit(estimator: Any, rows: ArrayLike, labels: ArrayLike, weights: ArrayLike) -> Any:
    """Most classifiers refuse a sample with one label, which a constant fits perfectly."""
    model = clone(estimator) if np.unique(labels).size > 1 else DummyClassifier()
    return model.fit(np.asarray(rows), np.asarray(labels), sample_weight=np.asarray(weights))


class OracleDHM(LabelRequests):
    r""":class:`DHM` on feature vectors, with a scikit-learn classifier in place of a listed class.

    To force a fit to agree with the inferred labels, it weights them more heavily than all the
    other labels together. A round takes one fit, and a label another. Until it has seen both
    labels, 0 and 1, it always asks.

    Parameters
    ----------
    estimator
        A classifier whose ``fit`` takes ``sample_weight``. It is copied.
    complexity
        The logarithm of the number of hypotheses that the estimator can return.
    slack
        The most by which a fit's weighted mistakes may exceed the least in that class.
    margin
        A factor on the lead that a label needs to be inferred. Below 1 it saves labels, and gives
        up the guarantee.
    delta
        The probability of inferring a label against the best hypothesis.

    Notes
    -----
    If ``complexity`` and ``slack`` are true, the guarantee is that of :class:`DHM`, with
    ``slack / rounds`` added to the regret. For most estimators no slack is known, and then nothing
    is promised: one poor fit can make a wrong label permanent.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> learner = OracleDHM(DecisionTreeClassifier(max_depth=1), complexity=np.log(4))
    >>> for x in [0, 1] * 60:
    ...     if learner.query([x]):
    ...         learner.update(x)
    >>> learner.predict([[0], [1]]), learner.labels < 60
    (array([0, 1]), True)
    """

    def __init__(
        self,
        estimator: Any,
        *,
        complexity: float,
        slack: int = 0,
        margin: float = 1.0,
        delta: float = 0.05,
    ) -> None:
        super().__init__()
        self._estimator = _checked_oracle(estimator)
        self._nats = valid.divergence("complexity", complexity) + valid.confidence(delta)
        self._slack = valid.count("slack", slack, least=0)
        self._margin = valid.positive("margin", margin)
        self._rows: list[Floats] = []
        self._targets: list[int] = []
        self._inferred: list[bool] = []
        self._leader: Any = None
        self._ahead = math.inf

    def predict(self, X: ArrayLike) -> Ints:
        """Return the label that the present fit gives to each row."""
        if self._leader is None:
            raise ValueError("a prediction needs at least one label")
        return np.asarray(self._leader.predict(finite.numbers("X", X)), dtype=np.int64)

    def query(self, x: ArrayLike) -> bool:
        """Take the features of a new example; return whether to ask for its label."""
        row = finite.numbers("x", x).copy()
        if row.ndim != 1 or (self._rows and row.shape != self._rows[0].shape):
            raise ValueError(
                f"x must be a flat list, as long in every round; got shape {row.shape}"
            )
        self._begin_round()
        self._x = row
        label = self._infer(row)
        self._waiting = label is None
        if label is not None:
            self._add(label, inferred=True)
        return self._waiting

    def update(self, label: int) -> None:
        """Take the label, 0 or 1, that the last query asked for."""
        self._add(self._receive(label, 2), inferred=False)
        self._leader, self._ahead = self._best_fit(self._rows, self._targets, self._inferred)

    def _add(self, label: int, *, inferred: bool) -> None:
        self._rows.append(self._x)
        self._targets.append(label)
        self._inferred.append(inferred)

    def _infer(self, x: Floats) -> int | None:
        """Return the leader's label, if every fit that gives the other is clearly worse."""
        if len(set(self._targets)) < 2 or math.isinf(self._ahead):
            return None
        label = int(self._leader.predict(x[None])[0])
        opposed = [*self._rows, x], [*self._targets, 1 - label], [*self._inferred, True]
        behind = self._best_fit(*opposed)[1] - self._slack
        if math.isinf(behind):
            return label
        margin = self._margin * dhm_margin(self._ahead, max(behind, 0), self._labels, self._nats)
        return label if behind - self._ahead > margin else None

    def _best_fit(
        self, rows: list[Floats], targets: list[int], forced: list[bool]
    ) -> tuple[Any, float]:
        """Return a fit and its mistakes, which are infinite if it contradicts a forced label."""
        table, heavy = np.array(rows), self._labels + self._slack + 1.0
        model = _fit(self._estimator, table, targets, np.where(forced, heavy, 1.0))
        wrong = model.predict(table) != targets
        return model, math.inf if wrong[forced].any() else float(wrong.sum())


class OracleEpochGreedy(FeatureBandit):
    r""":class:`EpochGreedy` on feature vectors, with a scikit-learn classifier as its policies.

    The policy of highest estimated value is the best classifier of the exploration rounds, each
    labelled by the action tried and weighted by its reward. The schedule is the fixed one, which
    needs no size of the class. Until an exploration pays, the learner otherwise plays action 0.

    Parameters
    ----------
    estimator
        A classifier whose ``fit`` takes ``sample_weight``. It is copied.
    features, actions
        The number of features, and the number :math:`K` of actions.
    scale, exponent
        By round ``t`` it has explored ``scale * t**exponent`` times.
    refit
        It fits again once the explorations that paid have grown by this factor, at least 1.

    Notes
    -----
    With ``refit=1`` and an exact fit to a finite class that holds the constant policies, the
    guarantee is that of :class:`EpochGreedy`. If every fit's estimated value is within :math:`\xi`
    of the best in the class, the regret bound grows by :math:`\xi` a round. The exploration rounds
    do not depend on the fits, so a poor fit does no lasting harm.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> rng = np.random.default_rng(0)
    >>> learner = OracleEpochGreedy(DecisionTreeClassifier(), features=1, actions=2)
    >>> x = rng.integers(2, size=1000)
    >>> played = learner.run(x[:, None], np.eye(2)[x], rng)
    >>> learner.explored, bool(np.mean(played == x) > 0.9)
    (100, True)
    """

    def __init__(
        self,
        estimator: Any,
        features: int,
        actions: int,
        *,
        scale: float = 1.0,
        exponent: float = 2 / 3,
        refit: float = 1.0,
    ) -> None:
        super().__init__(features, actions)
        self._estimator = _checked_oracle(estimator)
        # The fixed schedule reads neither delta nor the complexity.
        self._schedule = Schedule.checked("fixed", scale, exponent, 0.5, math.inf)
        self._refit = valid.positive("refit", refit)
        if self._refit < 1:
            raise ValueError(f"refit must be at least 1, got {refit}")
        self.explored = 0
        self._paid: list[tuple[Floats, int, float]] = []
        self._fitted = 0
        self._policy: Any = None

    @property
    def _exploring(self) -> bool:
        return bool(self._schedule.chance(self.rounds, self.explored, self.actions))

    def _greedy(self, contexts: Floats) -> Ints:
        if self._policy is None:
            return np.zeros(len(contexts), np.int64)
        return np.asarray(self._policy.predict(contexts), dtype=np.int64)

    def _choose(self, x: Floats, rng: Generator) -> int:
        uniform = rng.random()
        return int(uniform * self.actions if self._exploring else self._greedy(x[None])[0])

    def _update(self, x: Floats, action: int, reward: float) -> None:
        if not self._exploring:
            return
        self.explored += 1
        if reward > 0:
            self._paid.append((x.copy(), action, reward))
            if len(self._paid) >= self._refit * self._fitted:
                self._policy = _fit(self._estimator, *zip(*self._paid, strict=True))
                self._fitted = len(self._paid)

    def _run(self, contexts: Floats, rewards: Floats, rng: Generator) -> Ints:
        played = np.empty(len(contexts), np.int64)
        known = 0  # Before this round, `played` holds the actions of the present policy.
        for t, uniform in enumerate(rng.random(played.size)):
            if self._exploring:
                fitted, played[t] = self._fitted, int(uniform * self.actions)
                self._update(contexts[t], int(played[t]), rewards[t, played[t]])
                known = known if self._fitted == fitted else 0
            elif t >= known:
                known = t + _BLOCK
                played[t:known] = self._greedy(contexts[t:known])
            self.rounds += 1
        return played
