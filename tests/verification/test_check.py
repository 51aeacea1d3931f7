import json
import math
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.stats import binom

from lifebound.verification import Check, Subject, check_theorem_1, show_checks
from lifebound.verification.check import FALSE_ALARM, binomial_interval
from lifebound.verification.report import as_json, as_text

RIGHT = Subject("right", "Theorem 1", "coins", ("thm-1",))
WRONG = Subject("wrong", "Theorem 1", "coins", ("thm-1", "eq-3"), control="KL dropped")


@pytest.mark.parametrize(
    ("subject", "probability", "verdict"),
    [
        (RIGHT, 0.05, "holds"),
        (RIGHT, 0.0501, "FAILS"),
        (RIGHT, math.nan, "FAILS"),
        (WRONG, 0.0501, "rejected"),
        (WRONG, 0.05, "NOT REJECTED"),
        (WRONG, math.nan, "NOT REJECTED"),
    ],
)
def test_verdicts(subject, probability, verdict):
    check = Check.frequency(subject, probability, delta=0.05)
    assert check.verdict == verdict
    assert check.passed == verdict.islower()


def test_a_sampled_frequency_is_rejected_only_beyond_chance():
    assert not Check.sampled(RIGHT, 60, 1000, delta=0.05).rejected
    assert Check.sampled(RIGHT, 100, 1000, delta=0.05).rejected


def test_the_interval_leaves_the_stated_chance_in_each_tail():
    lower, upper = binomial_interval(30, 200)
    assert binom.sf(29, 200, lower) == pytest.approx(FALSE_ALARM)
    assert binom.cdf(30, 200, upper) == pytest.approx(FALSE_ALARM)
    assert binomial_interval(0, 5)[0] == 0
    assert binomial_interval(5, 5)[1] == 1
    with pytest.raises(ValueError, match="6 violations in 5 runs"):
        binomial_interval(6, 5)


@pytest.mark.parametrize("log_ratio", [1e9, math.inf, math.nan])
def test_an_extreme_moment_is_valid_json(log_ratio):
    fields = json.loads(json.dumps(as_json(Check.moment(RIGHT, log_ratio)), allow_nan=False))
    assert fields["passed"] is False


def test_the_text_names_what_failed():
    text = as_text([Check.moment(RIGHT, -1), Check.moment(WRONG, -1)])
    assert text.endswith("1 of 2 checks failed: wrong.moment")


@pytest.mark.parametrize(("log_ratio", "passed"), [(1, True), (-1, False)])
def test_a_chapter_records_the_table_and_the_verdict(log_ratio, passed):
    claims = Mock()
    checks = [Check.sampled(RIGHT, 0, 10, delta=0.05), Check.moment(WRONG, log_ratio)]
    show_checks(claims, "demo", checks, caption="Checks.")
    assert claims.check.call_args.args[:2] == ("demo.passed", passed)
    assert claims.check.call_args.kwargs["about"] == ["thm-1", "eq-3"]
    assert claims.table.call_args.kwargs["sampled"]
    assert list(claims.table.call_args.args[1]["version"]) == ["as stated", "KL dropped"]


def shown(checks):
    claims = Mock()
    show_checks(claims, "demo", checks, caption="Checks.")
    table = claims.table.call_args
    assert len(table.args[1]) == len(checks)
    return table.args[1][: table.kwargs["fold_after"]], claims.check.call_args.args[1:]


@pytest.mark.parametrize(
    ("bound", "results", "version", "words"),
    [
        (None, ["✓ holds", "✓ survives", "✓ rejected"], "as stated", "no world that it covers"),
        (lambda: 1, ["✓ holds", "✓ survives", "✓ rejected"], "your version", "your version: no"),
        (
            lambda empirical: empirical,
            ["✗ FAILS", "✗ FAILS", "✗ NOT PROVED"],
            "your version",
            "δ is 0.01",
        ),
    ],
)
def test_the_readers_own_world_leads_and_failures_follow(bound, results, version, words):
    checks = check_theorem_1(m=17, delta=0.01, rng=np.random.default_rng(0), bound=bound)
    rows, (verdict, sentence) = shown(checks)
    assert list(rows["result"]) == results
    assert rows["version"][0] == version
    assert rows["world"][0].endswith("m=17")
    assert rows["what happens"][0].endswith("δ is 0.01")
    assert verdict is results[0].startswith("✓")
    assert words in sentence


def test_no_checks_is_not_a_pass():
    with pytest.raises(ValueError, match="no checks"):
        show_checks(Mock(), "demo", [], caption="Checks.")
