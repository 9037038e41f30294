"""Have a result made again if its merged list may have lost an opt-out, as those of release 0.1.0 could.

Raising the job's revision holds its downloads back until a worker has concluded it from its scores.
"""

from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import migrations
from django.db.models import F


def may_have_lost_opt_outs(lost_file: str) -> bool:
    """Return whether rows disagreed in a column that says who may be contacted."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from linkwright.merge.opt_outs import cautious_rule
    from linkwright.schema.sample import header_words

    with default_storage.open(lost_file) as file:
        lost = pq.ParquetFile(file).read(["column", "kept", "lost"])

    def is_about_contact(header: str) -> bool:
        own = lost.filter(pc.equal(lost["column"], header))
        cells = pa.chunked_array([*own["lost"].chunks, *own["kept"].chunks], own["lost"].type)
        return cautious_rule(header_words(header), False, lambda: cells) is not None

    return any(map(is_about_contact, pc.unique(lost["column"]).to_pylist()))


def outdate(apps: Any, schema_editor: Any) -> None:
    Job, Run = (apps.get_model("jobs", name) for name in ("Job", "Run"))
    for job, folder in list(Run.objects.exclude(result_folder="").values_list("job", "result_folder")):
        with suppress(FileNotFoundError):
            if may_have_lost_opt_outs(f"{folder}/lost.parquet"):
                Job.objects.filter(pk=job).update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_remove_moved_fields")]

    operations = [migrations.RunPython(outdate)]
