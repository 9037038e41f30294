"""Writes peers.json: what clkhash and anonlink make of three rows. Run it with a Python that has both."""

import json
from pathlib import Path

import anonlink
import clkhash.clk
import clkhash.schema
import clkhash.serialization

SECRET = "a secret of the test's own"
FEATURES = {  # Bits for each token, and whether it is positional, as the guide lists them.
    "given_name": (10, False),
    "surname": (10, False),
    "birth_date": (20, True),
    "sex": (16, True),
    "address": (5, False),
    "town": (3, False),
    "postcode": (6, True),
}
ROWS = [  # In their standard forms.
    ["ann", "ann okafor", "19800203", "f", "12 oak st", "leeds", "ls14ap"],
    ["anne", "anne okafor", "19800203", "f", "12 oak st", "", "ls14ap"],
    ["tom", "tom birch", "19511130", "m", "7 mill rd", "york", ""],
]

features = [
    {
        "identifier": name,
        "format": {"type": "string", "encoding": "utf-8"},
        "hashing": {
            "comparison": {"type": "ngram", "n": 1 if positional else 2, "positional": positional},
            "strategy": {"bitsPerToken": bits},
            "hash": {"type": "blakeHash"},
        },
    }
    for name, (bits, positional) in FEATURES.items()
]
config = {"l": 1024, "kdf": {"type": "HKDF", "hash": "SHA256", "keySize": 64}}
schema = clkhash.schema.from_json_dict({"version": 3, "clkConfig": config, "features": features})
clks = clkhash.clk.generate_clks(ROWS, schema, SECRET, max_workers=1)
dice, (_, others) = anonlink.similarities.dice_coefficient([clks[:1], clks], 0)
recorded = {
    "secret": SECRET,
    "clks": [clkhash.serialization.serialize_bitarray(each) for each in clks],
    "dice_with_first": [value for _, value in sorted(zip(others, dice, strict=True))],
}
Path(__file__).with_name("peers.json").write_text(json.dumps(recorded, indent=1) + "\n")
