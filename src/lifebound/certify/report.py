"""Everything that can be said of a table of losses, as one result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lifebound._support.arrays import Floats, Ints
from lifebound.certify.losses import checked_losses
from lifebound.certify.population import Population, Weights
from lifebound.certify.results import GainCertificate, LossCertificate
from lifebound.certify.scoring import Scoring
from lifebound.graphs import Links


@dataclass(frozen=True)
class LossReport:
    """The certificate, the same for the other weighting if that matters, and the gains."""

    certificates: dict[str, LossCertificate]
    gains: dict[str, GainCertificate]
    rows: int

    @property
    def certificate(self) -> LossCertificate:
        return self.certificates["betting"]

    def as_dict(self) -> dict[str, Any]:
        whole = self.certificate.as_dict()
        kept = "tasks groups mean lower upper approximate weighting population fixed delta"
        data = {name: whole[name] for name in kept.split()} | {
            "rows": self.rows,
            "certificate": self.certificate.value,
            "certificates": {kind: each.as_dict() for kind, each in self.certificates.items()},
        }
        if self.gains:
            data["gain"] = min(gain.value for gain in self.gains.values())
            data["gains"] = {name: gain.as_dict() for name, gain in self.gains.items()}
        return data


def report_losses(
    measured: pd.Series,
    baselines: Sequence[pd.Series],
    links: Links,
    owners: Ints,
    columns: pd.DataFrame,
    *,
    higher_is_better: bool,
    fixed: Sequence[str],
    weighting: Weights,
    ends: tuple[float, float],
    delta: float,
) -> LossReport:
    """Average each task's rows, whose tasks are in `owners`, and certify them.

    The other `columns` of the table are searched for links that were missed. The baselines share
    `delta`.
    """

    def task_means(values: Floats) -> Floats:
        return np.clip(np.bincount(owners, values) / np.bincount(owners), *ends)

    ours = checked_losses(repr(measured.name), measured, ends)
    theirs = {str(each.name): checked_losses(repr(each.name), each, ends) for each in baselines}
    certified = [ours, *(each - ours for each in theirs.values())]
    population = Population(links.graph, weighting)
    scoring = Scoring.of_table(
        [ours, *theirs.values()], certified, population, columns, ends, fixed, owners
    )
    means, gains = task_means(ours), {}
    for name, values in theirs.items():
        pair = (task_means(values), means) if higher_is_better else (means, task_means(values))
        gains[name] = scoring.certify_gain(*pair, delta / len(theirs))
    certify = Scoring.certify_score if higher_is_better else Scoring.certify
    bounds = {kind: certify(each, means, delta) for kind, each in scoring.questions().items()}
    return LossReport(bounds, gains, len(owners))
