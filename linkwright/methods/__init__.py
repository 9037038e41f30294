"""Methods, each a preset of stages. Each module that declares a `Method` adds it to `METHODS`."""

from linkwright.declarations import Registry
from linkwright.methods.method import Method
from linkwright.spec import Spec

METHODS = Registry("method", __name__, Method)


def uses_job_metric(spec: Spec) -> bool:
    """Return whether a job compares cells by its metric. A saved model compares as it was trained to."""
    chosen = spec.model.method if spec.model else spec.method
    return METHODS[chosen.name].compares_by_metrics(chosen)
