"""The page "Who gets linked", and the draws and rates as downloads."""

import pytest

from datasets.services import store
from linkwright.spec import Spec
from linkwright.synth.people import generate_two
from tests.paths import ROOT

EXACT = Spec(method="tolerance", id_a="id", columns=["key"], metric="exact", level=1)


def test_it_points_out_an_uneven_column_and_shows_any_other(client, finished, dataset_of):
    a = "id,key,region,sex\n" + "".join(
        f"{n},k{n},{'<b>North' if n < 100 else 'South'},{'FM'[n % 2]}\n" for n in range(200)
    )
    b = "id,key\n" + "".join(f"{n},k{n}\n" for n in range(10, 120))
    job = finished(EXACT, dataset_of(a, "a.csv"), dataset_of(b, "b.csv"))
    address = f"/jobs/{job.pk}/who-gets-linked/"
    page = client.get(address)
    assert [each.name for each in page.context["uneven"]] == ["region"]
    assert "Rows linked: from 20% for “South” to 90% for “&lt;b&gt;North”" in page.text
    assert "<b>North" not in page.text
    assert "We linked a.csv (200 records) and b.csv (110 records)" in page.text
    assert client.get(address, {"column": "a:sex"}).context["chosen"].name == "sex"
    assert client.get(address, {"column": "z:none"}).context["chosen"].name == "region"


def test_a_result_from_before_the_rates_says_how_to_get_them(client, job):
    del job.run.summary["tables"]["link_rates"]
    job.run.save()
    page = client.get(f"/jobs/{job.pk}/who-gets-linked/").text
    assert "run it again" in page
    assert "We deduplicated" in page


@pytest.mark.full
def test_a_bayesian_job_gives_its_draws_to_the_page_and_over_rest(user, client, api, finished, table):
    made = generate_two(150, 100, seed=1)
    a, b = (store.add_table(user, each.table.cells, name="people") for each in (made.a, made.b))
    job = finished(
        Spec(id_a="id", method={"name": "bayesian", "parameters": {"draws": 3, "sweeps": 100}}), a, b
    )
    assert "plausible linkages have from" in client.get(f"/jobs/{job.pk}/who-gets-linked/").text
    lines = table(job, "draws")
    true = {tuple(pair.values()) for pair in made.truth().to_pylist()}
    assert {line["draw"] for line in lines} == {"1", "2", "3"}
    assert sum((line["id_a"], line["id_b"]) in true for line in lines) > 0.95 * max(len(lines), 3 * len(true))
    assert len(api("GET", f"jobs/{job.pk}/files/draws.json")) == len(lines)
    assert {"sex", "city"} <= {line["column"] for line in api("GET", f"jobs/{job.pk}/files/link_rates.json")}


@pytest.mark.full
def test_on_the_cohort_it_points_out_the_gap_between_ethnic_groups_with_no_truth(
    client, finished, dataset_of
):
    files = [
        dataset_of((ROOT / "tests/scenarios/cohort" / name).read_text(), name)
        for name in ("cohort.csv", "deaths.csv")
    ]
    job = finished(Spec(id_a="study_id", id_b="death_id"), *files)
    chosen = client.get(f"/jobs/{job.pk}/who-gets-linked/").context["chosen"]
    assert chosen.name == "ethnicity"
    assert ("Doubtful links", "White", "South Asian") in [gap[::2] for gap in chosen.gaps]
