import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from lifebound import bounds
from lifebound.experiments.toy.environment import RotatingTasks
from lifebound.learners import NoTransfer, Rotation, TransferAlgorithm, TransferSelector, Weighting
from lifebound.tasks import DataWarning

SMALL = [NoTransfer(), Weighting(), Rotation(90)]


def rotating(n=60, rows=16, seed=0):
    X, y = RotatingTasks(1.5, 1, np.pi / 2).sample(1, n, rows, np.random.default_rng(seed))
    frame = pd.DataFrame(X.reshape(-1, 2), columns=["a", "b"])
    return frame.assign(y=np.where(y.ravel() > 0, "yes", "no"), t=np.repeat(np.arange(n), rows))


def fit(frame, algorithms=SMALL, time=None, progress=None, **settings):
    selector = TransferSelector(
        algorithms, **{"samples": 4, "draws": 1, "online": False, "random_state": 0} | settings
    )
    return selector.fit(frame, "y", task="t", time=time, progress=progress)


@dataclass(frozen=True)
class Fixed(TransferAlgorithm):
    weights: tuple

    def fit(self, previous, current):
        return np.tile(self.weights, (len(current.labels), 1))


def test_defaults_find_the_rotation_whatever_the_units():
    frame = rotating(n=300)
    plain = fit(frame, None)
    raw = fit(frame.assign(a=1e6 * frame["a"] + 1e9, b=1e-4 * frame["b"] - 3), None)
    assert plain.algorithm_ == raw.algorithm_ == Rotation(90)
    pd.testing.assert_series_equal(plain.task_errors_, raw.task_errors_)
    assert all(gain.mean > 3 * gain.se for gain in plain.comparison_.gains.values())


@pytest.mark.parametrize(
    ("select_by", "index"), [("validation", 0), ("bound", 1), ("fixed_prior_bound", 2)]
)
def test_each_criterion_has_its_own_favourite(select_by, index):
    """All three are always right. Large weights sharpen the Gibbs classifier, and cost a KL
    divergence on every pair under the fixed prior, but only on the first under the moving one."""
    frame = rotating(n=200)
    frame["y"] = frame["a"] > 0
    family = [Fixed((size, 0.0, 0.0)) for size in (100.0, 4.0, 0.5)]
    assert fit(frame, family, select_by=select_by, standardise=False).algorithm_ == family[index]


def test_later_tasks_and_the_buffer_do_not_touch_the_choice():
    frame = rotating()
    before = fit(frame)
    buffer = 60 - before.comparison_.tasks - 1

    def spoiled(first):
        return fit(frame.assign(a=frame["a"].where(frame["t"] < first, 50 - frame["a"])))

    pd.testing.assert_frame_equal(spoiled(buffer).candidates_, before.candidates_)
    assert not spoiled(buffer - 1).candidates_.equals(before.candidates_)


def test_certificates_by_hand():
    """Each task repeats one row, so every term is known whichever rows are drawn."""
    n, x = 50, np.random.default_rng(0).normal(size=50)
    y = np.where(np.arange(n) % 5 == 0, -1, 1)
    family = [Fixed((0.0, -1.0)), Fixed((0.5, 2.0))]
    selector = TransferSelector(family, samples=3, random_state=0, draws=2, online=False)
    selector.fit(np.repeat(x, 5)[:, None], np.repeat(y, 5), task=np.repeat(np.arange(n), 5))

    z = (x - x[:5].mean()) / x[:5].std()  # Tasks 0 to 4 fix the scaling, and task 5 is a buffer.
    margins = y * (0.5 * z + 2)
    empirical = norm.sf(margins[6:] / np.hypot(np.diff(z)[5:], 1))
    for key, method in (("paper", "paper"), ("tight", "joint")):
        expected = bounds.changing_environment(
            empirical=empirical.mean(), hyper_kl=np.log(2), mean_task_kl=0, n=45, m=3, delta=0.05,
            method=method,
        )  # fmt: skip
        assert selector.certificates_[key].value == pytest.approx(expected.value)
        assert "Gibbs" in selector.certificates_[key].predictor
    assert selector.certificate_.mean == pytest.approx(np.mean(margins[35:] < 0))
    assert selector.certificate_.tasks == 15
    assert "Gibbs" not in selector.certificate_.predictor


def test_a_rejected_condition_makes_every_bound_a_score():
    frame = rotating(n=200)
    noise = np.random.default_rng(1).choice(["yes", "no"], len(frame))
    drifting = fit(frame.assign(y=frame["y"].where(frame["t"] < 100, noise)))
    assert drifting.condition_.rejected
    assert all("a score, not a certificate" in str(c) for c in drifting.certificates_.values())
    assert "with probability" not in drifting.certificate_._repr_html_()
    assert drifting.result_.certificate is None and drifting.result_.certificates == {}
    survivor = drifting.so_far_["transfer"]
    assert not survivor.rejected and 0.45 < survivor.mean < survivor.value < 0.7
    assert survivor.mean == pytest.approx(drifting.comparison_.transfer.mean)
    short = fit(rotating(n=20))
    assert short.condition_.rejected is None
    assert "untested" in str(short.certificate_)


