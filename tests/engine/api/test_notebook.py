"""Showing a job, saving it, and adding to the engine from a notebook."""

import json
import subprocess
import sys
import zipfile
from functools import cache
from inspect import signature

import numpy as np
import pandas as pd
import pytest

import linkwright
from linkwright import pipeline
from linkwright.api.settings import Settings
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.engine.people import frame, groups, people

pytestmark = pytest.mark.usefixtures("own_registries")


@cache
def job():
    rows, truth = people(250)
    return linkwright.link(rows, id="id", truth=truth)


def test_an_explanation_ends_at_the_pairs_score_and_covers_rows_never_compared():
    one, other, score = job().links[["id_a", "id_b", "score"]].values[-1]
    why = job().explain(one, other)
    assert why.probability == pytest.approx(score, abs=1e-5)
    assert why.cells["surname"] == tuple(people(250)[0].set_index("id").surname[[one, other]])
    assert "surname" in [step.name for step in why.evidence]
    assert len(why.chart.to_plotly().data[0].x) == len(why.evidence) + 2
    strangers = job().explain(*job().entities.drop_duplicates("entity_id").id[:2])
    assert (strangers.same_entity, strangers.probability < 0.01) == (False, True)
    with pytest.raises(linkwright.InputError, match="Those are one row"):
        job().explain(one, one)


def test_another_method_is_explained_by_its_outcomes_and_text_stays_text():
    rows = frame("id,<i>name\n1,<b>Ann\n2,<b>Anne\n3,Zachary")
    found = linkwright.link(rows, id="id", metric="edit", level=1)
    why = found.explain(1, 2)
    assert (why.same_entity, why.probability, why.evidence[0].words, why.chart) == (True, 1, "similar", None)
    assert not found.explain(1, 3).same_entity
    for html in (why._repr_html_(), found._repr_html_()):
        assert "&lt;i&gt;name" in html
        assert "<i>" not in html
        assert "<b>" not in html
    assert "Links: 1." in found._repr_html_()


@pytest.mark.parametrize("name", ["scores", "precision_recall", "roc", "profit", "weights", "link_rates"])
def test_a_chart_is_valid_plotly_that_offers_no_upload(name):
    chart = job().chart(name, "sex")
    shown = json.loads(json.dumps(chart._repr_mimebundle_()))["application/vnd.plotly.v1+json"]
    assert shown["config"]["showSendToCloud"] is False
    assert len(chart.to_plotly().data) == len(shown["data"]) > 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pie", "Choose from: scores"),
        ("roc", "needs a truth"),
        ("weights", "automatic"),
        ("link_rates", "from: x"),
    ],
)
def test_a_chart_that_the_job_lacks_is_refused(name, message):
    with pytest.raises(linkwright.InputError, match=message):
        linkwright.link(frame("x\na\nb"), metric="edit").chart(name)


@pytest.mark.full
@pytest.mark.parametrize("method", ["auto", "tolerance", "bayesian"])
def test_a_saved_job_opens_whole_without_comparing(method, tmp_path, monkeypatch):
    rows = people(250)[0].assign(id=range(250), size=pd.Categorical(["S", "L"] * 125))
    truth = pd.DataFrame({"id_a": [0], "id_b": [200]})
    saved = linkwright.link(rows[:150], rows[150:], id="id", method=method, truth=truth, suppress=rows[:2])
    saved = saved.decide(0, 201, "same", by="ana")
    saved = saved.edit(saved.merged.entity_id[3], "city", "Ely")
    saved.save_job(tmp_path / "job")
    monkeypatch.setattr(pipeline, "plan", None)
    loaded = linkwright.load(tmp_path / "job")
    for name in (
        "links",
        "entities",
        "merged",
        "stats",
        "decisions",
        "suppressed",
        *["draws"] * (method == "bayesian"),
    ):
        pd.testing.assert_frame_equal(loaded.table(name), saved.table(name))
    assert loaded.summary["accuracy"] == saved.summary["accuracy"]
    assert not loaded.decide(0, 201, "different").explain(0, 201).same_entity


