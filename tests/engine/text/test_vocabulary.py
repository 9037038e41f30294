import pandas as pd
import pyarrow as pa
import pytest

import linkwright
from linkwright.errors import InputError
from linkwright.spec import MAX_VOCABULARY, Column
from linkwright.synth.people import generate
from linkwright.text.vocabulary import rewritten
from linkwright.text.vocabulary_file import read_vocabulary
from tests.engine.outputs.jobs import households, job, whys
from tests.engine.scored import lines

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


def stand_ins(*texts, column=""):
    return [{"kind": "stand-in", "text": text, "column": column} for text in texts]


@pytest.mark.parametrize(
    ("rule", "cell"), [("commonest", "Red"), ("longest", "Red"), ("keep-all", "Red"), ("count", "1")]
)
def test_its_stand_ins_never_beat_a_real_value_in_the_merged_list(rule, cell):
    rows = "id,name,team\n1a,Ann,Ask Jim\n1b,Ann,ASK JIM\n1c,Ann,Red"
    result = job(rows, vocabulary=stand_ins("ask jim"), merge_rules={"team": rule})
    assert lines(result, "merged")[0]["team"] == cell


@pytest.mark.parametrize(("column", "total"), [("", "1008.99"), ("gift", "9.99")])
def test_a_number_leaves_a_total_only_if_its_entry_names_the_column(column, total):
    rows = "id,name,gift\n1a,Ann,999\n1b,Ann,9.99"
    result = job(rows, vocabulary=stand_ins("999", column=column), merge_rules={"gift": "sum"})
    assert lines(result, "merged")[0]["gift"] == total


def test_no_stand_in_lifts_an_opt_out():
    result = job("id,name,opt out\n1a,Ann,No\n1b,Ann,Ask Jim", vocabulary=stand_ins("Ask Jim"))
    assert lines(result, "merged")[0]["opt out"] == "Ask Jim"


def test_a_stand_in_is_no_address_to_share_or_to_write_to():
    rows = """id,first name,surname,address,postcode
    1,Al,Cole,1 Parish Road,LS1 4AB
    2,Cy,Shaw,1 Parish Road,LS1 4AB
    3,Di,Dunn,4 Elm Close,YO1 7HH"""
    assert households(job(rows)) == ["1 2"]
    result = job(rows, vocabulary=stand_ins("1 Parish Road"))
    assert households(result) == []
    assert whys(result, "not_mailed") == {"1": "No street address", "2": "No street address"}


def test_noise_and_synonyms_hide_no_firm_from_the_outputs():
    rows = """id,company,address,postcode
    1a,ASH SUPPLY DO NOT USE,1 Dock Street,LS1 4AB
    1b,Ash Supply Ltd,1 Dock Street,LS1 4AB
    2,ASH ZPY DO NOT USE,4 Elm Close,YO1 7HH
    3,Hart Foods Ltd,9 Hill Street,BA1 1AA"""
    words = [{"text": "do not use"}, {"text": "ZPY", "means": "Supply"}]
    result = job(rows, vocabulary=words, suppress=["company\nAsh Zpy"])
    assert lines(result, "merged")[0]["company"] == "Ash Supply Ltd"
    assert [row["relation"] for row in lines(result, "related")] == ["branch"]
    assert sorted(whys(result, "suppressed")) == ["1", "2"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("lines_kept", [2, 12])
def test_a_file_that_starts_each_line_with_its_kind_needs_no_header(file_of, separator, lines_kept):
    header, *entries = VOCABULARY.replace(";", separator).splitlines(keepends=True)[: 1 + lines_kept]
    expected = read_vocabulary(file_of("".join([header, *entries])))
    assert read_vocabulary(file_of("".join(entries))) == expected
