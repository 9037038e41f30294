import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from linkwright.cli import main
from linkwright.synth.people import generate

ANN = {"given_name": "Annabel", "surname": "Quistorp", "birth_date": "1961-04-23", "street": "7 Weir Lane"}


@pytest.fixture
def kept(tmp_path):
    people = generate(400, seed=5).table.cells.to_pandas().assign(tax="", joined="", died="")
    with linkwright.open_list(tmp_path / "list") as opened:
        opened.load("crm", people, id="id")
        yield opened


def run(*arguments):
    done = CliRunner().invoke(main, ["list", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.mark.full
def test_rules_and_a_vocabulary_hold_for_later_records_and_matches(kept, tmp_path):
    (tmp_path / "words.csv").write_text("text,means\nZed,Quistorp\nXy,Annabel\n")
    rules = ["--never-link", "died < joined", "--trust", "tax"]
    ann = kept.put("crm", "ann", ANN | {"joined": "2015-03-01", "tax": "45-5380722"})
    assert kept.put("crm", "late", ANN | {"died": "2001-03-01"}) == ann
    assert "Pairs that it parts: 1." in run("teach", tmp_path / "list", *rules, "--try-rules")
    run("teach", tmp_path / "list", *rules, "--vocabulary", tmp_path / "words.csv")
    ann = kept.record("crm", "ann").entity_id
    assert kept.record("crm", "late").entity_id != ann
    kept.delete("crm", "late")

    renamed = ANN | {"given_name": "Xy", "surname": "Zed"}
    assert kept.match(renamed)[0].probability == kept.match(ANN)[0].probability > 0.9
    assert ann not in [each.entity_id for each in kept.match(ANN | {"died": "1999-12-31"})]
    assert kept.put("crm", "early", ANN | {"died": "1999-12-31"}) != ann
    assert kept.put("crm", "other", {"given_name": "Bo", "surname": "Orr", "tax": "455380722"}) == ann


def test_one_records_date_is_read_as_its_whole_source_writes_them(kept):
    kept.put("crm", "known", {"given_name": "Bo", "surname": "Orr", "died": "12/25/2001"})
    ann = kept.put("crm", "ann", ANN | {"joined": "2015-06-15"})
    kept.configure(never_link="died < joined", columns=["given_name", "surname", "date_of_birth", "address"])
    assert kept.put("crm", "march", ANN | {"died": "03/12/2015"}) != ann
    kept.delete("crm", "march")
    assert kept.put("crm", "december", ANN | {"died": "12/03/2015"}) == ann


@pytest.mark.parametrize("max_whole", [20_000, 10])
def test_questions_are_answered_by_group_by_pattern_and_on_a_sheet(kept, tmp_path, monkeypatch, max_whole):
    monkeypatch.setattr("linkwright.lists.review.MAX_WHOLE", max_whole)
    kept.configure(level=0.999999, review_from=0.01)

    def entities_of(question):
        return {kept.record(each.source, each.id).entity_id for each in question.one + question.other}

    first = kept.review().questions([0])[0]
    assert len(entities_of(first)) == 2
    kept.answer(*([(each.source, each.id) for each in side] for side in (first.one, first.other)), "same")
    assert len(entities_of(first)) == 1

    pattern = kept.review().patterns()[0]
    assert kept.answer_pattern(pattern["pattern"], "different") == (len(pattern["lines"]), 0)
    assert pattern["pattern"] not in [each["pattern"] for each in kept.review().patterns()]

    [last] = kept.review().questions([0])
    run("export", tmp_path / "list", "--out", tmp_path, "--also", "questions,suggestions")
    sheet = pd.read_csv(tmp_path / "questions.csv", dtype=str, keep_default_na=False)
    sheet.loc[0, ["verdict", "note"]] = "same", "Rang her"
    sheet.to_csv(tmp_path / "questions.csv", index=False)
    run("review", tmp_path / "list", tmp_path / "questions.csv")
    assert len(entities_of(last)) == 1
    assert "Rang her" in kept.table("decisions")["note"].to_pylist()
