from typing import Any

from dialboard.display import words
from dialboard.management.base import DialboardCommand, finish_rebuild_with_progress
from postmortems.models import Document, StoredRun
from postmortems.rebuild import request_rebuild


class Command(DialboardCommand):
    help = "Read every document again, and rebuild the runs and their tallies. The lead's corrections stay."

    def handle(self, **options: Any) -> None:
        request_rebuild()
        finish_rebuild_with_progress()
        runs = words.count(StoredRun.objects.count(), "run")
        documents = words.count(Document.objects.filter(state=Document.State.READ).count(), "document")
        unreadable = Document.objects.filter(state=Document.State.UNREADABLE).count()
        self.stdout.write(f"Rebuilt {runs} from {documents}; {unreadable} unreadable.")
