"""Time Splink's way of matching one new record: splink_match.py A.csv NEW.csv

The model is that of splink_people.py. Prints the seconds of each match as JSON.
"""

import json
import runpy
import sys
import tempfile
import time
from pathlib import Path

listed, new = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    sys.argv[1:] = [listed, f"{folder}/entities.csv"]
    trained = runpy.run_path(str(Path(__file__).with_name("splink_people.py")))
connection, database, linker = trained["connection"], trained["database"], trained["linker"]
linker.table_management.compute_tf_table("given_name")
linker.table_management.compute_tf_table("surname")
linker.table_management.compute_tf_table("city")
people, seconds = database.register("people0"), []
connection.execute(
    """CREATE TABLE new AS
    SELECT id, lower(given_name) given_name, lower(surname) surname, lower(sex) sex, date_of_birth,
        lower(address) address, lower(city) city, postcode, regexp_replace(phone, '\\D', '', 'g') phone
    FROM read_csv(?, all_varchar = true)""",
    [new],
)
for number in range(connection.execute("SELECT count(*) FROM new").fetchone()[0]):
    connection.execute(f"CREATE TABLE new{number} AS SELECT * FROM new LIMIT 1 OFFSET {number}")
    started = time.perf_counter()
    found = linker.inference.predict_between(
        people, database.register(f"new{number}"), threshold_match_probability=0.1
    )
    found.as_duckdbpyrelation().fetchall()
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))
