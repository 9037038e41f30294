"""Splink 5, set up by hand for the generated people: splink_people.py A.csv [B.csv] OUT.csv

Each blocking rule holds a personal column. Rules on the address alone would join whole households.
"""

import sys

import duckdb
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

*files, out = sys.argv[1:]
connection = duckdb.connect()
database = DuckDBAPI(connection)
for number, file in enumerate(files):
    connection.execute(
        f"""CREATE TABLE people{number} AS
        SELECT id, lower(given_name) given_name, lower(surname) surname, lower(sex) sex, date_of_birth,
            lower(address) address, lower(city) city, postcode, regexp_replace(phone, '\\D', '', 'g') phone
        FROM read_csv(?, all_varchar = true)""",
        [file],
    )
settings = SettingsCreator(
    link_type="dedupe_only" if len(files) == 1 else "link_only",
    unique_id_column_name="id",
    blocking_rules_to_generate_predictions=[
        block_on("surname", "date_of_birth"),
        block_on("given_name", "date_of_birth"),
        block_on("date_of_birth", "postcode"),
        block_on("given_name", "surname", "postcode"),
        block_on("given_name", "address"),
        block_on("given_name", "phone"),
    ],
    comparisons=[
        cl.NameComparison("given_name"),
        cl.NameComparison("surname"),
        cl.ExactMatch("sex"),
        cl.DamerauLevenshteinAtThresholds("date_of_birth", [1, 2]),
        cl.LevenshteinAtThresholds("address", [2, 5]),
        cl.ExactMatch("city").configure(term_frequency_adjustments=True),
        cl.LevenshteinAtThresholds("postcode", [1]),
        cl.LevenshteinAtThresholds("phone", [1]),
    ],
    retain_matching_columns=False,
)
linker = Linker([database.register(f"people{n}") for n in range(len(files))], settings, log_level="ERROR")
linker.training.estimate_probability_two_random_records_match(
    [block_on("given_name", "surname", "date_of_birth")], recall=0.6
)
linker.training.estimate_u_using_random_sampling(max_pairs=2e6)
linker.training.estimate_parameters_using_expectation_maximisation(block_on("surname", "date_of_birth"))
linker.training.estimate_parameters_using_expectation_maximisation(block_on("given_name", "phone"))
pairs = linker.inference.predict(threshold_match_probability=0.5)
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.95)
clusters.as_duckdbpyrelation().project("id, cluster_id AS entity_id").write_csv(out)
