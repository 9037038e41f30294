"""`linkwright list teach` and `linkwright list review`."""

from pathlib import Path
from typing import Any

import click

from linkwright.cli.options import by_option, list_argument
from linkwright.cli.rules import print_effects
from linkwright.cli.terminal import FILE, progress_bar
from linkwright.errors import InputError
from linkwright.lists import KeptList, open_list
from linkwright.rules.grammar import RULES_HELP


@click.command()
@list_argument
@click.option("--trust", multiple=True, metavar="COLUMN", help="Add the rules that trust this identifier.")
@click.option("--always-link", multiple=True, metavar="RULES", help=f"Replace those rules. {RULES_HELP}")
@click.option("--never-link", multiple=True, metavar="RULES", help="Replace those rules. '' leaves none.")
@click.option("--vocabulary", type=FILE, help="Replace the synonyms, noise words and stand-ins.")
@click.option("--try-rules", is_flag=True, help="Say what each rule would do, and change nothing.")
@by_option
def teach(folder: Path, try_rules: bool, by: str, **options: Any) -> None:
    """Give the list rules or a vocabulary, and group it again. Ids and decisions are kept."""
    given = {name: value for name, value in options.items() if value}
    if not given.keys() - ({"vocabulary"} if try_rules else set()):
        raise InputError("Give --trust, --always-link or --never-link, or a --vocabulary to use.")
    with open_list(folder, create=False) as kept:
        if try_rules:
            print_effects(kept.review(whole=True).try_rules(**given))
            return
        with progress_bar() as progress:
            kept.configure(by, progress, **given)
        _print_counts(kept)


@click.command()
@list_argument
@click.argument("sheet", type=FILE)
@by_option
def review(folder: Path, sheet: Path, by: str) -> None:
    """Record the verdicts in SHEET, which `export --also questions` wrote."""
    with open_list(folder, create=False) as kept:
        kept.answer_sheet(sheet, by)
        _print_counts(kept)


def _print_counts(kept: KeptList) -> None:
    info = kept.info()
    click.echo(f"Entities: {info.entities:,}. Pairs to review: {info.doubts:,}.")
