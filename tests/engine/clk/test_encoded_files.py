import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from linkwright import InputError
from linkwright.cli import main
from linkwright.clk import search
from linkwright.clk.files import filters_of
from linkwright.synth.people import generate_two
from linkwright.tables.read import from_frame

PEERS = json.loads(Path(__file__).with_name("peers.json").read_text())
SECRET = PEERS["secret"]
THREE = pd.DataFrame(
    [
        [1, "Ann", "OKAFOR", "1980-02-03", "Female", "12 Oak Street", "Leeds", "LS1 4AP"],
        [2, "Anne", "Okafor", "3 Feb 1980", "F", "12 Oak St.", "", "ls14ap"],
        [3, "Tom", "Birch", "1951-11-30", "M", "7 Mill Road", "York", ""],
    ],
    columns=["id", "first name", "last name", "dob", "sex", "address", "city", "postcode"],
)


def encoded(frame, secret=SECRET, **options):
    return linkwright.encode_table(frame, id="id", secret=secret, **options)


@pytest.fixture(scope="module")
def people():
    made = generate_two(1500, 1500, seed=7, overlap=0.5)
    truth = made.truth().to_pandas()
    sides = [side.table.cells.to_pandas() for side in (made.a, made.b)]
    return *sides, set(zip(truth.id_a, truth.id_b, strict=True))


def linked(job):
    links = job.links.query("decision == 'link'")
    return set(zip(links.id_a, links.id_b, strict=True))


def test_the_encodings_are_those_of_clkhash_and_the_dice_coefficients_those_of_anonlink():
    ours = encoded(THREE).sort_values("id")
    assert list(ours.id) == [1, 2, 3]
    assert list(ours.clk) == PEERS["clks"]
    _, dice = search.similarities(filters_of(from_frame(ours, "ours")), np.zeros(3, int), np.arange(3))
    assert dice == pytest.approx(PEERS["dice_with_first"])


def test_another_layout_of_the_same_people_gives_the_same_encodings():
    other = pd.DataFrame(
        {
            "id": [1, 3],
            "Full name": ["Mrs Ann Okafor", "Birch, Tom"],
            "Born": ["03/02/1980", "30/11/1951"],
            "Gender": ["f", "male"],
            "Address": ["12 Oak St, Leeds LS1 4AP", "7 Mill Rd, York"],
        }
    )
    assert list(encoded(other).sort_values("id").clk) == PEERS["clks"][::2]


@pytest.mark.full
def test_the_search_finds_the_partners_that_a_plain_correlation_does():
    random = np.random.default_rng(0)
    bits = random.random((300, 1024)) < 0.4
    copies = bits[random.integers(300, size=700)] ^ (
        random.random((700, 1024)) < 0.1 * random.random((700, 1))
    )
    a, b = (np.packbits(each, axis=1).view(np.uint64) for each in (bits, copies))
    plain = np.corrcoef(bits, copies)[:300, 300:]
    best = np.maximum(-np.sort(-plain, axis=1)[:, : search.MAX_PARTNERS], search.MIN_SIMILARITY)
    assert search.among_all(a, b).similarity == pytest.approx(best, abs=1e-5)
    by_lsh, compared = search.by_lsh(a, b, search.lsh_masks(b, 64))
    assert by_lsh.similarity == pytest.approx(best, abs=1e-5)
    assert compared < plain.size / 3


@pytest.mark.parametrize("tables", [0, 128])
def test_planted_matches_are_found_among_relatives_with_no_threshold_given(people, tables):
    a, b, truth = people
    found = linked(linkwright.link(encoded(a), encoded(b), lsh_tables=tables))
    assert 2 * len(found & truth) / (len(found) + len(truth)) > 0.96


def test_files_with_nobody_in_common_get_hardly_a_link(people):
    a, b, truth = people
    strangers = b[~b.id.isin([other for _, other in truth])]
    assert len(linked(linkwright.link(encoded(a), encoded(strangers)))) < 0.02 * len(strangers)


