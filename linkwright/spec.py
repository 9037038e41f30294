"""A job's settings: one typed, frozen object, stored as JSON."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    field_validator,
    model_validator,
)

from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError

Kind = Literal["merge", "dedupe", "update"]
DateOrder = Literal["day-first", "month-first"]
NameOrder = Literal["given-first", "surname-first"]
SourceName = Annotated[str, Field(pattern="^[a-z]$")]
Outcome = Literal["link", "review", "no link"]
Value = bool | int | float | str | None
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: (names,) if isinstance(names, str) else names)
]

MAX_MONEY = 1e12  # Far above any real reward or cost, and far below what would overflow a profit.
Money = Annotated[float, Field(ge=0, le=MAX_MONEY)]
SignedMoney = Annotated[float, Field(ge=-MAX_MONEY, le=MAX_MONEY)]

TOTAL_RULES = ("sum", "count")
MERGE_RULES = (
    "commonest",
    "longest",
    "newest",
    "oldest",
    "min",
    "max",
    *TOTAL_RULES,
    "keep-all",
    "any",
    "all",
)
# The tables that a stored result has only if its spec asks for them. `linkwright.outputs` makes them.
Output = Literal["households", "mailing", "related", "merge_plan", "originals"]
# The spec's fields that say only what is made of the entities.
OUTPUT_SETTINGS = frozenset({"merge_rules", "ranked_sources", "outputs", "survivor"})
# The spec's fields of which at most one sets the link and review bands.
BAND_RULES = frozenset({"costs", "actions", "error_bounds"})
# Those that act after the pairs are scored, so that changing them needs no comparing.
AFTER_SCORING = BAND_RULES | OUTPUT_SETTINGS | {"level", "review_from", "penalty", "reward", "grouping"}
# Those that a saved model brings with it, unless the job has its own.
RULES_AND_KEYS = ("blocking", "always_link", "never_link", "grouping", "vocabulary")
MAX_VOCABULARY = 5000  # Entries. They are stored with every job that uses them.


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, fields: Any) -> Self:
        """Build from JSON-like values, or raise an `InputError` that names the setting at fault."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            setting = ".".join(map(str, first["loc"])) or "settings"
            raise InputError(f"{setting}: {first['msg'].removeprefix('Value error, ')}") from None

    def replace(self, **changes: Any) -> Self:
        return self.parse({**dict(self), **changes})


class Choice(Frozen):
    """A declared metric, method or blocker with its parameters. A bare name stands for its defaults."""

    name: str
    parameters: dict[str, Value] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class SourceColumn(Frozen):
    """Where one source holds a compared column. Several names are joined with spaces."""

    names: Names = ()  # Empty: the source lacks it.
    date_order: DateOrder | None = None  # None: told from the values.
    name_order: NameOrder | None = None  # Of full names without a comma.


