"""A compared column, and where each source holds it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from linkwright.spec.base import Choice, Frozen

DateOrder = Literal["day-first", "month-first"]
NameOrder = Literal["given-first", "surname-first"]
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: (names,) if isinstance(names, str) else names)
]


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

    shorthand = ("a",)
    a: Names = ()
    b: Names = ()
    more: tuple[SourceColumn, ...] = ()  # For the sources from the third on.
    metric: Choice | None = None  # None: the job's metric, or the type's own levels in the automatic method.
    kind: str | None = None  # The name of a column type. None: told from the header and the values.
    date_order: DateOrder | None = None
    date_order_b: DateOrder | None = None
    name_order: NameOrder | None = None
    name_order_b: NameOrder | None = None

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
