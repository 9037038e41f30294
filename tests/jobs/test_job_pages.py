import csv
import io

import pytest

from jobs.models import Job
from jobs.results.differences import marked
from jobs.services import commands
from jobs.services.downloads import download_names
from linkwright.spec import Spec


def linked(client, job):
    text = b"".join(client.get(f"/jobs/{job.pk}/files/links.csv").streaming_content).decode("utf-8-sig")
    return [(row["id_a"], row["id_b"]) for row in csv.DictReader(io.StringIO(text))]


def test_the_dashboard_filters_by_status_and_searches_names_of_jobs_and_datasets(client, user, complete):
    commands.create(user, "Waiting", Spec(), complete.sources[0])

    def names(**query):
        return [job.name for job in client.get("/", query).context["page"]]

    assert names() == names(q="PEOPLE.csv") == names(status="nonsense", page="x") == ["Waiting", "People"]
    assert names(status="complete") == ["People"]
    assert names(q="wait") == ["Waiting"]
    assert names(q="wait", status="failed") == []


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"status": "queued"}, ["Queued", "No worker is running"]),
        ({"status": "running", "progress": 42, "seconds_left": 130}, ["Running 42%", "2 min left"]),
        ({"status": "uploading", "progress": 7}, ["Uploading 7%"]),
        ({"status": "failed", "error": "Row 3 has no id."}, ["Failed", "Row 3 has no id.", "Run again"]),
        ({"status": "cancelled"}, ["Cancelled", "Run again"]),
    ],
)
def test_each_state_is_told_on_the_dashboard_and_the_job_page(client, ready, fields, shown):
    progress = {name: value for name, value in fields.items() if name in ("progress", "seconds_left")}
    Job.objects.update(
        status=fields["status"], error=fields.get("error", ""), current_run=ready.runs.create(**progress)
    )
    for address in ("/", f"/jobs/{ready.pk}/"):
        page = client.get(address).text
        assert [words for words in shown if words not in page] == []


def test_a_running_job_charts_the_pairs_compared_so_far(client, ready):
    so_far = {"levels": [0, 1], "pairs": [10, 2], "true_pairs": [0, 2], "matches": 4, "pair_count": 24}
    Job.objects.update(status="running", current_run=ready.runs.create(histogram=so_far))
    charts = client.get(f"/jobs/{ready.pk}/").context["charts"]
    curve = next(trace for trace in charts["roc"].figures[0]["data"] if trace["name"] == "ROC")
    assert (curve["x"], curve["y"]) == ([0.5, 0], [0.5, 0.5])
    assert [trace["y"] for trace in charts["histogram"].figures[0]["data"]] == [[10], [2]]


def test_cancel_run_again_copy_and_delete(client, ready, work):
    def press(button, **fields):
        response = client.post(f"/jobs/{ready.pk}/{button}/", fields)
        return response.url, list(Job.objects.values_list("status", flat=True))

    assert press("run", dashboard="q=peo") == ("/?q=peo", ["queued"])
    assert press("cancel")[1] == ["cancelled"]
    press("run")
    work()
    assert press("copy")[1] == ["ready", "complete"]
    assert press("delete") == ("/", ["ready"])


def test_downloads_follow_the_level_and_wait_for_it(client, complete, work):
    assert linked(client, complete) == [("p1", "p2"), ("p3", "p4"), ("p5", "p6")]
    client.post(f"/jobs/{complete.pk}/adjust/", {"level": "0.9"})
    assert client.get(f"/jobs/{complete.pk}/files/links.csv").status_code == 202
    work()
    assert linked(client, complete) == [("p1", "p2"), ("p3", "p4")]


@pytest.mark.parametrize("fields", [{"level": "1.5"}, {"level": "nan"}, {"penalty": "-1"}, {"reward": ""}])
def test_a_bad_adjustment_is_explained_and_changes_nothing(client, complete, fields):
    assert "was not changed" in client.post(f"/jobs/{complete.pk}/adjust/", fields, follow=True).text
    assert Job.objects.get().spec == complete.spec


@pytest.mark.parametrize(
    "address",
    [
        "files/queue.csv",
        "files/links.parquet",
        "files/attached.csv",
        "pairs/2/2/",
        "pairs/0/7/",
        "entities/4/",
    ],
)
@pytest.mark.full
def test_what_a_result_does_not_have_is_not_found(client, complete, address):
    assert client.get(f"/jobs/{complete.pk}/{address}").status_code == 404


def test_pairs_are_ordered_and_searched(client, complete):
    def first_ids(**query):
        return [pair.left.id for pair in client.get(f"/jobs/{complete.pk}/pairs/", query).context["pairs"]]

    assert first_ids() == ["p1", "p3", "p5"]
    assert first_ids(order="weakest") == ["p5", "p3", "p1"]
    assert first_ids(q="kowal RUDOLF") == first_ids(q="p4") == ["p3"]
    assert first_ids(q="Thandiwe") == []


