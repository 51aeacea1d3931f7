from dataclasses import replace
from itertools import combinations

import pytest

from lifebound.audit.claim import Claim
from lifebound.audit.statements import SourceStatement
from lifebound.audit.verdicts import VERDICTS, judge

HOLDS, FAILS = Claim("a", True, kind="check"), Claim("a", False, kind="check")
CLOSE = Claim("a", 0.141, published=0.142, within=0.003)
LISTED = {
    "theorem": SourceStatement("paper", "Theorem 1", "", kind="theorem"),
    "step": SourceStatement("paper", "Equation (3)", "", under="theorem"),
    "condition": SourceStatement("paper", "Equation (15)", "", kind="assumption"),
}


def about(name, claims):
    return [replace(claim, id=f"c{i}", about=(name,)) for i, claim in enumerate(claims)]


@pytest.mark.parametrize(
    ("claims", "verdict"),
    [
        ([], "no evidence"),
        ([Claim("a", {}, kind="figure"), Claim("b", 0.3)], "no evidence"),
        ([HOLDS], "verified"),
        ([HOLDS, FAILS], "not reproduced"),
        ([HOLDS, CLOSE], "reproduced"),
        ([Claim("a", 0.15, published=0.142, within=0.003)], "not reproduced"),
        ([Claim("a", 0.15, published=0.15, within=0.003, calibrated=True)], "calibrated"),
        ([Claim("a", 0.25, published=0.15, within=0.003, calibrated=True)], "not reproduced"),
        ([CLOSE, Claim("a", True, kind="check", finding="corrects")], "holds with a correction"),
        ([HOLDS, Claim("a", True, kind="check", finding="contradicts")], "not reproduced"),
        ([Claim("a", False, kind="check", finding="contradicts")], "no evidence"),
        ([HOLDS, Claim("a", True, kind="check", finding="clarifies")], "holds as meant"),
        ([HOLDS, Claim("a", False, kind="check", finding="clarifies")], "not reproduced"),
        ([Claim("a", True, kind="check", finding="remarks")], "remark added"),
        ([HOLDS, Claim("a", True, kind="check", finding="remarks")], "verified"),
        ([HOLDS, Claim("a", False, kind="check", finding="remarks")], "verified"),
        ([HOLDS, Claim("a", 0.15, published=0.15, within=0.003, consistent=True)], "consistent"),
        ([Claim("a", 0.25, published=0.15, within=0.003, consistent=True)], "not reproduced"),
    ],
)
def test_the_verdict_follows_from_the_claims(claims, verdict):
    assert judge("theorem", LISTED, about("theorem", claims)).verdict == verdict


def test_a_theorem_answers_for_its_steps():
    claims = about("step", [HOLDS, FAILS])
    assert judge("theorem", LISTED, claims).verdict == "not reproduced"
    assert judge("step", LISTED, about("theorem", [HOLDS])).verdict == "no evidence"


def test_an_assumption_is_never_verified_and_a_rejection_is_among_its_evidence():
    claims = about("condition", [HOLDS, replace(HOLDS, finding="remarks")])
    judged = judge("condition", LISTED, claims)
    assert (judged.verdict, judged.deciding) == ("assumed", ["c0", "c1"])
    assert judge("condition", LISTED, about("condition", [FAILS])).verdict == "not reproduced"


def test_whatever_evidence_is_lost_a_reservation_stays_and_no_support_is_borrowed():
    findings = ("supports", "remarks", "clarifies", "corrects", "contradicts")
    checks = [replace(HOLDS, finding=finding) for finding in findings]
    pool = about("theorem", [*checks, CLOSE, replace(CLOSE, calibrated=True)])
    reservations = list(VERDICTS)[: list(VERDICTS).index("assumed")]
    for kept, lost in (pair for a, b in combinations(pool, 2) for pair in ((a, b), (b, a))):
        whole, alone = (judge("theorem", LISTED, c).verdict for c in ([kept, lost], [kept]))
        judged = judge("theorem", LISTED, [kept], lost=[lost])
        assert judged.verdict == (whole if whole in reservations else alone)
        assert judged.partial
