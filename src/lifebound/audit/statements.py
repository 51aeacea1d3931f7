"""What the paper and the talk state, from ``chapters/statements.toml``."""

import re
import tomllib
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config

from lifebound.audit import cells
from lifebound.audit.checkout import Checkout

# MyST's two ways to label a theorem or an equation.
_LABEL = re.compile(r"(?:^:label: *|\$\$ *\()([\w-]+)", re.MULTILINE)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class SourceStatement:
    """Something that a source says. A formula or a step of a proof lies ``under`` its theorem."""

    source: str
    place: str
    says: str
    kind: Literal["theorem", "number", "assumption", "other"] = "other"
    under: str = ""


def read_statements(checkout: Checkout) -> dict[str, SourceStatement]:
    """Return the statements by id, or raise a ValueError that says what is wrong with the file."""
    path = checkout.statements_file
    try:
        listed = TypeAdapter(dict[str, SourceStatement]).validate_python(
            {
                name: {"source": source, **entry}
                for source, entries in tomllib.loads(path.read_text(encoding="utf-8")).items()
                for name, entry in entries.items()
            }
        )
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    for name, statement in listed.items():
        if statement.under and listed.get(statement.under, statement).under:
            raise ValueError(f"{path}: {name} is under {statement.under!r}, which is no theorem")
    return listed


def where_stated(checkout: Checkout) -> dict[str, tuple[str, str]]:
    """Return the chapter and the cell in which each label, such as ``thm-3``, is defined."""
    return {
        label: (chapter, cell.get("id", ""))
        for chapter in checkout.chapters()
        for cell in cells.read_page(checkout.notebook(chapter))["cells"]
        for label in _LABEL.findall(cells.source(cell))
    }
