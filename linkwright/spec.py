"""A job's settings: one typed, frozen object, stored as JSON."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from linkwright.errors import InputError

Kind = Literal["merge", "dedupe", "update"]
Value = bool | int | float | str | None
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: (names,) if isinstance(names, str) else names)
]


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
            raise InputError(f"{setting}: {first['msg']}") from None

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


class Column(Frozen):
    """One thing to compare, and the columns that hold it in each file. Several are joined with spaces."""

    a: Names = Field(min_length=1)
    b: Names = ()  # Empty: the same names as in A.
    metric: Choice | None = None  # None: the job's metric.
    kind: str | None = None  # A name in `prepare.kinds.KINDS`. None: told from the header and values.
    date_order: Literal["day-first", "month-first"] | None = None  # Of A's dates. None: told from the values.
    date_order_b: Literal["day-first", "month-first"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"a": value} if isinstance(value, str) else value

    @property
    def label(self) -> str:
        return " + ".join(self.a)


class Spec(Frozen):
    version: Literal[1] = 1
    kind: Kind | None = None  # None: merge for two files, dedupe for one.
    id_a: str | None = None  # None: rows are known by their number.
    id_b: str | None = None  # None: the column named like `id_a`.
    truth_column: str | None = None  # Names each row's true entity. Like the ids, it is never compared.
    columns: tuple[Column, ...] = ()  # Empty: the method chooses.
    method: Choice = Choice(name="auto")
    metric: Choice = Choice(name="edit")
    blocking: tuple[Choice, ...] = ()  # Passes whose pairs are pooled. Empty: the method chooses.
    missing: Literal["skip", "disagree"] = "skip"
    level: float | None = Field(default=None, ge=0, le=1)  # Link from this score up. None: chosen for you.
    penalty: float = Field(default=1, ge=0)  # What a wrong link costs.
    reward: float = Field(default=1, ge=0)  # What a right link earns.
    merge_master: bool = False  # In an update, also look for duplicates within the master.
