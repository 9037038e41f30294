from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright import InputError, link
from linkwright.results.folder import download
from linkwright.tables.table import Table
from linkwright.text.amounts import read_amounts
from tests.engine.merge.test_merging import merged
from tests.engine.scored import concluded, lines, table


def gifts(*amounts):
    return table("id,name,amount\n" + "\n".join(f'{n},Ann,"{each}"' for n, each in enumerate(amounts)))


@pytest.mark.parametrize(
    ("amounts", "total"),
    [
        (["£1,250.00", "£10.50"], "1260.50"),
        (["1.250,00", "10,5"], "1260.50"),
        (["1 250,00 €", "EUR 3"], "1253.00"),
        (["€1.250", "€20"], "1270"),
        (["1.250", "0.5"], "1.75"),
        (["$1,250", "USD 5"], "1255"),
        (["£20.00", "(£5.00)", "-£1.00", "£-1.00", "2.00-"], "11.00"),
        (["0.1", "0.2", "", "n/a"], "0.3"),
        (["0.0000001", "0.0000001"], "0.0000002"),
        (["99999999999999.99", "0.02"], "100000000000000.01"),
        (["CHF 1'250.-", "CHF 2.50"], "1252.50"),
        (["50,--", "20,– €", "1,—", "5,00-"], "66.00"),
        (["$1,000.00", "$(250.00)", " $  (50.00) ", "–$1.00"], "699.00"),
        (["50 Euro", "eur 5", "(20,00) €"], "35.00"),
        (["", "unknown"], ""),
    ],
)
def test_a_sum_is_exact_however_its_amounts_are_written(amounts, total):
    assert merged(gifts(*amounts), merge_rules={"amount": "sum"})["amount"] == total


@given(st.lists(st.integers(-(10**10), 10**10), min_size=1), st.booleans())
def test_amounts_are_read_back_in_either_style(pennies, decimal_commas):
    written = [f"£{Decimal(each).scaleb(-2):,.2f}" for each in pennies]
    if decimal_commas:
        written = [each.translate(str.maketrans(",.", ".,")) for each in written]
    assert [amount.number * 100 for amount in read_amounts(written)] == pennies


def test_each_file_has_its_own_decimal_mark():
    one = table('id,name,amount\n1,Ann,"1,250"\n2,Bob,"3.50"')
    other = table('id,name,amount\n3,Ann,"1.250"\n4,Cy,"3,50"', "b.csv")
    result = concluded(one, other, pairs={("1", "3"): 0.9}, merge_rules={"amount": "sum"})
    assert [row["amount"] for row in lines(result, "merged")] == ["2500.00", "3.50", "3.50"]


@pytest.mark.parametrize(
    ("amounts", "rule", "message"),
    [
        (["£5", "$5"], "sum", r"several currencies \(\$, £\)"),
        (["£5", "€5"], "max", "several currencies"),
        (["five", "six"], "sum", "holds no numbers"),
        (["five", "six"], "min", "holds no numbers or dates"),
        (["5", "6"], "oldest", "Say which column dates"),
    ],
)
def test_what_cannot_be_calculated_is_refused(amounts, rule, message):
    with pytest.raises(InputError, match=message):
        merged(gifts(*amounts), merge_rules={"amount": rule})


def test_the_lowest_and_highest_go_by_value_and_are_kept_as_written():
    rows = gifts("£9.00", "£1,000.00", "", "£20.00", "-£3.00")
    assert merged(rows, merge_rules={"amount": "max"})["amount"] == "£1,000.00"
    assert merged(rows, merge_rules={"amount": "min"})["amount"] == "-£3.00"
    assert merged(rows, merge_rules={"amount": "count"})["amount"] == "4"


def test_the_oldest_value_goes_by_the_date_beside_it():
    rows = table("""id,name,campaign,created
    1,Ann,Spring,02/03/2021
    2,Ann,First,28/11/2019
    3,Ann,Undated,
    4,Ann,Spring,01/01/2024""")
    assert merged(rows, merge_rules={"campaign": "oldest"})["campaign"] == "First"
    for rule, day in [("oldest", "28/11/2019"), ("min", "28/11/2019"), ("max", "01/01/2024")]:
        assert merged(rows, merge_rules={"created": rule})["created"] == day


def test_ranked_sources_give_every_column_that_has_no_rule():
    one, other = (
        table("id,name,town,job\n1,Ann,Bath,Vet"),
        table("id,name,town,job\n2,Ann,York,Cook", "b.csv"),
    )
    settings = {"ranked_sources": ["b", "a"], "merge_rules": {"job": "prefer-a-b"}}
    [row] = lines(concluded(one, other, pairs={("1", "2"): 0.9}, **settings), "merged")
    assert (row["town"], row["job"]) == ("York", "Vet")


def test_an_update_carries_totals_on():
    rules = {"amount": "sum", "gift": "count"}
    first = table("id,name,amount,gift\n1,Ann,£5.00,g1\n2,Ann,£7.00,g2")
    master = Table("master", download(concluded(first, pairs={("1", "2"): 0.9}, merge_rules=rules), "merged"))
    new, entity = table("id,name,amount,gift\n3,Ann,£1.50,g3", "b.csv"), master.cells["entity_id"][0].as_py()
    settings = {
        "kind": "update",
        "id_a": "entity_id",
        "id_b": "id",
        "merge_rules": rules,
        "columns": ["name"],
    }
    [row] = lines(concluded(master, new, pairs={(entity, "3"): 0.9}, **settings), "merged")
    assert (row["amount"], row["gift"]) == ("13.50", "3")


