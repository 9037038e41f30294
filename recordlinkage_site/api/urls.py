from importlib.metadata import version
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest
from django.urls import resolve
from ninja import NinjaAPI, Router, Swagger
from ninja.operation import Operation

from recordlinkage_site.api import (
    databases,
    datasets,
    experiments,
    jobs,
    lists,
    methods,
    outputs,
    privacy,
    problems,
    questions,
    results,
    review,
    teams,
    tools,
    vocabularies,
    workload,
)
from recordlinkage_site.api.access import BearerToken
from recordlinkage_site.api.bodies import Strict
from recordlinkage_site.api.examples import add_examples

DESCRIPTION = """Upload a dataset, create a job, run it, wait until it is complete, and download its files.

Make a token on the [API tokens](/accounts/tokens/) page, and paste it under Authorize to try requests here.
In a prefilled body, put your own values in place of those in capitals.
A POST that is sent again with the same `Idempotency-Key` header within a day is carried out only once.

A refusal has a 4xx status and the body `{"detail": "the cause"}`."""


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["4XX"] = problems.DESCRIBED
        add_examples(schema["paths"])
        return schema


api = Api(
    title="Linkwright API",
    version=version("linkwright"),
    description=DESCRIPTION,
    urls_namespace="api",
    auth=BearerToken(),
    parser=Strict(),
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": 0}),  # The validator is on another host.
)
for refused in problems.REFUSALS:
    api.add_exception_handler(refused, problems.refusal)

others = Router()


@others.api_operation(["GET", "POST", "PUT", "PATCH", "DELETE"], "/{path:rest}", include_in_schema=False)
def elsewhere(request: HttpRequest, rest: str) -> Any:
    """A trailing slash is forgiven. A redirect would lose the body with many clients."""
    if not rest.endswith("/"):
        raise Http404("There is no such address. /api/docs lists them, and an id is a UUID.")
    match = resolve(request.path_info.rstrip("/"))
    return match.func(request, **match.kwargs)


for prefix, modules in {
    "/datasets": (datasets, tools),
    "/jobs": (jobs, results, outputs, review, questions),
    "/vocabularies": (vocabularies,),
    "/lists": lists.MODULES,
    "/methods": (methods,),
    "": (workload, experiments, privacy, databases, teams),
}.items():
    for module in modules:
        api.add_router(prefix, module.router)
api.add_router("", others)

app_name = "api"
urlpatterns: list[Any] = api.urls[0]
# Each operation asks for a token instead. The reference holds nothing of this server's.
for pattern in urlpatterns:
    login_not_required(pattern.callback)
