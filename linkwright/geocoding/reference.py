"""The points of a reference file, and the one that stands for a street, a postcode or a town."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.sources.sources import joined
from linkwright.tables.cells import whole
from linkwright.tables.table import Table
from linkwright.text.folding import fold
from linkwright.text.patterns import matching, replace_pattern
from linkwright.text.points import LATITUDE, LONGITUDE, POINT_HEADER, degrees_of, metres_between

_POINT_HEADERS = (
    (LATITUDE, LONGITUDE),
    ("^(geo ?)?breite$", "^(geo ?)?lange$"),
    tuple(rf"^((point|coord\w*) ?)?{axis}( ?coord\w*)?$" for axis in "yx"),
    (rf"{POINT_HEADER}|(lng|lon|long) ?lat",),
    (r"^(the )?geom(etry)?$|^wkt$|^point$|^location$",),
)
# Maps' formats give x before y, and so the longitude first.
_WELL_KNOWN_TEXT, _LONGITUDE_FIRST = r"(?i)^(srid=4326;)?point", r"(lng|lon).*lat|\bgeom|\bx ?y\b"
_NAMESAKES_FROM = 15  # A point this many times too far off is another place's, and no sign of spread.
# So many places, and this share of all, are taken to have no spread. In a register, where hardly an address
# comes twice, the few that do can't speak for the rest.
_UNSEEN_PLACES, _SINGLE = 5, 0.02


def point_columns(name: str, columns: Sequence[str]) -> tuple[str, ...]:
    """Return a reference file's latitude and longitude, or its one column with both."""
    for patterns in _POINT_HEADERS:
        found = [next((each for each in columns if re.search(own, _words(each))), "") for own in patterns]
        if all(found):
            return tuple(dict.fromkeys(found))
    raise InputError(
        f"{name} has no columns named latitude and longitude, so it can't be the reference file. "
        f"Its columns are: {', '.join(columns)}."
    )


def _words(header: str) -> str:
    return fold(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header))


def _signed(cells: pa.Array) -> pa.Array:
    """Turn "33.9° S" into "-33.9"."""
    for hemispheres, sign in (("SW", "-"), ("NE", "")):
        cells = replace_pattern(cells, rf"(\d+(?:[.,]\d+)?) ?°? ?[{hemispheres}]\b", rf"{sign}\1")
    return cells


def _degrees(reference: Table, names: tuple[str, ...]) -> tuple[pa.Array, np.ndarray]:
    """Return each row's point as it is written, and as its latitude and longitude."""
    signed = {name: _signed(whole(reference.column(name))) for name in names}
    cells = whole(joined(Table(reference.name, pa.table(signed)), names))
    points = degrees_of(replace_pattern(cells, _WELL_KNOWN_TEXT, ""))
    is_turned = matching(cells, _WELL_KNOWN_TEXT)
    is_turned |= len(names) == 1 and bool(re.search(_LONGITUDE_FIRST, _words(names[0])))
    return cells, np.where(is_turned, points[::-1], points)


def with_points(reference: Table) -> tuple[Table, np.ndarray]:
    """Return the rows that have a point, without its columns, and their degrees, of shape (2, rows)."""
    names = point_columns(reference.name, reference.columns)
    cells, points = _degrees(reference, names)
    has_point = points.any(axis=0) & (np.abs(points[0]) <= 90) & (np.abs(points[1]) <= 360)
    if 2 * has_point.sum() <= pc.not_equal(cells, "").true_count:
        raise InputError(
            f"Most rows of {reference.name} have no degrees in {' and '.join(names)}. "
            "Write them as decimal numbers, such as 51.5034 and -0.1276."
        )
    rest = reference.cells.drop_columns(list(names))
    return Table(reference.name, rest.filter(pa.array(has_point))), points[:, has_point]


def central_points(points: np.ndarray, group: np.ndarray, metres: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's point that is nearest to its mean, and the probability that another is near it.

    Near is within `metres`. The mean itself may lie in a lake, or halfway between two towns of one name. A
    group of one point says nothing of its own spread, so each has one more that lies as the other groups' do.
    """
    sizes = np.bincount(group)
    means = np.array([np.bincount(group, own) / sizes for own in points])
    central = points[:, best_of_each(group, -metres_between(points, means[:, group]))]
    away = metres_between(points, central[:, group])
    near, around = (np.bincount(group, away <= most) - 1 for most in (metres, _NAMESAKES_FROM * metres))
    strays = (around - near) / np.maximum(around, 1)
    usually_near = 1 - strays.sum() / (np.count_nonzero(around) + _UNSEEN_PLACES + _SINGLE * len(sizes))
    return central, (near + usually_near) / sizes


def best_of_each(group: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the place of the highest score of each group that occurs, in the order of the groups."""
    highest = np.full(group.max(initial=-1) + 1, -np.inf)
    np.maximum.at(highest, group, score)
    best = np.flatnonzero(score == highest[group])
    return best[np.unique(group[best], return_index=True)[1]]
