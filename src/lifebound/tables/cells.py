"""What the cells of a table mean, the same from a file and from Python. The index names a row."""

import re
import unicodedata
from collections.abc import Callable, Hashable
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d{1,30})([.,]0)?")
_SHOWN_CHARACTERS = 60


def tidy(text: str) -> str:
    """Remove the differences that nobody can see: in spaces, and in how accents are stored.

    >>> tidy(" cafe\\u0301\\u00a0 9 ") == "caf\\u00e9 9"
    True
    """
    if "\0" in text or not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def name_key(name: Hashable) -> Hashable:
    """Return what the name of a group or a category is compared by, in a file and in Python.

    Letter case does not count, and a code is its number, however it was saved. A missed link voids
    a certificate, and an extra one only loosens it.

    >>> name_key("01001") == name_key("1001.0") == name_key(1001.0), name_key(" Ajax 1.10")
    (True, 'ajax 1.10')
    """
    if isinstance(name, float | np.floating):
        return int(name) if float(name).is_integer() else str(name)
    if isinstance(name, tuple):
        return tuple(map(name_key, name))
    if not isinstance(name, str):
        return name
    whole = _WHOLE_NUMBER.fullmatch(name := tidy(name.casefold()))
    return int(whole[1]) if whole else name


def as_pandas(given: Any) -> Any:
    """Turn another library's table or column into pandas', and leave anything else as it is."""
    if isinstance(given, pd.DataFrame | pd.Series):
        return given
    found = nw.from_native(given, pass_through=True, allow_series=True)
    if isinstance(found, nw.LazyFrame):
        raise ValueError("the table is lazy, so its rows are not known yet: collect it first")
    if isinstance(found, nw.DataFrame):
        return pd.DataFrame({name: _column(found[name]) for name in found.columns})
    return _column(found) if isinstance(found, nw.Series) else given


def _column(column: "nw.Series[Any]") -> pd.Series:
    """Go by NumPy or by lists, since the libraries' own conversions need pyarrow."""
    values = column.to_numpy() if column.dtype.is_numeric() else column.to_list()
    if isinstance(column.dtype, nw.Enum):
        values = pd.Categorical(values, column.dtype.categories, ordered=True)
    return pd.Series(values, name=column.name or None)


def hashable(column: pd.Series) -> pd.Series:
    """Turn a column of objects into text, since its cells may be lists."""
    return column.astype(str) if column.dtype == object else column


def each_distinct(cells: pd.Series, read: Callable[[str], Any], dtype: type = object) -> pd.Series:
    """Apply a function once to each distinct cell. Equal results then share their memory."""
    codes, distinct = pd.factorize(cells.to_numpy())
    values: Any = np.array([read(text) for text in distinct], dtype=dtype)
    return pd.Series(values[codes], cells.index, dtype, cells.name)


def option(name: str) -> str:
    """Name an option of the reader for both kinds of user."""
    return f"--{name.replace('_', '-')} (in Python, {name}=)"


def bad_cells(cells: pd.Series, problem: str, advice: str = "") -> ValueError:
    """Describe the first of these cells by its row and column, and count the rest."""
    text = str(cells.iloc[0])
    shown = repr(text[:_SHOWN_CHARACTERS]) + "..." * (len(text) > _SHOWN_CHARACTERS)
    fault = f"{shown} {problem}"
    if not text:
        fault = "the cell is empty"
        advice = advice or "Fill it in, or remove the row if it is partial or holds a note"
    count = f" ({len(cells):,} cells of this column are at fault)" if len(cells) > 1 else ""
    column = "" if cells.name is None else f", column {cells.name!r}"
    return ValueError(f"row {cells.index[0]}{column}: {fault}{count}{advice and f'. {advice}'}")