def test_entities_are_browsed_shakiest_first_and_searched(client, complete):
    def found(**query):
        entities = client.get(f"/jobs/{complete.pk}/entities/", query).context["entities"]
        return [[row.id for row in entity.rows] for entity in entities]

    assert found(order="shakiest")[0] == ["p5", "p6"]
    assert len(found()) == 3
    assert found(q="waterford") == [["p5", "p6"]]
    assert found(q="Thandiwe") == [["p7"]]


@pytest.mark.parametrize("address", ["pairs/", "pairs/4/5/", "entities/", "entities/2/"])
def test_markup_in_a_cell_stays_text(client, complete, address):
    page = client.get(f"/jobs/{complete.pk}/{address}").text
    assert "&lt;b&gt;Zoë" in page
    assert "<b>Zoë" not in page


@pytest.mark.parametrize(
    ("value", "other", "html"),
    [
        ("Smyth", "Smith", "<mark>Smyth</mark>"),
        ("SMITH ", "smith", "SMITH"),
        ("Smith", "", "Smith"),
        ("Bern", "Limerick", "<mark>Bern</mark>"),
        ("a<bc", "xyz", "<mark>a&lt;bc</mark>"),
        ("Meyer, Anna", "Anna Meier", "<mark>Meyer</mark>, Anna"),
        ("(555) 010-1234", "5550101234", "(555) 010-1234"),
        ("03/04/1980", "04/03/1980", "<mark>03/04</mark>/1980"),
        ("1942-03-01", "01/03/1958", "<mark>1942</mark>-03-01"),
        ("May Lee", "Mary Lee", "<mark>May</mark> Lee"),
        ("12 Old Mill Road", "7 High Road", "<mark>12 Old Mill</mark> Road"),
        ("İzmir 1", "İzmir 2", "İzmir <mark>1</mark>"),
    ],
)
def test_differences_are_marked(value, other, html):
    assert marked(value, other) == html


def test_one_date_or_phone_number_in_two_spellings_is_no_difference(client, user, dataset_of, work):
    rows = "surname,born,phone\nMeyer,1980-12-31,+41 31 555 01 01\nMeyer,31.12.1980,031 555 01 01\n"
    job = commands.create(user, "Two", Spec(), dataset_of(rows + "Meyer,30.12.1980,031 555 01 01\n"))
    commands.run(user, job)
    work()
    assert "<mark>" not in client.get(f"/jobs/{job.pk}/pairs/0/1/").text
    assert "<mark>30</mark>.12.1980" in client.get(f"/jobs/{job.pk}/pairs/1/2/").text


def test_every_file_that_a_job_offers_downloads(client, complete):
    names = download_names(complete)
    assert {"links.csv", "merged.xlsx", "stats.json", "output.log"} < set(names)
    for name in names:
        response = client.get(f"/jobs/{complete.pk}/files/{name}")
        assert response["Content-Disposition"] == f'attachment; filename="{complete.name} - {name}"'
        assert b"".join(response.streaming_content)


def test_groups_pairs_and_merged_rows_are_sorted_and_filtered_by_any_column(client, job):
    def found(page, query, name):
        return client.get(f"/jobs/{job.pk}/{page}/?{query}").context[name]

    assert [row.size for row in found("merged", "sort=%23rows&desc=1", "rows")][:2] == [3, 1]
    assert [row.first_row for row in found("merged", "f.given=>e&sort=city&desc=1", "rows")] == [
        14,
        13,
        12,
        11,
    ]
    assert [pair.left.id for pair in found("pairs", "f.score=<100&sort=0&desc=1", "pairs")][:2] == [
        "m13",
        "m11",
    ]
    assert [pair.right.id for pair in found("pairs", "f.1=meier", "pairs")] == ["m2", "m2"]
    assert [group.size for group in found("entities", "f.id==m1&sort=2", "entities")] == [3]
    assert "No row passes those filters" in client.get(f"/jobs/{job.pk}/entities/?f.size=>3").text


def test_a_large_group_is_drawn_with_its_weakest_link(client, finished, dataset_of):
    rows = "id,a,b,c,d\n"
    rows += (
        "<x>,Anna,Meyer,Bern,red\nr2,Anna,Meyer,Bern,red\nr3,Anna,Meyer,Bern,lilac\nr4,Otto,Knopf,Oslo,black"
    )
    spec = Spec.parse({"method": "tolerance", "id_a": "id", "columns": list("abcd"), "level": 0.75})
    job = finished(spec, dataset_of(rows))
    page = client.get(f"/jobs/{job.pk}/rows/1/")
    graph = page.context["graph"]
    assert (len(graph.nodes), len(graph.edges)) == (3, 3)
    assert (graph.weakest.score, graph.weakest.other.row.id) == (0.75, "r3")
    assert "<x>" not in page.text
    assert client.get(f"/jobs/{job.pk}/rows/3/").context["graph"] is None
