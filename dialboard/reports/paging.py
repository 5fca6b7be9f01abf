from django.core.paginator import Paginator

from postmortems.models import StoredRun

from .forms import RunSearchForm

PAGE_SIZE = 50


def run_pages(form: RunSearchForm) -> "Paginator[StoredRun]":
    total = form.count()
    runs = form.runs()
    pages = Paginator(runs if total else runs.none(), PAGE_SIZE)
    pages.count = total
    return pages
