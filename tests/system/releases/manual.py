"""The releases that have a fixture, and the manual that each came with."""

import re
import tarfile
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/record.json.xz"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
WITH_MANUAL = [release for release in RELEASES if (release / "manual.tar.xz").exists()]
each_manual = pytest.mark.parametrize("release", WITH_MANUAL, ids=lambda release: release.name)


def unpack(path, folder):
    with tarfile.open(path) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4.
        archive.extractall(folder)


def pages(release):
    """The text of each page, by its file's name."""
    with tarfile.open(release / "manual.tar.xz") as archive:
        return {Path(each.name).name: archive.extractfile(each).read().decode() for each in archive}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
