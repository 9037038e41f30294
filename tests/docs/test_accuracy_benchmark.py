"""The benchmark that prints the manual's accuracy table."""

import re

import pytest
from click.testing import CliRunner

from benchmarks.accuracy import HEADER, main, pairwise_accuracy
from benchmarks.accuracy_switches import SWITCHES
from linkwright.cli import main as linkwright
from tests.docs.manual import read


def write_pairs(path, *pairs):
    path.write_text("\n".join(["id_a,id_b", *pairs]))


def test_every_pair_within_an_entity_of_one_file_is_a_link(tmp_path):
    write_pairs(tmp_path / "truth.csv", "1,2", "4,5")
    entities = {("a", id): entity for id, entity in zip("12345", "xxxyz", strict=True)}
    assert pairwise_accuracy(entities, tmp_path) == (1 / 3, 1 / 2, 2 / 5)


def test_only_pairs_across_files_are_links(tmp_path):
    write_pairs(tmp_path / "truth.csv", "1,1")
    entities = {("a", "1"): "x", ("a", "2"): "x", ("b", "1"): "x"}
    assert pairwise_accuracy(entities, tmp_path) == (1 / 2, 1, 2 / 3)


def test_a_partial_truth_scores_only_its_judged_pairs(tmp_path):
    write_pairs(tmp_path / "truth.csv", "a1,c1")
    write_pairs(tmp_path / "labelled.csv", "a1,c1", "a1,b2")
    entities = {("a", "a1"): "x", ("b", "b1"): "x", ("b", "b2"): "y", ("c", "c1"): "x"}
    assert pairwise_accuracy(entities, tmp_path) == (1, 1, 1)


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    for name in ("people", "wdc_products"):
        CliRunner().invoke(
            linkwright, ["generate", "300", "--out", str(folder / name)], catch_exceptions=False
        )
    return folder


def lines(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.output.startswith(HEADER), done.output
    return [line.strip("| ").split(" | ") for line in done.output.splitlines()[2:]]


def test_a_set_that_is_set_aside_is_scored_only_on_request(sets):
    assert [line[:3] for line in lines(sets)] == [["people", "developed on", "300"]]
    assert lines(sets, "wdc_products", "--set-aside")[0][:2] == ["wdc_products", "set aside"]
    assert CliRunner().invoke(main, [str(sets), "wdc_products"]).exit_code == 2


def test_a_switch_lasts_for_one_run(sets):
    (usual,), (switched,) = lines(sets), lines(sets, "--without", "em")
    assert switched != usual
    assert lines(sets) == [usual]


def test_every_switch_fits_the_engine_and_is_documented(sets):
    assert len(lines(sets, *(f"--without={name}" for name in SWITCHES))) == 1
    table = read("contributing/testing.md").split("| Stage | Switches |")[1]
    constraints = read("explanation/the-model.md").split("\n## Constraints\n")[1].split("\n## ")[0]
    named = re.findall(r"`([a-z-]+)`", table) + re.findall(r"^\| `([a-z-]+)` [†|]", constraints, re.MULTILINE)
    assert sorted(named) == sorted(SWITCHES)
    assert HEADER in read("explanation/accuracy.md")
