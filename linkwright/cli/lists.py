"""`linkwright list …`."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from linkwright.cli import list_teaching, outlets
from linkwright.cli.outlets import folder_or_table, print_table, write_back_option
from linkwright.cli.terminal import FOLDER, TABLE, progress_bar
from linkwright.errors import InputError
from linkwright.lists import KeptList, LoadHeld, LoadReport, Revision, open_list
from linkwright.lists.exporting import write_folder
from linkwright.results.folder import FORMATS
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.locations import file_of
from linkwright.tables.read import read_table

_folder = click.argument("folder", type=FOLDER)
_id = click.option("--id", "id_column", metavar="COLUMN", help="The column of the rows' own ids.")
_format = click.option(
    "--format", "file_format", type=click.Choice(FORMATS), default="csv", help="By default csv."
)
_by = click.option("--by", default="", metavar="NAME", help="Who is doing this, for the list's history.")
_values = click.argument("values", nargs=-1, required=True, metavar="COLUMN=VALUE...")


def _record(command: Any) -> Any:
    return _folder(click.argument("source")(click.argument("record_id", metavar="ID")(command)))


def _reading(command: Any) -> Any:
    command = click.option("--header-row", type=int, metavar="N", help="The row with the columns' names.")(
        command
    )
    command = click.option("--encoding", metavar="NAME", help="The file's encoding, if it is misread.")(
        command
    )
    return click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")(command)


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
@_folder
@click.argument("source")
@click.argument("file", type=TABLE)
@_id
@click.option("--append", is_flag=True, help="Add and change rows, and delete none.")
@click.option(
    "--map", "mapping", multiple=True, metavar="THEIRS=OURS", help="Give a column the list's name for it."
)
@click.option(
    "--unique/--not-unique", default=None, help="Whether no two of this source's rows are one entity."
)
@click.option("--preview", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--confirm", is_flag=True, help="Load even if an unusual share is deleted or changed.")
@_reading
@_by
def load(
    folder: Path,
    source: str,
    file: Path | str,
    id_column: str | None,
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
        report = kept.preview(source, table, id_column, append, columns)
        click.echo(
            "\n".join([f"Would have: {_rows_line(report)}", *filter(None, [report.hold]), *report.notes])
        )
        return
    try:
        with progress_bar() as progress:
            report = kept.load(
                source,
                table,
                id_column,
                append,
                columns,
                unique=unique,
                confirm=confirm,
                by=by,
                progress=progress,
            )
    except LoadHeld as held:
        cure = "If that is right, add --confirm. To delete nothing, add --append."
        raise InputError(f"{held.report.hold} Nothing was changed. {cure}") from None
    click.echo("\n".join([_rows_line(report), *report.notes, _list_line(kept, report.revision)]))


def _rows_line(report: LoadReport) -> str:
    counts = ", ".join(
        f"{getattr(report, name):,} {name}" for name in ("added", "changed", "deleted", "unchanged")
    )
    return f"{counts}{f', {report.erased:,} kept out as erased' if report.erased else ''} in {report.source}."


def _list_line(kept: KeptList, revision: Revision | None) -> str:
    info, refitted = (
        kept.info(),
        "The model was fitted to the whole list. " if revision and revision.refitted else "",
    )
    return (
        f"{refitted}Records: {info.records:,}. Entities: {info.entities:,}. Pairs to review: {info.doubts:,}."
    )


@lists.command()
@_folder
@_by
def undo(folder: Path, by: str) -> None:
    """Undo the last load."""
    kept = _opened(folder)
    with progress_bar() as progress:
        revision = kept.undo(by, progress)
    click.echo(f"Undid the last load of {revision.source}. {_list_line(kept, revision)}")


@lists.command()
@_folder
@click.argument("file", type=TABLE)
@_id
@click.option(
    "--out", type=FOLDER, required=True, help="The folder for matches.csv, or - for standard output."
)
@_format
@_reading
def match(
    folder: Path, file: Path | str, id_column: str | None, out: Path, file_format: str, **reading: Any
) -> None:
    """Find the entity of each row of FILE, and add nothing."""
    kept, (target, _) = _opened(folder), folder_or_table(out, None, None, [], file_format)
    with progress_bar() as progress:
        matches = kept.match_table(read_table(file, **reading), id_column, progress)
    if target is None:
        print_table("matches", matches, file_format)
        return
    [path] = write_folder({"matches": matches}, target, file_format, kept_safe=[file_of(file)])
    counts = Counter(matches["decision"].to_pylist())
    click.echo(f"Rows: {len(matches):,}. Linked: {counts['link']:,}. To review: {counts['review']:,}.")
    click.echo(f"Written to {path}.")


@lists.command()
@_folder
@_values
def find(folder: Path, values: tuple[str, ...]) -> None:
    """Match one record, and print its likeliest entities with the reasons, as JSON."""
    _print_json([asdict(each) for each in _opened(folder).match(_assignments(values))])


@lists.command()
@_folder
@click.option("--out", type=FOLDER, help="The folder to write into, or - for standard output.")
@click.option("--also", multiple=True, metavar="NAMES", help="Further tables, with commas between.")
@click.option("--print", "printed", metavar="NAME", help="Print this table. With --out -, it is entities.")
@click.option("--suppress", type=TABLE, multiple=True, help="A list of those to leave out of any mailing.")
@click.option("--survivor", metavar="RULE", help="The record that a merge plan keeps, as for `link`.")
@_format
@write_back_option
def export(
    folder: Path,
    out: Path | None,
    also: tuple[str, ...],
    printed: str | None,
    suppress: tuple[Path | str, ...],
    survivor: str | None,
    file_format: str,
    write_back: DatabaseTable | None,
) -> None:
    """Write entities.csv, merged.csv and retired.csv."""
    extras = [name.strip() for names in also for name in names.split(",") if name.strip()]
    kept, (target, printed) = _opened(folder), folder_or_table(out, printed, write_back, extras, file_format)
    if target:
        written = kept.export(target, extras, file_format, suppress=suppress, survivor=survivor)
        names = ", ".join(path.name for path in written)
        click.echo(f"Wrote {names} to {target}.", err=bool(printed))
    if write_back:
        click.echo(outlets.write_back(kept.table("entities"), write_back), err=bool(printed))
    if printed:
        print_table(printed, kept.table(printed, suppress=suppress, survivor=survivor), file_format)


@lists.command()
@_record
@_values
@_by
def put(folder: Path, source: str, record_id: str, values: tuple[str, ...], by: str) -> None:
    """Add or replace one record, and print its entity id."""
    click.echo(_opened(folder).put(source, record_id, _assignments(values), by))


@lists.command()
@_record
@_by
def delete(folder: Path, source: str, record_id: str, by: str) -> None:
    """Delete one record."""
    click.echo("Deleted." if _opened(folder).delete(source, record_id, by) else "There was no such record.")


@lists.command()
@_record
def show(folder: Path, source: str, record_id: str) -> None:
    """Print all that is held of a record's entity, as JSON."""
    kept = _opened(folder)
    _print_json(kept.held(kept.entity_id_of(source, record_id)))


