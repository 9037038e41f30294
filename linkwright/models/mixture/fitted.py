"""A fitted pipeline, which scores any pair of records just as the job that fitted it would have."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.compare.by_type import LevelComparer
from linkwright.core.spill import set_aside, text_set_aside
from linkwright.core.strings import Strings
from linkwright.core.threads import in_parallel
from linkwright.encode.fields import Field, standardise
from linkwright.encode.placeholders import anonymous_rows, without_placeholder_names
from linkwright.encode.things import derived_from
from linkwright.models.mixture.model import Model
from linkwright.models.mixture.serialise import restore
from linkwright.models.mixture.term_frequency import BIN_WIDTH
from linkwright.models.mixture.train import Scorer
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.schema import Schema
from linkwright.sources.sources import Sources
from linkwright.text.contrasts import word_bits, words_with_bits
from linkwright.text.tfidf import FEATURES, Vectors

NO_VALUE = 255  # In place of a frequency bin.


def row_statistics(scorer: Scorer, of_row: np.ndarray) -> pa.Table:
    """Return what the list says of each input row's values: frequency bins, IDF weights and quantiles."""

    def of_field(index: int) -> dict[str, Any]:
        field = scorer.comparer.fields[index]
        bins = np.where(field.filled, scorer.bins[:, index], np.uint8(NO_VALUE))
        columns = {f"{index}.rarity": set_aside(bins[of_row])}
        if field.vectors is not None:
            starts, weights = field.vectors.starts, field.vectors.weights
            # Arrow takes bytes several times as fast as it takes lists of them.
            as_bytes = Strings(weights, starts).arrow().take(field.codes[of_row])
            weights, starts = Strings.of(text_set_aside(as_bytes))
            columns[f"{index}.weights"] = pa.LargeListArray.from_arrays(starts, weights)
        if field.quantiles is not None:
            columns[f"{index}.position"] = set_aside(field.quantiles[field.codes[of_row]])
        if field.contrasting is not None:
            columns[f"{index}.contrasting"] = set_aside(field.contrasting[field.codes[of_row]])
        return columns

    by_field = in_parallel(of_field, range(len(scorer.comparer.fields)))
    return pa.table({name: column for columns in by_field for name, column in columns.items()})


@dataclass(frozen=True)
class FieldStatistics:
    """What fitting learned of one field's values."""

    # The ascending hashes of the values that are commoner than a new one, and last the greatest possible.
    hashes: np.ndarray
    bins: np.ndarray  # Their frequency bins, or NO_VALUE for a placeholder. The last is that of a new value.
    idf: np.ndarray | None = None  # The weight of each possible feature.
    quantiles: np.ndarray | None = None  # Two rows: the numbers in ascending order, and their quantiles.
    contrasting: pa.Array | None = None  # Those words.

    @classmethod
    def of(cls, field: Field, index: int, statistics: pa.Table, rarest_bin: int) -> "FieldStatistics":
        """Gather the `row_statistics` of the field at `index` by value."""
        by_row = statistics[f"{index}.rarity"].to_numpy()
        usable = np.flatnonzero((by_row != NO_VALUE) & field.filled)
        codes, first = np.unique(field.codes[usable], return_index=True)
        holders = usable[first]
        bins = np.full(field.size, NO_VALUE, np.uint8)
        bins[codes] = by_row[holders]
        hashes, bins = field.values.hashes()[bins != rarest_bin], bins[bins != rarest_bin]
        order = np.argsort(hashes)
        found = cls(np.append(hashes[order], ~np.uint64(0)), np.append(bins[order], np.uint8(rarest_bin)))
        if field.type.comparison.statistics == "tfidf":
            vectors = Vectors.of(field.take(holders).values)
            weights = pc.list_flatten(statistics[f"{index}.weights"].take(holders)).to_numpy()
            idf = np.full(FEATURES, weights.max(initial=1), np.uint8)
            idf[vectors.features] = weights
            return replace(found, idf=idf)
        if field.type.comparison.statistics == "contrasts":
            bits = np.zeros(field.size, np.int64)
            bits[codes] = statistics[f"{index}.contrasting"].to_numpy()[holders]
            return replace(found, contrasting=words_with_bits(field.values, bits))
        if field.type.comparison.statistics == "quantiles":
            numbers, quantiles = field.numbers[codes], statistics[f"{index}.position"].to_numpy()[holders]
            order = np.argsort(numbers)
            known = np.stack([numbers[order], quantiles[order]]) if len(order) else np.zeros((2, 1))
            return replace(found, quantiles=known)
        return found

    def transform(self, field: Field) -> tuple[Field, np.ndarray]:
        """Return new rows' field without placeholders and with its statistics, and their frequency bins."""
        hashes = field.values.hashes()
        places = self.hashes.searchsorted(hashes)
        places[self.hashes[places] != hashes] = -1
        bins = self.bins[places][field.codes]
        field = field.blanked(bins == NO_VALUE)
        if self.idf is not None:
            field = replace(field, vectors=Vectors.of(field.values, self.idf))
        if self.contrasting is not None:
            field = replace(field, contrasting=word_bits(field.values, self.contrasting))
        if self.quantiles is not None:
            field = replace(field, quantiles=np.interp(field.numbers, *self.quantiles).astype(np.float32))
        return field, np.where(field.filled, bins, 0).astype(np.uint8)


