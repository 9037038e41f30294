"""What is known of datasets before a job is set up: their ids, and the truth that goes with them."""

import re
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from core.models import Role
from datasets.models import Dataset
from datasets.services import store
from linkwright.spec import Spec
from linkwright.tables.slices import take_rows
from linkwright.tables.table import name_key

_ID_NAME = re.compile(r"(rec|record|row|unique|entity|u)?id")
_ID_ENDING = re.compile(r"(?i:(\b|_)(id|no|nr))$|[a-z]I[Dd]$")
_CODE = re.compile(r"[^\s@]*\d[^\s@]*")  # One word with a digit in it, and no e-mail address.
_CODES_TESTED = 200
_MIN_DISTINCT = 0.8  # Of the rows. A column with fewer values was never meant for their ids.


def id_columns(dataset: Dataset) -> list[str]:
    """Those with a different value in every row."""
    return [column["name"] for column in dataset.profile if column["distinct"] == dataset.rows]


def likely_id(dataset: Dataset, *, first_is_evidence: bool = False) -> str | None:
    """A unique column that is named as ids are, or else a first column of unique codes.

    A unique column further along, such as a tax number, is left as evidence.
    """
    unique = id_columns(dataset)
    if named := [name for name in unique if _ID_NAME.fullmatch(name_key(name))]:
        return named[0]
    if not unique or (first := unique[0]) != dataset.columns[0]:
        return None
    if _ID_ENDING.search(first):
        return first
    if first_is_evidence or len(dataset.columns) == 1:
        return None
    return first if _starts_with_codes(dataset) else None


def why_not_id(dataset: Dataset, name: str) -> str:
    """Return a sentence that says why a column can't be the id, or "" if it can."""
    column = next((each for each in dataset.profile if name_key(each["name"]) == name_key(name)), None)
    if column is None:
        fault = "there is no such column"
    elif column["distinct"] < column["filled"]:
        value, count = column["commonest"][0]
        fault = f"{count:,} rows have the value “{value[:60]}”"
    elif empty := dataset.rows - column["filled"]:
        fault = f"it is empty in {empty:,} row{'s' * (empty != 1)}"
    else:
        return ""
    return f"{name} can’t be the id of {dataset.name}, because {fault}."


def why_no_likely_id(dataset: Dataset) -> str:
    """Return why a column that looks like the id can't be it, or "" if there is no such column."""
    for place, column in enumerate(dataset.profile):
        name = column["name"]
        if column["distinct"] < _MIN_DISTINCT * dataset.rows:
            continue
        if _ID_NAME.fullmatch(name_key(name)) or (
            place == 0 and (_ID_ENDING.search(name) or _starts_with_codes(dataset))
        ):
            return why_not_id(dataset, name)
    return ""


def _starts_with_codes(dataset: Dataset) -> bool:
    with store.open_rows(dataset) as file:
        cells = take_rows(file, range(min(dataset.rows, _CODES_TESTED)), dataset.columns[:1]).column(0)
    return len(cells) > 0 and all(_CODE.fullmatch(cell.strip()) for cell in cells.to_pylist())


def without_column_names(spec: Spec) -> Spec:
    """Return the spec without the settings that name columns, which don't hold for other datasets."""
    return spec.replace(columns=(), id_a=None, id_b=None, more_ids=(), truth_column=None, merge_rules={})


def with_id_columns(spec: Spec, ids: Sequence[str | None]) -> Spec:
    """Return the spec with each source known by its column in `ids`, or by row number where it has none."""
    # After the first source, None would stand for the same column as in the first.
    first, *later = [name or "" for name in ids]
    return spec.replace(id_a=first or None, id_b=later[0] if later else None, more_ids=later[1:])


def truth_for(*sources: Dataset) -> Dataset | None:
    """Return the attached truth, if it is about just these datasets in this order."""
    if len(sources) == 1:
        return None if _side(sources[0]) else sources[0].truth
    if len(sources) != 2:
        return None
    a, b = sources
    if a.truth_id == b.truth_id:
        return a.truth if (_side(a), _side(b)) in (("a", "b"), (None, None)) else None
    copies = _unprepared(b)
    is_copied = copies.recipe and _side(b) == "b" and _unprepared(a) in map(_unprepared, copies.sources.all())
    return b.truth if is_copied and likely_id(a) == copies.recipe["how"]["id_column"] else None


def visible_truth(user: User, truth: Dataset | None) -> Dataset | None:
    """Return the truth if the user may see it. A dataset can be shared without the one attached to it."""
    return truth if truth and truth.allows(user, Role.VIEWER) else None


def with_partner(dataset: Dataset, among: QuerySet[Dataset]) -> tuple[Dataset, ...]:
    """Return a dataset and any that it was made to be linked with, in the order of a job's sources."""
    side, made = _side(dataset), _unprepared(dataset)
    if side is None or dataset.truth_id is None:
        return (dataset,)
    twins = Q(truth=dataset.truth_id, recipe__part="b" if side == "a" else "a")
    partner = among.filter(twins | Q(pk__in=made.sources.all()), kind=Dataset.Kind.ROWS).first()
    if partner is None:
        return (dataset,)
    return (partner, dataset) if side == "b" else (dataset, partner)


def _unprepared(dataset: Dataset) -> Dataset:
    """Preparing keeps the rows and their order, so it leaves a dataset in the place of its source."""
    while dataset.recipe and dataset.recipe["how"]["kind"] == "preparation":
        dataset = dataset.sources.get()
    return dataset


def _side(dataset: Dataset) -> str | None:
    """Return "a" or "b" for a dataset that was made as one of two."""
    part = _unprepared(dataset).recipe.get("part")
    return part if part in ("a", "b") else None
