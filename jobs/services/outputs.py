"""What is made of a complete job's entities: extra tables, suppression lists and hand edits.

Each change is checked at once, on a sample of the rows, and none compares rows again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.db import transaction

from core.models import DerivedGrant, Role, audit
from datasets.models import Dataset
from datasets.services import preview
from jobs.models import CellEdit, Job
from jobs.results.entities import entities_of
from jobs.results.files import open_result
from jobs.results.lines import line_count, take_lines
from jobs.services import commands
from jobs.services.setup import Setup
from linkwright.errors import InputError
from linkwright.merge.columns import column_named, merged_columns
from linkwright.merge.opt_outs import lifts_opt_out
from linkwright.outputs.checks import check_outputs, why_impossible
from linkwright.outputs.columns import typed_sources
from linkwright.sources.decisions import RowName, key_text
from linkwright.sources.edits import Edit, read_edits
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

MAX_SUPPRESSION_LISTS = 20


def obstacles(job: Job, outputs: Iterable[str]) -> dict[str, str]:
    """Return why the job's columns can't give each of these outputs, or "" where they can."""
    sources = typed_sources(Setup.of(job).sample, job.resolved_spec)
    return {output: why_impossible(output, sources) for output in outputs}


@transaction.atomic
def configure(user: User, job: Job, **changes: Any) -> None:
    """Set any of the spec's `outputs`, `survivor` and `ranked_sources`."""
    commands.lock_complete(user, job)
    spec = job.resolved_spec.replace(**changes)
    if absent := set(spec.ranked_sources) - set(Setup.of(job).sample.scope.names):
        raise InputError(f"This job has no file {min(absent).upper()}.")
    _check(job, spec)
    commands.revise(user, job, **changes)


@transaction.atomic
def ask_for(user: User, job: Job, outputs: Iterable[str], **changes: Any) -> None:
    """Add to the extra tables that the job's result has, now and after every later change."""
    commands.lock_complete(user, job)
    configure(user, job, outputs=list(dict.fromkeys([*job.spec.outputs, *outputs])), **changes)


@transaction.atomic
def set_suppression(user: User, job: Job, datasets: Sequence[Dataset]) -> None:
    """Make these the job's suppression lists. It may keep one that the user can't open."""
    job.lock(user, Role.EDITOR)
    if job.is_active:
        raise InputError("This job is running. Change its suppression lists once it is complete.")
    current = set(job.suppression_lists.all())
    if set(datasets) == current:
        return
    if len(set(datasets)) > MAX_SUPPRESSION_LISTS:
        raise InputError(f"A job takes at most {MAX_SUPPRESSION_LISTS} suppression lists.")
    added = list(set(datasets) - current)
    check_suppression_lists(user, added)
    for dataset in added:
        if dataset in job.sources:
            raise InputError(f"{dataset.name} is one of this job’s own files, so it would suppress its rows.")
    if job.is_complete:
        _check(job, job.resolved_spec, added)
    job.suppression_lists.set(datasets)
    job.derive_from(user, added, keep=job.datasets)
    commands.outdate(job)
    audit(user, "revise", job, f"suppression lists: {len(datasets)}")


def check_suppression_lists(user: User, datasets: Iterable[Dataset]) -> None:
    """Lock datasets that the user may open, and refuse any whose rows have not been read."""
    for dataset in sorted(datasets, key=lambda dataset: dataset.pk):
        dataset.lock(user, Role.VIEWER)
        if not dataset.is_ready or dataset.kind != Dataset.Kind.ROWS:
            raise InputError(dataset.error or f"{dataset.name} is not a dataset of rows that has been read.")


@transaction.atomic
def suppress_too(user: User, job: Job, dataset: Dataset) -> None:
    job.lock(user, Role.EDITOR)
    set_suppression(user, job, [*job.suppression_lists.all(), dataset])


def drop_suppression_list(instance: Dataset, **signal: Any) -> None:
    """Take a dataset that is being deleted out of the jobs that suppress by it. It checks no role.

    They lose their mailing files too, which would otherwise take its people back in unnoticed.
    """
    for job in Job.objects.filter(suppression_lists=instance).order_by("pk").select_for_update(of=["self"]):
        job.suppression_lists.remove(instance)
        DerivedGrant.objects.filter(subject=job.pk, source=instance.pk).delete()
        job.spec_json = _without_mailing(job.spec_json)
        for run in job.runs.all():
            run.spec_json = _without_mailing(run.spec_json)
            run.resolved_spec_json = _without_mailing(run.resolved_spec_json)
            run.save(update_fields=["spec_json", "resolved_spec_json"])
        commands.outdate(job)


def _without_mailing(spec_json: dict[str, Any]) -> dict[str, Any]:
    if "outputs" not in spec_json:
        return spec_json
    return spec_json | {"outputs": [name for name in spec_json["outputs"] if name != "mailing"]}


@transaction.atomic
def edit_cells(user: User, job: Job, row: int, values: Mapping[str, str | None]) -> None:
    """Set cells of the merged row that an input row is in, by their columns. None takes an edit back."""
    commands.lock_complete(user, job)
    if not 0 <= row < line_count(job, "entities"):
        raise InputError(f"This job has no row {row}.")
    [number] = entities_of(job, [row])
    [merged] = take_lines(job, "merged", [number])
    [line] = take_lines(job, "entities", [row])
    name = RowName(key=key_text(line["#key"]), source=line["source"], id=line["id"])
    columns = merged_columns(Setup.of(job).sample, job.resolved_spec)
    of_entity = {(edit.source, edit.id, edit.key) for edit in edits_of(job, merged["entity_id"])}
    of_entity.add((name.source, name.id, name.key))
    earlier = [
        each for each in job.edits.all() if (each.edit.source, each.edit.id, each.edit.key) in of_entity
    ]
    for given, value in values.items():
        column = column_named(columns, given).name
        replaced = [each.pk for each in earlier if each.edit.column == column]
        job.edits.filter(pk__in=replaced).delete()
        if value is None:
            continue
        rule = job.summary["merge_rules"][column]["rule"]
        if not replaced and lifts_opt_out(pa.array([merged[column]], TEXT), pa.array([value], TEXT), rule)[0]:
            raise InputError(f"{column} holds an opt-out, which no edit lifts. Correct the file that has it.")
        edit = Edit.of(name, merged["entity_id"], column, value, user.get_username())
        CellEdit.objects.create(job=job, edit_json=commands.storable(edit))
    if values:
        commands.outdate(job)
        audit(user, "edit cells", job, f"cells: {len(values)}")


def edits_of(job: Job, entity_id: str | None = None) -> list[Edit]:
    """Return the edits of one entity, or all, that the result holds. Their entity ids are up to date."""
    if "edits" not in job.summary["tables"]:
        return []
    with open_result(job, "edits.parquet") as file:
        edits = read_edits(Table("The edits", pq.read_table(file)))
    return [edit for edit in edits if entity_id in (None, edit.entity_id)]


def _check(job: Job, spec: Spec, suppression: Iterable[Dataset] = ()) -> None:
    sample = replace(Setup.of(job).sample, suppression=tuple(map(preview.sample, suppression)))
    check_outputs(sample, spec, merged_columns(sample, spec))
