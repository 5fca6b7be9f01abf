"""The review bots whose marks are known. To add one, define it here and list it in `KNOWN_BOTS`."""

from postmortems.parsing.bot_reviews import FindingMark

from .definition import Bot, Listing

_LINES = r"(?P<first>\d{1,9})(?:-[LR]?(?P<last>\d{1,9}))?"
_PATH_AND_LINES = rf"(?P<path>[^`*<>:]{{1,500}}+):{_LINES}"
_PLACE_ALONE = rf"^(?:`|\*\*|<code>){_PATH_AND_LINES}(?:`|\*\*|</code>)$"
_BLOB_COMMIT = r"/blob/(?P<commit>[0-9a-f]{40})/"
_NEW_SENTENCE = r"(?:^\W*+|[.!?] \W{0,9})"
_PICTURE = r"<picture>(?:<[si][^<>]*+>)*+</picture>"


def _heading(words: str) -> str:
    """Return the pattern of a line that holds only these words and perhaps a count, besides tags and symbols."""
    decoration = r"(?:<[^<>]*+>|&nbsp;|[^\w<`]|ℹ)*+"
    return rf"^{decoration}(?:{words})(?::? \(?(?P<count>\d{{1,6}})\)?)?{decoration}$"


def _badge(words: str) -> str:
    """Return the pattern of an image that opens a line, and has one of these severities as its text."""
    return rf'^(?:<a [^<>]*+>)?<img [^<>]{{0,300}}?alt="(?P<severity>{words})"[^<>]*+>'


def _coderabbit_listing(words: str, severity: str | None = None) -> Listing:
    return Listing(
        heading=_heading(words),
        entry=rf"^(?:Line range hint )?`(?:(?P<path>[^`:]++):)?{_LINES}`(?::|$| (?=[_*]))",
        file_heading=r"^(?P<path>[^<>:]{1,500}?)(?: \(\d+\)|: \d+|-\d+-\d+ \(\d+\))$",
        severity=severity,
    )


def _coderabbit_notice(kind: str) -> str:
    return rf"^This is an auto-generated comment: {kind} by coderabbit\.ai"


CODERABBIT = Bot(
    lane="coderabbit",
    logins=("coderabbitai[bot]",),
    label=(
        r"^_[^_]++_(?:(?: \| _[^_]++_)++|$)|^_[🔴🟠🟡🔵] [a-z]++_"
        r"|^\*\*(?:<picture>.{0,900}?</picture>)?[^\w*]*+(?:Critical|Major|Minor|Trivial)\*\*(?: · \*\*[^*]++\*\*)*+"
    ),
    must_fix=("Critical", "Major"),
    lesser=("Minor", "Trivial", "Nitpick"),
    marks={FindingMark.ADDRESSED: r"^✅ Addressed in commit.*"},
    boilerplate=r"^Also applies to: .*",
    listings=(
        _coderabbit_listing("Outside diff range comments|Comments failed to post"),
        _coderabbit_listing("Nitpick comments", "Nitpick"),
        _coderabbit_listing("Critical comments", "Critical"),
        _coderabbit_listing("Major comments", "Major"),
        _coderabbit_listing("Minor comments", "Minor"),
    ),
    skipped=_heading("Duplicate comments|Additional comments(?: not posted)?"),
    clean=_NEW_SENTENCE + r"(?:No actionable comments were generated|Actionable comments posted: 0\b)",
    refusals={
        "rate limited": _coderabbit_notice("rate limited"),
        "skipped": _coderabbit_notice("skip review"),
        "paused": _coderabbit_notice("review paused"),
        "error": _coderabbit_notice("failure"),
    },
    chat=r"^This is an auto-generated reply by CodeRabbit",
    commit=r"between [0-9a-f]{7,40} and (?P<commit>[0-9a-f]{7,40})",
)