def test_rows_that_hold_nothing_or_only_a_name_are_not_linked(people):
    sparse = pd.DataFrame({"id": ["blank", "name"], "given_name": ["", "John"], "surname": ["", "Smith"]})
    a, b = (encoded(pd.concat([side, sparse]).fillna("")) for side in people[:2])
    assert {one for one, _ in linked(linkwright.link(a, b))} & {"blank", "name"} == set()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: encoded(THREE, SECRET + "!"), "different secrets"),
        (lambda: encoded(THREE, fields="surname,birth_date"), "same fields, such as surname,birth_date"),
        (lambda: THREE, "B is not encoded"),
        (lambda: encoded(THREE).assign(clk="abc"), "Row 1 of B has a damaged encoding"),
        (lambda: encoded(THREE).replace("^v1", "v2", regex=True), "another version"),
        (lambda: pd.concat([encoded(THREE[:2]), encoded(THREE[2:], SECRET * 2)]), "mixes rows"),
        (lambda: None, "two at a time"),
    ],
)
def test_files_that_cannot_match_are_refused_with_the_cause(other, message):
    with pytest.raises(InputError, match=message):
        linkwright.link(encoded(THREE), other())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"secret": "password"}, "too easy to guess"),
        ({"fields": "surname"}, "at least two fields"),
        ({"fields": "surname,shoe"}, "no field 'shoe'"),
        ({"fields": "surname,phone"}, "Found no phone"),
        ({"fields": "surname,identifier=nhs"}, "no column 'nhs'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        encoded(THREE, **options)


def test_the_command_writes_no_value_and_reads_a_secret_as_any_editor_saves_it(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people[0].to_csv("a.csv", index=False)
    for name, encoding in [("one", "utf-8-sig"), ("other", "utf-16")]:
        Path("secret").write_text(f"{SECRET}\r\n", encoding)
        done = CliRunner().invoke(main, f"encode a.csv --id id --secret-file secret --out {name}.csv")
        assert done.exit_code == 0, done.output
    assert Path("one.csv").read_text() == Path("other.csv").read_text()
    written = pd.read_csv("one.csv")
    assert list(written) == ["id", "clk", "clk_settings"]
    assert list(written.id) != list(people[0].id)
    assert linked(linkwright.link("one.csv", encoded(people[0]))) == {(each, each) for each in written.id}
    refused = CliRunner().invoke(main, "encode a.csv --secret-file secret --out a.csv")
    assert "would overwrite" in refused.output


def test_files_of_ten_rows_find_nearly_all_their_matches(people):
    a, b, truth = encoded(people[0]), encoded(people[1]), sorted(people[2])
    found = set()
    for start in range(0, 200, 10):
        ones, others = zip(*truth[start : start + 10], strict=True)
        found |= linked(linkwright.link(a[a.id.isin(ones)], b[b.id.isin(others)]))
    assert found <= set(truth)
    assert len(found) >= 190


@pytest.mark.parametrize(
    ("column", "cells", "fields"),
    [
        ("login", ["ann@example.org", "anne@example.org", "tom@example.org"], ()),
        ("mobile_no", ["07700 900123", "07700 900456", "07700 900789"], ()),
        ("Full name", ["Ann Okafor", "Anne Okafor", "Tom Birch"], ()),
        ("nhs", ["9434765919", "9434765870", "9434765828"], "surname,identifier=NHS"),
    ],
)
def test_an_id_that_says_who_a_row_is_is_refused(column, cells, fields):
    with pytest.raises(InputError, match="would tell the linker who each row is"):
        linkwright.encode_table(THREE.assign(**{column: cells}), id=column, secret=SECRET, fields=fields)


def test_a_secret_may_be_bytes_but_must_be_text():
    assert encoded(THREE, f"{SECRET}\r\n".encode()).equals(encoded(THREE))
    with pytest.raises(InputError, match="not text"):
        encoded(THREE, bytes(range(128, 160)))
