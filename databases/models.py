"""Connections to other databases, and what lists read from and write to them."""

import uuid

from django.conf import settings
from django.db import models

from core.models import NAME_LENGTH, Owned, Team
from lists.models import List


class Connection(models.Model):
    """A database that an admin has let this server reach. It is kept as fields, so it has no URL options."""

    class Kind(models.TextChoices):
        POSTGRESQL = "postgresql", "PostgreSQL"
        SQLITE = "sqlite", "SQLite"

    class Encryption(models.TextChoices):  # libpq's `sslmode`.
        PREFER = "prefer", "If the database offers it"
        REQUIRE = "require", "Always"
        VERIFY = "verify-full", "Always, and check its certificate"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.POSTGRESQL)
    host = models.CharField(max_length=NAME_LENGTH, blank=True)
    port = models.PositiveIntegerField(default=5432)
    database = models.CharField(max_length=1000)  # Its name, or an SQLite file's path.
    username = models.CharField(max_length=NAME_LENGTH, blank=True)
    encrypted_password = models.TextField(blank=True)  # See `services.passwords`.
    encryption = models.CharField(max_length=20, choices=Encryption, default=Encryption.PREFER)
    allows_writing = models.BooleanField(default=False)
    teams = models.ManyToManyField(Team, related_name="+", blank=True)  # Who may use it, besides admins.

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class DatabaseSource(models.Model):
    """The table or query from which one source of a list is loaded."""

    list = models.ForeignKey(List, models.CASCADE, related_name="database_sources")
    source = models.CharField(max_length=NAME_LENGTH)
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="sources")
    selection = models.TextField()  # A table's name, or a query.
    id_column = models.CharField(max_length=NAME_LENGTH, blank=True)
    append = models.BooleanField(default=False)
    # Who chose it. It is read with their rights, and refreshed at night in their name.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    nightly = models.BooleanField(default=False)
    # None until a load from it has been stored, so that no night loads what its user saw and cancelled.
    refreshed = models.DateTimeField(null=True, blank=True)
    next_night = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["source"]
        constraints = [models.UniqueConstraint(fields=["list", "source"], name="one_query_per_source")]

    def __str__(self) -> str:
        return self.source


class WriteBack(Owned):
    """The table, called `name`, to which a list's crosswalk is written with `owner`'s rights."""

    class Status(models.TextChoices):
        WRITING = "writing"
        WRITTEN = "written"
        FAILED = "failed"

    list = models.OneToOneField(List, models.CASCADE, related_name="write_back")
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="write_backs")
    status = models.CharField(max_length=10, choices=Status, default=Status.WRITING)
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent.
    error = models.TextField(blank=True)
    asked = models.PositiveIntegerField(default=0)  # Rises with each call, so that none is lost in a write.
    written = models.DateTimeField(null=True, blank=True)
    next_night = models.DateTimeField(null=True, blank=True)

    class Meta(Owned.Meta):
        verbose_name = "crosswalk"