@dataclass(frozen=True)
class FittedPipeline:
    """It needs only the rows in hand, so a pair gets the same probability alone as in any batch."""

    described: dict[str, Any]
    model: Model
    statistics: list[FieldStatistics]
    ignores_anonymous_rows: bool

    @classmethod
    def of(
        cls, described: dict[str, Any], sources: Sources, schema: Schema, statistics: pa.Table
    ) -> "FittedPipeline":
        """Assemble it from a job's model, its rows and their `row_statistics`.

        Given only some of the rows, it is exact for pairs among those.
        """
        return cls.of_fields(described, model_fields(described, sources, schema), statistics)

    @classmethod
    def of_fields(
        cls, described: dict[str, Any], fields: list[Field], statistics: pa.Table
    ) -> "FittedPipeline":
        """Do as `of` does, given the rows' `model_fields`."""
        model = restore(described)
        rarest = np.rint(np.log(model.max_factors) / BIN_WIDTH).astype(int)
        by_field = [FieldStatistics.of(field, at, statistics, rarest[at]) for at, field in enumerate(fields)]
        used = [
            field.blanked(statistics[f"{at}.rarity"].to_numpy() == NO_VALUE)
            for at, field in enumerate(fields)
        ]
        has_values = np.any([field.filled for field in used], axis=0)
        return cls(described, model, by_field, not (anonymous_rows(used) & has_values).any())

    def transform(self, sources: Sources, schema: Schema) -> Scorer:
        """Return a scorer of these rows. The schema has the fitted one's types, and says where they stand."""
        return self.scorer(model_fields(self.described, sources, schema))

    def scorer(self, fields: list[Field]) -> Scorer:
        """Do as `transform` does, given the rows' `model_fields`."""
        found = [
            statistics.transform(field) for statistics, field in zip(self.statistics, fields, strict=True)
        ]
        fields = [field for field, _ in found]
        if self.ignores_anonymous_rows:
            anonymous = anonymous_rows(fields)
            fields = [field.blanked(anonymous) for field in fields]
        return Scorer(LevelComparer(fields), self.model, np.column_stack([bins for _, bins in found]))


def model_fields(described: dict[str, Any], sources: Sources, schema: Schema) -> list[Field]:
    """Return the model's fields, in its order and under its names, for these rows."""
    standardised = without_placeholder_names(standardise(sources, schema))
    fields = []
    for facts in described["fields"]:
        own = [field for field in standardised if field.column == facts["column"]]
        if (kind := COLUMN_TYPES[facts["kind"]]).is_derived:
            own = [derived_from(own[0], kind)]
        fields.append(
            replace(next(field for field in own if field.type.name == facts["kind"]), name=facts["name"])
        )
    return fields
