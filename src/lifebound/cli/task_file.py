"""What the commands that read a file share: options, the reading, and a progress bar."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from lifebound.tables.times import Times

PLOT_FORMATS = (".png", ".svg", ".pdf")


class _Once(argparse.Action):
    """Store an option's value, and refuse a second one, which would silently replace it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        if repr(given.setdefault(self.dest, values)) != repr(values):
            parser.error(f"{flag} is given twice, as {given[self.dest]} and {values}: give it once")
        setattr(namespace, self.dest, values)


class _Task(argparse.Action):
    """Collect the columns that name a task together, and store the name of their joint column."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        from lifebound.tables.values import joint_name

        namespace.task_columns = list(dict.fromkeys([*namespace.task_columns, values]))
        namespace.task = joint_name(namespace.task_columns)


def add_file(parser: argparse.ArgumentParser, help: str) -> None:
    """Add the file. Call this first: every later option of one value then refuses a repeat."""
    parser.register("action", None, _Once)
    parser.add_argument("file", type=Path, metavar="FILE", help=help)


def add_task(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    """Add ``--task``: ``task_columns`` lists what to read, and ``task`` names the result."""
    parser.set_defaults(task_columns=[])
    parser.add_argument(
        "--task",
        action=_Task,
        required=required,
        metavar="C",
        help="the column that names each row's task; repeat it if several do so together",
    )


def add_doubts(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("where the file leaves doubt").add_argument
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: '.' or ','")
    add("--date-format", metavar="F", help="how --time is spelled, such as %%d/%%m/%%Y")
    add("--encoding", default="utf-8", metavar="E", help="such as cp1252 (default: %(default)s)")


def add_losses(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either("--loss", metavar="C", help="the column of losses, where lower is better")
    either("--score", metavar="C", help="or a column where higher is better, such as accuracy")
    add_range(parser, "the least and the greatest value that is possible (default: 0 1)")


def add_range(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--range", type=float, nargs=2, metavar=("LO", "HI"), help=help)


def add_delta(parser: argparse.ArgumentParser, default: float | None = 0.05) -> None:
    """With no `default`, a saved state may supply the value."""
    help = "the chance that a certificate fails (default: 0.05)"
    parser.add_argument("--delta", type=float, default=default, metavar="D", help=help)


def add_row_choice(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which rows to take (default: all)").add_argument
    add(
        "--where",
        action="append",
        default=[],
        metavar="C=V",
        help="only the rows with the value V in the column C; may be repeated",
    )
    add("--skip-empty", action="store_true", help="only the rows in which the losses are filled in")


def add_columns(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "a CSV file with one row an example")
    add_task(parser)
    add = parser.add_argument
    add("--label", required=True, metavar="C", help="the column to predict")
    add(
        "--features",
        action="append",
        metavar="A,B",
        help="the columns to predict from (default: all other numbers, but for identifiers)",
    )
    add(
        "--copies",
        choices=("drop", "keep"),
        help="what to do with rows that are plainly copies of others (default: stop)",
    )


def add_settings(parser: argparse.ArgumentParser, *, samples: int) -> None:
    add = parser.add_argument
    add(
        "--samples",
        type=int,
        default=samples,
        metavar="M",
        help="labelled rows that a new task will have (default: %(default)s)",
    )
    add(
        "--labelled",
        choices=("first", "random"),
        help="which rows of a new task will have labels (default: the first, if order matters)",
    )
    add_delta(parser)
    add("--seed", type=int, default=0, metavar="N", help="random seed (default: %(default)s)")
    add("--json", action="store_true", help="print one JSON object")
    add("--plot", type=Path, metavar="FILE", help="also draw the result, as PNG, SVG or PDF")
    add_doubts(parser)


def check_settings(arguments: argparse.Namespace) -> None:
    """Refuse a bad option before anything is imported or read."""
    if arguments.samples < 1:
        raise ValueError(f"--samples must be at least 1, got {arguments.samples}")
    if not 0 < arguments.delta < 1:
        raise ValueError(f"--delta must lie between 0 and 1, got {arguments.delta}")
    if arguments.seed < 0:
        raise ValueError(f"--seed must not be negative, got {arguments.seed}")
    check_plot(arguments)


def check_plot(arguments: argparse.Namespace) -> None:
    if (plot := arguments.plot) is None:
        return
    if plot.suffix.lower() not in PLOT_FORMATS:
        raise ValueError(f"--plot must end in one of {', '.join(PLOT_FORMATS)}, got {str(plot)!r}")
    check_destination("--plot", plot, arguments.file)


def check_destination(flag: str, path: Path, source: Path) -> None:
    """Refuse, before the work, a file that could not be written or that is the input."""
    if not path.parent.is_dir():
        raise ValueError(f"{flag}: there is no folder {str(path.parent)!r}")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"{flag}: cannot write to {str(path)!r}")
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError(f"{flag} would overwrite the file that is being read")


def read_columns(
    arguments: argparse.Namespace,
    *,
    numbers: Sequence[str],
    groups: Sequence[str] = (),
    others: bool = False,
) -> tuple["pd.DataFrame", "Times | None"]:
    """Read these columns, and those of ``--task`` and ``--time``, under `add_row_choice`."""
    from lifebound.tables import table

    if odd := [choice for choice in arguments.where if "=" not in choice]:
        raise ValueError(f"--where takes a column and a value, as in key=error, got {odd[0]!r}")
    with progress_bar("reading") as progress:
        return table.read_columns(
            arguments.file,
            numbers=numbers,
            groups=groups,
            others=others,
            where=[choice.split("=", 1) for choice in arguments.where],
            skip_empty=arguments.skip_empty,
            ends=arguments.range,
            progress=progress,
            **_reading(arguments),
        )


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    if arguments.date_format is not None and arguments.time is None:
        raise ValueError("--date-format says how to read --time, which is not given")
    options = {n: getattr(arguments, n) for n in ("time", "decimal", "date_format", "encoding")}
    return options | {"task": getattr(arguments, "task_columns", [])}


def read(
    arguments: argparse.Namespace, *, groups: Sequence[str] = (), others: bool = False
) -> "pd.DataFrame":
    """Read a file of labelled rows."""
    import csv

    from lifebound.tables.cells import tidy
    from lifebound.tasks import read_tasks

    lists = csv.reader(map(tidy, arguments.features or []), skipinitialspace=True)
    features = [name.strip() for names in lists for name in names if name.strip()]
    if arguments.features and not features:
        raise ValueError("--features names no column")
    with progress_bar("reading") as progress:
        return read_tasks(
            arguments.file,
            label=arguments.label,
            features=features or None,
            groups=groups,
            others=others,
            label_range=getattr(arguments, "range", None),
            progress=progress,
            **_reading(arguments),
        )


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Yield ``progress(done, total)``, which shows on standard error once work has taken 1 s."""
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}"
    with tqdm(
        desc=doing, total=1, delay=1, mininterval=0.5, miniters=0, leave=False, bar_format=layout
    ) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
