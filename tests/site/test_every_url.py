"""Every route, by every method, for people who may not use it.

A new route is walked without being listed. If it has an argument or a body that this module can't fill in,
the tests fail and say what to add.
"""

import json
import re
from dataclasses import dataclass

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RoutePattern

from core.models import Role, Team
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Experiment, Job
from jobs.services import commands, vocabularies
from linkwright.spec import Spec, VocabularyEntry
from linkwright.synth.people import generate
from lists.services import commands as lists
from lists.services.stores import store_of
from privacy.services import requests
from recordlinkage_site.accounts.models import Token
from tests.databases.crm import connected

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
SAFE = METHODS[:3]
SECRET = "zqxsecret"  # In the name of everything that the owner has, and in every row.
OPEN_TO_ALL = {
    "health",
    "accounts/sign-in/",
    "accounts/first/<str:secret>/",
    "accounts/welcome/<uidb64>/<token>/",
    "api/",
    "api/docs",
    "api/openapi.json",
}
# What anyone who is signed in may add, as their own. Connections, teams and the like are for admins.
ANYONE_MAY_ADD = {
    *("AuditEvent", "Task", "Token", "Dataset", "Vocabulary", "List", "PersonRequest"),
    *("Job", "JobInput", "Run", "Experiment", "Dataset_sources"),
}
# What a viewer may send, beyond reading. These make something that is the sender's own.
VIEWER_MAY = {
    "datasets/<uuid:pk>/mutate/",
    "datasets/<uuid:pk>/prepare/",
    *(f"datasets/<uuid:pk>/{tool}/" for tool in ("quality", "geocode", "encode")),
    *(f"api/datasets/<uuid:id>/{tool}" for tool in ("quality", "geocode", "encode")),
    "jobs/<uuid:pk>/copy/",
    "jobs/<uuid:pk>/save/",
    "jobs/<uuid:pk>/vocabulary/save/",
    "jobs/<uuid:pk>/keep/",
    "lists/<uuid:pk>/match/",
    "lists/<uuid:pk>/match/file/",
    "lists/<uuid:pk>/match/file/upload/",
    "api/lists/<uuid:id>/match",
    "api/lists/<uuid:id>/match-file",
    "api/datasets/<uuid:id>/mutate",
    "api/datasets/<uuid:id>/prepare",
    "api/jobs/<uuid:id>/copy",
    "api/jobs/<uuid:id>/update",
    "api/jobs/<uuid:id>/datasets",
}
REVIEWER_MAY = re.compile(r"/(review(?!/learn)|decisions|split|join|cells)\b")
ONLY_OWNER_MAY = re.compile(r"/(delete|sharing|shares)\b")


