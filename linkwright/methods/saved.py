"""Saving what a job learned as JSON, and using it on other files."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.splink_settings import from_settings, is_splink
from linkwright.sources.inputs import Inputs
from linkwright.spec import RULES_AND_KEYS, Column, SavedModel, SourceColumn, Spec


def has_model(summary: Mapping[str, Any]) -> bool:
    return METHODS[summary["spec"]["method"]["name"]].reusable and bool(summary["model"])


def model_of(summary: Mapping[str, Any]) -> SavedModel:
    """Return what the job with this summary learned."""
    spec = Spec.parse(summary["spec"])
    if not has_model(summary):
        raise InputError(f"This {spec.method.name} job learned no model.")
    columns = [column.without_orders() for column in spec.columns]
    settings = {"method": spec.method, "metric": spec.metric, "missing": spec.missing, "columns": columns}
    settings |= {name: getattr(spec, name) for name in RULES_AND_KEYS}
    return SavedModel.parse(settings | {"learned": summary["model"]})


def starting_model(summary: Mapping[str, Any]) -> SavedModel | None:
    """Return what the job with this summary learned, if an update can start from it."""
    is_automatic = summary["spec"]["method"]["name"] == "auto"
    return model_of(summary) if is_automatic and has_model(summary) else None


def model_beside(master: Path) -> SavedModel | None:
    """Return the starting model of the job that wrote this merged list, if its summary is beside it."""
    summary = master.with_name("summary.json")
    if master.stem not in ("merged", "result") or not summary.is_file():
        return None
    try:
        saved = read_model(summary)
    except InputError:  # That job learned no model, or the file is some other program's.
        return None
    return saved if saved.method.name == "auto" else None


def model_json(summary: Mapping[str, Any]) -> str:
    """Return the text of `model.json`."""
    return model_of(summary).model_dump_json(indent=1)


def read_json(source: str | PathLike[str] | bytes, name: str | None = None) -> Any:
    try:
        return json.loads(source if isinstance(source, bytes) else Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"{source!s} can't be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name or source!s} is not valid JSON: {error}.") from None


def read_model(source: str | PathLike[str] | bytes | Mapping[str, Any] | SavedModel) -> SavedModel:
    """Read a saved model, a job's summary or a Splink model, from its path, its bytes or its fields."""
    if isinstance(source, SavedModel):
        return source
    fields: Any = source
    if isinstance(source, str | PathLike | bytes):
        fields = read_json(source, "The model" if isinstance(source, bytes) else None)
    if isinstance(fields, Mapping) and fields.keys() >= {"spec", "model"}:
        return model_of({"spec": Spec.parse(fields["spec"]).model_dump(), "model": fields["model"]})
    if is_splink(fields):
        return from_settings(fields)
    if not (isinstance(fields, Mapping) and "learned" in fields):
        raise InputError("This is not a saved model. Give a job's model.json or summary.json.")
    return SavedModel.parse(fields)


def with_model(spec: Spec, model: SavedModel) -> Spec:
    """Return the spec set to score with this model, on the columns that the model names.

    The model's rules, blocking keys and grouping come with it, unless the spec has its own.
    """
    unset = [name for name in RULES_AND_KEYS if getattr(spec, name) == Spec.model_fields[name].default]
    spec = spec.replace(**{name: getattr(model, name) for name in unset})
    return spec.replace(
        model=model, method=model.method, metric=model.metric, missing=model.missing, columns=()
    )


def as_model_asks(inputs: Inputs, spec: Spec) -> Spec:
    """Return the spec comparing cells just as its saved model did, in these files' columns."""
    model = spec.model
    assert model is not None
    if not METHODS[model.method.name].reusable:
        raise InputError(f"The method {model.method.name} can't use a saved model.")
    places = spec.columns or [_found(column, inputs) for column in model.columns]
    if len(places) != len(model.columns):
        raise InputError(
            f"The saved model compares {len(model.columns)} columns, and {len(places)} are chosen. "
            f"Choose one for each of these, in order: {', '.join(column.label for column in model.columns)}."
        )
    columns = [
        place.replace(metric=column.metric, kind=column.kind)
        for place, column in zip(places, model.columns, strict=True)
    ]
    return spec.replace(metric=model.metric, missing=model.missing, columns=columns)


def _found(column: Column, inputs: Inputs) -> Column:
    """Return a saved model's column as these files hold it. Each may be laid out like any earlier file."""

    def lacking(cause: str) -> InputError:
        advice = "Choose the columns yourself, in the model's order."
        return InputError(f"The saved model compares {column.label}, {cause}. {advice}")

    layouts = [column.names_in(source) for source in range(2 + len(column.more))]
    places = []
    for source, table in enumerate(inputs.tables):
        tried = (column.names_in(source), *layouts)
        fitting = [names for names in tried if names and all(map(table.find, names))]
        if not (fitting or column.more):
            raise lacking(f"and {table.name} has no such column")
        places.append(SourceColumn(names=fitting[0] if fitting else ()))
    holders = sum(bool(place.names) for place in places)
    if not holders or holders < len(places) < 3:  # Of three files or more, some may lack it.
        raise lacking("which these files lack")
    return Column.of(places)
