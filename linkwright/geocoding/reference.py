"""The points of a reference file, and the one that stands for a street, a postcode or a town."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.schema.types.coordinates import COORDINATES, LATITUDE, LONGITUDE, degrees_of, metres_between
from linkwright.sources.sources import joined
from linkwright.tables.cells import whole
from linkwright.tables.table import Table
from linkwright.text.folding import fold


def point_columns(name: str, columns: Sequence[str]) -> tuple[str, ...]:
    """Return a reference file's latitude and longitude, or its one column with both."""

    def headed(pattern: str) -> str | None:
        return next(
            (column for column in columns if re.search(pattern, fold(column.replace("_", " ")))), None
        )

    for patterns in ((LATITUDE, LONGITUDE), ("^y$", "^x$"), (COORDINATES.header,)):
        found = [column for column in map(headed, patterns) if column]
        if len(found) == len(patterns):
            return tuple(dict.fromkeys(found))
    raise InputError(
        f"{name} has no columns named latitude and longitude, so it can't be the reference file. "
        f"Its columns are: {', '.join(columns)}."
    )


def with_points(reference: Table) -> tuple[Table, np.ndarray]:
    """Return the rows that have a point, without its columns, and their degrees, of shape (2, rows)."""
    names = point_columns(reference.name, reference.columns)
    cells = whole(joined(reference, names))
    points = degrees_of(cells)
    has_point = points.any(axis=0) & (np.abs(points[0]) <= 90) & (np.abs(points[1]) <= 360)
    if 2 * has_point.sum() <= pc.not_equal(cells, "").true_count:
        raise InputError(
            f"Most rows of {reference.name} have no degrees in {' and '.join(names)}. "
            "Write them as decimal numbers, such as 51.5034 and -0.1276."
        )
    rest = reference.cells.drop_columns(list(names))
    return Table(reference.name, rest.filter(pa.array(has_point))), points[:, has_point]


def central_points(points: np.ndarray, group: np.ndarray, metres: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's point that is nearest to its mean, and the share of it within `metres` of that.

    The mean itself may lie in a lake, or halfway between two towns of one name.
    """
    sizes = np.bincount(group)
    means = np.array([np.bincount(group, own) / sizes for own in points])
    central = points[:, best_of_each(group, -metres_between(points, means[:, group]))]
    return central, np.bincount(group, metres_between(points, central[:, group]) <= metres) / sizes


def best_of_each(group: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the place of the highest score of each group that occurs, in the order of the groups."""
    highest = np.full(group.max(initial=-1) + 1, -np.inf)
    np.maximum.at(highest, group, score)
    best = np.flatnonzero(score == highest[group])
    return best[np.unique(group[best], return_index=True)[1]]
