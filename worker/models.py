from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now


class Worker(models.Model):
    """A worker process, as its heartbeat last reported it."""

    name = models.CharField(max_length=300, primary_key=True)
    small_only = models.BooleanField()
    machine = models.CharField(max_length=300, default="")  # Containers on one machine have the same.
    threads = models.PositiveSmallIntegerField()
    started = models.DateTimeField(db_default=Now())
    seen = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen__gt=Now() - timedelta(seconds=settings.LEASE_SECONDS))
