import sys

from celery.signals import task_success

from dialboard.celery import app
from dialboard.management.background import BackgroundCommand


class Command(BackgroundCommand):
    help = "Do the background work, beside a server with REDIS_URL. Run as many as you like."
    sign_of_life = task_success

    def run_service(self) -> None:
        worker = app.Worker(quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True)
        worker.start()
        sys.exit(worker.exitcode)
