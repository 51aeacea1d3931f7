"""Losses that a column plainly groups get no certificate, and sound ones are left in peace."""

import numpy as np
import pandas as pd
import pytest

from lifebound.certify import certify_gain, certify_losses


def grouped(rng, groups, size, *, shuffled=False):
    """Right-or-wrong losses whose chance differs from group to group."""
    names = np.repeat(np.arange(groups), size)
    names = rng.permutation(names[rng.random(names.size) < 0.8]) if shuffled else names
    losses = rng.random(names.size) < rng.beta(1, 3, groups)[names]
    return losses.astype(float), names


@pytest.mark.parametrize(
    ("groups", "size", "shuffled"),
    [(20, 100, False), (20, 100, True), (400, 3, False), (400, 4, True), (4, 300, False)],
)
@pytest.mark.parametrize("spell", [lambda names: names, lambda names: [f"p{n}" for n in names]])
def test_a_column_that_groups_the_losses_stops_the_certificate(groups, size, shuffled, spell):
    losses, names = grouped(np.random.default_rng(0), groups, size, shuffled=shuffled)
    columns = pd.DataFrame({"patient": spell(names)})
    with pytest.raises(ValueError, match=r"go together by 'patient'.*--group patient.*--fixed"):
        certify_losses(losses, columns=columns)
    linked = certify_losses(losses, groups=names, columns=columns)
    held = certify_losses(losses, columns=columns, fixed=["patient"])
    assert held.value == certify_losses(losses).value < linked.value
    assert held.fixed == ("patient",) and "same values of 'patient'" in held.population


def test_rare_errors_that_are_logged_twice_are_seen():
    losses = np.tile(np.random.default_rng(0).random(300) < 0.04, 2)
    with pytest.raises(ValueError, match="'doc'"):
        certify_losses(losses, columns=pd.DataFrame({"doc": np.tile(np.arange(300), 2)}))


def test_the_index_of_a_series_is_examined_too():
    losses, names = grouped(np.random.default_rng(0), 20, 100)
    with pytest.raises(ValueError, match="'user'"):
        certify_losses(pd.Series(losses, pd.Index(names, name="user")))


def test_a_coarser_group_than_the_declared_one_is_seen():
    losses, hospital = grouped(np.random.default_rng(0), 10, 200)
    columns = pd.DataFrame({"hospital": hospital})
    with pytest.raises(ValueError, match="'hospital'"):
        certify_losses(losses, groups=np.arange(2000) // 10, columns=columns)
    with pytest.raises(ValueError, match="'hospital'"):
        certify_losses(losses, time=np.arange(2000), window=3, columns=columns)


def test_a_gain_that_differs_by_group_is_seen():
    rng = np.random.default_rng(0)
    baseline, names = grouped(rng, 20, 100)
    with pytest.raises(ValueError, match="'site'"):
        certify_gain(rng.random(2000) < 0.2, baseline, columns=pd.DataFrame({"site": names}))


def test_a_fixed_column_settles_another_spelling_of_it():
    losses, names = grouped(np.random.default_rng(0), 20, 100)
    columns = pd.DataFrame({"topic": names, "title": [f"on {name}" for name in names]})
    assert certify_losses(losses, columns=columns, fixed="topic").fixed == ("topic",)
    with pytest.raises(ValueError, match="no column 'topics'"):
        certify_losses(losses, columns=columns, fixed=["topics"])


def sound_table(rng):
    """Independent tasks, or declared groups, with the columns that a log of results has."""
    n = int(rng.choice([30, 100, 400, 1500]))
    group = np.arange(n) // rng.choice([1, 1, 5])
    level, hard = rng.integers(1, 8, n), rng.random(n) < 0.3
    chance = rng.choice([0.1, 1]) * (0.04 * level + 0.2 * hard + 0.3 * rng.random(n)[group])
    label = rng.integers(10, size=n)
    wrong = rng.random(n) < chance
    losses = wrong.astype(float) if rng.random() < 0.5 else rng.binomial(20, chance) / 20
    columns = {
        "id": np.arange(n),
        "group name": [f"g{name}" for name in group],
        "batch": np.arange(n) // 16,
        "region": rng.choice(list("abcdefgh"), n),
        "user": rng.zipf(1.5, n),
        "level": level,
        "kind": np.where(hard, "hard", "easy"),
        "accuracy": 1 - losses,
        "perfect": losses == 0,
        "other model": rng.binomial(20, chance) / 20,
        "label": label,
        "prediction": np.where(losses > 0, (label + 1 + rng.binomial(1, 0.1, n)) % 10, label),
        "note": np.where(rng.random(n) < 0.9, "", "checked"),
    }
    if len(np.unique(losses)) > 2:
        del columns["prediction"]
    return losses, group, pd.DataFrame(columns)


def test_under_one_in_a_hundred_sound_tables_is_stopped():
    rng, stopped = np.random.default_rng(0), []
    for _ in range(400):
        losses, group, columns = sound_table(rng)
        try:
            certify_losses(losses, groups=group, columns=columns)
        except ValueError as error:
            stopped.append(str(error)[:60])
    assert len(stopped) < 4, stopped


def test_a_log_that_was_written_twice_is_refused_unless_something_accounts_for_it():
    once, rival = np.random.default_rng(0).random((2, 200))
    twice, names = np.tile(once, 2), np.tile(np.arange(200), 2)
    with pytest.raises(ValueError, match="each row occurs 2 times"):
        certify_losses(twice)
    with pytest.raises(ValueError, match="each row occurs 2 times"):
        certify_gain(twice, np.tile(rival, 2), columns=pd.DataFrame({"tags": [["a"]] * 400}))
    assert certify_losses(twice, groups=names).value == pytest.approx(certify_losses(once).value)
    assert certify_losses(twice, columns=pd.DataFrame({"row": range(400)})).tasks == 400
    assert certify_gain(twice, np.append(rival, rival[::-1])).tasks == 400
