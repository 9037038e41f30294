"""Dropping or respelling the words of a name or an address that its parser finds in a certain part."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each
from linkwright.text.address_parser import STREET_LABELS, parse_addresses
from linkwright.text.addresses import ENGLISH_STREET_TYPES, PLAIN_STREET_TYPES
from linkwright.text.folding import map_values, map_words
from linkwright.text.hmm import Parsed
from linkwright.text.name_parser import NAME_PARTS, parse_names
from linkwright.text.names import SURE_NICKNAMES, TITLES
from linkwright.text.patterns import is_among
from linkwright.transform.capitals import in_case_of


def without_titles(names: pa.Array) -> pa.Array:
    """Turn "Mr & Mrs J Smith" into "J Smith", and "Mr J & Mrs M Smith" into "J & M Smith"."""
    parsed = parse_names(names)
    follows_name = parsed.labelled(*NAME_PARTS["suffix"]) & _are_among(parsed, TITLES)  # Such as Esq.
    return _if_changed(names, parsed, parsed, ~(parsed.labelled(*NAME_PARTS["title"]) | follows_name))


def with_full_given_names(names: pa.Array) -> pa.Array:
    """Turn "Bill Ray" into "William Ray". Surnames and middle names stay, and a lone word is a given name."""
    parsed = parse_names(names)
    return _respelt(names, parsed, parsed.labelled("given", "partner_given", "alone"), SURE_NICKNAMES)


def with_short_street_types(addresses: pa.Array) -> pa.Array:
    """Turn "12 Court Road, Elk Grove" into "12 Court Rd, Elk Grove". Other languages' words stay."""
    parsed = parse_addresses(addresses)
    in_street = parsed.labelled(*STREET_LABELS) & _are_among(parsed, ENGLISH_STREET_TYPES)
    # Road and the like are street types wherever they stand, but St and Dr may be Saint and Doctor.
    is_certain = _are_among(parsed, PLAIN_STREET_TYPES.keys() - {"st", "dr"})
    # A street type follows a name on its line. In "12 The Avenue", Avenue is the name.
    is_name = ~(parsed.labelled("house") | _are_among(parsed, {"the"}))
    follows_name = np.roll(is_name, 1) & (np.diff(parsed.lines, prepend=-1) == 0)
    types = np.flatnonzero((in_street | is_certain) & follows_name)
    # Of several in one address the last is taken, but Road before Grove, which may end the name of a town.
    address = np.searchsorted(parsed.starts, types, "right")
    is_chosen = np.zeros(len(parsed.words), bool)
    is_chosen[types[first_of_each(address, _are_among(parsed, PLAIN_STREET_TYPES)[types], types)]] = True
    return _respelt(addresses, parsed, is_chosen, ENGLISH_STREET_TYPES)


def _are_among(parsed: Parsed, listed: Collection[str]) -> np.ndarray:
    """Return which words are listed, whatever their case and full stops."""
    return is_among(pc.replace_substring(pc.utf8_lower(parsed.vocabulary), ".", ""), listed)[parsed.words]


def _respelt(values: pa.Array, parsed: Parsed, chosen: np.ndarray, spellings: dict[str, str]) -> pa.Array:
    """Return the values with those `chosen` words replaced that are in `spellings`."""

    def respelt(written: str) -> str:
        word = spellings.get(written.rstrip(".").lower())
        return in_case_of(written, word) if word else written

    both = pa.concat_arrays([parsed.vocabulary, map_values(parsed.vocabulary, respelt)])
    after = replace(parsed, vocabulary=both, words=parsed.words + len(parsed.vocabulary) * chosen)
    return _if_changed(values, parsed, after, np.ones_like(chosen))


def _if_changed(values: pa.Array, before: Parsed, after: Parsed, kept: np.ndarray) -> pa.Array:
    """Return the `kept` words of `after`. A value with no word changed keeps its own punctuation."""
    old, new = before.joined(np.ones_like(kept), commas=True), after.joined(kept, commas=True)
    return pc.if_else(pc.equal(old, new), map_words(values, str), new)
