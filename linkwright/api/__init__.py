"""The Python API. `linking` starts a job, and `linkage` is the finished one.

`reading` takes tables in and `frames` gives them back. `display` is what a notebook shows.
"""

# ruff: noqa: F401
from linkwright.api.linkage import Linkage
from linkwright.api.linking import from_splink, link, load
from linkwright.api.registration import register, register_column_type, register_method, register_metric
from linkwright.api.tools import encode_table, geocode, profile
from linkwright.evaluate.pooling import pool
