"""``lifebound certify``: learn a prior from the dependent tasks in a CSV file, and certify it."""

import argparse
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lifebound.cli import link_options, task_file, task_report
from lifebound.cli.output import counted, save, show, wrapped

if TYPE_CHECKING:
    import pandas as pd

    from lifebound.certify import CorrelationTest
    from lifebound.learners import CovarianceLearner

_LEVEL = 0.01


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task_file.add_columns(parser)
    task_file.add_range(
        parser, "makes the label a number, with these least and greatest possible values"
    )
    parser.add_argument("--save", type=Path, metavar="MODEL", help="write the model, for predict")
    link_options.add_links(parser)
    task_file.add_settings(parser, samples=5)


def run(arguments: argparse.Namespace) -> int:
    task_file.check_settings(arguments)
    link_options.check_links(arguments)
    if arguments.save is not None:
        task_file.check_destination("--save", arguments.save, arguments.file)
        if arguments.plot is not None and arguments.plot.resolve() == arguments.save.resolve():
            raise ValueError("--save and --plot name the same file")

    from lifebound._support import validation as valid
    from lifebound.learners import CovarianceLearner
    from lifebound.learners.dependent.model_file import MODEL
    from lifebound.tables.layout import position_among
    from lifebound.tasks import DataWarning
    from lifebound.tasks.reader import times_of

    if arguments.save is not None:
        MODEL.check_replaceable(arguments.save)
    numeric = arguments.range is not None
    ends = valid.interval("--range", arguments.range) if numeric else None
    groups = link_options.link_columns(arguments)
    frame = task_file.read(arguments, groups=groups, others=True)
    times = None if arguments.time is None else times_of(frame, arguments.time)
    links: Any = link_options.links_of(arguments, frame, times)
    known = [*frame.attrs["features"], *frame.attrs["unused"]]
    learner = CovarianceLearner(
        arguments.samples,
        label_range=ends,
        window=links.pop("window"),
        labelled=arguments.labelled,
        copies=arguments.copies,
        weighting=arguments.weighting,
        delta=arguments.delta,
        random_state=arguments.seed,
    )
    with task_file.progress_bar("learning") as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # The report leads with them.
        learner.fit(
            frame[frame.attrs["features"]],
            frame[arguments.label],
            task=frame[arguments.task],
            fixed=[known[position_among(name, known)] for name in arguments.fixed],
            progress=progress,
            **links,
        )
    check = learner.unlinked_correlation()
    if arguments.save is not None:
        learner.save(arguments.save)

    data = task_report.with_file(learner.result_.as_dict(), frame, arguments.seed) | {
        "unlinked_check": asdict(check),
        "classes": None if numeric else learner.classes_.tolist(),
        "categorical": learner.categorical_features_,
        "filled": learner.gaps_,
        "pooled": learner.pooled_,
        "times": None if times is None else times.as_dict(),
    }
    about = [
        *task_report.data_lines(data, frame),
        *_columns(learner, arguments, frame),
        *([] if times is None else [times.describe(arguments.window)]),
        *_links(learner),
        task_report.labelled_line(learner.labelled_, arguments.labelled),
    ]
    show(arguments, data, _sections(learner, about, check))
    if arguments.plot is not None:
        from lifebound.experiments.own_data.figures import prior_figure

        save(prior_figure(learner), arguments)
    return 0


def _sections(
    learner: "CovarianceLearner", about: list[str], check: "CorrelationTest"
) -> list[str]:
    comparison, numeric = learner.comparison_, learner.label_range is not None
    scored = counted(comparison.tasks, "held-out task")
    title = (
        f"{'Absolute error' if numeric else 'Error'} on {scored}, with "
        f"{counted(learner.samples, 'labelled row')} each, "
        f"each {learner.weighting} weighted equally"
    )
    return [
        task_report.lead(comparison, learner.warnings_, numeric=numeric),
        wrapped(about),
        task_report.comparison_text(comparison, title, learner.certified_gains_, numeric=numeric),
        str(learner.certificate_),
        task_report.both_questions(learner.certificates_),
        task_report.other_certificates(learner.certificates_),
        wrapped([_check(check)]),
        wrapped([_meaning(learner)]),
    ]


