"""Organisations that are related and yet not the same: branches and sister firms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.keys import distinct_pairs, distinct_per_group, equal_keys, first_of_each, packed
from linkwright.core.pairs import pair_keys
from linkwright.outputs.entities import Entities
from linkwright.outputs.homes import NO_HOME
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import TEXT, words_at
from linkwright.text.patterns import matching

# Each relation with its reason, the surest first.
RELATIONS = (
    ("branch", "Same identifier, at another address"),
    ("sister firm", "Same name, with another identifier"),
    ("branch", "Same name, at another address"),
    ("sister firm", "Same name, but for a word such as Holdings"),
    ("branch", "The other's name with more after it"),
    ("sister firm", "The other's name with more after it, and another identifier"),
    ("may be the same", "Same name or identifier, and no other address"),
)
SAME_ID, OTHER_ID, SAME_NAME, SAME_STEM, LONGER, LONGER_OTHER_ID, UNSURE = range(len(RELATIONS))
# Words at the end of a standardised name that tell the firms of one group apart.
_GROUP_WORDS = r"( (hldg|grp|intl|global|uk|us|usa|europe|emea|americas?|asia))+$"
_MAX_WORDS = 6  # Of the name that another starts with.
_MAX_NAMES = 3  # An identifier that firms of more names give is a placeholder, or an agent's.


def related(entities: Entities, home: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return pairs of entities, with the main one first, and each pair's position in `RELATIONS`.

    Each of several that share a name or an identifier is paired only with the one that has the most rows.
    """
    names, name = entities.details.names.surname.values.arrow(), entities.name.surname
    named = np.flatnonzero(name > 0)
    stems = EncodedColumn.of(pc.replace_substring_regex(names, _GROUP_WORDS, ""))
    first_words = EncodedColumn.of(pc.replace_substring_regex(names, " .*", "")).codes
    ids = entities.details.values(Meaning.IDENTIFIER, only=_compared(entities))
    holder, code = distinct_pairs(entities.of_row[ids.row], ids.code)
    held = packed(holder, code)
    is_real = distinct_per_group(code, first_words[name[holder]], code.max(initial=0) + 1)[code] <= _MAX_NAMES
    holder, code = holder[is_real], code[is_real]
    has_id = np.bincount(holder, minlength=len(entities)) > 0

    found = [
        (*_with_largest(entities, holder, code), SAME_ID),
        (*_with_largest(entities, named, name[named]), SAME_NAME),
        (*_with_largest(entities, named, stems.codes[name[named]]), SAME_STEM),
        (*_with_shorter_names(entities, named, names), LONGER),
    ]
    main, other = (np.concatenate([each[side] for each in found]) for side in (0, 1))
    relation = np.concatenate([np.full(len(one), kind) for one, _, kind in found])
    best = first_of_each(pair_keys(main, other), -relation)
    main, other, relation = main[best], other[best], relation[best]

    pair, at = equal_keys(main, holder)
    shares_id = np.bincount(pair, np.isin(packed(other[pair], code[at]), held), len(main)) > 0
    ids_differ = has_id[main] & has_id[other] & ~shares_id
    dwelling = np.append(entities.details.addresses.dwelling, NO_HOME)[home]
    is_elsewhere = (dwelling[main] != dwelling[other]) & (np.minimum(home[main], home[other]) != NO_HOME)
    relation[(relation == SAME_NAME) & ids_differ] = OTHER_ID
    relation[(relation == LONGER) & ids_differ] = LONGER_OTHER_ID
    relation[np.isin(relation, [SAME_ID, SAME_NAME, LONGER]) & ~is_elsewhere] = UNSURE
    return main, other, relation


def related_table(entities: Entities, main: np.ndarray, other: np.ndarray, relation: np.ndarray) -> pa.Table:
    kinds, reasons = (words_at(words, relation) for words in zip(*RELATIONS, strict=True))
    table = {
        "entity_id": entities.ids.take(main),
        "name": entities.full_name.take(main),
        "related_id": entities.ids.take(other),
        "related_name": entities.full_name.take(other),
    }
    by_name = [(name, "ascending") for name in ("name", "entity_id", "related_name", "related_id")]
    return pa.table(table | {"relation": kinds, "reason": reasons}).sort_by(by_name)


def _compared(entities: Entities) -> set[str]:
    """Return the headers that the job compared. Any other code may be only a row's own number."""
    columns, sources = entities.spec.columns, range(len(entities.inputs.tables))
    return {name for column in columns for source in sources for name in column.names_in(source)}


def _largest(entities: Entities, members: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the position of each key's member with the most rows, in the order of the keys."""
    return first_of_each(keys, entities.decided.sizes[members], entities.precedence[members])


def _with_largest(entities: Entities, members: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = _largest(entities, members, keys)
    main = members[largest[np.searchsorted(keys[largest], keys)]]
    return main[main != members], members[main != members]


def _with_shorter_names(
    entities: Entities, named: np.ndarray, names: pa.Array
) -> tuple[np.ndarray, np.ndarray]:
    """Pair each entity with the one whose name is the longest start of its own.

    One word counts only if the rest says that this is a branch, since many firms begin with one surname.
    """
    name = entities.name.surname
    main_of_name = np.full(len(names), -1)
    largest = named[_largest(entities, named, name[named])]
    main_of_name[name[largest]] = largest
    says_branch = matching(names, r"\b(branch|store|depot|office|division|filiale|\d+)\b")
    parent = np.full(len(names), -1)
    for words in range(1, _MAX_WORDS + 1):
        start = pc.extract_regex(names, rf"^(?:(?P<start>(?:\S+ ){{{words - 1}}}\S+) )?").field("start")
        found = main_of_name[pc.index_in(start.cast(TEXT), names).fill_null(0).to_numpy()]
        is_usable = (found >= 0) & (says_branch | (words > 1))
        parent = np.where(is_usable, found, parent)
    children = named[parent[name[named]] >= 0]
    return parent[name[children]], children
