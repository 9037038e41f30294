"""The automatic method on lists of things, addresses and coded fields, with no settings."""

import random
from itertools import product

import pandas as pd
import pyarrow as pa
import pytest
from faker import Faker

import linkwright
from benchmarks import things
from linkwright.schema import COLUMN_TYPES

WORDS = ["Valley", "Brothers", "Northern"]
TRADES = ["Joinery", "Haulage", "Optics", "Dairy", "Plastics", "Scaffolding", "Printing", "Marine"]


def entities(*frames, **settings):
    return linkwright.link(*frames, **settings).entities.entity_id.tolist()


def standardised(kind, *values):
    return COLUMN_TYPES[kind].standard_forms(pa.array(values, pa.large_string())).to_pylist()


def firms(count, seed=1):
    fake, rng = Faker("en_GB"), random.Random(seed)
    fake.seed_instance(seed)
    towns = [fake.city() for _ in range(12)]
    rows = [
        {
            "company": f"{fake.unique.last_name()} {rng.choice(WORDS)} {rng.choice(TRADES)} Ltd",
            "street": f"{rng.randint(1, 300)} {fake.last_name()} Road",
            "town": rng.choice(towns),
            "phone": fake.numerify("01%## ######"),
        }
        for _ in range(count)
    ]
    return pd.DataFrame(rows)


def assert_only_the_copies_join(originals, copies):
    """The copies are of the first originals."""
    found = entities(pd.concat([originals, copies]))
    assert found[len(originals) :] == found[: len(copies)]
    assert len(set(found)) == len(originals)


@pytest.mark.parametrize(
    ("kind", "spellings", "another"),
    [
        ("title", ["Cider 750ml", "CIDER, 75 cl", "Cider 0,75 L"], "Cider 75ml"),
        ("title", ["Rice 2kg", "Rice 2,000 g", "Rice 2.0 KG"], "Rice 2g"),
        ("title", ["Disk 1.5 TB", "Disk 1500GB"], "Disk 15 TB"),
        ("organisation", ["Arden Dairy", "ARDEN DAIRY INV 8841203", "Arden Dairy #552019"], "Arden Dairy 12"),
        ("organisation", ["北斗電機株式会社", "㈱北斗電機", "（株）北斗電機"], "北斗電子株式会社"),
        ("organisation", ["1234567 Ontario Inc", "1234567 ONTARIO"], "7654321 Ontario Inc"),
        ("coordinates", ["51.5 -0.125", "51.50000, -0.12500", "(51.5;-0.125)", "51,5 -0,125"], "51.5 0.125"),
    ],
)
def test_spellings_of_one_value_have_one_standard_form(kind, spellings, another):
    *same, other = standardised(kind, *spellings, another)
    assert len(set(same)) == 1
    assert other not in same


def test_variants_that_differ_in_a_flavour_or_a_colour_stay_apart():
    lines = product(
        ["Hollis", "Tamarind", "Okoro"], ["Herbal Infusion", "Protein Bar", "Lip Balm", "Cordial"]
    )
    names = [
        f"{brand} {line} {flavour}"
        for brand, line in lines
        for flavour in ("Mint", "Ginger", "Lemon", "Cherry")
    ]
    rows = pd.DataFrame({"product": names, "price": [f"{3 + at // 4}.49" for at in range(len(names))]})
    rows = rows.sample(frac=1, random_state=1)
    assert_only_the_copies_join(rows, rows[:9].assign(product=rows["product"][:9].str.upper()))


def test_initials_are_the_firm_at_the_same_address():
    rows = firms(120)
    initials = ["".join(word[0] for word in name.split()[:3]) for name in rows.company[:8]]
    copies = rows[:20].assign(company=[*initials, *rows.company[8:20].str.upper()])
    assert_only_the_copies_join(rows, copies)


def test_sister_firms_with_other_register_numbers_stay_apart():
    rows = firms(120).assign(register_no=random.Random(1).sample(range(10**7, 10**8), 120))
    sisters = rows[-12:].assign(
        company=rows.company[-12:].str.replace(" Ltd", " Finance Ltd"),
        register_no=random.Random(2).sample(range(10**7, 10**8), 12),
    )
    assert_only_the_copies_join(
        pd.concat([rows, sisters]), rows[:25].assign(company=rows.company[:25].str.upper())
    )


