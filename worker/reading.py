"""A dataset's tasks: turning an upload or a recipe into profiled Parquet, and checking its quality."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from core import queue, storage
from datasets.models import Dataset
from datasets.services import quality, recipes, store
from datasets.services.preview import INDEX_FILE
from linkwright.evaluate.truth import read_truth
from linkwright.progress import Progress
from linkwright.quality.findings import check_table
from linkwright.tables import word_index
from linkwright.tables.profile import profile
from linkwright.tables.read import SheetChoiceNeeded, convert
from linkwright.tables.write import write_parquet
from worker.attempt import Attempt

ROWS_FILE = "rows.parquet"


def read(attempt: Attempt, dataset: Dataset) -> None:
    try:
        with attempt.output(attempt.part(0.95, 1)) as folder:
            rows = folder / ROWS_FILE
            reading = _write_rows(dataset, rows, attempt.part(0, 0.5))
            size = rows.stat().st_size if dataset.recipe else dataset.size
            attempt.advance(0.5, "Looking at the columns")
            columns = [asdict(column) for column in profile(rows)]
            metadata = pq.read_metadata(rows)
            if metadata.num_rows >= word_index.MIN_ROWS and dataset.kind == Dataset.Kind.ROWS:
                word_index.write_index(rows, folder / INDEX_FILE, attempt.part(0.6, 0.95))
    except SheetChoiceNeeded as choice:
        with attempt.recording() as dataset:
            queue.withdraw(dataset)
            dataset.status, dataset.sheets = Dataset.Status.CHOOSE_SHEET, list(choice.sheets)
            dataset.save()
        return
    with attempt.ending() as dataset:
        dataset.status, dataset.progress = Dataset.Status.READY, 100
        dataset.parquet = f"{attempt.task.folder}/{ROWS_FILE}"
        dataset.rows, dataset.columns = metadata.num_rows, metadata.schema.to_arrow_schema().names
        dataset.reading, dataset.profile, dataset.size = reading, columns, size
        dataset.save()


def _write_rows(dataset: Dataset, rows: Path, progress: Progress) -> dict[str, Any]:
    """Returns the fields of the `Reading`, where the rows come from a table file."""
    if dataset.recipe:
        write_parquet(recipes.follow(dataset, progress), rows)
        return {}
    name, is_truth = dataset.file_name, dataset.kind == Dataset.Kind.TRUTH
    with storage.local_file(dataset.upload) as upload:
        if is_truth and upload.suffix == ".json":
            write_parquet(read_truth(upload, name).cells, rows)
            return {}
        reading = convert(
            upload,
            rows,
            name=name,
            sheet=dataset.sheet or None,
            header=dataset.header,
            header_row=dataset.header_row,
            encoding=dataset.encoding or None,
            progress=progress,
        )
    if is_truth:
        read_truth(rows, name)  # A file without the two id columns is refused now.
    return asdict(reading)


def check_quality(attempt: Attempt, dataset: Dataset) -> None:
    findings = check_table(store.load(dataset), attempt)
    with attempt.output() as folder:
        findings.save(folder / quality.file_name(dataset))
    with attempt.recording() as dataset:
        dataset.progress = 100
        dataset.save(update_fields=["progress"])
