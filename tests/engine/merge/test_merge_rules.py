from itertools import permutations

import pytest

from linkwright import InputError
from linkwright.results.folder import download
from linkwright.tables.table import Table
from tests.engine.merge.test_merging import merged, one_entity
from tests.engine.scored import concluded, lines, table

NEWEST = {"street": {"rule": "newest", "by": "updated"}}


def folded_in(master, new, pairs, **settings):
    return concluded(master, new, pairs=pairs, kind="update", id_a="entity_id", id_b="id", **settings)


@pytest.mark.parametrize("column", ["id", "zip", "account", "phone", "street"])
def test_numbers_that_are_no_dates_cannot_say_which_row_is_newest(column):
    rows = table("""id,name,zip,account,phone,street
    10001,Al,43210,120304,555-010-1234,12 Marsh Lane
    10002,Al,44101,41234,555-010-1235,1200 May Street""")
    with pytest.raises(InputError, match="holds no dates"):
        merged(rows, merge_rules={"name": {"rule": "newest", "by": column}})


@pytest.mark.parametrize(
    ("header", "older", "newer"),
    [("updated", "43831", "45000"), ("year", "2019", "2021"), ("at", "20191231", "20200101"),
     ("at", "31-Dec-19", "1-Jan-20"), ("at", "2019-12", "2020-01"), ("at", "May 5 2019", "Jan 2 2020")],
)  # fmt: skip
def test_dates_as_people_write_them_say_which_row_is_newest(header, older, newer):
    rows = table(f"id,name,{header}\n1,Old,{older}\n2,Old,{older}\n3,New,{newer}")
    assert merged(rows, merge_rules={"name": {"rule": "newest", "by": header}})["name"] == "New"


@pytest.mark.parametrize("rules", [NEWEST, {}])
def test_a_row_with_no_street_never_beats_a_full_address(rules):
    rows = table("id,name,street,city,updated\n1,Al,1 Oak St,Ely,2020-01-01\n2,Al,,Rye,2024-01-01")
    assert merged(rows, merge_rules=rules).items() >= {"street": "1 Oak St", "city": "Ely"}.items()


ARRIVALS = ["1 Oak St,2020-01-01", "2 Elm Rd,2021-06-01 09:30", "3 Ash Way,2022-01-01", ",2023-01-01"]


@pytest.mark.parametrize("order", list(permutations(ARRIVALS))[::3])
@pytest.mark.full
def test_the_newest_address_wins_in_whatever_order_the_updates_come(order):
    master = table(f"entity_id,name,street,updated\nM,Al,{order[0]}")
    for arrival in order[1:]:
        result = folded_in(
            master, table(f"id,name,street,updated\nx,Al,{arrival}"), {"Mx": 1}, merge_rules=NEWEST
        )
        master = Table("merged", download(result, "merged"))
    (row,) = master.cells.to_pylist()
    assert (row["street"], row["updated"], row["street (value as of)"]) == (
        "3 Ash Way",
        "2023-01-01",
        "2022-01-01",
    )


def test_every_distinct_value_is_real_is_spelt_once_and_names_its_own_source():
    rows = table("id,name,phone\n1,Al,348-651-0063\n2,Al,(348) 6510063\n3,Al,N/A\n4,Al,555 010 2222")
    result = one_entity(rows, merge_rules={"phone": "keep-all"})
    values, sources = (lines(result, name)[0]["phone"].split(" | ") for name in ("merged", "sources"))
    written = {f"a:{row['id']}": row["phone"] for row in rows.cells.to_pylist()}
    assert sorted("".join(filter(str.isdigit, value)) for value in values) == ["3486510063", "5550102222"]
    assert [written[source] for source in sources] == values
    lost = [row["lost"] for row in lines(result, "lost") if row["column"] == "phone"]
    assert sorted(lost + values) == sorted(written.values())


def test_only_values_that_the_list_took_count_as_changed_and_each_once():
    master = table("entity_id,surname,city,phone\nM,Poe,Ely,5550101 | 5550102")
    new = table("id,surname,city,phone\nx,Pow,Rye,5550102\ny,Poe,Rye,5550101")
    result = folded_in(master, new, {"Mx": 1, "My": 1, "xy": 1}, merge_rules={"phone": "keep-all"})
    found = [(row["change"], row["column"], row["kept"]) for row in lines(result, "changes") if row["column"]]
    assert found == [("changed", "city", "Rye"), ("differs", "surname", "Poe")]
    assert result.summary["changes"]["changed"] == 1