@dataclass(frozen=True)
class World:
    dataset: Dataset
    truth: Dataset
    jobs: list[Job]  # A complete one and a ready one.
    experiment: Experiment
    team: Team
    token: Token
    others: dict  # More subjects, by the first part of their routes.
    operations: list[int]  # Of the list: a held load and a matched file.
    records: list  # Of the list, each in another entity.

    def arguments(self, route):
        """The values to try for each argument of a route."""
        subjects = {"jobs": self.jobs, "datasets": [self.dataset], "experiments": [self.experiment]}
        subjects |= self.others
        ids = [each.pk for each in subjects.get(route.removeprefix("api/").split("/")[0], [])]
        of_operation = "operations" in route
        return {
            "pk": ids,
            "id": ids,
            "number": [0],
            "one": [0],
            "row": [0],
            "other": [1],
            "slug": ["a", "parameters"],
            "name": ["matches.csv" if of_operation else "merged.csv"],
            "operation": self.operations,
            "source": ["crm"],
            "record": [self.records[0].id],
            "entity": [self.records[-1].entity_id],
            "table": ["rules"],
            "pile": ["doubt"],
            "person": [self.dataset.owner_id],
            "team": [self.team.pk],
            "token": [self.token.pk],
            "secret": ["guess"],
            "uidb64": ["MQ"],
            "rest": [f"jobs/{self.jobs[0].pk}/"],
        }

    def addresses(self, route):
        addresses = [f"/{route}"]
        for whole, name in re.findall(r"(<(?:\w+:)?(\w+)>)", route):
            values = self.arguments(route).get(name)
            assert values, f"Add the argument {name} of {route} to World.arguments."
            addresses = [address.replace(whole, str(value)) for address in addresses for value in values]
        return addresses

    def form(self):
        """The owner's things, under every name that a form or query gives them."""
        ids = dict.fromkeys(
            ["dataset", "dataset_a", "dataset_b", "datasets", "a", "b", "reference"], self.dataset.pk
        )
        ids |= dict.fromkeys(["job", "jobs", "subject"], self.jobs[0].pk) | {"truth": self.truth.pk}
        choices = {"name": "Changed", "kind": "dedupe", "level": "0.9", f"team-{self.team.pk}": "editor"}
        return ids | choices | {"q": "", "do": "promote", "entity": self.records[-1].entity_id}

    def body(self, route, method):
        """For the API, a body that gets past validation to the check of access."""
        one, other = ({"source": "crm", "id": each.id} for each in self.records[1:3])
        entity, last = self.records[-2].entity_id, self.records[-1].entity_id
        [connection] = self.others["connections"]
        on_file = {"name": "Changed", "kind": "sqlite", "database": connection.database}
        table = {"connection": str(connection.pk), "table": "people"}
        return {
            "api/connections": on_file,
            "api/connections/<uuid:id>": on_file,
            "api/retention": {"upload_days": 900, "job_days": 900},
            "api/requests": {"words": "Ann Cole"},
            "api/methods/try": {"metric": "exact", "a": "Ann", "b": "Ann"},
            "api/datasets/people": {"rows": 20},
            "api/experiments/study": {},
            "api/lists/<uuid:id>/sources/<source>/database": {"nightly": True}
            | ({} if method == "PATCH" else table),
            "api/lists/<uuid:id>/write-back": table,
            "api/lists": {"job": str(self.jobs[0].pk)},
            "api/lists/<uuid:id>/sources/<source>/load": {"dataset": str(self.dataset.pk)},
            "api/lists/<uuid:id>/match-file": {"dataset": str(self.dataset.pk)},
            "api/lists/<uuid:id>/undo": {},
            "api/lists/<uuid:id>/suppression": {"datasets": []},
            "api/lists/<uuid:id>/settings": {"level": 0.9},
            "api/lists/<uuid:id>/decisions": {"a": one, "b": other, "verdict": "same"},
            "api/lists/<uuid:id>/review/answers": {"a": [one], "b": [other], "verdict": "same"},
            "api/lists/<uuid:id>/review/patterns": {"pattern": "any", "verdict": "same"},
            "api/lists/<uuid:id>/split": {"records": [one]},
            "api/lists/<uuid:id>/join": {"a": self.records[3].entity_id, "b": entity},
            "api/lists/<uuid:id>/cells": {"entity_id": last, "column": "city", "value": "Ely"},
            "api/lists/<uuid:id>/shares": {"team": self.team.name, "role": "editor"},
            "api/jobs": {"dataset_a": str(self.dataset.pk)},
            "api/jobs/<uuid:id>/update": {"dataset": str(self.dataset.pk)},
            "api/jobs/<uuid:id>/decisions": {"a": 0, "b": 1, "verdict": "same"},
            "api/jobs/<uuid:id>/join": {"a": 0, "b": 1},
            "api/jobs/<uuid:id>/review/answers": {"a": [0], "b": [1], "verdict": "same"},
            "api/jobs/<uuid:id>/review/patterns": {"pattern": "any", "verdict": "same"},
            "api/jobs/<uuid:id>/vocabulary": {"entries": [{"text": "Ltd"}]},
            "api/vocabularies/<uuid:id>/shares": {"team": self.team.name, "role": "editor"},
            "api/jobs/<uuid:id>/split": {"rows": [0]},
            "api/jobs/<uuid:id>/shares": {"team": self.team.name, "role": "editor"},
            "api/datasets/<uuid:id>/shares": {"team": self.team.name, "role": "editor"},
            "api/jobs/<uuid:id>/result": {"level": 0.9},
            "api/jobs/<uuid:id>/datasets": {},
            "api/jobs/<uuid:id>/suppression": {"datasets": []},
            "api/jobs/<uuid:id>/edits": {"entity_id": "E", "values": {}},
            "api/requests/<uuid:id>/export": {"records": [0]},
            "api/requests/<uuid:id>/erase": {"records": [0]},
            "api/datasets/<uuid:id>/geocode": {"reference": str(self.dataset.pk)},
            "api/datasets/<uuid:id>/encode": {"secret": "plum kettle harbour"},
            "api/datasets/<uuid:id>/mutate": {"groups": ["1:1:1"]},
            "api/datasets/<uuid:id>/prepare": {"steps": [{"action": "remove", "column": "id"}]},
            "api/experiments": {"datasets": [{"dataset_a": str(self.dataset.pk)}], "methods": ["auto"]},
        }.get(route, {"name": "Changed"})


