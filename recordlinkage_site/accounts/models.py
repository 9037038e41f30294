import hashlib
import secrets
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from core.models import audit
from privacy.signals import erased


class Token(models.Model):
    """An API token. Only its hash is stored, and it is too long and random to need a slow one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    @transaction.atomic
    def issue(cls, user: User, name: str) -> str:
        """Make a token and return its secret, which can't be shown again."""
        secret = f"lw_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=cls.digest_of(secret))
        audit(user, "make token", detail=name)
        return secret

    @classmethod
    def find(cls, secret: str) -> Self | None:
        """The token, if its account is active."""
        active = cls.objects.filter(user__is_active=True).select_related("user")
        return active.filter(digest=cls.digest_of(secret)).first()

    @classmethod
    def user_of(cls, secret: str) -> User | None:
        """The active account that the secret belongs to, or None. It notes the use."""
        token = cls.find(secret)
        if token is None:
            return None
        now = timezone.now()
        # A script that polls must not write to the database with every request.
        if token.used is None or now - token.used > timedelta(minutes=1):
            cls.objects.filter(pk=token.pk).update(used=now)
        return token.user

    @transaction.atomic
    def revoke(self) -> None:
        audit(self.user, "revoke token", detail=self.name)
        self.delete()

    @classmethod
    def revoke_all(cls, user: User) -> None:
        """Whoever knew the user's old password could have made a token with it."""
        for token in cls.objects.filter(user=user):
            token.revoke()


class SignInAttempt(models.Model):
    """A try at a password that has not succeeded. The name is hashed, as people type passwords there."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in attempt at {self.time}"


class Submission(models.Model):
    """A form or an API request, kept so that a repeat is recognised. See `accounts.submissions`."""

    page = models.CharField(max_length=64)  # A hash of the user, and of a page's token or a script's key.
    content = models.CharField(max_length=64)  # A hash of the address and the fields.
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    is_finished = models.BooleanField(default=False)
    location = models.TextField(blank=True)  # Where the browser was sent, if the answer was a redirect.
    path = models.TextField(blank=True)  # Of an API request,
    answer = models.TextField(blank=True)  # and the JSON that answered it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["page", "content"], name="one_submission_per_page")]

    def __str__(self) -> str:
        return f"Submission at {self.time}"


@receiver(post_delete, sender="datasets.Dataset")
@receiver(post_delete, sender="jobs.Job")
@receiver(post_delete, sender="lists.List")
def forget_answers_about(instance: models.Model, **signal: Any) -> None:
    """A kept answer may hold values of the dataset, job or list that it is about, so it goes with that."""
    about = models.Q(path__contains=str(instance.pk)) | models.Q(answer__contains=str(instance.pk))
    Submission.objects.filter(about).update(answer="")


@receiver(erased)
def forget_every_answer(**signal: Any) -> None:
    """Any kept answer, or address that a form led to, may hold values of a person who is being erased."""
    Submission.objects.update(answer="", path="")
    Submission.objects.filter(location__contains="?").update(location="")
