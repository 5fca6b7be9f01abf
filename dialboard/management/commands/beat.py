from celery.signals import after_task_publish

from dialboard.celery import app
from dialboard.management.background import BackgroundCommand


class Command(BackgroundCommand):
    help = "Tell the workers to look for what is due, every 15 seconds. Run one."
    sign_of_life = after_task_publish

    def run_service(self) -> None:
        app.Beat(quiet=True).run()
