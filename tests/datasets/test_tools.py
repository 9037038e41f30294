"""Quality checks, geocoding and encoding, on the pages and over REST."""

import io
import logging

import pandas as pd
import pytest

import linkwright
from benchmarks.geocoding import region
from benchmarks.quality import planted
from datasets.models import Dataset
from datasets.services import derive, downloads, preview, quality
from linkwright.errors import InputError
from linkwright.spec import Spec
from linkwright.synth.people import generate_two
from recordlinkage_site.accounts.models import Submission
from tests.privacy import traces
from tests.privacy.conftest import erase, left, members, search  # noqa: F401

SECRET = "plum kettle harbour 91"


def frame(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_the_quality_tables_are_those_of_the_engine(api):
    people, _ = planted(1000, share=0.04)
    at = f"datasets/{api.upload(people.to_csv(index=False))['id']}/quality"
    assert api("GET", at)["status"] == "unchecked"
    assert "not been checked" in api("GET", f"{at}/rules.csv", expect=422)
    expected = linkwright.profile(people, id="id").exceptions
    assert api("POST", at)["exceptions"] == len(expected) > 0
    assert frame(api("GET", f"{at}/exceptions.csv")).values.tolist() == expected.astype(str).values.tolist()
    api("GET", f"{at}/other.csv", expect=404)


def test_a_check_that_fails_leaves_the_dataset_usable_and_can_be_tried_again(api, monkeypatch):
    def refuse(*arguments):
        raise InputError("Too much.")

    at = f"datasets/{api.upload()['id']}"
    with monkeypatch.context() as patched:
        patched.setattr("worker.reading.check_table", refuse)
        assert api("POST", f"{at}/quality").items() >= {"status": "failed", "error": "Too much."}.items()
    assert api("GET", at)["status"] == "ready"
    assert api("POST", f"{at}/quality")["status"] == "checked"


def test_findings_do_not_outlive_the_rows_that_they_are_about(api):
    pk = api.upload()["id"]
    api("POST", f"datasets/{pk}/quality")
    api("PATCH", f"datasets/{pk}", {"header_row": 0})
    assert quality.findings_of(Dataset.objects.get(pk=pk)) is None


def test_geocoding_makes_a_dataset_that_goes_with_its_reference(api):
    asked, reference = region(200)
    rows, known = (
        api.upload(each.to_csv(index=False))["id"] for each in (asked[["id", "address"]], reference)
    )
    assert "latitude" in api("POST", f"datasets/{known}/geocode", {"reference": rows}, expect=422)
    made = api("POST", f"datasets/{rows}/geocode", {"reference": known})
    found = frame(api("GET", f"datasets/{made['id']}/geocoded.csv"))
    assert list(found.geocode_precision) == list(linkwright.geocode(asked[["address"]], reference).precision)
    api("GET", f"datasets/{rows}/geocoded.csv", expect=422)
    assert [each["id"] for each in api("GET", f"datasets/{known}/dependents")] == [made["id"]]


@pytest.mark.full
def test_files_are_encoded_and_linked_and_the_secret_is_kept_nowhere(api, settings, caplog):
    caplog.set_level(logging.DEBUG)
    people, encoded = generate_two(300, 300, seed=1, overlap=0.5), []
    for side in (people.a, people.b):
        pk = api.upload(side.table.cells.to_pandas().to_csv(index=False))["id"]
        api.client.defaults["HTTP_IDEMPOTENCY_KEY"] = pk
        content = api("POST", f"datasets/{pk}/encode", {"secret": SECRET, "id_column": "id"})
        del api.client.defaults["HTTP_IDEMPOTENCY_KEY"]
        encoded.append(api.upload(content)["id"])
    assert not Submission.objects.exists()
    job = api("POST", "jobs", {"datasets": encoded})["id"]
    api("POST", f"jobs/{job}/run")
    assert api("GET", f"jobs/{job}?wait=60")["status"] == "complete"
    links = frame(api("GET", f"jobs/{job}/files/links.csv")).query("decision == 'link'")
    assert 2 * len(links.merge(people.truth().to_pandas())) / (len(links) + 150) > 0.95
    assert traces.in_folder(settings.MEDIA_ROOT, [SECRET]) | traces.in_database([SECRET]) == {}
    assert SECRET not in caplog.text


@pytest.mark.parametrize(
    ("secret", "rows", "message"), [("hunter22", 99, "too easy"), (SECRET, 1, "up to 1 rows")]
)
def test_a_refused_encoding_does_not_show_the_secret_again(
    user, signed_in, dataset_of, monkeypatch, secret, rows, message
):
    monkeypatch.setattr(downloads, "MAX_ENCODED_ROWS", rows)
    form = {"secret": secret, "given_name": "=id", "surname": "=id"}
    page = signed_in(user).post(f"/datasets/{dataset_of().pk}/encode/", form).text
    assert message in page
    assert secret not in page


def test_erasure_reaches_the_tools(user, members, dataset_of, finished, erase, left):  # noqa: F811
    reference = dataset_of("address,lat,lon\n" + "".join(f"{n} Mill Road,52.{n},0.2\n" for n in range(1, 9)))
    made = derive.geocode(user, "", members, reference)
    quality.ask(user, members)
    finished(Spec(id_a="id"), members)
    assert quality.findings_of(members)

    erase()

    for dataset in (members, made):
        dataset.refresh_from_db()
    assert left() == {}
    assert made.erased_rows == members.erased_rows != []
    assert {row["geocode_precision"] for row in preview.take(made, made.erased_rows)} == {""}
    assert quality.findings_of(members) is None
