"""A thing's own name, among its owner's, its maker's and other words."""

from linkwright.schema import plain_type
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import HEADER_WEIGHT, MIN_FILL, Proposal, rearranged, with_meaning
from linkwright.schema.sample import MAX_NAME_WORDS, SOME_NAME, SOMEONE_ELSE


def name_of_thing(columns: list[Proposal]) -> Proposal | None:
    """Return the column that would be the row's own name if the list were one of things.

    An owner's or a maker's name is shared by many rows, so it loses to the thing's own.
    """

    def says_name(column: Proposal) -> bool:
        return any(each.is_headed(SOME_NAME) and not each.is_headed(SOMEONE_ELSE) for each in column.samples)

    def score(column: Proposal) -> float:
        """Return the column's strength as a name times HEADER_WEIGHT ^ (hints - doubts)."""
        is_typed = column.kind.role == "name"
        hints = 3 if says_name(column) or (is_typed and column.is_labelled) else int(is_typed)
        # Names are short, and a column of people's names in a list of things holds its authors or makers.
        is_people = len(names) > 1 and not hints and any(each.lists_people for each in column.samples)
        max_words = MAX_NAME_WORDS if with_meaning(columns, Meaning.ORGANISATION) and not hints else 20
        is_firms_product = column.kind.meaning is Meaning.TITLE and _is_placed(columns)
        doubts = 2 * (column.length >= max_words) + 3 * is_people + is_firms_product
        return column.name_strength(is_vouched_for=hints > 1) * HEADER_WEIGHT ** (hints - doubts)

    # In a list of addresses, the towns are words too, but far fewer than the addresses.
    min_values = max((each.values / 2 for each in with_meaning(columns, Meaning.ADDRESS)), default=0)
    names = [
        each
        for each in columns
        if each.kind.role == "name"
        or (each.is_untyped_words and says_name(each) and not each.note and each.values >= min_values / 10)
        or (each.is_untyped_words and _could_be_name(each) and each.values >= min_values)
    ]
    names = [each for each in names if not each.is_sparse_among(columns)]
    return max(names, key=score, default=None)


def with_name_of_thing(columns: list[Proposal], name: Proposal) -> list[Proposal]:
    """Type the thing's name, and put it before any other name, such as an alias or an owner's."""
    is_typed = name.kind.role == "name"
    if not is_typed and not name.note and all(each.names_people for each in name.samples):
        named = name.read_as(Meaning.FULL_NAME)
    elif not is_typed or (name.kind.meaning is Meaning.TITLE and not name.is_labelled):
        is_title = name.length >= MAX_NAME_WORDS and not _is_placed(columns)
        named = name.read_as(Meaning.TITLE if is_title else Meaning.ORGANISATION)
    else:
        named = name.typed(name.kind)
    columns = [named if each is name else each for each in columns]
    others = [each for each in columns if each.kind.role == "name" and each is not named]
    columns = rearranged(columns, [named, *others])
    if named.kind.names_person:
        return columns
    old_dates = [each for each in with_meaning(columns, Meaning.BIRTH_DATE) if not each.is_labelled]
    return [each.typed(plain_type("date")) if each in old_dates else each for each in columns]


def _is_placed(columns: list[Proposal]) -> bool:
    """Return whether most rows have an address or a phone, as firms do and titles don't."""
    return any(each.kind.role in ("place", "contact") and each.filled > MIN_FILL for each in columns)


def _could_be_name(column: Proposal) -> bool:
    is_varied = any(each.values > (3 if each.distinct > 0.2 else 100) for each in column.samples)
    return is_varied and column.length >= 1.3
