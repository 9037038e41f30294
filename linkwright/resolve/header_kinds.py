"""The kind of a column that isn't compared, which only its header can suggest."""

import re

from linkwright.prepare.kinds import KINDS
from linkwright.prepare.words import fold


def header_words(name: str) -> str:
    """A header as folded words, so that "DoNotCall" and "do_not_call" are both "do not call"."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name))


def kind_by_header(name: str) -> str | None:
    words = header_words(name)
    return next((kind.name for kind in KINDS.values() if kind.header and re.search(kind.header, words)), None)
