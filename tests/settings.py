"""The site's settings, kept away from the data and servers of whoever runs the tests."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name in ("DATABASE_URL", "CELERY_BROKER_URL") or _name.startswith(("LINKWRIGHT_", "AWS_")):
        del os.environ[_name]
os.environ["LINKWRIGHT_HOME"] = tempfile.mkdtemp(prefix="linkwright-tests-")
atexit.register(shutil.rmtree, os.environ["LINKWRIGHT_HOME"], ignore_errors=True)

from recordlinkage_site.settings import *  # noqa: E402, F403

CELERY_BROKER_URL, EMBEDDED_BROKER = "memory://", None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test's client would list every static file first.
