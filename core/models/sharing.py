"""Who may do what. Everything is private to its owner until it is shared with a team."""

import uuid
from collections.abc import Iterable
from typing import Any, ClassVar, Self

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from core.errors import NotFound

NAME_LENGTH = 200


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1  # See and download.
    REVIEWER = 2  # Decide pairs.
    EDITOR = 3  # Change settings, run and cancel.
    OWNER = 4  # Share and delete.


class Team(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="teams", blank=True)

    def __str__(self) -> str:
        return self.name


class Share(models.Model):
    subject = models.UUIDField()  # The id of something `Owned`.
    team = models.ForeignKey(Team, models.CASCADE, related_name="shares")
    role = models.PositiveSmallIntegerField(choices=Role.choices[:-1])

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["subject", "team"], name="one_share_per_team"),
            models.CheckConstraint(condition=models.Q(role__lt=Role.OWNER), name="owning_is_not_shared"),
        ]

    def __str__(self) -> str:
        return f"{self.team} as {self.get_role_display().lower()}"


class DerivedGrant(models.Model):
    """Access to a dataset or job that was made from what another shared. It ends when that share does."""

    subject = models.UUIDField(db_index=True)  # What was made.
    source = models.UUIDField()  # What was shared.
    lender = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    borrower = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.source}, for {self.subject}"

    @staticmethod
    def is_in_force() -> models.Exists:
        lent = {"subject": models.OuterRef("source"), "team__members": models.OuterRef("borrower")}
        return models.Exists(Share.objects.filter(**lent))

    @classmethod
    def closed_to(cls, user: User) -> models.QuerySet[Any]:
        """The subjects' ids. Whoever may see the source themselves needs no grant."""
        visible = Share.objects.filter(team__members=user).values("subject")
        ended = cls.objects.filter(~cls.is_in_force())
        return ended.exclude(lender=user).exclude(source__in=visible).values("subject")


class Owned(models.Model):
    """Ids are unique across all subclasses, so shares, tasks and audit events name their subject by id."""

    url_name: ClassVar[str]  # Of its own page, if it has one.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=NAME_LENGTH)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="%(class)ss")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(self.url_name, args=[self.pk])

    @classmethod
    def for_user(cls, user: User, role: Role) -> models.QuerySet[Self]:
        """All on which the user has this role or a higher one. Every access check comes through here."""
        if not user.is_active:
            return cls._default_manager.none()
        shared = Share.objects.filter(team__members=user, role__gte=role).values("subject")
        allowed = cls._default_manager.filter(models.Q(owner=user) | models.Q(pk__in=shared))
        return allowed.exclude(pk__in=DerivedGrant.closed_to(user))

    @classmethod
    def closed_to(cls, user: User) -> models.QuerySet[Self]:
        """The user's own that were made from something that is no longer shared with them."""
        return cls._default_manager.filter(owner=user, pk__in=DerivedGrant.closed_to(user))

    @classmethod
    def get_for(cls, user: User, pk: uuid.UUID, role: Role) -> Self:
        """Raises `NotFound` alike for what doesn't exist and what the user may not touch."""
        found = cls.for_user(user, role).filter(pk=pk).first()
        if found is None:
            raise NotFound(
                f"There is no such {cls._meta.verbose_name}, or it isn't yours to use in this way."
            )
        return found

    def allows(self, user: User, role: Role) -> bool:
        return self.for_user(user, role).filter(pk=self.pk).exists()

    def lock(self, user: User, role: Role) -> None:
        """Check the user's role, reload this row and hold it until the transaction ends."""
        # A stronger lock would block a worker's foreign key check, while waiting for that worker's job.
        allowed = self.for_user(user, role).select_for_update(no_key=True)
        try:
            self.refresh_from_db(from_queryset=allowed)
        except self.DoesNotExist:
            raise NotFound from None

    def derive_from(self, user: User, sources: Iterable["Owned"], keep: Iterable["Owned"] = ()) -> None:
        """Record that the user put the values of `sources` into this. Earlier grants stay for `keep`."""
        kept = [each.pk for each in keep]
        behind_kept = DerivedGrant.objects.filter(subject__in=kept).values("source")
        own = DerivedGrant.objects.filter(subject=self.pk)
        own.exclude(source__in=kept).exclude(source__in=behind_kept).delete()
        grants = set()
        for source in sources:
            inherited = DerivedGrant.objects.filter(subject=source.pk)
            grants |= set(inherited.values_list("source", "lender", "borrower"))
            if source.owner_id != user.pk:
                grants.add((source.pk, source.owner_id, user.pk))
        DerivedGrant.objects.bulk_create(
            DerivedGrant(subject=self.pk, source=pk, lender_id=lender, borrower_id=borrower)
            for pk, lender, borrower in grants
        )

    @property
    def folder(self) -> str:
        """Where in storage all its files lie."""
        return f"{self._meta.model_name}s/{self.pk}"


def owned_models() -> list[type[Owned]]:
    """Return the models of datasets, jobs and whatever else the apps above this one give an owner."""
    return [model for model in apps.get_models() if issubclass(model, Owned)]
