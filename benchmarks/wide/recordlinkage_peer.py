"""Two of the jobs in the recordlinkage library. It prints their wall and CPU seconds, without its imports.

recordlinkage_peer.py fellegi-sunter|kmeans
"""

import sys
import tempfile
import time

import pandas as pd
import recordlinkage

wall, cpu = time.perf_counter(), time.process_time()
a, b = (pd.read_csv(f"{side}.csv", dtype=str, index_col="id") for side in "ab")
by_em = sys.argv[1] == "fellegi-sunter"
index, compare = recordlinkage.Index(), recordlinkage.Compare()
index = index.block("date_of_birth") if by_em else index.sortedneighbourhood("phone", window=5)
for column in a.columns:
    compare.string(column, column, method="jarowinkler", threshold=0.9 if by_em else None)
classifier = recordlinkage.ECMClassifier() if by_em else recordlinkage.KMeansClassifier()
links = classifier.fit_predict(compare.compute(index.index(a, b), a, b))
with tempfile.TemporaryFile("w") as file:
    links.to_frame().to_csv(file)
print(time.perf_counter() - wall, time.process_time() - cpu)