@pytest.fixture
def world(user, work, team, settings, tmp_path):
    rows = generate(60, seed=1)
    cells = rows.table.cells.append_column("note", [[SECRET] * 60])
    dataset = store.add_table(user, cells, name=f"{SECRET} list")
    truth = store.add_table(user, rows.truth(), name=f"{SECRET} truth", kind="truth")
    jobs = [commands.create(user, f"{SECRET} job", Spec(id_a="id"), dataset, truth=truth) for _ in range(2)]
    experiment = Experiment.objects.create(owner=user, name=f"{SECRET} experiment")
    experiment.jobs.set(jobs)
    commands.run(user, jobs[0])
    work()
    assert Job.objects.get(pk=jobs[0].pk).is_complete
    commands.create(user, f"{SECRET} draft", Spec(), draft=True)
    Token.issue(user, f"{SECRET} token")
    others = {"requests": [requests.search(user, f"{SECRET} P01")]}
    others["vocabularies"] = [vocabularies.create(user, f"{SECRET} words", [VocabularyEntry(text=SECRET)])]
    others["lists"] = [kept := lists.keep(user, jobs[0], f"{SECRET} people", ["crm"])]
    few = store.add_table(user, cells[:5], name=f"{SECRET} few")
    work()
    kept.refresh_from_db()
    operations = [lists.load(user, kept, "crm", few).pk, lists.match_file(user, kept, dataset).pk]
    work()
    others["connections"] = [connected(user, kept, tmp_path)]
    records = [each[0] for each in store_of(kept).entities()]
    return World(dataset, truth, jobs, experiment, team, Token.objects.get(), others, operations, records)


@pytest.fixture(autouse=True)
def _quick_requests(monkeypatch, settings):
    """Thousands are made, mostly for the same few pages."""
    settings.WHITENOISE_USE_FINDERS = False
    monkeypatch.setattr("recordlinkage_site.api.waiting._FOR_A_WORKER", -1)


def routes(patterns=None, prefix=""):
    found = {}
    for each in get_resolver().url_patterns if patterns is None else patterns:
        assert isinstance(each.pattern, RoutePattern), (
            f"Write {each.pattern} with path(), so it can be filled in."
        )
        route = prefix + str(each.pattern).replace("<uuidstr:", "<uuid:")  # django-ninja's own name.
        found |= dict.fromkeys(routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route])
    return list(found)


def stored():
    """Every row of the database, but for those that merely looking changes."""
    rows = set()
    for model in apps.get_models(include_auto_created=True):
        if model._meta.app_label not in ("sessions", "contenttypes") and model.__name__ != "Permission":
            names = [field.attname for field in model._meta.fields if field.name not in ("used", "summary")]
            rows |= {(model.__name__, repr(row)) for row in model.objects.values_list(*names)}
    return rows


