"""The keyword arguments of `link` and `change`, for editors and type checkers. The manual explains each."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

from typing_extensions import TypedDict

from linkwright.api.reading import FilePath
from linkwright.spec import Grouping, Kind, Missing

Fields: TypeAlias = Mapping[str, Any]
Named: TypeAlias = str | Fields  # Such as "jaro:threshold=0.9", or its name and parameters.
Texts: TypeAlias = str | Sequence[str]


class Parameters(TypedDict, total=False):
    """The parameters of the built-in methods and metrics."""

    classifier: Literal["tree", "logistic", "svm", "neighbours"]
    clustering: Literal["kmeans", "farthest-first"]
    comparison: Literal["metrics", "levels"]
    depth: int
    draws: int
    edits: str
    error_rates: str
    estimate: Literal["auto", "em", "labels", "em-labels", "prior", "direct", "weights"]
    examples: Literal["sure-pairs", "decisions"]
    extend: float
    frequencies: bool
    gap: int
    kernel: Literal["rbf", "linear"]
    length: int
    lower: float
    lsh_tables: int
    matches: int
    neighbours: int
    open: float
    padding: bool
    partners: Literal["auto", "one-to-one", "one-to-many", "many-to-one", "many-to-many"]
    positional: bool
    presence: bool
    q: int
    range: float
    relative: bool
    reverse: bool
    rules: str
    seed: int
    strictness: float
    swap: bool
    sweeps: int
    threshold: str | float
    training_share: float
    upper: float
    weights: str
    word_threshold: float


class Settings(Parameters, total=False, extra_items=Any):  # type: ignore[call-arg]  # mypy lacks PEP 728.
    """A job's settings. Any other keyword is a registered parameter, or is for a later file, like `id_c`."""

    kind: Kind | None
    id_b: str | int | None
    more_ids: Sequence[str | None]
    sheet_b: str | None
    encoding_b: str | None
    header_row_b: int | None
    unique: Texts | None
    has_duplicates: Texts | None
    truth_column: str | int | None
    columns: Named | Sequence[Named | int] | None
    method: Named | None
    metric: Named | None
    model: FilePath | Fields | None
    blocking: Named | Sequence[Named] | None
    missing: Missing | None
    always_link: Texts | None
    never_link: Texts | None
    rule_date_orders: Fields | None
    vocabulary: FilePath | Sequence[Any] | None
    grouping: Grouping | None
    level: float | None
    review_from: float | None
    keep_from: float | None
    penalty: float | None
    reward: float | None
    costs: Fields | None
    actions: Sequence[Fields] | None
    error_bounds: Mapping[str, float] | None
    learn: bool | None
    merge_master: bool | None
    merge_rules: Mapping[str, Named] | None
    ranked_sources: Texts | None
    survivor: Named | None
    outputs: Texts | None
