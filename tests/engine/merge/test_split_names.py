"""Whole names are split to fill a merged list of three files, and no word of them is lost."""

import pandas as pd
import pytest

import linkwright

COLUMNS = ["First Name+Surname=Name=Name:kind=full_name", "Email"]


def job_of(*names, **members_columns):
    members = pd.DataFrame({"First Name": ["Thandiwe", "Bob"], "Surname": ["Okonkwo", "James"]})
    files = [
        members.assign(**members_columns),
        pd.DataFrame({"Name": names}),
        pd.DataFrame({"Name": ["Di Moss"]}),
    ]
    files = [
        file.assign(Email=[f"{letter}{row}@example.org" for row in file.index])
        for letter, file in zip("abc", files, strict=True)
    ]
    return linkwright.link(*files, columns=COLUMNS, method="tolerance", level=1)


def names_in(job, title="Title"):
    return set(job.merged[[title, "First Name", "Surname"]].itertuples(index=False, name=None))


def test_titles_get_a_column_before_the_given_names():
    job = job_of("Dr Ann Cole", "Mrs Hart", "Wu, Prof. Li")
    assert list(job.merged)[:3] == ["entity_id", "Title", "First Name"]
    assert names_in(job) >= {("Dr", "Ann", "Cole"), ("Mrs", "", "Hart"), ("Prof.", "Li", "Wu")}


def test_names_without_titles_add_no_column():
    assert "Title" not in job_of("Ann Cole", "Ann Lord").merged


def test_titles_go_into_the_column_that_a_file_has_for_them():
    job = job_of("Dr Ann Cole", Salutation=["Ms", ""])
    assert "Title" not in job.merged
    assert names_in(job, "Salutation") >= {("Dr", "Ann", "Cole"), ("Ms", "Thandiwe", "Okonkwo")}


def test_a_column_of_job_titles_keeps_its_name_and_its_values():
    merged = job_of("Dr Ann Cole", Title=["Treasurer", "Chair"]).merged
    assert (set(merged["Title"]), set(merged["Title of name"])) == ({"", "Treasurer", "Chair"}, {"", "Dr"})


def test_a_title_outlasts_an_update():
    new = pd.DataFrame({"First Name": ["Ann"], "Surname": ["Cole"], "Email": ["b0@example.org"]})
    updated = job_of("Dr Ann Cole").update(new)
    assert ("Dr", "Ann", "Cole") in names_in(updated)
    assert "Title" not in str(updated.summary["spec"]["columns"])


@pytest.mark.parametrize(
    ("word", "column"),
    [("Ann", "First Name"), ("THANDIWE", "First Name"), ("Kowalczyk", "Surname"), ("James", "Surname")],
)
def test_a_word_alone_goes_where_it_is_usually_found(word, column):
    row = job_of(word, "Cy Hart", "Eve Wu", "Flo Dunn").merged.set_index("Email").loc["b0@example.org"]
    assert row[column] == row["First Name"] + row["Surname"] == word


def test_of_two_files_the_second_s_whole_name_fills_the_first_s_parts():
    members = pd.DataFrame({"First Name": ["Thandiwe", "Bob"], "Surname": ["Okonkwo", "James"]})
    guests = pd.DataFrame({"Name": ["Cole, Ann", "Bob James"]})
    job = linkwright.link(members, guests, columns=["First Name+Surname=Name:kind=full_name"])
    parts = set(zip(job.merged["First Name"], job.merged["Surname"], strict=True))
    assert parts == {("Thandiwe", "Okonkwo"), ("Bob", "James"), ("Ann", "Cole")}
