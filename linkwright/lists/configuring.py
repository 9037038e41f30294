"""Changing a list's settings, and fitting its model again."""

from typing import Any

from linkwright import pipeline
from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists.answers import Revision
from linkwright.lists.settings import FIXED_SETTINGS, NO_COLUMNS
from linkwright.lists.state import State
from linkwright.lists.writing import RecordChanges, Writer
from linkwright.options import with_settings
from linkwright.progress import SILENT, Progress
from linkwright.spec import OUTPUT_SETTINGS

_TAUGHT = ("always_link", "never_link", "vocabulary")


def refit(state: State, by: str = "", progress: Progress = SILENT) -> Revision:
    writer = Writer(state, "refit", by)
    writer.apply(RecordChanges(), refit=True, progress=progress)
    return writer.finish()


def configure(state: State, /, by: str = "", progress: Progress = SILENT, **changes: Any) -> Revision:
    """Change rules, cut-offs, merge rules or other fields of the `spec`."""
    if fixed := sorted(changes.keys() & FIXED_SETTINGS):
        raise InputError(f"A list has no setting {fixed[0]}.")
    if not state.settings.fit:
        raise InputError("Load a file first, so that the settings can be checked against its columns.")
    earlier, writer = state.settings.spec, Writer(state, "configure", by)
    # Rules and a vocabulary have the short forms that a job takes.
    short = {name: value for name, value in changes.items() if name in (*_TAUGHT, "trust")}
    taught = with_settings(earlier, NO_COLUMNS, short)
    changes = {name: value for name, value in changes.items() if name not in short}
    changes |= {name: getattr(taught, name) for name in _TAUGHT}
    spec = earlier.replace(**changes)
    state.settings = state.settings.replace(spec=spec)
    if "columns" in changes:
        state.settings = state.settings.replace(chooses_columns=not spec.columns)
    changed = {name for name in changes if getattr(spec, name) != getattr(earlier, name)}
    if changed - OUTPUT_SETTINGS:  # Any other change may move a record.
        writer.apply(RecordChanges(), refit=True, progress=progress)
    elif len(records := stored.selected(state.connection).in_order(state.settings)):
        # This refuses rules that don't suit the columns.
        pipeline.resolve_spec(records.inputs(state.settings), state.settings.job_spec)
    return writer.finish()
