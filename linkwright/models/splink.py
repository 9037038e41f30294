"""A Fellegi-Sunter model with Splink's comparison levels, in the form in which a saved model holds it."""

from typing import Annotated

from pydantic import Field

from linkwright.spec import Frozen

ELSE = "ELSE"
NO_LEVEL = 255  # The byte of a pair that meets none of a comparison's levels. It is no evidence.
_Weight = Annotated[float, Field(ge=-2000, le=2000)]


class TermFrequency(Frozen):
    """A value of frequency f, or `min_frequency` if that is more, adds `power` × log₂(u / f) to a weight."""

    column: str
    u: float = Field(gt=0, le=1)  # That of the column's exact match.
    power: float = Field(ge=0, le=1)
    min_frequency: float = Field(ge=0, le=1)


class Level(Frozen):
    label: str
    condition: str = Field(max_length=5000)  # SQL, or `ELSE`.
    weight: _Weight  # log₂(m / u), and 0 for a null level.
    term_frequency: TermFrequency | None = None


class SplinkComparison(Frozen):
    name: str
    columns: tuple[str, ...] = Field(min_length=1)
    levels: tuple[Level, ...] = Field(min_length=1, max_length=50)  # A pair has the first that it meets.


class SplinkModel(Frozen):
    dialect: str
    prior: float = Field(gt=0, lt=1)
    comparisons: tuple[SplinkComparison, ...] = Field(min_length=1, max_length=100)
    left_out: tuple[str, ...] = ()  # A sentence for each thing that could not be carried over.
