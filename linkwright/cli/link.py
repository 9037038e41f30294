"""`linkwright link`."""

from collections import defaultdict
from pathlib import Path
from typing import Any, get_args

import click

from linkwright import api
from linkwright.candidates import BLOCKERS
from linkwright.cli import destinations
from linkwright.cli.options import comma_separated, suppress_option
from linkwright.cli.rules import try_rules
from linkwright.cli.terminal import FILE, FOLDER, TABLE, progress_bar
from linkwright.core.memory import limited_to
from linkwright.core.scope import SOURCE_NAMES
from linkwright.declarations import Parameter, Registry, choice_from
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.results.downloads import listed
from linkwright.results.folder import EXTRAS, FORMATS, NO_DRAWS, check_folder, result_files
from linkwright.results.log import accuracy_lines, reading_notes, result_lines
from linkwright.rules.grammar import RULES_HELP
from linkwright.spec import Grouping, Kind, Missing, Output
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.read import SheetChoiceNeeded


def _names(registry: Registry) -> str:
    return ", ".join(declared.name for declared in registry)


def _assigned(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    assignments = [each.rpartition("=") for each in comma_separated(ctx, option, texts)]
    if not all(name for name, _, _ in assignments):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {name.strip(): value.strip() for name, _, value in assignments}


def _fields(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    return {name.replace("-", "_"): value for name, value in _assigned(ctx, option, texts).items()}


def _actions(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[dict[str, str]]:
    parts = [text.rsplit(":", 3) for text in texts]
    if any(len(each) != 4 for each in parts):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return [
        {"name": name, "decision": decision.replace("-", " "), "if_match": if_match, "if_not": if_not}
        for name, decision, if_match, if_not in parts
    ]


def _declared_options() -> list[click.Option]:
    """Return an option for each parameter of any method or metric. The chosen one checks its value."""
    users: dict[str, list[tuple[str, Parameter]]] = defaultdict(list)
    for declared in (*METHODS, *METRICS):
        for parameter in declared.parameters:
            users[parameter.name].append((declared.name, parameter))
    options = []
    for name, uses in users.items():
        flag, first = name.replace("_", "-"), uses[0][1]
        by_help = defaultdict(list)
        for user, parameter in uses:
            default = "" if parameter.default is None else f" ({parameter.default})"
            by_help[parameter.help].append(user + default)
        told = " ".join(f"For {', '.join(who)}: {text}" for text, who in by_help.items())
        if first.type is bool:
            options.append(click.Option([f"--{flag}/--no-{flag}"], default=None, help=told))
        else:
            metavar = "|".join(first.choices) or ("TEXT" if first.type is str else "X")
            options.append(click.Option([f"--{flag}"], metavar=metavar, help=told))
    return options


def _later_file_options() -> list[click.Option]:
    """Return the counterparts of B's own options for the third and later files. The help leaves them out."""
    types = {"id": str, "sheet": str, "encoding": str, "header-row": int}
    return [
        click.Option([f"--{flag}-{name}"], type=value_type, hidden=True)
        for name in SOURCE_NAMES[2:]
        for flag, value_type in types.items()
    ]


@click.command()
@click.argument("files", type=TABLE, nargs=-1, required=True, metavar="A [B [C ...]]")
@click.option("--out", type=FOLDER, help="The folder to write the result into, or - to print one table.")
@click.option(
    "--print", "printed", metavar="TABLE", help="The table that --out - prints. By default entities."
)
@destinations.write_back_option
@click.option("--id", metavar="COLUMN", help="The id column. Without it, rows are known by their number.")
@click.option("--id-b", metavar="COLUMN", help="B's id column, if it has another name, or '' if it has none.")
@click.option("--unique", multiple=True, metavar="a,c", help="The files in which no entity is listed twice.")
@click.option("--has-duplicates", multiple=True, metavar="b", help="The files in which some entities are.")
@click.option(
    "--kind", type=click.Choice(get_args(Kind)), help="By default merge for several files, dedupe for one."
)
@click.option("--sheet", metavar="NAME", help="The sheet, zipped file or JSON list of A to read.")
@click.option("--sheet-b", metavar="NAME", help="The sheet of B.")
@click.option(
    "--encoding", metavar="NAME", help="Of the text files, such as cp1252. By default it is told from each."
)
@click.option("--encoding-b", metavar="NAME", help="B's encoding, if it has another.")
@click.option(
    "--header-row", type=int, metavar="N", help="The row that names the columns, from 1. 0 if none does."
)
@click.option("--header-row-b", type=int, metavar="N", help="B's header row, if it has another.")
@click.option(
    "--columns",
    multiple=True,
    callback=comma_separated,
    metavar="C1,C2",
    help="The columns to compare. In full, each is A1+A2=B1+B2=C1:METRIC:parameter=value.",
)
@click.option("--truth", type=TABLE, help="True pairs: a table of id_a and id_b, or an oracle in JSON.")
@click.option("--truth-column", metavar="COLUMN", help="A column that names each row's true entity.")
@click.option(
    "--method", metavar="NAME", help=f"{_names(METHODS)}. By default auto, or tolerance with a metric."
)
@click.option("--model", type=FILE, help="Score with a saved model.json, and learn nothing.")
@click.option(
    "--always-link", multiple=True, metavar="RULES", help=f"Link whatever the method says. {RULES_HELP}"
)
@click.option("--never-link", multiple=True, metavar="RULES", help="Keep apart whatever the method says.")
@click.option(
    "--trust",
    multiple=True,
    metavar="COLUMN",
    help="An identifier: rows with the same one are always linked, and rows with different ones never.",
)
@click.option(
    "--try-rules", "only_rules", is_flag=True, help="Say what each rule would do, and write nothing."
)
@click.option(
    "--vocabulary", type=FILE, help="Synonyms, noise words and stand-ins: a table of kind, text, means."
)
@click.option(
    "--grouping",
    type=click.Choice(get_args(Grouping)),
    help="How links make entities. With transitive, any chain of links is one. By default average.",
)
@click.option("--metric", metavar="NAME", help=f"{_names(METRICS)}. By default edit.")
@click.option(
    "--blocking",
    multiple=True,
    metavar="NAME:parameter=value",
    help=f"A pass that chooses pairs: {_names(BLOCKERS)}.",
)
@click.option("--missing", type=click.Choice(get_args(Missing)), help="What an empty cell counts as.")
@click.option("--level", type=float, metavar="X", help="Link from this level or probability up.")
@click.option("--review-from", type=float, metavar="X", help="Send unlinked pairs from here up to review.")
@click.option("--penalty", type=float, metavar="A", help="What a wrong link costs. By default 1.")
@click.option("--reward", type=float, metavar="B", help="What a right link earns. By default 1.")
@click.option(
    "--costs",
    multiple=True,
    callback=_fields,
    metavar="NAME=X,…",
    help="Set the bands by right-link, wrong-link, missed-link, review and currency.",
)
@click.option(
    "--error-bounds",
    multiple=True,
    callback=_fields,
    metavar="NAME=X,…",
    help="Set the bands by wrong-links (μ) and missed-links (λ).",
)
@click.option(
    "--action",
    "actions",
    multiple=True,
    callback=_actions,
    metavar="NAME:DECISION:IF_MATCH:IF_NOT",
    help="Set the bands by named actions and their costs. DECISION is link, review or no-link.",
)
@click.option(
    "--decisions",
    type=TABLE,
    multiple=True,
    help="Exported decisions, a filled-in review sheet, or id_a,id_b,verdict.",
)
@click.option("--learn/--no-learn", default=None, help="Fit the model with the decisions as labels.")
@click.option(
    "--merge-rules",
    multiple=True,
    callback=_assigned,
    metavar="COLUMN=RULE,…",
    help="commonest, longest, newest:DATE_COLUMN, oldest, min, max, sum, count, keep-all, any, all, "
    "or a ranking of files such as prefer-a or prefer-c-a.",
)
@click.option(
    "--ranked-sources", metavar="c,a", help="The files to trust, best first, where no rule is given."
)
@click.option("--hand-edits", type=TABLE, multiple=True, help="Merged cells to set: entity_id,column,value.")
@suppress_option
@click.option(
    "--survivor",
    metavar="RULE",
    help="The row that a merge plan keeps: fullest, first, last, or oldest, newest, min or max with :COLUMN.",
)
@click.option("--merge-master/--no-merge-master", default=None, help="In an update, also dedupe the master.")
@click.option(
    "--also", multiple=True, callback=comma_separated, metavar="NAME,…", help=f"More files: {listed(EXTRAS)}."
)
@click.option("--format", "file_format", type=click.Choice(FORMATS), default="csv", help="Of the tables.")
@click.option(
    "--memory",
    metavar="SIZE",
    expose_value=False,
    callback=lambda context, option, size: context.with_resource(limited_to(size)),
    help="The most memory to use, such as 2GB. By default three quarters of what there is.",
)
@click.option("--spec", type=FILE, help="A spec or an earlier summary.json. Other options overrule it.")
def link(
    files: tuple[Path | str, ...],
    out: Path | None,
    printed: str | None,
    write_back: DatabaseTable | None,
    also: list[str],
    file_format: str,
    only_rules: bool,
    **options: Any,
) -> None:
    """Dedupe A, link A with B and any more files, or update the master A with the new rows B.

    In place of a file, give - for standard input, or postgresql://…#TABLE or sqlite:///FILE#TABLE.
    Each option that ends in -b has a twin for every later file, such as --id-c and --sheet-d.
    """
    given = {name: value for name, value in options.items() if value not in (None, (), [], {})}
    if only_rules:
        try_rules(files, given)
        return
    named = [options[name] for name in ("truth", "spec", "model", "vocabulary")]
    given_files = [*files, *named, *options["decisions"], *options["suppress"]]
    # The job checks that it can give these before it compares any rows.
    if outputs := [name for name in get_args(Output) if name in (*also, printed)]:
        given["outputs"] = outputs
    sources = [path for path in given_files if isinstance(path, Path)]
    folder, printed = destinations.folder_or_table(out, printed, write_back, also, file_format)
    if folder:
        check_folder(folder, also, file_format, sources, files=len(files), update=options["kind"] == "update")
    method = options["method"] or "auto"
    if "draws" in also and not options["spec"] and choice_from(method).name != "bayesian":
        raise InputError(NO_DRAWS)
    with progress_bar() as progress:
        try:
            linkage = api.link(*files, progress=progress.part(0, 0.9), **given)
        except SheetChoiceNeeded as error:
            flags = ["--sheet", *(f"--sheet-{name}" for name in SOURCE_NAMES[1 : len(files)])]
            raise InputError(f"{error} Name it with {' or '.join(flags)}.") from None
        if folder:
            written = linkage.save(folder, also=also, format=file_format, progress=progress.part(0.9, 1))
        summary = linkage.summary
        warnings = [*reading_notes(summary), *summary["warnings"]]
        lines = [*result_lines(summary), *accuracy_lines(summary)]
        if folder:
            warnings += _left_over(folder, written, sources)
            lines.append(f"Written to {folder}.")
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    if write_back:
        lines.append(destinations.write_back(linkage.arrow_table("entities"), write_back))
    if printed:
        destinations.print_table(printed, linkage.arrow_table(printed), file_format)
    if summary["counts"]["to_review"]:
        lines.append(
            "To review: add --also questions, fill in that file's verdicts, and give it as --decisions."
        )
    click.echo("\n".join(lines), err=bool(printed))


def _left_over(out: Path, written: list[Path], sources: list[Path]) -> list[str]:
    """Warn of an earlier result's files. They may hold a reviewer's work, so they are never deleted."""
    current = {path.resolve() for path in (*written, *sources)}
    names = [path.name for path in result_files(out) if path.resolve() not in current]
    return [f"These files in {out} are from an earlier result: {', '.join(names)}."] if names else []


link.params += _declared_options() + _later_file_options()
