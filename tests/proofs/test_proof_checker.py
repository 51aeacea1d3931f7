"""Ways to prove nothing, and wrong constants, which the check must refuse. These need Coq."""

import dataclasses

import numpy as np
import pytest

from lifebound import bounds


@pytest.fixture(scope="module", autouse=True)
def _coq(check, tmp_path_factory):
    try:
        check.require_coq(tmp_path_factory.mktemp("coq"))
    except check.Unproved:
        pytest.skip("Coq, Coquelicot and Interval are not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(check, "require_coq", lambda folder: None)  # Asking once is enough.
        yield


def prove(check, folder, proof):
    (folder / "Statements.v").write_text("Definition Claim := forall P : Prop, ~ ~ P -> P.\n")
    (folder / "Proof.v").write_text(f"From Lifebound Require Import Statements.\n{proof}\n")
    return check.prove(folder, ["claim"])


def test_a_sound_proof_passes_with_its_axioms(check, tmp_path):
    proof = "Require Import Classical_Prop. Theorem claim : Claim. Proof. exact NNPP. Qed."
    assert prove(check, tmp_path, proof) == ["Classical_Prop.classic"]


@pytest.mark.parametrize(
    ("proof", "complaint"),
    [
        ("Definition Claim := True. Theorem claim : Claim. Proof. exact I. Qed.", "has type"),
        ("Hypothesis wish : Claim. Definition claim := wish.", "assume more.*wish"),
        (
            "Require Import Classical_Prop ProofIrrelevance.\n"
            "Definition claim : Claim := let unused := proof_irrelevance in NNPP.",
            "assume more.*proof_irrelevance",
        ),
        (
            "Unset Guard Checking. Fixpoint loop (n : nat) : Claim := loop n.\n"
            "Definition claim := loop 0.",
            "assume more.*loop",
        ),
    ],
    ids=["another statement", "a hypothesis", "another standard axiom", "a circular proof"],
)
def test_a_proof_that_coq_accepts_may_still_be_refused(check, tmp_path, proof, complaint):
    with pytest.raises(check.Unproved, match=f"(?s){complaint}"):
        prove(check, tmp_path, proof)


def confirm(check, project, folder, function, change=("", "")):
    """Have Coq check the first tie of a function, after a change to the statements."""
    for name in ["Statements.v", "Sums.v", "Numeric.v", "Rates.v"]:
        text = (project / "proofs" / name).read_text(encoding="utf-8")
        (folder / name).write_text(text.replace(*change), encoding="utf-8")
    claims = check.ties.ties(np.random.default_rng(1))
    first = next(claim for claim in claims if claim[0].function == function)
    (folder / "Ties.v").write_text(check.ties.coq_source([first]))
    check.prove(folder, [], ["ties"])


def test_a_constant_changed_in_coq_breaks_the_tie(check, project, tmp_path):
    change = ("(1 + 2 * ln (2 / delta))", "(1 + 2 * ln (1 / delta))")
    with pytest.raises(check.Unproved, match=r"bounds\.changing_environment does not return"):
        confirm(check, project, tmp_path, "changing_environment", change)


def test_a_joint_bound_that_is_a_billionth_too_low_breaks_the_tie(
    check, project, tmp_path, monkeypatch
):
    right = bounds.joint_bound

    def low(**arguments):
        certificate = right(**arguments)
        return dataclasses.replace(certificate, value=certificate.value - 1e-9)

    monkeypatch.setattr(bounds, "joint_bound", low)
    with pytest.raises(check.Unproved, match=r"bounds\.joint_bound does not return"):
        confirm(check, project, tmp_path, "joint_bound")
