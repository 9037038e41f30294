"""The Python API. `linking` starts a job, `linkage` is the finished job, and `reading` takes in tables."""

from linkwright.api.linkage import Linkage
from linkwright.api.linking import link

__all__ = ["Linkage", "link"]
