"""Conditions in Splink's SQL, such as `levenshtein(name_l, name_r) <= 2`, evaluated over pairs of rows.

No database runs them. sqlglot parses the text, and only the operators and functions in this module are
applied, with DuckDB's meaning. Every cell is text, and is read as a number or a date where one is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import distance, process

from linkwright.errors import InputError

# Takes a column's name and a side, 0 or 1, and returns its cells with nulls for the empty ones.
Cells = Callable[[str, int], pa.Array]
_NUMBER = r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$"
_SIDES = {"l": 0, "r": 1}


def _text(values: pa.Array) -> pa.Array:
    return values.cast(pa.large_string())


def _is_text(values: pa.Array) -> bool:
    return values.type == pa.large_string()


def _number(values: pa.Array) -> pa.Array:
    if _is_text(values):
        values = pc.if_else(pc.match_substring_regex(values, _NUMBER), pc.utf8_trim_whitespace(values), None)
    return values.cast(pa.float64())


def _time(values: pa.Array, pattern: str) -> pa.Array:
    return pc.strptime(values, pattern, "s", error_is_null=True) if _is_text(values) else values


def _epoch(values: pa.Array) -> pa.Array:
    times = pc.coalesce(_time(values, "%Y-%m-%d"), _time(values, "%Y-%m-%d %H:%M:%S"))
    return times.cast(pa.int64()).cast(pa.float64())


def _compared(kernel: Callable[..., pa.Array], one: pa.Array, other: pa.Array) -> pa.Array:
    if one.type != other.type:
        return kernel(_number(one), _number(other))
    if _is_text(one) and kernel not in (pc.equal, pc.not_equal):  # 9 comes before 10.
        return pc.coalesce(kernel(_number(one), _number(other)), kernel(one, other))
    return kernel(one, other)


def _of_numbers(kernel: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    return lambda *operands: kernel(*map(_number, operands))


def _scored(scorer: Callable[..., float], one: pa.Array, other: pa.Array) -> pa.Array:
    """DuckDB's string functions count bytes, and not characters."""
    texts = [_text(each).fill_null("").cast(pa.large_binary()).to_pylist() for each in (one, other)]
    is_null = pc.or_(one.is_null(), other.is_null()).to_numpy(zero_copy_only=False)
    return pa.array(process.cpdist(*texts, scorer=scorer, dtype=np.float64), mask=is_null)


def _jaccard(one: bytes, other: bytes, **options: Any) -> float:
    return len(set(one) & set(other)) / max(len(set(one) | set(other)), 1)


def _extract(values: pa.Array, pattern: str, group: str = "0") -> pa.Array:
    # The text around the match is matched too, so that replacing the whole leaves the group.
    found = pc.replace_substring_regex(values, f"(?s)^.*?({pattern}).*$", f"\\{int(group) + 1}")
    return pc.if_else(pc.match_substring_regex(values, pattern), found, pa.scalar("", values.type))


def _substring(values: pa.Array, start: str, length: str | None = None) -> pa.Array:
    if int(start) < 1:
        raise ValueError
    return pc.utf8_slice_codeunits(values, int(start) - 1, length and int(start) - 1 + int(length))


