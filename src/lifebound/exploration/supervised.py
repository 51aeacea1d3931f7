r"""Learning from every label: ERM, its penalised form, and certificates for what they choose.

The class is finite, the prior :math:`P` is fixed before the data are seen, and the :math:`T`
examples are independent draws from one distribution.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lifebound._support import validation as valid
from lifebound._support.arrays import Floats
from lifebound.bounds import Certificate, discrete_kl, kl_inverse, single_task
from lifebound.exploration import finite_class as finite


def occam_penalty(probability: ArrayLike, *, rounds: int, delta: float) -> Floats:
    r"""Return :math:`\sqrt{\log(2/(\delta P(h)))/(2T)}` for each prior probability.

    With probability :math:`1-\delta`, no hypothesis has a training error further than this from
    its true error. A probability of zero gives infinity.

    Examples
    --------
    >>> occam_penalty([0.5, 1e-6], rounds=200, delta=0.05).round(3)
    array([0.105, 0.209])
    """
    prior = finite.numbers("probability", probability, 0, 1)
    rounds, delta = valid.count("rounds", rounds), valid.share("delta", delta)
    with np.errstate(divide="ignore"):
        return np.sqrt((math.log(2) - math.log(delta) - np.log(prior)) / (2 * rounds))


def occam_bound(*, empirical: float, probability: float, rounds: int, delta: float) -> Certificate:
    r"""Bound the error of one hypothesis, from its training error and its prior probability.

    This is the kl form, which holds for all hypotheses at once, so the hypothesis may be chosen
    from the data. The prior and the number of rounds may not.

    Examples
    --------
    >>> round(occam_bound(empirical=0.1, probability=0.001, rounds=1000, delta=0.05).value, 4)
    0.1474
    """
    empirical = valid.error_rate("empirical", empirical)
    probability = valid.error_rate("probability", probability)
    rounds, delta = valid.count("rounds", rounds), valid.share("delta", delta)
    value = 1.0
    if probability > 0:
        value = float(kl_inverse(empirical, -(math.log(probability) + math.log(delta)) / rounds))
    return Certificate(
        value=value,
        parts=(("training error", empirical), ("Occam gap", value - empirical)),
        delta=delta,
        theorem="Occam bound",
        predictor="the one hypothesis, on new examples from the same distribution",
        assumptions=(
            "The examples are independent draws from one distribution.",
            "The prior and the number of examples were fixed before the examples were seen.",
        ),
    )


def pac_bayes_bound(
    *,
    empirical: ArrayLike,
    posterior: ArrayLike,
    rounds: int,
    delta: float,
    prior: ArrayLike | None = None,
) -> Certificate:
    r"""Bound the error of predicting with a hypothesis drawn from ``posterior``.

    ``empirical`` lists the training error of each hypothesis, and the prior is uniform by default.
    This is the kl form of :func:`lifebound.bounds.single_task`. It holds for all posteriors at
    once. The prior and the number of rounds must not depend on the data.

    Examples
    --------
    Spreading the posterior over two equally good hypotheses lowers the bound:

    >>> for posterior in ([1, 0, 0], [0.5, 0.5, 0]):
    ...     certificate = pac_bayes_bound(
    ...         empirical=[0.1, 0.1, 0.4], posterior=posterior, rounds=100, delta=0.05
    ...     )
    ...     print(round(certificate.value, 3))
    0.248
    0.239
    """
    errors = finite.numbers("empirical", empirical, 0, 1)
    if errors.ndim != 1:
        raise ValueError(f"empirical must list one error a hypothesis, got shape {errors.shape}")
    p = finite.prior(prior, errors.size)
    q = finite.probabilities("posterior", posterior, errors.size)
    if q[p == 0].any():
        raise ValueError("posterior must give no weight to a hypothesis that the prior excludes")
    return single_task(
        empirical=min(float(q @ errors), 1.0),
        kl=discrete_kl(q, p),
        m=valid.count("rounds", rounds),
        delta=delta,
        method="tight",
    )


class ERM:
    r"""Empirical risk minimisation: follow the first hypothesis with the fewest mistakes so far.

    After :math:`T` rounds, with probability :math:`1-\delta`, its error is within
    :math:`2\sqrt{\log(2|H|/\delta)/(2T)}` of the best in the class. The examples must be
    independent draws from one distribution.

    Parameters
    ----------
    size
        The number of hypotheses.
    delta
        The probability that a certificate may fail.

    Examples
    --------
    >>> learner = ERM(3)
    >>> learner.update([0, 1, 1], label=1)
    >>> learner.update([0, 1, 0], label=0)
    >>> learner.best, learner.predict([0, 0, 1])
    (2, 1)
    """

    def __init__(self, size: int, *, delta: float = 0.05) -> None:
        self._prior = finite.prior(None, size)
        self._delta = valid.share("delta", delta)
        self._mistakes = np.zeros(self._prior.size, dtype=np.int64)
        self._rounds = 0

    @property
    def rounds(self) -> int:
        """The number of examples seen."""
        return self._rounds

    @property
    def errors(self) -> Floats:
        """The training error of each hypothesis; zero before the first example."""
        return self._mistakes / max(self._rounds, 1)

    @property
    def best(self) -> int:
        """The index of the hypothesis that the learner follows."""
        return int(self._mistakes.argmin())

    def predict(self, predictions: ArrayLike) -> int:
        """Return the learner's label, given the label that each hypothesis gives to an example."""
        return int(finite.votes(predictions, self._prior.size)[self.best])

    def update(self, predictions: ArrayLike, label: int) -> None:
        """Take the label, 0 or 1, that each hypothesis gave to an example, and the true label."""
        votes = finite.votes(predictions, self._prior.size)
        self._mistakes += votes != finite.choice("label", label, 2)
        self._rounds += 1

    def certificate(self) -> Certificate:
        """Return the Occam bound on the chosen hypothesis, valid for a round fixed in advance."""
        if self._rounds == 0:
            raise ValueError("a certificate needs at least one example")
        return occam_bound(
            empirical=self.errors[self.best],
            probability=self._prior[self.best],
            rounds=self._rounds,
            delta=self._delta,
        )


class PenalisedERM(ERM):
    r"""Follow the hypothesis with the least training error plus :func:`occam_penalty`.

    After :math:`T` rounds, with probability :math:`1-\delta`, its error exceeds that of any
    hypothesis :math:`h` by at most twice the penalty of :math:`h`, however large the class.
    ``prior`` is uniform by default, and must be fixed before the data are seen. The other
    parameters and conditions are those of :class:`ERM`.

    Examples
    --------
    One mistake does not outweigh a strong prior:

    >>> learner = PenalisedERM(2, prior=[0.9999, 0.0001])
    >>> learner.update([0, 1], label=1)
    >>> learner.best
    0
    """

    def __init__(self, size: int, *, prior: ArrayLike | None = None, delta: float = 0.05) -> None:
        super().__init__(size, delta=delta)
        self._prior = finite.prior(prior, size)

    @property
    def best(self) -> int:
        """The index of the hypothesis that the learner follows."""
        penalties = occam_penalty(self._prior, rounds=max(self._rounds, 1), delta=self._delta)
        return int((self.errors + penalties).argmin())
