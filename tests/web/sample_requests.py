"""The least that each route takes."""

import json

PLAN = {"repo": "acme/shop", "item": "7", "zone": 2, "surfaces": []}
CHANGE = {"version": 1, "profile": "zone-2", "dial": "qa_pass", "to": "full", "reason": "An escape."}
ESCAPE = {"repo": "acme/shop", "pr": 1, "title": "A lost cart"}


def case(id_="c", defects=1, **keys):
    return {"type": "case", "id": id_, "defects": [{"id": n} for n in range(defects)], **keys}


def review(lane="codex", of="c", **keys):
    return {"type": "review", "case": of, "lane": lane, **keys}


def study(*rows, **keys):
    heading = {"type": "study", "name": "Seeded", "scorer": "judge", **keys}
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in (heading, *rows)).encode()
