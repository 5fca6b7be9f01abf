"""Send a collection to the team's Dialboard."""

import sys
from collections.abc import Sequence
from http import HTTPStatus

from msgspec import ValidationError, convert

from postmortems.transcripts.documents import CollectedDocument

from .collect import CollectError, DeliveryStatus
from .collect_setup import CollectSetup
from .server import DialboardServer, ServerError, ServerRefusedError

_OF_THE_TOKEN = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_OF_ONE_DOCUMENT = (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class ServerDestination:
    def __init__(self, url: str, is_dry_run: bool) -> None:
        self._is_dry_run = is_dry_run
        try:
            self._server = DialboardServer(url)
            if not is_dry_run:
                self._server.require_token("ingest")
        except ServerError as error:
            raise CollectError(str(error)) from None
        self.next_step = f"The bill is at {self._server.url}/"

    def setup(self) -> CollectSetup:
        """Return the lead's settings or, if the server doesn't give them, the usual ones."""
        try:
            return convert(self._server.get("collect"), CollectSetup)
        except ServerRefusedError as error:
            if error.status in _OF_THE_TOKEN and not self._is_dry_run:
                raise CollectError(str(error)) from None
            cause = str(error)
        except ServerError as error:
            cause = str(error)
        except ValidationError:
            cause = "They are in a form that this version doesn't know."
        print(f"The lead's rules could not be fetched, so the usual ones apply. {cause}", file=sys.stderr)
        return CollectSetup()

    def deliver(self, documents: Sequence[CollectedDocument]) -> list[tuple[DeliveryStatus, str]]:
        return [self._post(document) for document in documents]

    def _post(self, document: CollectedDocument) -> tuple[DeliveryStatus, str]:
        try:
            status, _ = self._server.post("postmortems", document.body)
        except ServerRefusedError as error:
            if error.status == HTTPStatus.GONE:
                return DeliveryStatus.DELETED, ""
            if error.status in _OF_ONE_DOCUMENT:
                return DeliveryStatus.REFUSED, str(error)
            raise CollectError(str(error)) from None
        except ServerError as error:
            raise CollectError(f"{error} Run the same command again: what was sent counts once.") from None
        return DeliveryStatus.NEW if status == HTTPStatus.CREATED else DeliveryStatus.SEEN, ""
