"""Removing a name's titles and spelling out its nicknames. Each word is judged by its place in the name."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.folding import map_values, map_words
from linkwright.text.hmm import Parsed
from linkwright.text.name_parser import NAME_PARTS, parse_names
from linkwright.text.names import SURE_NICKNAMES, TITLES
from linkwright.text.patterns import is_among
from linkwright.transform.capitals import in_case_of


def without_titles(names: pa.Array) -> pa.Array:
    """Turn "Mr & Mrs J Smith" into "J Smith", and "Mr J & Mrs M Smith" into "J & M Smith"."""
    parsed = parse_names(names)
    letters = pc.replace_substring(pc.utf8_lower(parsed.vocabulary), ".", "")
    is_listed = is_among(letters, TITLES)
    follows_name = parsed.labelled(*NAME_PARTS["suffix"]) & is_listed[parsed.words]  # Such as Esq.
    return _if_changed(names, parsed, parsed, ~(parsed.labelled(*NAME_PARTS["title"]) | follows_name))


def with_full_given_names(names: pa.Array) -> pa.Array:
    """Turn "Bill Ray" into "William Ray". Surnames and middle names stay, and a lone word is a given name."""
    parsed = parse_names(names)
    both = pa.concat_arrays([parsed.vocabulary, map_values(parsed.vocabulary, _full_name)])
    is_given = parsed.labelled("given", "partner_given", "alone")
    respelt = replace(parsed, vocabulary=both, words=parsed.words + len(parsed.vocabulary) * is_given)
    return _if_changed(names, parsed, respelt, np.ones(len(is_given), bool))


def _full_name(written: str) -> str:
    full = SURE_NICKNAMES.get(written.lower())
    return in_case_of(written, full) if full else written


def _if_changed(names: pa.Array, before: Parsed, after: Parsed, kept: np.ndarray) -> pa.Array:
    """Return the `kept` words of `after`. A name with no word changed keeps its own punctuation."""
    old, new = before.joined(np.ones_like(kept), commas=True), after.joined(kept, commas=True)
    return pc.if_else(pc.equal(old, new), map_words(names, str), new)
