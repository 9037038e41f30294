"""The finding of the site's mutation study, without a server."""

import linkwright
from linkwright.synth.mutation import mutated
from linkwright.synth.people import generate


def best_f1_by_band(metric):
    people = generate(200, duplicates=0, households=False, seed=1)
    columns = [{"a": name, "metric": metric} for name in people.table.columns if name != "id"]
    found = []
    for first in (2, 12, 22, 32):
        files = mutated(people, [f"20:{mutations}:1" for mutations in range(first, first + 10)], seed=1)
        frames = [each.to_pandas() for each in (files.a.table.cells, files.b.table.cells, files.truth())]
        job = linkwright.link(*frames[:2], truth=frames[2], id="id", method="tolerance", columns=columns)
        found.append(job.stats["f1"].max())
    return found


def test_qgrams_degrade_more_slowly_than_nysiis():
    qgrams = best_f1_by_band({"name": "qgram", "parameters": {"q": 1, "threshold": 0.75}})
    nysiis = best_f1_by_band("nysiis")
    for f1 in (qgrams, nysiis):
        assert f1 == sorted(f1, reverse=True)
    for band in (1, 2, 3):
        assert qgrams[band] / qgrams[0] > nysiis[band] / nysiis[0] + 0.2
