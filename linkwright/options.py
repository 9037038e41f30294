"""Building a spec from the short forms that the command line and the Python API take."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from linkwright.core.scope import SOURCE_NAMES
from linkwright.declarations import Declaration, assigned, choice_from
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.encoded import with_encoded_method
from linkwright.methods.saved import has_model, model_of, read_model, starting_model, with_model
from linkwright.metrics import METRICS
from linkwright.rules.grammar import each_rule, trusting
from linkwright.spec import BAND_RULES, Choice, Column, Frozen, MergeRule, Spec, preferred_sources
from linkwright.tables.table import Table, name_key
from linkwright.text.vocabulary_file import read_vocabulary

_NO_BAND_RULE = {name: Spec.model_fields[name].default for name in BAND_RULES}
_COLUMN_SETTINGS = ("kind", "date_order", "date_order_b", "name_order", "name_order_b")


def read_spec(fields: Any, *, truth: bool = False) -> Spec:
    """Read a spec or a summary. A level that truth chose is kept, unless there is `truth` to choose again."""
    if not (isinstance(fields, Mapping) and isinstance(fields.get("spec", {}), Mapping)):
        raise InputError("The spec must be a job's summary.json, or an object of settings.")
    if "spec" not in fields:
        return Spec.parse(fields)
    spec = Spec.parse(fields["spec"]).replace(left_out=())  # It may now be given other files.
    has_truth = truth or spec.truth_column
    if has_truth or fields.get("probabilities") or fields.get("chosen_by") in ("model", None):
        return spec
    return spec.replace(level=fields.get("level"), **_NO_BAND_RULE)


def with_settings(spec: Spec, first: Table, settings: Mapping[str, Any], sources: int = 2) -> Spec:
    """Return the spec with these of its fields changed, for a job with so many `sources`.

    Any other name is a parameter of the method or the metric. Columns, methods, metrics, blockers and merge
    rules may be text. A metric implies the tolerance method, unless a method is named.
    """
    spec = with_encoded_method(spec, [first])
    settings = _with_trust_spelt_out(spec, _with_ids_gathered(spec, settings))
    changes = {
        name: _field_from(name, value, spec, first, sources)
        for name, value in settings.items()
        if name in Spec.model_fields
    }
    parameters = {name: value for name, value in settings.items() if name not in changes}
    if changes.keys() & {"columns", "method", "model"}:
        changes["left_out"] = ()
    if changes.get("model"):
        spec = with_model(spec, changes["model"])
    elif "method" in changes and changes["method"].name != spec.method.name:
        changes["model"] = None
    if any(changes.get(name) for name in BAND_RULES):
        changes = _NO_BAND_RULE | {"level": None, "review_from": None} | changes
    # What is now said of a file replaces the opposite that was said of it before.
    for name, opposite in (("unique", "has_duplicates"), ("has_duplicates", "unique")):
        if name in changes and opposite not in changes:
            changes[opposite] = [each for each in getattr(spec, opposite) if each not in changes[name]]
    return _with_own_parameters(spec.replace(**changes), changes, parameters)


def _with_ids_gathered(spec: Spec, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings with `id` as the spec's `id_a`, and with `id_c` and so on as its `more_ids`."""
    gathered = {"id_a" if name == "id" else name: value for name, value in settings.items()}
    later = [f"id_{name}" for name in SOURCE_NAMES[2:]]
    if not gathered.keys().isdisjoint(later):
        ids = [_as_name(gathered.pop(name, spec.id_of(source))) for source, name in enumerate(later, start=2)]
        while ids and ids[-1] is None:
            ids.pop()
        gathered["more_ids"] = ids
    return gathered


