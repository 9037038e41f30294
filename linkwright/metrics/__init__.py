"""Ways to compare two cells. Each module that declares a `Metric` adds it to `METRICS`."""

from linkwright.declarations import Registry
from linkwright.metrics.metric import Metric

METRICS = Registry("metric", __name__, Metric)
