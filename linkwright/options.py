"""Building a spec from the short forms that the command line and the Python API take."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from linkwright.declarations import Declaration, assigned, choice_from
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.saved import has_model, model_of, read_model, starting_model, with_model
from linkwright.metrics import METRICS
from linkwright.spec import BAND_RULES, Choice, Column, Frozen, MergeRule, Spec
from linkwright.tables.table import Table, name_key

_NO_BAND_RULE = {name: Spec.model_fields[name].default for name in BAND_RULES}
_COLUMN_SETTINGS = ("kind", "date_order", "date_order_b", "name_order", "name_order_b")


def read_spec(fields: Any, *, truth: bool = False) -> Spec:
    """From a spec or a summary. A level that truth chose is kept, unless `truth` is there to choose again."""
    if not (isinstance(fields, Mapping) and isinstance(fields.get("spec", {}), Mapping)):
        raise InputError("The spec must be a job's summary.json, or an object of settings.")
    if "spec" not in fields:
        return Spec.parse(fields)
    spec = Spec.parse(fields["spec"])
    if (
        truth
        or spec.truth_column
        or fields.get("probabilities")
        or fields.get("chosen_by") in ("model", None)
    ):
        return spec
    return spec.replace(level=fields.get("level"), **_NO_BAND_RULE)


def with_settings(spec: Spec, a: Table, settings: Mapping[str, Any]) -> Spec:
    """The spec with these of its fields changed. Any other name is a parameter of the method or the metric.

    Columns, methods, metrics, blockers and merge rules may be text. A metric implies the tolerance method.
    """
    fields = Spec.model_fields
    settings = {"id_a" if name == "id" else name: value for name, value in settings.items()}
    changes = {
        name: fields[name].default if v is None else v for name, v in settings.items() if name in fields
    }
    parameters = {name: value for name, value in settings.items() if name not in changes}
    for name in changes.keys() & {"id_a", "id_b", "truth_column"}:
        changes[name] = _as_name(changes[name])
    for name in changes.keys() & {"method", "metric"}:
        changes[name] = choice_from(changes[name])
    if changes.get("model"):
        changes["model"] = read_model(changes["model"])
        spec = with_model(spec, changes["model"])
    elif "method" in changes and changes["method"].name != spec.method.name:
        changes["model"] = None
    for name in changes.keys() & {"always_link", "never_link"}:
        changes[name] = ", ".join(map(str, _several(changes[name])))
    if "blocking" in changes:
        changes["blocking"] = [choice_from(each) for each in _several(changes["blocking"])]
    if "columns" in changes:
        changes["columns"] = [_column_from(_as_name(each), a) for each in _several(changes["columns"])]
    if "merge_rules" in changes:
        if not isinstance(changes["merge_rules"], Mapping):
            raise InputError("merge_rules: give each column's name with its rule.")
        rules = {_as_name(name): _rule_from(rule) for name, rule in changes["merge_rules"].items()}
        changes["merge_rules"] = spec.merge_rules | rules
    if any(changes.get(name) for name in BAND_RULES):
        changes = _NO_BAND_RULE | {"level": None, "review_from": None} | changes
    spec = spec.replace(**changes)

    method = METHODS[spec.method.name]
    for_metrics = {name: value for name, value in parameters.items() if not _takes(method, name)}
    for name in sorted(for_metrics.keys() - {each.name for metric in METRICS for each in metric.parameters}):
        if takers := [other.name for other in METHODS if _takes(other, name)]:
            raise InputError(f"{name} is for the method {' or '.join(takers)}, not for {method.name}.")
        raise InputError(f"There is no setting {name!r}.")
    wants_metrics = (
        for_metrics
        or changes.keys() & {"metric", "missing"}
        or any(c.metric for c in changes.get("columns", ()))
    )
    if wants_metrics and spec.model and "columns" not in changes:
        raise InputError("A saved model compares cells as it was trained to, and takes no metric settings.")
    if wants_metrics and not method.uses_metrics:
        if "method" in changes or spec.model:
            raise InputError(
                f"The method {method.name} chooses how cells are compared, and takes no metric settings."
            )
        spec = spec.replace(method="tolerance")
    own = {name: value for name, value in parameters.items() if name not in for_metrics}
    return spec.replace(
        method=_with_parameters(spec.method, own), metric=_with_parameters(spec.metric, for_metrics)
    )


def for_update(summary: Mapping[str, Any], new_columns: Iterable[str]) -> Spec:
    """A finished job's settings, for folding a file with these columns into its merged list."""
    spec, keys = read_spec(summary), set(map(name_key, new_columns))

    def in_file(names: Iterable[str]) -> bool:
        return bool(names) and keys.issuperset(map(name_key, names))

    columns = []
    for column in spec.columns:
        # The new file is laid out like the last one, or else like the master.
        in_new = next((names for names in (column.b, column.a) if in_file(names)), None)
        if in_new and summary["merge_rules"].keys() >= set(column.a):
            columns.append(column.replace(a=_in_merged(column, spec, summary), b=in_new).without_orders())
    id_b = next((name for name in (spec.id_b, spec.id_a) if name and in_file([name])), "")
    # The new rows have no labels, so a model that needs them is carried over as it stands.
    carried = METHODS[spec.method.name].supervised(spec) and has_model(summary)
    model = model_of(summary) if carried else spec.model
    # A column that the last file didn't have may be a missing one by another name, so all are paired afresh.
    known = [*summary["inputs"][-1]["columns"], *(name for column in columns for name in column.b)]
    only_fewer = model is None and keys <= set(map(name_key, known))
    return spec.replace(
        model=model,
        earlier_model=None if model else starting_model(summary),
        kind="update",
        id_a="entity_id",
        id_b=id_b,
        truth_column=None,
        columns=columns if only_fewer or len(columns) == len(spec.columns) else (),
        level=summary["level"] if summary["chosen_by"] == "truth" else spec.level,
        keep_from=None,
        holdings=summary.get("holdings"),
        merge_master=False,
    )


