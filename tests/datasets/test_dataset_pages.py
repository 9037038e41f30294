import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile

from core.figures import number
from datasets.models import Dataset
from jobs.models import Job
from linkwright.core.wording import percent


def upload(client, work, name, content, **fields):
    sent = {"file": SimpleUploadedFile(name, content), **fields}
    address = client.post("/datasets/upload/", sent, headers={"Accept": "application/json"}).json()["next"]
    assert "Reading" in client.get(address).text
    work()
    return address


def test_the_preview_says_how_the_file_was_read_and_profiles_its_columns(client, work):
    address = upload(
        client, work, "donors.csv", b"Our donors\n\nname;city;zip\nAnn;Bern;007\nBob;Bern;\nCy;Zug;12\n"
    )
    page = client.get(address)
    assert "separated by semicolons, with the column names on line 3" in page.text
    assert page.context["rows"][0] == (0, ["Ann", "Bern", "007"])
    assert [number for number, _ in client.get(address, {"q": "zug"}).context["rows"]] == [2]
    profile = client.get(f"{address}columns/").text
    assert "66.7%" in profile
    assert 'Bern <span class="muted">×2' in profile


def test_a_file_that_cannot_be_read_says_where_and_why(client, work):
    page = client.get(upload(client, work, "bad.csv", b"name,city\nAnn,Bern\nBob,Bern,extra\nCy,Zug\n")).text
    assert "bad.csv, line 3" in page


def test_an_upload_with_no_file_says_so(client):
    response = client.post("/datasets/upload/", headers={"Accept": "application/json"})
    assert (response.status_code, response.json()) == (400, {"error": "Choose a file to upload."})


def test_a_workbook_with_several_sheets_asks_for_one(client, work):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, name in ((book.active, "Ann"), (book.create_sheet(" Second  sheet"), "Bob")):
        sheet.append(["name", "city"])
        sheet.append([name, "Bern"])
    book.save(file)
    address = upload(client, work, "book.xlsx", file.getvalue())
    assert 'value=" Second  sheet"' in client.get(address).text
    assert client.post(f"{address}sheet/?next=//elsewhere", {"sheet": " Second  sheet"}).url == address
    work()
    assert client.get(address).context["rows"] == [(0, ["Bob", "Bern"])]
    assert "Is it the wrong sheet?" in client.get(address).text
    for sheet in ("Sheet", "No such sheet"):
        client.post(f"{address}read-again/", {"sheet": sheet, "header_row": ""})
        work()
        assert client.get(address).context["rows"] == [(0, ["Ann", "Bern"])]


def test_the_user_can_say_that_the_first_row_is_data(client, dataset_of, work):
    dataset = dataset_of()
    client.post(f"/datasets/{dataset.pk}/read-again/", {"header_row": "0"})
    work()
    assert Dataset.objects.get().rows == dataset.rows + 1


def test_a_truth_file_can_be_attached(client, dataset_of, work):
    dataset = dataset_of()
    upload(client, work, "truth.json", b'{"p1": ["p2"]}', kind="truth")
    truth = Dataset.objects.get(kind="truth")
    assert client.get(f"/datasets/{truth.pk}/").context["rows"] == [(0, ["p1", "p2"])]
    client.post(f"/datasets/{dataset.pk}/save/", {"name": "Donors", "truth": truth.pk})
    assert Dataset.objects.get(name="Donors").truth == truth


def test_deleting_first_names_what_goes_with_it(client, ready):
    address = f"/datasets/{ready.sources[0].pk}/delete/"
    assert "The job “People”" in client.get(address).text
    assert Job.objects.exists()
    client.post(address)
    assert not Job.objects.exists()
    assert not Dataset.objects.exists()


def test_figures_never_round_to_all_or_nothing():
    assert [percent(share) for share in (0, 1e-6, 0.5, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "50%",
        ">99.9%",
        "100%",
    ]
    assert [number(value) for value in (1200, 2 / 3, -1e-9, -3)] == ["1,200", "0.6667", "0", "−3"]


def test_rows_are_sorted_filtered_and_searched_through_an_index(client, work, monkeypatch):
    monkeypatch.setattr("linkwright.tables.word_index.MIN_ROWS", 1)
    text = "name,gave\nAnn Lee,£30.00\nAl Joanns,£9.50\nCy Lee,£100.00\n"
    address = upload(client, work, "gifts.csv", text.encode())

    def rows(query):
        return [number for number, _ in client.get(f"{address}?{query}").context["rows"]]

    assert rows("sort=gave") == [1, 0, 2]
    assert rows("q=lee&sort=gave&desc=1") == [2, 0]
    assert rows("f.gave=<50&f.name=lee") == [0]
    assert rows("sort=no+such+column") == [0, 1, 2]
    assert rows("q=ann") == [0]  # The index finds the start of a word,
    assert rows("q=oann") == [1]  # and only where it finds none are the cells read.
