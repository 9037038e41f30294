"""`linkwright list …`."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from linkwright.cli import destinations, list_teaching
from linkwright.cli.destinations import folder_or_table, print_table, write_back_option
from linkwright.cli.options import (
    by_option,
    comma_separated,
    list_argument,
    reading_options,
    record_arguments,
    suppress_option,
)
from linkwright.cli.terminal import FOLDER, TABLE, progress_bar
from linkwright.errors import InputError
from linkwright.lists import KeptList, LoadHeld, LoadReport, Revision, open_list
from linkwright.results.folder import FORMATS
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.folders import write_tables
from linkwright.tables.read import read_table

_format = click.option(
    "--format", "file_format", type=click.Choice(FORMATS), default="csv", help="By default csv."
)
_values = click.argument("values", nargs=-1, required=True, metavar="COLUMN=VALUE...")


@click.group("list")
def lists() -> None:
    """Keep a list that several sources feed, with permanent entity ids."""


def _opened(folder: Path, *, create: bool = False) -> KeptList:
    return click.get_current_context().with_resource(open_list(folder, create=create))


def _assignments(written: tuple[str, ...]) -> dict[str, str]:
    if malformed := next((each for each in written if "=" not in each), None):
        raise InputError(f"{malformed!r} has no equals sign. Write it as in surname=Lee.")
    return dict(each.split("=", 1) for each in written)


def _print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=1, ensure_ascii=False))


@lists.command()
@list_argument
@click.argument("source")
@click.argument("file", type=TABLE)
@click.option("--append", is_flag=True, help="Add and change rows, and delete none.")
@click.option(
    "--map", "mapping", multiple=True, metavar="THEIRS=OURS", help="Give a column the list's name for it."
)
@click.option(
    "--unique/--not-unique", default=None, help="Whether no two of this source's rows are one entity."
)
@click.option("--preview", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--confirm", is_flag=True, help="Load even if an unusual share is deleted or changed.")
@reading_options
@by_option
def load(
    folder: Path,
    source: str,
    file: Path | str,
    id: str | None,
    append: bool,
    mapping: tuple[str, ...],
    unique: bool | None,
    preview: bool,
    confirm: bool,
    by: str,
    **reading: Any,
) -> None:
    """Make FILE the rows of SOURCE: add, change and delete by its ids. It makes the list if need be."""
    table, columns = read_table(file, **reading), _assignments(mapping) or None
    kept = _opened(folder, create=True)
    if preview:
        report = kept.preview(source, table, id, append, columns)
        lines = [f"Would have: {_rows_line(report)}", report.hold, *report.notes]
        click.echo("\n".join(filter(None, lines)))
        return
    try:
        with progress_bar() as progress:
            report = kept.load(
                source, table, id, append, columns, unique=unique, confirm=confirm, by=by, progress=progress
            )
    except LoadHeld as held:
        cure = "If that is right, add --confirm. To delete nothing, add --append."
        raise InputError(f"{held.report.hold} Nothing was changed. {cure}") from None
    click.echo("\n".join([_rows_line(report), *report.notes, _list_line(kept, report.revision)]))


def _rows_line(report: LoadReport) -> str:
    counts = [f"{getattr(report, name):,} {name}" for name in ("added", "changed", "deleted", "unchanged")]
    if report.erased:
        counts.append(f"{report.erased:,} kept out as erased")
    return f"{', '.join(counts)} in {report.source}."


def _list_line(kept: KeptList, revision: Revision | None) -> str:
    info = kept.info()
    refitted = "The model was fitted to the whole list. " if revision and revision.refitted else ""
    return (
        f"{refitted}Records: {info.records:,}. Entities: {info.entities:,}. Pairs to review: {info.doubts:,}."
    )


@lists.command()
@list_argument
@by_option
def undo(folder: Path, by: str) -> None:
    """Undo the last load."""
    kept = _opened(folder)
    with progress_bar() as progress:
        revision = kept.undo(by, progress)
    click.echo(f"Undid the last load of {revision.source}. {_list_line(kept, revision)}")


@lists.command()
@list_argument
@click.argument("file", type=TABLE)
@click.option(
    "--out", type=FOLDER, required=True, help="The folder for matches.csv, or - for standard output."
)
@_format
@reading_options
def match(
    folder: Path, file: Path | str, id: str | None, out: Path, file_format: str, **reading: Any
) -> None:
    """Find the entity of each row of FILE, and add nothing."""
    kept = _opened(folder)
    target, _ = folder_or_table(out, None, None, [], file_format)
    with progress_bar() as progress:
        matches = kept.match_table(read_table(file, **reading), id, progress)
    if target is None:
        print_table("matches", matches, file_format)
        return
    [path] = write_tables({"matches": matches}, target, [file], file_format)
    counts = Counter(matches["decision"].to_pylist())
    click.echo(f"Rows: {len(matches):,}. Linked: {counts['link']:,}. To review: {counts['review']:,}.")
    click.echo(f"Written to {path}.")


@lists.command()
@list_argument
@_values
def find(folder: Path, values: tuple[str, ...]) -> None:
    """Match one record, and print its likeliest entities with the reasons, as JSON."""
    _print_json([asdict(each) for each in _opened(folder).match(_assignments(values))])


@lists.command()
@list_argument
@click.option("--out", type=FOLDER, help="The folder to write into, or - for standard output.")
@click.option(
    "--also",
    multiple=True,
    callback=comma_separated,
    metavar="NAMES",
    help="Further tables, with commas between.",
)
@click.option("--print", "printed", metavar="NAME", help="Print this table. With --out -, it is entities.")
@suppress_option
@click.option("--survivor", metavar="RULE", help="The record that a merge plan keeps, as for `link`.")
@_format
@write_back_option
def export(
    folder: Path,
    out: Path | None,
    also: list[str],
    printed: str | None,
    file_format: str,
    write_back: DatabaseTable | None,
    **choices: Any,
) -> None:
    """Write entities.csv, merged.csv and retired.csv."""
    kept = _opened(folder)
    target, printed = folder_or_table(out, printed, write_back, also, file_format)
    if target:
        written = kept.export(target, also, file_format, **choices)
        names = ", ".join(path.name for path in written)
        click.echo(f"Wrote {names} to {target}.", err=bool(printed))
    if write_back:
        click.echo(destinations.write_back(kept.table("entities"), write_back), err=bool(printed))
    if printed:
        print_table(printed, kept.table(printed, **choices), file_format)


@lists.command()
@record_arguments
@_values
@by_option
def put(folder: Path, source: str, record_id: str, values: tuple[str, ...], by: str) -> None:
    """Add or replace one record, and print its entity id."""
    click.echo(_opened(folder).put(source, record_id, _assignments(values), by))


@lists.command()
@record_arguments
@by_option
def delete(folder: Path, source: str, record_id: str, by: str) -> None:
    """Delete one record."""
    click.echo("Deleted." if _opened(folder).delete(source, record_id, by) else "There was no such record.")


@lists.command()
@record_arguments
def show(folder: Path, source: str, record_id: str) -> None:
    """Print all that is held of a record's entity, as JSON."""
    kept = _opened(folder)
    _print_json(kept.held(kept.entity_id_of(source, record_id)))


