"""`linkwright link --try-rules`, which says what each rule would do and writes nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from linkwright import api
from linkwright.cli.terminal import progress_bar
from linkwright.errors import InputError
from linkwright.rules.preview import RuleEffect

_RULE_OPTIONS = ("always_link", "never_link", "trust")


def try_rules(files: Sequence[Any], given: dict[str, Any]) -> None:
    """Link the files without the rules among the `given` options, and print what each would change."""
    rules = {name: value for name, value in given.items() if name in _RULE_OPTIONS}
    if not rules:
        raise InputError("Give the rules to try, with --always-link, --never-link or --trust.")
    others = {name: value for name, value in given.items() if name not in rules}
    with progress_bar() as progress:
        effects = api.link(*files, progress=progress, **others).try_rules(**rules)
    print_effects(effects)


def print_effects(effects: Sequence[RuleEffect]) -> None:
    click.echo("\n\n".join("\n".join(_lines(effect)) for effect in effects))


def _lines(effect: RuleEffect) -> Iterator[str]:
    yield f"{'Always' if effect.joins else 'Never'} link if {effect.words}."
    if effect.joins:
        yield f"Pairs that it joins: {effect.pairs:,}, of which {effect.new_pairs:,} are new."
    else:
        yield f"Pairs that it parts: {effect.pairs:,}."
    yield from effect.notes
    if effect.examples:
        yield f"For example ({' | '.join(effect.columns)}):"
    for example in effect.examples:
        for number, row in enumerate(example.rows):
            yield f"  {' ' if number else '-'} {' | '.join(' '.join(cell.split()) for cell in row)}"