class Column(Frozen):
    """One thing to compare, and where each source holds it. Read that with `in_source` and `names_in`.

    Without `more`, every source after the first has A's names unless `b` gives others. With it, each source
    is spelt out, and one with no names lacks the column.
    """

    a: Names = ()
    b: Names = ()
    more: tuple[SourceColumn, ...] = ()  # For the sources from the third on.
    metric: Choice | None = None  # None: the job's metric, or the type's own levels in the automatic method.
    kind: str | None = None  # The name of a column type. None: told from the header and the values.
    date_order: DateOrder | None = None
    date_order_b: DateOrder | None = None
    name_order: NameOrder | None = None
    name_order_b: NameOrder | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"a": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if not (self.a or (self.more and self.label)):
            raise ValueError("a compared column needs the name of a column.")
        return self

    @classmethod
    def of(cls, sources: Sequence[SourceColumn], **settings: Any) -> "Column":
        """Return the column that each of a job's sources holds as given."""
        a, b, *more = (*sources, SourceColumn()) if len(sources) == 1 else sources
        orders = {"date_order": a.date_order, "date_order_b": b.date_order}
        name_orders = {"name_order": a.name_order, "name_order_b": b.name_order}
        return cls.parse({"a": a.names, "b": b.names, "more": more, **orders, **name_orders, **settings})

    @property
    def label(self) -> str:
        """Its names in the first source that has it."""
        layouts = (self.a, self.b, *(each.names for each in self.more))
        return next((" + ".join(names) for names in layouts if names), "")

    def names_in(self, source: int) -> tuple[str, ...]:
        """Return the names of the columns that hold it in a source. With none, the source lacks it."""
        if not self.more:
            return self.b if source == 1 and self.b else self.a
        names = (self.a, self.b, *(each.names for each in self.more))
        return names[source] if source < len(names) else ()

    def in_source(self, source: int) -> SourceColumn:
        if source == 0:
            return SourceColumn(names=self.a, date_order=self.date_order, name_order=self.name_order)
        if source == 1:
            return SourceColumn(
                names=self.names_in(1), date_order=self.date_order_b, name_order=self.name_order_b
            )
        if source - 2 < len(self.more):
            return self.more[source - 2]
        return SourceColumn(names=self.names_in(source))

    def with_sources(self, sources: Sequence[SourceColumn]) -> "Column":
        return self.of(sources, metric=self.metric, kind=self.kind)

    def with_source(self, source: int, place: SourceColumn, sources: int) -> "Column":
        """Return the column with one of the job's so many `sources` holding it elsewhere."""
        return self.with_sources([place if at == source else self.in_source(at) for at in range(sources)])

    def without_orders(self) -> "Column":
        """Return the column without its orders of dates and names, which are told afresh for another file."""
        more = [SourceColumn(names=each.names) for each in self.more]
        return self.replace(date_order=None, date_order_b=None, name_order=None, name_order_b=None, more=more)


class Costs(Frozen):
    """What each outcome is worth, in the user's own currency."""

    right_link: Money = 0  # Earned.
    wrong_link: Money = 1
    missed_link: Money = 1
    review: Money | None = None  # None: nobody reviews.
    currency: str = Field(default="", max_length=12)


class Action(Frozen):
    """Something that can be done with a pair, and what it costs if the pair is a match and if it is not."""

    name: str = Field(min_length=1)
    decision: Outcome
    if_match: SignedMoney
    if_not: SignedMoney


class ErrorBounds(Frozen):
    """Fellegi and Sunter's μ and λ."""

    wrong_links: float = Field(ge=0, le=1)  # The share of all non-matching pairs that may be linked.
    missed_links: float = Field(ge=0, le=1)  # The share of matching pairs that may be refused unseen.


def preferred_sources(rule: str) -> list[int]:
    """Return the sources that a merge rule such as "prefer-c-a" ranks, best first. Other rules rank none."""
    word, *names = rule.split("-")
    is_ranking = word == "prefer" and set(names) <= set(SOURCE_NAMES)
    return [SOURCE_NAMES.index(name) for name in names] if is_ranking else []


class MergeRule(Frozen):
    """Which of an entity's values goes into the merged list. A bare name stands for the rule."""

    rule: str  # One of `MERGE_RULES`, or a ranking of sources, such as "prefer-a" or "prefer-c-a".
    by: str | None = None  # The date column that says which row is newest or oldest.

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"rule": value} if isinstance(value, str) else value

    @field_validator("rule")
    @classmethod
    def _is_known(cls, rule: str) -> str:
        if rule not in MERGE_RULES and not preferred_sources(rule):
            raise ValueError(f"choose from {', '.join(MERGE_RULES)}, prefer-a, prefer-c-a and so on.")
        return rule

    @model_validator(mode="after")
    def _newest_has_a_date(self) -> Self:
        if self.rule != "oldest" and (self.rule == "newest") != bool(self.by):
            raise ValueError("the rule newest needs a date column, and only oldest may have one too.")
        return self


class Survivor(Frozen):
    """Which of an entity's rows a merge plan keeps. Text such as "newest:updated" stands for both fields."""

    rule: Literal["fullest", "first", "last", "oldest", "newest", "min", "max"] = "fullest"
    by: str | None = None  # The column of the merged list that the last four rules go by.

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        rule, _, by = value.partition(":")
        return {"rule": rule, "by": by or None}

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if (self.rule in ("fullest", "first", "last")) == bool(self.by):
            raise ValueError(
                "oldest, newest, min and max need a column, as in oldest:added. No other takes one."
            )
        return self


