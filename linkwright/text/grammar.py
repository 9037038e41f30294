"""Generating the parsed examples on which the name and address parsers are trained.

A rule starts on a new line with `symbol:`, and its alternatives are parted by "|". Within one, `<symbol>` is
expanded in turn, a comma is a comma, and anything else is a word. A symbol or a comma with "?" after it is
left out half of the time. An alternative that starts with `5*` has five times the usual weight, and one that
is only a weight gives no words. The words beneath a symbol in capitals get it, in lower case, as their label.
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.text.hmm import Example, LabelledWord, Standardiser
from linkwright.text.table_cache import cached_arrays

_TOKEN = re.compile(r"<\w+>\??|,\??|[^\s,]+")


def trained_on(
    grammar: str, start: str, count: int, tag_of: Callable[[str], str], remembered: Mapping[str, str]
) -> Standardiser:
    """Return the parser that `count` examples of `start` train. Only the first process has to train it."""

    def train() -> Arrays:
        parser = Standardiser.train(generate(grammar, start, count), tag_of, remembered)
        tables = vars(parser) | {"tags": list(parser.tags)}
        return {name: np.asarray(table) for name, table in tables.items() if name != "tag_of"}

    tables = cached_arrays(f"{start}_parser", train)
    tags = {tag: column for column, tag in enumerate(tables.pop("tags").tolist())}
    return Standardiser(tag_of, tags, tables.pop("label_names").tolist(), **tables)


def generate(grammar: str, start: str, count: int) -> list[Example]:
    """Return examples of the symbol `start`. They are the same on every call."""
    _, *pieces = re.split(r"(?m)^(\w+):", grammar)
    rules = dict(zip(pieces[::2], map(_alternatives, pieces[1::2]), strict=True))
    draw = random.Random(0).random  # The one method whose sequence Python promises never to change.

    def expand(symbol: str, label: str) -> Iterator[tuple[str, str]]:
        label = symbol.lower() if symbol.isupper() else label
        for token in rules[symbol][int(draw() * len(rules[symbol]))]:
            if token[-1] == "?" and draw() < 0.5:
                continue
            if token[0] == "<":
                yield from expand(token.strip("<>?"), label)
            else:
                yield token.rstrip("?"), label

    examples: list[Example] = []
    for _ in range(count):
        words, after_comma = [], False
        for token, label in expand(start, ""):
            if token != ",":
                words.append(LabelledWord(token, label, after_comma))
            after_comma = token == ","
        examples.append(words)
    return examples


def _alternatives(written: str) -> list[list[str]]:
    """Return the tokens of each alternative, repeated as often as its weight says."""
    alternatives = []
    for alternative in written.split("|"):
        weight, _, tokens = alternative.rpartition("*")
        alternatives += [_TOKEN.findall(tokens)] * int(weight or 1)
    return alternatives
