"""Filling in the metric parameters that a job leaves open."""

from linkwright.metrics import METRICS
from linkwright.metrics.edit import BY_LENGTH, EDIT_THRESHOLD, USUAL_EDITS
from linkwright.spec import Choice, Spec


def with_metric_defaults(spec: Spec, *, by_length: bool) -> Spec:
    """Return the spec with every parameter of its own metric and of its columns' metrics spelt out."""
    columns = [
        column.replace(metric=with_defaults(column.metric, by_length=by_length)) if column.metric else column
        for column in spec.columns
    ]
    return spec.replace(metric=with_defaults(spec.metric, by_length=by_length), columns=columns)


def with_defaults(choice: Choice, *, by_length: bool) -> Choice:
    """Return the choice with every parameter spelt out, so that a stored job or model keeps its meaning.

    An edit threshold that was left open follows the values' length if `by_length`, and is otherwise fixed.
    """
    metric = METRICS[choice.name]
    settings = metric.settings(choice)
    if EDIT_THRESHOLD in metric.parameters and settings["threshold"] is None:
        settings["threshold"] = BY_LENGTH if by_length else USUAL_EDITS
    return Choice(name=choice.name, parameters=settings)
