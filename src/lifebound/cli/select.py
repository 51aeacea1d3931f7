"""``lifebound select``: choose a transfer algorithm for the sequence of tasks in a CSV file."""

import argparse
import warnings
from typing import TYPE_CHECKING

from lifebound._support.rounding import at_least, at_most
from lifebound.cli import task_file, task_report
from lifebound.cli.output import counted, save, show, wrapped

if TYPE_CHECKING:
    from lifebound.learners import Selection

_CRITERIA = {
    "validation": "by validation",
    "bound": "by the joint bound",
    "fixed_prior_bound": "by the joint bound with a fixed prior",
}
_ORDERS = {"names": "by name", "file": "that of the file"}
_MIDNIGHT = " 00:00:00+00:00"
_DEPLOY = {
    "majority": "always predict the majority class, or find better features",
    "pooled": "one logistic regression on all earlier tasks",
    "no_transfer": "a logistic regression on each task's own labelled rows",
    "transfer": "the chosen algorithm (in Python, TransferSelector.adapt)",
    "online": "the online learner (in Python, OnlineLearner)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task_file.add_columns(parser)
    parser.add_argument(
        "--time",
        metavar="C",
        help="a column of numbers or dates that orders the tasks (default: their names do)",
    )
    parser.add_argument(
        "--order",
        choices=("names", "file"),
        help="with no such column: whether the tasks' names or the file's rows are in time order",
    )
    parser.add_argument(
        "--select-by",
        choices=_CRITERIA,
        default="validation",
        help="how to choose on the earlier tasks (default: %(default)s)",
    )
    parser.add_argument(
        "--no-online", action="store_true", help="leave out the online learner, to save time"
    )
    task_file.add_settings(parser, samples=10)


def run(arguments: argparse.Namespace) -> int:
    task_file.check_settings(arguments)

    from lifebound.learners import TransferSelector
    from lifebound.tasks import DataWarning
    from lifebound.tasks.reader import times_of

    untimed = arguments.time is None
    frame = task_file.read(arguments, others=untimed)
    selector = TransferSelector(
        samples=arguments.samples,
        labelled=arguments.labelled,
        select_by=arguments.select_by,
        online=not arguments.no_online,
        copies=arguments.copies,
        delta=arguments.delta,
        random_state=arguments.seed,
    )
    with task_file.progress_bar("choosing") as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # The report leads with them.
        result = selector.fit(
            frame[frame.attrs["features"]],
            frame[arguments.label],
            task=frame[arguments.task],
            time=None if untimed else times_of(frame, arguments.time),
            order=arguments.order,
            progress=progress,
        ).result_

    data = task_report.with_file(result.as_dict(), frame, arguments.seed)
    sections = [
        task_report.lead(result.comparison, list(result.warnings)),
        wrapped([*task_report.data_lines(data, frame), *_method(result, arguments)]),
        task_report.comparison_text(result.comparison, _title(result), result.certified_gains),
        wrapped([_labels_used(result, arguments)]),
        _under_any_drift(result),
        *_under_condition_15(result),
        wrapped([_deploy(result), _meaning(result)]),
    ]
    show(arguments, data, sections)
    if arguments.plot is not None:
        from lifebound.experiments.own_data.figures import selection_figure

        save(selection_figure(result), arguments)
    return 0


def _method(result: "Selection", arguments: argparse.Namespace) -> list[str]:
    by = _ORDERS.get(result.order, f"by {arguments.time!r}")
    last = ", ".join(
        repr(str(name).removesuffix(_MIDNIGHT)) for name in result.task_errors.index[-3:]
    )
    return [
        f"Order: {by}. The sequence ends with {last}.",
        *([] if result.times is None else [result.times.describe()]),
        task_report.labelled_line(result.labelled, arguments.labelled),
        f"Chosen: {result.chosen} (of {len(result.candidates)} algorithms, "
        f"{_CRITERIA[result.select_by]} on the earlier tasks).",
    ]


def _title(result: "Selection") -> str:
    title = (
        f"Error on the last {result.comparison.tasks:,} tasks, weighted equally, "
        f"with {counted(result.samples, 'labelled row')} each"
    )
    draws = len(result.draw_errors)
    return title + f" (mean of {draws} draws of those rows)" * (draws > 1)


def _labels_used(result: "Selection", arguments: argparse.Namespace) -> str:
    if result.online_errors is None:
        why = "--no-online is given" if arguments.no_online else "there are too many features"
        return f"The online learner was not run: {why}."
    return (
        "The online learner uses all labels of all past tasks, and so needs each task labelled in "
        f"full before the next. Transfer uses {result.samples} labels of the task before."
    )


def _under_any_drift(result: "Selection") -> str:
    gains = result.online_gains
    title = (
        "Certified for those tasks, whatever the drift. Each column holds as a whole with "
        f"probability 1 - {result.delta:g}."
    )
    header = f"  {'':<12}{'mean risk at most':>19}" + f"{'online gains at least':>24}" * bool(gains)
    lines = [wrapped([title]), header]
    for method in result.comparison.errors:
        most = at_most(result.so_far[method].value, percent=True)
        least = at_least(gains[method].value, percent=True) if method in gains else ""
        lines.append(f"  {method.replace('_', ' '):<12}{most:>19}{least:>24}".rstrip())
    return "\n".join(lines)


def _under_condition_15(result: "Selection") -> list[str]:
    if result.certificate is None:
        verdict = f"{result.condition} So no bound on new tasks is given. This one still holds:"
        return [wrapped([verdict]), str(result.so_far[result.recommended])]
    # The certificate lists the test of (15) among its assumptions.
    return [str(result.certificate), task_report.other_certificates(result.certificates)]


def _deploy(result: "Selection") -> str:
    best, second, *_ = result.ranking
    text = f"Deploy the row {best.replace('_', ' ')!r}, which erred least: {_DEPLOY[best]}."
    if best != "online":
        return text
    certain = "is" if result.online_gains[second].value > 0 else "is not"
    return (
        f"{text} If past tasks will not be labelled in full, take the next best, "
        f"{second.replace('_', ' ')!r}; the lead over it {certain} certified."
    )


def _meaning(result: "Selection") -> str:
    so_far, certificate = result.so_far[result.recommended], result.certificate
    rows = counted(result.samples, "row")
    if so_far.vacuous:
        sentences = ["these tasks are too few to certify that row."]
    else:
        sentences = [
            f"with probability at least 1 - {result.delta:g}, that row's mean risk on the last "
            f"{so_far.tasks:,} tasks was at most {at_most(so_far.value, percent=True)}."
        ]
    if certificate is None or certificate.vacuous:
        sentences.append("Nothing is promised for later tasks: watch them with lifebound monitor.")
    else:
        untested = ", which this sequence is too short to test" * (
            result.condition.rejected is None
        )
        sentences.append(
            f"If the chosen algorithm's quality is constant{untested}, then with a delta of its "
            f"own its mean error on a new task, given {rows} of that task and of the one before, "
            f"is at most {at_most(certificate.value, percent=True)}."
        )
    if small := result.tasks_left_out:
        sentences.append(
            f"This covers tasks with more than {rows} only: the {small:,} smaller ones, "
            f"{small / (small + result.tasks):.1%} of all, are not covered."
        )
    if result.warnings:
        sentences.append("See the warnings at the top.")
    return "What it means: " + " ".join(sentences)
