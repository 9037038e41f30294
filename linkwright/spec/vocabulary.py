"""The entries of a user's vocabulary. `linkwright.text.vocabulary` applies them."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from linkwright.spec.base import Frozen

MAX_VOCABULARY = 5000  # Entries. They are stored with every job that uses them.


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