def _with_bounded_money(value: Any, name: str = "") -> Any:
    """Clamp each sum of money in the JSON of a version 1 spec, which had no bounds, to `MAX_MONEY`."""
    if isinstance(value, Mapping) and name in ("", "costs", "actions"):
        return {key: _with_bounded_money(each, key) for key, each in value.items()}
    if isinstance(value, list | tuple) and name == "actions":
        return [_with_bounded_money(action, name) for action in value]
    if isinstance(value, int | float) and name in (
        "penalty",
        "reward",
        *Costs.model_fields,
        *Action.model_fields,
    ):
        return min(max(value, -MAX_MONEY), MAX_MONEY)
    return value


class VocabularyEntry(Frozen):
    """Words that mean others, words that say nothing, or a whole cell that stands in for an empty one."""

    kind: Literal["synonym", "noise", "stand-in"]  # By default a synonym if it means anything, else noise.
    text: str = Field(min_length=1, max_length=200)
    means: str = Field(default="", max_length=200)
    column: str = Field(default="", max_length=200)  # Empty: every compared column.

    @model_validator(mode="before")
    @classmethod
    def _with_kind(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        return {"kind": "synonym" if fields.get("means") else "noise", **fields}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.kind == "synonym") != bool(self.means):
            raise ValueError(
                f"for {self.text!r}, a synonym needs what it means, and no other kind takes that."
            )
        if self.kind != "stand-in" and not any(map(str.isalnum, self.text)):
            raise ValueError(f"{self.text!r} has no word in it, and punctuation is ignored anyway.")
        return self


class Versioned(Frozen):
    """Settings that are stored. Those of an earlier version are upgraded as they are read."""

    version: Literal[2] = 2

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        """Drop a column's metric under the automatic method, where version 1 ignored it, and bound money."""
        version = fields.get("version") if isinstance(fields, Mapping) else None
        if isinstance(version, int) and version > cls.model_fields["version"].default:
            raise ValueError("they were saved by a later release of Linkwright. Upgrade to use them.")
        if version != 1:
            return fields
        fields = {**_with_bounded_money(fields), "version": 2}
        is_automatic = Choice.parse(fields.get("method", "auto")).name == "auto"
        if is_automatic and isinstance(fields.get("columns"), list | tuple):
            fields["columns"] = [Column.parse(column).replace(metric=None) for column in fields["columns"]]
        return fields


class SavedModel(Versioned):
    """What a job learned, with the settings that give it its meaning. It holds no value from any row."""

    method: Choice
    metric: Choice
    missing: Literal["skip", "disagree"]
    columns: tuple[Column, ...] = Field(min_length=1)
    learned: dict[str, JsonValue]  # The method's `Scores.model`.
    blocking: tuple[Choice, ...] = ()
    always_link: str = Field(default="", max_length=2000)
    never_link: str = Field(default="", max_length=2000)
    grouping: Literal["average", "transitive"] = "average"
    vocabulary: tuple[VocabularyEntry, ...] = Field(default=(), max_length=MAX_VOCABULARY)


class Holdings(Frozen):
    """Fingerprints of the files that a merged list was made from, and of the entity ids that it then had."""

    entities: str = Field(max_length=17)
    files: tuple[str, ...] = Field(max_length=100)


