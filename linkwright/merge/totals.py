"""The merge rules that calculate: `sum` and `count`, and the order of values for `min` and `max`."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.merge import recency
from linkwright.merge.columns import MergedColumn
from linkwright.schema import plain_type
from linkwright.schema.placeholders import written_placeholders
from linkwright.schema.sample import header_words
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import TEXT
from linkwright.text.amounts import read_amounts

MAX_PLACES = 9  # Decimal places. More are the noise of binary fractions, as in 0.30000000000000004.
MAX_DIGITS = 18  # Before the decimal point. Ten billion such numbers still add up within 38 digits.
_NUMBERS = pa.decimal128(38, MAX_PLACES)
_SMALLEST = Decimal(1).scaleb(-MAX_PLACES)
# A list's own code for a currency, and the sign that stands for it. "$" stands for many.
_SIGNS = {"GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹"}
_CODES = {sign: code for code, sign in _SIGNS.items()}
# Over a header's words. Payment exports keep the currency in a column of its own.
_CURRENCY = re.compile(r"(iso )?(currency|ccy|wahrung|waehrung|devise|valuta|moneda)( (iso )?code)?")
_MONEY = re.compile(
    r"amount|gross|\bnet\b|\bfees?\b|total|price|value|gift|donation|paid|payment|spend|betrag|montant"
)
_CONVERTED = re.compile(r"convert|\bbase\b|\bhome\b|settle|reporting|count|number")


class Numbers:
    """One column's cells as exact numbers. Each source has its own decimal mark."""

    def __init__(self, column: MergedColumn, written: pa.ChunkedArray, scope: Scope) -> None:
        values, unread, currencies, self.places = [], [], set(), 0
        self.holds_numbers = False
        for cells in scope.split(written):
            encoded = cells.combine_chunks().dictionary_encode()
            texts = pc.if_else(column.stand_ins(encoded.dictionary), "", encoded.dictionary)
            amounts = read_amounts(texts.to_pylist())
            numbers = [_bounded(amount.number) if amount else None for amount in amounts]
            is_number = np.array([number is not None for number in numbers], bool)
            is_unread = ~is_number & ~written_placeholders(texts, plain_type("number").name)
            self.holds_numbers |= is_number.sum() > is_unread.sum()
            currencies |= {_SIGNS.get(amount.currency, amount.currency) for amount in amounts if amount}
            self.places = max([self.places, *(min(each.places, MAX_PLACES) for each in amounts if each)])
            values.append(pa.array(numbers, _NUMBERS).take(encoded.indices))
            unread.append(is_unread[encoded.indices.to_numpy()])
        self.values = pa.concat_arrays(values)  # For each row. Null where it has no number.
        self.unread = np.flatnonzero(np.concatenate(unread))  # The rows that hold something else.
        self._column, self._currencies = column, _distinct_currencies(currencies)

    @property
    def are_most_values(self) -> bool:
        """Whether any source has more numbers than other values, or the column is empty."""
        return self.holds_numbers or not len(self.unread)

    def check(self, rule: str) -> None:
        name = self._column.name
        if not self.are_most_values:
            wanted = "numbers" if rule == "sum" else "numbers or dates"
            raise InputError(f"{name} holds no {wanted}, so it can't take the rule {rule}.")
        if len(self._currencies) > 1:
            raise InputError(
                f"{name} has amounts in several currencies ({', '.join(self._currencies)}), so it can't take "
                f"the rule {rule}. Convert them to one, or keep each currency in a column of its own."
            )


def _bounded(number: Decimal) -> Decimal | None:
    return number.quantize(_SMALLEST) if number.adjusted() < MAX_DIGITS else None


def _distinct_currencies(written: set[str]) -> list[str]:
    is_dollar_named = any(re.fullmatch("[A-Z]{2}D|MXN", currency) for currency in written)
    return sorted(written - {"", "$" if is_dollar_named else ""})


def check(inputs: Inputs, column: MergedColumn) -> None:
    """Refuse a column that its rule can't calculate with."""
    rule = column.rule.rule
    if rule == "sum" or (rule in ("min", "max") and not recency.holds_dates(inputs, column)):
        Numbers(column, column.cells(inputs), inputs.scope).check(rule)
        if len(listed := _currencies_beside(inputs, column)) > 1:
            raise InputError(
                f"The rows give {column.name} in several currencies ({', '.join(listed)}), so it can't take "
                f"the rule {rule}. Convert them to one, and name it in the header, as in {column.name} "
                f"{listed[0]}."
            )


def _currencies_beside(inputs: Inputs, column: MergedColumn) -> list[str]:
    """Return the currencies that a column such as "Currency" gives for the rows with an amount."""
    found: set[str] = set()
    for table, names in zip(inputs.tables, column.names, strict=True):
        header = header_words(" ".join(names))
        beside = next((name for name in table.columns if _CURRENCY.fullmatch(header_words(name))), None)
        if not beside or not _MONEY.search(header) or _CONVERTED.search(header):
            continue
        cells = table.column(beside).filter(pc.not_equal(table.column(names[0]), ""))
        written = {cell.strip().upper() for cell in pc.unique(cells).to_pylist()}
        own = {cell for cell in written if re.fullmatch("[A-Z]{3}|[$€£¥₹]", cell)}
        if own.isdisjoint([*header.upper().split(), *names[0]]):
            found |= own
    # A sign and its code are one currency.
    return _distinct_currencies({_CODES.get(currency, currency) for currency in found})


def ranks(inputs: Inputs, column: MergedColumn, written: pa.ChunkedArray) -> np.ndarray:
    """Return a number for each row that rises with its date or its number, and is 0 if it has neither."""
    if recency.holds_dates(inputs, column):
        return recency.moments(column, written, inputs.scope)
    numbers = Numbers(column, written, inputs.scope)
    rank = pc.rank(numbers.values, tiebreaker="dense").to_numpy().astype(np.int64)
    return rank * numbers.values.is_valid().to_numpy(False)


def sums(
    column: MergedColumn, written: pa.ChunkedArray, entity: np.ndarray, scope: Scope, counted: np.ndarray
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Return each entity's total, which rows are in a total, and the rows whose cells are not numbers.

    Only the `counted` rows are added. A total is a plain number, with as many places as any cell has.
    """
    numbers = Numbers(column, written, scope)
    values = pc.if_else(counted, numbers.values, None)
    by_entity = pa.table({"entity": entity, "value": values}).group_by("entity").aggregate([("value", "sum")])
    totals = by_entity.sort_by("entity")["value_sum"].combine_chunks()
    rounded = totals.cast(pa.decimal128(38, numbers.places), safe=False).dictionary_encode()
    # Arrow would write a small number with an exponent.
    texts = pa.array([f"{total:f}" for total in rounded.dictionary.to_pylist()], TEXT)
    return texts.take(rounded.indices).fill_null(""), values.is_valid().to_numpy(False), numbers.unread


def counts(
    column: MergedColumn, written: pa.ChunkedArray, entity: np.ndarray, masters: int, counted: np.ndarray
) -> tuple[pa.Array, np.ndarray]:
    """Return how many of each entity's `counted` rows have a real value, and which rows those are.

    The first `masters` rows are an earlier merged list. If their cells are counts, those are carried on.
    """
    weights = column.is_real(written.combine_chunks().dictionary_encode()).astype(np.int64)
    if masters and pc.all(pc.match_substring_regex(written[:masters], r"^\d{1,9}$")).as_py():
        weights[:masters] = written[:masters].cast(pa.int64()).to_numpy()
    weights *= counted
    return pa.array(np.bincount(entity, weights).astype(np.int64)).cast(TEXT), weights > 0
