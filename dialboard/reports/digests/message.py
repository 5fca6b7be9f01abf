from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Message:
    """All plain text. The subject is Dialboard's own words, and the lines may hold users'. `path` is its page."""

    subject: str
    lines: list[str]
    path: str

    @property
    def url(self) -> str:
        """Empty unless the operator has said where the team reaches Dialboard."""
        public = settings.PUBLIC_URL
        return f"{public.scheme}://{public.netloc}{self.path}" if public.hostname else ""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [*self.lines, self.url])) + "\n"
