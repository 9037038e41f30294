from pathlib import PurePosixPath

from django.db import models

from core.models.sharing import NAME_LENGTH, Owned
from linkwright.errors import InputError

SMALL_BYTES = 20 * 2**20  # Read within a few seconds, even as a workbook.


class Dataset(Owned):
    """An uploaded or generated table. Once a job uses it, only an erasure changes its rows."""

    url_name = "datasets:detail"

    class Kind(models.TextChoices):
        ROWS = "rows"
        TRUTH = "truth"

    class Status(models.TextChoices):
        READING = "reading"
        CHOOSE_SHEET = "choose-sheet", "Choose a sheet"
        READY = "ready"
        FAILED = "failed"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ROWS)
    status = models.CharField(max_length=20, choices=Status, default=Status.READING)
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent read.
    error = models.TextField(blank=True)

    file_name = models.CharField(max_length=NAME_LENGTH)  # As uploaded.
    size = models.PositiveBigIntegerField()  # In bytes.
    upload_removed = models.BooleanField(default=False)  # The file as it came was erased, or has expired.
    sheets = models.JSONField(default=list)  # A workbook's filled sheets, if it has several.
    sheet = models.CharField(max_length=NAME_LENGTH, blank=True)
    header = models.BooleanField(null=True, blank=True)  # Whether row 1 names the columns. None: detected.
    header_row = models.PositiveIntegerField(null=True, blank=True)  # As chosen, from 1. With 0, none.
    encoding = models.CharField(max_length=40, blank=True, default="")  # As chosen. Empty: detected.
    recipe = models.JSONField(default=dict)  # How a worker makes it, if not uploaded: see `services.recipes`.

    rows = models.PositiveBigIntegerField(default=0)
    columns = models.JSONField(default=list)  # Their names.
    reading = models.JSONField(default=dict)  # The fields of the engine's `Reading`.
    profile = models.JSONField(default=list)  # The fields of a `ColumnProfile` for each column.
    erased_rows = models.JSONField(default=list)  # The numbers of those that an erasure has emptied.
    parquet = models.CharField(max_length=200, blank=True)  # The rows' file in storage.

    # The truth that belongs with these rows, as generated data has.
    truth = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # The datasets whose values it holds. It is deleted with any of them.
    sources = models.ManyToManyField("self", symmetrical=False, related_name="derived", blank=True)

    @property
    def rows_left(self) -> int:
        """How many of its rows have not been erased."""
        return self.rows - len(self.erased_rows)

    @property
    def upload(self) -> str:
        """The file as it came, in storage. Only the ending of the user's name is kept, to tell its format."""
        ending = PurePosixPath(self.file_name).suffix.lower()
        plain = ending.isascii() and ending[1:].isalnum() and len(ending) <= 10
        return f"{self.folder}/upload{ending if plain else ''}"

    @property
    def has_upload(self) -> bool:
        return not (self.recipe or self.upload_removed)

    @property
    def is_geocoded(self) -> bool:
        return bool(self.recipe) and self.recipe["how"]["kind"] == "geocoding"

    @property
    def files(self) -> list[str]:
        """All that it has in storage."""
        return [name for name in (self.upload if self.has_upload else "", self.parquet) if name]

    @property
    def is_small(self) -> bool:
        return self.size <= SMALL_BYTES

    @property
    def is_ready(self) -> bool:
        return self.status == self.Status.READY

    def require_ready(self) -> None:
        if not self.is_ready:
            raise InputError(self.error or f"{self.name} has not been read yet.")
