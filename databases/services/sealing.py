"""Passwords as they are stored: encrypted by way of the server's secret key, which no backup holds."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("linkwright.connections", "passwords", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def unseal(sealed: str) -> str | None:
    """Return the password, or None if there is none or it was sealed with another secret key."""
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return None
