"""A person's name and its parts, with the sex and the generation that a name can show."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.levels.comparison import DIFFERENT, EXACT, Comparison, ComparisonLevel, by_equality
from linkwright.levels.names import GIVEN_NAMES, SURNAMES
from linkwright.levels.standard import WORDS
from linkwright.schema.column_type import ColumnType, DerivedField, Recogniser, Splitter, no_parts
from linkwright.schema.meanings import NAME_PARTS, Meaning
from linkwright.schema.sample import Sample
from linkwright.text import names
from linkwright.text.folding import fold_all
from linkwright.text.name_parser import standard_name_parts, with_commas, written_name_parts

_NO_GIVEN_NAMES = ("baby", "infant", "newborn", "child", "male", "female", "resident", "occupant")
_MARKERS_OF_SEX = ("thi", "van", "kaur", "singh", "kumar", "kumari")


def _is_titles(sample: Sample) -> bool:
    return sample.share(lambda words: len(words) == 1 and words[0] in names.TITLES) > 0.7


def _is_sexes(sample: Sample) -> bool:
    return sample.share(lambda words: len(words) == 1 and words[0] in names.SEX_WORDS) > 0.85


def _is_full_names(sample: Sample) -> bool:
    return sample.length < 3.5 and sample.given_names > 0.45 and sample.distinct > 0.1


def _given_name_parts(values: Strings) -> list[np.ndarray]:
    """Return hashes of the start of each name's full form, which Bill and William share, and of its end."""
    return [Strings.of(names.main_form(values.arrow())).hashes(0, 2), values.hashes(-3)]


def _marker_frequency(middle_names: pa.Array) -> np.ndarray:
    """Return how many more people share each middle name because it marks only a sex, as relatives' do."""
    is_marker = pc.is_in(middle_names, pa.array(_MARKERS_OF_SEX, middle_names.type))
    return 0.5 * is_marker.to_numpy(zero_copy_only=False)


def _name_parts(full_names: pa.Array) -> dict[Meaning, pa.Array]:
    return dict(zip(NAME_PARTS, standard_name_parts(full_names), strict=True))


def _split(full_names: pa.Array, examples: Mapping[Meaning, pa.ChunkedArray]) -> list[dict[Meaning, str]]:
    """Split names as they are written. A suffix such as Jr stays with the surname."""
    titles, given_names, middle_names, surnames, suffixes = written_name_parts(full_names)
    is_alone = pc.and_(pc.equal(titles, ""), pc.equal(given_names, ""))
    is_given = pc.and_(is_alone, _are_given_names(pc.if_else(is_alone, surnames, ""), examples))
    given_names, surnames = pc.if_else(is_given, surnames, given_names), pc.if_else(is_given, "", surnames)
    columns = (each.to_pylist() for each in (titles, given_names, middle_names, surnames, suffixes))
    has_middle_column = Meaning.MIDDLE_NAME in examples
    return [
        {
            Meaning.SEX: title,
            Meaning.GIVEN_NAME: given if has_middle_column else f"{given} {middle}".strip(),
            Meaning.MIDDLE_NAME: middle,
            Meaning.SURNAME: f"{surname} {suffix}".strip(),
        }
        for title, given, middle, surname, suffix in zip(*columns, strict=True)
    ]


def _are_given_names(lone_words: pa.Array, examples: Mapping[Meaning, pa.ChunkedArray]) -> pa.Array:
    """Return whether each word is more often a given name than a surname in the examples.

    In a tie, it is a given name if it is well known as one.
    """
    words = fold_all(lone_words).dictionary_encode()

    def times_as(part: Meaning) -> np.ndarray:
        places = pc.index_in(fold_all(examples[part].combine_chunks()), words.dictionary).drop_null()
        return np.bincount(places.to_numpy(), minlength=len(words.dictionary))

    is_known = np.array([word in names.full_forms() for word in words.dictionary.to_pylist()], bool)
    is_given = times_as(Meaning.GIVEN_NAME) + is_known / 2 > times_as(Meaning.SURNAME)
    return pa.array(is_given).take(words.indices)


