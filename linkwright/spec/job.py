"""A job's settings, and the saved model that it may score with."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from linkwright.core.scope import SOURCE_NAMES
from linkwright.spec.base import Choice, Frozen
from linkwright.spec.columns import Column, DateOrder
from linkwright.spec.costs import Action, Costs, ErrorBounds, Money
from linkwright.spec.merging import MergeRule, Survivor
from linkwright.spec.versions import Versioned
from linkwright.spec.vocabulary import MAX_VOCABULARY, VocabularyEntry

Kind = Literal["merge", "dedupe", "update"]
Missing = Literal["skip", "disagree"]  # What an empty cell counts as.
Grouping = Literal["average", "transitive"]
RulesText = Annotated[str, Field(max_length=2000)]
SourceName = Annotated[str, Field(pattern="^[a-z]$")]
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


class SavedModel(Versioned):
    """What a job learned, with the settings that give it its meaning. It holds no value from any row."""

    method: Choice
    metric: Choice
    missing: Missing
    columns: tuple[Column, ...] = Field(min_length=1)
    learned: dict[str, JsonValue]  # The method's `Scores.model`.
    blocking: tuple[Choice, ...] = ()
    always_link: RulesText = ""
    never_link: RulesText = ""
    grouping: Grouping = "average"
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
    missing: Missing = "skip"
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
    always_link: RulesText = ""
    never_link: RulesText = ""
    # What all the rows showed of the dates that rules compare, such as "b.died", for reading a few.
    rule_date_orders: dict[str, DateOrder] = {}
    # It rewrites cells before they are compared, by any method or rule.
    vocabulary: tuple[VocabularyEntry, ...] = Field(default=(), max_length=MAX_VOCABULARY)
    grouping: Grouping = "average"  # Transitive: any chain of links is one entity.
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
