"""Lasting lists: a fitted pipeline, with a store of source records, entities, decisions and changes."""

from linkwright.lists.answers import (
    Change,
    Doubt,
    Entity,
    Feed,
    Link,
    ListInfo,
    LoadReport,
    Match,
    MergedValue,
    Reason,
    Receipt,
    Record,
    Revision,
    RowChange,
    SourceInfo,
)
from linkwright.lists.errors import ListBusy, LoadHeld, NotInList, WasErased
from linkwright.lists.kept_list import KeptList, open_list

__all__ = [
    "Change", "Doubt", "Entity", "Feed", "KeptList", "Link", "ListBusy", "ListInfo", "LoadHeld", "LoadReport",
    "Match", "MergedValue", "NotInList", "Reason", "Receipt", "Record", "Revision", "RowChange", "SourceInfo",
    "WasErased", "open_list",
]  # fmt: skip
