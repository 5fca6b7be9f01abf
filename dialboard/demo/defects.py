"""Invented titles for the synthetic team's findings."""

from random import Random

from .reviews import Row

_IN_A_PLAN = (
    "The plan has no way to roll back",
    "Two steps change the same record in either order",
    "Nothing says what happens to existing data",
    "The plan leaves out the mobile client",
    "No test is planned for the failure path",
    "The limit on the size of a request is not decided",
    "The new field has no default",
    "The rollout needs both services to start at once",
    "Nobody is told when the job fails",
)
_IN_CODE = (
    "A retry sends the request twice",
    "The last page of results is dropped",
    "An empty list crashes the summary",
    "The cache is not cleared after an edit",
    "Dates are compared in two time zones",
    "A failed write is reported as saved",
    "One query runs for every row",
    "Two requests at once lose an update",
    "The timeout is never applied",
    "A name with a quote breaks the search",
    "Totals are rounded twice",
    "The error log holds the address of a customer",
    "A closed connection is used again",
    "The old flag is still read on start",
)


def titled_defects(random: Random, reviews: list[Row]) -> dict[str, Row]:
    """Returns a title for each defect that the reviews found, by its id. No two of a run share one."""
    unused = {"plan": random.sample(_IN_A_PLAN, len(_IN_A_PLAN)), "code": random.sample(_IN_CODE, len(_IN_CODE))}
    defects = {}
    for review in reviews:
        titles = unused["plan" if review["loop"] == "plan" else "code"]
        for defect in review.get("found", ()):
            if defect not in defects:
                defects[defect] = {"title": titles.pop()}
    return defects
