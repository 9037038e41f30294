"""Compare a list of things with a job, on a sample of each labelled set's second file.

    python -m benchmarks.list_of_things FOLDER SET ...

The list holds the first file. The sample is matched record by record, then as a table, and then put. The job
links both whole files. A figure is the F1 of the sample's pairs. `benchmarks/accuracy.py` describes a set.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import linkwright

SAMPLE = 300


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def pairs_in(path: Path) -> set[tuple[str, str]]:
    return set(read(path)[["id_a", "id_b"]].itertuples(index=False, name=None))


def table_row(folder: Path, scratch: str) -> str:
    first, second = read(folder / "a.csv"), read(folder / "b.csv")
    sample = second.sample(min(SAMPLE, len(second) // 2), random_state=0)
    records = sample.set_index("id").to_dict("index")
    truth = {pair for pair in pairs_in(folder / "truth.csv") if pair[1] in records}
    judged = pairs_in(folder / "labelled.csv") | truth if (folder / "labelled.csv").exists() else None

    def f1(entities: pd.DataFrame, found: pd.DataFrame | None = None) -> str:
        """`found` has the sample's ids and entity ids. By default they are among the `entities`."""
        found = entities[entities["source"] == "b"] if found is None else found
        both = entities[entities["source"] == "a"].merge(found[found["id"].isin(records)], on="entity_id")
        links = set(zip(both["id_x"], both["id_y"], strict=True))
        links &= judged or links
        return f"{2 * len(links & truth) / (len(links) + len(truth)):.2f}".removeprefix("0")

    figures = [f1(linkwright.link(first, second, id="id").entities)]
    with linkwright.open_list(scratch) as kept:
        kept.load("a", first, id="id")
        listed = kept.table("entities").to_pandas()
        matches = ((own_id, best) for own_id, record in records.items() for best in kept.match(record, 1))
        links = [(own_id, best.entity_id) for own_id, best in matches if best.decision == "link"]
        figures.append(f1(listed, pd.DataFrame(links, columns=["id", "entity_id"])))
        figures.append(f1(listed, kept.match_table(sample, "id").to_pandas().query("decision == 'link'")))
        for own_id, record in records.items():
            kept.put("b", own_id, record)
        figures.append(f1(kept.table("entities").to_pandas()))
    return f"| {folder.name} | {' | '.join(figures)} |"


if __name__ == "__main__":
    print("| Set | Job | `match` | `match_table` | `put` |\n|---|---|---|---|---|")
    for name in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            print(table_row(Path(sys.argv[1], name), scratch), flush=True)