def _in_merged(column: Column, spec: Spec, summary: Mapping[str, Any]) -> tuple[str, ...]:
    """Where the merged list has a compared column. Of A's parts and B's whole, only the whole is complete."""
    added = summary["merge_rules"].keys() - set(summary["inputs"][0]["columns"])
    # A rule or a key that names the parts would no longer find them.
    is_named = name_key(column.label) in name_key(f"{spec.always_link} {spec.never_link} {spec.blocking}")
    is_whole = len(column.a) > 1 and len(column.b) == 1 and column.b[0] in added
    return column.b if is_whole and not is_named else column.a


def _column_from(value: Any, a: Table) -> Column:
    """From `A1+A2=B1+B2:METRIC:parameter=value:…`, of which only the first name is needed."""
    if not isinstance(value, str) or a.find(value):
        return Column.parse(value)
    names, *details = value.split(":")
    in_a, _, in_b = names.partition("=")
    fields: dict[str, Any] = {
        side: [name.strip() for name in ([text] if a.find(text) else text.split("+"))]
        for side, text in (("a", in_a), ("b", in_b))
        if text
    }
    metric = details.pop(0).strip() if details and "=" not in details[0] else None
    parameters = dict(assigned(each, value) for each in details)
    fields |= {name: parameters.pop(name) for name in _COLUMN_SETTINGS if name in parameters}
    if parameters and not metric:
        raise InputError(f"In {value!r}, name the metric before its parameters.")
    return Column.parse(fields | {"metric": metric and {"name": metric, "parameters": parameters}})


def _rule_from(value: Any) -> MergeRule:
    if isinstance(value, str):
        rule, _, by = value.partition(":")
        value = {"rule": rule, "by": by or None}
    return MergeRule.parse(value)


def _several(values: Any) -> Iterable[Any]:
    return (
        values
        if isinstance(values, Iterable) and not isinstance(values, str | Mapping | Frozen)
        else [values]
    )


def _as_name(value: Any) -> Any:
    """A DataFrame's columns may be named by numbers."""
    return str(value) if isinstance(value, Integral) else value


def _takes(declared: Declaration, name: str) -> bool:
    return any(parameter.name == name for parameter in declared.parameters)


def _with_parameters(choice: Choice, parameters: dict[str, Any]) -> Choice:
    return choice.replace(parameters=choice.parameters | parameters)
