"""Passwords as they are stored: encrypted by way of the server's secret key, which no backup holds."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("linkwright.connections", "passwords", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def decrypt(encrypted: str) -> str | None:
    """Return the password, or None if there is none or it was encrypted with another secret key."""
    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        return None
