"""Refusing outputs that a job's columns can't give, before any rows are compared."""

from collections.abc import Collection, Sequence

from linkwright.errors import InputError
from linkwright.merge.columns import MergedColumn
from linkwright.outputs.columns import TypedColumns, typed_sources
from linkwright.outputs.merge_plan import survivor_column
from linkwright.outputs.names import names_people
from linkwright.outputs.suppression_lists import typed_list
from linkwright.schema.meanings import Meaning
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_NEED_TYPES = ("households", "mailing", "related")


def check_outputs(inputs: Inputs, spec: Spec, columns: list[MergedColumn]) -> None:
    survivor_column(inputs, spec, columns)
    if inputs.suppression or any(name in _NEED_TYPES for name in spec.outputs):
        sources = typed_sources(inputs, spec)
        refuse_impossible(spec.outputs, sources)
        for table in inputs.suppression:
            typed_list(table, sources, spec)


def why_impossible(output: str, sources: Sequence[TypedColumns]) -> str:
    """Return why these columns can't give an output, or "" if they can."""
    has_streets = any(source.with_meaning(Meaning.ADDRESS) for source in sources)
    has_organisations = any(source.with_meaning(Meaning.ORGANISATION) for source in sources)
    of_organisations = has_organisations and not names_people(sources)
    if output == "related" and not of_organisations:
        return "Related companies need a list of organisations, and no column seems to name any."
    if output == "mailing" and not has_streets:
        return "A mailing file needs street addresses, and no column seems to hold any."
    if output == "households" and not (has_streets or of_organisations):
        return "Households need street addresses, and no column seems to hold any."
    return ""


def refuse_impossible(outputs: Collection[str], sources: Sequence[TypedColumns]) -> None:
    for output in outputs:
        if why := why_impossible(output, sources):
            raise InputError(why)
