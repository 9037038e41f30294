"""A job's report, as one HTML file."""

from typing import Any

from jobs import files
from jobs.models import Job
from jobs.results.lines import line_count, take_lines
from linkwright.results.report import EXAMPLES, report_html
from linkwright.tables.slices import take_rows

# The names that it is downloaded by, and whether each holds values from the rows.
REPORTS = {"report.html": False, "report_with_values.html": True}


def report(user: Any, job: Job, *, values: bool = False, asked_at: int | None = None) -> str:
    """Like any download, it is audited, and refused while the result is stale."""
    files.begin_download(user, job, "the report, with values" if values else "the report", asked_at)
    if not values:
        return report_html(job.summary, job.name)
    largest = take_lines(job, "largest", range(min(EXAMPLES, line_count(job, "largest"))), ["entity"])
    with files.open_result(job, "merged.parquet") as file:
        return report_html(job.summary, job.name, take_rows(file, [line["entity"] for line in largest]))
