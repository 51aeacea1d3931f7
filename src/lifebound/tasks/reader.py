"""Read a file of tasks, as people save it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from os import PathLike

import numpy as np
import pandas as pd

from lifebound._support import validation as valid
from lifebound.tables.cells import bad_cells, option
from lifebound.tables.columns import MAX_CLASSES, listed
from lifebound.tables.layout import Layout
from lifebound.tables.numbers import (
    NumberColumn,
    all_numbers,
    has_percentages,
    numbers,
    refuse_percent_range,
)
from lifebound.tables.table import Progress, Table, names_in
from lifebound.tables.times import Times
from lifebound.tables.values import is_missing, joint_name, read_categories, read_classes
from lifebound.tasks.natural_order import natural_codes
from lifebound.tasks.suspicions import give_aways

OTHER_FEATURES = f", or choose other columns with {option('features')}"
_NAME_IT = f", name it with {option('features')}"
_FRACTION = re.compile(r"-?\d*[.,]\d+")
# Among labels that are numbers, a word is a class such as "3+" only if it is not rare.
_TYPO_SHARE = 0.02
_RANGE = "--range LO HI (in Python, label_range=)"


def read_tasks(
    path: str | PathLike[str],
    *,
    task: str | Sequence[str],
    label: str,
    features: Sequence[str] | None = None,
    groups: Sequence[str] = (),
    time: str | None = None,
    label_range: tuple[float, float] | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
    others: bool = True,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Read a CSV or JSON Lines file with one row an example, ready for the learners.

    Cells may be separated by commas, semicolons, tabs or bars. Lines above the header, blank rows,
    stray spaces and the letter case of column names do not matter. A file that can be read in two
    ways is refused, with the option that settles it, and a bad cell is named by row and column.
    No cell is filled in. A row is left out, and counted, if it has no label, is blank, repeats the
    header, or is a total of other rows.

    Parameters
    ----------
    path : str or path
    task : str or list of str
        The column of task names. They stay text, so NA, 007 and 1.10 are what they seem. Several
        columns name a task together, and come back as one, such as ``"school / room"``.
    label : str
        The column of labels, of 2 to 20 classes. Words come back as they are first spelled.
    features : list of str, optional
        Columns of numbers, of yes and no, or of categories, which stay text. An empty or NA cell
        comes back as NaN. By default all other named columns, in order of name, except those that
        plainly hold text or nothing, identifiers, and recodings of the label.
    groups : list of str
        Columns whose values link tasks. Those that differ only in letter case or leading zeros
        get one spelling.
    time : str, optional
        A column of numbers or dates. If it is also the task or a group, it comes back as times,
        which match no name in another column.
    label_range : (float, float), optional
        Makes the label a number, which must lie in this range.
    decimal : {".", ","}, optional
        The decimal mark, if the numbers do not show it. The other mark separates thousands.
    date_format : str, optional
        How dates are spelled, such as ``"%d/%m/%Y"``, if they do not show it.
    encoding : str
        The file's encoding, such as ``"cp1252"`` or ``"utf-16"``. It is never guessed.
    others : bool
        Whether to keep the unused columns at hand, so that a learner can see if they hide a link.
    progress : callable, optional
        Called as ``progress(rows read, rows)``.

    Returns
    -------
    DataFrame
        The columns asked for, under the names given here. Its index holds the row numbers that a
        spreadsheet shows. ``attrs["features"]`` lists the features, and ``attrs["unused"]`` the
        file's other columns, of which ``attrs["categories"]`` could be named as features.
        ``attrs["unlabelled"]`` counts the rows with no label, and ``attrs["left_out"]`` the others
        that were left out, by reason. ``attrs["times"]`` says how the times were read.

    Notes
    -----
    It takes up to 2 GB, 20,000,000 rows, 1,000 features, and 200,000,000 cells of features.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "shops.csv")
    ...     _ = path.write_text("Sales in May\\nShop;Sold;Price\\n007;Yes;1.200,5\\nNA;no;3\\n")
    ...     frame = read_tasks(path, task="shop", label="sold")
    >>> frame.to_dict("list"), frame.index.tolist()
    ({'shop': ['007', 'NA'], 'sold': ['Yes', 'no'], 'Price': [1200.5, 3.0]}, [3, 4])
    """
    if not (task := names_in(task)) or not isinstance(label, str):
        raise ValueError("task and label must each name a column of the file")
    ends = None if label_range is None else valid.interval("label_range", label_range)
    groups, named = names_in(groups), None if features is None else names_in(features)
    roles = [*task, label, *groups, *names_in(time)]
    wanted = [*roles, *(named or ())]
    table = Table(path, wanted, decimal=decimal, encoding=encoding, progress=progress)
    places = [table.layout.position(name) for name in roles]
    if places.count(table.layout.position(label)) > 1:
        raise ValueError(f"the label column {label!r} cannot also be the task, group or time")
    candidates = _candidates(table.layout, named, roles)
    texts, numeric = table.gather(roles, candidates)

    columns, times = table.identities(texts, task, groups, time, date_format)
    labels = _labels(texts[label], ends, table)
    found, text = _features(table, numeric, chosen=named is not None)
    frame = pd.DataFrame(columns | found)
    if len(labels) < len(frame):
        frame = frame.loc[labels.index]
    suspects = {} if named else give_aways(frame[list(found)], labels, frame[joint_name(task)])
    if not (features := named or [name for name in found if name not in suspects]):
        name, kind = suspects.popitem()
        raise ValueError(f"there are no features: {name!r} is {kind}. To use it{_NAME_IT}")
    # A second pass, since a category such as 007 was taken for a number in the first.
    words = {name: table.layout.position(name) for name in text if named}
    unused = table.unused([*roles, *features])
    spare = _could_group(table.layout, unused) if others else {}
    cells = table.text_again(words | spare)
    frame = frame.assign(**{name: read_categories(cells[name]) for name in words})
    frame = frame[[*columns, *features]].rename_axis("row")
    frame.insert(1, label, labels)
    frame.attrs = table.accounts | {
        "task": task,
        "date_format": date_format,
        "unused": _Unused(list(unused), cells[list(spare)].astype("category")),
        "suspects": suspects,
        "features": features,
        "categories": [] if named else text,
        "yes_or_no": [name for name in features if name in found and numeric[name].yes_or_no],
        "unlabelled": len(table.rows) - len(frame),
        "times": None if times is None else times.as_dict() | {"codes": times.codes},
    }
    return frame


