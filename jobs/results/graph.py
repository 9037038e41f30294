"""An entity as a small graph: its rows on an ellipse, and a line for each link between them."""

import math
from dataclasses import dataclass

import numpy as np

from jobs.models import Job
from jobs.results.entities import Entity
from jobs.results.lines import live_lines, take_lines, whole_column
from jobs.results.rows import Row, Rows

MIN_ROWS = 3  # Two rows have one link, which needs no picture.
MAX_NODES = 16  # More labels than this would overlap.
MAX_LABEL = 22  # Characters.
WIDTH, HEIGHT = 720, 300
_RADIUS_X, _RADIUS_Y = 190, 112
_LABEL_GAP = 13


@dataclass(frozen=True)
class Node:
    row: Row
    angle: float

    @property
    def x(self) -> int:
        return round(WIDTH / 2 + _RADIUS_X * math.cos(self.angle))

    @property
    def y(self) -> int:
        return round(HEIGHT / 2 + _RADIUS_Y * math.sin(self.angle))

    @property
    def label(self) -> tuple[int, int, str]:
        """Where its label goes, outside the ellipse, and which end of the label is there."""
        across, down = math.cos(self.angle), math.sin(self.angle)
        anchor = "middle" if abs(across) < 0.1 else "start" if across > 0 else "end"
        return round(self.x + _LABEL_GAP * across), round(self.y + 1.3 * _LABEL_GAP * down), anchor

    @property
    def name(self) -> str:
        return self.row.id if len(self.row.id) <= MAX_LABEL else f"{self.row.id[: MAX_LABEL - 1]}…"


@dataclass(frozen=True)
class Edge:
    one: Node
    other: Node
    score: float


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    weakest: Edge
    width: int = WIDTH
    height: int = HEIGHT


def graph_of(job: Job, entity: Entity) -> Graph | None:
    """Return the graph of the rows around the entity's weakest link. A small entity has none."""
    if entity.size < MIN_ROWS or entity.weakest is None:
        return None
    left, right, score = _links(job, entity)
    if not len(score):
        return None
    weakest = int(np.argmin(score))
    order = _around(int(left[weakest]), int(right[weakest]), left, right, score)
    rows = Rows(job).take(order)
    # The first and last rows are those of the weakest link, which then runs across the top.
    turns = (np.arange(len(order)) + 0.5) / len(order) - 0.25
    nodes = {
        row: Node(rows[row], 2 * math.pi * turn) for row, turn in zip(order, turns.tolist(), strict=True)
    }
    shown = np.flatnonzero(np.isin(left, order) & np.isin(right, order)).tolist()
    edges = {at: Edge(nodes[left[at]], nodes[right[at]], float(score[at])) for at in shown}
    return Graph(list(nodes.values()), list(edges.values()), edges[weakest])


def _links(job: Job, entity: Entity) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows and the score of each listed pair within the entity. A confirmed one scores 1."""
    rows = take_lines(job, "members", [entity.number], ["rows"])[0]["rows"]
    left, right = (whole_column(job, "links", side).to_numpy() for side in ("#left", "#right"))
    lines = np.flatnonzero(np.isin(left, rows) & np.isin(right, rows))
    if not isinstance(live := live_lines(job, "links"), range):
        lines = lines[np.isin(lines, live)]
    score = whole_column(job, "links", "score").take(lines).fill_null(1).to_numpy()
    # Only a reviewer's word can have put a pair below the weakest link in the entity.
    return left[lines], right[lines], np.where(score < round(entity.weakest or 0, 6), 1, score)


def _around(one: int, other: int, left: np.ndarray, right: np.ndarray, score: np.ndarray) -> list[int]:
    """Return rows from `one` to `other`. Each joins the side to which it has its strongest link."""
    sides = [[one], [other]]
    while len(taken := sides[0] + sides[1]) < MAX_NODES:
        has_left, has_right = np.isin(left, taken), np.isin(right, taken)
        leaving = np.flatnonzero(has_left != has_right)
        if not len(leaving):
            break
        best = leaving[np.argmax(score[leaving])]
        inside, new = (left[best], right[best]) if has_left[best] else (right[best], left[best])
        sides[1 if inside in sides[1] else 0].append(int(new))
    return sides[0] + sides[1][::-1]
