"""Two shops' ways of writing one product."""

import random
from itertools import product

import pandas as pd
import pyarrow as pa
import pytest

import linkwright
from linkwright.text.things import standardise_title


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    ("standard", "spellings"),
    [
        ("socks x6", ["Socks 6 Pack", "Socks (Pack of 6)", "Socks 6pk", "SOCKS X6", "Socks, 6-count"]),
        ("cola x6 330ml", ["Cola 6 x 330ml", "Cola 6x33cl", "Cola 6 pack 330 ml"]),
        ("tee grey xl", ["Tee Gray X-Large", "Tee Gry Extra Large", "Tee Grey XL"]),
        ("tee black xxl", ["Tee Blk XX-Large", "Tee Black XXL"]),
        ("tee m", ["Tee Medium", "Tee M"]),
        ("lead 2m", ["Lead 2 metres", "Lead 2m"]),
        ("frame 5x7", ["Frame 5 x 7", "Frame 5x7"]),
    ],
)
def test_packs_sizes_and_colours_have_one_form(standard, spellings, copies):
    values = pa.array(spellings * copies, pa.large_string())
    assert set(standardise_title(values).to_pylist()) == {standard}


def test_barcodes_are_paired_with_barcodes_though_a_spreadsheet_has_spoilt_most():
    draw = random.Random(2)
    words = product(["Brio", "Lumo", "Pico"], ["Mug", "Cap", "Bag", "Pen"], ["Red", "Navy", "Teal"], "SML")
    names = [" ".join(each) for each in words]
    codes = [draw.randrange(501 * 10**10, 503 * 10**10) for _ in names]
    one = pd.DataFrame({"Product": names, "Barcode": map(str, codes)})
    other = pd.DataFrame(
        {
            "Item code": map(str, draw.sample(range(500_000, 510_000), len(names))),
            "Product": names,
            "EAN": [f"{code:.5E}" if at % 3 else str(code) for at, code in enumerate(codes)],
        }
    )
    columns = linkwright.link(one, other).summary["spec"]["columns"]
    assert [each["b"] for each in columns if each["a"] == ["Barcode"]] == [["EAN"]]