_COPILOT_SAYS = rf"(?:{_NEW_SENTENCE}(?:I |We |The reviewer |Reviewed [^.]{{0,100}})?|\bCopilot\b[^.]{{0,100}})"

COPILOT = Bot(
    lane="copilot",
    logins=("copilot-pull-request-reviewer[bot]",),
    diff_logins=("Copilot",),
    label=rf"^\[nitpick\]|^{_PICTURE}",
    must_fix=("High",),
    lesser=("Medium", "Low", "nitpick"),
    listings=(
        Listing(
            heading=_heading("Suppressed comments|Comments suppressed due to low confidence|Previously missed"),
            entry=rf"^\*\*{_PATH_AND_LINES}\*\*|^(?=<picture>)",
            place=_PLACE_ALONE,
        ),
    ),
    boilerplate=r"^- \*\*(?:Files reviewed|Comments generated|Review effort)\b.*|^[*-] ",
    clean=_COPILOT_SAYS + rf"generated no (?:new )?comments|{_NEW_SENTENCE}Findings: None",
    refusals={
        "error": _COPILOT_SAYS + "encountered an error",
        "too large": _COPILOT_SAYS + "wasn't able to review",
        "rate limited": _COPILOT_SAYS + "was unable to review",
    },
)

BUGBOT = Bot(
    lane="bugbot",
    logins=("cursor[bot]",),
    signature=r"^\W*+(?:Cursor )?Bugbot|Bugbot (?:has )?reviewed|^(?:DESCRIPTION|LOCATIONS) START|^### Bug: ",
    label=r"^\*\*\w++ Severity\*\*|\*\*\w++ Severity\*\*$",
    must_fix=("Critical", "High"),
    lesser=("Medium", "Low"),
    boilerplate=r"^<(?:sup|div|p><a)\b.*",
    clean=r"Bugbot reviewed your changes and found no (?:new issues|bugs)",
    refusals={
        "rate limited": r"Bugbot couldn't run\W{1,5}usage limit reached",
        "too large": r"too large for Bugbot to review",
    },
)

GREPTILE = Bot(
    lane="greptile",
    logins=("greptile-apps[bot]",),
    label=_badge(r"P\d") + r"|^(?:\*\*)?(?:logic|syntax|style):(?:\*\*)?",
    must_fix=("P0", "P1", "logic", "syntax"),
    lesser=("P2", "P3", "style"),
    boilerplate=r"^\*\*(?:Context|Rule) Used:.*|^<sub>.*",
    listings=(
        Listing(
            heading=_heading("Comments Outside Diff"),
            entry=rf"^(?:\d++\.|[*-]) `(?P<path>[^`]++)`(?:, lines? {_LINES}(?: \(\[link\][^ ]*+)?|$)",
        ),
    ),
    clean=r"\d files? reviewed, no comments",
    refusals={
        "too large": _NEW_SENTENCE + "Too many files changed for review",
        "nothing to review": _NEW_SENTENCE + "No reviewable files",
        "rate limited": r"credit limit for trial accounts",
    },
    commit=_BLOB_COMMIT,
)

CODEX = Bot(
    lane="codex",
    logins=("chatgpt-codex-connector[bot]",),
    label=r"^[*# ]*+(?:<sub>)*+!\[P\d Badge\](?:\([^()]*+\))?(?:</sub>)*+",
    must_fix=("P0", "P1"),
    lesser=("P2", "P3"),
    boilerplate=r"Useful\? React with.*",
    listings=(Listing(heading=None, entry=rf"^https?://\S{{1,300}}?/blob/\w++/(?P<path>[^\s#?]++)[^\s#]*+#L{_LINES}"),),
    clean=r"Codex Review\W{1,6}Didn't find any major issues",
    refusals={"rate limited": r"reached your Codex usage limits|Codex usage limits have been reached"},
    commit=r"(?:Reviewed commit:\W{1,5}|/blob/)(?P<commit>[0-9a-f]{7,40})\b",
)

