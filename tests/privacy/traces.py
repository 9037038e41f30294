"""Looking for values in everything that a server has stored, compressed or not."""

import gzip
import io
import os
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq
from django.apps import apps


def decoded(content):
    """Yield the bytes as they are, and whatever they unpack to, unless the file is broken or unfinished."""
    yield content
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        for column in pq.read_table(io.BytesIO(content)).columns:
            # A dictionary can hold values that no row points to.
            yield repr([getattr(chunk, "dictionary", chunk).to_pylist() for chunk in column.chunks]).encode()
    elif content.startswith(b"PK\x03\x04") and zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from decoded(archive.read(name))
    elif content[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                yield from decoded(archive.extractfile(member).read())
    elif content.startswith(b"\x1f\x8b"):
        yield from decoded(gzip.decompress(content))


def held_in(content, values):
    contents = [each.lower() for each in decoded(content)]
    spellings = {value: [value.lower().encode(name) for name in ("utf-8", "utf-16-le")] for value in values}
    return [value for value in values if any(one in each for one in spellings[value] for each in contents)]


def in_folder(folder, values):
    """Return the values that each file under the folder holds, for those that hold any.

    A running server removes expired files meanwhile, which `os.walk` survives and `Path.rglob` doesn't.
    """
    found = {}
    for path in [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]:
        with suppress(FileNotFoundError):
            found[str(path.relative_to(folder))] = held_in(path.read_bytes(), values)
    return {name: held for name, held in found.items() if held}


def in_database(values):
    found = {
        model: held_in(repr(list(model.objects.values())).encode(), values) for model in apps.get_models()
    }
    return {model.__name__: held for model, held in found.items() if held}
