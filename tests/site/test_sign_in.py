from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
from django.db.models import F
from django.test import Client

from recordlinkage_site.accounts import attempts
from recordlinkage_site.accounts.models import SignInAttempt
from tests.stack import Stack

RIGHT = "plum kettle harbour"


def sign_in(name, password="wrong", address="192.0.2.1"):
    return Client(REMOTE_ADDR=address).post("/accounts/sign-in/", {"username": name, "password": password})


@pytest.mark.parametrize("name", ["colleague", "nobody"])
def test_five_wrong_passwords_close_a_name_whether_it_exists_or_not(admin, colleague, name):
    assert [sign_in(name).status_code for _ in range(5)] == [200] * 5
    refused = sign_in(f" {name} ", RIGHT)
    assert refused.status_code == 429
    assert "Try again in 15 minutes" in refused.text
    assert 890 <= int(refused["Retry-After"]) <= 900
    assert name not in str(list(SignInAttempt.objects.values()))


def test_the_limit_ends_by_itself_however_often_it_was_met(admin, colleague):
    for _ in range(9):
        sign_in("colleague")
    assert SignInAttempt.objects.update(time=F("time") - attempts.WINDOW + timedelta(minutes=1)) == 5
    assert "Try again in 1 minute." in sign_in("colleague", RIGHT).text
    SignInAttempt.objects.update(time=F("time") - timedelta(minutes=1))
    assert sign_in("colleague", RIGHT).status_code == 302
    assert not SignInAttempt.objects.exists()


def test_guesses_from_one_address_lock_nobody_out_at_another(colleague):
    for _ in range(30):
        sign_in("colleague")
    assert sign_in("colleague", RIGHT, "192.0.2.2").status_code == 302
    assert sign_in("colleague", RIGHT).status_code == 429


def test_guesses_spread_over_addresses_or_names_are_limited_too(db):
    assert sum(not attempts.seconds_to_wait("ann", f"192.0.2.{n}") for n in range(30)) == 25
    assert sum(not attempts.seconds_to_wait(f"name{n}", "198.51.100.1") for n in range(105)) == 100


@pytest.mark.full
def test_the_limit_holds_across_two_servers_asked_at_once(tmp_path):
    def guess(url):
        with requests.Session() as session:
            session.trust_env = False
            csrf = "x" * 32
            form = {"username": "ann", "password": "wrong", "csrfmiddlewaretoken": csrf}
            return session.post(f"{url}/accounts/sign-in/", form, cookies={"csrftoken": csrf}).status_code

    with Stack(tmp_path) as stack, ThreadPoolExecutor(12) as pool:
        urls = [stack.serve("--workers", "0") and stack.url for _ in range(2)]
        statuses = [*pool.map(guess, urls * 6), *map(guess, urls * 3)]
    assert sorted(statuses) == [200] * 5 + [429] * 13
