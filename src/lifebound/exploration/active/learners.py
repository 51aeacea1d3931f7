r"""Active learners that ask for a label only where plausible hypotheses disagree.

Each is driven a round at a time. ``query`` takes what every hypothesis says about the new example
and returns whether its label is wanted; if so, ``update`` takes the label. The examples must be
independent draws from one distribution. :math:`h^*` is a hypothesis of least error among those
that the prior :math:`P` allows.

The three learners share one argument. Only a rival :math:`g` can remove :math:`h^*`, so each rival
gets the share :math:`\delta P(g)` of the failure probability, and spreads it over all sample sizes.
"""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Bools, Floats, Ints
from lifebound.exploration import finite_class as finite

EliminationBound = Callable[[Ints, float], ArrayLike]


def pair_bound(disagreements: Ints, delta: float) -> Floats:
    r"""Return the most mistakes by which a hypothesis can trail a rival that is no better.

    After :math:`n \ge 1` examples on which the two differ, the margin is
    :math:`\sqrt{2n\log(n(n+1)/\delta)}`. It holds for all :math:`n` at once with probability
    :math:`1-\delta`.

    Examples
    --------
    >>> pair_bound(np.array([10, 100]), 0.05).round(1)
    array([12.4, 49.4])
    """
    n = finite.numbers("disagreements", disagreements)
    if (n < 1).any():
        raise ValueError(f"disagreements must be at least 1, got {n.min():g}")
    return np.sqrt(2 * n * (np.log(n * (n + 1)) - math.log(valid.share("delta", delta))))


def margins(bound: EliminationBound, disagreements: Ints, delta: float) -> Floats:
    """Call an elimination bound, which may be the user's, and check its answer."""
    allowed = np.asarray(bound(disagreements, delta), dtype=np.float64)
    if allowed.shape not in ((), disagreements.shape) or not (allowed >= 0).all():
        raise ValueError(
            "bound must return one non-negative margin for each count that it is given"
        )
    return np.broadcast_to(allowed, disagreements.shape)


def dhm_margin(ahead: float, behind: float, labels: int, nats: float) -> float:
    """Return the lead at which DHM infers a label; ``nats`` is log 1/(delta P(g))."""
    labels = max(labels, 1)
    return math.sqrt(2 * (ahead + behind) * (math.log(labels * (labels + 1)) + nats))


class LabelRequests:
    """The counts of examples and labels, and the order of the calls that bring them."""

    def __init__(self) -> None:
        self._rounds = 0
        self._labels = 0
        self._waiting = False

    @property
    def rounds(self) -> int:
        """The number of examples seen."""
        return self._rounds

    @property
    def labels(self) -> int:
        """The number of labels received."""
        return self._labels

    def _begin_round(self) -> None:
        if self._waiting:
            raise ValueError("the last query asked for a label: pass it to update first")
        self._rounds += 1

    def _receive(self, label: int, choices: int) -> int:
        if not self._waiting:
            raise ValueError("no label was asked for: call update only after query returns True")
        label = finite.choice("label", label, choices)
        self._waiting = False
        self._labels += 1
        return label


class _ActiveLearner(LabelRequests):
    """The survivors, and their totals of mistakes or loss."""

    def __init__(self, size: int, *, prior: ArrayLike | None = None, delta: float = 0.05) -> None:
        super().__init__()
        self._shares = finite.shares_of_delta(prior, size, delta)
        self._alive = self._shares > 0
        self._totals = np.zeros(self._alive.size)

    @property
    def survivors(self) -> Ints:
        """The indices of the hypotheses that have not been ruled out."""
        return np.flatnonzero(self._alive)

    @property
    def best(self) -> int:
        """The index of the leader: the first survivor with the least total of mistakes or loss."""
        return int(np.where(self._alive, self._totals, np.inf).argmin())