def _with_trust_spelt_out(spec: Spec, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with each identifier in `trust` as an always-link rule and a never-link rule."""
    for column in _several(settings.pop("trust", None) or ()):
        for name, rule in zip(("always_link", "never_link"), trusting(str(column)), strict=True):
            rules = each_rule(", ".join(map(str, _several(settings.get(name, getattr(spec, name)) or ()))))
            settings[name] = list(dict.fromkeys([*rules, rule]))
    return settings


def _field_from(name: str, value: Any, spec: Spec, first: Table, sources: int) -> Any:
    """Return one of the spec's fields from its short form. None stands for the default."""
    if value is None:
        value = Spec.model_fields[name].default
    match name:
        case "id_a" | "id_b" | "truth_column":
            return _as_name(value)
        case "method" | "metric":
            return choice_from(value)
        case "model" if value:
            return read_model(value)
        case "always_link" | "never_link":
            return ", ".join(map(str, _several(value)))
        case "vocabulary":
            return read_vocabulary(value)
        case "unique" | "has_duplicates":
            return sorted(_source_names(name, value))
        case "outputs":
            return list(_several(value))
        case "ranked_sources":
            return _source_names(name, value)
        case "blocking":
            return [choice_from(each) for each in _several(value)]
        case "columns":
            return [_column_from(_as_name(each), first, sources) for each in _several(value)]
        case "merge_rules":
            if not isinstance(value, Mapping):
                raise InputError("merge_rules: give each column's name with its rule.")
            rules = {_as_name(column): MergeRule.parse(rule) for column, rule in value.items()}
            return spec.merge_rules | rules
    return value


def _source_names(setting: str, value: Any) -> list[str]:
    names = ",".join(map(str, _several(value))).lower().replace(",", " ").split()
    if not set(names) <= set(SOURCE_NAMES):
        raise InputError(f"{setting}: name each file by the letter of its place, such as a,c.")
    return list(dict.fromkeys(names))


def _with_own_parameters(spec: Spec, changes: Mapping[str, Any], parameters: Mapping[str, Any]) -> Spec:
    """Give each parameter to the method or to the metric, and refuse those that neither takes."""
    method = METHODS[spec.method.name]
    for_method = {name: value for name, value in parameters.items() if _takes(method, name)}
    for_metric = {name: value for name, value in parameters.items() if name not in for_method}
    for name in sorted(for_metric):
        if any(_takes(metric, name) for metric in METRICS):
            continue
        if takers := [other.name for other in METHODS if _takes(other, name)]:
            raise InputError(f"{name} is for the method {' or '.join(takers)}, not for {method.name}.")
        raise InputError(f"There is no setting {name!r}.")
    sets_job_metric = bool(for_metric or changes.keys() & {"metric", "missing"})
    sets_column_metric = any(column.metric for column in changes.get("columns", ()))
    if sets_job_metric and spec.model and "columns" not in changes:
        raise InputError("A saved model compares cells as it was trained to, and takes no metric settings.")
    if (sets_job_metric or sets_column_metric) and not method.uses_metrics:
        if "method" not in changes and not spec.model:
            spec = spec.replace(method="tolerance")
        elif sets_job_metric or spec.model:
            raise InputError(
                f"The method {method.name} chooses how cells are compared, and takes no metric settings "
                "for the whole job. Give a column its own metric, as in name:jaro."
            )
    return spec.replace(
        method=_with_parameters(spec.method, for_method), metric=_with_parameters(spec.metric, for_metric)
    )


def for_update(summary: Mapping[str, Any], new_columns: Iterable[str]) -> Spec:
    """Return a finished job's settings, for folding a file with these columns into its merged list."""
    spec, keys = read_spec(summary), set(map(name_key, new_columns))

    def in_file(names: Iterable[str]) -> bool:
        return bool(names) and keys.issuperset(map(name_key, names))

    is_of_many = len(summary["inputs"]) > 2  # Its merged list has the layout of none of its files.
    columns = []
    kept_columns = () if is_of_many else spec.columns
    for column in kept_columns:
        # The new file is laid out like the last one, or else like the master.
        in_new = next((names for names in (column.names_in(1), column.names_in(0)) if in_file(names)), None)
        if in_new and summary["merge_rules"].keys() >= set(column.names_in(0)):
            columns.append(column.replace(a=_in_merged(column, spec, summary), b=in_new).without_orders())
    ids = spec.id_a, spec.id_b, *spec.more_ids
    id_b = next((name for name in reversed(ids) if name and in_file([name])), "")
    # The new rows have no labels, so a model that needs them is carried over as it stands.
    carried = METHODS[spec.method.name].supervised(spec) and has_model(summary)
    model = model_of(summary) if carried else spec.model
    # A column that the last file didn't have may be a missing one by another name, so all are paired afresh.
    known = [*summary["inputs"][-1]["columns"], *(name for column in columns for name in column.names_in(1))]
    only_fewer = model is None and keys <= set(map(name_key, known))
    # A preference for one of many files means nothing once they are merged.
    rules = {
        name: rule
        for name, rule in spec.merge_rules.items()
        if not is_of_many or not preferred_sources(rule.rule)
    }
    return spec.replace(
        model=model,
        earlier_model=None if model else starting_model(summary),
        kind="update",
        method="auto" if spec.method.name == "bayesian" else spec.method,  # That one links only one to one.
        id_a="entity_id",
        id_b=id_b,
        more_ids=(),
        merge_rules=rules,
        ranked_sources=spec.ranked_sources if spec.kind == "update" else (),
        unique=spec.unique if spec.kind == "update" else (),
        has_duplicates=spec.has_duplicates if spec.kind == "update" else (),
        truth_column=None,
        columns=columns if only_fewer or len(columns) == len(spec.columns) else (),
        level=summary["level"] if summary["chosen_by"] == "truth" else spec.level,
        keep_from=None,
        holdings=summary.get("holdings"),
        merge_master=False,
    )


def _in_merged(column: Column, spec: Spec, summary: Mapping[str, Any]) -> tuple[str, ...]:
    """Return where the merged list has a compared column. Of parts and a whole, the whole is complete."""
    added = summary["merge_rules"].keys() - set(summary["inputs"][0]["columns"])
    # A rule or a key that names the parts would no longer find them.
    is_named = name_key(column.label) in name_key(f"{spec.always_link} {spec.never_link} {spec.blocking}")
    first, second = column.names_in(0), column.names_in(1)
    is_whole = len(first) > 1 and len(second) == 1 and second[0] in added
    return second if is_whole and not is_named else first


def _column_from(value: Any, first: Table, sources: int) -> Column:
    """Read `A1+A2=B1+B2=C1:METRIC:parameter=value:…`, of which only the first name is needed."""
    if not isinstance(value, str) or first.find(value):
        return Column.parse(value)
    names, *details = value.split(":")
    layouts = [_names_from(text, first) for text in names.split("=", max(sources - 1, 1))]
    if sources > 2 and 1 < len(layouts) < sources:
        raise InputError(
            f"In {value!r}, give a name for each of the {sources} files, with = between them. "
            "Leave it empty where a file lacks the column."
        )
    fields: dict[str, Any] = dict(zip("ab", layouts, strict=False))
    fields["more"] = [{"names": names} for names in layouts[2:]]
    metric = details.pop(0).strip() if details and "=" not in details[0] else None
    parameters = dict(assigned(each, value) for each in details)
    fields |= {name: parameters.pop(name) for name in _COLUMN_SETTINGS if name in parameters}
    if parameters and not metric:
        raise InputError(f"In {value!r}, name the metric before its parameters.")
    return Column.parse(fields | {"metric": metric and {"name": metric, "parameters": parameters}})


def _names_from(text: str, first: Table) -> list[str]:
    if not text.strip():
        return []
    return [name.strip() for name in ([text] if first.find(text) else text.split("+"))]


def _several(values: Any) -> Iterable[Any]:
    """Return a setting that takes a list as one, even if it was given a single item."""
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping | Frozen):
        return values
    return [values]


def _as_name(value: Any) -> Any:
    """Return a column's name as text, since a DataFrame's columns may be named by numbers."""
    return str(value) if isinstance(value, Integral) else value


def _takes(declared: Declaration, name: str) -> bool:
    return any(parameter.name == name for parameter in declared.parameters)


def _with_parameters(choice: Choice, parameters: dict[str, Any]) -> Choice:
    return choice.replace(parameters=choice.parameters | parameters)
