import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lifebound.audit import Claims
from lifebound.audit.claim import MIME_TYPE, Claim
from lifebound.audit.plotted import plotted_data
from lifebound.audit.readme import readme_faults
from lifebound.estimate import Estimate
from lifebound.experiments.explorer import Frame, Slider, explorer
from lifebound.experiments.style import new_figure


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda o: bundles.append(o._repr_mimebundle_()))
    return bundles


@pytest.mark.parametrize(
    ("value", "stored", "text"),
    [
        (np.float64(0.12345), 0.12345, "0.123"),
        (np.int64(12000), 12000, "12,000"),
        (Fraction(41, 20), "41/20", "41/20"),
        (float("inf"), "inf", "inf"),
        (Estimate(0.5, 0.01, 30), 0.5, "0.5"),
    ],
)
def test_one_call_feeds_both_the_record_and_the_prose(shown, value, stored, text):
    claims = Claims()
    claims.record("a", value, about="thm-1")
    payload = json.loads(json.dumps(shown[0][MIME_TYPE], allow_nan=False))
    claim = Claim("a", **payload["claim"])
    assert (claim.value, claim.about) == (stored, ["thm-1"])
    assert claim.shown() == repr(claims["a"]) == text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.record("a", float("nan")), "not a number"),
        (lambda c: c.record("a", [1, 2]), "not list"),
        (lambda c: c.record("../a", 1), "id has only"),
        (lambda c: c.record("a", 1, published=1), "together"),
        (lambda c: c.check("a", 0.3, "Text."), "True or False"),
        (lambda c: c.check("a", True, "Text.", finding="proves"), "finding is one of"),
    ],
)
def test_bad_records_are_refused(shown, call, message):
    with pytest.raises(ValueError, match=message):
        call(Claims())


def test_text_stays_text(shown):
    Claims().table("a", pd.DataFrame({"<b>": ["<script>"]}), caption="`<i>` and $a<b$")
    html = shown[0]["text/html"]
    assert not any(tag in html for tag in ("<b>", "<script>", "<i>"))
    assert r"\(a&lt;b\)" in html


def test_a_figure_records_its_data_and_not_its_look():
    def drawn(**look):
        figure, axes = new_figure()
        axes.plot([1, 2], [3, np.nan], **look)
        axes.scatter([5], [6], **look)
        axes.bar([1], [7], width=1, **look)
        axes.imshow([[8, 9]])
        return plotted_data(figure)

    assert drawn(color="red") == drawn(color="blue")
    assert drawn() == {
        "panel 1 line 1 x": [1, 2],
        "panel 1 line 1 y": [3, "nan"],
        "panel 1 collection 1 points": [5, 6],
        "panel 1 image 1": [8, 9],
        "panel 1 shapes": [0.5, 0, 1, 7],
    }


def test_every_frame_of_an_explorer_is_recorded_with_the_last_slider_fastest(shown):
    sliders = [Slider("a", [10, 20], 20), Slider("b", [1, 2], 1)]
    data = explorer(sliders, lambda a, b: Frame("", [{"y": np.array([a + b])}]), [{}], {})
    Claims().figure("a", new_figure()[0], caption="", alt="", explorer=data)
    frames = shown[0][MIME_TYPE]["claim"]["value"]["frames"]
    assert [frame["traces"][0]["y"] for frame in frames] == [[11], [12], [21], [22]]
    assert [slider["start"] for slider in data["sliders"]] == [1, 0]


def test_folded_rows_are_out_of_view_and_still_recorded(shown):
    Claims().table("t", pd.DataFrame({"n": [11, 22, 33]}), caption="A", fold_after=2)
    in_view, folded = shown[0]["text/html"].split("<details")
    assert ["22" in in_view, "33" in in_view, "33" in folded] == [True, False, True]
    assert "1 more row<" in folded
    assert shown[0][MIME_TYPE]["claim"]["value"]["rows"] == [[11], [22], [33]]


def test_a_sentence_is_shown_as_text_and_records_nothing(shown):
    Claims().say("<b>Mine</b> has $m = 3$.")
    (bundle,) = shown
    assert "&lt;b&gt;Mine" in bundle["text/html"] and r"\(m = 3\)" in bundle["text/html"]
    assert MIME_TYPE not in bundle


@pytest.mark.parametrize(
    ("estimate", "spec", "text"),
    [
        (Estimate(0.2858, 0.00032), ".3f", "0.286 ± 0.0003"),
        (Estimate(0.112, 0.000008), ".1%", "11.2% ± 0.0008%"),
        (Estimate(1234.0, 0.4), "+,.0f", "+1,234 ± 0.4"),
        (Estimate(0.5, 1e-17), ".2f", "0.50 ± 0.00"),
        (Estimate(0.5, np.nan), ".2f", "0.50 ± ?"),
    ],
)
def test_a_standard_error_reads_as_zero_only_if_it_is(estimate, spec, text):
    assert format(estimate, spec) == text


def test_a_published_value_is_shown_with_its_tolerance(shown):
    Claims().record("a", Estimate(0.692, 0.002), published=2 / 3, within=0.06)
    assert "The source has 0.667, and within 0.06 of that" in shown[0]["text/html"]


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (0.22027, ".3f up", "0.221"),
        (0.22, ".3f up", "0.220"),
        (0.59323, ".1% up", "59.4%"),
        (-0.00549, ".3f down", "-0.006"),
        (1092.75, ",.0f down", "1,092"),
        (1.7859e-30, ".3g down", "1.78e-30"),
        (float("inf"), ".2f up", "inf"),
    ],
)
def test_a_bound_is_shown_rounded_outwards_and_stored_whole(shown, value, spec, text):
    claims = Claims()
    claims.record("a", value, format=spec)
    assert claims["a"] == text
    assert float(shown[0][MIME_TYPE]["claim"]["value"]) == value


def test_a_row_of_a_table_may_round_its_own_way(shown):
    frame = pd.DataFrame({"risk": {"ceiling": 0.1844, "floor": 0.1849, "void": "none"}})
    Claims().table("a", frame, caption="", format={"risk": ".3f up", "floor": ".3f down"})
    html = shown[0]["text/html"]
    assert html.index("0.185") < html.index("floor") < html.index("0.184") < html.index("none")


@pytest.mark.parametrize(("spec", "right"), [(".3f", "0.68"), (".3f up", "0.69")])
def test_the_readme_must_round_a_claim_its_way(tmp_path, spec, right):
    (tmp_path / "README.md").write_text('[0.68](claims.json "a") [0.69](claims.json "a")')
    (fault,) = readme_faults(tmp_path, {"a": Claim("a", 0.6842, format=spec)})
    assert f"prints {right} " not in fault
