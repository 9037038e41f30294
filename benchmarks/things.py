"""Invented lists of companies, products and addresses, in which about a fifth of the rows repeat another.

Words follow Zipf's law, so that a longer list has more near neighbours, as real ones do. These lists are for
timing. They are too regular to say much about accuracy.
"""

import random
from collections.abc import Callable
from datetime import date, timedelta
from itertools import accumulate

import pyarrow as pa

_SYLLABLES = [a + b + c for a in "bcdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "l", "s", "ck")]
_TRADES = ["Foods", "Engineering", "Holdings", "Motors", "Logistics", "Software", "Farms", "Dental", "Media"]
_FORMS = [
    ("Ltd", "Limited"),
    ("Inc", "Incorporated"),
    ("GmbH", "G.m.b.H."),
    ("LLC", ""),
    ("& Co", "and Company"),
]
_GOODS = ["cable", "lamp", "kettle", "drill", "monitor", "jacket", "printer", "speaker", "charger", "router"]
_COLOURS = ["black", "white", "silver", "red", "blue", "green"]
_STREETS = [("Road", "Rd"), ("Street", "St"), ("Avenue", "Ave"), ("Lane", "Ln"), ("Drive", "Dr")]


class _Words:
    def __init__(self, chance: random.Random, count: int) -> None:
        self._chance = chance
        self._words = [
            "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3))).title() for _ in range(count)
        ]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(count)))

    def __call__(self) -> str:
        return self._chance.choices(self._words, cum_weights=self._weights)[0]


# Each returns two spellings of one new thing, as rows.
def _company(chance: random.Random, word: _Words) -> tuple[dict, dict]:
    name, town = f"{word()} {word()} {chance.choice(_TRADES)}", word()
    return tuple({"company": f"{name} {form}".strip(), "city": town} for form in chance.choice(_FORMS))


def _product(chance: random.Random, word: _Words) -> tuple[dict, dict]:
    maker, line, sort, colour = word(), word(), chance.choice(_GOODS), chance.choice(_COLOURS)
    letters, number = "".join(chance.choices("ABCDEFGHKMPRSTX", k=2)), chance.randint(100, 9999)
    return (
        {"title": f"{maker} {line} {letters}-{number} {sort}, {colour}"},
        {"title": f"{maker} {letters}{number} {line} {colour} {sort}"},
    )


def _address(chance: random.Random, word: _Words) -> tuple[dict, dict]:
    start, town, postcode = f"{chance.randint(1, 400)} {word()}", word(), chance.randint(10_000, 99_999)
    return tuple({"address": f"{start} {kind}, {town} {postcode}"} for kind in chance.choice(_STREETS))


KINDS: dict[str, Callable[[random.Random, _Words], tuple[dict, dict]]] = {
    "companies": _company,
    "products": _product,
    "addresses": _address,
}


def _with_slip(text: str, chance: random.Random) -> str:
    at = chance.choice([at for at, char in enumerate(text) if char.islower()])
    return text[:at] + text[at + 1 :]


def generate(kind: str, rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return the list, with a column `id`, and its true pairs as `id_a` and `id_b`."""
    chance = random.Random(seed)
    word, found, pairs = _Words(chance, 40 * int(rows**0.6)), [], []
    while len(found) < rows:
        first, second = KINDS[kind](chance, word)
        found.append({"id": f"T{len(found)}"} | first)
        if chance.random() < 0.25 and len(found) < rows:
            column = next(iter(second))
            second[column] = _with_slip(second[column], chance) if chance.random() < 0.4 else second[column]
            pairs.append({"id_a": found[-1]["id"], "id_b": f"T{len(found)}"})
            found.append({"id": f"T{len(found)}"} | second)
    chance.shuffle(found)
    return pa.Table.from_pylist(found), pa.Table.from_pylist(pairs)


def descriptions(rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return two lists of texts of about 200 words. A fifth of the second repeats the first, with slips."""
    chance = random.Random(seed)
    word = _Words(chance, 20_000)
    texts = [" ".join(word() for _ in range(chance.randint(150, 250))) for _ in range(2 * rows)]
    for row in range(0, rows, 5):
        texts[rows + row] = texts[row]
        for _ in range(chance.choice([0, 1, 2, 20])):
            texts[rows + row] = _with_slip(texts[rows + row], chance)
    return _halves({"description": texts})


def measures(kind: str, rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return two lists with three columns of the `kind`. A fifth of the second repeats the first."""
    chance = random.Random(seed)
    value = {
        "number": lambda: f"{chance.lognormvariate(6, 2):.2f}",
        "date": lambda: str(date(1940, 1, 1) + timedelta(chance.randrange(30_000))),
        "distance": lambda: f"{chance.gauss(52, 1):.4f}, {chance.gauss(-1, 1):.4f}",
    }[kind]
    columns = {name: [value() for _ in range(2 * rows)] for name in ("first", "second", "third")}
    for cells in columns.values():
        cells[rows::5] = cells[:rows:5]
    return _halves(columns)


def _halves(columns: dict[str, list[str]]) -> tuple[pa.Table, pa.Table]:
    table = pa.table(columns)
    table = table.add_column(0, "id", pa.array(f"T{row}" for row in range(len(table))))
    return table[: len(table) // 2], table[len(table) // 2 :]
