"""How four bots lay out a review on a stand-in's pull request. The markers are theirs, and the findings are made up."""

from dataclasses import dataclass

RABBIT, CURSOR, CODEX = "coderabbitai[bot]", "cursor[bot]", "chatgpt-codex-connector[bot]"
COPILOT, COPILOT_INLINE = "copilot-pull-request-reviewer[bot]", "Copilot"


@dataclass(frozen=True)
class Finding:
    title: str
    text: str
    path: str = "src/cart.py"
    line: int = 10
    grave: bool = True


def _rabbit_mark(kind):
    return f"<!-- This is an auto-generated comment: {kind} by coderabbit.ai -->\n"


def rabbit_comment(finding):
    level = "🟠 Major" if finding.grave else "🟡 Minor"
    return (
        f"_⚠️ Potential issue_ | _{level}_\n\n**{finding.title}.**\n\n{finding.text}\n\n"
        "<details>\n<summary>🤖 Prompt for AI Agents</summary>\n\n"
        f"```\nIn {finding.path} around line {finding.line}, verify this and fix it.\n```\n\n</details>\n\n"
        "<!-- This is an auto-generated comment by CodeRabbit -->"
    )


def rabbit_review(posted, nitpicks=()):
    body = f"**Actionable comments posted: {posted}**\n\n"
    if nitpicks:
        body += f"<details>\n<summary>🧹 Nitpick comments ({len(nitpicks)})</summary><blockquote>\n\n"
        for nit in nitpicks:
            body += f"<details>\n<summary>{nit.path} (1)</summary><blockquote>\n\n"
            body += f"`{nit.line}-{nit.line + 1}`: **{nit.title}.**\n\n{nit.text}\n\n</blockquote></details>\n"
        body += "\n</blockquote></details>\n\n"
    return body + "<!-- This is an auto-generated comment by CodeRabbit for review status -->"


def coderabbit(pull, findings, nitpicks=()):
    """It keeps one summary comment for a pull request, and overwrites it."""
    summary = _rabbit_mark("summarize")
    if not findings:
        summary += "No actionable comments were generated in the recent review. 🎉\n\n"
    summary += "<!-- walkthrough_start -->\n\n## Walkthrough\n\nThe change reworks a part of the shop.\n"
    earlier = [
        comment
        for comment in pull.github.comments
        if f"/pull/{pull.number}#" in comment["html_url"] and _rabbit_mark("summarize") in comment["body"]
    ]
    if earlier:
        pull.github.edit(earlier[0], summary)
    else:
        pull.say(RABBIT, summary)
    if not findings and not nitpicks:
        return []
    review = pull.review(RABBIT, rabbit_review(len(findings), nitpicks))
    return [pull.inline(RABBIT, rabbit_comment(each), each.path, each.line, review) for each in findings]


def bugbot(pull, findings):
    outcome = f"Cursor Bugbot has reviewed your changes and found {len(findings)} potential issues."
    if not findings:
        outcome = "✅ Bugbot reviewed your changes and found no new issues!"
    review = pull.review(CURSOR, f"<!-- BUGBOT_REVIEW -->\n{outcome}")
    comments = []
    for each in findings:
        body = (
            f"### {each.title}\n\n**{'High' if each.grave else 'Low'} Severity**\n\n"
            f"<!-- DESCRIPTION START -->\n{each.text}\n<!-- DESCRIPTION END -->\n\n"
            f"<!-- BUGBOT_BUG_ID: {review['id']}-{len(comments)} -->\n\n"
            f"<!-- LOCATIONS START\n{each.path}#L{each.line}-L{each.line}\nLOCATIONS END -->"
        )
        comments.append(pull.inline(CURSOR, body, each.path, each.line, review))
    return comments


def codex(pull, findings):
    if not findings:
        pull.say(CODEX, "Codex Review: Didn't find any major issues. Nice work!")
        return []
    review = pull.review(CODEX, f"### 💡 Codex Review\n\n**Reviewed commit:** `{pull.sha[:10]}`")
    comments = []
    for each in findings:
        level = "P1" if each.grave else "P2"
        badge = f"![{level} Badge](https://img.shields.io/badge/{level}-orange?style=flat)"
        body = f"**<sub><sub>{badge}</sub></sub>  {each.title}**\n\n{each.text}\n\nUseful? React with 👍 / 👎."
        comments.append(pull.inline(CODEX, body, each.path, each.line, review))
    return comments


def copilot(pull, findings):
    generated = f"{len(findings) or 'no'} comments"
    outcome = f"Copilot reviewed 3 out of 3 changed files in this pull request and generated {generated}."
    review = pull.review(COPILOT, f"## Pull request overview\n\nThis reworks a part of the shop.\n\n{outcome}")
    return [pull.inline(COPILOT_INLINE, each.text, each.path, each.line, review) for each in findings]


REVIEWERS = {"coderabbit": coderabbit, "bugbot": bugbot, "codex": codex, "copilot": copilot}


def refuse(pull, lane):
    match lane:
        case "coderabbit":
            pull.say(RABBIT, _rabbit_mark("summarize") + _rabbit_mark("rate limited") + "> ## Rate limit exceeded")
        case "bugbot":
            pull.say(CURSOR, "<h3>Bugbot couldn't run - usage limit reached</h3>")
        case "codex":
            pull.say(CODEX, "You have reached your Codex usage limits for code reviews.")
        case "copilot":
            pull.review(COPILOT, "Copilot encountered an error and was unable to review this pull request.")
