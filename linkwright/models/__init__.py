"""Decision models. Each module that declares a `Method` adds it to `METHODS`."""

from linkwright.declarations import Registry
from linkwright.models.method import Method

METHODS = Registry("method", __name__, Method)