@dataclass(frozen=True)
class Visit:
    route: str
    method: str
    status: int
    text: str  # The body and headers.
    changed: set  # Rows that were changed or deleted.
    added: set

    def __repr__(self):
        return f"{self.method} {self.route}: {self.status}"

    @property
    def is_refused(self):
        return self.status in (403, 404, 405) and not self.changed and not self.added


def walk(world, user, only=lambda route: True, methods=METHODS):
    """Each request meets the world as it was made."""
    client, visits = Client(), []
    if user:
        client.force_login(user)
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {Token.issue(user, 'walk')}"
    cookies, before = client.cookies.output(header="", attrs=[]), stored()
    for route in filter(only, routes()):
        for address in world.addresses(route):
            for method in methods:
                client.cookies.load(cookies)
                with transaction.atomic():
                    writes = []
                    with transaction.get_connection().execute_wrapper(_noting(writes)):
                        response = _send(client, world, route, method, address)
                        text = response.getvalue().decode(errors="replace") + str(response.headers)
                    after = stored() if writes else before
                    visits.append(
                        Visit(route, method, response.status_code, text, before - after, after - before)
                    )
                    transaction.set_rollback(True)
    return visits


def _noting(writes):
    def execute(run, sql, *rest):
        if re.match(r'INSERT|DELETE|UPDATE (?!"django_session"|"accounts_token" SET "used")', sql):
            writes.append(sql)
        return run(sql, *rest)

    return execute


def _send(client, world, route, method, address):
    if method in SAFE:
        return client.generic(method, address, query_params=world.form() | {"q": "a"})
    if route.startswith("api/") and not route.endswith(("/import", "api/datasets")):
        return client.generic(method, address, json.dumps(world.body(route, method)), "application/json")
    if method == "POST":
        form = world.form() | {"file": SimpleUploadedFile("new.csv", b"id,name\n1,Ann\n")}
        return client.post(address, form | ({"kind": "rows"} if route.startswith("api/") else {}))
    return client.generic(method, address)


def is_about_a_subject(route):
    return "<uuid:" in route


@pytest.mark.full
def test_a_stranger_is_sent_to_sign_in_everywhere(world):
    visits = walk(world, None)
    assert {visit.route for visit in visits} >= OPEN_TO_ALL

    def is_turned_away(visit):
        if visit.route.startswith("api/"):
            return visit.status in (401, 405)
        return visit.status == 302 and "/accounts/sign-in/?next=" in visit.text

    assert [v for v in visits if v.route not in OPEN_TO_ALL and not is_turned_away(v)] == []
    assert [v for v in visits if v.changed or v.added or SECRET in v.text] == []


@pytest.mark.parametrize("who", ["colleague", "admin"])
@pytest.mark.full
def test_another_user_finds_nothing_and_changes_nothing(world, who, request):
    user = request.getfixturevalue(who)
    if who == "admin":
        theirs = re.compile("(api/)?(audit|connections)|people/")
        visits = walk(world, user, lambda route: not theirs.match(route), ["GET", "POST"])
    else:
        visits = walk(world, user)
    private = [v for v in visits if "<" in v.route and v.route not in OPEN_TO_ALL]
    # A 422 here means that World.body needs an entry.
    assert [v for v in private if not v.is_refused or v.status == 403] == []
    assert [v for v in visits if v.route.startswith("api/") and v.status == 422] == []
    assert [v for v in visits if SECRET in v.text or v.changed] == []
    theirs = [str(each.pk) for each in (world.dataset, world.truth, *world.jobs)]
    assert [v for v in visits if any(pk in row for _, row in v.added for pk in theirs)] == []
    if who != "admin":
        assert [v for v in visits if {model for model, _ in v.added} - ANYONE_MAY_ADD] == []
        managing = [v for v in visits if v.route.startswith("people/") and v.route != "people/"]
        assert managing
        assert [v for v in managing if not v.is_refused] == []


