"""Merges of products and papers."""

import random

import numpy as np
import pandas as pd
from faker import Faker

from tests.engine.planted import entities


def products(count):
    rng = random.Random(1)
    makers, things = ["Arvex", "Bolton", "Cantor", "Delma"], ["Cordless Phone", "Wall Mount", "Steam Iron"]
    return pd.DataFrame(
        {
            "title": [f"{rng.choice(['Black', 'White'])} {rng.choice(things)}" for _ in range(count)],
            "brand": rng.choices(makers, k=count),
            "modelno": [
                f"{''.join(rng.choices('ABCDEFGH', k=3))}{rng.randrange(10_000)}" for _ in range(count)
            ],
        }
    )


def test_a_products_maker_and_model_may_be_columns_in_one_list_and_words_in_the_other():
    apart = products(200)
    within = pd.DataFrame({"title": apart.brand + " " + apart.modelno + " " + apart.title})[:150]
    found = entities(apart, within)
    assert found[:150] == found[200:]


def test_a_paper_is_linked_to_each_of_its_untidy_citations():
    fake, rng = Faker("en_US"), random.Random(1)
    fake.seed_instance(1)
    papers = [
        (fake.sentence(9), f"{fake.name()}, {fake.name()}", str(rng.randint(1990, 2005))) for _ in range(300)
    ]
    cited = rng.choices(range(300), k=700)
    citations = [
        (
            " ".join(title.split()[: rng.choice([6, 20])]) + rng.choice(["", "", " Proc. Annual Meeting"]),
            rng.choice([authors, authors.split(",")[0]]),
            rng.choice([year, ""]),
        )
        for title, authors, year in (papers[at] for at in cited)
    ]
    found = np.array(
        entities(*(pd.DataFrame(rows, columns=["title", "authors", "year"]) for rows in (papers, citations)))
    )
    assert np.mean(found[cited] == found[300:]) > 0.99
