import pandas as pd
import pytest

import linkwright
from tests.engine.people import groups


def vendors(*tax_ids, header="tax_id", names=None):
    names = names or [f"Firm {n}" for n in range(len(tax_ids))]
    return pd.DataFrame({"id": range(len(tax_ids)), "name": names, header: tax_ids})


def ruled(rows, **rules):
    return linkwright.link(rows, id="id", columns=["name"], metric="exact", level=1, **rules)


@pytest.mark.parametrize("header", ["tax_id", "code"])
@pytest.mark.parametrize("stand_in", ["PENDING", "N/A", "00-0000000", "see file", "-"])
def test_a_stand_in_is_neither_the_same_id_nor_a_different_one(stand_in, header):
    rows = vendors(stand_in, stand_in, "45-5380722", "455380722", "83-2487862", header=header)
    job = ruled(rows, always_link=header)
    assert groups(job) == ["2 3"]
    assert f"{stand_in!r} (2)" in job.summary["warnings"][-1]
    namesakes = rows.assign(name=["Acme", "Bolt", "Acme", "Cogs", "Cogs"])
    for condition in ("differs", "dissimilar"):
        assert groups(ruled(namesakes, never_link=f"{header} {condition}")) == ["0 2"]


def test_the_rules_method_ignores_stand_ins_too():
    rows = vendors("TBD", "TBD", "45-5380722", "45-5380722")
    assert groups(linkwright.link(rows, id="id", method="rules", rules="tax_id")) == ["2 3"]


@pytest.mark.parametrize(
    ("header", "values"),
    [("status", ["Pending", "Paid"]), ("quantity", ["0", "2"]), ("Email allowed", ["Y", "N"])],
)
def test_values_that_are_real_in_their_column_still_count(header, values):
    assert (
        groups(ruled(vendors(*values, header=header, names=["Acme"] * 2), never_link=f"{header} differs"))
        == []
    )


def test_a_number_that_many_names_share_is_a_stand_in_and_a_busy_customers_is_not():
    own = [f"71-{4_000_000 + 37 * n}" for n in range(100)]
    busy = ["Acme"] * 19 + ["Acme Inc"]
    rows = vendors(
        *own, *["52-1100457"] * 20, *["38-7702215"] * 20, names=[*map("Firm {}".format, range(120)), *busy]
    )
    assert [len(group.split()) for group in groups(ruled(rows, always_link="tax_id"))] == [20]
