"""The Python API. `linking` starts a job, `linkage` is the finished job, and `reading` takes in tables."""

from linkwright.api.linkage import Linkage
from linkwright.api.linking import link
from linkwright.evaluate.pooling import pool

__all__ = ["Linkage", "link", "pool"]
