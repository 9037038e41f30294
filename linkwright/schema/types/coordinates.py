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
from linkwright.tables.cells import TEXT, concatenated

LATITUDE, LONGITUDE = r"\blat(itude|itud)?\b|breitengrad", r"\b(lng|lon|long|longitude|longitud)\b|langengrad"
_DEGREES = r"[-+]?\d{1,3}(?:[.,]\d+)?"
_POINT = rf"^\W*?(?P<latitude>{_DEGREES})[,;\s]+(?P<longitude>{_DEGREES})\W*$|"
_METRES_PER_DEGREE = 111_200
_METRES = [30, 120, 500, 2_500, 20_000]
_LEVELS = np.array([TYPO, CLOSE, PART, VARIANT, ALIKE, DIFFERENT], np.uint8)
FAR_LEVELS = (VARIANT, ALIKE, DIFFERENT)
_CELL_DEGREES = (0.002, 0.02)  # The sides of the squares that rows are blocked by: about 200 m and 2 km.


def degrees_of(values: pa.Array) -> np.ndarray:
    """Return an array of shape (2, values), with zeros for what is no point."""
    parts = pc.extract_regex(values, _POINT)
    texts = parts.field(0), parts.field(1)
    numbers = (
        pc.replace_substring(pc.utf8_lpad(text, 1, "0"), ",", ".").cast(pa.float64()) for text in texts
    )
    return np.array([each.to_numpy() for each in numbers]).reshape(2, -1)


def _standardise(values: pa.Array) -> pa.Array:
    """Return each point to about a metre. 0, 0 is what is written for a place that nobody has looked up."""
    degrees = degrees_of(values).round(5)
    is_point = degrees.any(axis=0) & (np.abs(degrees[0]) <= 90) & (np.abs(degrees[1]) <= 360)
    texts = (pa.array(np.where(np.abs(each) < 1e-4, 0, each)).cast(TEXT) for each in degrees)
    return pc.if_else(is_point, concatenated(*texts, between=" "), "")


def metres_between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the distances between two arrays of points, each of shape (2, points).

    The equirectangular approximation is exact enough within the tens of kilometres that are told apart.
    """
    east = ((one[1] - other[1] + 180) % 360 - 180) * np.cos(np.radians((one[0] + other[0]) / 2))
    return _METRES_PER_DEGREE * np.hypot(one[0] - other[0], east)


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
    rank=35,
    header=r"coord|lat ?(lng|lon)|geo ?(point|location)",
    fits=lambda sample: sample.matching(rf"\W*{_DEGREES}[,; ]+{_DEGREES}\W*") > 0.5,
    recognisers=(
        Recogniser(45, lambda sample: sample.matching(r"\W*\d{1,2}\.\d{3,}[,; ]+-?\d{1,3}\.\d{3,}\W*") > 0.7),
    ),
    standardise=_standardise,
    blocking_parts=_squares,
    is_text=False,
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