class _ActiveClassifier(_ActiveLearner):
    """An active learner whose hypotheses say 0 or 1."""

    _votes: Bools

    def predict(self, predictions: ArrayLike) -> int:
        """Return the leader's label, given the label that each hypothesis gives to an example."""
        return int(finite.votes(predictions, self._alive.size)[self.best])

    def query(self, predictions: ArrayLike) -> bool:
        """Take the label that each hypothesis gives to a new example; return whether to ask."""
        votes = finite.votes(predictions, self._alive.size)
        self._begin_round()
        self._votes = votes
        self._waiting = bool(votes[self._alive].any() and not votes[self._alive].all())
        return self._waiting

    def update(self, label: int) -> None:
        """Take the label, 0 or 1, that the last query asked for."""
        label = self._receive(label, 2)
        self._totals += self._votes != label


class VersionSpaceLearner(_ActiveClassifier):
    r"""Ask wherever two survivors disagree, and drop those that trail the leader by too much.

    With the default bound, :math:`h^*` survives for ever with probability :math:`1-\delta`. The
    leader then has no more mistakes than :math:`h^*` on the whole stream, hidden labels included,
    so the regret bound of :class:`ERM` applies to it. Nothing is promised if the distribution
    drifts, or if the class was chosen after seeing the labels.

    Parameters
    ----------
    size
        The number of hypotheses.
    prior
        The probability of each hypothesis; uniform by default. Zero excludes a hypothesis.
    delta
        The probability of losing :math:`h^*`.
    bound
        ``bound(disagreements, delta)`` returns the mistakes by which a hypothesis may trail the
        leader, for each count of examples on which the two differ. Its ``delta`` is the leader's
        share. See :func:`pair_bound`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> thresholds = np.linspace(0, 1, 11)
    >>> learner = VersionSpaceLearner(len(thresholds))
    >>> for x in rng.random(2000):
    ...     if learner.query(x >= thresholds):
    ...         learner.update(x >= thresholds[3])
    >>> learner.survivors, learner.labels < 200
    (array([3]), True)
    """

    def __init__(
        self,
        size: int,
        *,
        prior: ArrayLike | None = None,
        delta: float = 0.05,
        bound: EliminationBound = pair_bound,
    ) -> None:
        super().__init__(size, prior=prior, delta=delta)
        self._bound = bound
        self._leader = self.best
        self._disagreements = np.zeros(self._alive.size, dtype=np.int64)
        # The survivors' votes on labelled examples, packed. Counts for all pairs would take size².
        self._history: Counter[bytes] = Counter()

    def update(self, label: int) -> None:
        """Take the label, 0 or 1, that the last query asked for."""
        super().update(label)
        self._history[np.packbits(self._votes & self._alive).tobytes()] += 1
        self._disagreements += self._votes != self._votes[self._leader]
        if self.best != self._leader:
            self._leader = self.best
            self._recount_disagreements()
        behind = self._totals - self._totals[self._leader]
        trailing = np.flatnonzero(self._alive & (behind > 0))
        share = float(self._shares[self._leader])
        allowed = margins(self._bound, self._disagreements[trailing], share)
        self._alive[trailing] = behind[trailing] <= allowed

    def _recount_disagreements(self) -> None:
        self._disagreements[:] = 0
        for packed, count in self._history.items():
            votes = np.unpackbits(np.frombuffer(packed, dtype=np.uint8), count=self._alive.size)
            self._disagreements[votes != votes[self._leader]] += count