CLAUDE = Bot(
    lane="claude",
    logins=("claude[bot]",),
    label=(
        r"^[*# ]*+[🔴🟡🟣]"
        r"(?:[* ]*+(?:Important|Nit|Pre-existing)(?: \(optional\))?(?=[*:]| [-–—]|$)[*:]*+(?: [-–—] )?)?"
    ),
    must_fix=("Important",),
    lesser=("Nit", "Pre-existing"),
    symbols={"🔴": "Important", "🟡": "Nit", "🟣": "Pre-existing"},
    listings=(
        Listing(
            heading=_heading(r"Additional findings(?: \(outside[^()]*+\))?"),
            entry=r"^(?:[*-]|\d++\.) |^(?=[*# ]*+[🔴🟡🟣])",
            place=rf"[`*]{_PATH_AND_LINES}[`*]++(?: ?[-–—:] )?",
        ),
    ),
    clean=_NEW_SENTENCE + r"(?:Code review found no issues|No issues found\. Checked for bugs)",
    refusals={"skipped": _NEW_SENTENCE + "(?:Claude )?Code review skipped"},
)

GEMINI = Bot(
    lane="gemini",
    logins=("gemini-code-assist[bot]",),
    label=r"^(?:!\[[\w-]++\](?:\([^()]*+\))? *+)++",
    must_fix=("critical", "high"),
    lesser=("medium", "low"),
    clean=r"\bno feedback to provide",
    refusals={
        "rate limited": r"reached your daily quota limit",
        "error": r"unable to generate a review",
        "discontinued": r"(?:^|(?:Gemini|consumer|edition|review|service).{0,80})has been sunset",
    },
)

_QODO_BADGE = _badge("Action required|Remediation recommended|Informational")

QODO = Bot(
    lane="qodo",
    logins=("qodo-code-review[bot]", "qodo-free-for-open-source-projects[bot]"),
    label=_QODO_BADGE,
    must_fix=("Action required",),
    lesser=("Remediation recommended", "Informational"),
    marks={
        FindingMark.ADDRESSED: r"(?:<code>)?✓ Resolved(?:</code>|$)",
        FindingMark.DISMISSED: r"(?:<code>)?✗ Dismissed(?:</code>|$)",
    },
    boilerplate=r"^\d++\\?\. |<code>[^\x00-\x7f][^<>]*+</code>|^<p><b>Resolving commit.*",
    text_fold=r"^Description$",
    listings=(
        Listing(
            heading=_heading("Code Review by Qodo") + "|" + _QODO_BADGE,
            entry=r"^\d++\\?\. ++(?=\S)",
            place=rf"^<code>(?:\[|↗ )(?P<path>[^\[\]]++)\[[LR]?{_LINES}\].*",
            repeats_inline=True,
        ),
        Listing(
            heading=_heading("Recommended focus areas for review|Security concerns"),
            entry=r"^(?:<a [^<>]*+>)?(?=<strong>\w)",
        ),
    ),
    skipped=_heading("Ticket compliance analysis|Context sources|Tip of the day"),
    clean=r"Great, no issues found!|^\W*+No major issues detected",
    refusals={"paused": r"Qodo reviews are paused"},
)

SOURCERY = Bot(
    lane="sourcery",
    logins=("sourcery-ai[bot]",),
    label=r"^\*\*[^\w*]*+(?:issue|security|suggestion|nitpick|question|praise)(?: \([\w -]++\))?:\*\*",
    must_fix=("issue", "security"),
    lesser=("suggestion", "nitpick", "question", "praise"),
    marks={FindingMark.ADDRESSED: r"^✅ Addressed in.*"},
    clean=r"they look great!",
    refusals={"rate limited": r"weekly rate limit", "too large": r"larger than the review limit"},
)

KNOWN_BOTS = (CODERABBIT, COPILOT, BUGBOT, GREPTILE, CODEX, CLAUDE, GEMINI, QODO, SOURCERY)
