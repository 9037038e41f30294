"""The limit on guessing passwords. It counts in the database, so it holds across processes and restarts."""

import math
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recordlinkage_site.accounts.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# Wrong passwords allowed in one window. The first is low and the second higher, so that a stranger at one
# address can't lock a person out. The third leaves room for an office that shares an address.
FOR_NAME_AT_ADDRESS, FOR_NAME, FOR_ADDRESS = 5, 25, 100


def _hashed(text: str) -> str:
    return salted_hmac("sign-in attempt", text, algorithm="sha256").hexdigest()


def seconds_to_wait(name: str, address: str) -> int:
    """Count an attempt and return 0, or refuse it. Call it before the password is checked."""
    now = timezone.now()
    SignInAttempt.objects.filter(time__lte=now - WINDOW).delete()
    # Recording comes before counting, so that attempts made at the same moment see each other.
    attempt = SignInAttempt.objects.create(name=_hashed(name), address=_hashed(address))
    others = SignInAttempt.objects.exclude(pk=attempt.pk).order_by("-time").values_list("time", flat=True)
    named, placed = Q(name=attempt.name), Q(address=attempt.address)
    limits = ((named & placed, FOR_NAME_AT_ADDRESS), (named, FOR_NAME), (placed, FOR_ADDRESS))
    blocking = [time for which, most in limits for time in others.filter(which)[most - 1 : most]]
    if not blocking:
        return 0
    attempt.delete()
    return math.ceil((max(blocking) + WINDOW - now).total_seconds())


def forgive(name: str, address: str | None = None) -> None:
    """Forget a name's attempts: those from one address after a sign-in, or all after a new password."""
    attempts = SignInAttempt.objects.filter(name=_hashed(name))
    (attempts if address is None else attempts.filter(address=_hashed(address))).delete()
