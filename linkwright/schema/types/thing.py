"""The names of things: organisations, products and titles, and the numbers within them."""

import numpy as np
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.levels import thing_kernels
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    LEVELS,
    MISSING,
    OVERLAP,
    PART,
    STEPS,
    SWAPPED,
    TYPO,
    VARIANT,
    CompareCodes,
    ComparedValues,
    Comparison,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.levels.constraints import AtLeastPrior
from linkwright.levels.standard import TEXTS, by_text_kernel, cosine_bands
from linkwright.schema.column_type import ColumnType, NameAspect, Recogniser
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.text.contrasts import are_notices, contrasting_words, word_bits
from linkwright.text.things import LEGAL_FORMS, standardise_organisation, standardise_title


def _is_companies(sample: Sample) -> bool:
    return sample.share(lambda words: words[-1] in LEGAL_FORMS and len(words) > 1) > 0.25


ORGANISATION = ColumnType(
    name="organisation",
    title="Organisation",
    role="name",
    role_among_people="place",  # It is where they work.
    meaning=Meaning.ORGANISATION,
    rank=140,
    header=r"compan|organi[sz]|\borg\b|business|\bfirma?\b|employer|supplier|vendor|societe|empresa|entreprise|"
    r"bedrijf|unternehmen|restaurant|(site|school|account|legal|trading) name|affiliation|公司",
    fits=Sample.is_not_codes,
    recognisers=(Recogniser(110, _is_companies),),
    standardise=standardise_organisation,
    comparison=Comparison(
        {
            EXACT: Level("same", 0.55, 1e-5, 2),
            TYPO: Level("same but for spelling", 0.25, 1e-5, 2),
            VARIANT: Level("initials of the other", 0.02, 2e-5, 2),
            SWAPPED: Level("in the other column", 0.02, 1e-5, 2),
            **cosine_bands(
                [0.02, 0.05, 0.06], [0.004, 0.004, 0.005, 0.006, 0.008, 0.008, 0.008, 0.006, 0.004]
            ),
            DIFFERENT: Level("different", 0.004, 1),
        },
        by_text_kernel(thing_kernels.TEXT),
        statistics="tfidf",
    ),
    swap_group="thing",
    # Otherwise competitors take every very similar name, even where the other columns bear it out.
    m_constraints=(AtLeastPrior("similar-organisations", range(OVERLAP + 4, LEVELS)),),
)
TITLE = ColumnType(
    name="title",
    title="Title or product name",
    role="name",
    role_among_people="other",
    meaning=Meaning.TITLE,
    rank=200,
    header=r"title|titel|titre|titulo|product",
    fits=Sample.is_not_codes,
    standardise=standardise_title,
    comparison=TEXTS,
    swap_group="thing",
)


def _find_numerals(names: Strings, source: np.ndarray) -> dict[str, np.ndarray] | None:
    return {} if pc.match_substring_regex(names.arrow(), r"\d").true_count else None


# The name's cosine has already counted the numbers that it shares, so they add little for a link.
NUMERALS = ColumnType(
    name="numerals",
    title="Numbers in a name",
    role="name",
    meaning=Meaning.NUMERALS,
    rank=1000,
    aspect=NameAspect("numbers", _find_numerals),
    standardise=lambda names: names,
    comparison=Comparison(
        {
            EXACT: Level("same model number", 0.3, 1e-4, max_weight=6),
            PART: Level("one model number within the other", 0.08, 2e-4, max_weight=5),
            TYPO: Level("same numbers", 0.4, 0.02, max_weight=1),
            VARIANT: Level("some of the same numbers", 0.08, 0.03, max_weight=0.5),
            INITIAL: Level("numbers in only one", 0.1, 0.4, max_weight=0),
            CLOSE: Level("similar model numbers", 0.005, 2e-3, max_weight=1),
            ALIKE: Level("partly different numbers", 0.002, 0.02, max_weight=0),
            DIFFERENT: Level("different numbers", 0.002, 0.5, max_weight=0),
        },
        by_text_kernel(thing_kernels.NUMERALS),
        term_frequencies=False,
    ),
)


def _find_contrasts(names: Strings, source: np.ndarray) -> dict[str, np.ndarray] | None:
    words = contrasting_words(names, source)
    return {"contrasting": word_bits(names, words)} if len(words) else None


def _prepare_contrasts(values: ComparedValues) -> CompareCodes:
    by_words, is_notice = by_text_kernel(thing_kernels.WORDS)(values), are_notices(values.strings)

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        outcomes = by_words(x, y)
        outcomes[(is_notice[x] != is_notice[y]) & (outcomes != MISSING)] = DIFFERENT * STEPS
        return outcomes

    return compare


# It says whether two names differ in nothing but contrasting words, such as red and navy, or "Erratum".
CONTRASTS = ColumnType(
    name="contrasts",
    title="Contrasting words in a name",
    role="name",
    meaning=Meaning.CONTRASTS,
    rank=1010,
    aspect=NameAspect("words", _find_contrasts),
    standardise=lambda names: names,
    comparison=Comparison(
        {
            EXACT: Level("no contrasting words", 1, 1, max_weight=0),
            DIFFERENT: Level("words that tell others apart", 0.002, 0.02, max_weight=0),
        },
        _prepare_contrasts,
        statistics="contrasts",
        term_frequencies=False,
    ),
)