def test_time_orders_the_tasks_and_small_ones_are_counted():
    frame = rotating()
    expected = fit(frame)
    dated = frame.assign(
        t=-frame["t"], when=pd.Timestamp("2020") + pd.to_timedelta(frame["t"], "D")
    )
    small = dated.head(4).assign(t=1000)
    found = fit(pd.concat([small, dated]), time="when")
    np.testing.assert_array_equal(found.task_errors_, expected.task_errors_)
    assert (found.n_tasks_, found.tasks_left_out_, found.rows_left_out_) == (60, 1, 4)
    assert found.feature_names_in_.tolist() == ["a", "b"]


def test_adapt_is_the_classifier_that_was_scored():
    seen = []

    class Spy(Rotation):
        def fit(self, previous, current):
            seen.append((previous, current))
            return super().fit(previous, current)

    frame = rotating()
    selector = fit(frame, [Spy(90)])
    previous, current = next(pair for pair in seen if len(pair[0].labels) == 59)

    def raw(samples, i):
        rows = samples.features[i] * selector.scaling_.spread + selector.scaling_.centre
        return rows, np.where(samples.labels[i] > 0, "yes", "no")

    for task in range(50, 60):
        rows, (X, y) = frame[frame["t"] == task], raw(current, task - 1)
        model = selector.adapt(X, y, previous=raw(previous, task - 1))
        mistakes = 16 * (1 - model.score(rows, rows["y"])) - 4 * (1 - model.score(X, y))
        assert mistakes / 12 == pytest.approx(selector.task_errors_[task])
    last = selector.adapt(X, y, previous=raw(current, 58))
    np.testing.assert_allclose(selector.adapt(X, y).coef_, last.coef_, atol=1e-8)


def test_draw_is_centred_at_the_previous_sample():
    selector = fit(rotating(), [Fixed((1.0, 0.0, 0.0))], standardise=False, samples=1)
    rng, before = np.random.default_rng(0), ([[10.0, 0.0]], ["no"])
    drawn = [selector.draw([[0, 0]], ["no"], rng, previous=before) for _ in range(300)]
    at_origin = [model.coef_[0] * 10 + model.intercept_ for model in drawn]
    assert (np.mean(at_origin), np.std(at_origin)) == pytest.approx((10, 1), abs=0.25)


def test_a_function_gets_the_users_units_and_labels():
    def turned_neighbours(X_previous, y_previous, X, y):
        assert set(y) <= {"yes", "no"}
        X_previous[:] = X_previous @ [[0, 1], [-1, 0]]
        return KNeighborsClassifier(3).fit(np.r_[X_previous, X], np.r_[y_previous, y])

    frame = rotating(n=30)
    selector = fit(frame, [Fixed((0.0, 0.0, 1.0)), turned_neighbours])
    assert selector.chosen_ == "turned_neighbours"
    assert selector.comparison_.transfer.mean < 0.25
    assert list(selector.certificates_) == ["betting"]
    assert isinstance(selector.adapt(frame[:4], frame["y"][:4]), KNeighborsClassifier)
    with pytest.raises(ValueError, match="no Gibbs posterior"):
        selector.draw(frame[:4], frame["y"][:4], np.random.default_rng(0))


def test_conventions_and_progress():
    calls, frame = [], rotating(n=5)
    selector = fit(frame, progress=lambda *call: calls.append(call), draws=None, online=True)
    assert calls == [(done, 24) for done in range(25)]
    assert len(selector.draw_errors_) == 20
    fresh = clone(selector)
    with pytest.raises(NotFittedError):
        fresh.adapt([[0, 0]], ["no"])
    fresh.fit(frame[["a", "b"]].to_numpy(), frame["y"].tolist(), task=frame["t"].to_numpy())
    assert pickle.loads(pickle.dumps(selector)).certificates_ == fresh.certificates_


