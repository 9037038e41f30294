import re

import pytest

from linkwright.compare.trial import try_values
from linkwright.declarations import spelt
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.metrics.normalisation import normalise
from linkwright.spec import Choice
from tests.paths import ROOT


def tried(name, one, other, **parameters):
    return try_values(Choice(name=name, parameters=parameters), one, other)


@pytest.mark.parametrize(
    ("name", "parameters", "one", "other", "similarity"),
    [
        ("edit", {}, "DAVID", "SDDAVD", 1 - 3 / 6),
        ("edit", {}, "STASHA", "DSSTSGA", 1 - 4 / 7),
        ("smith-waterman", {}, "DAVID", "SDDAVD", 7 / 12),
        ("jaro", {}, "Stasha", "Satsha", 17 / 18),
        # Stasha Bown and SStasja Brpwm with case kept apart, which folding would not do.
        ("jaro", {}, "$tasha Bown", "$$tasja Brpwm", 0.780886),
        ("qgram", {"q": 4}, "STASHA", "SSTASGA", 1 / 6),
        ("qgram", {"padding": True}, "ann", "anna", 3 / 6),
        ("qgram", {"positional": True}, "anna", "hanna", 0),
        ("jaro-winkler", {}, "MARTHA", "MARHTA", 0.961111),
        ("damerau", {}, "MARTHA", "MARHTA", 1 - 1 / 6),
        ("hamming", {}, "12345", "2345", 0),
        ("affine-gap", {}, "john r smith", "john richard smith", 1 - 3.5 / 18),
        ("atomic", {}, "Dept Comput Sci", "Computer Science Dept", 1),
        ("atomic", {}, "J Jo", "John Jane", 1),
        ("whirl", {}, "Acme Tool Works", "works, ACME tool", 1),
    ],
)
def test_similarities_match_worked_values(name, parameters, one, other, similarity):
    assert tried(name, one, other, **parameters).similarity == pytest.approx(similarity, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "parameters", "text", "code"),
    [
        ("soundex", {}, "Simoneit", "S553"),
        ("soundex", {}, "Avio", "A100"),
        ("soundex", {}, "Ashcraft", "A261"),
        ("soundex", {}, "Pfister", "P236"),
        ("soundex", {}, "2 O'Hara", "O600"),
        ("soundex", {"length": 6}, "Ashcraft", "A26130"),
        ("soundex", {"reverse": True}, "Kathy", "Y320"),
        ("nysiis", {}, "Simoneit", "SANANAT"),
        ("nysiis", {}, "Kristie", "CRASTY"),
        ("nysiis", {"length": 6}, "Simoneit", "SANANA"),
        ("double-metaphone", {}, "Simoneit", "SMNT"),
        ("double-metaphone", {}, "Stasha", "STX"),
        ("metaphone", {}, "Knight", "NT"),
        ("onca", {}, "Kristie", "C623"),
    ],
)
def test_sound_codes_match_worked_values(name, parameters, text, code):
    assert tried(name, text, "x", **parameters).codes[0] == (code,)


@pytest.mark.parametrize(
    ("name", "parameters", "one", "other", "agrees"),
    [
        ("double-metaphone", {}, "Smith", "Schmidt", True),
        ("soundex", {}, "1234", "1235", False),
        ("soundex", {}, "1234", "1234", True),
        ("soundex", {}, "Иван", "Пётр", False),
        ("jaro", {"threshold": 17 / 18}, "Stasha", "Satsha", True),
        ("jaro", {"upper": 0.9}, "Stasha", "Satsha", False),
        ("smith-waterman", {"lower": 7, "upper": 7}, "DAVID", "SDDAVD", True),
        ("soft-tfidf", {}, "Jonathan Smithers", "Smithres Jonathon", True),
        ("whirl", {}, "Jonathan Smithers", "Smithres Jonathon", False),
        ("number", {"range": 0.1}, "1.1", "1", True),
        ("number", {"range": 0.01}, "123456789.01", "123456789.02", True),
        ("number", {}, "-1", "1", False),
        ("number", {"range": 0}, "$1,234.50", "1.234,5 €", True),
        ("number", {"range": 0}, "1,234", "1234", True),
        ("number", {"range": 10, "relative": True}, "90", "100", True),
        ("number", {"range": 10, "relative": True}, "89", "100", False),
        ("number", {"range": 0, "relative": True}, "0", "0.0", True),
        ("number", {}, "12345678901234567890", "12345678901234567895", False),
        ("number", {}, "n/a", "none", False),
        ("date", {}, "31 Dec 1999", "2000-01-01", True),
        ("date", {}, "1999-12-30", "2000-01-01", False),
        ("date", {}, "1990-04-05", "1990-05-04", True),
        ("date", {"swap": False}, "1990-04-05", "1990-05-04", False),
        ("date", {}, "1990-02-30", "1990-02-31", False),
        # London to Paris is 343.6 km.
        ("distance", {"range": 344}, "51.5074, -0.1278", "48.8566 N 2.3522 E", True),
        ("distance", {"range": 343}, "51.5074, -0.1278", "48.8566 N 2.3522 E", False),
        ("distance", {}, "51.5074,-0.1278", "51,5074; 0,1278 W", True),
        ("distance", {}, "0 179.999", "0 -179.999", True),
    ],
)
def test_values_agree_as_defined(name, parameters, one, other, agrees):
    assert tried(name, one, other, **parameters).agrees is agrees


@pytest.mark.parametrize("metric", list(METRICS), ids=lambda metric: metric.name)
def test_a_value_agrees_with_itself_and_an_empty_one_is_missing(metric):
    assert tried(metric.name, " ZOË ", "zoe").agrees
    assert tried(metric.name, "?", "?").similarity == pytest.approx(1)
    assert tried(metric.name, "zoe", " ").missing
    assert not tried(metric.name, "", "").agrees


def test_folding_drops_case_accents_and_outer_spaces_and_nothing_more():
    assert normalise("\u00a0 Søren  O'Brién-Straße ") == "soren  o'brien-strasse"
    assert normalise("किताब") == "किताब"


def test_a_parameter_out_of_range_is_refused():
    with pytest.raises(InputError, match="threshold must be at most 1"):
        tried("jaro", "a", "b", threshold=85)


@pytest.mark.parametrize("metric", list(METRICS), ids=lambda metric: metric.name)
def test_the_manual_lists_the_metric_with_every_parameter_and_its_default(metric):
    manual = (ROOT / "docs/reference/metrics.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| `{metric.name}` \|.*", manual, re.MULTILINE)
    for parameter in metric.parameters:
        default = parameter.default
        shown = (
            ("off", "on")[default]
            if parameter.type is bool
            else "none"
            if default is None
            else spelt(default)
        )
        assert f"`{parameter.name}` ({shown})" in row