def folded(earlier, rows, rules, id_b=""):
    """Fold rows into an earlier job's merged list, linking those of one name."""
    master, new = Table("master", download(earlier, "merged")), table(rows, "b.csv")
    settings = {"kind": "update", "id_a": "entity_id", "id_b": id_b, "columns": ["name"]}
    ids = new.column(id_b).to_pylist() if id_b else [str(row + 1) for row in range(len(new))]
    [ann] = [row["entity_id"] for row in master.cells.to_pylist() if row["name"] == "Ann"]
    pairs = {(ann, own): 0.9 for own, name in zip(ids, new.column("name").to_pylist(), strict=True) if name}
    return concluded(master, new, pairs=pairs, merge_rules=rules, always_link="name", **settings)


@pytest.mark.parametrize(
    ("row", "is_new"),
    [
        ("g1,Ann,Ely,£5.00,2024-01-15,card", False),
        ("g1,Ann,Hull,5,15/01/2024,cash", False),
        ("g9,Ann,Ely,£5.00,2024-01-15,card", True),
        ("g1,Ann,Ely,£5.00,2024-02-15,card", True),
    ],
)
def test_an_update_adds_no_row_to_a_total_twice(row, is_new):
    rules, header = {"amount": "sum", "paid by": "count"}, "id,name,town,amount,date,paid by\n"
    first = table(header + "g1,Ann,Ely,£5.00,2024-01-15,card\ng2,Ann,Ely,£7.00,2024-01-20,card")
    result = concluded(first, pairs={("g1", "g2"): 0.9}, merge_rules=rules)
    result = folded(result, header + "g3,Ann,Ely,£1.00,2024-01-25,card", rules, id_b="id")
    result = folded(result, header + f"{row}\ng4,Ann,Ely,£0.50,2024-03-01,card", {}, id_b="id")
    [ann] = lines(result, "merged")
    assert (ann["amount"], ann["paid by"]) == (("18.50", "5") if is_new else ("13.50", "4"))
    assert any("not added again: 1." in each for each in result.summary["warnings"]) != is_new


def test_rows_with_no_id_are_added_as_often_as_one_file_has_them():
    rules, header, gift = {"amount": "sum"}, "name,amount,date\n", "Ann,£5.00,2024-01-15\n"
    result = concluded(table(header + gift + ",£2.00,2024-01-16"), pairs={}, merge_rules=rules, id_a=None)
    for rows in (gift + gift + ",£2.00,2024-01-16", gift):
        result = folded(result, header + rows, rules)
        assert [row["amount"] for row in lines(result, "merged")] == ["10.00", "2.00"]


def test_a_total_of_thousands_of_rows_fits_a_workbook_and_knows_them_all():
    rules, rows = {"amount": "sum"}, [f"{number},Ann,1" for number in range(2600)]
    first = table("\n".join(["id,name,amount", *rows]))
    pairs = {("0", str(number)): 0.9 for number in range(1, 2600)}
    result = concluded(first, pairs=pairs, merge_rules=rules, always_link="name")
    assert max(map(len, lines(result, "merged")[0].values())) <= 32_767
    result = folded(result, "\n".join(["id,name,amount", *rows[1:], "new,Ann,1"]), rules, id_b="id")
    assert [row["amount"] for row in lines(result, "merged")] == ["2601"]


def test_an_update_adds_to_a_total_that_was_corrected_by_hand(tmp_path):
    def saved(name, rows):
        (tmp_path / name).write_text("id,name,amount\n" + rows)
        return tmp_path / name

    settings = {"id": "id", "method": "tolerance", "columns": ["name"], "level": 1}
    job = link(saved("a.csv", "1,Ann,500\n2,Ann,7\n3,Bob,1"), merge_rules={"amount": "sum"}, **settings)
    ann = job.merged.entity_id[0]
    assert "rows counted" not in str(link(job.merged, id="entity_id").summary["spec"]["columns"])
    job = job.edit(ann, "amount", "12").update(saved("b.csv", "4,Ann,3"))
    assert (job.merged.amount[0], job.summary["warnings"]) == ("15", [])
    job = job.edit(ann, "amount", "20")
    assert job.merged.amount[0] == "20"
    assert job.update(saved("c.csv", "5,Ann,1")).merged.amount[0] == "21"


def test_currencies_in_a_column_of_their_own_are_not_added_up():
    rows = table("id,name,amount,amount GBP,items,Currency\n1,Ann,5,5,1,gbp\n2,Ann,10,8,2,EUR\n3,Ann,,,,USD")
    with pytest.raises(InputError, match=r"several currencies \(EUR, GBP\)"):
        merged(rows, merge_rules={"amount": "sum"})
    found = merged(rows, merge_rules={"amount GBP": "sum", "items": "sum"})
    assert (found["amount GBP"], found["items"]) == ("13", "3")
    one_currency = table("id,name,amount,Currency\n1,Ann,5,£\n2,Ann,10,GBP")
    assert merged(one_currency, merge_rules={"amount": "sum"})["amount"] == "15"
