"""The base of every setting, and a choice among declared metrics, methods or blockers."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from linkwright.errors import InputError

Value = bool | int | float | str | None


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    # The fields that a bare text fills, in turn, with colons between their values.
    shorthand: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, value: Any) -> Any:
        if not (cls.shorthand and isinstance(value, str)):
            return value
        first, *others = value.split(":", len(cls.shorthand) - 1)
        return dict(zip(cls.shorthand, [first, *filter(None, others)], strict=False))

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

    shorthand = ("name",)
    name: str
    parameters: dict[str, Value] = {}
