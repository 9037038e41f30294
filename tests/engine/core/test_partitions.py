"""Workers that share a job's partitions give what one process gives, and each partition is done once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pytest

from linkwright import pipeline
from linkwright.cluster import by_component
from linkwright.core import plain_data
from linkwright.core.partitions import MAX_PARTITIONS, partitioned, shared_through
from linkwright.core.threads import in_parallel
from linkwright.encode import fields
from linkwright.results import stored_tables
from linkwright.spec import Spec
from linkwright.tables.cells import as_text
from linkwright.tables.table import Table
from tests.engine.core.test_spill import tables_of


class FolderExchange:
    def __init__(self, folder):
        self.folder, self.claimed, self.published, self._lock = folder, set(), [], threading.Lock()

    def claim(self, stage, partitions):
        with self._lock:
            number = next((n for n in range(partitions) if (stage, n) not in self.claimed), None)
            self.claimed.add((stage, number))
            return number

    def publish(self, stage, partition, output):
        plain_data.write(output, self.folder / f"{stage}-{partition}")
        self.published.append((stage, partition))

    def output(self, stage, partition):
        is_done = (stage, partition) in self.published
        return plain_data.read(self.folder / f"{stage}-{partition}") if is_done else None


def test_an_output_comes_back_as_it_was(tmp_path):
    numbers = [np.arange(12.0).reshape(3, 4).T, np.array([True, False]), np.empty((0, 3), np.int8)]
    texts = pa.array(["é", "", "left out", "last"], pa.large_string())
    arrow = [texts[:2], texts[:0], pa.chunked_array([texts[3:], texts]), pa.array([[1], [2, 3]])[1:]]
    plain_data.write((numbers, {("a", 1): arrow, "b": [None, 0.1, True]}), tmp_path / "output")

    read_numbers, others = plain_data.read(tmp_path / "output")
    assert others == {("a", 1): arrow, "b": [None, 0.1, True]}
    for read, written in zip(read_numbers, numbers, strict=True):
        np.testing.assert_array_equal(read, written, strict=True)
    read_numbers[0][:] = 0
    assert plain_data.read(tmp_path / "output")[0][0].any()


def test_a_single_number_keeps_its_type(tmp_path):
    numbers = [np.float64(0.1), np.float32(0.1), np.int64(3), np.uint64(2**63), np.True_, 0.1, 3, True]
    plain_data.write(numbers, tmp_path / "output")
    assert list(map(repr, plain_data.read(tmp_path / "output"))) == list(map(repr, numbers))


class Named(NamedTuple):
    value: int


@pytest.mark.parametrize(
    "value", [Named(1), np.zeros(2, [("x", int)]), np.ma.array([1, 2], mask=[0, 1]), np.array([None])]
)
def test_what_would_come_back_changed_is_refused(value, tmp_path):
    with pytest.raises(TypeError, match=f"can't hold a {type(value).__name__}"):
        plain_data.write([value], tmp_path / "output")


def test_many_items_share_few_partitions_and_keep_their_order(tmp_path):
    with shared_through(exchange := FolderExchange(tmp_path)):
        assert list(partitioned("double", lambda item: 2 * item, range(100))) == list(range(0, 200, 2))
        assert list(partitioned("double", lambda item: -item, range(3))) == [0, -1, -2]
    assert len(exchange.published) == MAX_PARTITIONS + 3


def test_a_worker_that_skips_a_stage_does_not_take_its_outputs_for_those_of_a_later_one(tmp_path):
    exchange = FolderExchange(tmp_path)
    with shared_through(exchange):
        list(partitioned("columns", str.upper, "abc"))
        list(partitioned("merging", str.upper, "de"))
        list(partitioned("merging", str.upper, "fg"))
    with shared_through(exchange):
        assert list(partitioned("columns", str.upper, "xy")) == ["X", "Y"]
        assert list(partitioned("merging", str.upper, "fg")) == ["F", "G"]


def test_a_stage_within_an_item_is_not_shared_even_on_one_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_THREADS", "1")
    with shared_through(exchange := FolderExchange(tmp_path)):
        assert in_parallel(lambda count: sum(partitioned("inner", abs, range(count))), [3, 4]) == [3, 6]
    assert exchange.published == []


@pytest.mark.full
@pytest.mark.parametrize("kind", ["people", "two lists", "products"])
def test_workers_that_share_every_stage_store_what_one_process_does(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(by_component, "_PARTITION_ROWS", 100)
    monkeypatch.setattr(fields, "_CELLS_AT_ONCE", 500)
    spec = Spec.parse({"id_a": "id", "outputs": ["mailing"] if kind == "people" else []})
    tables = [
        Table("rows", pa.table(list(map(as_text, cells.columns)), cells.column_names))
        for cells in tables_of(kind)
    ]
    exchange = FolderExchange(tmp_path)

    def files(name, through):
        (folder := tmp_path / name).mkdir()
        with shared_through(through):
            paths = stored_tables.save(pipeline.run(pipeline.load(spec, *tables), spec), folder)
        return {path.name: path.read_bytes() for path in paths if path.suffix == ".parquet"}

    alone = files("alone", None)
    with ThreadPoolExecutor(2) as workers:
        assert list(workers.map(files, ["one", "other"], [exchange] * 2)) == [alone] * 2
    done = list(exchange.published)
    assert {"standardising", "blocking", "tables"} <= {stage.partition("-")[0] for stage, _ in done}
    assert files("late", exchange) == alone
    assert exchange.published == done
    assert len(set(done)) == len(done)
