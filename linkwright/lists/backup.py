"""A whole list as one zip file of Parquet tables, which either kind of database can restore."""

import json
import zipfile
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Connection

from linkwright.errors import InputError
from linkwright.lists import sql
from linkwright.lists.bulk import arrow_schema, batches_of, rewrite
from linkwright.lists.state import State, check_format

_MANIFEST = "list.json"


def dump(connection: Connection, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps({"format": sql.FORMAT}))
        for table in sql.metadata.sorted_tables:
            schema = arrow_schema(table)
            with (
                archive.open(f"{table.name}.parquet", "w", force_zip64=True) as member,
                pq.ParquetWriter(member, schema, compression="zstd") as writer,
            ):
                for batch in batches_of(connection, table.select(), schema):
                    writer.write_table(batch)


def restore(connection: Connection, file: IO[bytes]) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            check_format(json.loads(archive.read(_MANIFEST))["format"])
            for table in sql.metadata.sorted_tables:
                with archive.open(f"{table.name}.parquet") as member:
                    batches = pq.ParquetFile(member).iter_batches(columns=table.c.keys())
                    if table is sql.state:  # Other writers are waiting for this very row.
                        connection.execute(table.update(), next(batches).to_pylist()[0])
                    else:
                        rewrite(connection, table, batches)
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, StopIteration, pa.ArrowException):
        raise InputError("That is not the backup of a list, or it is damaged.") from None
    State.read(connection)
