"""The compiled translation of bytes gives what regular expressions do."""

import re

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from linkwright.text.folding import byte_table, translated
from tests.twins import quick


@quick
@given(st.lists(st.text("abcé-")))
def test_translating_and_squeezing(texts):
    found = translated(pa.array(texts, pa.large_string()), byte_table({"b": "a", "-": ""}), squeezed=b"a")
    assert found.to_pylist() == [re.sub("[ab]+", "a", text).replace("-", "") for text in texts]
