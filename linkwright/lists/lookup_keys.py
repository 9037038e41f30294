"""The blocking keys by which a list finds a record's candidates."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from linkwright.candidates.key_values import Key
from linkwright.candidates.learned_keys import KeyPart, choose_keys
from linkwright.core.hashing import mixed
from linkwright.core.threads import in_parallel, slices
from linkwright.encode.fields import Field, first_of
from linkwright.rules.conditions import Condition, Rules
from linkwright.schema.meanings import Meaning
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.text.tfidf import Vectors

LookupKey = tuple[KeyPart, ...]
_MAX_LEARNED_KEYS = 16
_RANDOM_PARTNERS = 5  # For each record, over all the learned keys.
_SAMPLE_ROWS = 200_000  # Keys are chosen on at most so many.
_ROWS_AT_ONCE = 2_000
_FEATURES_OF_NAME = 24  # A thing is also found by so many of the rarest words and pieces of its name.


def chosen_keys(fields: list[Field]) -> list[LookupKey]:
    """Return the keys that a job would learn, and those that find a record from only one or two fields."""
    rows = len(fields[0].codes)
    sample = np.arange(0, rows, max(rows // _SAMPLE_ROWS, 1))
    some = [field.take(sample) for field in fields] if len(sample) < rows else fields
    keys = choose_keys(some, np.ones(len(sample), bool), rows / 2, _RANDOM_PARTNERS, _MAX_LEARNED_KEYS)
    alone = [at for at, field in enumerate(fields) if _can_identify(field)]
    keys += [(KeyPart((at,)),) for at in alone]
    given, surname = first_of(fields, Meaning.GIVEN_NAME), first_of(fields, Meaning.SURNAME)
    if given is not None and surname is not None:
        keys.append((KeyPart((given, surname)),))
    return list(dict.fromkeys(keys))


def _can_identify(field: Field) -> bool:
    """Return whether a field's whole value is a key by itself."""
    kind = field.type
    if kind.is_derived or kind.lookup_parts:
        return False
    return bool(kind.identifying) or kind.is_code or field.role in ("name", "contact")


def rule_keys(inputs: Inputs, spec: Spec) -> list[pa.Array]:
    """Return, for each always-link rule that wants some columns equal, each row's values of those."""
    found = []
    for rule in Rules.read(inputs, spec, spec.always_link).each:
        keys = [
            each.key for each in rule if isinstance(each, Condition) and each.alike and not each.by_metric
        ]
        if keys:
            key = reduce(Key.plus, keys)
            found.append(key.values.arrow().take(key.codes))
    return found


def key_hashes(keys: Sequence[LookupKey], fields: list[Field], others: Sequence[np.ndarray]) -> np.ndarray:
    """Return uint32 of shape (keys, rows), which is 0 where a row lacks a key.

    `others` are the uint64 hashes of further keys.
    """
    parts = list(dict.fromkeys(part for key in keys for part in key))
    # The last line stands in for the parts that a shorter key lacks.
    by_part = np.stack([*(part.hashes(fields) for part in parts), np.ones(len(fields[0].codes), np.uint32)])
    places = np.full((max(map(len, keys)), len(keys)), len(parts))
    salts = np.arange(len(keys), dtype=np.uint64)
    types = [field.type for field in fields]
    for number, key in enumerate(keys):
        places[: len(key), number] = [parts.index(part) for part in key]
        if key == (KeyPart(key[0].fields[:1]),):  # A value is then found in any field of its type.
            salts[number] = len(keys) + types.index(types[key[0].fields[0]])

    def of_rows(rows: slice) -> np.ndarray:
        return _combined(salts[:, None], by_part[:, rows][places])

    found = [np.concatenate(in_parallel(of_rows, slices(by_part.shape[1], _ROWS_AT_ONCE)), axis=1)]
    found += [
        _combined(np.uint64(2**20 + number), hashes[None, None]) for number, hashes in enumerate(others)
    ]
    for field in fields:
        if field.type.lookup_parts:
            hashes = np.stack(field.type.lookup_parts(field.values))
            part_salts = 2**22 + np.arange(len(hashes), dtype=np.uint64)
            found.append(_combined(part_salts[:, None], hashes[None])[:, field.codes])
        if field.role == "name" and field.vectors is not None:
            found.append(_combined(np.uint64(2**21), _rarest_features(field.vectors)[None])[:, field.codes])
    return np.concatenate(found) if len(found) > 1 else found[0]


def _combined(salt: np.ndarray | np.uint64, parts: np.ndarray) -> np.ndarray:
    """Return one hash over the first axis of `parts`, or 0 where any part is 0."""
    hashes, is_whole = salt << np.uint64(32), parts.all(axis=0)
    for part in parts:
        hashes = mixed(hashes + part)
    return np.asarray(hashes >> np.uint64(32), np.uint32) * is_whole


def _rarest_features(vectors: Vectors) -> np.ndarray:
    """Return uint32 of shape (`_FEATURES_OF_NAME`, texts), with each feature plus 1, and 0 for none."""
    text = np.repeat(np.arange(len(vectors.norms)), np.diff(vectors.starts))
    order = np.argsort(text << 8 | (255 - vectors.weights), kind="stable")  # By text, the heaviest first.
    rank = np.arange(len(text)) - vectors.starts[text]
    is_kept = rank < _FEATURES_OF_NAME
    features = np.zeros((_FEATURES_OF_NAME, len(vectors.norms)), np.uint32)
    features[rank[is_kept], text[is_kept]] = vectors.features[order[is_kept]] + 1
    return features
