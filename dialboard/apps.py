from django.apps import AppConfig


class DialboardConfig(AppConfig):
    name = "dialboard"

    def ready(self) -> None:
        """Shared tasks go to whichever Celery app is the default, so it must exist before any is queued."""
        from . import celery  # noqa: F401