@pytest.mark.full
def test_a_job_of_ones_own_is_no_way_into_the_datasets_of_others(world, colleague, work):
    dataset = store.add_table(colleague, generate(60, seed=2).table.cells, name="Own list")
    jobs = [commands.create(colleague, "Own job", Spec(id_a="id"), dataset) for _ in range(2)]
    commands.run(colleague, jobs[0])
    work()

    class Own(World):
        def arguments(self, route):
            ids = [each.pk for each in ([dataset] if "datasets/<" in route else jobs)]
            return world.arguments(route) | {"pk": ids, "id": ids, "slug": ["a", "b", "truth"]}

        def body(self, route, method):
            return {"truth": str(world.truth.pk)} if route.endswith(">") else world.body(route, method)

    visits = walk(Own(**vars(world)), colleague, is_about_a_subject, ["POST", "PATCH"])
    visits += walk(Own(**vars(world)), colleague, re.compile(".*>/(setup|settings|keep)/").match, ["GET"])
    theirs = [str(each.pk) for each in (world.dataset, world.truth, *world.jobs)]
    assert any(visit.added for visit in visits)
    assert [
        v for v in visits if SECRET in v.text or any(pk in row for _, row in v.added for pk in theirs)
    ] == []


@pytest.mark.parametrize("role", [Role.VIEWER, Role.REVIEWER, Role.EDITOR], ids=lambda role: role.label)
@pytest.mark.full
def test_a_role_allows_no_more_than_it_says(world, user, colleague, role):
    others = *world.others["lists"], *world.others["vocabularies"]
    for subject in (world.dataset, world.truth, *world.jobs, world.experiment, *others):
        share(user, subject, world.team, role)
    if role == Role.EDITOR:
        visits = walk(
            world, colleague, lambda route: is_about_a_subject(route) and ONLY_OWNER_MAY.search(route)
        )
        visits += walk(world, colleague, re.compile("api/.*<uuid:id>$").match, ["DELETE"])
        assert visits
        assert [v for v in visits if not v.is_refused] == []
        return

    def is_allowed(visit):
        if role == Role.REVIEWER and REVIEWER_MAY.search(visit.route):
            return True
        if visit.method in SAFE:
            audited = {model for model, _ in visit.added} <= {"AuditEvent"}
            return audited and not visit.changed and not ONLY_OWNER_MAY.search(visit.route)
        return visit.route in VIEWER_MAY and not visit.changed

    methods = METHODS if role == Role.VIEWER else ["POST", "PUT", "PATCH", "DELETE"]
    visits = walk(world, colleague, is_about_a_subject, methods)
    assert [v for v in visits if not v.is_refused and not is_allowed(v)] == []
    assert any(visit.added for visit in visits)
    assert role != Role.VIEWER or any(SECRET in v.text for v in visits if v.route.endswith("<str:name>"))


@pytest.mark.full
def test_the_walk_reaches_each_view_when_the_owner_takes_it(world, user):
    """Otherwise a 404 above could come from a badly filled address, and prove nothing."""
    user.is_superuser = True
    user.save()
    unreached = {route for route in routes() if "<" in route} - OPEN_TO_ALL
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
        visits = walk(world, user, unreached.__contains__, [method])
        unreached -= {visit.route for visit in visits if visit.status not in (403, 404, 405)}
    assert unreached == set()


@pytest.mark.full
def test_no_action_answers_with_a_page(world, user):
    """A reload would send it again, and `accounts.submissions` would not know the repeat."""
    user.is_superuser = True
    user.save()
    visits = walk(world, user, lambda route: not route.startswith("api/"), ["POST"])
    actions = [visit for visit in visits if visit.added or visit.changed]
    assert actions
    assert [v for v in actions if v.status == 200 and "text/html" in v.text] == []


def test_a_route_with_an_unknown_argument_fails_the_walk(world):
    with pytest.raises(AssertionError, match="Add the argument shelf"):
        world.addresses("jobs/<uuid:pk>/<int:shelf>/")
    with pytest.raises(AssertionError, match="Add the argument pk"):
        world.addresses("shelves/<uuid:pk>/")
