"""What the rows are about: which column holds a row's own name, and whether that is a person's or a thing's.

A list may also name a manager, a spouse or an owner, and hold several dates. The model reads the first column
of a type as the row's own, and takes a list with any person's name for a list of people. So those choices are
made here, by weighing columns against each other.
"""

from linkwright.schema.evidence import Evidence
from linkwright.schema.infer import MAX_NAME_WORDS, SOME_NAME, SOMEONE_ELSE
from linkwright.schema.places import with_address_parts, without_false_postcodes
from linkwright.schema.proposal import Proposal, of_type
from linkwright.schema.sample import Sample
from linkwright.schema.types.address import ADDRESS
from linkwright.schema.types.date import BIRTH_DATE, DATE
from linkwright.schema.types.person import FULL_NAME, GIVEN_NAME, MIDDLE_NAME, SEX, SURNAME
from linkwright.schema.types.text import CATEGORY, TEXT
from linkwright.schema.types.thing import ORGANISATION, TITLE
from linkwright.text.names import full_forms

_ANOTHER_PERSON = "It seems to name someone other than who or what the row is about."
_ANOTHER_DATE = "It seems to be a date other than the row's own date of birth."
_HEADER_WEIGHT = 1.5  # How many times stronger a column must be to beat one that its header vouches for.
_MIN_FILL = 0.5  # Of a rival's. A sparser column can't be what the list is about.
_MIN_REPEATED = 0.3  # The kappa from which one column counts as repeating another's words.