SEX = ColumnType(
    name="sex",
    title="Sex or title",
    role="sex",
    meaning=Meaning.SEX,
    rank=100,
    header=r"\bsex[eo]?\b|gender|geschlecht|geslacht|sesso|genero|^pol$|salutation|anrede|honorific|性别",
    recognisers=(Recogniser(0, _is_titles), Recogniser(30, _is_sexes)),
    standardise=names.sex_of_first_named,
    blocking_parts=no_parts,
    comparison=Comparison(
        {EXACT: ComparisonLevel("same", 0.996, 0.5, 2), DIFFERENT: ComparisonLevel("different", 0.004, 0.5)},
        by_equality,
    ),
    min_frequency=0.3,
    depends_on=(Meaning.GIVEN_NAME,),
)
GENERATION = replace(
    SEX,
    name="generation",
    title="Jr, Sr, III",
    role="birth",
    meaning=Meaning.GENERATION,
    rank=190,
    header=r"suffix|generation",
    recognisers=(),
    standardise=names.generation,
    depends_on=(),
)
_SEX_OF_TITLE = DerivedField("title", Meaning.SEX, names.sex_by_title)
_GENERATION_OF_NAME = DerivedField("generation", Meaning.GENERATION, names.generation)

MIDDLE_NAME = ColumnType(
    name="middle_name",
    title="Middle name",
    role="given",
    meaning=Meaning.MIDDLE_NAME,
    rank=150,
    header=r"middle|\bmname|^mi$|second name|\bmidl|initials?$|patronym|otchestvo",
    standardise=names.standardise_name,
    placeholder_words=_NO_GIVEN_NAMES,
    comparison=WORDS,
    swap_group="name",
    min_frequency=2e-3,
    extra_frequency=_marker_frequency,
    depends_on=(Meaning.GIVEN_NAME,),
    dependence=0,  # It follows the given name in some lists, and only a little.
)
GIVEN_NAME = ColumnType(
    name="given_name",
    title="Given name",
    role="given",
    meaning=Meaning.GIVEN_NAME,
    rank=170,
    header=r"(first|given|fore|christian|\bf) ?na?me?|^(first|given)$|vorname|voornaam|prenom|^imya$|^imie$|"
    r"f[oe]rnam?v?n|^名$",
    fits=Sample.is_not_codes,
    recognisers=(Recogniser(120, Sample.is_given_names),),
    if_repeated=Meaning.MIDDLE_NAME,
    standardise=names.standardise_given_name,
    derived=(_SEX_OF_TITLE,),
    placeholder_words=_NO_GIVEN_NAMES,
    identifying=1,
    blocking_parts=_given_name_parts,
    comparison=GIVEN_NAMES,
    swap_group="name",
    min_frequency=2e-3,
)
SURNAME = ColumnType(
    name="surname",
    title="Surname",
    role="surname",
    meaning=Meaning.SURNAME,
    rank=180,
    header=r"(last|sur|family|maiden|\bl) ?na?me?|^(last|family)$|nachname|familienname|achternaam|apellido|"
    r"cognome|sobrenome|famille|familiya|nazwisko|efternam?v?n|^姓$",
    fits=Sample.is_not_codes,
    standardise=names.standardise_surname,
    derived=(_GENERATION_OF_NAME,),
    placeholder_words=(),  # Null and Na are surnames.
    identifying=1,
    comparison=SURNAMES,
    swap_group="name",
    min_frequency=2e-4,
)
FULL_NAME = ColumnType(
    name="full_name",
    title="Person's full name",
    role="given",
    meaning=Meaning.FULL_NAME,
    rank=160,
    header=r"full ?name|(person|patient|member|donor|contact|customer|client|student|pupil|child|employee)"
    r" ?name$|\b(first|given).*(last|sur)|nom complet|nombre completo|^fio$|姓名",
    fits=Sample.is_not_codes,
    recognisers=(Recogniser(130, _is_full_names),),
    parse=lambda cells, column: with_commas(cells, column.name_order),
    standardise=names.standardise_name,
    parts=_name_parts,
    derived=(_SEX_OF_TITLE, _GENERATION_OF_NAME),
    placeholder_words=_NO_GIVEN_NAMES,
    comparison=WORDS,
    splitter=Splitter(NAME_PARTS, frozenset({Meaning.GIVEN_NAME, Meaning.SURNAME}), _split),
)
