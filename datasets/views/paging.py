"""Long lists, a page at a time."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 25
# A search stops here, so that a common word in a large file is answered at once.
MOST_FOUND = 1000


def page_of(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page:
    """The page that the address asks for. Give a `range` to page through the lines of a file."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest, name: str = "q") -> str:
    # PostgreSQL refuses NUL.
    return request.GET.get(name, "").replace("\0", "").strip()[:200]
