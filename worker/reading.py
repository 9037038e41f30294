"""The task that reads an uploaded file into Parquet and profiles its columns."""

from dataclasses import asdict
from typing import Any

import pyarrow.parquet as pq

from datasets import queue, storage
from datasets.models import Dataset, Task
from linkwright.evaluate.truth import read_truth
from linkwright.tables.profile import profile
from linkwright.tables.read import SheetChoiceNeeded, convert
from linkwright.tables.write import write_parquet
from worker.attempt import Attempt

ROWS_FILE = "rows.parquet"


def read(attempt: Attempt, dataset: Dataset) -> None:
    try:
        with storage.local_file(dataset.upload) as upload, attempt.output(attempt.part(0.95, 1)) as folder:
            rows = folder / ROWS_FILE
            if dataset.kind == Dataset.Kind.TRUTH and upload.suffix == ".json":
                write_parquet(read_truth(upload, dataset.file_name).cells, rows)
                reading = {}
            else:
                choices: dict[str, Any] = {
                    "name": dataset.file_name,
                    "sheet": dataset.sheet or None,
                    "header": dataset.header,
                }
                reading = asdict(convert(upload, rows, **choices, progress=attempt.part(0, 0.7)))
                if dataset.kind == Dataset.Kind.TRUTH:
                    read_truth(rows, dataset.file_name)  # A file without the two id columns is refused now.
            attempt.advance(0.7, "Looking at the columns")
            columns = [asdict(column) for column in profile(rows)]
            metadata = pq.read_metadata(rows)
    except SheetChoiceNeeded as choice:
        with attempt.recording() as dataset:
            queue.withdraw(dataset)
            dataset.status, dataset.sheets = Dataset.Status.CHOOSE_SHEET, list(choice.sheets)
            dataset.save()
        return
    with attempt.recording() as dataset:
        dataset.status, dataset.progress = Dataset.Status.READY, 100
        dataset.parquet = f"{attempt.task.folder}/{ROWS_FILE}"
        dataset.rows, dataset.columns = metadata.num_rows, metadata.schema.to_arrow_schema().names
        dataset.reading, dataset.profile = reading, columns
        dataset.save()
        Task.objects.filter(pk=attempt.task.pk).delete()
