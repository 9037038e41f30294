"""The tolerance method as a competent user would write it: a library's all-pairs call, added up by numpy.

    python -m benchmarks.tolerance_baseline A.csv B.csv METRIC LINKS.csv

Writes the pairs at level 3/4 or more, and prints the number of pairs at each level as JSON. Each peer has
the default settings of Linkwright's metric of that name.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from rapidfuzz import distance, process

STRIP = 1000  # Rows of A at a time, to bound memory.
HAIR = 1e-7  # Cutoffs are this much lower, so that a similarity of exactly the threshold agrees.

# A peer is given a column of each file. It returns a function for which cells of B agree with some of A.
Agreeing = Callable[[slice], np.ndarray]


def edits(scorer: Callable, most: int, a: pd.Series, b: pd.Series) -> Agreeing:
    left, right = a.tolist(), b.tolist()
    call = partial(process.cdist, scorer=scorer, score_cutoff=most, dtype=np.uint8, workers=-1)
    return lambda rows: call(left[rows], right) <= most


def key_difference(a: pd.Series, b: pd.Series) -> Agreeing:
    near, one, other = edits(distance.Hamming.distance, 1, a, b), a.str.len().values, b.str.len().values
    return lambda rows: near(rows) & (one[rows, None] == other)


def similar(scorer: Callable, least: float, a: pd.Series, b: pd.Series) -> Agreeing:
    """Scores below the cutoff come back as 0."""
    left, right = a.tolist(), b.tolist()
    call = partial(process.cdist, scorer=scorer, score_cutoff=least - HAIR, dtype=np.uint8, workers=-1)
    return lambda rows: call(left[rows], right) > 0


def smith_waterman(a: pd.Series, b: pd.Series) -> Agreeing:
    left, right, one, other = a.tolist(), b.tolist(), a.str.len().values, b.str.len().values
    call = partial(process.cdist, scorer=distance.SmithWaterman.similarity, workers=-1)
    return lambda rows: (
        call(left[rows], right, scorer_kwargs={"weights": (2, -1, -1)})
        >= 2 * (0.7 - HAIR) * np.maximum(one[rows, None], other)
    )


def sparse_product(tokens: str, a: pd.Series, b: pd.Series, *, jaccard: bool = False) -> Agreeing:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    from linkwright.metrics.tokens import words

    def grams(text: str) -> list[str]:
        return [text[i : i + 2] for i in range(max(len(text) - 1, 1))]

    counter = CountVectorizer(analyzer=words if tokens == "words" else grams, binary=jaccard, dtype=float)
    bags = counter.fit_transform([*a, *b])
    sizes = bags.getnnz(axis=1)
    if not jaccard:
        bags.data = np.log1p(bags.data) * np.log(bags.shape[0] / bags.getnnz(axis=0))[bags.indices]
        bags = normalize(bags)
    left, right = bags[: len(a)], bags[len(a) :].T.tocsr()

    def agreeing(rows: slice) -> np.ndarray:
        shared = (left[rows] @ right).tocoo()
        if jaccard:
            shared.data /= sizes[rows][shared.row] + sizes[len(a) :][shared.col] - shared.data
        found, kept = np.zeros(shared.shape, bool), shared.data >= (0.75 if jaccard else 0.7) - HAIR
        found[shared.row[kept], shared.col[kept]] = True
        return found

    return agreeing


def numbers(a: pd.Series, b: pd.Series) -> Agreeing:
    left, right = (pd.to_numeric(cells).to_numpy(float) for cells in (a, b))
    return lambda rows: abs(np.subtract.outer(left[rows], right)) <= 1 + HAIR


def dates(a: pd.Series, b: pd.Series) -> Agreeing:
    def days(cells: pd.Series, form: str) -> np.ndarray:
        return (pd.to_datetime(cells, format=form, errors="coerce") - pd.Timestamp(0)).dt.days.to_numpy("f4")

    left, right, swapped = days(a, "%Y-%m-%d"), days(b, "%Y-%m-%d"), days(b, "%Y-%d-%m")
    return lambda rows: (abs(np.subtract.outer(left[rows], right)) <= 1) | np.equal.outer(left[rows], swapped)


def places(a: pd.Series, b: pd.Series) -> Agreeing:
    from sklearn.metrics.pairwise import haversine_distances

    left, right = (np.radians(cells.str.split(",", expand=True).to_numpy(float)) for cells in (a, b))
    return lambda rows: haversine_distances(left[rows], right) <= 1 / 6371.0088


PEERS: dict[str, Callable[[pd.Series, pd.Series], Agreeing]] = {
    "edit": partial(edits, distance.Levenshtein.distance, 2),
    "damerau": partial(edits, distance.DamerauLevenshtein.distance, 2),
    "hamming": partial(edits, distance.Hamming.distance, 2),
    "key-difference": key_difference,
    "jaro": partial(similar, distance.Jaro.similarity, 0.85),
    "jaro-winkler": partial(similar, distance.JaroWinkler.similarity, 0.9),
    "smith-waterman": smith_waterman,
    "qgram": partial(sparse_product, "grams", jaccard=True),
    "qgram-tfidf": partial(sparse_product, "grams"),
    "whirl": partial(sparse_product, "words"),
    "number": numbers,
    "date": dates,
    "distance": places,
}


class Baseline:
    def __init__(self, a: pd.DataFrame, b: pd.DataFrame, metric: str) -> None:
        self.a, self.b = _normalised(a), _normalised(b)
        self.peers = {name: PEERS[metric](self.a[name], self.b[name]) for name in a.columns}

    def compare(self, rows: int) -> tuple[list[tuple[float, int]], pd.DataFrame]:
        """Return the count at each level and the links, for the first `rows` of A with all of B."""
        columns, b = len(self.peers), self.b
        counts, links = np.zeros((columns + 1) ** 2, np.int64), []
        comparable, agreeing = np.divmod(np.arange(len(counts)), columns + 1)
        levels = agreeing / np.maximum(comparable, -(-columns // 2))
        for start in range(0, rows, STRIP):
            strip = self.a.iloc[(some := slice(start, min(start + STRIP, rows)))]
            keys = np.zeros((len(strip), len(b)), np.uint8)  # comparable * (columns + 1) + agreeing
            for name, peer in self.peers.items():
                both = (strip[name] != "").to_numpy()[:, None] & (b[name] != "").to_numpy()
                keys += both * np.uint8(columns + 1)
                keys += both & peer(some)
            counts += np.bincount(keys.ravel(), minlength=len(counts))
            left, right = np.nonzero((levels >= 0.75)[keys])
            links.append(pd.DataFrame({"id_a": strip.index[left], "id_b": b.index[right]}))
        at_level: Counter[float] = Counter()
        for level, count in zip(levels.tolist(), counts.tolist(), strict=True):
            at_level[level] += count
        return sorted((+at_level).items()), pd.concat(links)


def _normalised(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.apply(
        lambda column: (
            column.str.casefold()
            .str.normalize("NFD")
            .str.replace("[\u0300-\u036f]", "", regex=True)
            .str.strip()
        )
    )


def main(path_a: str, path_b: str, metric: str, out: str) -> None:
    a, b = (pd.read_csv(path, dtype=str, na_filter=False, index_col="id") for path in (path_a, path_b))
    counts, links = Baseline(a, b, metric).compare(len(a))
    links.to_csv(out, index=False)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
