"""A column of names that link tasks, as a list of who belongs to what."""

import re
from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lifebound._support.arrays import Ints
from lifebound.graphs.task_graph import TaskGraph
from lifebound.tables.cells import name_key

# Ways to write several names in one cell, the least ambiguous first.
_SEPARATORS = (r"[;|]", r",", r"\s(?:vs?\.?|and|-)\s|[&+/]", r"\s", r"[-_]")
_ALSO_INSIDE_NAMES = _SEPARATORS[-2:]
_WRAPPING = " []{}()'\""
_CELLS_EXAMINED = 5_000


@dataclass(frozen=True, eq=False)
class Members:
    """Task ``owners[i]`` has the name ``keys[codes[i]]`` in the column ``column``.

    ``listed`` says that the cells were text which lists several names.
    """

    column: str
    owners: Ints
    codes: Ints
    keys: NDArray[Any]
    listed: bool = False

    @classmethod
    def of(cls, column: str, cells: pd.Series, owners: Ints, *, several: bool) -> "Members":
        """Read the cell of each row, whose task is in `owners`. With `several` it may be a list."""
        cells = cells.reset_index(drop=True)
        if several and cells.dtype.kind == "O" and pd.api.types.infer_dtype(cells) != "string":
            filled = [not isinstance(cell, Sized) or len(cell) > 0 for cell in cells]
            cells = cells.astype(object)[filled].explode()
        owners = owners[cells.index]
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError as error:
            raise ValueError(
                f"each label must be a single value, such as a name: {error}"
            ) from None
        if (missing := owners[codes < 0]).size:
            raise ValueError(
                f"task {missing[0]} has a missing label in {column}, so its links are unknown"
            )
        if pd.api.types.infer_dtype(distinct) == "integer":
            return cls(column, owners, codes, np.asarray(distinct))
        keys = np.fromiter(map(name_key, distinct), object, len(distinct))
        if (separator := _list_separator(keys)) is None:
            return cls(column, owners, codes, keys)
        lists = pd.Series([_parts(key, separator) for key in keys]).iloc[codes]
        return replace(cls.of(column, lists, owners, several=True), listed=True)

    def take(self, places: Ints) -> "Members":
        """Move task ``i`` to ``places[i]``, and drop it where that is negative."""
        kept = places[self.owners] >= 0
        used, codes = np.unique(self.codes[kept], return_inverse=True)
        return replace(self, owners=places[self.owners[kept]], codes=codes, keys=self.keys[used])


def sharing(tasks: int, columns: tuple[Members, ...]) -> TaskGraph:
    """Make a clique of the tasks that have each name, in whichever of these columns."""
    kinds = {each.keys.dtype for each in columns}
    keys = [each.keys if len(kinds) == 1 else each.keys.astype(object) for each in columns]
    joint = pd.factorize(np.concatenate(keys))[0]
    parts = np.split(joint, np.cumsum(list(map(len, keys)))[:-1])
    seats = [own[one.codes] * tasks + one.owners for own, one in zip(parts, columns, strict=True)]
    # Sorts by name, and seats a task once even if it has a name twice. With so many distinct
    # integers, np.unique would be far slower.
    codes, members = np.divmod(np.sort(pd.unique(np.concatenate(seats))), max(tasks, 1))
    return TaskGraph(tasks, members, np.searchsorted(codes, codes, side="right"))


def _parts(key: object, separator: str) -> list[str]:
    parts = (part.strip(_WRAPPING) for part in re.split(separator, str(key)))
    return [part for part in parts if part]


def _list_separator(keys: NDArray[Any]) -> str | None:
    """Find what separates the names in these cells, if they are lists of names.

    "Smith, Ann" and "school 3-2" have parts too. But a member of a list turns up at different
    places in different cells, and never twice in one; and brackets leave no doubt. The "FC" of a
    club moves too, so with spaces or dashes a good share of the parts must recur.
    """
    texts = [key for key in keys[:_CELLS_EXAMINED] if isinstance(key, str)]
    for separator in filter(lambda each: re.search(each, "\0".join(texts)), _SEPARATORS):
        if all(text[:1] + text[-1:] in ("[]", "{}") for text in texts):
            return separator
        lists = [_parts(text, separator) for text in texts]
        places: dict[str, list[int]] = {}
        for parts in filter(lambda parts: len(parts) > 1, lists):
            for place, part in enumerate(parts):
                places.setdefault(part, []).append(place)
        moves = [len(set(seen)) > 1 for seen in places.values() if len(seen) > 1]
        if separator in _ALSO_INSIDE_NAMES and 3 * len(moves) < len(places):
            continue
        if 4 * sum(moves) > len(moves) and all(len(set(parts)) == len(parts) for parts in lists):
            return separator
    return None
