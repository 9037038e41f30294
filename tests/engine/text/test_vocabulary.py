import pandas as pd
import pyarrow as pa
import pytest

import linkwright
from linkwright.errors import InputError
from linkwright.spec import MAX_VOCABULARY, Column
from linkwright.synth.people import generate
from linkwright.text.vocabulary import rewritten
from linkwright.text.vocabulary_file import read_vocabulary

VOCABULARY = """Kind;Text;Means
synonym;SPLY;Supply
synonym;sup;sply
synonym;Fed Ex;Federal Express
synonym;ex;Exeter
synonym;societe;Company
synonym;tic;tac
synonym;tac;tic
Noise word;do not use;
noise;* Branch;
noise;attn *;
noise;商事;
Stand-in;TO FOLLOW;
stand-in;???;
"""


@pytest.fixture
def file_of(tmp_path):
    def written(text):
        (tmp_path / "words.csv").write_text(text, "utf-8")
        return tmp_path / "words.csv"

    return written


@pytest.mark.parametrize(
    ("written", "compared"),
    [
        ("Morris Sply. Inc", "Morris Supply. Inc"),
        ("Splyce & Super-SUP", "Splyce & Super-Supply"),
        ("FED-EX, ex", "Federal Express, Exeter"),
        ("Société Générale", "Company Générale"),
        ("tic tac", "tac tac"),
        ("Smith, ***DO NOT USE*** John", "Smith, *** John"),
        ("Acme ***Do not use***", "Acme"),
        ("Acme Ltd - North Leeds Branch", "Acme Ltd"),
        ("Acme - Ex Branch", "Acme"),
        ("Acme Leeds Branch", "Acme Leeds"),
        ("Acme (Attn: Jo) Ltd", "Acme Jo) Ltd"),
        ("Acme (attn Jo Bloggs) Ltd", "Acme Ltd"),
        ("sply@example.org", "sply@example.org"),
        ("三井商事", "三井"),
        ("to-follow", ""),
        (" ??? ", ""),
        ("More to follow", "More to follow"),
        ("", ""),
    ],
)
def test_entries_are_found_as_whole_words(file_of, written, compared):
    values = pa.array(["fed", written, "ex"], pa.large_string())
    assert rewritten(values, read_vocabulary(file_of(VOCABULARY)), Column(a="name")).to_pylist() == [
        "fed",
        compared,
        "Exeter",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,Ann\n", "is not a vocabulary"),
        ("kind,text,means\nsynonym,SPLY,\n", "row 1: .*needs what it means"),
        ("kind,text\nverb,run\n", "row 1: kind"),
        ("word,means\nSt,Street\nst.,Saint\n", "means both 'Street' and 'Saint'"),
        ("kind,text\n" + "noise,x\n" * (MAX_VOCABULARY + 1), "the limit is 5,000"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_vocabulary_is_refused_with_its_cause(file_of, text, message):
    with pytest.raises(InputError, match=message):
        read_vocabulary(file_of(text))


def test_it_changes_what_is_compared_in_its_column_and_not_what_is_merged():
    firms = pd.DataFrame({"name": ["MORRIS SPLY", "Morris Supply"], "note": ["sply", "supply"]})
    entry = {"text": "SPLY", "means": "Supply", "column": "Name"}

    def merged(column):
        return linkwright.link(firms, metric="exact", columns=column, level=1, vocabulary=[entry]).merged

    assert (len(merged("name")), len(merged("note"))) == (1, 2)
    assert merged("name").name[0] in firms.name.tolist()


def test_a_rule_passes_over_its_stand_ins():
    firms = pd.DataFrame({"name": ["Ash", "Quist Dairy"], "tax": ["see file", "SEE FILE"]})
    settings = {"method": "tolerance", "columns": "name", "level": 1, "trust": "tax"}
    assert len(linkwright.link(firms, **settings).merged) == 1
    stand_in = {"kind": "stand-in", "text": "See file"}
    assert len(linkwright.link(firms, vocabulary=[stand_in], **settings).merged) == 2


def test_a_saved_model_and_new_pairs_go_on_using_it():
    people = generate(300, seed=3).table.cells.to_pandas()
    first = people.head(1)
    linked = linkwright.link(people, id="id", vocabulary={"Qqq": first.surname[0]})
    assert linked.score_pairs(first, first.assign(surname="QQQ")) == linked.score_pairs(first, first)
    again = linkwright.link(people, id="id", model=linked.model)
    assert again.summary["spec"]["vocabulary"] == linked.summary["spec"]["vocabulary"] != []
