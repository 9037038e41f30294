"""The engine's commands. `main` is a click group that others may add to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from linkwright.errors import InputError
from linkwright.tables.database_urls import without_passwords

# The engine has threads of its own, and those of numpy's BLAS spin while they wait. Workers inherit this.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Each is loaded only when it is used, so that none waits for another's libraries.
_COMMANDS = ("link", "list", "profile", "geocode", "encode", "profit", "mutate", "generate")


class Refusal(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))  # Click quotes an argument that it didn't expect.


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except click.UsageError as error:
        raise Refusal(" ".join(error.format_message().split())) from None
    except InputError as error:
        raise Refusal(" ".join(str(error).splitlines())) from None
    except OSError as error:
        raise Refusal(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from None


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return super().get_command(ctx, cmd_name)
        from linkwright.cli.startup import start_quickly

        start_quickly()
        name = "lists" if cmd_name == "list" else cmd_name  # Python has a `list` of its own.
        return getattr(import_module(f"{__name__}.{name}"), name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _in_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _in_one_line():
            return super().invoke(ctx)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="linkwright")
def main() -> None:
    """Find the rows that are the same person, company or thing in lists with no common key."""
