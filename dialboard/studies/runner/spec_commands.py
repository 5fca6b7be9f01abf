"""A command in a spec, to the arguments that run it from any folder."""

import os
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path, PurePath

from dialboard.studies.scoring.keys import quote

from .repository import Repository
from .spec_values import Value

MAX_ARGUMENTS = 1000
_AS_A_LIST = "Write it as a list of arguments, such as [ruff, check, .]"
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".ps1")


@dataclass(frozen=True)
class Command:
    written: tuple[str, ...]
    resolved: tuple[str, ...]


def find_program(name: str) -> str | None:
    """Return the full path of a program on PATH, or of one that was installed together with Dialboard."""
    found = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    if found is None:
        return None
    # Links are kept, since a virtual environment's Python is one.
    return str(Path(found).absolute())


def read_command(value: Value, folder: Path, copied: Repository | None) -> Command:
    """Return a command whose program, and whose files beside the spec, have their full paths.

    A lane runs in a copy of the `copied` repository, so a bare path that the repository has too is left as it is.
    """
    if value.is_text:
        raise value.mistake(f"a command is never run by a shell. {_AS_A_LIST}")
    items = value.items("an argument", MAX_ARGUMENTS)
    if not items:
        raise value.mistake(f"command is empty. {_AS_A_LIST}")
    resolved = [_program(items[0], folder)]
    for item in items[1:]:
        resolved.append(_argument(item.argument(), folder, copied))
    if len(items) > 1:
        _refuse_missing_script(items[1], folder, copied)
    return Command(tuple(item.argument() for item in items), tuple(resolved))


def beside(folder: Path, written: str) -> Path:
    """Return the path that the spec in this folder means."""
    if written.startswith("~/"):
        return Path.home() / written[2:]
    return folder / written


def is_file(path: Path) -> bool:
    """Say whether there is such a file. Unlike `Path.is_file`, this takes text that is too long to be a name."""
    return os.path.isfile(path)  # noqa: PTH113


def _program(value: Value, folder: Path) -> str:
    name = value.text()
    is_path = PurePath(name).name != name
    file = beside(folder, name)
    found = shutil.which(str(file)) if is_path else find_program(name)
    if found:
        return found
    if is_file(file) and is_path:
        raise value.mistake(f"{quote(name)} can't be run. Make it executable, or put its interpreter before it")
    if is_file(file):
        raise value.mistake(f"{quote(name)} is not on PATH. For the file beside the spec, write {quote('./' + name)}")
    if " " in name:
        raise value.mistake(f"there is no program {quote(name)}. {_AS_A_LIST}")
    if is_path:
        raise value.mistake(f"there is no program {quote(name)}. Paths are relative to the spec")
    raise value.mistake(f"there is no program {quote(name)} on PATH")


def _argument(text: str, folder: Path, copied: Repository | None) -> str:
    file = beside(folder, text)
    if not is_file(file) or PurePath(text).is_absolute():
        return text
    if copied and not text.startswith(("./", "../")) and copied.has_file_at_head(text):
        return text
    return str(file)


def _refuse_missing_script(value: Value, folder: Path, copied: Repository | None) -> None:
    """Refuse a slip such as [python, reveiw.py], which would fail every review."""
    text = value.argument()
    if not text.endswith(_SCRIPT_SUFFIXES) or text.startswith("-") or " " in text or is_file(beside(folder, text)):
        return
    if not (copied and copied.has_file_at_head(PurePath(text).as_posix())):
        raise value.mistake(f"there is no file {quote(text)}. Paths are relative to the spec")