@lists.command()
@_folder
@click.argument("words", nargs=-1, required=True)
def search(folder: Path, words: tuple[str, ...]) -> None:
    """Print the records that hold all the WORDS, as JSON."""
    _print_json([asdict(each) for each in _opened(folder).search(" ".join(words))])


@lists.command()
@_folder
@click.argument("one", metavar="ENTITY")
@click.argument("other", metavar="ENTITY")
@_by
def join(folder: Path, one: str, other: str, by: str) -> None:
    """Make two entities one, and print the id that survives."""
    click.echo(_opened(folder).join(one, other, by))


@lists.command()
@_record
@_by
def split(folder: Path, source: str, record_id: str, by: str) -> None:
    """Take one record out of its entity, and print its entity id."""
    click.echo(_opened(folder).split([(source, record_id)], by))


@lists.command()
@_folder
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
@_folder
def info(folder: Path) -> None:
    """Print the list's sources and counts, as JSON."""
    _print_json(asdict(_opened(folder).info()))


@lists.command()
@_record
@_by
def erase(folder: Path, source: str, record_id: str, by: str) -> None:
    """Erase the whole entity of a record for good, and keep its records from returning."""
    receipt = _opened(folder).erase(source, record_id, by)
    records = ", ".join(f"{count:,} of {name}" for name, count in receipt.records.items()) or "none left"
    erased = f"Erased {receipt.entity_id} at {receipt.at}. Records: {records}."
    click.echo(erased if receipt.entity_id else "That record was erased already.")
    click.echo("\n".join(["This did not reach:", *(f"  {place}" for place in receipt.unreached)]))


lists.add_command(list_teaching.teach)
lists.add_command(list_teaching.review)
