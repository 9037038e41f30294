"""Unpacking the table in a gzip, bzip2, xz or zip file."""

import bz2
import errno
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.reader import SheetChoiceNeeded

_COMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_NOT_DATA = re.compile(r"(?i)\..*|read ?me.*|licen[cs]e(\.txt)?|thumbs\.db|.*\.(pdf|docx?|md|png|jpe?g)")
_MAX_FILES_OFFERED = 100


def is_archive(path: Path, start: bytes) -> bool:
    """Return whether a file is to be unpacked. Workbooks are zip files too, but are not."""
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return any(re.match(signature, start) for signature in _COMPRESSORS)
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return True  # Unpacking it says that it is damaged.
    return not any(part in ("[Content_Types].xml", "mimetype") or part.startswith("xl/") for part in parts)


def unpack(path: Path, start: bytes, name: str, chosen: str | None, target: Path) -> str | None:
    """Write the archive's table to `target`. Returns its name within a zip file, and None for the others.

    `chosen` names one of several files in a zip file.
    """
    allowance = limits.unpacking_allowance(path.stat().st_size)
    try:
        for signature, open_compressed in _COMPRESSORS.items():
            if re.match(signature, start):
                with open_compressed(path) as packed:
                    _copy(packed, target, name, allowance)
                return None
        with zipfile.ZipFile(path) as archive:
            member = _only_member(archive, name, chosen)
            if member.flag_bits & 1:
                raise InputError(f"{name} is protected by a password. Unpack it first.")
            with archive.open(member) as packed:
                _copy(packed, target, name, allowance)
            return member.filename
    except InputError:
        raise
    except NotImplementedError:
        raise InputError(f"{name} is compressed in a way that can't be read. Unpack it first.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # Such as a full disk.
            raise
        raise InputError(f"{name} is damaged or incomplete. Save or download it again.") from None


def _only_member(archive: zipfile.ZipFile, name: str, chosen: str | None) -> zipfile.ZipInfo:
    members = {
        member.filename: member
        for member in archive.infolist()
        if member.file_size and not _NOT_DATA.fullmatch(PurePosixPath(member.filename).name)
    }
    if not members:
        raise InputError(f"{name} holds no table.")
    if chosen in members:
        return members[chosen]
    if len(members) > 1:
        offered = list(members)[:_MAX_FILES_OFFERED]
        raise SheetChoiceNeeded(f"{name} holds several files. Choose one of: {', '.join(offered)}.", offered)
    return next(iter(members.values()))


def _copy(packed: IO[bytes], target: Path, name: str, allowance: int) -> None:
    with target.open("wb") as file:
        while block := packed.read(2**20):
            if file.tell() + len(block) > allowance:
                raise InputError(
                    f"{name} expands past {allowance // 10**6:,} MB, the limit for an archive of its size. "
                    "Unpack it first."
                )
            file.write(block)
