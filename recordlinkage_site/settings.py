"""Settings, from the environment. docs/operating/deployment.md lists every variable."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from recordlinkage_site import ROOT
from recordlinkage_site.home import home_folder, kept_secret

HOME = home_folder()
DEBUG = os.environ.get("LINKWRIGHT_DEBUG") == "1"
SECRET_KEY = os.environ.get("LINKWRIGHT_SECRET_KEY") or kept_secret(HOME / "secret-key")

# Where people reach the server.

PUBLIC_URL = os.environ.get("LINKWRIGHT_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    _address = urlsplit(PUBLIC_URL)
    if _address.scheme not in ("http", "https") or not _address.hostname or _address.path:
        raise ImproperlyConfigured("LINKWRIGHT_URL must look like https://link.example.org, with no path.")
    ALLOWED_HOSTS.append(_address.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc.lower()}"]

BEHIND_TLS = PUBLIC_URL.lower().startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
SECURE_REDIRECT_EXEMPT = [r"^health$"]
# Cookies ignore the port, so the default name would clash with any other Django site on localhost.
SESSION_COOKIE_NAME = "linkwright_session"

# The site.

INSTALLED_APPS = [
    "recordlinkage_site.accounts",  # First, so that its `changepassword` replaces Django's.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",  # Without it, the API's docs page loads from a CDN.
    "core",
    "datasets",
    "jobs",
    "lists",
    "privacy",
    "databases",
    "worker",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "recordlinkage_site.middleware.private_pages",
    "recordlinkage_site.server.health.under_any_host_name",
    "recordlinkage_site.server.full_disk.refuse_dropped_uploads",
    "recordlinkage_site.server.full_disk.room_for_requests",
    "recordlinkage_site.server.sending.whole_downloads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "recordlinkage_site.middleware.SignInRequired",
    "recordlinkage_site.middleware.RefusalsAsNotFound",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "recordlinkage_site.accounts.submissions.OncePerSubmission",
]
ROOT_URLCONF = "recordlinkage_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "worker.views.workers_alive",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
TIME_ZONE = os.environ.get("LINKWRIGHT_TIME_ZONE") or "UTC"
USE_I18N = False
# The columns step posts several fields for each column of a wide file.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# Static files are served from where they are installed, so there is no step that collects them.
STATIC_URL = "/static/"
STATICFILES_DIRS = [ROOT / "static", ("plotly", Path(str(files("plotly") / "package_data")))]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

# The database.

DATABASES: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.parse(_database_url)}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "linkwright.sqlite3"}}
_database = DATABASES["default"]
_database.update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if _database["ENGINE"].endswith("sqlite3"):
    # A deferred transaction that starts to write fails at once if another is writing. IMMEDIATE waits.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files.

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("LINKWRIGHT_S3_BUCKET"):
    # boto3 reads the endpoint, region and keys from its own AWS_* variables.
    STORAGES["default"] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": _bucket}}
MEDIA_ROOT = Path(os.environ.get("LINKWRIGHT_FILES") or HOME / "files")
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

# Work.

EMBEDDED_BROKER = None if os.environ.get("CELERY_BROKER_URL") else HOME / "broker.sqlite3"
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
# How long a silent worker keeps its task. Heartbeats and the reconciler's rounds are fractions of this.
LEASE_SECONDS = float(os.environ.get("LINKWRIGHT_LEASE_SECONDS") or 60)
# How long a task may go without reporting progress. The longest silent steps take a few minutes.
STALL_SECONDS = float(os.environ.get("LINKWRIGHT_STALL_SECONDS") or 3600)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"impersonal": {"()": "recordlinkage_site.server.logs.Impersonal"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", **({} if DEBUG else {"formatter": "impersonal"})}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "worker": {"level": "INFO"},
        "recordlinkage_site": {"level": "INFO"},
    },
}
