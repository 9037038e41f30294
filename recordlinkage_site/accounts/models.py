import hashlib
import secrets
from typing import Any

from django.conf import settings
from django.db import models, transaction

from datasets.models import audit


class Token(models.Model):
    """An API token. Only its hash is stored, and it is too long and random to need a slow one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    @transaction.atomic
    def issue(cls, user: Any, name: str) -> str:
        """Make a token and return its secret, which can't be shown again."""
        secret = f"lw_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=cls.digest_of(secret))
        audit(user, "make token", detail=name)
        return secret
