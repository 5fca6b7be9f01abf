"""Synthetic documents for `speed.py`, from a generator that is not part of the project."""

import json
import random
import runpy
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

REPOSITORIES = 200


class Corpora:
    """The generator's runs are dicts, in one repository and over 12 weeks."""

    def __init__(self, generator: Path) -> None:
        self._generator = runpy.run_path(str(generator))
        self._numbers = count(10_000_000)
        self._samples = [run for run in self.runs(1000, seed=2) if run["verdict"]]

    def runs(self, size: int, seed: int = 1) -> Iterator[dict]:
        return self._generator["make_runs"](size, seed)

    def write(self, folder: Path, size: int) -> None:
        """Write two or three documents for each run."""
        self._generator["write"](folder, size, 1)

    def write_history(self, folder: Path, size: int, days: int) -> int:
        """Write a wrap-up for each run, spread over many repositories and the days up to now. Return their bytes."""
        folder.mkdir()
        chance = random.Random(1)
        now = datetime.now(UTC)
        written = 0
        for run in self.runs(size):
            run["at"] = now - timedelta(days=days * chance.random())
            text = self._document(run, "wrapup").replace("acme/shop", f"acme/repo-{chance.randrange(REPOSITORIES)}")
            written += (folder / f"{run['pr']}.md").write_bytes(text.encode())
        return written

    def new_run(self) -> dict:
        """Return a run that no corpus has."""
        number = next(self._numbers)
        return self._samples[number % len(self._samples)] | {"pr": number}

    def postmortem(self, run: dict) -> str:
        return self._document(run, "postmortem")

    def new_postmortem(self) -> str:
        return self.postmortem(self.new_run())

    def postmortem_of_today(self) -> str:
        return self.postmortem(self.new_run() | {"at": datetime.now(UTC)})

    def new_plan_request(self) -> str:
        return json.dumps({"repo": "acme/shop", "item": str(next(self._numbers)), "zone": 1, "surfaces": ["api"]})

    def _document(self, run: dict, kind: str) -> str:
        return dict(self._generator["documents"](run))[f"{run['pr']}-{kind}.md"]
