"""What a page's address asks for: one page of a long list, a search, a choice, and where to go afterwards."""

from collections.abc import Collection
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

PAGE_SIZE = 25


def page_of(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page:
    """The page that the address asks for. Give a `range` to page through the lines of a file."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest, name: str = "q") -> str:
    # PostgreSQL refuses NUL.
    return request.GET.get(name, "").replace("\0", "").strip()[:200]


def chosen(request: HttpRequest, name: str, options: Collection[str]) -> str:
    """The value of this parameter if it is among the options, and otherwise the first of them."""
    value = request.GET.get(name, "")
    return value if value in options else next(iter(options))


def next_page(request: HttpRequest) -> str | None:
    """`?next=`, if it is a page of this site."""
    path = request.GET.get("next", "")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else None
