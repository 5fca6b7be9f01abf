"""The matching of a run's findings, in the form that a merge takes."""

from collections.abc import Iterable, Mapping, Sequence

from postmortems.parsing.aliases import NameAliases
from postmortems.parsing.bot_loop import MatchedFindings, latest_account
from postmortems.parsing.record import Record

from .matching import Decision, match_findings


def matched_findings(
    records: Sequence[Record], name_aliases: Mapping[str, str], decisions: Iterable[Decision] = ()
) -> list[MatchedFindings]:
    """Return the findings of each defect that bots reported in these records, which are one run's, as written."""
    account = latest_account(records, NameAliases(name_aliases))
    if account is None:
        return []
    groups = match_findings(account.findings_by_lane, decisions)
    return [MatchedFindings(group.ids, group.match, group.confirmed_pairs) for group in groups]