def test_what_is_no_saved_job_is_refused_and_an_input_is_not_overwritten(tmp_path):
    (rows := tmp_path / "a.csv").write_text("name\nAnn\nAnn\n")
    small = linkwright.link(rows)
    with pytest.raises(linkwright.InputError, match="would overwrite"):
        small.save_job(rows)
    with pytest.raises(linkwright.InputError, match="folder that exists"):
        small.save_job(tmp_path / "none/job")
    small.save_job(tmp_path / "cut")
    (tmp_path / "cut").write_bytes((tmp_path / "cut").read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "later", "w") as later:
        later.writestr("job.json", '{"version": 2}')
    for name, message in {
        "a.csv": "not a whole",
        "cut": "not a whole",
        "later": "later",
        "gone": "no file",
    }.items():
        with pytest.raises(linkwright.InputError, match=message):
            linkwright.load(tmp_path / name)


def test_a_registered_metric_serves_any_method_and_can_be_registered_again():
    rows = frame("id,name\n1,Lee Ann\n2,ann lee\n3,Bob Cole")
    linkwright.register_metric("words", lambda x, y: 0)
    assert groups(linkwright.link(rows, id="id", metric="words", level=1)) == []
    linkwright.register_metric("words", lambda x, y: set(x.split()) == set(y.split()))
    for settings in ({"level": 1}, {"method": "rules", "rules": "name similar"}):
        assert groups(linkwright.link(rows, id="id", metric="words", **settings)) == ["1 2"]


def test_a_registered_column_type_is_recognised_and_standardises():
    rows, _ = people(250)
    job()  # The types have been looked at before.
    badges = [
        f"{'OLD' if n % 2 else 'new'}/{who * 719 + 1013:06d}"
        for n, who in enumerate(generate(250, 1).entities)
    ]
    linkwright.register_column_type("badge", lambda cell: cell[4:], header="badge")
    found = linkwright.link(rows.assign(badge=badges), id="id")
    assert {each["a"][0]: each["kind"] for each in found.summary["spec"]["columns"]}["badge"] == "badge"
    assert set(found.table("linked").badge) == {"same"}


def test_a_registered_method_gets_similarities_with_nan_for_empty_cells():
    seen = []
    linkwright.register_method("first", lambda vectors: seen.append(vectors) or vectors[:, 0])
    found = linkwright.link(frame("id,x,y\n1,abcde,\n2,abcdx,z"), id="id", method="first")
    np.testing.assert_equal(seen, [[[0.8, np.nan]]])
    assert found.links.score.tolist() == [0.8]


def test_what_cannot_be_registered_or_returns_nonsense_is_refused():
    linkwright.register_metric("percent", lambda x, y: 85)
    linkwright.register_method("one", lambda vectors: 1)
    attempts = {
        "built-in metric 'edit'": lambda: linkwright.register_metric("edit", max),
        "small letters": lambda: linkwright.register_method("My method", max),
        "needs a function": lambda: linkwright.register_metric("mine", 3),
        "threshold must be at most 1": lambda: linkwright.register_metric("mine", max, threshold=80),
        "no kind of column 'x'": lambda: linkwright.register_column_type("mine", str, like="x"),
        "no regular expression": lambda: linkwright.register_column_type("mine", str, header="("),
        "not a function": lambda: linkwright.register(job.__wrapped__),
        "of percent must give": lambda: linkwright.link(frame("x\na\nb"), metric="percent"),
        "of one must give": lambda: linkwright.link(frame("x\na\nb"), method="one"),
    }
    for message, attempt in attempts.items():
        with pytest.raises(linkwright.InputError, match=message):
            attempt()


def test_every_setting_that_a_user_gives_has_a_type():
    filled_in = {"version", "id_a", "left_out", "earlier_model", "holdings"}
    typed = {*Settings.__annotations__, *signature(linkwright.link).parameters}
    parameters = {parameter.name for each in (*METHODS, *METRICS) for parameter in each.parameters}
    assert (Spec.model_fields.keys() | parameters) - filled_in - typed == set()


@pytest.mark.full
def test_the_command_line_imports_no_frame_library_and_no_plotly(tmp_path):
    people(250)[0].to_csv(tmp_path / "a.csv", index=False)
    script = (
        "import sys; from recordlinkage_site.cli import main;"
        "main('link a.csv --id id --out out --also link_rates'.split(), standalone_mode=False);"
        "print(sorted({'pandas', 'polars', 'plotly', 'sqlglot'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).endswith("\n[]\n")
