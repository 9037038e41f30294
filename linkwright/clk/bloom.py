"""Bloom filters of keyed hashes, bit for bit as clkhash makes them with `blakeHash` and `bitsPerToken`.

Keys come from HKDF-SHA256 (RFC 5869), and each token's bits from keyed BLAKE2b.
"""

import hashlib
from collections.abc import Mapping

import numpy as np

from linkwright.clk.fields import FIELDS, ClkField
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.instructions import inner
from linkwright.core.strings import Strings

BITS = 1024
WORDS = BITS // 64
_KEY_BYTES, _KEYS_PER_FIELD = 64, 2  # clkhash derives two keys for each field, and BLAKE2b uses the first.
_MAX_BYTES = 255  # Of one value. The rest would only fill the filter.
_TOKENS = 256 * 256  # A token is two bytes, or a place and a byte.
_SPACE = ord(" ")


def derive_key(secret: bytes, length: int, info: bytes = b"") -> bytes:
    """Return HKDF-SHA256 of the secret, with no salt."""
    from cryptography.hazmat.primitives.hashes import SHA256  # Every job imports this module, and few encode.
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), length, salt=None, info=info).derive(secret)


def bloom_filters(values: Mapping[ClkField, EncodedColumn], secret: bytes) -> np.ndarray:
    """Return each row's filter, as uint64 of shape (rows, WORDS) whose bytes are those of clkhash."""
    stride = _KEY_BYTES * _KEYS_PER_FIELD
    keys = derive_key(secret, stride * len(FIELDS))
    filters = np.zeros((len(next(iter(values.values())).codes), WORDS), np.uint64)
    for field, column in values.items():
        tokens, starts = _tokens(column.values, field.positional)
        seen = np.flatnonzero(np.bincount(tokens, minlength=_TOKENS))
        key = keys[stride * FIELDS.index(field) :][:_KEY_BYTES]
        masks = np.zeros((_TOKENS, WORDS), np.uint64)
        for token in seen.tolist():
            masks[token] = _bits_of(token, field, key)
        _set_bits(filters, column.codes, tokens, starts, masks)
    return filters


def _bits_of(token: int, field: ClkField, key: bytes) -> np.ndarray:
    first, second = divmod(token, 256)
    message = b"%d %c" % (first + 1, second) if field.positional else bytes([first, second])
    digest = hashlib.blake2b(message, key=key, salt=b"0").digest()
    bits = np.zeros(BITS, bool)
    bits[np.frombuffer(digest, "<u2")[: field.bits_per_token] % BITS] = True
    return np.packbits(bits).view(np.uint64)


def _tokens(values: Strings, positional: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens of all values in turn, and where each value's start. Bigrams are padded by spaces."""
    lengths = np.minimum(values.lengths, _MAX_BYTES)
    starts = np.r_[0, np.cumsum(lengths + (lengths > 0) * (not positional))]
    tokens = np.empty(starts[-1], np.uint16)
    _fill_tokens(values.chars, values.starts, positional, starts, tokens)
    return tokens, starts


@inner
def _fill_tokens(
    chars: np.ndarray, char_starts: np.ndarray, positional: bool, starts: np.ndarray, tokens: np.ndarray
) -> None:
    for value in range(len(starts) - 1):
        own, before = chars[char_starts[value] : char_starts[value + 1]], _SPACE
        for place in range(starts[value + 1] - starts[value]):
            char = int(own[place]) if place < len(own) else _SPACE
            tokens[starts[value] + place] = 256 * (place if positional else before) + char
            before = char


@inner
def _set_bits(
    filters: np.ndarray, codes: np.ndarray, tokens: np.ndarray, starts: np.ndarray, masks: np.ndarray
) -> None:
    for row in range(len(codes)):
        for token in tokens[starts[codes[row]] : starts[codes[row] + 1]]:
            for word in range(WORDS):
                filters[row, word] |= masks[token, word]
