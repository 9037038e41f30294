"""A copy of what is held about one person, to give to them."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction

from core.models import Owned, audit
from jobs.models import Job
from jobs.results.lines import lines_where, take_lines
from linkwright.tables.cells import TEXT, value_text
from lists.models import List
from privacy.models import PersonRequest
from privacy.services import in_lists, requests
from privacy.services.findings import Visible, dataset_rows, job_rows

_DECISION_FIELDS = ("verdict", "reviewed_by", "reviewed_at", "note")


def export(user: User, request: PersonRequest, numbers: Iterable[int]) -> list[dict[str, Any]]:
    """Return an item for each record, and for each job's merged row and decisions. It is audited."""
    held = requests.chosen(user, request, numbers)
    items: list[tuple[Owned, str, dict[str, Any]]] = []
    for each in held:
        if isinstance(each.subject, List):
            items.append((each.subject, each.place, in_lists.held(each.subject, each.place)))
        else:
            items.append((each.subject, each.place, each.records[0]))
    rows = dataset_rows(held)
    for job in Visible(user).jobs:
        items += [(job, place, content) for place, content in _in_job(job, rows)]
    with transaction.atomic():
        for subject in dict.fromkeys(subject for subject, _, _ in items):
            audit(user, "download", subject, f"one person’s records, for request {request.pk}")
    return [
        {"kind": str(subject._meta.verbose_name), "name": subject.name, "record": place, "held": content}
        for subject, place, content in items
    ]


def _in_job(job: Job, rows: dict[str, list[int]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the job's merged rows and decisions about these rows, without anyone else's values."""
    numbers = list(job_rows(job, rows))
    if not numbers:
        return
    entities = sorted({line["#entity"] for line in take_lines(job, "entities", numbers, ["#entity"])})
    members = take_lines(job, "members", entities, ["rows"])
    own = [
        entity for entity, line in zip(entities, members, strict=True) if set(line["rows"]) <= set(numbers)
    ]
    for merged in take_lines(job, "merged", own):
        yield "merged row", merged
    decided = lines_where(job, "decisions", {"#a": numbers, "#b": numbers}, either=True)
    for number, decision in enumerate(take_lines(job, "decisions", decided), 1):
        yield f"decision {number}", {name: decision[name] for name in _DECISION_FIELDS if name in decision}


def as_table(items: list[dict[str, Any]]) -> pa.Table:
    """Return an export with a line for each filled value, for a spreadsheet."""
    names = ("kind", "name", "record", "field", "value")
    lines = [
        dict(zip(names, (item["kind"], item["name"], item["record"], field, value), strict=True))
        for item in items
        for field, value in _flat(item["held"], "")
    ]
    return pa.Table.from_pylist(lines, pa.schema([(name, TEXT) for name in names]))


def _flat(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list | tuple):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flat(part, f"{path} › {name}" if path else str(name))
    elif text := value_text(value):
        yield path, text
