from typing import Any

from dialboard.display import words
from dialboard.management.base import DialboardCommand, progress_bar
from postmortems.models import Document, StoredRun
from postmortems.rebuild import STEP, rebuild_step, request_rebuild


class Command(DialboardCommand):
    help = "Read every document again, and rebuild the runs and their tallies. The lead's corrections stay."

    def handle(self, **options: Any) -> None:
        request_rebuild()
        with progress_bar() as progress:
            task = progress.add_task("Rebuilding", total=Document.objects.count())
            while rebuild_step():
                progress.advance(task, STEP)
        read, unreadable = (
            Document.objects.filter(state=s).count() for s in (Document.State.READ, Document.State.UNREADABLE)
        )
        runs = words.count(StoredRun.objects.count(), "run")
        self.stdout.write(f"Rebuilt {runs} from {words.count(read, 'document')}; {unreadable} unreadable.")
