"""Invented lists, and a short way to ask which columns are chosen in them."""

import random

import pandas as pd
import pyarrow as pa
from faker import Faker

from linkwright import pipeline
from linkwright.schema.schema import read_columns
from linkwright.spec import Spec
from linkwright.tables.table import Table


def invented(rows, seed=1, **columns):
    """A list with a cell from each function, which gets a Faker."""
    fake = Faker("en_US")
    fake.seed_instance(seed)
    return pd.DataFrame([{name: str(make(fake)) for name, make in columns.items()} for _ in range(rows)])


def between(low, high):
    return lambda fake: fake.random_int(low, high)


def one_of(*values):
    return lambda fake: fake.random_element(values)


def day(first_year, last_year):
    return lambda fake: (
        f"{fake.random_int(first_year, last_year)}-{fake.random_int(1, 12):02}-{fake.random_int(1, 28):02}"
    )


def sometimes(make, share):
    return lambda fake: make(fake) if fake.random.random() < share else ""


def street(fake):
    return f"{fake.random_int(1, 900)} {fake.last_name()} {fake.random_element(['Road', 'Street', 'Lane'])}"


def people(rows=120, seed=1, **more):
    own = {"first": lambda fake: fake.first_name(), "last": lambda fake: fake.last_name()}
    return invented(rows, seed, **own, dob=day(1930, 1990), street=street, **more)


def with_repeats(rows, count, **afresh):
    """The list with a second row for its first few, in which some columns are drawn again."""
    copies = rows[:count].assign(**invented(count, 99, **afresh))
    return pd.concat([rows, copies], ignore_index=True)


def unheaded(rows, seed):
    """The list with its columns shuffled and numbered, and the header that each had."""
    headers = {
        f"Column {n}": name for n, name in enumerate(random.Random(seed).sample([*rows], rows.shape[1]))
    }
    return rows[[*headers.values()]].set_axis([*headers], axis=1), headers


def read(*frames, **settings):
    tables = [
        Table("list.csv", pa.table({name: pa.array(list(rows[name]), pa.large_string()) for name in rows}))
        for rows in frames
    ]
    spec = Spec(**settings)
    return read_columns(pipeline.load(spec, *tables), spec)


def kinds(*frames, **settings):
    """The type of each compared column, by its label."""
    return {column.label: column.kind for column in read(*frames, **settings).columns}


def pairings(*frames):
    return {
        tuple("+".join(column.names_in(source)) for source in range(len(frames)))
        for column in read(*frames).columns
    }
