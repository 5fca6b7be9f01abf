from django.core.paginator import Paginator

from dialboard.accounts.api import PAGE_SIZE
from postmortems.models import StoredRun

from .forms import RunSearchForm


def run_pages(form: RunSearchForm) -> "Paginator[StoredRun]":
    total = form.count()
    runs = form.runs()
    pages = Paginator(runs if total else runs.none(), PAGE_SIZE)
    pages.count = total
    return pages