class _Unused(list[str]):
    """The names of a file's unused columns. Their cells travel with them, from frame to frame."""

    def __init__(self, names: Sequence[str], cells: pd.DataFrame) -> None:
        super().__init__(names)
        self.cells = cells

    def __deepcopy__(self, memo: object) -> "_Unused":
        return self  # pandas copies a frame's attrs at every step.


def unused_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """For rows from `read_tasks` that still have their numbers, return the file's other columns."""
    unused, rows = frame.attrs.get("unused"), frame.index
    if isinstance(unused, _Unused) and rows.name == "row" and rows.isin(unused.cells.index).all():
        return unused.cells.loc[rows, ~unused.cells.columns.isin(frame)].reset_index(drop=True)
    return pd.DataFrame(index=range(len(frame)))


def times_of(frame: pd.DataFrame, time: str) -> Times:
    """Return the times of a frame from `read_tasks`, with how they were read."""
    return Times(frame[time], frame.attrs["times"]["read_as"], codes=frame.attrs["times"]["codes"])


def _candidates(layout: Layout, features: list[str] | None, roles: list[str]) -> list[str]:
    taken = set(map(layout.position, roles))
    if features is None:
        others = [name for at, name in enumerate(layout.names) if name and at not in taken]
        # Sorted, so that the order of the columns in the file cannot change a result.
        features = list(natural_codes(others)[1]) if others else []
    if not features:
        raise ValueError(f"there are no features: no column besides {listed(roles, 50)}")
    for name in features:
        if (place := layout.position(name)) in taken:
            raise ValueError(f"the column {name!r} is used twice: a feature can have no other role")
        taken.add(place)
    return features


def _could_group(layout: Layout, unused: dict[str, int]) -> dict[str, int]:
    """Keep the named ones of these columns, less those that start with many different fractions."""
    head = layout.head[layout.header_row :]
    measured = {
        at
        for at, cells in enumerate(zip_longest(*head, fillvalue=""))
        if len(set(filter(_FRACTION.fullmatch, cells))) > max(10, len(head) / 2)
    }
    return {name: at for name, at in unused.items() if layout.names[at] and at not in measured}


def _features(
    table: Table, numeric: dict[str, NumberColumn], *, chosen: bool
) -> tuple[dict[str, pd.Series], list[str]]:
    """Return the features, and the names of the columns of text."""
    found, text = {}, []
    for name, column in numeric.items():
        values = column.with_gaps(table.mark, may_be_text=True, advice=OTHER_FEATURES)
        if values is None:
            text.append(name)
        elif values.notna().any():
            found[name] = values
        elif chosen:
            raise ValueError(f"the column {name!r} has no values: fill it in{OTHER_FEATURES}")
    if not found and not chosen:
        raise ValueError(
            f"there are no features: {listed(list(numeric), 50)} hold no numbers. "
            f"To use a column of text as categories, name it with {option('features')}"
        )
    return found, text


def number_labels(cells: pd.Series, ends: tuple[float, float], table: Table) -> pd.Series:
    """Read labels, none of them missing, as numbers within their declared range."""
    values = all_numbers(cells, table.mark_for(cells))
    if has_percentages(cells, values.to_numpy()):
        refuse_percent_range(cells.name, ends)
        table.note_percentages([cells.name])
    if (outside := ~values.between(*ends)).any():
        raise bad_cells(cells[outside], f"is outside the range from {ends[0]:g} to {ends[1]:g}")
    return values


def _labels(cells: pd.Series, ends: tuple[float, float] | None, table: Table) -> pd.Series:
    """Return the label of each row that has one."""
    if (cells := cells[~is_missing(cells)]).empty:
        raise ValueError(f"the label column {cells.name!r} has no values")
    if ends is not None:
        return number_labels(cells, ends, table)
    labels = read_classes(cells)
    if (classes := labels.nunique()) == 1:
        raise ValueError(
            f"the label column {cells.name!r} needs at least two values, but holds only "
            f"{cells.iloc[0]!r}"
        )
    if classes > 2 and labels.dtype == object:
        words = np.isnan(numbers(cells, ".")) & np.isnan(numbers(cells, ","))
        if not words.any():
            raise ValueError(
                f"the label column {cells.name!r} holds {classes:,} different numbers, not all "
                f"whole. To predict a number, declare its range with {_RANGE}"
            )
        if words.mean() < _TYPO_SHARE:
            raise bad_cells(cells[words], "is not a number, as the other labels are")
    if classes > MAX_CLASSES:
        raise ValueError(
            f"the label column {cells.name!r} holds {classes:,} values, and the limit is "
            f"{MAX_CLASSES} classes. To predict a number, declare its range with {_RANGE}"
        )
    return labels
