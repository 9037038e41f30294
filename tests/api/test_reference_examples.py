"""What the API's reference and manual offer to be copied works as it stands."""

import json
import subprocess

import pytest
from django.db import transaction

from core.models import Team
from lists.services import commands
from tests.databases.crm import connected
from tests.docs.manual import blocks
from tests.lists import supporters
from tests.lists.supporters import STRANGER, crosswalk, kept_list, largest
from tests.servers import program


@pytest.mark.full
def test_every_prefilled_body_is_accepted(api, job, client, user, work, tmp_path):
    dataset = api("GET", job)["dataset_a"]
    own_values = {
        "ID OF YOUR DATASET": dataset,
        "ID OF YOUR REFERENCE DATASET": api.upload("city,lat,lon\nEly,52.4,0.26\n")["id"],
        "NAME OF A TEAM": Team.objects.create(name="Audit").name,
        "NAME OF A COLUMN": "phone",
        "ID OF AN ENTITY": api("GET", f"{job}/entities")["items"][0]["entity_id"],
    }
    kept = kept_list(user, work)
    group = largest(kept)
    alone = next(each for each in crosswalk(kept).values() if each != group[0].entity_id)
    own_values |= {
        "NAME OF A SOURCE": "crm",
        "ID OF ONE RECORD": group[0].id,
        "ID OF ANOTHER RECORD": group[1].id,
    }
    own_values |= {"ONE ENTITY ID": group[0].entity_id, "ANOTHER ENTITY ID": alone}
    commands.load(user, kept, "crm", supporters.dataset(user, work, [STRANGER | {"id": "n1"}]), append=True)
    work()
    vocabulary = "vocabularies/" + api("POST", "vocabularies", {"name": "Words"})["id"]
    asked = "requests/" + api("POST", "requests", {"words": "Ann"})["id"]
    connection = connected(user, kept, tmp_path)
    own_values |= {"ID OF A CONNECTION": str(connection.pk), "NAME OF A TABLE": "people"}
    own_values["PATH OF A FILE ON THE SERVER"] = connection.database
    user.is_superuser = True
    user.save()
    sent = 0
    for path, operations in client.get("/api/openapi.json").json()["paths"].items():
        address = (
            path.replace("jobs/{id}", job)
            .replace("lists/{id}", f"lists/{kept.pk}")
            .replace("{source}", "crm")
            .replace("{record}", "n2")
            .replace("vocabularies/{id}", vocabulary)
            .replace("requests/{id}", asked)
            .replace("connections/{id}", f"connections/{connection.pk}")
            .replace("{id}", dataset)
            .removeprefix("/api/")
        )
        for method, operation in operations.items():
            if described := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                body = json.dumps(described["example"])
                for placeholder, value in own_values.items():
                    body = body.replace(placeholder, value)
                with transaction.atomic():
                    api(method.upper(), f"{address}?wait=0", body)
                    transaction.set_rollback(True)
                sent += 1
    assert sent > 15


def test_the_prefilled_upload_form_leaves_the_reading_to_the_server(api, client):
    upload = client.get("/api/openapi.json").json()["paths"]["/api/datasets"]["post"]
    fields = upload["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"]
    del fields["file"]
    prefilled = {name: field.get("default", field.get("example")) for name, field in fields.items()}
    assert api.upload(**prefilled)["columns"][0] == "id"


@pytest.mark.full
def test_the_shell_example_leaves_the_path_alone_in_zsh():
    definition = next(
        line for line in blocks("reference/api.md", "sh")[0].splitlines() if line.startswith("api()")
    )
    script = f'PATH=/kept; curl() {{ echo "$PATH" "$@"; }}; SERVER=here\n{definition}\napi jobs'
    done = subprocess.run([program("zsh"), "-fc", script], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("/kept ")
    assert done.stdout.endswith(" here/api/jobs\n")
