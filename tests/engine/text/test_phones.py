"""The standard form of a phone number, held to what `phonenumbers` makes of the whole number."""

import phonenumbers
import pyarrow as pa
import pytest
from phonenumbers import PhoneNumberFormat as Format

from linkwright.text.contacts import standardise_phone

EXAMPLES = [
    (region, number)
    for region in sorted(phonenumbers.SUPPORTED_REGIONS)
    for kind in sorted(phonenumbers.supported_types_for_region(region))
    if (number := phonenumbers.example_number_for_type(region, kind))
]


def standard(*written):
    return standardise_phone(pa.array(written, pa.large_string())).to_pylist()


def national(number):
    return phonenumbers.national_significant_number(number).lstrip("0")


def formatted(examples, form):
    return [phonenumbers.format_number(number, form) for _, number in examples]


@pytest.mark.parametrize(
    ("form", "plus", "ending"),
    [
        (Format.E164, "+", ""),
        (Format.INTERNATIONAL, "00", " ext. 12"),
        (Format.INTERNATIONAL, "+", " x3"),
        (Format.RFC3966, "+", ";ext=12"),
    ],
)
def test_every_regions_examples_give_the_librarys_national_number(form, plus, ending):
    found = standard(*(each.replace("+", plus) + ending for each in formatted(EXAMPLES, form)))
    wanted = [national(number) for _, number in EXAMPLES]
    assert len(wanted) > 1000
    for own, whole, alone in zip(found, wanted, standard(*wanted), strict=True):
        # A number of over ten digits can't be told from one with a country code, and loses its start too.
        assert own == whole if len(whole) <= 10 else own == alone and whole.endswith(own) and len(own) >= 6


def test_the_national_form_gives_the_same_where_its_trunk_prefix_can_be_told_without_the_country():
    def is_plain(number):
        digits = phonenumbers.normalize_digits_only(phonenumbers.format_number(number, Format.NATIONAL))
        return digits.lstrip("0") == national(number) or number.country_code == 7

    plain = [(region, number) for region, number in EXAMPLES if is_plain(number)]
    assert len(plain) > 0.95 * len(EXAMPLES)
    assert standard(*formatted(plain, Format.NATIONAL)) == standard(*formatted(plain, Format.E164))


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("+36 06 1 234 5678", "12345678"),
        ("8 029 491-19-11", "294911911"),
        ("8 (391) 234-56-78", "3912345678"),
        ("56912345678", "912345678"),
        ("011 44 20 7946 0018", "2079460018"),
        ("8 10 44 20 7946 0018", "2079460018"),
        ("212 555 0141 extension: 22", "2125550141"),
        ("212 555 0141 #3", "2125550141"),
        ("495 123-45-67 доб. 3", "4951234567"),
        ("555 0101 (evenings only) x2", "5550101"),
        ("2,125,550,141", "2125550141"),
        ("Fax 12345678", "12345678"),
        ("+999 12345", "99912345"),
        ("000123456", "123456"),
        ("1" * 40, "1" * 40),
        pytest.param("353" * 1000, "353" * 1000, id="a run of country codes"),
        ("+", ""),
    ],
)
def test_a_number_has_one_form_alone_and_among_others(written, wanted):
    assert standard(written) == [wanted]
    assert standard(written, *formatted(EXAMPLES[:20], Format.E164))[0] == wanted


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("(11) 96123-4567", "11961234567"),
        ("+86 138 1234 5678", "3812345678"),
        ("0176 12345678", "7612345678"),
        ("0812-3456-7890", "1234567890"),
        ("+54 9 11 2345-6789", "123456789"),
        ("1 (555) 010-9999", "5550109999"),
    ],
)
def test_long_numbers_keep_the_forms_that_lists_and_encoded_files_hold(written, stored):
    assert standard(written) == [stored]


def test_the_library_is_asked_once_for_each_shape(monkeypatch):
    asked, parse = [], phonenumbers.parse
    monkeypatch.setattr(phonenumbers, "parse", lambda *given: asked.append(given) or parse(*given))
    numbers = [f"20 7946 {last:04}" for last in range(2000)]
    standard(*(f"0{number}" for number in numbers))
    assert not asked
    standard(*(f"+44 {number} x{at % 90 + 10}" for at, number in enumerate(numbers)))
    assert 1 <= len(asked) <= 2
