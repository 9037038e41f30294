"""Record Splink's own answers for `test_splink.py`. Run it with a Python that has Splink 5 and pandas.

    linkwright generate 500 --seed 4 --out people
    python tests/engine/methods/splink/record.py people/a.csv

It writes the rows, the trained model and Splink's match weights beside itself.
"""

import random
import sys
from pathlib import Path

import duckdb
import pandas as pd
import splink.comparison_level_library as cll
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

HERE, chance = Path(__file__).parent, random.Random(0)
rows = pd.read_csv(sys.argv[1], dtype=str).drop(columns="sex")
# More kinds of column, which follow the rows' own values so that duplicates agree in them.
rows["given_name"] = rows.given_name.str.replace("ee", "ée")
rows["email"] = (rows.given_name + "." + rows.surname).str.lower() + [
    chance.choice(["@a.example", "@b.example"]) for _ in rows.id
]
codes = pd.to_numeric(rows.postcode, errors="coerce")
rows["latitude"], rows["longitude"] = 40 + codes % 97 / 100, -80 + codes % 89 / 100
rows["income"] = pd.to_numeric(rows.phone.str[-3:], errors="coerce") + [
    chance.choice([1, 1, 3, 20]) for _ in rows.id
]
rows.to_csv(HERE / "rows.csv", index=False, float_format="%.6g")

connection = duckdb.connect()
database = DuckDBAPI(connection)
connection.execute(
    """CREATE TABLE people AS SELECT * REPLACE (latitude::DOUBLE AS latitude, longitude::DOUBLE AS longitude,
    income::DOUBLE AS income) FROM read_csv(?, all_varchar = true)""",
    [str(HERE / "rows.csv")],
)
income = [
    cll.NullLevel("income"),
    cll.AbsoluteDifferenceLevel("income", 1),
    cll.PercentageDifferenceLevel("income", 0.1),
]
city = [
    cll.NullLevel("city"),
    cll.ExactMatchLevel("city").configure(tf_adjustment_column="city", tf_minimum_u_value=0.01),
    cll.JaroLevel("city", 0.85).configure(tf_adjustment_column="city", tf_adjustment_weight=0.5),
]
postcode = [
    cll.NullLevel("postcode"),
    cll.ExactMatchLevel("postcode"),
    cll.CustomLevel("substr(postcode_l, 1, 3) = left(postcode_r, 3)"),
]
settings = SettingsCreator(
    link_type="dedupe_only",
    unique_id_column_name="id",
    probability_two_random_records_match=0.001,
    blocking_rules_to_generate_predictions=[
        block_on("substr(surname, 1, 3)"),
        block_on("date_of_birth", "postcode"),
        block_on("phone"),
    ],
    comparisons=[
        cl.ForenameSurnameComparison("given_name", "surname"),
        cl.DateOfBirthComparison("date_of_birth", input_is_string=True),
        cl.EmailComparison("email"),
        cl.JaccardAtThresholds("address", [0.9, 0.6]),
        cl.DamerauLevenshteinAtThresholds("phone", [1, 6]),
        cl.DistanceInKMAtThresholds("latitude", "longitude", [1, 30]),
        *(
            cl.CustomComparison([*levels, cll.ElseLevel()], name)
            for name, levels in {"income": income, "city": city, "postcode": postcode}.items()
        ),
    ],
)
linker = Linker(database.register("people"), settings, log_level="ERROR")
linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
for column in ("date_of_birth", "phone", "surname"):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
linker.misc.save_model_to_json(str(HERE / "model.json"), overwrite=True)
pairs = linker.inference.predict().as_duckdbpyrelation()
pairs.project("id_l, id_r, round(match_weight, 6) AS match_weight").order("id_l, id_r").write_csv(
    str(HERE / "weights.csv")
)
