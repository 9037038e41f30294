"""Frames of pandas, polars and Arrow go in, and come back with their types."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import linkwright

LONG_ID = 2**60 + 1  # A float can't hold it.
PEOPLE = pa.table(
    {
        "id": [LONG_ID, 2, 3],
        "name": ["Ann Lee", "Ann Lee", "Bob Cole"],
        "children": [2, 2, None],
        "height": [1.75, 1.75, None],
        "member": [True, True, None],
        "born": [date(1970, 1, 2), date(1970, 1, 2), None],
        "seen": [datetime(2020, 5, 6, 7, 8, 9, 123, UTC)] * 2 + [None],
        "paid": [Decimal("10.50"), Decimal("10.50"), None],
        "waited": [timedelta(days=2), timedelta(days=2), None],
        "size": pa.array(["S", "S", None]).dictionary_encode(),
    }
)
OTHERS = pa.table({"id": [3, 2], "name": ["Cy Young", "Bob Cole"], "children": [1, 4], "score": [7, 8]})
LIBRARIES = {
    "pandas": lambda table: table.to_pandas().convert_dtypes(),
    "polars": pl.from_arrow,
    "arrow": lambda table: table,
}
each_library = pytest.mark.parametrize("given", LIBRARIES.values(), ids=LIBRARIES)


def link(*sources, **settings):
    return linkwright.link(
        *sources, **{"id": "id", "columns": "name", "metric": "exact", "level": 1} | settings
    )


def rows(frame):
    return pa.table(frame).to_pylist()


@each_library
def test_the_merged_list_comes_back_in_the_library_and_the_types_that_came_in(given):
    job = link(given(PEOPLE))
    assert type(job.merged) is type(job.links) is type(given(PEOPLE))
    merged = pa.table(job.merged).drop_columns(["entity_id", "id"])
    assert merged.to_pylist() == PEOPLE.drop_columns("id").to_pylist()[1:]
    assert pa.types.is_dictionary(merged["size"].type)
    assert [(row["id_a"], row["id_b"]) for row in rows(job.links)] == [(LONG_ID, 2)]
    assert [row["id"] for row in rows(job.entities)] == [LONG_ID, 2, 3]


def test_a_result_joins_on_an_integer_id_and_on_an_index():
    a, b = PEOPLE.to_pandas(), OTHERS.to_pandas()
    links = link(a.set_index("id"), b).links
    assert links[["id_a"]].merge(a, left_on="id_a", right_on="id").name.tolist() == ["Bob Cole"]
    joined = link(pl.from_arrow(PEOPLE), b).links.join(pl.from_arrow(OTHERS), left_on="id_b", right_on="id")
    assert joined["children"].to_list() == [4]


def test_attached_and_unmatched_rows_and_an_update_keep_each_files_types():
    job = link(PEOPLE, OTHERS)
    attached = rows(job.table("attached"))
    assert [(row["children"], row["children_b"], row["score"]) for row in attached][1:] == [
        (2, None, None),
        (None, 4, 8),
    ]
    assert rows(job.table("unmatched_b")) == OTHERS.to_pylist()[:1]
    assert [row["children"] for row in rows(link(PEOPLE).update(OTHERS).merged)] == [2, 4, 1]


def test_what_would_lose_by_its_type_stays_text():
    b = pa.table({"id": ["007"], "name": ["Bob Cole"], "children": ["01"]})
    job = link(PEOPLE, b)
    assert [(row["id_a"], row["id_b"]) for row in rows(job.links)] == [(3, "007")]
    assert [row["id"] for row in rows(job.entities)][2:] == ["3", "007"]
    assert rows(job.merged)[-1]["children"] == "01"
    kept = link(PEOPLE, OTHERS.set_column(1, "name", [["Ann Lee"] * 2]), merge_rules={"children": "keep-all"})
    assert all(isinstance(row["children"], str) for row in rows(kept.merged))


def test_ordered_categories_keep_their_order():
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True)
    assert (
        link(pd.DataFrame({"id": [1, 2], "name": ["x", "y"], "size": sizes})).merged["size"].dtype
        == sizes.dtype
    )


def test_a_stream_that_can_be_read_only_once_keeps_its_types():
    assert rows(link(PEOPLE.to_reader()).entities)[0]["id"] == LONG_ID


@each_library
def test_assign_finds_rows_by_id_in_any_order_and_tells_the_files_apart(given):
    job = link(given(PEOPLE), given(OTHERS))
    entity = {(row["source"], row["id"]): row["entity_id"] for row in rows(job.entities)}
    for source, table in (("a", PEOPLE.take([2, 1])), ("b", OTHERS)):
        assigned = job.assign(job.assign(given(table)))
        assert type(assigned) is type(given(table))
        assert list(rows(assigned)[0]) == [*table.column_names, "entity_id"]
        assert [row["entity_id"] for row in rows(assigned)] == [entity[source, 3], entity[source, 2]]
    assert rows(job.assign(given(OTHERS.select(["id"])), "b", column="who"))[1]["who"] == entity["a", 3]


def test_assign_keeps_an_index_and_blank_rows_where_there_is_no_id():
    frame = pd.DataFrame({"name": ["Ann", None, "Ann"]}, index=[9, 9, 4])
    assigned = link(frame, id=None).assign(frame)
    assert assigned.index.tolist() == [9, 9, 4]
    assert assigned.entity_id.factorize()[0].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("settings", "frame", "message"),
    [
        ({}, OTHERS.select(["id"]), "Several files have these ids"),
        ({}, pa.table({"id": [99]}), "no row with the id '99'"),
        ({}, PEOPLE.drop_columns("id"), "has no column 'id'"),
        ({"id": None}, PEOPLE.take([2, 1, 0]), "just its rows, in order"),
        ({}, "people.csv", "not a str"),
    ],
)
def test_assign_refuses_a_frame_that_it_cannot_place(settings, frame, message):
    with pytest.raises(linkwright.InputError, match=message):
        link(PEOPLE, OTHERS, **settings).assign(frame)


@pytest.mark.parametrize("given", [pl.LazyFrame({"name": ["x"]}), pd.Series(["x"]), [["x"]]], ids=range(3))
def test_what_is_no_table_is_refused(given):
    with pytest.raises(linkwright.InputError, match=type(given).__name__):
        linkwright.link(given)


def test_a_column_of_the_callers_own_arrow_type_comes_back():
    class Tag(pa.ExtensionType):  # Such a type has no hash.
        def __init__(self):
            super().__init__(pa.string(), "tag")

        def __arrow_ext_serialize__(self):
            return b""

        @classmethod
        def __arrow_ext_deserialize__(cls, storage_type, serialized):
            return cls()

    tags = pa.ExtensionArray.from_storage(Tag(), pa.array(["x", "x", "y"]))
    people = PEOPLE.select(["id", "name"]).to_pandas().assign(tag=pd.arrays.ArrowExtensionArray(tags))
    job = linkwright.link(people, id="id", method="tolerance", columns=["name"], level=1)
    assert job.merged["tag"].tolist() == ["x", "y"]
