import re
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.test import Client

from core.models import AuditEvent, Role, Share, Team
from core.services.sharing import share
from linkwright.errors import InputError
from recordlinkage_site.accounts.models import Token
from recordlinkage_site.teams import people

NEW = "walnut bridge lantern"


def link_on(page):
    return re.search(r'value="(http://testserver/accounts/welcome/[^"]+)"', page.text)[1]


def follow(link):
    """The client that opened the link and chose a password, or None if the link no longer works."""
    client = Client()
    page = client.get(link, follow=True)
    if "no longer works" in page.text:
        return None
    client.post(page.redirect_chain[-1][0], {"new_password1": NEW, "new_password2": NEW})
    return client


def press(client, person, action, **fields):
    return client.post(f"/people/{person.pk}/", {"do": action, **fields}, follow=True)


def is_in(client):
    return client.get("/").status_code == 200


def token_works(secret):
    return Client().get("/api/jobs", headers={"Authorization": f"Bearer {secret}"}).status_code == 200


def test_an_invitation_signs_its_person_in_once(signed_in, admin, team):
    page = signed_in(admin).post(
        "/people/invite/", {"name": " bo@example.org ", "teams": team.pk}, follow=True
    )
    assert is_in(follow(link_on(page)))
    assert follow(link_on(page)) is None
    bo = User.objects.get(username="bo@example.org")
    assert (bo.check_password(NEW), bo.is_superuser, list(bo.teams.all())) == (True, False, [team])


def test_the_first_invitation_can_start_a_team(signed_in, admin):
    signed_in(admin).post("/people/invite/", {"name": "bo", "new_team": "Colleagues"})
    assert sorted(map(str, Team.objects.get(name="Colleagues").members.all())) == ["admin", "bo"]


def test_a_link_ends_after_three_days_or_when_it_is_replaced(admin, monkeypatch):
    bo = people.invite(admin, "bo")
    replaced = people.link_path(bo)
    people.reset_password(admin, bo)
    assert follow(replaced) is None
    link = people.link_path(bo)
    monkeypatch.setattr(
        default_token_generator, "_now", lambda: datetime.now() + timedelta(days=3, minutes=1)
    )
    assert follow(link) is None


@pytest.mark.parametrize(
    ("name", "cause"), [("ADMIN", "already"), ("two words", "no spaces"), ("a\0", "letters")]
)
def test_an_unusable_name_is_refused_with_the_cause(admin, name, cause):
    with pytest.raises(InputError, match=cause):
        people.invite(admin, name)


def test_a_reset_ends_sessions_and_tokens_and_lifts_the_sign_in_limit(signed_in, admin, colleague):
    session, secret = signed_in(colleague), Token.issue(colleague, "script")
    for _ in range(5):
        Client().post("/accounts/sign-in/", {"username": "colleague", "password": "forgotten"})
    link = link_on(press(signed_in(admin), colleague, "reset"))
    assert not is_in(session)
    assert is_in(follow(link))
    assert Client().post("/accounts/sign-in/", {"username": "colleague", "password": NEW}).status_code == 302
    assert not token_works(secret)


def test_deactivating_ends_every_way_in_and_reactivating_brings_none_back(signed_in, admin, colleague):
    session, secret, client = signed_in(colleague), Token.issue(colleague, "script"), signed_in(admin)
    invited = people.invite(admin, "bo")
    link = people.link_path(invited)
    for action in ("deactivate", "reactivate"):
        press(client, invited, action)
        page = press(client, colleague, action)
        assert (is_in(session), token_works(secret), follow(link)) == (False, False, None)
        assert not Client().login(username="colleague", password="plum kettle harbour")
    assert is_in(follow(link_on(page)))


def test_a_deactivated_persons_work_can_be_handed_over(signed_in, admin, user, colleague, ready):
    client = signed_in(admin)
    assert "from a deactivated account" in press(client, user, "hand-over", heir=colleague.pk).text
    press(client, user, "deactivate")
    press(client, user, "hand-over", heir=colleague.pk)
    assert ready.allows(colleague, Role.OWNER)
    assert ready.sources[0].allows(colleague, Role.OWNER)
    assert AuditEvent.objects.filter(action="hand over").count() == 2


def test_there_is_always_an_admin(admin, colleague):
    for change in (people.set_admin, people.set_active):
        with pytest.raises(InputError, match="own account"):
            change(admin, admin, False)
    people.set_admin(admin, colleague, True)
    people.set_admin(admin, User.objects.get(pk=colleague.pk), False)
    with pytest.raises(PermissionDenied):  # A request of theirs that began while they still were one.
        people.set_admin(colleague, admin, False)


def test_access_follows_a_teams_members_and_ends_with_it(signed_in, admin, user, colleague, team, ready):
    client = signed_in(admin)
    share(user, ready, team, Role.VIEWER)
    client.post(f"/people/teams/{team.pk}/", {"name": "Board", "members": admin.pk})
    assert (ready.allows(colleague, Role.VIEWER), ready.allows(admin, Role.VIEWER)) == (False, True)
    assert "called board already" in client.post("/people/teams/new/", {"name": "board"}).text
    client.post(f"/people/teams/{team.pk}/delete/")
    assert not ready.allows(admin, Role.VIEWER)
    assert not Share.objects.exists()


def test_a_token_is_shown_once_and_works_until_it_is_revoked(signed_in, user):
    client = signed_in(user)
    secret = re.search(r"lw_[\w-]+", client.post("/accounts/tokens/", {"name": "Monthly"}, follow=True).text)[
        0
    ]
    assert "never used" in client.get("/accounts/tokens/").text
    assert token_works(secret)
    page = client.get("/accounts/tokens/").text
    assert "last used" in page
    assert secret not in page + str(list(Token.objects.values())) + str(dict(client.session))
    client.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert not token_works(secret)