def test_an_order_number_does_not_part_one_firms_rows():
    rows = pd.concat([firms(120), firms(120)[:40]])
    found = entities(rows.assign(order_no=random.Random(1).sample(range(10**7, 10**8), 160)))
    assert found[120:] == found[:40]


def test_branches_that_share_a_phone_number_stay_apart():
    rows = firms(130)
    rows.loc[100:, "company"] = ["Tidy Car Wash", "Noodle Yard", "Penny Books"] * 10
    rows.loc[100:, "phone"] = ["0800 411 2233", "0800 977 1020", "0800 365 7781"] * 10
    assert_only_the_copies_join(rows, rows[:20].assign(street=rows.street[:20].str.replace("Road", "Rd")))


def test_a_trading_name_is_found_under_the_other_rows_alias():
    rows = firms(150)
    latin = Faker("la")
    latin.seed_instance(0)
    rows["trading_as"] = [f"{word.title()} Corner" for word in latin.words(40, unique=True)] + [""] * 110
    found = entities(pd.concat([rows, rows[:25].assign(company=rows.trading_as[:25], trading_as="")]))
    assert found[150:] == found[:25]


def test_a_list_of_addresses_keeps_neighbours_apart():
    streets = firms(25).street.str.split(n=1).str[1].unique()
    rows = pd.DataFrame(
        {"address": [f"{number} {street}" for street in streets for number in (3, 5, 15, 17, 28)]}
    )
    rows = rows.assign(
        town="Alnwick", postcode=[f"NE66 {at // 5 % 9 + 1}A{chr(65 + at // 5)}" for at in range(len(rows))]
    )
    rows = rows.sample(frac=1, random_state=1)
    assert_only_the_copies_join(rows, rows[:15].assign(address=rows.address[:15].str.replace("Road", "Rd.")))


def test_a_long_list_of_bare_addresses_links_those_that_are_a_slip_apart():
    rows, truth = things.generate("addresses", 20_000)
    found = linkwright.link(rows.to_pandas(), id="id", truth=truth.to_pandas()).summary["accuracy"][
        "entities"
    ]
    assert found["f1"] > 0.98


def test_two_lists_of_coded_fields_are_linked_by_their_exact_copies():
    rng = random.Random(1)
    born = [f"19{rng.randint(30, 60)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" for _ in range(3000)]
    rows = pd.DataFrame(
        {"dob": born, "sex": rng.choices("12", k=3000), "region": rng.choices("ABCDEFGHJKLM", k=3000)}
    )
    found = entities(rows[:2000], rows[1000:])
    assert sum(x == y for x, y in zip(found[1000:2000], found[2000:], strict=False)) > 950
    assert len(set(found)) > 2950


def test_renamed_firms_are_found_where_two_lists_plainly_overlap():
    rows, fake = firms(400), Faker("en_US")
    fake.seed_instance(2)
    renamed = rows.assign(company=[*(f"{fake.last_name()} Partners" for _ in range(30)), *rows.company[30:]])
    job = linkwright.link(rows, renamed.drop(columns="phone"))
    found, links = job.entities.entity_id.tolist(), job.links.query("id_a == id_b")
    assert found[430:] == found[30:400]
    decisions = links.decision[links.id_a.astype(int) <= 30]
    assert decisions.isin(["link", "review"]).sum() == 30
    assert (decisions == "link").sum() > 20


def test_two_lists_that_share_nothing_link_nothing():
    rows = firms(450).drop(columns="phone")
    assert len(set(entities(rows[:225], rows[225:]))) == 450


def test_a_chains_shops_are_told_apart_by_their_distance():
    rng = random.Random(1)
    shops = [*firms(150).company, *["Bean There", "Quick Keys", "Sole Trader"] * 15]
    points = [(53.3 + rng.random() / 3, -2.4 + rng.random() / 3) for _ in shops]
    a = pd.DataFrame(
        {
            "name": shops,
            "latitude": [f"{y:.6f}" for y, _ in points],
            "longitude": [f"{x:.6f}" for _, x in points],
        }
    )
    b = a.assign(
        latitude=[f"{y + rng.gauss(0, 2e-4):.5f}" for y, _ in points],
        longitude=[f"{x + rng.gauss(0, 2e-4):.5f}" for _, x in points],
    )
    found = entities(a, b)
    assert found[: len(a)] == found[len(a) :]
    assert len(set(found)) == len(a)
