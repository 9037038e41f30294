"""The kinds of content that the engine has special knowledge of.

Most of the engine needs only a type's role, form and comparison. Some features are about particular content:
a mailing label has a postcode, and twins share a date of birth. These ask for a `Meaning`, which any number
of types may declare.
"""

from enum import Enum, auto


class Meaning(Enum):
    # A person.
    FULL_NAME = auto()
    GIVEN_NAME = auto()
    MIDDLE_NAME = auto()
    SURNAME = auto()
    GENERATION = auto()  # Jr or Sr.
    SEX = auto()  # Or a title that shows it.
    BIRTH_DATE = auto()
    BIRTH_PART = auto()  # A year, month or day of birth, or an age.

    # A postal address.
    ADDRESS = auto()  # The street, with or without the other parts.
    HOUSE_NUMBER = auto()
    UNIT = auto()
    TOWN = auto()
    REGION = auto()
    POSTCODE = auto()

    # Other details of a person or a thing.
    EMAIL = auto()
    PHONE = auto()
    WEBSITE = auto()
    IDENTIFIER = auto()  # A code that someone gave out, which may be the entity's or only the row's.

    # The name of a thing.
    ORGANISATION = auto()
    TITLE = auto()  # Of a product, a paper or the like.
    NUMERALS = auto()  # The numbers in such a name, which tell apart the members of a series.
    CONTRASTS = auto()  # The words in it that tell variants apart, such as red and navy.


NAME_PARTS = (Meaning.GIVEN_NAME, Meaning.MIDDLE_NAME, Meaning.SURNAME)
ADDRESS_PARTS = (
    Meaning.HOUSE_NUMBER,
    Meaning.UNIT,
    Meaning.ADDRESS,
    Meaning.TOWN,
    Meaning.REGION,
    Meaning.POSTCODE,
)
