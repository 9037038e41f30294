"""The files that a dataset's tools give: its quality tables, its geocoded rows and its encoded file."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from django.views.decorators.debug import sensitive_variables

from core.errors import NotFound
from core.models import audit
from core.services.downloads import table_response
from datasets.models import Dataset
from datasets.services import quality, store
from linkwright.clk.files import encoded_table
from linkwright.errors import InputError
from linkwright.quality.findings import TABLES
from linkwright.tables.slices import read_batches
from linkwright.tables.write import Batches

# A worker could get the secret only if it were stored, so the request encodes. So many take a few seconds.
MAX_ENCODED_ROWS = 100_000


def quality_table(user: User, dataset: Dataset, name: str, *, bom: bool) -> StreamingHttpResponse:
    if name not in TABLES:
        raise NotFound
    if (findings := quality.findings_of(dataset)) is None:
        raise InputError(f"The quality of {dataset.name} has not been checked yet.")
    return _download(user, dataset, f"{name}.csv", quality.table_of(dataset, findings, name), bom)


def geocoded_rows(user: User, dataset: Dataset, *, bom: bool) -> StreamingHttpResponse:
    if not (dataset.is_ready and dataset.is_geocoded):
        raise InputError(f"{dataset.name} is not a finished result of geocoding.")

    def batches() -> Iterator[pa.Table]:
        with store.open_rows(dataset) as file:
            yield from read_batches(file)

    return _download(user, dataset, "geocoded.csv", batches(), bom)


@sensitive_variables()
def encoded_file(
    user: User, dataset: Dataset, secret: str, id_column: str | None, fields: Sequence[str]
) -> StreamingHttpResponse:
    """Neither the secret nor the file is kept."""
    if dataset.rows > MAX_ENCODED_ROWS:
        raise InputError(
            f"The site encodes up to {MAX_ENCODED_ROWS:,} rows. For more, run `linkwright encode`."
        )
    encoded = encoded_table(store.load(dataset), id_column, secret, fields)
    return _download(user, dataset, "encoded.csv", encoded, bom=False)


def _download(user: User, dataset: Dataset, name: str, rows: Batches, bom: bool) -> StreamingHttpResponse:
    audit(user, "download", dataset, name)
    return table_response(rows, name, bom=bom)
