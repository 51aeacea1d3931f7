"""Record results from a notebook cell.

Each call displays its result, and attaches the claim to that output. An executed notebook
therefore carries its own claims, and recording needs nothing but a Jupyter kernel.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, get_args

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lifebound._support.data_hashes import noted_data
from lifebound._support.validation import count
from lifebound.audit import rendering
from lifebound.audit.claim import MIME_TYPE, Claim, Finding, plain, show
from lifebound.audit.plotted import plotted_data
from lifebound.estimate import Estimate

About = str | Sequence[str]
DEFAULT_FORMAT = ".3g"


class Claims:
    """The results of one notebook, by id.

    Every method takes ``about``: the ids, from ``chapters/statements.toml``, of the statements of
    the paper or the talk that the result bears on.

    Examples
    --------
    >>> from lifebound.estimate import Estimate
    >>> claims = Claims()
    >>> claims.record("demo.error", Estimate(0.1406, 0.0002), format=".2%")
    demo.error = 14.06% ± 0.02%
    >>> claims["demo.error"]
    14.06%
    """

    def __init__(self) -> None:
        self._recorded: dict[str, Claim] = {}

    def __getitem__(self, key: str | tuple[str, str]) -> str:
        """Return a value as text for the prose; ``claims[id, "se"]`` adds its standard error."""
        claim_id = key if isinstance(key, str) else key[0]
        return _Prose(self._recorded[claim_id].shown(with_se=not isinstance(key, str)))

    def record(
        self,
        claim_id: str,
        value: Estimate | float | Fraction | str,
        *,
        format: str = DEFAULT_FORMAT,
        about: About = (),
        published: float | None = None,
        within: float | None = None,
        calibrated: bool = False,
        consistent: bool = False,
        one_draw: bool = False,
    ) -> None:
        """Record a number.

        An ``Estimate`` carries a standard error, by which runs with other seeds are compared. Any
        other value must be the same for every seed, unless it is marked ``one_draw``. It
        reproduces a ``published`` value if it lies ``within`` that distance of it; ``calibrated``
        says that it was fitted to do so, and ``consistent`` that rival explanations land as close.
        """
        if (published is None) != (within is None):
            raise ValueError(f"{claim_id}: give `published` and `within` together")
        if consistent and published is None:
            raise ValueError(f"{claim_id}: `consistent` needs a `published` value")
        measured = plain(value) if isinstance(value, Estimate) else {"mean": plain(value)}
        if measured["mean"] in ("nan", None) or measured.get("se") == "inf":
            raise ValueError(f"{claim_id}: {value} is not a number")
        claim = Claim(
            claim_id,
            measured["mean"],
            se=measured.get("se"),
            runs=measured.get("runs"),
            sampled=one_draw or isinstance(value, Estimate),
            about=_statements(about),
            published=plain(published),
            within=plain(within),
            calibrated=calibrated,
            consistent=consistent,
            format=format,
        )
        self._emit(claim, rendering.line_html(claim))

    def check(
        self,
        claim_id: str,
        holds: bool | np.bool_,
        text: str,
        *,
        about: About = (),
        finding: Finding = "supports",
    ) -> None:
        """Record a conclusion that must hold for every seed.

        ``finding`` says what it shows of the statement: it ``"supports"`` it, ``"remarks"`` on it,
        ``"clarifies"`` what it means, ``"corrects"`` it, or ``"contradicts"`` it.
        """
        if not isinstance(plain(holds), bool):
            raise ValueError(f"{claim_id}: a check is True or False, not {holds!r}")
        if finding not in get_args(Finding):
            raise ValueError(f"{claim_id}: finding is one of {get_args(Finding)}, not {finding!r}")
        claim = Claim(
            claim_id,
            bool(holds),
            kind="check",
            about=_statements(about),
            finding=finding,
            text=text,
        )
        self._emit(claim, rendering.line_html(claim))

    def figure(
        self,
        claim_id: str,
        figure: Figure,
        *,
        caption: str,
        alt: str,
        about: About = (),
        sampled: bool = False,
        explorer: dict[str, Any] | None = None,
    ) -> None:
        """Show a figure and record the data that it plots. ``sampled`` data depend on the seed.

        On the site, an ``explorer`` (see ``lifebound.experiments.explorer``) replaces the figure
        with one that has sliders.
        """
        claim = Claim(
            claim_id,
            plotted_data(figure) | ({"frames": explorer["frames"]} if explorer else {}),
            kind="figure",
            sampled=sampled,
            about=_statements(about),
            text=caption,
        )
        files = rendering.figure_files(figure)
        self._emit(claim, rendering.figure_html(files["svg"], caption, alt, explorer), files=files)

    def table(
        self,
        claim_id: str,
        frame: pd.DataFrame,
        *,
        caption: str,
        format: str | Mapping[Any, str] = DEFAULT_FORMAT,
        about: About = (),
        sampled: bool = False,
        fold_after: int | None = None,
    ) -> None:
        """Show a table and record its cells: estimates, numbers, text or ``None``.

        ``format`` is one spec, or one for each column; a row's label overrules its column's.
        ``sampled`` says that the cells that are not estimates depend on the seed too. Rows
        after the first ``fold_after`` are recorded like the rest, and shown in a closed fold.
        """
        in_view = len(frame) if fold_after is None else count("fold_after", fold_after)
        labels = 0 if _is_unlabelled(frame.index) else frame.index.nlevels
        header = [str(name or "") for name in frame.index.names[:labels]]
        header += [", ".join(_parts(column)) for column in frame.columns]
        formats, default = ({}, format) if isinstance(format, str) else (format, DEFAULT_FORMAT)
        stored, shown = [], []
        for name, *cells in frame.itertuples(name=None):
            names = _parts(name)[:labels]
            specs = [formats.get(name, formats.get(column, default)) for column in frame.columns]
            stored.append([*names, *map(plain, cells)])
            shown.append([*names, *map(show, cells, specs)])
        claim = Claim(
            claim_id,
            {"columns": header, "rows": stored},
            kind="table",
            sampled=sampled,
            about=_statements(about),
            text=caption,
        )
        self._emit(claim, rendering.table_html(header, shown, caption, labels, in_view))

    def say(self, text: str) -> None:
        """Show a sentence as output, so that it changes when the notebook is run again.

        It records nothing: put ``claims[id]`` in it. It may hold ``$maths$`` and backticked code.
        """
        from IPython.display import display

        output = _Output(text, {"text/html": f'<p class="said">{rendering.markup(text)}</p>'})
        display(output)  # type: ignore[no-untyped-call]

    def _emit(self, claim: Claim, html: str, **attached: Any) -> None:
        from IPython.display import display  # Only a kernel is sure to have it.

        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", claim.id):
            raise ValueError(f"a claim's id has only a-z, 0-9, '.', '_' and '-': {claim.id!r}")
        self._recorded[claim.id] = claim
        payload = {"id": claim.id, "claim": claim.to_json(), "data": noted_data(), **attached}
        output = _Output(rendering.summary_line(claim), {"text/html": html, MIME_TYPE: payload})
        display(output)  # type: ignore[no-untyped-call]


class _Prose(str):
    """Text that Jupyter shows without quotation marks."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(repr=False)
class _Output:
    text: str
    bundle: dict[str, Any]

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return self.bundle


def _statements(about: About) -> tuple[str, ...]:
    return (about,) if isinstance(about, str) else tuple(about)


def _parts(label: object) -> list[str]:
    return [str(part) for part in (label if isinstance(label, tuple) else (label,))]


def _is_unlabelled(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0
