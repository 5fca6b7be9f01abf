"""A small team to plan cuts for."""

from tests.support import block

LANE_TOKENS = {"codex": 10_000, "claude": 30_000, "gemini": 20_000}


def reviewed(pr, *passes, **keys):
    """A run with no plan review or QA. Each pass gives every lane's ids, its count, or None if it failed."""
    reviews = []
    for number, by_lane in enumerate(passes, 1):
        for lane, found in by_lane.items():
            outcome = {"status": "failed"} if found is None else {"found": found}
            reviews.append({"loop": "post_pr", "pass": number, "lane": lane, "tokens": LANE_TOKENS[lane], **outcome})
    usual = {
        "zone": 1,
        "surfaces": ["api"],
        "lanes": list(passes[0]),
        "passes": {"plan": "0/1", "post_pr": f"{len(passes)}/3"},
        "findings": None,
        "reviews": reviews,
        "verifiers": {"frontend": "skipped", "qa_pass": "skipped"},
        "qa_findings": None,
    }
    return block(pr, **(usual | keys))


def lanes(codex=(), claude=(), gemini=()):
    given = {"codex": codex, "claude": claude, "gemini": gemini}
    return {lane: list(found) if isinstance(found, tuple) else found for lane, found in given.items()}


def twelve_runs(**keys):
    """Claude had two findings alone, and Gemini one. A run costs 60k tokens, of which Gemini takes a third."""
    titles = {"T1": {"title": "Tax is <b>rounded</b> twice", "severity": "high"}}
    return [
        reviewed(1, lanes(claude=["C1"]), **keys),
        reviewed(2, lanes(claude=["C2"], codex=["A"], gemini=["A"]), **keys),
        reviewed(3, lanes(gemini=["T1"]), defects=titles, **keys),
        *(reviewed(pr, lanes(), **keys) for pr in range(4, 13)),
    ]
