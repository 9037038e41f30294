"""Reading a declared parameter from JSON or from what a user typed."""

import pytest

from linkwright.declarations import Parameter
from linkwright.errors import InputError

COUNT = Parameter("count", int, 2, "", 1, 5000, keyword="all")
SHARE = Parameter("share", float, 0.5, "", 0, 1)
SWITCH = Parameter("switch", bool, False, "")
SHAPE = Parameter("shape", str, "flat", "", choices=("flat", "round"))


@pytest.mark.parametrize(
    ("parameter", "given", "read"),
    [
        (COUNT, "", 2),
        (COUNT, " 3 ", 3),
        (COUNT, "1e3", 1000),
        (COUNT, 4.0, 4),
        (COUNT, "All", "all"),
        (SHARE, 1, 1.0),
        (SHARE, ".25", 0.25),
        (SWITCH, "ON", True),
        (SWITCH, 0, False),
        (SHAPE, "round", "round"),
    ],
)
def test_a_value_is_read_in_the_declared_type(parameter, given, read):
    assert repr(parameter.read(given)) == repr(read)


@pytest.mark.parametrize(
    ("parameter", "given", "message"),
    [
        (COUNT, "2.5", "count must be a whole number or all, not '2.5'."),
        (COUNT, 0, "count must be at least 1, not 0."),
        (COUNT, 1e300, "count must be at most 5000, not 1e+300."),
        (SHARE, "nan", "share must be a number, not 'nan'."),
        (SHARE, "inf", "share must be a number, not 'inf'."),
        (SHARE, "0,5", "share must be a number, not '0,5'."),
        (SHARE, 10**400, f"share must be a number, not {10**400}."),
        (SWITCH, "maybe", "switch must be on or off, not 'maybe'."),
        (SHAPE, 3, "shape must be one of flat, round, not 3."),
    ],
    ids=range(9),
)
def test_a_wrong_value_is_refused_with_what_is_wanted(parameter, given, message):
    with pytest.raises(InputError) as refusal:
        parameter.read(given)
    assert str(refusal.value) == message