def with_subject(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Return the columns with only a row's own names and birth date typed as such, and the best first."""
    columns = _best_first(_with_given_names(without_false_postcodes(columns)))
    columns = _without_other_people(columns, evidence)
    person, thing = _own_name(columns), _name_of_thing(columns)
    if person and _is_bystander(person, thing, columns):
        people = [each for each in columns if each.kind.names_person or each.kind == MIDDLE_NAME]
        columns, person = _demoted(columns, people), []
    if person or _has_personal_details(columns, thing):
        columns = _with_one_birth_date(_with_unlabelled_names(columns, evidence))
    elif thing:
        columns = _with_name_of_thing(columns, thing)
    elif of_type(columns, ADDRESS):
        # A firm's name on a few rows doesn't make a list of addresses one of firms.
        columns = [each.as_plain_text("") if each.kind.role == "name" else each for each in columns]
    return with_address_parts(columns)


def _with_given_names(columns: list[Proposal]) -> list[Proposal]:
    """What looks like full names is first and middle names, if the last words are given names too."""

    def is_given_names(column: Proposal) -> bool:
        return (
            column.kind == FULL_NAME and not column.is_labelled and all(map(_ends_in_given, column.samples))
        )

    return [each.typed(GIVEN_NAME) if is_given_names(each) else each for each in columns]


def _ends_in_given(sample: Sample) -> bool:
    known = full_forms()
    return sample.share(lambda words: words[0] in known and words[-1] in known) > 0.5 * sample.given_names > 0


def _claim(column: Proposal, *, is_vouched_for: bool) -> float:
    """Return a column's strength as the row's own name, which low agreement lessens only so far.

    In a list with no duplicates, the clearest pairs agree on a parent or an owner and differ in the name.
    """
    return column.variety * max(column.reliability, 0.9 if is_vouched_for else 0.6) ** 2


def _standing(column: Proposal) -> float:
    """Return a column's claim to be the row's own of its type."""
    claim = _claim(column, is_vouched_for=column.is_labelled)
    if column.kind == GIVEN_NAME and not column.is_labelled:
        return claim * column.samples[0].given_names ** 3  # Many surnames are given names too.
    return claim * _HEADER_WEIGHT ** (column.is_labelled + column.is_plainly_labelled)


def _best_first(columns: list[Proposal]) -> list[Proposal]:
    """Among the columns of each type that the model reads only once, put the row's own first."""
    for kind in (GIVEN_NAME, SURNAME, FULL_NAME, BIRTH_DATE, ADDRESS):
        same = of_type(columns, kind)
        if same and _standing(best := max(same, key=_standing)) > 1.2 * _standing(same[0]):
            columns = _in_order(columns, [best, *(each for each in same if each is not best)])
    return columns


def _without_other_people(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Take the person's type from names that are neither the row's own nor another form of it."""

    def repeats(one: Proposal, other: Proposal) -> bool:
        return evidence.is_within(one.names, other.names, _MIN_REPEATED)

    full, given, surnames = (of_type(columns, kind) for kind in (FULL_NAME, GIVEN_NAME, SURNAME))
    others = [each for each in full[1:] if not repeats(each, full[0])]
    unexplained = []
    for names in (given, surnames):
        for name in (each for each in names[1:] if not repeats(each, names[0])):
            # The few members of staff who handle the rows have few names.
            if name.values < names[0].values / 5 and name.samples[0].distinct < 0.2:
                others.append(name)
            elif not name.is_labelled:
                unexplained.append(name)
    for name in given[1:]:
        # A second given name and a second surname under one heading are a second person.
        heading = name.samples[0].besides(GIVEN_NAME.header)
        partners = [each for each in surnames[1:] if each.samples[0].besides(SURNAME.header) == heading]
        if partners and not repeats(name, given[0]):
            others += [name, *partners]
    parts = given[:1] + surnames[:1]
    if full and parts:
        others += [each for each in parts if each.filled < _MIN_FILL * full[0].filled]
        if not any(repeats(each, full[0]) for each in parts):
            others += (
                given + surnames if _variety_of(parts) < _variety_of(full[:1]) / _HEADER_WEIGHT else full
            )
    return [each.as_plain_text("") if each in unexplained else each for each in _demoted(columns, others)]


def _own_name(columns: list[Proposal]) -> list[Proposal]:
    """Return the columns that make up the person's name: a full name or its parts, or none."""
    parts = of_type(columns, GIVEN_NAME)[:1] + of_type(columns, SURNAME)[:1]
    return max(of_type(columns, FULL_NAME)[:1], parts, key=_variety_of)


def _variety_of(name: list[Proposal]) -> float:
    """Return the variety of a name's parts together, which vary more than each does alone."""
    if len(name) < 2:
        return sum(each.variety for each in name)
    rows = max(each.values / each.samples[0].distinct for each in name)
    return float(max(each.filled for each in name) * min(name[0].values * name[1].values, rows) ** 0.5)


def _name_of_thing(columns: list[Proposal]) -> Proposal | None:
    """Return the column that would be the row's own name if the list were one of things.

    An owner's or a maker's name is shared by many rows, so it loses to the thing's own.
    """

    def says_name(column: Proposal) -> bool:
        return any(each.is_headed(SOME_NAME) and not each.is_headed(SOMEONE_ELSE) for each in column.samples)

    def standing(column: Proposal) -> float:
        is_typed = column.kind.role == "name"
        hints = 3 if says_name(column) or (is_typed and column.is_labelled) else int(is_typed)
        # Names are short, and a column of people's names in a list of things holds its authors or makers.
        is_people = len(names) > 1 and not hints and any(each.lists_people for each in column.samples)
        is_long = column.length >= (MAX_NAME_WORDS if of_type(columns, ORGANISATION) and not hints else 20)
        doubts = 2 * is_long + 3 * is_people
        doubts += column.kind == TITLE and _is_placed(columns)  # It is then what a firm makes.
        return _claim(column, is_vouched_for=hints > 1) * _HEADER_WEIGHT ** (hints - doubts)

    # In a list of addresses, the towns are words too, but far fewer than the addresses.
    min_values = max((each.values / 2 for each in of_type(columns, ADDRESS)), default=0)
    names = [
        each
        for each in columns
        if each.kind.role == "name"
        or (_is_words(each) and says_name(each) and not each.note and each.values >= min_values / 10)
        or (_is_words(each) and _could_be_name(each) and each.values >= min_values)
    ]
    names = [each for each in names if not _is_sparse(each, columns)]
    return max(names, key=standing, default=None)


def _is_bystander(person: list[Proposal], thing: Proposal | None, columns: list[Proposal]) -> bool:
    """Return whether the rows are not about the person whom they name, who may be a site's director."""
    filled = max(each.filled for each in person)
    if all(_is_sparse(each, columns) for each in person) and not _has_personal_details(columns, thing):
        return True
    if thing is None:
        return False
    is_named = thing.kind.role == "name" or any(each.is_headed(SOME_NAME) for each in thing.samples)
    is_labelled = any(each.is_labelled or each.samples[0].is_only_headed(SOME_NAME) for each in person)
    if _has_personal_details(columns, thing) or (is_labelled and not is_named):
        return False
    if filled < _MIN_FILL * thing.filled:
        return True
    # People are the likelier reading, and more so under a header that says so.
    is_reachable = any(each.kind.role in ("place", "contact", "personal") for each in columns)
    margin = _HEADER_WEIGHT ** (3 if is_labelled else 2 if is_reachable and not is_named else 1)
    # Agreement has no say in the person's case, since colleagues agree on everything but their names.
    return (thing.variety if is_named else thing.strength) > margin * _variety_of(person)


def _has_personal_details(columns: list[Proposal], thing: Proposal | None) -> bool:
    """Return whether most rows have a sex or a birth date. Old dates beside a firm's name are no births."""
    is_named = thing is not None and thing.kind.role == "name"
    return any(
        each.filled >= _MIN_FILL * (thing.filled if thing else 0) and (each.is_labelled or not is_named)
        for each in of_type(columns, SEX, BIRTH_DATE)
    )


def _with_unlabelled_names(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """In a list of people, find the parts of the name that no header points to."""
    wanted = [kind for kind in (SURNAME, GIVEN_NAME) if not of_type(columns, kind)]
    words = [e for e in columns if _is_words(e) and e.samples[0].distinct > 0.02 and not e.note]
    words.sort(key=lambda each: -each.strength)
    if full := of_type(columns, FULL_NAME):
        if len(wanted) != 1:
            return columns
        words = [each for each in words if evidence.is_within(each.names, full[0].names, _MIN_REPEATED)]
    if len(wanted) == 2 and words and 1.8 <= words[0].length < MAX_NAME_WORDS:
        return [each.typed(FULL_NAME) if each is words[0] else each for each in columns]
    for kind in wanted:
        if single := [each for each in words if each.length < 1.8 and each in columns]:
            best = max(single, key=lambda each: each.strength * (0.1 + each.samples[0].known_as(kind.role)))
            columns = [each.typed(kind) if each is best else each for each in columns]
    return columns


def _with_one_birth_date(columns: list[Proposal]) -> list[Proposal]:
    """A person is born once. Of several columns of old dates that no header explains, that is the oldest."""
    births = of_type(columns, BIRTH_DATE)
    if not births:
        return columns
    own = next((each for each in births if each.is_labelled), None)
    if own is None:
        usable = [each for each in births if each.strength >= _MIN_FILL * max(e.strength for e in births)]
        own = min(usable, key=lambda each: max(sample.middle_year for sample in each.samples))
    return [e.typed(DATE, _ANOTHER_DATE) if e in births and e is not own else e for e in columns]


def _with_name_of_thing(columns: list[Proposal], name: Proposal) -> list[Proposal]:
    """Type the thing's name, and put it before any other name, such as an alias or an owner's."""
    kind = name.kind
    if kind.role != "name" and not name.note and all(each.names_people for each in name.samples):
        kind = FULL_NAME
    elif kind.role != "name" or (kind == TITLE and not name.is_labelled):
        kind = TITLE if name.length >= MAX_NAME_WORDS and not _is_placed(columns) else ORGANISATION
    named = name.typed(kind)
    columns = [named if each is name else each for each in columns]
    columns = _in_order(columns, [named, *(e for e in columns if e.kind.role == "name" and e is not named)])
    if kind == FULL_NAME:
        return columns
    return [
        each.typed(DATE) if each.kind == BIRTH_DATE and not each.is_labelled else each for each in columns
    ]


def _is_placed(columns: list[Proposal]) -> bool:
    """Return whether most rows have an address or a phone, as firms do and titles don't."""
    return any(each.kind.role in ("place", "contact") and each.filled > _MIN_FILL for each in columns)


def _is_sparse(column: Proposal, columns: list[Proposal]) -> bool:
    return column.filled < _MIN_FILL / 2 * max(each.filled for each in columns)


def _is_words(column: Proposal) -> bool:
    return column.kind in (CATEGORY, TEXT) and column.has_words


def _could_be_name(column: Proposal) -> bool:
    return column.length >= 1.3 and any(
        each.values > (3 if each.distinct > 0.2 else 100) for each in column.samples
    )


def _demoted(columns: list[Proposal], others: list[Proposal]) -> list[Proposal]:
    return [each.as_plain_text(_ANOTHER_PERSON) if each in others else each for each in columns]


def _in_order(columns: list[Proposal], ordered: list[Proposal]) -> list[Proposal]:
    """Return the columns with some of them rearranged among their own places."""
    waiting = iter(ordered)
    return [next(waiting) if each in ordered else each for each in columns]
