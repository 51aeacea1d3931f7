"""One recorded result, in the form that notebooks emit and ``claims.json`` stores."""

import math
from dataclasses import dataclass, fields
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from lifebound._support.rounding import DIRECTIONS, outwards
from lifebound.estimate import Estimate

MIME_TYPE = "application/vnd.lifebound.claim+json"

Kind = Literal["number", "check", "table", "figure"]
Finding = Literal["supports", "remarks", "clarifies", "corrects", "contradicts"]


@dataclass(frozen=True)
class Claim:
    """A result and what it bears on. ``docs/claims.md`` describes each field."""

    id: str = ""
    value: Any = None
    chapter: str = ""
    kind: Kind = "number"
    se: float | None = None
    runs: int | None = None
    sampled: bool = False
    about: tuple[str, ...] = ()
    published: float | None = None
    within: float | None = None
    calibrated: bool = False
    finding: Finding = "supports"
    format: str = ""
    text: str = ""
    consistent: bool = False

    def to_json(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults, without the id."""
        stored = {"chapter": self.chapter, "value": self.value}
        for field in fields(self)[3:]:
            if (value := getattr(self, field.name)) != field.default:
                stored[field.name] = list(value) if field.name == "about" else value
        return stored

    def shown(self, *, with_se: bool = False) -> str:
        """Return the value as the prose prints it."""
        if self.kind == "check":
            return "holds" if self.value else "FAILS"
        if self.kind != "number":
            return f"a {self.kind}"
        if with_se and self.se is not None:
            return show(Estimate(self.value, self.se), self.format)
        return show(self.value, self.format)

    def against_source(self) -> str:
        """Say what the source has, and how near counts as agreeing; "" if it has nothing.

        >>> Claim("a", 0.141, published=0.142, within=0.003, format=".2%").against_source()
        'The source has 14.2%, and within 0.3 points of that counts as agreeing.'
        """
        if self.published is None or self.within is None:
            return ""
        scale, unit = (100, "%") if "%" in self.format else (1, "")
        theirs = f"{scale * self.published:.3g}{unit}"
        within = f"{scale * self.within:.3g}{unit and ' points'}"
        fitted = " Ours was fitted to it." * self.calibrated
        return f"The source has {theirs}, and within {within} of that counts as agreeing.{fitted}"


def plain(value: object) -> Any:
    """Return a scalar as strict JSON can hold it. Fractions and infinities become text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return plain(value.item())
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction):
        return str(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(float(value))
    if isinstance(value, Estimate):
        return {"mean": plain(value.mean), "se": plain(value.known_se), "runs": plain(value.runs)}
    raise ValueError(
        f"a claim holds a number, a Fraction, an Estimate or text, not {type(value).__name__}"
    )


def split_direction(spec: str) -> tuple[str, str]:
    """Part a format spec from the direction of rounding at its end, which is "" for the nearest."""
    rest, _, last = spec.rpartition(" ")
    return (rest, last) if last in DIRECTIONS else (spec, "")


def show(value: object, spec: str) -> str:
    """Format a scalar. A bound's spec ends in the way to round it, " up" or " down".

    >>> show(0.2201, ".3f"), show(0.2201, ".3f up"), show(0.3257, ".0% down"), show(1200, ".3g")
    ('0.220', '0.221', '32%', '1,200')
    """
    spec, direction = split_direction(spec)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str | Fraction):
        return str(value)
    if isinstance(value, Integral) and spec.endswith("g"):
        return f"{int(value):,}"
    if direction and isinstance(value, float):
        return outwards(value, spec, direction)
    return format(value, spec)
