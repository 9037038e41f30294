"""Where each list's records lie: a SQLite file beside the embedded database, or a schema in PostgreSQL.

These functions check no role.
"""

import re
import shutil
import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db import connection
from sqlalchemy import URL

from jobs.results.files import NotCurrent
from linkwright.errors import InputError
from linkwright.lists import KeptList, open_list
from lists.models import List

MAX_WARM = 16  # Each holds its fitted model in memory.
REQUEST_WAIT_SECONDS = 20  # For another writer. Proxies and clients commonly give up after 30.
WORKER_WAIT_SECONDS = 600

_warm: OrderedDict[UUID, KeptList] = OrderedDict()
_warm_lock = threading.Lock()


def store_of(kept: List) -> KeptList:
    """Return the list's store for a request. It stays open, because its first match loads the model."""
    if not kept.is_ready:
        raise NotCurrent("This list has not been made yet. Its operations say how far it is.")
    with _warm_lock:
        if kept.pk not in _warm:
            _warm[kept.pk] = open_store(kept.pk, wait=REQUEST_WAIT_SECONDS)
        _warm.move_to_end(kept.pk)
        if len(_warm) > MAX_WARM:
            _warm.popitem(last=False)  # It isn't closed, as another thread may be using it.
        return _warm[kept.pk]


def open_store(pk: UUID, *, create: bool = False, wait: float = WORKER_WAIT_SECONDS) -> KeptList:
    """Return a list's store, to be closed after use."""
    if connection.vendor == "postgresql":
        return open_list(_database_url(), schema=f"list_{pk.hex}", create=create, wait=wait)
    if create:
        _folder(pk).parent.mkdir(mode=0o700, exist_ok=True)
    return open_list(_folder(pk), create=create, wait=wait)


def renew_all() -> None:
    """Renew the stores that another release made, so that no request has to."""
    for pk in List.objects.filter(is_ready=True).values_list("pk", flat=True):
        with suppress(InputError), open_store(pk) as store:  # A damaged store says so when it is used.
            store.info()


def drop(pk: UUID) -> None:
    """Remove a list's store, if it has one."""
    with _warm_lock:
        warm = _warm.pop(pk, None)
    if warm is not None:
        warm.close()
    if connection.vendor == "postgresql":
        open_store(pk, create=True).drop()
    elif _folder(pk).exists():
        shutil.rmtree(_folder(pk))


def drop_with_folder(folder: str) -> None:
    """If this folder in storage is that of a deleted list, remove the list's store."""
    named = re.fullmatch(r"lists/([0-9a-f-]{36})", folder)
    if named and not List.objects.filter(pk=named[1]).exists():
        drop(UUID(named[1]))


def _folder(pk: UUID) -> Path:
    return Path(settings.HOME, "lists", str(pk))


def _database_url() -> URL:
    """Return the site's own database, as SQLAlchemy names it."""
    given = connection.get_connection_params()
    parameters = {name: str(value) for name, value in given.items() if isinstance(value, str | int)}
    password = parameters.pop("password", None)
    return URL.create("postgresql+psycopg2", password=password, query=parameters)
