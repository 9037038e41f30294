"""The type of the request that a view gets."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails


class UserRequest(HttpRequest):
    """A request that has passed the sign-in check or shown an API token. It is only for annotations."""

    user: User
    htmx: HtmxDetails
