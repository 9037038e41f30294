"""Django's `changepassword`, which is how an only admin's password is reset."""

import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from recordlinkage_site.accounts.models import Token


class Command(changepassword.Command):
    help = "Change a user's password, and revoke their API tokens."

    def handle(self, *arguments: Any, **options: Any) -> str:
        outcome = super().handle(*arguments, **options)
        Token.revoke_all(User.objects.get(username=options["username"] or getpass.getuser()))
        return f"{outcome}. Their API tokens are revoked."
