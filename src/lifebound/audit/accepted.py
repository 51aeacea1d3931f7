"""Read and write ``claims.json``: the accepted values, and what they were accepted on."""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from lifebound._support.files import write_whole
from lifebound._support.stored import Format
from lifebound.audit.claim import Claim
from lifebound.audit.statements import SourceStatement
from lifebound.audit.tolerance import parts
from lifebound.estimate import Estimate


class AcceptedOn(TypedDict, total=False):
    """The sources, machine and data of one chapter's accepted run."""

    commit: str | None
    dirty: bool | None
    platform: str
    python: str
    packages: dict[str, str]
    seed: int | None
    data: dict[str, str]


@dataclass
class Accepted:
    """The contents of a claims file. ``docs/claims.md`` describes them."""

    claims: dict[str, Claim]
    accepted_on: dict[str, AcceptedOn] = field(default_factory=dict)
    statements: dict[str, SourceStatement] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.claims = {name: replace(claim, id=name) for name, claim in self.claims.items()}
        for claim in self.claims.values():
            if fault := _fault(claim):
                raise ValueError(f"claim {claim.id!r} {fault}")

    @staticmethod
    def read(path: Path) -> "Accepted":
        if not path.exists():
            raise ValueError(f"{path} does not exist; `lifebound audit --accept` writes it")
        return _FORMAT.read(path)

    def write(self, path: Path) -> None:
        """Write one entry a line, in order of name, so that a diff shows which ones changed."""
        statements = _lines({name: asdict(each) for name, each in self.statements.items()})
        claims = _lines({name: claim.to_json() for name, claim in self.claims.items()})
        write_whole(
            path,
            f'{{"format": {_FORMAT.version}, "accepted_on": {_lines(self.accepted_on)}, '
            f'"statements": {statements}, "claims": {claims}}}\n',
        )


_FORMAT = Format("claims file", Accepted, known_by=("format", "claims"))


def _lines(entries: Mapping[str, Any]) -> str:
    lines = [
        f"{json.dumps(name)}: "
        + json.dumps(entries[name], ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        for name in sorted(entries)
    ]
    return "{\n" + ",\n".join(lines) + "\n}"


def _fault(claim: Claim) -> str:
    """Describe what would pass every comparison, or break one."""
    if claim.value is None or not claim.chapter:
        return 'needs a "value" and a "chapter"'
    if claim.kind == "number" and not isinstance(claim.value, int | float | str):
        return 'has a "value" that is neither a number nor text'
    values = parts(claim).values()
    sizes = [claim.within, *(x for e in values if isinstance(e, Estimate) for x in (e.se, e.runs))]
    if not all(isinstance(x, int | float) and x >= 0 for x in sizes if x is not None):
        return 'has an "se", "runs" or "within" that is negative, or no number'
    numbers = [*sizes, *(x.mean if isinstance(x, Estimate) else x for x in values)]
    too_large = any(isinstance(x, int) and abs(x) > sys.float_info.max for x in numbers)
    return "has a number that is not finite" if too_large else ""
