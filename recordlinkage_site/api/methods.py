"""What a spec can choose from, as the declarations describe themselves."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from linkwright import declarations
from linkwright.candidates import BLOCKERS
from linkwright.compare.trial import try_values
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Choice
from recordlinkage_site.api.bodies import Body, Json, Text

router = Router(tags=["Methods"])


class Parameter(Schema):
    name: str
    type: str
    default: Any
    help: str
    minimum: float | None
    maximum: float | None
    choices: list[str]

    @staticmethod
    def resolve_type(parameter: declarations.Parameter) -> str:
        return parameter.type.__name__


class Declared(Schema):
    name: str
    title: str
    help: str
    parameters: list[Parameter]


class Catalogue(Schema):
    methods: list[Declared]
    metrics: list[Declared]
    blocking: list[Declared]


class TwoValues(Body):
    metric: Choice
    a: Text
    b: Text


class Trial(Schema):
    similarity: float | None
    agrees: bool
    missing: bool
    codes: list[list[str]]


@router.get("", response=Catalogue)
def list_methods(request: HttpRequest) -> Json:
    """Every method, metric and way of choosing pairs, with its parameters."""
    return {"methods": list(METHODS), "metrics": list(METRICS), "blocking": list(BLOCKERS)}


@router.post("/try", response=Trial)
def try_metric(request: HttpRequest, values: TwoValues) -> Json:
    """Compares two values as a job would."""
    trial = try_values(values.metric, values.a, values.b)
    return asdict(trial) | {"similarity": None if trial.missing else trial.similarity}
