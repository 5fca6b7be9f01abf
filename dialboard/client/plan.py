"""`dialboard plan`: ask for an item's dials, or work them out from the saved table if the server can't be reached."""

import json
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from postmortems.parsing import address, values

from .local_files import local_file, replace_file
from .offline_plan import AskedItem, EarlierAnswer, SavedTable, offline_plan
from .options import option
from .server import DialboardServer, ServerError, UnreachableError

ModelT = TypeVar("ModelT", bound=BaseModel)


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    paths = options.path + (_changed_since(options.diff) if options.diff is not None else [])
    item = AskedItem(options.zone, options.surface, paths, options.change_type or "")
    try:
        plan = _plan(DialboardServer(options.url), options, item)
    except ServerError as error:
        sys.exit(str(error))
    print(json.dumps(plan, indent=2, ensure_ascii=False))


def _plan(server: DialboardServer, options: Namespace, item: AskedItem) -> dict[str, Any]:
    server.require_token("plan")
    table_file = local_file("table", server.url)
    plan_file = local_file("plan", f"{server.url} {options.repo} {options.item}")
    earlier = _saved(plan_file, EarlierAnswer)
    try:
        plan = _ask(server, options, item) | {"offline": False}
    except UnreachableError as error:
        saved = _saved(table_file, SavedTable)
        plan = offline_plan(item, saved if saved and saved.is_usable else None, earlier)
        print(f"{error} {plan['notes'][0]}", file=sys.stderr)
    else:
        _save_table(server, table_file, plan.get("version"))

    change_type = item.change_type or (earlier.change_type if earlier else "")
    with suppress(OSError):  # The item needs its plan more than the next call needs this record of it.
        replace_file(plan_file, json.dumps(plan | {"change_type": change_type}).encode())
    return plan


def _save_table(server: DialboardServer, table_file: Path, version: int | None) -> None:
    """Save the table. If that fails, drop a copy of another version, which may give less review than the lead wants."""
    try:
        replace_file(table_file, json.dumps(server.get("plans/table")).encode())
    except (ServerError, OSError) as error:
        print(f"The table could not be saved for use offline: {error}", file=sys.stderr)
        saved = _saved(table_file, SavedTable)
        if saved and saved.version != version:
            with suppress(OSError):
                table_file.unlink()


def _ask(server: DialboardServer, options: Namespace, item: AskedItem) -> dict[str, Any]:
    request = {"repo": options.repo, "item": options.item, "zone": item.zone, "surfaces": item.surfaces}
    if item.paths:
        request["paths"] = item.paths
    if item.change_type:
        request["change_type"] = item.change_type
    _, plan = server.post("plans", json.dumps(request).encode())
    if "dials" not in plan:
        raise UnreachableError("What answered at --url is not Dialboard.")
    return plan


def _saved(path: Path, shape: type[ModelT]) -> ModelT | None:
    """Return a saved answer, or None if there is none that can be read."""
    try:
        return shape.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def _changed_since(base: str) -> list[str]:
    """Return every path that differs from where this branch left `base`, committed or not, under both its names."""
    start = _git("merge-base", "--end-of-options", base, "HEAD").strip()
    changed = _git("diff", "--name-only", "--no-renames", "--no-relative", "-z", start, "--")
    untracked = _git("ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/")
    return sorted({path for path in f"{changed}\0{untracked}".split("\0") if path})


def _git(*arguments: str) -> str:
    """Return what git prints. A failure ends the command, since a plan without the paths could miss a floor."""
    done = subprocess.run(["git", *arguments], capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        sys.exit(f"--diff: {done.stderr.strip() or 'the base and this branch have no commit in common'}")
    return done.stdout


def _parser() -> ArgumentParser:
    description = (
        "Print an item's plan as JSON, with the token in DIALBOARD_TOKEN. "
        "If Dialboard can't be reached, the plan comes from the table that was saved the last time."
    )
    parser = ArgumentParser("dialboard plan", description=description, allow_abbrev=False)
    parser.add_argument("--url", required=True, help="the address of Dialboard")
    parser.add_argument("--repo", required=True, metavar="R", type=option(address.repository, "expected {}"))
    parser.add_argument("--item", required=True, metavar="I", type=option(address.item, "expected {}"))
    parser.add_argument("--zone", required=True, metavar="N", type=option(values.zone, "expected {}"), choices=range(4))
    parser.add_argument("--surface", action="append", default=[], metavar="S", help="one that the item touches")
    parser.add_argument("--path", action="append", default=[], metavar="P", help="one that the item changes")
    parser.add_argument("--diff", metavar="BASE", help="also the paths that git says have changed since BASE")
    parser.add_argument("--change-type", metavar="T", type=option(values.change_type, "expected {}"))
    return parser
