"""The `linkwright` command: the engine's commands, and the server's. Only the server's load Django."""

import os

import click

from linkwright.cli import main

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
    from recordlinkage_site import serving

    serving.serve(host, port, workers)


@main.command()
@workers_option
def worker(workers: int) -> None:
    """Work on the jobs of a server on another machine."""
    load_django()
    from recordlinkage_site import serving

    serving.work(workers)


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django management command, such as changepassword."""
    load_django()
    from django.core.management import execute_from_command_line

    execute_from_command_line(["linkwright manage", *arguments])