@lists.command()
@list_argument
@click.argument("words", nargs=-1, required=True)
def search(folder: Path, words: tuple[str, ...]) -> None:
    """Print the records that hold all the WORDS, as JSON."""
    _print_json([asdict(each) for each in _opened(folder).search(" ".join(words))])


@lists.command()
@list_argument
@click.argument("one", metavar="ENTITY")
@click.argument("other", metavar="ENTITY")
@by_option
def join(folder: Path, one: str, other: str, by: str) -> None:
    """Make two entities one, and print the id that survives."""
    click.echo(_opened(folder).join(one, other, by))


@lists.command()
@record_arguments
@by_option
def split(folder: Path, source: str, record_id: str, by: str) -> None:
    """Take one record out of its entity, and print its entity id."""
    click.echo(_opened(folder).split([(source, record_id)], by))


@lists.command()
@list_argument
@click.option(
    "--since", type=click.IntRange(0), default=0, metavar="CURSOR", help="The last cursor that you have."
)
def changes(folder: Path, since: int) -> None:
    """Print the changes since a cursor, as one line of JSON each."""
    kept, more = _opened(folder), True
    while more:
        feed = kept.changes(since, 10_000)
        click.echo(
            "".join(json.dumps(vars(each), ensure_ascii=False) + "\n" for each in feed.changes), nl=False
        )
        since, more = feed.cursor, feed.more


@lists.command()
@list_argument
def info(folder: Path) -> None:
    """Print the list's sources and counts, as JSON."""
    _print_json(asdict(_opened(folder).info()))


@lists.command()
@record_arguments
@by_option
def erase(folder: Path, source: str, record_id: str, by: str) -> None:
    """Erase the whole entity of a record for good, and keep its records from returning."""
    receipt = _opened(folder).erase(source, record_id, by)
    records = ", ".join(f"{count:,} of {name}" for name, count in receipt.records.items()) or "none left"
    erased = f"Erased {receipt.entity_id} at {receipt.at}. Records: {records}."
    click.echo(erased if receipt.entity_id else "That record was erased already.")
    click.echo("\n".join(["This did not reach:", *(f"  {place}" for place in receipt.unreached)]))


lists.add_command(list_teaching.teach)
lists.add_command(list_teaching.review)
