"""Dates of birth, their parts, and other dates."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.levels import kernels
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    PART,
    SWAPPED,
    TYPO,
    VARIANT,
    Comparison,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.levels.standard import by_kernel
from linkwright.schema.column_type import ColumnType, DefaultValue, Recogniser
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import Sample
from linkwright.schema.types.number import NUMBER
from linkwright.tables.cells import text
from linkwright.text import dates
from linkwright.text.patterns import matching

_NEW_YEAR_FREQUENCY = 5e-3  # 1 January is what is written for a birthday that nobody knows.
_MAX_NEW_YEAR = 0.015  # The share of birth dates on that day that earns a warning. By chance it is 1 in 365.
_PARTIAL_DATE = r"\d{4}(\D\d\d?)?|--\d\d-?\d\d|\d\d?[/.]\d\d?\.?|\d\d?\W+[^\W\d]{3,}|[^\W\d]{3,} \d\d?"


def _fits(sample: Sample) -> bool:
    return len(sample.years) > 0.3 * len(sample.cells) or sample.matching(_PARTIAL_DATE) > 0.5


def _is_dates(sample: Sample) -> bool:
    return len(sample.years) > 0.7 * len(sample.cells) and sample.matching(r"[\d.]{1,6}|(\S+ ){5}.*") < 0.7


def _is_births(sample: Sample) -> bool:
    """Return whether the cells are dates that span many years, most of them long ago."""
    if not _is_dates(sample):
        return False
    early, middle, late = (sample.years[len(sample.years) * tenth // 10] for tenth in (1, 5, 9))
    return late - early >= 15 and middle < date.today().year - 15


def _vague_frequency(values: pa.Array) -> np.ndarray:
    """Return how many more people share each date because it is 1 January, or has no year."""
    is_new_year = pc.ends_with(values, "0101").to_numpy(zero_copy_only=False)
    has_no_year = pc.starts_with(values, dates.NO_YEAR).to_numpy(zero_copy_only=False)
    return _NEW_YEAR_FREQUENCY * is_new_year + has_no_year / 365


def _is_impossible(digits: pa.Array) -> np.ndarray:
    days = pc.strptime(digits, "%Y%m%d", "s", error_is_null=True)
    # A day is written out again, because 31 April is read as 1 May.
    exists = pc.equal(pc.strftime(days, "%Y%m%d"), digits).fill_null(False).to_numpy(False)
    is_partly_known = matching(digits, "^0000|00$")
    return np.asarray(~exists & ~is_partly_known)


def _is_impossible_birth(digits: pa.Array) -> np.ndarray:
    is_to_come = pc.greater(digits, text(f"{date.today():%Y%m%d}")).to_numpy(False)
    return np.asarray(_is_impossible(digits) | is_to_come)


DATE = ColumnType(
    name="date",
    title="Other date",
    role="other",
    form="date",
    rank=90,
    header=r"date\b|\bdate|datum|fecha|updated|created|modified|joined|timestamp",
    fits=_fits,
    recognisers=(Recogniser(41, _is_dates),),
    is_plain=True,
    parse=lambda cells, column: dates.standardise(cells, column.date_order),
    standardise=lambda digits: digits,
    placeholder_pattern=r"^0000(00|..00|0101|.?.?.?$)|^(0001|9999)|^(1900|1901|1800|1753)0101$|^1899123[01]$|^11111111$",
    is_invalid=_is_impossible,
    blocking_parts=lambda values: [values.hashes(0, 4), values.hashes(4, 8)],
    comparison=Comparison(
        {
            EXACT: Level("same", 0.88, 1e-4, 2),
            TYPO: Level("one digit apart", 0.06, 2e-3, 1),
            VARIANT: Level("day and month swapped", 0.02, 1e-4, 1),
            PART: Level("same year, no day given", 0.015, 5e-4, 1),
            INITIAL: Level("same day and month, no year given", 0.005, 2e-5, 1, min_factor=50),
            SWAPPED: Level("another day, month or year", 0.006, 4e-3),
            CLOSE: Level("two digits apart", 0.004, 0.02),
            ALIKE: Level("within a year", 0.004, 0.02, 1),
            DIFFERENT: Level("different", 0.003, 1),
        },
        by_kernel(kernels.DATE),
    ),
    min_frequency=1e-4,
    is_lossless=True,
    lossy_pattern=":",
)
BIRTH_DATE = replace(
    DATE,
    name="birth_date",
    title="Date of birth",
    role="birth",
    meaning=Meaning.BIRTH_DATE,
    rank=80,
    header=r"\bd ?o ?b\b|birth|\bborn\b|\bbday|geb(urt|oort)|\bgeb\b|naissance|nacimiento|"
    r"nasci|rozhd|urodz|出生",
    recognisers=(Recogniser(40, _is_births),),
    is_plain=False,
    is_nearly_unique=True,
    default_value=DefaultValue(
        "0101$", _MAX_NEW_YEAR, "1 January in {rows}, which often means that the day is unknown."
    ),
    is_invalid=_is_impossible_birth,
    identifying=1,
    min_frequency=4e-5,
    extra_frequency=_vague_frequency,
    lossy_pattern="",
)
BIRTH_PART = replace(
    NUMBER,
    name="birth_part",
    title="Age, or part of a birth date",
    role="birth",
    meaning=Meaning.BIRTH_PART,
    rank=70,
    header=r"\bage\b|\balter$|\bedad$|(birth|dob) ?(year|month|day of|yr|yy|mm|dd)|"
    r"(year|month|day) (of )?birth|birth day$|^(yob|by|bm|bd)$|geburtsjahr",
    recognisers=(),
    is_plain=False,
    placeholder_pattern="",
    min_frequency=0.01,
    depends_on=(Meaning.BIRTH_DATE, Meaning.BIRTH_PART),
)
