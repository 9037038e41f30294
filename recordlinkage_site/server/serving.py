"""What `linkwright serve` and `linkwright worker` do."""

import signal
import socket
import sqlite3
import time
from contextlib import closing, suppress
from typing import Any

import click
import waitress
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Q
from waitress.server import BaseWSGIServer

from core import queue
from linkwright.tables.limits import MAX_FILE_BYTES
from lists.services import stores
from recordlinkage_site.accounts import first
from recordlinkage_site.server import dumps, upload_guard
from recordlinkage_site.server.supervisor import Supervisor
from worker import leases
from worker.models import Worker

# Converting a download, or a wizard step, can hold a thread for seconds. Each keeps one database connection.
WEB_THREADS = 16
FORM_BYTES = 2**20  # Room for the rest of an upload's form.


def serve(host: str, port: int, workers: int) -> None:
    _stop_on_signals()
    server = _listen(host, port)  # First, so that a second start by mistake disturbs nothing.
    migrate()
    SessionStore.clear_expired()
    if settings.EMBEDDED_BROKER:
        _prepare_embedded_broker()
    if connection.vendor == "sqlite":
        # There is one server on this database, so the last one's workers died with it.
        leases.release_all(leases.VANISHED, Q())
        Worker.objects.all().delete()
    with suppress(KeyboardInterrupt), Supervisor(workers):
        port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
        address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        click.echo(
            f"Linkwright is running at {address}/ and keeps its data in {settings.HOME}. Ctrl-C stops it."
        )
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
            click.echo("It answers only as localhost. To reach it by another name, set LINKWRIGHT_URL.")
        if first.is_needed():
            click.echo(f"Open this link to set up the first account: {address}{first.link_path()}")
        server.run()


def work(workers: int) -> None:
    _stop_on_signals()
    with suppress(KeyboardInterrupt):
        if not _is_migrated():
            click.echo("Waiting for the database that `linkwright serve` sets up. DATABASE_URL must name it.")
            while not _is_migrated():
                time.sleep(1)
        with Supervisor(workers):
            click.echo("Working. Ctrl-C stops it.")
            while True:
                time.sleep(3600)


def has_live_worker() -> bool:
    return _is_migrated() and Worker.alive().filter(name__startswith=f"{socket.gethostname()}-").exists()


def migrate() -> None:
    try:
        if not _is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)
            stores.renew_all()
    except OperationalError as error:
        raise click.ClickException(f"The database can't be used: {' '.join(str(error).split())}") from None


def _is_migrated() -> bool:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError:
        connection.close()
        return False
    if not dumps.is_known(list(executor.loader.applied_migrations)):
        raise click.ClickException("The database was migrated by a later release. Upgrade Linkwright first.")
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _stop_on_signals() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)


def _listen(host: str, port: int) -> Any:
    proxy: dict[str, Any] = {}
    if settings.BEHIND_TLS:
        # Linkwright speaks no TLS, so an https address means that a proxy makes every request.
        headers = "x-forwarded-for x-forwarded-proto"
        proxy = {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": headers}
    application = get_wsgi_application()
    BaseWSGIServer.channel_class = upload_guard.Channel
    try:
        return waitress.create_server(
            application,
            host=host,
            port=port,
            threads=WEB_THREADS,
            ident="Linkwright",
            connection_limit=900,  # A browser opens up to six. The usual limit on open files is 1,024.
            asyncore_use_poll=True,
            recv_bytes=2**20,
            max_request_body_size=MAX_FILE_BYTES + FORM_BYTES,
            **proxy,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise click.ClickException(f"Can't listen on {host}:{port}: {cause}. Try another --port.") from None


def _prepare_embedded_broker() -> None:
    """Make its tables and queues before several processes race to."""
    with closing(sqlite3.connect(str(settings.EMBEDDED_BROKER))) as broker:
        broker.execute("PRAGMA journal_mode=WAL")
    queue.wake([queue.ANY_SIZE, queue.SMALL_ONLY])