_COMPARISONS = {
    "eq": pc.equal, "neq": pc.not_equal, "gt": pc.greater, "gte": pc.greater_equal, "lt": pc.less,
    "lte": pc.less_equal,
}  # fmt: skip
_ARITHMETIC = {
    "add": pc.add, "sub": pc.subtract, "mul": pc.multiply, "div": pc.divide, "neg": pc.negate, "abs": pc.abs,
    "sin": pc.sin, "cos": pc.cos, "acos": pc.acos, "least": pc.min_element_wise,
    "greatest": pc.max_element_wise, "radians": lambda degrees: pc.multiply(degrees, np.pi / 180),
}  # fmt: skip
_SCORERS: dict[str, Callable[..., float]] = {
    "levenshtein": distance.Levenshtein.distance,
    "damerau_levenshtein": distance.DamerauLevenshtein.distance,
    "hamming": distance.Hamming.distance,
    "jaro_similarity": distance.Jaro.similarity,
    "jarowinklersimilarity": distance.JaroWinkler.similarity,
    "jaro_sim": distance.Jaro.similarity,  # Spark's names.
    "jaro_winkler": distance.JaroWinkler.similarity,
    "jaccard": _jaccard,
}
# By sqlglot's name of a node, or a function's own where sqlglot doesn't know it.
_FUNCTIONS: dict[str, Callable[..., pa.Array]] = {
    **{name: partial(_compared, kernel) for name, kernel in _COMPARISONS.items()},
    **{name: _of_numbers(kernel) for name, kernel in _ARITHMETIC.items()},
    **{name: partial(_scored, scorer) for name, scorer in _SCORERS.items()},
    "and": pc.and_kleene,
    "or": pc.or_kleene,
    "not": pc.invert,
    "paren": lambda values: values,
    "coalesce": pc.coalesce,
    "nullif": lambda one, other: pc.if_else(_compared(pc.equal, one, other).fill_null(False), None, one),
    "lower": pc.utf8_lower,
    "upper": pc.utf8_upper,
    "trim": lambda values: pc.utf8_trim(values, " "),
    "length": lambda values: _number(pc.utf8_length(values)),
    "timetounix": _epoch,
}
# Those whose operands after the first must be literals.
_WITH_LITERALS: dict[str, Callable[..., pa.Array]] = {
    "regexpextract": _extract,
    "substring": _substring,
    "left": lambda values, length: _substring(values, "1", length),
    "try_strptime": _time,
}


def parse_sql(text: str, dialect: str) -> Any:
    import sqlglot

    try:
        return sqlglot.parse_one(text, read=dialect)
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        raise InputError("its SQL can't be read") from None


def column_and_side(node: Any) -> tuple[str, int]:
    """Return what a column such as `name_l` or `r.name` refers to."""
    name, _, side = (node.name, "", node.table) if node.table else node.name.rpartition("_")
    if not name or side.lower() not in _SIDES:
        raise InputError(f"{node.name} is a column of neither row")
    return name, _SIDES[side.lower()]


@dataclass(frozen=True)
class Condition:
    tree: Any

    @classmethod
    def parse(cls, text: str, dialect: str) -> "Condition":
        """Raise an `InputError` with a clause that says why, if the condition can't be evaluated."""
        condition = cls(parse_sql(text, dialect))
        try:
            condition.holds(lambda name, side: pa.array(["1"], pa.large_string()), 1)
        except InputError:
            raise
        except (pa.ArrowException, ValueError, TypeError, RecursionError):
            raise InputError("it uses a function in a way that is not supported") from None
        return condition

    @property
    def columns(self) -> list[str]:
        nodes = (node for node in self.tree.walk(bfs=False) if node.key == "column")
        return list(dict.fromkeys(column_and_side(node)[0] for node in nodes))

    def holds(self, cells: Cells, pairs: int) -> np.ndarray:
        found = _evaluate(self.tree, cells, pairs)
        if found.type != pa.bool_():
            raise InputError("it is neither true nor false")
        return found.fill_null(False).to_numpy(zero_copy_only=False)


def _evaluate(node: Any, cells: Cells, pairs: int) -> pa.Array:
    value = partial(_evaluate, cells=cells, pairs=pairs)
    name = node.name.lower() if node.key == "anonymous" else node.key
    operands = list(node.expressions if node.key == "anonymous" else node.iter_expressions())
    if name == "column":
        return cells(*column_and_side(node))
    if name == "literal":
        return pa.repeat(
            pa.scalar(node.this, pa.large_string()) if node.is_string else float(node.this), pairs
        )
    if name == "is" and node.expression.key == "null":
        return pc.is_valid(value(node.this)) if node.args.get("negate") else pc.is_null(value(node.this))
    if name in ("cast", "trycast") and node.to.is_type(*node.to.TEXT_TYPES, *node.to.REAL_TYPES):
        return (_text if node.to.is_type(*node.to.TEXT_TYPES) else _number)(value(node.this))
    if name == "case" and not node.this and node.args.get("default"):
        branches = [
            (value(each.this).fill_null(False), value(each.args["true"])) for each in node.args["ifs"]
        ]
        return reduce(lambda rest, each: pc.if_else(*each, rest), branches[::-1], value(node.args["default"]))
    if name in _WITH_LITERALS and all(each.key == "literal" for each in operands[1:]):
        return _WITH_LITERALS[name](value(operands[0]), *(each.this for each in operands[1:]))
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*map(value, operands))
    raise InputError(f"{node.sql('duckdb')[:60]} is not supported")
