import io
import random

import boto3
import pyarrow.parquet as pq
import pytest

from core.bucket_file import MAX_FETCH, MIN_FETCH, BucketFile
from linkwright.synth.people import generate
from linkwright.tables.slices import read_column, take_rows
from linkwright.tables.write import write_parquet
from linkwright.text.search import search_file


@pytest.fixture
def stored(s3, monkeypatch, request):
    """A function that stores bytes in a bucket, and returns an opener and the ranges that were asked for."""
    bucket = f"ranges-{abs(hash(request.node.name))}"
    for name, value in s3.new_bucket(bucket).items():
        monkeypatch.setenv(name, value)
    client, ranges = boto3.Session().client("s3"), []
    client.meta.events.register(
        "before-parameter-build.s3.GetObject", lambda params, **_: ranges.append(params["Range"])
    )

    def store(content):
        client.put_object(Bucket=bucket, Key="file", Body=content)
        return lambda key="file": BucketFile(client, bucket, key), ranges

    return store


def lengths(ranges):
    """A range that is open at its end can't be read as numbers."""
    spans = [each.removeprefix("bytes=").split("-") for each in ranges]
    return [int(last) - int(first) + 1 if first else int(last) for first, last in spans]


def test_reading_15_megabytes_takes_a_few_bounded_requests(stored):
    people, file = generate(270_000).table.cells, io.BytesIO()
    write_parquet(people, file)
    assert file.tell() > 15e6
    opener, ranges = stored(file.getvalue())
    for read, expected in [
        (lambda file: pq.ParquetFile(file).read(), people),
        (lambda file: read_column(file, "city"), people["city"]),
        (lambda file: search_file(file, "qqqzzz").tolist(), []),
    ]:
        ranges.clear()
        assert read(opener()) == expected
        assert len(ranges) <= 6
        assert max(lengths(ranges)) <= MAX_FETCH
    ranges.clear()
    assert take_rows(opener(), [100_000]) == people.slice(100_000, 1)
    assert sum(lengths(ranges)) <= 3 * MIN_FETCH


@pytest.mark.parametrize("size", [0, 10, MIN_FETCH, 5 * MIN_FETCH + 1])
def test_it_reads_as_a_file_on_disk_does(stored, size):
    draw = random.Random(size)
    content = draw.randbytes(size)
    opener, _ = stored(content)
    file, plain = opener(), io.BytesIO(content)
    for _ in range(12):
        place, count = draw.randint(0, size + 5), draw.choice([0, 7, MIN_FETCH, -1])
        assert (file.seek(place), file.read(count), file.tell()) == (
            plain.seek(place),
            plain.read(count),
            plain.tell(),
        )
    with pytest.raises(FileNotFoundError):
        opener("another")
