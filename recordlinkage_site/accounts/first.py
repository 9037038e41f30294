"""The one-time link that sets up the first account."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac


def _secret() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def is_needed() -> bool:
    """Until there is an admin. An account that was made for an API token doesn't count."""
    return not User.objects.filter(is_superuser=True).exists()


def link_path() -> str:
    return reverse("accounts:first", args=[_secret()])


def opens(secret: str) -> bool:
    return constant_time_compare(secret, _secret()) and is_needed()
