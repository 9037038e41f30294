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
    def __init__(self, rng: random.Random, count: int) -> None:
        self._rng = rng
        self._words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))).title() for _ in range(count)]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(count)))

    def __call__(self) -> str:
        return self._rng.choices(self._words, cum_weights=self._weights)[0]


# Each returns two spellings of one new thing, as rows.
def _company(rng: random.Random, word: _Words) -> tuple[dict, dict]:
    name, town = f"{word()} {word()} {rng.choice(_TRADES)}", word()
    return tuple({"company": f"{name} {form}".strip(), "city": town} for form in rng.choice(_FORMS))


def _product(rng: random.Random, word: _Words) -> tuple[dict, dict]:
    maker, line, sort, colour = word(), word(), rng.choice(_GOODS), rng.choice(_COLOURS)
    letters, number = "".join(rng.choices("ABCDEFGHKMPRSTX", k=2)), rng.randint(100, 9999)
    return (
        {"title": f"{maker} {line} {letters}-{number} {sort}, {colour}"},
        {"title": f"{maker} {letters}{number} {line} {colour} {sort}"},
    )


def _address(rng: random.Random, word: _Words) -> tuple[dict, dict]:
    start, town, postcode = f"{rng.randint(1, 400)} {word()}", word(), rng.randint(10_000, 99_999)
    return tuple({"address": f"{start} {kind}, {town} {postcode}"} for kind in rng.choice(_STREETS))


KINDS: dict[str, Callable[[random.Random, _Words], tuple[dict, dict]]] = {
    "companies": _company,
    "products": _product,
    "addresses": _address,
}


def _with_slip(text: str, rng: random.Random) -> str:
    at = rng.choice([at for at, char in enumerate(text) if char.islower()])
    return text[:at] + text[at + 1 :]


def generate(kind: str, rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return the list, with a column `id`, and its true pairs as `id_a` and `id_b`."""
    rng = random.Random(seed)
    word, found, pairs = _Words(rng, 40 * int(rows**0.6)), [], []
    while len(found) < rows:
        first, second = KINDS[kind](rng, word)
        found.append({"id": f"T{len(found)}"} | first)
        if rng.random() < 0.25 and len(found) < rows:
            column = next(iter(second))
            second[column] = _with_slip(second[column], rng) if rng.random() < 0.4 else second[column]
            pairs.append({"id_a": found[-1]["id"], "id_b": f"T{len(found)}"})
            found.append({"id": f"T{len(found)}"} | second)
    rng.shuffle(found)
    return pa.Table.from_pylist(found), pa.Table.from_pylist(pairs)


def descriptions(rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return two lists of texts of about 200 words. A fifth of the second repeats the first, with slips."""
    rng = random.Random(seed)
    word = _Words(rng, 20_000)
    texts = [" ".join(word() for _ in range(rng.randint(150, 250))) for _ in range(2 * rows)]
    for row in range(0, rows, 5):
        texts[rows + row] = texts[row]
        for _ in range(rng.choice([0, 1, 2, 20])):
            texts[rows + row] = _with_slip(texts[rows + row], rng)
    return _halves({"description": texts})


def measures(kind: str, rows: int, seed: int = 1) -> tuple[pa.Table, pa.Table]:
    """Return two lists with three columns of the `kind`. A fifth of the second repeats the first."""
    rng = random.Random(seed)
    value = {
        "number": lambda: f"{rng.lognormvariate(6, 2):.2f}",
        "date": lambda: str(date(1940, 1, 1) + timedelta(rng.randrange(30_000))),
        "distance": lambda: f"{rng.gauss(52, 1):.4f}, {rng.gauss(-1, 1):.4f}",
    }[kind]
    columns = {name: [value() for _ in range(2 * rows)] for name in ("first", "second", "third")}
    for cells in columns.values():
        cells[rows::5] = cells[:rows:5]
    return _halves(columns)


def _halves(columns: dict[str, list[str]]) -> tuple[pa.Table, pa.Table]:
    table = pa.table(columns)
    table = table.add_column(0, "id", pa.array(f"T{row}" for row in range(len(table))))
    return table[: len(table) // 2], table[len(table) // 2 :]
