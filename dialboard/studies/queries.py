"""Stored studies and registrations, without their large columns."""

from django.db.models import QuerySet

from .models import Registration, StoredStudy


def studies() -> QuerySet[StoredStudy]:
    return StoredStudy.objects.defer("body", "data")


def registrations() -> QuerySet[Registration]:
    return Registration.objects.defer("body")


def open_registrations() -> QuerySet[Registration]:
    """Return those that still wait for their results."""
    return registrations().filter(study=None, withdrawn_at=None)
