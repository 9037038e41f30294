"""Methods, each a preset of stages. Each module that declares a `Method` adds it to `METHODS`."""

from linkwright.declarations import Registry
from linkwright.methods.method import Method

METHODS = Registry("method", __name__, Method)
