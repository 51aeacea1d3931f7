"""A fitted model as plain JSON. Loading one runs no code from it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifebound._support import validation as valid
from lifebound._support.stored import Document, Format
from lifebound.certify import LossCertificate
from lifebound.certify.population import Weights
from lifebound.graphs.footprint import Footprint, Span
from lifebound.learners.dependent.new_rows import FileColumns
from lifebound.learners.dependent.scope import Scope
from lifebound.learners.dependent.task_model import TaskModel
from lifebound.learners.linear.laplace import Normal
from lifebound.learners.linear.likelihoods import Gaussian
from lifebound.learners.linear.outcomes import Classes, Numbers, Outcome
from lifebound.tasks.encoding import Category, Encoding, Number

Name = bool | int | float | str


@dataclass(frozen=True)
class ModelSettings:
    samples: int
    weighting: Weights


@dataclass(frozen=True)
class Label:
    """Either the classes, or the range of a number and the variance of its noise."""

    classes: list[Name] | None = None
    range: tuple[float, float] | None = None
    noise: float | None = None


@dataclass(frozen=True, kw_only=True)
class SavedModel:
    """What a model file holds. Only one of format 1 has the names of its ``training_tasks``."""

    settings: ModelSettings
    certificate: dict[str, Any]
    notes: dict[str, Any]
    columns: FileColumns
    label: Label
    features: list[Number | Category]
    named: bool
    mean: list[float]
    factor: list[list[float]]
    scope: Scope
    training_tasks: list[Name] = field(default_factory=list)

    def __post_init__(self) -> None:
        valid.count("samples", self.settings.samples)
        if np.shape(self.scope.usual) != (4, 3, len(self.features)):
            raise ValueError("the scope does not match the features")
        self.task_model(), self.loss_certificate()  # Whatever they cannot use is damage.

    @classmethod
    def of(cls, model: TaskModel, certificate: LossCertificate, **rest: Any) -> "SavedModel":
        outcome, likelihood = model.outcome, model.likelihood
        if isinstance(outcome, Classes):
            label = Label(classes=[_plain(value) for value in outcome.values])
        else:
            assert isinstance(likelihood, Gaussian)
            label = Label(range=(outcome.low, outcome.high), noise=likelihood.variance)
        return cls(
            certificate=certificate.as_dict(),
            label=label,
            features=[replace(one, name=_plain(one.name)) for one in model.encoding.features],
            named=model.encoding.named,
            mean=model.prior.mean.tolist(),
            factor=model.prior.factor.tolist(),
            **rest,
        )

    def task_model(self) -> TaskModel:
        encoding, label = Encoding(tuple(self.features), self.named), self.label
        outcome: Outcome
        if label.classes is not None:
            outcome = Classes(as_array(label.classes))
            likelihood = outcome.likelihood
        else:
            outcome = Numbers(*valid.interval("range", label.range))
            likelihood = Gaussian(valid.positive("noise", label.noise))
        prior = Normal(np.array(self.mean), np.array(self.factor))
        if {len(self.mean), len(self.factor)} != {likelihood.outputs * len(encoding.inputs)}:
            raise ValueError("the weights do not match the features")
        return TaskModel(encoding, outcome, likelihood, prior)

    def loss_certificate(self) -> LossCertificate:
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.certificate.items()
            if name not in ("terms", "vacuous")
        }
        return LossCertificate(parts=tuple(self.certificate["terms"].items()), **fields)


def as_array(names: list[Name]) -> NDArray[Any]:
    """Return names as an array, in which a number among text stays a number."""
    return np.array(names, dtype=object if any(isinstance(name, str) for name in names) else None)


def _plain(name: object) -> Name:
    """Return a name as JSON can hold it: a number, a truth value, or else text."""
    if isinstance(name, np.number | np.bool_):
        name = name.item()
    return name if isinstance(name, int | float) and abs(name) < np.inf else str(name)


def _from_format_1(saved: Document) -> Document:
    """The command kept names and links in clear, as a note. From Python, no link was kept.

    Neither kept what is usual of a feature, so that is judged from its scale alone.
    """
    notes = dict(saved["notes"])
    columns, footprint = FileColumns(), None
    if isinstance(origin := notes.get("certify"), dict) and "yes_or_no" in origin:
        del notes["certify"]
        columns = FileColumns(
            *(origin[key] for key in ("task", "label", "yes_or_no", "date_format"))
        )
        period = origin["period"]
        span = Span(origin["time"], period[0], period[1], origin["window"]) if period else None
        groups = [(group["columns"], group["values"]) for group in origin["groups"]]
        footprint = Footprint.of_names(origin["tasks"], groups, span)
    ends = [
        ([-1, -5, 0], [len(one["categories"]), 5, 0.5])
        if "categories" in one
        else ([-3, -5, 0], [3, 1.5, 0.5])
        for one in saved["features"]
    ]
    usual = np.repeat(np.transpose(ends, (1, 2, 0)), 2, axis=0).tolist()
    scope = Scope(footprint, {}, usual)
    return saved | {"notes": notes, "columns": asdict(columns), "scope": asdict(scope)}


MODEL = Format("model", SavedModel, version=2, migrations={1: _from_format_1}, checksum_from=1)