class Spec(Versioned):
    kind: Kind | None = None  # None: merge for several files, dedupe for one.
    id_a: str | None = None  # None: rows are known by their number.
    id_b: str | None = None  # None: the column named like `id_a`. "": B's rows are known by their number.
    more_ids: tuple[str | None, ...] = ()  # As `id_b`, for the sources from the third on.
    # The sources in which no two rows are one entity, and those in which some are. The rest are measured.
    unique: tuple[SourceName, ...] = ()
    has_duplicates: tuple[SourceName, ...] = ()
    truth_column: str | None = None  # Names each row's true entity. Like the ids, it is never compared.
    columns: tuple[Column, ...] = ()  # Empty: the method chooses.
    left_out: tuple[str, ...] = ()  # Where the method chose the columns: why it left others out, for the log.
    method: Choice = Choice(name="auto")
    metric: Choice = Choice(name="edit")
    blocking: tuple[Choice, ...] = ()  # Passes whose pairs are pooled. Empty: the method chooses.
    missing: Literal["skip", "disagree"] = "skip"
    level: float | None = Field(default=None, ge=0, le=1)  # Link from this score up. None: chosen for you.
    penalty: Money = 1  # What a wrong link costs.
    reward: Money = 1  # What a right link earns.
    merge_master: bool = False  # In an update, also look for duplicates within the master.
    keep_from: float | None = Field(default=None, ge=0, le=1)  # Keep pairs down to here, whatever the level.
    review_from: float | None = Field(default=None, ge=0, le=1)  # Unlinked pairs from here up need a look.
    # At most one of these three sets the link and review bands. `level` and `review_from` overrule it.
    costs: Costs | None = None
    actions: tuple[Action, ...] = ()
    error_bounds: ErrorBounds | None = None
    learn: bool = False  # Fit the model with the reviewers' decisions as labels. They override it either way.
    merge_rules: dict[str, MergeRule] = {}  # By column of the merged list. The rest take their default.
    # The sources to trust, best first. They give the columns that have no rule, and a merge plan's survivors.
    ranked_sources: tuple[SourceName, ...] = ()
    survivor: Survivor = Survivor()
    outputs: tuple[Output, ...] = ()
    # Rules as `rules.grammar` reads them. They overrule the method, and reviewers overrule them.
    always_link: str = Field(default="", max_length=2000)
    never_link: str = Field(default="", max_length=2000)
    # What all the rows showed of the dates that rules compare, such as "b.died", for reading a few.
    rule_date_orders: dict[str, DateOrder] = {}
    # It rewrites cells before they are compared, by any method or rule.
    vocabulary: tuple[VocabularyEntry, ...] = Field(default=(), max_length=MAX_VOCABULARY)
    grouping: Literal["average", "transitive"] = "average"  # Transitive: any chain of links is one entity.
    # Score with this, and learn nothing. `columns` then only say where its columns are, in its order.
    model: SavedModel | None = None
    # In an update: what the earlier job learned. The automatic method starts from it, and goes on learning.
    earlier_model: SavedModel | None = None
    holdings: Holdings | None = None  # In an update: the files that the master list holds already.

    @property
    def keeps_masters_apart(self) -> bool:
        """Whether this is an update in which no two master rows may become one entity."""
        return self.kind == "update" and not self.merge_master

    def id_of(self, source: int) -> str | None:
        """Return the id column of a source, as the fields `id_a`, `id_b` and `more_ids` give it."""
        ids = (self.id_a, self.id_b, *self.more_ids)
        return ids[source] if source < len(ids) else None

    def is_unique(self, source: int) -> bool:
        return SOURCE_NAMES[source] in self.unique

    def has_duplicates_in(self, source: int) -> bool:
        return SOURCE_NAMES[source] in self.has_duplicates

    @model_validator(mode="before")
    @classmethod
    def _settings_of_model(cls, fields: Any) -> Any:
        """Fill in a saved model's method, blocking, rules and grouping, where the spec gives none."""
        if not (isinstance(fields, Mapping) and fields.get("model")):
            return fields
        model = SavedModel.parse(fields["model"])
        return {name: getattr(model, name) for name in ("method", *RULES_AND_KEYS)} | dict(fields)

    @model_validator(mode="after")
    def _model_fits_method(self) -> Self:
        if self.model and self.model.method.name != self.method.name:
            raise ValueError(f"the saved model is for {self.model.method.name}, not {self.method.name}.")
        return self

    @model_validator(mode="after")
    def _unique_or_not(self) -> Self:
        if both := set(self.unique) & set(self.has_duplicates):
            raise ValueError(f"file {min(both).upper()} can't both be unique and have duplicates.")
        return self

    @model_validator(mode="after")
    def _one_way_to_set_bands(self) -> Self:
        if sum(bool(getattr(self, name)) for name in BAND_RULES) > 1:
            raise ValueError("give only one of costs, actions and error bounds.")
        return self
