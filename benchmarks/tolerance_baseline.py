"""The tolerance method as a competent user would write it: rapidfuzz `cdist` on all cores, added up by numpy.

    tolerance_baseline.py A.csv B.csv edit|jaro LINKS.csv

Writes the pairs at level 3/4 or more, and prints the number of pairs at each level as JSON.
"""

import json
import sys
from collections import Counter

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Jaro, Levenshtein

STRIP = 1000  # Rows of A at a time, to bound memory.


def agree(left: list[str], right: list[str], metric: str) -> np.ndarray:
    if metric == "edit":
        return (
            process.cdist(
                left, right, scorer=Levenshtein.distance, score_cutoff=2, dtype=np.uint8, workers=-1
            )
            <= 2
        )
    # Scores below the cutoff come back as 0. It is a hair low, so that exactly 0.85 agrees.
    return (
        process.cdist(
            left, right, scorer=Jaro.similarity, score_cutoff=0.85 - 1e-7, dtype=np.uint8, workers=-1
        )
        > 0
    )


def read(path: str) -> pd.DataFrame:
    cells = pd.read_csv(path, dtype=str, na_filter=False, index_col="id")
    return cells.apply(
        lambda column: (
            column.str.casefold()
            .str.normalize("NFD")
            .str.replace("[\u0300-\u036f]", "", regex=True)
            .str.strip()
        )
    )


def main(path_a: str, path_b: str, metric: str, out: str) -> None:
    a, b = read(path_a), read(path_b)
    columns = len(a.columns)
    counts, links = np.zeros((columns + 1) ** 2, np.int64), []
    comparable, agreeing = np.divmod(np.arange(len(counts)), columns + 1)
    levels = agreeing / np.maximum(comparable, -(-columns // 2))
    for start in range(0, len(a), STRIP):
        strip = a.iloc[start : start + STRIP]
        keys = np.zeros((len(strip), len(b)), np.uint8)  # comparable * (columns + 1) + agreeing
        for name in a.columns:
            both = (strip[name] != "").to_numpy()[:, None] & (b[name] != "").to_numpy()
            keys += both * np.uint8(columns + 1)
            keys += both & agree(strip[name].tolist(), b[name].tolist(), metric)
        counts += np.bincount(keys.ravel(), minlength=len(counts))
        left, right = np.nonzero((levels >= 0.75)[keys])
        links.append(pd.DataFrame({"id_a": strip.index[left], "id_b": b.index[right]}))
    pd.concat(links).to_csv(out, index=False)
    at_level: Counter[float] = Counter()
    for level, count in zip(levels.tolist(), counts.tolist(), strict=True):
        at_level[level] += count
    print(json.dumps(sorted((+at_level).items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
