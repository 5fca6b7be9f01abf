"""How the cost of a study grows with its rows and its lanes. All the data is synthetic.

    python benchmarks/studies.py [--rows 25000 50000 100000] [--lanes 12 40 200]

Each measurement has a process of its own. Times are CPU seconds, and memory is that process's peak, Django included.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

LANES = 5
REPEATS = 2
SET_DEFECTS = 2_000


def lines(rows: int) -> Iterator[dict[str, object]]:
    random = Random(1)
    yield {"type": "study", "name": "synthetic", "scorer": "synthetic/v1"}
    for case in range(rows // (LANES * REPEATS)):
        defect_ids = [f"g{number}" for number in range(random.randint(0, 4))]
        defects = [{"id": id_, "severity": random.choice(["low", "medium", "high"])} for id_ in defect_ids]
        yield {"type": "case", "id": f"case-{case}", "group": f"group-{case % 8}", "defects": defects}
        for lane in range(LANES):
            for repeat in range(1, REPEATS + 1):
                place = {"type": "review", "case": f"case-{case}", "lane": f"lane-{lane}", "repeat": repeat}
                yield place | answer(random, defect_ids)


def answer(random: Random, defect_ids: list[str]) -> dict[str, object]:
    """Return what a review says: about half of the defects, and up to two false findings."""
    matches = [[id_] for id_ in defect_ids if random.random() < 0.5]
    for _ in range(random.randint(0, 2)):
        matches.append([])
    return {
        "verdict": "block" if matches else "pass",
        "tokens": random.randint(10_000, 90_000),
        "seconds": random.randint(20, 200),
        "findings": [{"matches": ids, "gating": random.random() < 0.8} for ids in matches],
    }


def measured(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{time.process_time() - start:.2f} s, {peak:.0f} MB"


def of_a_file(action: str, path: str) -> str:
    import django

    django.setup()
    from dialboard.management.base import set_up_database
    from dialboard.studies.scoring.reading import read_study
    from dialboard.studies.scoring.scores import score
    from dialboard.studies.scoring.study import Severity
    from dialboard.studies.storing import add_study

    set_up_database()
    body = Path(path).read_bytes()
    actions = {
        "read": lambda: read_study(body),
        "score": lambda: score(read_study(body)),
        "store": lambda: add_study(body, Severity.LOW, "benchmark"),
    }
    return measured(actions[action])


def of_the_search(lanes: int) -> str:
    """Time the search for the best sets. Weak lanes make the longest one, since each one more still adds something."""
    from dialboard.studies.scoring.lane_sets import best_sets
    from dialboard.studies.scoring.spending import LaneSpending

    random = Random(1)
    names = [f"lane-{number:03}" for number in range(lanes)]
    shares = {}
    for name in names:
        shares[name] = {defect: 1.0 for defect in range(SET_DEFECTS) if random.random() < 0.02}
    spending = {name: LaneSpending(random.randint(10_000, 90_000), None, False) for name in names}
    results = []
    cost = measured(lambda: results.append(best_sets(shares, spending)))
    return f"{results[0].tried:,} | {cost}"


def alone(*arguments: object) -> str:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"DIALBOARD_HOME": home, "DJANGO_SETTINGS_MODULE": "dialboard.settings"}
        command = [sys.executable, __file__, "--one", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[25_000, 50_000, 100_000])
    parser.add_argument("--lanes", type=int, nargs="*", default=[12, 40, 200])
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        action, subject = args.one
        print(of_the_search(int(subject)) if action == "sets" else of_a_file(action, subject))
        return
    print("| Review rows | File | Read | Read and score | Read, score and store |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.jsonl")
        for rows in args.rows:
            with path.open("w") as out:
                out.writelines(json.dumps(line) + "\n" for line in lines(rows))
            cells = " | ".join(alone(action, path) for action in ("read", "score", "store"))
            print(f"| {rows:,} | {path.stat().st_size / 2**20:.0f} MB | {cells} |", flush=True)
    print("\n| Lanes | Sets kept for comparison | Search |\n|---|---|---|")
    for lanes in args.lanes:
        print(f"| {lanes} | {alone('sets', lanes)} |", flush=True)


if __name__ == "__main__":
    main()
