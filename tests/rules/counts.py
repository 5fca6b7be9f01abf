"""Short ways to write a run and read its counts."""

import json

from dialboard.figures import count_run
from dialboard.rules.attribution import Attribution
from tests.support import block, run_of


def under(counts, prefix):
    return {
        str(name).removeprefix(f"{prefix}/"): value
        for name, value in counts.items()
        if str(name).startswith(f"{prefix}/")
    }


def counted(prefix, attribution=None, **keys):
    """The measures under a prefix, for the usual run with these keys changed."""
    keys = json.loads(json.dumps(keys))  # A value used twice would be written as a YAML alias.
    return under(count_run(run_of(block(**keys)), attribution or Attribution()), prefix)


def plan(passes, lanes="dual", **stages):
    """Keys for a run whose only loop is plan review, with counts by stage."""
    return {"lanes": lanes, "passes": {"plan": passes, "post_pr": "0/1"}, "findings": {"plan": stages}}


def listed(passes, *reviews, lanes="dual"):
    """The same, with the reviews one by one."""
    return plan(passes, lanes) | {"findings": None, "reviews": list(reviews)}


def review(number, lane, found=None, **keys):
    return {"loop": "plan", "pass": number, "lane": lane} | ({} if found is None else {"found": found}) | keys


def failed(number, lane):
    return review(number, lane, status="failed")
