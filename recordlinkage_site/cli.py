"""The `linkwright` command: the engine's commands, and the server's. Only the server's load Django."""

import os
from pathlib import Path

import click

from linkwright.cli import main
from recordlinkage_site.home import place_compiled_code
from recordlinkage_site.server.loading import without_collecting

place_compiled_code()

workers_option = click.option(
    "--workers",
    type=click.IntRange(0, 256),
    default=1,
    show_default=True,
    help="Workers for jobs of any size. Each uses every core. Unless 0, one more is kept for small jobs.",
)


def load_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.umask(0o077)  # The database, the broker and temporary files hold personal data.
    os.environ["DJANGO_SETTINGS_MODULE"] = "recordlinkage_site.settings"
    try:
        with without_collecting():
            django.setup()
    except (ImproperlyConfigured, OSError) as error:
        raise click.ClickException(str(error)) from None


@main.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0: any free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@workers_option
def serve(port: int, host: str, workers: int) -> None:
    """Start the web server, workers and reconciler."""
    load_django()
    from recordlinkage_site.server import serving

    serving.serve(host, port, workers)


@main.command()
@workers_option
@click.option(
    "--check", is_flag=True, help="Start nothing, and exit with 0 if a worker on this host is alive."
)
def worker(workers: int, check: bool) -> None:
    """Work on the jobs of a server on another machine."""
    load_django()
    from recordlinkage_site.server import serving

    if not check:
        serving.work(workers)
    elif not serving.has_live_worker():
        raise click.ClickException("No worker on this host is alive.")


@main.command()
@click.argument("name")
def token(name: str) -> None:
    """Print a new API token for the account NAME, which is made if need be."""
    load_django()
    from django.contrib.auth.hashers import make_password
    from django.contrib.auth.models import User
    from django.core.exceptions import ValidationError

    from recordlinkage_site.accounts.models import Token
    from recordlinkage_site.server import serving

    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise click.BadParameter(error.messages[0], param_hint="NAME") from None
    serving.migrate()
    user, _ = User.objects.get_or_create(username=name, defaults={"password": make_password(None)})
    click.echo(Token.issue(user, "Made on the command line"))


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save all accounts, datasets, jobs and results in FILE. The server may be running."""
    load_django()
    from recordlinkage_site.server import serving
    from recordlinkage_site.server.backup import back_up

    serving.migrate()
    back_up(file)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--erasures",
    "later",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A later backup, or the old server's home folder, whose erasures are applied again.",
)
def restore(file: Path, later: tuple[Path, ...]) -> None:
    """Load a backup into a new installation, with any database and storage."""
    load_django()
    from recordlinkage_site.server import backup, scratch, serving

    serving.migrate()
    with scratch.for_a_command():
        erased = backup.restore(file, later)
    if erased or later:
        click.echo(f"Restored. Later erasures applied again: {erased:,}.")
    else:
        click.echo(
            "Restored. No later erasure was found. If there was one, that person is back: "
            "restore afresh, and give --erasures a later backup or the old home folder."
        )


@main.command("warm-up")
def warm_up() -> None:
    """Compile the engine's loops now, so that the first job need not."""
    from recordlinkage_site.server.warm_up import warm_up

    warm_up()


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django management command, such as changepassword."""
    load_django()
    from django.core.management import execute_from_command_line

    execute_from_command_line(["linkwright manage", *arguments])