class DHM(_ActiveClassifier):
    r"""Infer a label when the best fit that gives it is clearly ahead; otherwise ask.

    This is the scheme of Dasgupta, Hsu and Monteleoni, with a threshold for finite classes. Among
    the hypotheses that agree with every inferred label, let the best that gives the new example
    each label have :math:`a \le b` mistakes, and let :math:`g` be the one with :math:`a`. After
    :math:`q` labels, the label of :math:`g` is inferred if

    .. math:: b - a > \sqrt{2 (a + b) \log\frac{q(q+1)}{\delta P(g)}}.

    With probability :math:`1-\delta` every inferred label is that of :math:`h^*`. The parameters,
    the regret and the conditions are those of :class:`VersionSpaceLearner`.

    Examples
    --------
    >>> learner = DHM(2)
    >>> while learner.query([0, 1]):
    ...     learner.update(1)
    >>> learner.survivors, learner.labels
    (array([1]), 20)
    """

    def query(self, predictions: ArrayLike) -> bool:
        """Take the label that each hypothesis gives to a new example; return whether to ask."""
        if not super().query(predictions):
            return False
        leader = self.best
        opposed = self._alive & (self._votes != self._votes[leader])
        ahead, behind = self._totals[leader], self._totals[opposed].min()
        nats = -math.log(self._shares[leader])
        if behind - ahead > dhm_margin(ahead, behind, self._labels, nats):
            self._alive &= ~opposed
            self._waiting = False
        return self._waiting


class IWAL(_ActiveLearner):
    r"""Ask with a probability that reflects what is at stake, and weight the loss by its inverse.

    This is importance-weighted active learning, of Beygelzimer, Dasgupta and Langford, for any
    loss in :math:`[0, 1]` and any finite set of labels. It asks with probability :math:`p`, the
    largest difference in loss between two survivors under any label. After :math:`t` rounds it
    drops a hypothesis whose mean weighted loss exceeds that of the leader :math:`g` by more than

    .. math:: \Delta_t = \sqrt{\frac{2}{t} \log\frac{2t(t+1)}{\delta P(g)}}.

    With probability :math:`1-\delta`, the hypothesis of least expected loss survives for ever, and
    in every round the leader's expected loss is within :math:`\Delta_t` of it. ``rng`` tosses the
    coins. The other parameters and the conditions are those of :class:`VersionSpaceLearner`.

    Examples
    --------
    Forecasts of the chance of label 1, under the squared loss:

    >>> rng = np.random.default_rng(0)
    >>> forecasts = np.array([0.2, 0.5, 0.8])
    >>> learner = IWAL(len(forecasts), rng=rng)
    >>> for _ in range(1000):
    ...     if learner.query(np.subtract.outer(forecasts, [0, 1]) ** 2):
    ...         learner.update(rng.random() < 0.8)
    >>> learner.best, learner.labels < 700
    (2, True)
    """

    def __init__(
        self,
        size: int,
        *,
        rng: np.random.Generator,
        prior: ArrayLike | None = None,
        delta: float = 0.05,
    ) -> None:
        super().__init__(size, prior=prior, delta=delta)
        self._rng = rng
        self._probability = 0.0
        self._losses = np.zeros((self._alive.size, 2))

    @property
    def probability(self) -> float:
        """The probability with which the last query asked for its label."""
        return self._probability

    def query(self, losses: ArrayLike) -> bool:
        """Take the loss of each hypothesis (row) under each label (column); say whether to ask."""
        table = finite.numbers("losses", losses, 0, 1)
        if table.ndim != 2 or len(table) != self._alive.size or table.shape[1] < 2:
            raise ValueError(
                f"losses must have a row for each of {self._alive.size} hypotheses and a column "
                f"for each of 2 or more labels, got shape {table.shape}"
            )
        self._begin_round()
        self._losses = table.copy()
        self._probability = float(np.ptp(table[self._alive], axis=0).max())
        self._waiting = self._rng.random() < self._probability
        return self._waiting

    def update(self, label: int) -> None:
        """Take the label that the last query asked for, as the index of its column."""
        label = self._receive(label, self._losses.shape[1])
        losses = self._losses[self._alive, label]
        # Only differences matter. Removing the common part keeps a tiny probability from
        # swamping the totals: each then grows by at most 1.
        self._totals[self._alive] += (losses - losses.min()) / self._probability
        leader, t = self.best, self._rounds
        confidence = math.log(2 * t * (t + 1)) - math.log(self._shares[leader])
        self._alive &= self._totals - self._totals[leader] <= math.sqrt(2 * t * confidence)
