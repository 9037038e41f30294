"""The manual's pages, and the code in them."""

import re

import pytest

from tests.paths import ROOT

INDEX = ROOT / "docs/README.md"
TOP_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]
PAGES = [*TOP_PAGES, *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def all_blocks(page):
    return _BLOCK.findall(read(page))


def blocks(page, language):
    return [code for named, code in all_blocks(page) if named == language]


def prose(page):
    return _BLOCK.sub("", read(page))
