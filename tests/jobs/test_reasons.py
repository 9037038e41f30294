import math

import pytest

from datasets.services import store
from jobs.services import commands
from linkwright.core.scores import Evidence
from linkwright.evaluate.charts.evidence import effect_text, waterfall
from linkwright.spec import Spec
from linkwright.synth.people import generate_two

PEOPLE = generate_two(120, 100, seed=3)


@pytest.fixture
def automatic(user, work):
    a, b = (store.add_table(user, side.table.cells, name=side.table.name) for side in (PEOPLE.a, PEOPLE.b))
    job = commands.create(user, "People", Spec(id_a="id"), a, b)
    commands.run(user, job)
    work()
    return f"/jobs/{job.pk}/"


def test_the_waterfall_of_a_listed_pair_ends_at_its_probability(client, automatic):
    for pair in client.get(f"{automatic}pairs/?order=weakest").context["pairs"][:5]:
        page = client.get(f"{automatic}pairs/{pair.right.number}/{pair.left.number}/")
        end = page.context["reasons"].chart.figures[0]["data"][0]["x"][-1]
        # A step of less than a factor of two is left out of the chart.
        assert min(end, 4) == pytest.approx(
            min(math.log10(pair.score / max(1 - pair.score, 1e-9)), 4), abs=0.3
        )


def test_why_not_finds_rows_by_id_or_words_and_offers_a_choice(client, automatic):
    def ask(**query):
        return client.get(f"{automatic}why-not/", query)

    a, b = next(iter(PEOPLE.truth().to_pylist())).values()
    assert "same person" in ask(one=a, other=b).context["reasons"].sentence
    assert "No row has that id" in ask(one="nobody at all", other=b).text
    undecided = ask(one="a", other=b)
    assert "Many rows fit" in undecided.text
    assert "reasons" not in undecided.context
    row = next(row for row in undecided.context["sides"][0]["rows"] if row.id != a)
    picked = ask(one="a", one_row=row.number, other=b).context
    assert (picked["pair"].left.id, picked["entity"]) == (row.id, None)
    assert picked["reasons"].probability < 0.5


def test_only_the_automatic_method_has_a_model_to_show(client, automatic, complete):
    assert "Members of one household" in client.get(f"{automatic}model/").text
    assert client.get(f"/jobs/{complete.pk}/model/").status_code == 404


def test_each_bar_of_a_waterfall_starts_where_the_last_ended():
    figure = waterfall(-3, [Evidence("<b>name", "same", 5), Evidence("born", "different", -1)])
    assert (figure["data"][0]["base"], figure["data"][0]["x"]) == ([0, -3, 2, 0], [-3, 5, -1, 1])
    assert figure["layout"]["yaxis"]["ticktext"][1] == "&lt;b&gt;name"


def test_weights_are_told_as_factors():
    told = [effect_text(weight) for weight in (0, 2.5, -1, 6.6)]
    assert told == ["no effect", "320 times likelier", "10 times less likely", "4 million times likelier"]
