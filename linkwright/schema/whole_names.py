"""Columns that make up a thing's name together. They are joined once it is known what the rows are about."""

from linkwright.schema.evidence import Aligned, Evidence
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import Proposal, with_meaning
from linkwright.schema.wholes import overlaps, union

_TITLE_PART = (
    r"^(brand|manufacturer|maker?|marke|hersteller|marque|model|mpn|part) ?(name|no|nr|num|number)?$"
)


def with_whole_name(columns: list[Proposal], sources: list[TypedTable], evidence: Evidence) -> list[Proposal]:
    """Join a title with its maker or model, or in a list with no names a house number with its street."""

    def joined(parts: list[Proposal], spare: list[Aligned], meaning: Meaning) -> list[Proposal]:
        names = union([*(each.names for each in parts), *spare])
        whole = Proposal.of(names, sources, evidence).read_as(meaning)
        return [whole if each is parts[0] else each for each in columns if each not in parts[1:]]

    if any(each.kind.names_person for each in columns):
        return columns
    name = next((each for each in columns if each.kind.role == "name"), None)
    if name is None:
        street = with_meaning(columns, Meaning.HOUSE_NUMBER)[:1] + with_meaning(columns, Meaning.ADDRESS)[:1]
        return joined(street, [], Meaning.ADDRESS) if len(street) == 2 else columns
    # An organisation's name may hold its town, which is still better compared by itself.
    is_placed = any(each.kind.role == "place" for each in columns)
    if name.kind.meaning is not Meaning.TITLE and (name.is_labelled or is_placed):
        return columns
    parts = _parts_of_title(name, sources, evidence)
    if not any(parts):
        return columns
    others = [each for each in columns if each is not name and overlaps(each.names, parts)]
    return joined([name, *others], [parts], Meaning.TITLE)


def _parts_of_title(title: Proposal, sources: list[TypedTable], evidence: Evidence) -> Aligned:
    """Return the columns that one source has apart and another within its titles."""

    def is_part(source: int, name: str) -> bool:
        sample = sources[source].samples[name]
        if title.kind.meaning is Meaning.TITLE and sample.is_headed(_TITLE_PART):
            return True
        if name in title.names[source] or not sample.has_words() or sample.length > 2 * title.length:
            return False
        alone = tuple((name,) if at == source else () for at in range(len(sources)))
        return evidence.is_held_elsewhere(alone, title.names)

    return tuple(tuple(name for name in each.types if is_part(at, name)) for at, each in enumerate(sources))