def constant(label):
    return lambda *_: DummyClassifier().fit([[0]], [label])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithms": []}, "is empty"),
        ({"algorithms": NoTransfer()}, "must be a list"),
        ({"algorithms": [NoTransfer]}, "pass an instance"),
        ({"algorithms": ["coral"]}, "neither"),
        ({"algorithms": [lambda *_: np.zeros(3)]}, "predict method"),
        ({"algorithms": [constant("maybe")]}, "'maybe' in row 0 is not one of"),
        ({"algorithms": [constant("no")], "select_by": "bound"}, "no Gibbs posterior"),
        ({"algorithms": [Fixed((1.0,))]}, "finite weights of shape"),
        ({"select_by": "luck"}, "select_by"),
        ({"test_size": 1}, "test_size"),
        ({"delta": 0}, "delta"),
        ({"draws": 0}, "draws"),
        ({"random_state": "x"}, "random_state"),
        ({"samples": None}, "samples"),
        ({"samples": 16}, "too small"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        fit(rotating(n=8), **settings)


QUARTERS = pd.period_range("1998Q1", periods=20, freq="Q")
DAYS = pd.date_range("2023-12-20", periods=20, freq="5D")


@pytest.mark.parametrize(
    "spelled",
    [
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%b %d, %Y"),
        pd.Categorical(DAYS.strftime("%d.%m.%Y")),
        pd.Categorical(DAYS),
        QUARTERS.strftime("Q%q %Y"),
        QUARTERS,
        [f"{2020 + week // 10}-W{week % 10 + 1:02}" for week in range(20)],
    ],
)
def test_times_in_any_spelling_order_the_tasks_as_names_or_as_a_column(spelled):
    frame = rotating(n=20)
    expected, when = (
        fit(frame).task_errors_,
        pd.Series(spelled).iloc[frame["t"]].set_axis(frame.index),
    )
    as_column = fit(frame.assign(t=-frame["t"], when=when), time="when")
    np.testing.assert_array_equal(as_column.task_errors_, expected)
    np.testing.assert_array_equal(fit(frame.assign(t=when)).task_errors_, expected)
    assert as_column.times_.dated


def test_a_date_that_reads_two_ways_is_refused():
    frame = rotating(n=10)
    with pytest.raises(ValueError, match="date_format"):
        fit(frame.assign(when=[f"{t + 1:02}/03/2024" for t in frame["t"]]), time="when")


def test_a_label_among_the_features_and_copied_rows_are_refused():
    frame = rotating(n=20)
    with pytest.raises(ValueError, match="predict themselves"):
        TransferSelector(SMALL).fit(frame, frame["y"], task="t")
    assert fit(frame).warnings_ == []
    with pytest.raises(ValueError, match="640 of the 960 rows repeat"):
        fit(pd.concat([frame] * 3))
    dropped = fit(pd.concat([frame] * 3), copies="drop")
    assert dropped.certificate_ == fit(frame).certificate_
    assert dropped.result_.copies_left_out == 640


def test_a_task_that_repeats_the_one_before_is_refused():
    """A stale export hands the algorithm the very rows that it is then scored on."""
    frame = rotating(n=10)
    stale = pd.concat([frame.assign(t=2 * frame["t"]), frame.assign(t=2 * frame["t"] + 1)])
    with pytest.raises(ValueError, match="10 tasks, such as 1, have the very rows of another"):
        fit(stale)
    assert fit(stale, copies="keep").n_tasks_ == 20


@pytest.mark.parametrize("idle", [1.7e18, 1 - 2.0**-53 * (np.arange(960) % 50 == 0)])
def test_a_constant_feature_changes_nothing_even_with_rounding(idle):
    frame = rotating()
    plain, padded = fit(frame, online=True), fit(frame.assign(idle=idle), online=True)
    pd.testing.assert_series_equal(padded.task_errors_, plain.task_errors_)
    pd.testing.assert_series_equal(padded.online_errors_, plain.online_errors_)


def test_a_feature_that_is_constant_at_first_still_counts_later():
    frame = rotating().assign(a=0.0)
    frame["b"] = (frame["t"] > 10) & (frame["y"] == "yes")
    found = fit(frame, [Weighting(C=100)], samples=8, online=True).comparison_.errors
    assert found["transfer"].mean < 0.02 and found["online"].mean < 0.02


def test_categories_and_gaps_are_read_from_the_first_tasks_and_by_the_classifier():
    rng, frame = np.random.default_rng(0), rotating()
    frame["town"] = rng.choice(["Graz", "Linz", "Wels"], len(frame))
    frame["y"] = np.where((frame["town"] == "Linz") ^ (frame.index % 60 == 7), "yes", "no")
    frame.loc[rng.random(len(frame)) < 0.1, "a"] = np.nan
    selector = fit(frame, [Weighting(C=100)], samples=8, online=True)
    assert selector.comparison_.transfer.mean < 0.05
    assert selector.feature_names_in_.tolist() == ["a", "b", "town"]
    new = pd.DataFrame({"town": ["Linz", "Graz", "Steyr"], "b": 0.0, "a": None})
    for learner in (selector, selector.online_):
        model = learner.adapt(frame[:8], frame["y"][:8])
        assert model.predict(new)[:2].tolist() == ["yes", "no"]
        assert model.predict_proba(new).shape == (3, 2)
    later = frame.assign(a=frame["a"].where(frame["t"] < 45, frame["a"] + 100))
    pd.testing.assert_frame_equal(
        fit(later, [Weighting(C=100)], samples=8).candidates_, selector.candidates_
    )


def test_adapting_to_another_number_of_rows_is_warned_of():
    frame = rotating(n=10)
    with pytest.warns(DataWarning, match="do not cover this pair, which has 4 and 9"):
        fit(frame).adapt(frame[:9], frame["y"][:9])


def test_too_few_tasks():
    with pytest.raises(ValueError, match=r"there are 4, .* needs at least 5"):
        fit(rotating(n=4))
