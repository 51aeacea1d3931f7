"""``lifebound certify`` and ``lifebound select``, from a file to what they print."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from lifebound.cli.main import main
from lifebound.learners.dependent.covariance_learner import CovarianceLearner

METHODS = {"transfer", "no_transfer", "pooled", "majority", "boosting"}


def tasks(count, rows=12, seed=0):
    rng, task = np.random.default_rng(seed), np.repeat(np.arange(count), rows)
    x, y = rng.normal(size=(2, len(task)))
    label = x > 0
    return pd.DataFrame({"task": task, "label": label.astype(int), "x": x, "y": y})


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, frame, *options, status=0, name="tasks.csv", **saving):
        frame.to_csv(tmp_path / name, index=False, **saving)
        words = [command, str(tmp_path / name), "--task", "task", "--label", "label", *options]
        assert main(words) == status
        out, err = capsys.readouterr()
        if status:
            assert not out
        return (
            json.loads(out) if "--json" in options else " ".join((err if status else out).split())
        )

    return run


def test_certify_reports_what_the_library_finds(run):
    frame = tasks(120).assign(site=lambda rows: rows.task // 3).iloc[:-8]
    found = run("certify", frame, "--group", "site", "--seed", "3", "--delta", "0.1", "--json")
    learner = CovarianceLearner(delta=0.1, random_state=3)
    learner.fit(frame, "label", task="task", groups="site")
    assert (found["tasks"], found["cover_weight"]) == (119, 3)
    assert found["left_out"] == {
        "tasks": 1,
        "rows": 4,
        "copies": 0,
        "columns": [],
        "unlabelled_rows": 0,
    }
    assert found["certificate"] == pytest.approx(learner.certificate_.value)
    assert found["certificate"] == pytest.approx(sum(found["terms"].values()))
    assert found["errors"] == {name: each.mean for name, each in learner.comparison_.errors.items()}
    same = learner.result_.as_dict()
    assert all(found[key] == value for key, value in same.items() if key != "left_out")
    assert set(found["errors"]) == set(found["standard_errors"]) == METHODS


def test_a_file_as_it_is(run):
    frame = tasks(40).assign(shelf=lambda rows: np.where(rows.y > 0, "top", "low"), note="checked")
    frame["label"] = np.where(frame.x > 1, "Own", np.where(frame.y > 0, "Acme", "Best"))
    frame.loc[[3, 4], "x"], frame.loc[5, "shelf"], frame.loc[[6, 7, 8], "label"] = None, None, None
    found = run("certify", frame, "--features", "x,shelf", "--json")
    assert (found["classes"], found["categorical"]) == (["Acme", "Best", "Own"], ["shelf"])
    assert (found["filled"], found["left_out"]["unlabelled_rows"]) == ({"x": 2, "shelf": 1}, 3)
    assert found["errors"]["transfer"] < 0.15  # Only the category tells Acme from Best.
    text = run("certify", frame)
    assert "3 rows with no label" in text
    assert "To use 'note', 'shelf' as categories" in text
    assert "2 cells of 'x'. To do without a column, name the others with --features" in text


def test_a_range_makes_the_label_a_number(run, tmp_path):
    frame = tasks(200).assign(label=lambda rows: (50 + 9 * rows.x + rows.task % 20).clip(0, 100))
    assert "--range LO HI" in run("certify", frame, status=2)
    assert "outside the range from 0 to 60" in run("certify", frame, "--range", "0", "60", status=2)
    text = run("certify", frame, "--range", "0", "100", "--plot", str(tmp_path / "plot.svg"))
    assert "a mean absolute error of at most" in text
    assert "%" not in text.partition("What it means")[2]
    assert "majority" not in text + (tmp_path / "plot.svg").read_text()


def test_every_feature_is_named(run):
    frame = tasks(8).assign(**{f"q{n}": np.arange(96) % (n + 2) for n in range(25)})
    assert "'q24', 'x', 'y'." in run("certify", frame)


def test_a_repeated_option_is_never_dropped(run, capsys):
    frame = tasks(24).assign(room=lambda rows: rows.task % 4, task=lambda rows: rows.task // 4)
    assert run("certify", frame, "--task", "room", "--json")["tasks"] == 24
    with pytest.raises(SystemExit):
        run("certify", frame, "--label", "room")
    assert "--label is given twice, as label and room" in capsys.readouterr().err


def test_a_spreadsheet_export_gives_the_same_answer(run):
    frame = tasks(30)
    export = frame.assign(
        task="день " + frame.task.astype(str), label=np.where(frame.label, "TRUE", "FALSE")
    )
    saving = {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"}
    exported, clean = run("certify", export, "--json", **saving), run("certify", frame, "--json")
    assert exported.pop("input_sha256") != clean.pop("input_sha256")
    assert exported == clean


@pytest.mark.parametrize(("option", "weight"), [("--group", 2), ("--separate-group", 1)])
def test_a_club_at_home_and_away_links_its_games(run, option, weight):
    frame = tasks(20).assign(home=lambda rows: rows.task, away=lambda rows: rows.task + 1.0)
    assert run("certify", frame, option, "home", option, "away", "--json")["cover_weight"] == weight


def test_a_window_on_dates_is_in_days(run):
    frame = tasks(30).assign(day=lambda rows: pd.to_datetime(rows.task, unit="D"))
    options = ["--time", "day", "--window", "2"]
    assert run("certify", frame, *options, "--json")["cover_weight"] == 3
    frame["day"] = (frame.day + pd.Timedelta(days=15)).dt.strftime("%Y%m%d")
    text = run("certify", frame, *options)
    assert "dates spelled %Y%m%d, from 1970-01-16 to 1970-02-14. The window is 2, in days" in text
    frame["day"] = 202000 + frame.task // 12 * 100 + frame.task % 12 + 1
    assert "calendar code" in run("certify", frame, *options, status=2)
    assert run("certify", frame, *options, "--date-format", "numbers", "--json")["tasks"] == 30


def test_times_cannot_silently_miss_the_names_of_another_group(run):
    options = ["--group", "task", "--group", "rival", "--time", "task", "--window", "0"]
    assert "--separate-group" in run("certify", tasks(9).assign(rival=1), *options, status=2)


def test_one_group_certifies_nothing(run):
    frame = tasks(20).assign(site="all")
    found = run("certify", frame, "--group", "site", "--json")
    assert (found["certificate"], found["separated"], found["cover_weight"]) == (1, False, 20)
    assert found["standard_errors"]["transfer"] is None
    assert "nothing is certified" in run("certify", frame, "--group", "site")


def test_a_missed_link_is_flagged(run):
    # One sound file in a hundred gets a warning, so two of five would have a chance of 0.001.
    assert sum("WARNING" in run("certify", tasks(60, seed=seed)) for seed in range(5)) < 2
    frame = tasks(300)
    frame["label"] ^= (frame.task < 60) & (np.random.default_rng(1).random(len(frame)) < 0.5)
    assert "WARNING: a link may be missing" in run("certify", frame)


@pytest.mark.filterwarnings("error")
def test_the_name_in_a_plot_stays_text(run, tmp_path):
    name, plot = "$5 & $x^^2 東京.csv", tmp_path / "plot.svg"
    assert "a mean error of at most" in run("certify", tasks(20), "--plot", str(plot), name=name)
    assert name in ElementTree.parse(plot).getroot().itertext()


@pytest.mark.parametrize("command", ["certify", "select"])
@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (1, [], "too few tasks: there are 1"),
        (3, [], "too few tasks: there are 3"),
        (9, ["--samples", "12"], "that many. Set --samples (in Python, samples=) to 11 or less"),
        (9, ["--features", "x, z"], "no column 'z'; the columns are 'task', 'label', 'x', 'y'"),
        (9, ["--samples", "0"], "--samples must be"),
        (9, ["--delta", "nan"], "--delta must"),
        (9, ["--seed", "-1"], "--seed must"),
        # With no rows, these messages show that the destination is checked first.
        (0, ["--plot", "plot.doc"], "--plot must end in"),
        (0, ["--plot", "no such folder/plot.png"], "there is no folder"),
    ],
)
def test_bad_input(run, command, count, options, message):
    assert message in run(command, tasks(count), *options, status=2)


@pytest.mark.filterwarnings("error")
def test_one_dated_task_is_refused_without_a_warning(run):
    assert "too few tasks" in run("select", tasks(1).assign(day="2024-01-13"), status=2)
