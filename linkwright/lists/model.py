"""A list's fitted model. It holds hashes of the common values, and no value of any record."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.candidates.learned_keys import KeyPart
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.strings import Strings
from linkwright.encode.fields import Field, type_described
from linkwright.lists import packing
from linkwright.lists.lookup_keys import LookupKey, key_hashes, rule_keys
from linkwright.models.mixture.fitted import FieldStatistics, FittedPipeline, model_fields
from linkwright.models.mixture.serialise import pair_count, restore
from linkwright.models.mixture.train import Scorer
from linkwright.schema.schema import Schema
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Spec
from linkwright.tables.cells import TEXT

_FEW_RECORDS = 200  # Up to so many, Python unpacks them sooner than Arrow.


@dataclass(frozen=True)
class Standardised:
    """Records as the model compares them."""

    fields: list[Field]
    rule_keys: list[pa.Array]  # What records must share to meet each always-link rule.

    def packed(self) -> pa.Array:
        values = [field.values.arrow().take(field.codes) for field in self.fields]
        return packing.pack([*values, *self.rule_keys], len(self.fields[0].codes))


@dataclass(frozen=True)
class ListModel:
    fitted: FittedPipeline
    keys: list[LookupKey]
    rules: int  # How many `rule_keys` a record has.
    index_bits: int
    level: float | None  # The cut-offs that fitting chose. With no level, nothing is linked.
    review_from: float | None
    nearly_unique: list[bool]  # For each source that it was fitted to.
    # For margins, in a list of things: its `short_texts`, and the decoys' ascending strengths.
    texts: list[int]
    decoys: list[float]

    @property
    def name_field(self) -> int | None:
        """The place of the field that names a thing, if its words have weights."""
        for at, field in enumerate(self._empty_fields):
            if field.role == "name" and self.fitted.statistics[at].idf is not None:
                return at
        return None

    def standardised(self, inputs: Inputs, spec: Spec) -> Standardised:
        fields = model_fields(self.fitted.described, inputs, Schema(spec.columns))
        return Standardised(fields, rule_keys(inputs, spec))

    def unpacked(self, packed: pa.Array) -> Standardised:
        count = len(self._empty_fields)
        if 0 < len(packed) <= _FEW_RECORDS:
            texts = list(zip(*map(packing.cells_of, packed.to_pylist()), strict=True))
            encoded = [EncodedColumn.of_texts(each) for each in texts[:count]]
            keys = [pa.array(each, TEXT) for each in texts[count:]]
        else:
            columns = packing.unpack(packed, count + self.rules)
            encoded, keys = [EncodedColumn.of(each) for each in columns[:count]], columns[count:]
        pairs = zip(self._empty_fields, encoded, strict=True)
        fields = [replace(empty, values=own.values, codes=own.codes) for empty, own in pairs]
        return Standardised(fields, keys)

    def scorer(self, packed: pa.Array, *, anonymous_too: bool = False) -> Scorer:
        """Return the scorer of packed rows. A row that could be anybody is blank, unless `anonymous_too`."""
        fitted = self._for_newcomers
        if anonymous_too:
            fitted = replace(fitted, ignores_anonymous_rows=False)
        return fitted.scorer(self.unpacked(packed).fields)

    def key_hashes(self, rows: Standardised) -> np.ndarray:
        fields = [
            statistics.transform(field)[0] if field.role == "name" else field  # For its weights.
            for statistics, field in zip(self.fitted.statistics, rows.fields, strict=True)
        ]
        return key_hashes(self.keys, fields, [Strings.of(values).hashes() for values in rows.rule_keys])

    @cached_property
    def _for_newcomers(self) -> FittedPipeline:
        """The pipeline with at least the usual prior of each class.

        A list that had no duplicates may well be sent people who are in it, and their relatives.
        """
        model = self.fitted.model
        rows = np.sqrt(2 * max(pair_count(self.fitted.described), 1))
        expected = np.array([2 * each.per_row / (rows + 1) for each in model.layout.classes])
        is_match = model.layout.is_match
        if model.prior[is_match].sum() >= expected[is_match].sum():
            return self.fitted
        return replace(self.fitted, model=replace(model, prior=np.maximum(model.prior, expected)))

    @cached_property
    def _empty_fields(self) -> list[Field]:
        empty = EncodedColumn.of(pa.array([], TEXT))
        return [
            Field(
                empty.values,
                empty.codes,
                facts["name"],
                facts["column"],
                type_described(facts),
                facts["role"],
                facts.get("metric") and Choice.parse(facts["metric"]),
            )
            for facts in self.fitted.described["fields"]
        ]

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "fitted"}
        facts |= {"described": self.fitted.described, "anonymous": self.fitted.ignores_anonymous_rows}
        arrays: dict[str, Any] = {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
        for at, statistics in enumerate(self.fitted.statistics):
            for name, array in vars(statistics).items():
                if array is not None:
                    is_words = isinstance(array, pa.Array)
                    arrays[f"{at}.{name}"] = np.array(array.to_pylist(), str) if is_words else array
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "ListModel":
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        facts = json.loads(arrays.pop("facts").tobytes())
        described = facts.pop("described")
        by_field: list[dict[str, Any]] = [{} for _ in described["fields"]]
        for label, array in arrays.items():
            at, name = label.split(".")
            by_field[int(at)][name] = pa.array(array.tolist(), TEXT) if array.dtype.kind == "U" else array
        statistics = [FieldStatistics(**own) for own in by_field]
        fitted = FittedPipeline(described, restore(described), statistics, facts.pop("anonymous"))
        return cls(fitted, **facts | {"keys": [_key(parts) for parts in facts["keys"]]})


def _key(parts: Sequence[Sequence[Any]]) -> LookupKey:
    return tuple(KeyPart(tuple(fields), part, half) for fields, part, half in parts)
