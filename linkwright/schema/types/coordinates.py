"""A latitude and a longitude in degrees, which are compared by the distance between two places."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import hash_rows
from linkwright.core.strings import Strings
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    PART,
    TYPO,
    VARIANT,
    CompareCodes,
    ComparedValues,
    Comparison,
    outcomes_of,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.schema.column_type import ColumnType, Recogniser
from linkwright.schema.sample import Sample
from linkwright.tables.cells import TEXT, concatenated
from linkwright.text.points import DEGREES, LATITUDE, LONGITUDE, POINT_HEADER, degrees_of, metres_between

_METRES = [30, 120, 500, 2_500, 20_000]
_LEVELS = np.array([TYPO, CLOSE, PART, VARIANT, ALIKE, DIFFERENT], np.uint8)
_CELL_DEGREES = (0.002, 0.02)  # The sides of the squares that rows are blocked by: about 200 m and 2 km.


def _find_columns(samples: list[Sample]) -> tuple[str, ...]:
    """Return the headers of a source's latitude and longitude, or nothing."""
    headed = [[each for each in samples if each.is_headed(header)] for header in (LATITUDE, LONGITUDE)]
    if all(headed) and all(own[0].matching(DEGREES) > 0.7 for own in headed):
        return headed[0][0].header, headed[1][0].header
    # Without headers, two columns of fine decimals are taken for degrees. A latitude is never above 90, and
    # most people live between 30 and 60.
    fine = [each for each in samples if _is_degrees(each)]
    fine.sort(key=lambda each: (each.matching(r"-?(9|\d\d)\d\..*"), each.matching(r"-?[3-5]\d\..*") < 0.5))
    return tuple(each.header for each in fine) if len(fine) == 2 else ()


def _is_degrees(sample: Sample) -> bool:
    return sample.matching(r"-?(1[0-7]\d|\d\d?)\.\d+") > 0.9 and sample.matching(r".*\.\d{4,}|0\.0+") > 0.5


def _standardise(values: pa.Array) -> pa.Array:
    """Return each point to about a metre. 0, 0 is what is written for a place that nobody has looked up."""
    degrees = degrees_of(values).round(5)
    is_point = degrees.any(axis=0) & (np.abs(degrees[0]) <= 90) & (np.abs(degrees[1]) <= 360)
    texts = (pa.array(np.where(np.abs(each) < 1e-4, 0, each)).cast(TEXT) for each in degrees)
    return pc.if_else(is_point, concatenated(*texts, between=" "), "")


def _by_distance(values: ComparedValues) -> CompareCodes:
    points = degrees_of(values.strings.arrow())

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        metres = metres_between(points[:, x], points[:, y])
        return outcomes_of(_LEVELS[np.searchsorted(_METRES, metres)], x, y)

    return compare


def _squares(values: Strings) -> list[np.ndarray]:
    degrees = degrees_of(values.arrow()) + 360
    return [hash_rows((degrees / side).astype(np.int64)) * (values.lengths > 0) for side in _CELL_DEGREES]


COORDINATES = ColumnType(
    name="coordinates",
    title="Latitude and longitude",
    role="place",
    form="point",
    rank=35,
    header=POINT_HEADER,
    fits=lambda sample: sample.matching(rf"\W*{DEGREES}[,; ]+{DEGREES}\W*") > 0.5,
    recognisers=(
        Recogniser(45, lambda sample: sample.matching(r"\W*\d{1,2}\.\d{3,}[,; ]+-?\d{1,3}\.\d{3,}\W*") > 0.7),
    ),
    find_columns=_find_columns,
    standardise=_standardise,
    blocking_parts=_squares,
    comparison=Comparison(
        {
            EXACT: Level("same", 0.3, 1e-5, 2),
            TYPO: Level("within 30 m", 0.3, 2e-5, 2),
            CLOSE: Level("within 120 m", 0.22, 1e-4, 2),
            PART: Level("within 500 m", 0.1, 1e-3, 1),
            VARIANT: Level("within 2.5 km", 0.02, 1e-2),
            ALIKE: Level("within 20 km", 0.02, 0.1),
            DIFFERENT: Level("far apart", 0.02, 1),
        },
        _by_distance,
    ),
)
