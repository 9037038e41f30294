"""Spilling to disk changes no result, leaves nothing behind, and fails clearly."""

import gc
import os
import resource
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner

import linkwright
from benchmarks import things
from linkwright.cli import main
from linkwright.cluster import by_component
from linkwright.compare import shards
from linkwright.core import memory, pairs, spill
from linkwright.encode import fields
from linkwright.synth.people import generate, generate_two
from linkwright.tables.write import write_csv


@pytest.fixture
def spilling(monkeypatch, tmp_path):
    """A function after which all but the tiniest arrays spill, into a folder that it returns."""

    def start():
        monkeypatch.setattr(spill, "_MIN_BYTES", 64)
        monkeypatch.setattr(spill, "_LARGE_SHARE", 0)
        monkeypatch.setattr(spill, "_FULL_SHARE", 0)
        monkeypatch.setattr(spill, "_CELLS_AT_ONCE", 700)
        (folder := tmp_path / "spill").mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        return folder

    return start


def mapped_from(folder):
    return [line for line in Path("/proc/self/maps").read_text().splitlines() if str(folder) in line]


def tables_of(kind):
    if kind == "people":
        return [generate(2000, seed=3).table.cells]
    if kind == "two lists":
        both = generate_two(800, 1200, seed=3)
        return [both.a.table.cells, both.b.table.cells]
    return [things.generate(kind, 1500)[0]]


@pytest.mark.full
@pytest.mark.parametrize("kind", ["people", "two lists", "products"])
def test_the_result_is_the_same_whatever_the_memory_partitions_and_threads(kind, spilling, monkeypatch):
    frames = [table.to_pandas() for table in tables_of(kind)]
    monkeypatch.setenv("LINKWRIGHT_THREADS", "1")
    plain = linkwright.link(*frames, id="id")
    wanted = [plain.table(name) for name in ("entities", "merged", "links")]

    folder = spilling()
    monkeypatch.setenv("LINKWRIGHT_THREADS", "3")
    monkeypatch.setattr(by_component, "_PARTITION_ROWS", 100)
    monkeypatch.setattr(fields, "_CELLS_AT_ONCE", 500)
    monkeypatch.setattr(pairs, "_LEFT_ROWS_AT_ONCE", 300)
    monkeypatch.setattr(shards, "MAX_SHARD_PAIRS", 10_000)
    spilled = linkwright.link(*frames, id="id")
    for name, table in zip(("entities", "merged", "links"), wanted, strict=True):
        assert spilled.table(name).equals(table), name
    assert mapped_from(folder)


def test_a_spilled_file_has_no_name_and_goes_with_its_array(spilling):
    folder = spilling()
    cells = spill.stacked_text(pa.array([f"name {n}"] * 50, pa.large_string())[n:] for n in range(3))
    assert cells.to_pylist() == ["name 0"] * 50 + ["name 1"] * 49 + ["name 2"] * 48
    assert mapped_from(folder)
    assert os.listdir(folder) == []
    del cells
    gc.collect()
    with spill._lock:  # The watcher holds the maps while it looks at them.
        assert not mapped_from(folder)


def test_more_arrays_can_spill_than_a_process_may_have_files_open_by_default(spilling):
    spilling()
    before, few = resource.getrlimit(resource.RLIMIT_NOFILE), len(os.listdir("/proc/self/fd")) + 20
    resource.setrlimit(resource.RLIMIT_NOFILE, (few, before[1]))
    try:
        arrays = [spill.set_aside(np.full(100, number)) for number in range(100)]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
    assert [array[-1] for array in arrays] == list(range(100))


def test_a_full_disk_is_named(spilling, monkeypatch):
    spilling()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: open("/dev/full", "r+b", **options))  # noqa: SIM115
    with pytest.raises(linkwright.InputError, match=r"disk that holds .* is full"):
        spill.set_aside(np.arange(1000))


@pytest.mark.parametrize(("size", "wanted"), [("2GB", 2e9), ("800 mb", 8e8), ("1.5G", 1.5e9), ("4GiB", 4e9)])
def test_sizes_as_people_write_them(size, wanted):
    with memory.limited_to(size):
        assert memory.memory_limit() == wanted
    assert memory.memory_limit() != wanted


@pytest.mark.parametrize(
    ("own", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/system.slice/linkwright.service", "system.slice/memory.max"),
        ("5:cpu:/other\n4:memory:/docker/1", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_container_or_service_with_less_memory_than_the_machine_sets_the_default(
    own, file, monkeypatch, tmp_path
):
    for name, content in {"own": own, "memory.max": "max", file: "2000000000"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_limits", memory._limits.__wrapped__)
    monkeypatch.delenv("LINKWRIGHT_MEMORY", raising=False)
    assert 0 < memory.available_bytes() <= 2_000_000_000  # A sandbox may give a limit but no statistics.
    held = "anon 1999000000\nfile 5" if own.startswith("0") else "rss 7\ntotal_rss 1999000000"
    (tmp_path / file).with_name("memory.stat").write_text(held)
    assert (memory.memory_limit(), memory.available_bytes()) == (1_500_000_000, 1_000_000)


def test_arrays_spill_when_other_processes_have_filled_the_machine(monkeypatch):
    array = np.zeros(2**18)
    monkeypatch.setattr(spill, "available_bytes", lambda: 10**6)
    assert spill.set_aside(array) is not array


@pytest.mark.parametrize(("size", "message"), [("lots", "not an amount"), ("20MB", "needs 0.4 GB of memory")])
def test_a_limit_that_cannot_be_kept_is_refused(size, message, tmp_path):
    write_csv(generate(50).table.cells, tmp_path / "a.csv")
    ran = CliRunner().invoke(
        main, ["link", f"{tmp_path}/a.csv", "--out", f"{tmp_path}/out", "--memory", size]
    )
    assert (ran.exit_code, message in ran.output) == (2, True), ran.output
