from celery.signals import task_success

from dialboard.management.background import BackgroundCommand


class Command(BackgroundCommand):
    help = "Do the background work, beside a server with REDIS_URL. Run as many as you like."
    arguments = ["worker", "--pool", "threads", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    sign_of_life = task_success
