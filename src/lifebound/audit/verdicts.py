"""Does this book match the paper and the talk? Derive a verdict for each statement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lifebound.audit.claim import Claim
from lifebound.audit.statements import SourceStatement

# What each verdict means. A statement gets the first that any of its claims earns.
VERDICTS = {
    "not reproduced": "Our result disagrees with the source.",
    "holds with a correction": "It holds once a slip in the source is mended.",
    "holds as meant": "The source is right, and we word one of its conditions more exactly.",
    "calibrated": "Our number agrees because we fitted it to the source's.",
    "consistent": "Our number agrees with the source's, but other methods would agree too.",
    "assumed": "The source assumes it. It holds in some environments, and fails in others.",
    "reproduced": "Our number is within a stated distance of the source's, and was not fitted.",
    "verified": "A check that could have failed holds.",
    "remark added": "We add a remark of our own, which finds no fault with the source.",
    "no evidence": "No result that could have failed bears on it.",
}
FAULTS = ("not reproduced", "holds with a correction")
_RESERVATIONS = (*FAULTS, "holds as meant", "calibrated", "consistent")
_IF_IT_HOLDS = {
    "supports": "verified",
    "remarks": "remark added",
    "clarifies": "holds as meant",
    "corrects": "holds with a correction",
    "contradicts": "not reproduced",
}


@dataclass(frozen=True, kw_only=True)
class Judged:
    """A statement with its verdict, as a report has it: see ``docs/commands/audit.md``."""

    id: str
    source: str = ""
    place: str
    says: str
    kind: str = "other"
    under: str = ""
    verdict: str
    partial: bool = False
    claims: list[str]
    deciding: list[str] = field(default_factory=list)
    not_rerun: list[dict[str, str]] = field(default_factory=list)
    stated_in: tuple[str, str] | None = None


def verdict_of(claim: Claim) -> str | None:
    """Return what one claim shows. A picture or a lone number cannot fail, so it shows nothing."""
    if claim.kind == "check":
        if claim.value:
            return _IF_IT_HOLDS[claim.finding]
        # An objection or a remark of ours that fails is no fault of the source.
        return None if claim.finding in ("contradicts", "remarks") else "not reproduced"
    if claim.published is None or claim.within is None:
        return None
    if isinstance(claim.value, str) or abs(claim.value - claim.published) > claim.within:
        return "not reproduced"
    if claim.calibrated:
        return "calibrated"
    return "consistent" if claim.consistent else "reproduced"


def judge(
    name: str,
    listed: Mapping[str, SourceStatement],
    rerun: Sequence[Claim],
    elsewhere: Iterable[Claim] = (),
    lost: Iterable[Claim] = (),
) -> Judged:
    """Judge a statement, and the steps under it, by the claims that are about them.

    Accepted claims count too: those of chapters ``elsewhere``, which were not audited, in full;
    those ``lost`` by a chapter that was, only against it. So no crash improves a verdict.
    """
    statement = listed[name]
    names = {name, *(step for step in listed if listed[step].under == name)}
    rerun, elsewhere, lost = (
        [claim for claim in claims if names.intersection(claim.about)]
        for claims in (rerun, elsewhere, lost)
    )
    earned = {claim.id: verdict_of(claim) for claim in [*rerun, *elsewhere]}
    earned |= {claim.id: shown for claim in lost if (shown := verdict_of(claim)) in _RESERVATIONS}
    if statement.kind == "assumption":  # No check can verify one.
        earned = {i: v if v in (*_RESERVATIONS, None) else "assumed" for i, v in earned.items()}
    verdict = next((each for each in VERDICTS if each in earned.values()), "no evidence")
    missed = [*elsewhere, *lost]
    return Judged(
        id=name,
        **vars(statement),
        verdict=verdict,
        partial=bool(missed),
        claims=[claim.id for claim in rerun],
        deciding=[claim_id for claim_id, each in earned.items() if each == verdict],
        not_rerun=[{"id": c.id, "chapter": c.chapter, "text": c.text} for c in missed],
    )
