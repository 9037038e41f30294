"""Text of no known meaning. Any column that is nothing else is one of these."""

from dataclasses import replace

from linkwright.levels.names import GIVEN_NAMES
from linkwright.levels.standard import TEXTS, WORDS
from linkwright.schema.column_type import ColumnType, Recogniser, no_parts
from linkwright.schema.sample import MIN_PHRASE_WORDS, SOMEONE_ELSE, Sample
from linkwright.text.folding import fold_all
from linkwright.text.names import standardise_name


def _is_relatives_names(sample: Sample) -> bool:
    return sample.is_headed(SOMEONE_ELSE) and sample.is_given_names()


TEXT = ColumnType(
    name="text",
    title="Other text",
    role="other",
    form="prose",
    rank=210,
    header=r"descr|author|notes?$|comment|abstract",
    recognisers=(Recogniser(900, lambda sample: sample.length >= MIN_PHRASE_WORDS),),
    is_vague=True,
    is_plain=True,
    standardise=fold_all,
    blocking_parts=no_parts,
    comparison=TEXTS,
    swap_group="thing",  # It may hold another name of the thing, such as a trading name.
)
CATEGORY = ColumnType(
    name="category",
    title="Category or short text",
    role="other",
    rank=230,
    recognisers=(Recogniser(1000, lambda sample: True),),
    is_vague=True,
    is_plain=True,
    standardise=fold_all,
    comparison=WORDS,
    min_frequency=1e-3,
)
# A parent's or a spouse's given name weighs as a category does, but is compared as a name: Wm is William.
RELATIVE_NAME = replace(
    CATEGORY,
    name="relative_name",
    title="Relative's given name",
    rank=225,
    recognisers=(Recogniser(0, _is_relatives_names),),
    is_plain=False,
    standardise=standardise_name,
    comparison=GIVEN_NAMES,
)
