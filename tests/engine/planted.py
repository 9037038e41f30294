"""Short lists of invented people with rows planted among them."""

import random

import pandas as pd
from faker import Faker

import linkwright

COLUMNS = ["first", "last", "sex", "dob", "street", "city", "zip", "phone"]


def typo(text, rng):
    at = rng.randrange(1, len(text))
    return text[:at] + text[at - 1 :]


def crowd(people=45, repeats=14, seed=1):
    """Strangers, and a second row with one slip for the first few of them."""
    fake, rng = Faker("en_US"), random.Random(seed)
    fake.seed_instance(seed)
    towns = [(fake.city(), fake.zipcode()) for _ in range(8)]
    rows = []
    for _ in range(people):
        sex = rng.choice("FM")
        first = fake.first_name_female() if sex == "F" else fake.first_name_male()
        born = f"{rng.randint(1935, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        street = f"{rng.randint(1, 999)} {fake.last_name()} {rng.choice(['Street', 'Road', 'Avenue'])}"
        rows.append(
            [first, fake.last_name(), sex, born, street, *rng.choice(towns), fake.numerify("%##-555-####")]
        )
    copies = [list(row) for row in rows[:repeats]]
    for row in copies:
        column = rng.choice([0, 1, 4])
        row[column] = typo(row[column], rng)
    return pd.DataFrame(rows, columns=COLUMNS), pd.DataFrame(copies, columns=COLUMNS)


def frame(lines, columns=COLUMNS):
    return pd.DataFrame([line.split("|") for line in lines], columns=columns)


def entities(*frames, **settings):
    """Each row's entity: A's rows, then B's."""
    return linkwright.link(*frames, **settings).entities["entity_id"].tolist()


def pattern(labels):
    """The grouping as letters: "aab" for two rows together and one apart."""
    letters = {}
    return "".join(letters.setdefault(label, chr(97 + len(letters))) for label in labels)
