"""Read a JSON Lines file a line at a time, decoding only the fields that are asked for."""

import codecs
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Generic, TypeVar

from msgspec import DecodeError, ValidationError
from msgspec.json import Decoder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")

MAX_FILE_MB = 2_000
MAX_LINE_MB = 32
_MB = 1_000_000
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class UnreadableFileError(Exception):
    """Its message is shown to the user, so it never quotes the file."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")


class JsonLines(Generic[T]):
    """The lines of a file that fit a decoder's type. Iterating raises UnreadableFileError.

    `damaged` counts those that were no JSON, and those that don't fit the type though they hold one of the `vital`
    words. A last line that is cut off is none of them: the agent is still writing.
    """

    def __init__(
        self, path: Path, decoder: Decoder[T], is_wanted: Callable[[bytes], bool] = bool, vital: Sequence[bytes] = ()
    ) -> None:
        self.path = path
        self.damaged = 0
        self._decode = decoder.decode
        self._is_wanted = is_wanted
        self._vital = vital

    def __iter__(self) -> Iterator[T]:
        try:
            if self.path.stat().st_size > MAX_FILE_MB * _MB:
                raise self._too_large()
            with self._open() as file:
                yield from self._decoded(file)
        except OSError as error:
            raise UnreadableFileError(self.path, error.strerror or "it can't be read") from None
        except (zstd.ZstdError, EOFError):
            raise UnreadableFileError(self.path, "its compression is damaged") from None

    def _open(self) -> IO[bytes]:
        if self.path.suffix == ".zst":
            return zstd.open(self.path)  # type: ignore[return-value]
        return self.path.open("rb", buffering=256 * 1024)

    def _decoded(self, file: IO[bytes]) -> Iterator[T]:
        size = 0
        has_json = False
        for line in iter(partial(file.readline, MAX_LINE_MB * _MB + 1), b""):
            size += len(line)
            if len(line) > MAX_LINE_MB * _MB:
                raise UnreadableFileError(self.path, f"it has a line of over {MAX_LINE_MB} MB")
            if size > MAX_FILE_MB * _MB:
                raise self._too_large()
            if not self._is_wanted(line):
                continue
            try:
                decoded: T | None = self._decode(line)
            except (DecodeError, UnicodeDecodeError, RecursionError):
                decoded = self._decoded_with_care(line)
            if decoded is not None:
                has_json = True
                yield decoded
        if self.damaged and not has_json:
            raise UnreadableFileError(self.path, "it is not JSON Lines")

    def _decoded_with_care(self, line: bytes) -> T | None:
        """Return a line that failed only for how its text is written, or None.

        Claude Code cuts long output anywhere, even through an emoji, and half of one is valid JSON but no text.
        """
        mended = _SURROGATE.sub(b"?", line.removeprefix(codecs.BOM_UTF8))
        try:
            return self._decode(mended)
        except ValidationError:
            # Most such lines are of a kind that uses our fields for something else.
            if any(word in line for word in self._vital):
                self.damaged += 1
            return None
        except (DecodeError, UnicodeDecodeError, RecursionError):
            is_cut_off = line.startswith(b"{") and not line.endswith(b"\n")
            if line.strip() and not is_cut_off:
                self.damaged += 1
            return None

    def _too_large(self) -> UnreadableFileError:
        return UnreadableFileError(self.path, f"it is larger than {MAX_FILE_MB:,} MB")