def _columns(
    learner: "CovarianceLearner", arguments: argparse.Namespace, frame: "pd.DataFrame"
) -> list[str]:
    """Say how the label and the features were taken, and what else they could be."""
    from lifebound.tables.columns import listed

    if (ends := learner.label_range) is not None:
        lines = [f"Label: a number from {ends[0]:g} to {ends[1]:g}."]
    else:
        counts = frame[arguments.label].value_counts().sort_index()
        classes = (f"{value!r} ({counted(rows, 'row')})" for value, rows in counts.items())
        lines = [f"Label: {len(counts)} classes, {', '.join(classes)}."]
        if len(counts) > 2 and counts.index.dtype.kind == "i":
            lines[0] += " If they are amounts, --range LO HI scores how far off a prediction is."
    if categories := learner.categorical_features_:
        lines.append(f"Categories: {listed(categories, 50)}.")
    if text := frame.attrs["categories"]:
        lines.append(f"To use {listed(text, 50)} as categories, name all features with --features.")
    if gaps := task_report.gap_lines(learner.gaps_):
        lines.append(f"{gaps[0]} To do without a column, name the others with --features.")
    return lines


def _links(learner: "CovarianceLearner") -> list[str]:
    cover, links = learner.cover_, learner.links_
    weight = (
        f"Links: the cover has weight {float(cover.weight):g} "
        f"({'the least possible' if cover.optimal else 'valid, perhaps not the least'}), so "
        f"the tasks are worth at least {learner.n_tasks_ // cover.weight:,} independent ones."
    )
    lines = [weight] * links.declared + links.notes()
    split = f"Split: {counted(len(learner.training_tasks_), 'task')} to learn from, "
    split += f"{learner.comparison_.tasks:,} held out"
    if learner.tasks_on_cut_:
        split += f", and {learner.tasks_on_cut_:,} set aside to keep the two unlinked"
    if learner.pooled_:
        split += ". Validation on the training tasks preferred one model for all, so transfer pools"
    return [*lines, split + "."]


def _check(check: "CorrelationTest") -> str:
    if not check.pairs:
        return "Check of unlinked tasks: there are too few of them to test."
    found = (
        f"Check of unlinked tasks: among {check.tasks:,} of them, those that are close in order of "
        f"name have errors with correlation {check.correlation:.3f} (p = {check.p_value:.2g})."
    )
    if check.p_value > _LEVEL:
        return f"{found} That shows no missed link, but it cannot rule one out."
    return (
        f"{found} WARNING: a link may be missing. If such tasks share a source, name it with "
        "--group; until then the certificate describes at best this same mix of tasks."
    )


def _meaning(learner: "CovarianceLearner") -> str:
    certificate = learner.certificate_
    if not learner.separated_:
        return (
            "What it means: nothing is certified. No task could be held out that is not linked to "
            "the training tasks, so the errors above may flatter transfer. More groups are needed."
        )
    if certificate.vacuous:
        return "What it means: nothing is certified. More unlinked tasks are needed."
    alone = learner.comparison_.no_transfer.mean
    measured = f"{alone:.1%}" if learner.label_range is None else f"{alone:.4g}"
    too_small = learner.tasks_left_out_ / (learner.tasks_left_out_ + learner.n_tasks_)
    uncovered = (
        f" It covers tasks with more than {counted(learner.samples, 'row')} only: the "
        f"{learner.tasks_left_out_:,} smaller ones, {too_small:.1%} of all, are not covered."
    )
    return (
        f"What it means: with probability at least 1 - {certificate.delta:g}, the learned prior "
        f"and {counted(learner.samples, 'labelled row')} of each task give "
        f"{task_report.promise(learner)} on {certificate.population}. That is "
        f"{'below' if certificate.value < alone else 'not below'} the {measured} measured "
        f"without transfer.{uncovered if too_small else ''}"
        f"{' See the warnings at the top.' if learner.warnings_ else ''}"
    )
