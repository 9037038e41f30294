"""When nightly work is due."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from lists.models import List

AT = time(3, 30)  # In the server's time zone. Most countries have changed their clocks by then.


def next_night() -> datetime:
    now = timezone.localtime()
    tonight = datetime.combine(now.date(), AT, now.tzinfo)
    return tonight if tonight > now else tonight + timedelta(days=1)


def start_due(among: QuerySet[Any], start: Callable[[Any], object]) -> None:
    """Start each whose `next_night` has come: once, however many nights were missed or reconcilers ask."""
    due = among.filter(next_night__lte=timezone.now())
    for each in due:
        with transaction.atomic():
            List.objects.select_for_update(no_key=True).filter(pk=each.list_id).first()
            if due.filter(pk=each.pk).update(next_night=next_night()):
                start(among.get(pk=each.pk))
