from datetime import timedelta

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was sent, kept so that sending it again does nothing. It holds none of what was typed."""

    LIFETIME = timedelta(days=30)

    digest = models.CharField(max_length=64, primary_key=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)
    next_page = models.TextField(default="", help_text="Empty until the form has acted.")
    confirmation = models.TextField(default="")

    def __str__(self) -> str:
        return f"submission {self.digest[:8]}"
