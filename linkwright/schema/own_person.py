"""A person's own name and birth date, among the names of other people and other dates."""

from linkwright.schema import plain_type
from linkwright.schema.evidence import Evidence
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import HEADER_WEIGHT, MIN_FILL, Proposal, rearranged, with_meaning
from linkwright.schema.sample import MAX_NAME_WORDS, MIN_PHRASE_WORDS, Sample
from linkwright.text.names import full_forms

_NAMES = (Meaning.FULL_NAME, Meaning.GIVEN_NAME, Meaning.SURNAME)
_ANOTHER_PERSON = "It seems to name someone other than who or what the row is about."
_ANOTHER_DATE = "It seems to be a date other than the row's own date of birth."
_MIN_REPEATED = 0.3  # The kappa from which one column counts as repeating another's words.


def with_given_names(columns: list[Proposal]) -> list[Proposal]:
    """Retype what looks like full names as given names, if the last words are given names too."""
    guessed = [each for each in with_meaning(columns, Meaning.FULL_NAME) if not each.is_labelled]
    given = [each for each in guessed if all(map(_ends_in_given, each.samples))]
    return [each.read_as(Meaning.GIVEN_NAME) if each in given else each for each in columns]


def _ends_in_given(sample: Sample) -> bool:
    known = full_forms()
    return sample.share(lambda words: words[0] in known and words[-1] in known) > 0.5 * sample.given_names > 0


def with_own_first(columns: list[Proposal]) -> list[Proposal]:
    """Among the columns of each type that the model reads only once, put the row's own first."""
    for meaning in (*_NAMES, Meaning.BIRTH_DATE, Meaning.ADDRESS):
        same = with_meaning(columns, meaning)
        if same and _score_as_own(best := max(same, key=_score_as_own)) > 1.2 * _score_as_own(same[0]):
            columns = rearranged(columns, [best, *(each for each in same if each is not best)])
    return columns


def _score_as_own(column: Proposal) -> float:
    """Return how likely a column is to be the row's own of its type."""
    if column.is_someone_elses:
        return 0
    strength = column.name_strength(is_vouched_for=column.is_labelled)
    if column.kind.meaning is Meaning.GIVEN_NAME and not column.is_labelled:
        return strength * column.samples[0].given_names ** 3  # Many surnames are given names too.
    return strength * HEADER_WEIGHT ** (column.is_labelled + column.is_plainly_labelled)


def without_other_people(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Take the person's type from names that are neither the row's own nor another form of it."""

    def repeats(one: Proposal, other: Proposal) -> bool:
        return evidence.containment(one.names, other.names) > _MIN_REPEATED

    full, given, surnames = (with_meaning(columns, meaning) for meaning in _NAMES)
    others = [each for each in full[1:] if each.is_someone_elses or not repeats(each, full[0])]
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
        heading = name.samples[0].besides(name.kind.header)
        partners = [each for each in surnames[1:] if each.samples[0].besides(each.kind.header) == heading]
        if partners and not repeats(name, given[0]):
            others += [name, *partners]
    parts = given[:1] + surnames[:1]
    if full and parts:
        others += [each for each in parts if each.filled < MIN_FILL * full[0].filled]
        if not any(repeats(each, full[0]) for each in parts):
            others += given + surnames if variety_of(parts) < variety_of(full[:1]) / HEADER_WEIGHT else full
    columns = as_other_people(columns, others)
    return [each.as_plain_text("") if each in unexplained else each for each in columns]


def own_name(columns: list[Proposal]) -> list[Proposal]:
    """Return the columns that make up the person's name: a full name or its parts, or none."""
    parts = with_meaning(columns, Meaning.GIVEN_NAME)[:1] + with_meaning(columns, Meaning.SURNAME)[:1]
    return max(with_meaning(columns, Meaning.FULL_NAME)[:1], parts, key=variety_of)


def variety_of(name: list[Proposal]) -> float:
    """Return the variety of a name's parts together, which vary more than each does alone."""
    if len(name) < 2:
        return sum(each.variety for each in name)
    rows = max(each.values / each.samples[0].distinct for each in name)
    return float(max(each.filled for each in name) * min(name[0].values * name[1].values, rows) ** 0.5)


def with_unlabelled_names(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """In a list of people, find the parts of the name that no header points to."""
    wanted = [part for part in (Meaning.SURNAME, Meaning.GIVEN_NAME) if not with_meaning(columns, part)]
    words = [each for each in columns if each.is_untyped_words and not each.note]
    words = [each for each in words if each.samples[0].distinct > 0.02]
    words.sort(key=lambda each: -each.strength)
    if full := with_meaning(columns, Meaning.FULL_NAME):
        if len(wanted) != 1:
            return columns
        words = [each for each in words if evidence.containment(each.names, full[0].names) > _MIN_REPEATED]
    if len(wanted) == 2 and words and MIN_PHRASE_WORDS <= words[0].length < MAX_NAME_WORDS:
        return [each.read_as(Meaning.FULL_NAME) if each is words[0] else each for each in columns]
    for meaning in wanted:
        if single := [each for each in words if each.length < MIN_PHRASE_WORDS and each in columns]:
            best = max(single, key=lambda each: each.strength * (0.1 + each.samples[0].known_as(meaning)))
            columns = [each.read_as(meaning) if each is best else each for each in columns]
    return columns


def with_one_birth_date(columns: list[Proposal]) -> list[Proposal]:
    """Leave one column as the birth date: the one that a header names, or else the oldest."""
    births = with_meaning(columns, Meaning.BIRTH_DATE)
    if not births:
        return columns
    own = next((each for each in births if each.is_labelled), None)
    if own is None:
        fullest = max(each.filled for each in births)
        usable = [each for each in births if each.filled >= MIN_FILL * fullest]
        own = min(usable, key=lambda each: max(sample.middle_year for sample in each.samples))
    births.remove(own)
    return [each.typed(plain_type("date"), _ANOTHER_DATE) if each in births else each for each in columns]


def as_other_people(columns: list[Proposal], others: list[Proposal]) -> list[Proposal]:
    return [each.as_plain_text(_ANOTHER_PERSON) if each in others else each for each in columns]
