"""What models and services raise, beside Django's `PermissionDenied` and the engine's `InputError`."""

from django.core.exceptions import ObjectDoesNotExist


class NotFound(ObjectDoesNotExist):
    """What the user asked for doesn't exist, or they may not know of it. Pages and the API answer 404.

    A model's own `DoesNotExist` is not answered so, because one that escapes from a query is a bug.
    """
