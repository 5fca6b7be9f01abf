"""Invented comments of four review bots, in the layouts that those bots use. They say nothing of the real products."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from postmortems.bots.comments import Comment, CommentKind

from .runs import SyntheticRun


class InventedDefect(NamedTuple):
    title: str
    path: str
    cause: str
    effects: tuple[str, str]
    """Two wordings of what follows from it."""


_DEFECTS = (
    InventedDefect(
        "Stock can go below zero",
        "warehouse/stock.py",
        "`take_items` checks the quantity before it locks the row",
        ("so two orders can both take the last item", "and concurrent orders oversell the last item"),
    ),
    InventedDefect(
        "Parcel weight mixes units",
        "warehouse/parcels.py",
        "`parcel_weight` adds grams to kilograms",
        ("so the carrier is quoted a wrong weight", "which inflates the weight sent to the carrier"),
    ),
    InventedDefect(
        "Label is printed twice",
        "warehouse/labels.py",
        "the print job is queued again after a printer timeout",
        ("so one box gets two tracking numbers", "and a second tracking number is bought"),
    ),
    InventedDefect(
        "Return skips the inspection",
        "warehouse/returns.py",
        "`restock` ignores the `damaged` flag of a return",
        ("so damaged goods are sold again", "which puts damaged goods back on sale"),
    ),
    InventedDefect(
        "Pick list loses its order",
        "warehouse/picking.py",
        "the shelves are collected in a set after sorting",
        ("so pickers walk the aisles at random", "and the sorted route through the aisles is lost"),
    ),
    InventedDefect(
        "Supplier token is logged",
        "warehouse/suppliers.py",
        "the whole request, with its `Authorization` header, is logged on failure",
        ("so the token ends up in the logs", "which leaks the supplier token to the logs"),
    ),
)


@dataclass(frozen=True)
class SyntheticBot:
    """`inline` lays out a finding from its title and text. A bot that `repeats` reports what others have found."""

    lane: str
    login: str
    catch_chance: float
    refusal_chance: float
    inline: Callable[[str, str], str]
    clean: str
    refusal: str
    repeats: bool = False
    addressed: str = ""


BOTS = (
    SyntheticBot(
        lane="coderabbit",
        login="coderabbitai[bot]",
        catch_chance=0.45,
        refusal_chance=0.08,
        inline=lambda title, text: f"_⚠️ Potential issue_ | _🟠 Major_\n\n**{title}**\n\n{text}",
        clean="No actionable comments were generated in the recent review.",
        refusal="<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->",
        addressed="\n\n✅ Addressed in commit 5d41402",
    ),
    SyntheticBot(
        lane="bugbot",
        login="cursor[bot]",
        catch_chance=0.35,
        refusal_chance=0.03,
        inline=lambda title, text: f"### {title}\n\n**High Severity**\n\n<!-- DESCRIPTION START -->\n{text}",
        clean="Bugbot reviewed your changes and found no new issues!",
        refusal="Bugbot couldn't run - usage limit reached",
    ),
    SyntheticBot(
        lane="greptile",
        login="greptile-apps[bot]",
        catch_chance=0.35,
        refusal_chance=0.03,
        inline=lambda title, text: f'<img alt="P1" src="badge.svg"> **{title}**\n\n{text}',
        clean="4 files reviewed, no comments",
        refusal="<!-- greptile-status -->\nToo many files changed for review.",
    ),
    SyntheticBot(
        lane="sourcery",
        login="sourcery-ai[bot]",
        catch_chance=0.35,
        refusal_chance=0.005,
        inline=lambda title, text: f"**issue (bug_risk):** {title}\n\n{text}",
        clean="I've reviewed your changes and they look great!",
        refusal="You have reached your weekly rate limit.",
        repeats=True,
    ),
)
_CHANCE_NOT_TO_REPEAT = 0.03


def comments_on(run: SyntheticRun) -> list[Comment]:
    """Returns what the bots left on a run's pull request."""
    random = Random(f"bots {run.pr}")
    defects = random.sample(_DEFECTS, random.choice((0, 1, 2, 3)))
    caught: set[InventedDefect] = set()
    comments: list[Comment] = []
    for bot in BOTS:
        if random.random() < bot.refusal_chance:
            comments.append(_comment(run, len(comments), bot, bot.refusal))
            continue
        found = [defect for defect in defects if random.random() < _chance(bot, defect in caught)]
        caught.update(found)
        for defect in found:
            comments.append(_comment(run, len(comments), bot, _worded(random, bot, defect), defect.path))
        if not found:
            comments.append(_comment(run, len(comments), bot, bot.clean))
    return comments


def _chance(bot: SyntheticBot, is_caught_already: bool) -> float:
    if bot.repeats and not is_caught_already:
        return _CHANCE_NOT_TO_REPEAT
    return bot.catch_chance


def _worded(random: Random, bot: SyntheticBot, defect: InventedDefect) -> str:
    body = bot.inline(defect.title, f"Here {defect.cause}, {random.choice(defect.effects)}.")
    if random.random() < 0.6:
        return body + bot.addressed
    return body


def _comment(run: SyntheticRun, place: int, bot: SyntheticBot, body: str, path: str | None = None) -> Comment:
    """Returns a comment on a line of this file or, with no file, the body of a review."""
    number = run.pr * 100 + place
    return Comment(
        kind=CommentKind.INLINE if path else CommentKind.REVIEW,
        id=number,
        login=bot.login,
        is_bot=True,
        body=body,
        url=f"{pull_url(run.repo, run.pr)}#comment-{number}",
        created_at=run.finished_at,
        commit=f"{run.pr:040x}",
        path=path,
        last_line=20 + run.pr % 90 if path else None,
    )


def pull_url(repo: str, pr: int) -> str:
    return f"https://example.com/{repo}/pull/{pr}"
