import csv

from django.urls import reverse

from datasets.services import store
from jobs.services import commands
from linkwright.spec import Spec
from linkwright.synth.people import generate


def test_the_overview_states_no_accuracy_and_calls_no_link_sure_until_it_is_measured(client, user, work):
    people = store.add_table(user, generate(200, seed=1).table.cells, name="People")
    job = commands.create(user, "People", Spec(id_a="id", costs={"missed_link": 99}), people)
    commands.run(user, job)
    work()
    page = client.get(f"/jobs/{job.pk}/").text
    assert "<dd>Not measured</dd>" in page
    assert "more likely different than the same" in page
    assert not any(claim in page for claim in ("Links that are right", "True matches found", "are sure"))
    assert "<dt>Links that are right" not in client.get(f"/jobs/{job.pk}/accuracy/").text


def test_the_download_called_linked_pairs_holds_only_links(client, user, complete, work):
    commands.revise(user, complete, level=1, review_from=0.75)
    work()
    offered = client.get(f"/jobs/{complete.pk}/downloads/").context["tables"]
    [table] = [table for table in offered if table["title"] == "Linked pairs"]

    def decisions(name):
        text = client.get(reverse("jobs:download", args=[complete.pk, f"{name}.csv"])).getvalue().decode()
        return [line["decision"] for line in csv.DictReader(text.splitlines())]

    assert (decisions(table["name"]), table["lines"]) == (["link", "link"], 2)
    assert decisions("links") == ["link", "link", "review"]
