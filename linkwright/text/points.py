"""Points on the map, written as a latitude and a longitude in degrees."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Regular expressions over a header's folded words.
LATITUDE, LONGITUDE = r"\blat(itude|itud)?\b|breitengrad", r"\b(lng|lon|long|longitude|longitud)\b|langengrad"
POINT_HEADER = r"coord|lat ?(lng|lon)|geo ?(point|location)"

DEGREES = r"[-+]?\d{1,3}(?:[.,]\d+)?"
_POINT = rf"^\W*?(?P<latitude>{DEGREES})[,;\s]+(?P<longitude>{DEGREES})\W*$|"
_METRES_PER_DEGREE = 111_200


def degrees_of(values: pa.Array) -> np.ndarray:
    """Return an array of shape (2, values), with zeros for what is no point."""
    parts = pc.extract_regex(values, _POINT)
    texts = parts.field(0), parts.field(1)
    numbers = (
        pc.replace_substring(pc.utf8_lpad(text, 1, "0"), ",", ".").cast(pa.float64()) for text in texts
    )
    return np.array([each.to_numpy() for each in numbers]).reshape(2, -1)


def metres_between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the distances between two arrays of points, each of shape (2, points).

    The equirectangular approximation is exact enough within the tens of kilometres that are told apart.
    """
    east = ((one[1] - other[1] + 180) % 360 - 180) * np.cos(np.radians((one[0] + other[0]) / 2))
    return _METRES_PER_DEGREE * np.hypot(one[0] - other[0], east)
