import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import linkwright
from linkwright import InputError, pipeline
from linkwright.core import artifacts as saving
from linkwright.decide import entity_ids
from linkwright.methods.tolerance import steps
from linkwright.results import downloads, stored_tables
from linkwright.results.folder import download
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.engine.scored import concluded, lines, named, table

PEOPLE = generate(300, seed=3)
METHODS = pytest.mark.parametrize("method", ["tolerance", "auto"])


@METHODS
def test_steps_taken_through_files_give_what_one_process_does(method, tmp_path):
    def through_a_file(step, load):
        saving.save(step, tmp_path / "step")
        return load(tmp_path / "step")

    spec = Spec.parse({"id_a": "id", "method": method})
    inputs = pipeline.load(spec, PEOPLE.table)
    whole = pipeline.run(inputs, spec)
    spec = Spec.parse(json.loads(pipeline.resolve_spec(inputs, spec).model_dump_json()))
    assert pipeline.resolve_spec(inputs, spec) == spec
    plan = through_a_file(pipeline.plan(inputs, spec), saving.load_plan)
    parts = [through_a_file(pipeline.compare(spec, plan, n), saving.load_part) for n in range(plan.shards)]
    scores = through_a_file(pipeline.score(inputs, spec, plan, parts), saving.load_scores)
    stored_tables.save(pipeline.finalise(inputs, spec, scores), tmp_path)
    assert whole.summary["counts"]["links"] > 50
    for name in downloads.DOWNLOADS.keys() & whole.table_names:
        batches = list(downloads.download_batches(name, tmp_path / f"{name}.parquet"))
        assert pa.Table.from_batches(batches).to_pylist() == lines(whole, name)


@METHODS
@pytest.mark.parametrize("id_column", ["id", None])
def test_the_merged_list_and_its_ids_do_not_depend_on_row_order(method, id_column):
    rows = PEOPLE.table.cells.to_pandas().drop(columns=[] if id_column else ["id"])
    one, other = (
        linkwright.link(frame, id=id_column, method=method).merged.set_index("entity_id").sort_index()
        for frame in (rows, rows.sample(frac=1, random_state=0))
    )
    assert len(one) < len(rows)
    assert one.equals(other)


def test_entity_ids_stay_distinct_when_their_hashes_collide(monkeypatch):
    monkeypatch.setattr(entity_ids, "_LENGTH", 2)
    merged = lines(concluded(named(*map(str, range(400))), pairs={}), "merged")
    assert len({row["entity_id"] for row in merged}) == 400


def test_stored_entities_can_be_browsed_and_found_from_a_row(tmp_path):
    stored_tables.save(
        concluded(named(*"abcdef"), pairs={"be": 0.6, "cd": 0.9, "cf": 0.8, "df": 0.9}), tmp_path
    )

    def read(name, *columns):
        return [
            tuple(row.values())
            for row in pq.read_table(tmp_path / f"{name}.parquet", columns=list(columns)).to_pylist()
        ]

    assert read("largest", "size", "weakest", "rows") == [(3, 0.8, [2, 3, 5]), (2, 0.6, [1, 4])]
    assert read("shakiest", "entity") == [(1,), (2,)]
    assert read("entities", "#entity")[4] == (1,)
    assert read("links", "#left", "#right") == [(2, 3), (3, 5), (2, 5), (1, 4)]
    assert json.loads((tmp_path / "summary.json").read_text())["tables"]["links"] == 4


@pytest.mark.parametrize("kind", ["dedupe", "merge", "update"])
def test_a_job_with_no_pairs_still_has_every_table(kind, tmp_path):
    result = concluded(named("a"), None if kind == "dedupe" else named("x"), pairs={}, kind=kind, costs={})
    stored_tables.save(result, tmp_path)
    (batch,) = downloads.download_batches("links", tmp_path / "links.parquet")
    assert batch.schema.names == [
        "id_a",
        "id_b",
        "score",
        "decision",
        "source_a",
        "source_b",
        "name",
        "probability",
    ]
    assert len(download(result, "merged")) == result.inputs.scope.rows


def test_a_level_below_what_was_kept_compares_again_and_never_truncates(monkeypatch):
    monkeypatch.setattr(steps, "KEPT", 10)
    linkage = linkwright.link(PEOPLE.table.cells.to_pandas(), id="id", method="tolerance")
    assert linkage.summary["kept_from"] > 0.125
    lowered = linkage.change(level=0.125)
    assert len(lowered.links) == lowered.stats.query("level == 0.125").links.item()


def test_a_level_typed_with_four_decimals_means_its_fraction():
    rows = table("x,y,z\nalpha,bravo,charlie\nalpha,bravo,delta").cells.to_pandas()
    assert np.allclose(linkwright.link(rows, method="tolerance", level=0.6667).links.score, [2 / 3])


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        (1, {"kind": "merge"}, "A merge takes two files"),
        (2, {"kind": "dedupe"}, "A dedupe takes one file"),
        (1, {"id_a": "key"}, "no column 'key'"),
        (1, {"id_a": "id", "columns": ["ID"]}, "holds the ids"),
        (1, {"costs": {}, "error_bounds": {"wrong_links": 0, "missed_links": 0}}, "only one of"),
    ],
)
def test_settings_that_do_not_suit_the_files_are_refused(files, settings, message):
    def run():
        spec = Spec.parse(settings)
        pipeline.run(pipeline.load(spec, *[named(*"ab")] * files), spec)

    with pytest.raises(InputError, match=message):
        run()
