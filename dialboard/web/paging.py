"""Long lists, a page at a time, for the pages and for the API."""

from typing import Any, Generic, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response

PAGE_SIZE = 50
Row = TypeVar("Row", bound=Model)


class CountedRows(Generic[Row]):
    """Rows whose number is already known, so that paging them needs no query to count them."""

    def __init__(self, rows: QuerySet[Row], total: int) -> None:
        self.rows = rows
        self.total = total

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, part: slice) -> QuerySet[Row]:
        return self.rows[part]


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> "Page[Any]":
    """Return the page that `?page=` asks for. A number that is out of range gives the last page."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


class ApiPagination(PageNumberPagination):
    page_size = PAGE_SIZE
    last_page_strings = ()
    invalid_page_message = "page: {message}."

    def get_paginated_response(self, data: Any) -> Response:
        assert self.page is not None
        return Response({"count": self.page.paginator.count, "next": self.get_next_link(), "results": data})
