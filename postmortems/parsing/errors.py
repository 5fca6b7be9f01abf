"""The ways a document can be turned away, and the limits behind them."""

MAX_BYTES = 1024 * 1024
MAX_CELLS = 5_000
MAX_DEPTH = 20
MAX_LANES = 64
MAX_LINES = 100_000
MAX_LOOPS = 20
MAX_MARKUP = 100_000
MAX_ROWS = 500
MAX_VALUES = 30_000
MAX_VERIFIERS = 20


class UnreadableError(Exception):
    """The document gives no run. `line` counts from 1 in the whole document."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)
        self.cause = cause
        self.line = line


class NotARecordError(UnreadableError):
    """The text is something else: a reply, a template, a README."""


class BlankTemplateError(NotARecordError):
    def __init__(self) -> None:
        super().__init__("it is the unfilled template")


class NoRepositoryError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(
            "it names no repository. Add `repo: owner/name` or the pull request's URL, "
            "or give the repository with --repo or ?repo="
        )


class NoAddressError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("it names neither a pull request nor an item. Add `pr:`, `item:` or `branch:`")


class TooLargeError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"it is over the limit of 1 MB ({MAX_BYTES:,} bytes)")


def check_names(what: str, number: int, limit: int) -> None:
    """Refuse a document that names too many lanes, loops or verifiers."""
    if number > limit:
        raise UnreadableError(f"it names {number} {what}; the limit is {limit}")
