"""What a lead and a team do around a cut, in a line each."""

from dialboard.profiles import trials
from dialboard.profiles.board import Board
from dialboard.profiles.ledger import ledger_entries, outcome_of
from dialboard.profiles.planning import picked_for_audit
from dialboard.rules.cuts import read_cut
from dialboard.tallies.scope import Scope
from tests.profiles.acts import REPO, ask, run

USUAL = {"codex": 50_000, "claude": 30_000, "gemini": 80_000}
WITHOUT_GEMINI = {"codex": 50_000, "claude": 30_000}
NO_GEMINI = "post_pr_lane.gemini:off"


def reviewed(count, tokens=USUAL, passes=1, found=None, **keys):
    return run(count, **reviews_keys(tokens, passes, found) | keys)


def reviews_keys(tokens, passes=1, found=None):
    """The keys of a zone 0 run whose lanes spend these tokens in each pass. `found` is by lane, for the first pass."""
    reviews = []
    for number in range(1, passes + 1):
        for lane, spent in tokens.items():
            ids = (found or {}).get(lane, []) if number == 1 else []
            if number < passes and lane == "codex":
                ids = [*ids, f"F{number}"]
            review = {"loop": "post_pr", "pass": number, "lane": lane, "found": ids}
            reviews.append(review | spent if isinstance(spent, dict) else review | {"tokens": spent})
    usual = {"zone": 0, "surfaces": ["api"], "reviews": reviews, "passes": {"post_pr": f"{passes}/3"}}
    unsaid = dict.fromkeys(("findings", "lanes", "verifiers", "qa_findings"))
    return usual | unsaid


def audited(count, first_item=1, **keys):
    """Ask for plans that are picked as audits, and post a run at the old setting for each."""
    items = [item for item in range(first_item, first_item + 500) if picked_for_audit(REPO, str(item))]
    for item in items[:count]:
        last = reviewed(1, plan=ask(item, zone=0).public_id, **keys)
    return last


def unaudited_plan(**keys):
    item = next(item for item in range(9000, 9100) if not picked_for_audit(REPO, str(item)))
    return ask(item, **keys).plan


def terms(days=30):
    return trials.TrialTerms(days, "ada", "to save")


def start(*cuts, days=30):
    return trials.start_trial([read_cut(cut) for cut in cuts], Scope(), terms(days))


def outcome(place=0):
    board = Board()
    entries = ledger_entries(board)
    return outcome_of(board, entries[place], entries)


def exceptions():
    board = Board()
    return sorted((found.profile, found.dial, found.value) for found in board.table.in_force(board.now))
