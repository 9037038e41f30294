"""What the rows are about: which column holds a row's own name, and whether that is a person's or a thing's.

A list may also name a manager, a spouse or an owner, and hold several dates. The model reads the first column
of a type as the row's own, and takes a list with any person's name for a list of people. So those choices are
made here, by weighing columns against each other.
"""

from linkwright.schema import choosable_types, own_person
from linkwright.schema.evidence import Evidence
from linkwright.schema.meanings import NAME_PARTS, Meaning
from linkwright.schema.own_thing import name_of_thing, with_name_of_thing
from linkwright.schema.places import with_address_parts, without_false_postcodes
from linkwright.schema.proposal import ALIAS, HEADER_WEIGHT, MIN_FILL, Proposal, with_meaning
from linkwright.schema.sample import SOME_NAME

_MIN_CROSSED = 0.2  # How much more an alias agrees with a matching row's name than with its own row's.


def with_subject(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Return the columns with only a row's own names and birth date typed as such, and the best first."""
    columns = own_person.with_given_names(without_false_postcodes(columns))
    columns = own_person.without_other_people(own_person.with_own_first(columns), evidence)
    person, thing = own_person.own_name(columns), name_of_thing(columns)
    if person and _is_about_something_else(person, thing, columns):
        people = with_meaning(columns, Meaning.FULL_NAME, *NAME_PARTS)
        columns, person = own_person.as_other_people(columns, people), []
    if person or _has_personal_details(columns, thing):
        columns = [_with_related_facts(each) for each in columns]
        columns = own_person.with_unlabelled_names(_with_aliases(columns, evidence), evidence)
        columns = own_person.with_one_birth_date(columns)
    elif thing:
        columns = _with_aliases(with_name_of_thing(columns, thing), evidence)
    elif with_meaning(columns, Meaning.ADDRESS):
        # A firm's name on a few rows doesn't make a list of addresses one of firms.
        columns = [each.as_plain_text("") if each.kind.role == "name" else each for each in columns]
    return with_address_parts(columns)


def _with_related_facts(column: Proposal) -> Proposal:
    """Give its type to a column that pairs two different facts, such as a baptism and a burial."""
    for kind in choosable_types():
        if kind.relates and kind.relates(column.kind, column.samples):
            return column.typed(kind)
    return column


def _is_about_something_else(person: list[Proposal], thing: Proposal | None, columns: list[Proposal]) -> bool:
    """Return whether the rows are not about the person whom they name, who may be a site's director."""
    filled, variety = max(each.filled for each in person), own_person.variety_of(person)
    if all(each.is_sparse_among(columns) for each in person) and not _has_personal_details(columns, thing):
        return True
    if thing is None:
        return False
    is_named = thing.kind.role == "name" or any(each.is_headed(SOME_NAME) for each in thing.samples)
    is_labelled = any(each.is_labelled or each.samples[0].is_only_headed(SOME_NAME) for each in person)
    if _has_personal_details(columns, thing) or (is_labelled and not is_named):
        return False
    if filled < MIN_FILL * thing.filled:
        return True
    # Where each thing has one person, a list starts with what it is about.
    is_first = columns.index(thing) < min(map(columns.index, person)) and not thing.is_unheaded
    if is_named and is_first and len(person) == 1 and thing.variety > 0.95 * variety:
        return True
    # People are the likelier reading, and more so under a header that says so.
    is_reachable = any(each.kind.role in ("place", "contact", "personal") for each in columns)
    margin = HEADER_WEIGHT ** (3 if is_labelled else 2 if is_reachable and not is_named else 1)
    # Agreement has no say in the person's case, since colleagues agree on everything but their names.
    return (thing.variety if is_named else thing.strength) > margin * variety


def _has_personal_details(columns: list[Proposal], thing: Proposal | None) -> bool:
    """Return whether most rows have a sex or a birth date. Old dates beside a firm's name are no births."""
    is_named = thing is not None and thing.kind.role == "name"
    return any(
        each.filled >= MIN_FILL * (thing.filled if thing else 0) and (each.is_labelled or not is_named)
        for each in with_meaning(columns, Meaning.SEX, Meaning.BIRTH_DATE)
    )


def _with_aliases(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Give a name's type to the columns that hold what matching rows have as that name.

    A town within a shop's name is no alias: it is found in the row's own name just as often.
    """

    def is_alias(column: Proposal, name: Proposal) -> bool:
        is_alike = (column.is_untyped_words or column.kind == name.kind) and column.length < 2 * name.length
        if column is name or column.note or not is_alike:
            return False
        in_own_row = evidence.containment(column.names, name.names)
        return evidence.crossing(column.names, name.names).exceeds(in_own_row + _MIN_CROSSED)

    if any(each.kind.names_person for each in columns):
        # Without headers, a surname that is sometimes swapped with the given name would pass for its alias.
        own = with_meaning(columns, Meaning.GIVEN_NAME)[:1] + with_meaning(columns, Meaning.SURNAME)[:1]
        names = [each for each in own if each.is_labelled]
    else:
        names = [each for each in columns if each.kind.role == "name"][:1]
    for name in names:
        aliases = [each for each in columns if is_alias(each, name)]
        # The model reads the first column of a type as the row's own.
        others = [each for each in columns if each not in aliases]
        columns = others + [each.typed(name.kind, ALIAS) for each in aliases]
    return columns
