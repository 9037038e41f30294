"""Access that has been ended stays ended, and the pages say what is done and when."""

import re

import pytest
from django.core.management import call_command

from core.models import AuditEvent, Role, Team
from core.services.sharing import share
from recordlinkage_site import ROOT
from recordlinkage_site.accounts.models import Token

NEW = "quince ladder meadow"


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', page.text))


@pytest.mark.parametrize("chosen", ["viewer", "editor"])
def test_a_share_page_left_open_restores_no_share(signed_in, user, colleague, team, ready, chosen):
    other, client = Team.objects.create(name="Sales"), signed_in(user)
    share(user, ready, team, Role.VIEWER)
    address = f"/jobs/{ready.pk}/sharing/"
    form = hidden_fields(client.get(address)) | {f"team-{team.pk}": chosen, f"team-{other.pk}": "viewer"}
    share(user, ready, team, None)
    page = client.post(address, form, follow=True).text
    assert not ready.allows(colleague, Role.VIEWER)
    assert ("Shared with Sales as viewer." if chosen == "viewer" else "Nothing was saved") in page


def test_the_page_of_a_team_or_person_left_open_restores_no_member(signed_in, admin, user, colleague, team):
    client = signed_in(admin)
    forms = {
        f"/people/teams/{team.pk}/": {"name": "Audit", "members": [colleague.pk, user.pk]},
        f"/people/{colleague.pk}/": {"do": "teams", "teams": [team.pk]},
    }
    forms = {address: hidden_fields(client.get(address)) | form for address, form in forms.items()}
    team.members.remove(colleague)
    for address, form in forms.items():
        client.post(address, form)
        assert list(team.members.all()) == [user]


@pytest.mark.parametrize("keep", [False, True])
def test_changing_ones_password_revokes_tokens_unless_they_are_kept(signed_in, colleague, keep):
    secret = Token.issue(colleague, "script")
    form = {"old_password": "plum kettle harbour", "new_password1": NEW, "new_password2": NEW}
    assert signed_in(colleague).post("/accounts/password/", form | {"keep_tokens": keep}).status_code == 302
    assert bool(Token.find(secret)) == keep


def test_a_reset_on_the_command_line_revokes_tokens(colleague, monkeypatch):
    secret = Token.issue(colleague, "script")
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
    call_command("changepassword", "colleague")
    assert Token.find(secret) is None


@pytest.mark.parametrize("action", ["reset", "deactivate"])
def test_ending_someones_access_is_confirmed_first(signed_in, admin, colleague, action):
    client, address = signed_in(admin), f"/people/{colleague.pk}/"
    assert f'value="{action}"' not in client.get(address).text
    assert f'value="{action}"' in client.get(address, {"confirm": action}).text


def test_attaching_a_truth_is_audited_as_that(signed_in, user, dataset_of):
    rows, truth = dataset_of(), dataset_of("id_a,id_b\np1,p2\n", "truth.csv", "truth")
    for chosen in (truth.pk, ""):
        signed_in(user).post(f"/datasets/{rows.pk}/save/", {"name": rows.name, "truth": chosen})
    actions = AuditEvent.objects.filter(subject=rows.pk).values_list("action", flat=True)
    assert list(actions) == ["detach truth", "attach truth", "upload"]


def test_every_time_of_day_names_its_zone(signed_in, user, ready):
    assert re.search(r"\d\d:\d\d UTC", signed_in(user).get("/").text)
    for template in (ROOT / "templates").rglob("*.html"):
        for layout in re.findall(r'\|date:"([^"]*H:i[^"]*)"', template.read_text()):
            assert layout.endswith((" T", " e")), template
