"""Hold the README's numbers and picture to the accepted claims.

A number is written as a link whose title is its claim: ``[14.06%](claims.json "toy.learned")``.
The title may end in ``se`` or ``published``. A picture has its claim as its title too, and
carries a digest of the data that it plots.
"""

import hashlib
import json
import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path

from lifebound._support.files import write_whole
from lifebound._support.rounding import DIRECTIONS
from lifebound.audit.claim import Claim, split_direction
from lifebound.audit.run import Recorded

_NUMBER = re.compile(r'\[([^\]]+)\]\(claims\.json "([^" ]+)(?: (se|published))?"\)')
# A timing is no claim: it links to the page that gives its method.
_TIMING = re.compile(r"\[[^\]]+\]\(docs/benchmarks\.md[^)]*\)")
_PICTURE = re.compile(r'!\[[^\]]*\]\((\S+\.svg) "([^"]+)"\)')


def readme_faults(root: Path, accepted: Mapping[str, Claim]) -> list[str]:
    """Describe each number or picture in the README that differs from its accepted claim."""
    text = _readme(root)
    faults = []
    for printed, claim_id, part in _NUMBER.findall(text):
        claim = accepted.get(claim_id, Claim())
        value = getattr(claim, part or "value")
        if not _rounds_to(value, printed, "" if part else split_direction(claim.format)[1]):
            faults.append(f"README.md prints {printed} for {claim_id}; accepted: {value}")
    for name, claim_id in _PICTURE.findall(text):
        picture = root / name
        svg = picture.read_text(encoding="utf-8") if picture.is_file() else ""
        if claim_id not in accepted or _stamp(accepted[claim_id]) not in svg:
            faults.append(f"README.md shows {name}, which does not plot the accepted {claim_id}")
    return faults


def without_sourced_numbers(root: Path) -> str:
    """Return the README less the numbers that link to their source."""
    return _TIMING.sub("…", _NUMBER.sub("…", _readme(root)))


def refresh_pictures(root: Path, recorded: Iterable[Recorded]) -> None:
    """Rewrite the README's pictures from the figures that were just accepted."""
    names = {claim_id: name for name, claim_id in _PICTURE.findall(_readme(root))}
    for entry in recorded:
        if entry.claim.id in names:
            svg = b64decode(entry.files["svg"]).decode()
            write_whole(root / names[entry.claim.id], svg + _stamp(entry.claim))


def _readme(root: Path) -> str:
    path = root / "README.md"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def _stamp(claim: Claim) -> str:
    data = json.dumps(claim.value, sort_keys=True).encode()
    return f"<!-- plotted data: {hashlib.sha256(data).hexdigest()} -->\n"


def _rounds_to(value: object, printed: str, direction: str) -> bool:
    if not isinstance(value, int | float):
        return value == printed
    try:
        number = Decimal(printed.removesuffix("%").replace(",", ""))
        exact = Decimal(repr(value)) * (100 if printed.endswith("%") else 1)
        return exact.quantize(number, DIRECTIONS.get(direction)) == number
    except InvalidOperation:
        return False
