import os

import numpy as np
import pytest

from linkwright.text import address_parser, name_parser, table_cache, world_names
from linkwright.text.grammar import generate, trained_on
from linkwright.text.hmm import Standardiser


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(table_cache, "_folder", lambda: tmp_path / "kept")
    (tmp_path / "kept").mkdir()
    return tmp_path / "kept"


def cached(number):
    return table_cache.cached_arrays("table", lambda: {"number": np.array(number)})["number"]


def test_a_table_is_derived_again_only_when_the_sources_change(monkeypatch):
    assert [cached(1), cached(2)] == [1, 1]
    monkeypatch.setattr(table_cache, "_DIGEST", "another")
    assert [cached(3), cached(4)] == [3, 3]


@pytest.mark.parametrize("library", ["faker", "nicknames", "anyascii"])
def test_a_library_that_is_installed_anew_changes_the_sources(library, monkeypatch):
    before, modified = table_cache._sources_digest(), os.path.getmtime
    monkeypatch.setattr(os.path, "getmtime", lambda path: modified(path) + (library in path))
    assert table_cache._sources_digest() != before


@pytest.mark.parametrize("length", [0, 3, 200])
def test_a_file_that_was_cut_short_is_replaced(folder, length):
    cached(1)
    (folder / "table.npz").write_bytes((folder / "table.npz").read_bytes()[:length])
    assert [cached(2), cached(3)] == [2, 2]


def test_a_folder_that_takes_no_file_only_costs_time(folder):
    folder.rmdir()
    assert [cached(1), cached(2)] == [1, 2]


@pytest.mark.parametrize(("module", "start"), [(address_parser, "address"), (name_parser, "name")])
def test_a_stored_parser_equals_a_trained_one(module, start):
    trained = Standardiser.train(generate(module._GRAMMAR, start, 200), module.tag_of, module._REMEMBERED)
    for _ in range(2):
        stored = trained_on(module._GRAMMAR, start, 200, module.tag_of, module._REMEMBERED)
        np.testing.assert_equal(vars(stored), vars(trained))


def test_stored_names_equal_fakers():
    asked = ("first_names_male",), ("en_GB", "pl_PL")
    for _ in range(2):
        assert world_names._listed(*asked[0], locales=asked[1]) == world_names._from_faker(*asked)
