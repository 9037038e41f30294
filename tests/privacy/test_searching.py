"""The search for a person looks everywhere, or says where it has not."""

import pytest

from linkwright.spec import Spec
from lists.services.stores import store_of
from privacy.services import links, requests, searching
from tests.privacy.people import EMAIL


def keys(request):
    assert request.status == "found", request.error
    return sorted(finding["key"] for finding in request.findings)


def test_a_respelt_date_is_found_behind_a_thousand_namesakes(dataset_of, search):
    rows = [f"{n},Smith,{1900 + n % 50}-01-02\n" for n in range(1200)]
    dataset_of("id,name,born\n0a,Smith,19/07/1961\n" + "".join(rows) + "last,Smith,1961-07-19\n")
    assert keys(search("smith 19/07/1961")) == keys(search("19 July 1961")) == [0, 1201]


def test_a_phone_number_is_found_and_followed_in_any_spelling(dataset_of, search):
    dataset_of(
        "id,name,phone\n1,Ann Quarrie,020 7946 0321\n2,Bo Lind,+44 20 7946 0321\n3,Cy Ash,020 7946 0322\n"
    )
    assert keys(search("(020) 7946-0321")) == [0, 1]
    assert [(each["key"], each["is_sure"]) for each in search("quarrie").findings] == [(0, True), (1, False)]


def test_a_list_is_searched_as_a_dataset_is_and_in_its_hand_edits(user, kept, search):
    store = store_of(kept)
    record = {"given_name": "Perpetua", "date_of_birth": "3 April 1950", "phone": "+44 113 496 0777"}
    entity_id = store.put("crm", "N1", record | {"note": "Née Ångström"})
    store.edit(entity_id, "email", "perpetua@example.org")
    for words in ("perpetua 1950-04-03", "0113 496 0777", "perpetua@example.org 03/04/1950", "angstrom"):
        assert keys(search(words)) == [entity_id], words
    assert [record.id for record in store.search("01134960777 3.4.1950")] == ["N1"]


def test_a_list_with_too_many_records_of_few_entities_is_not_cut_short(kept, members, search, monkeypatch):
    store = store_of(kept)
    for number in range(3):
        store.put(
            "crm", f"N{number}", {"given_name": "Perpetua", "surname": "Vandersloot", "email": "pv@x.org"}
        )
    monkeypatch.setattr(searching, "MAX_FINDINGS", 1)
    assert search("vandersloot").error == searching.TOO_MANY


def test_a_row_that_is_alike_is_offered_behind_any_number_of_near_misses(dataset_of, search):
    crowd = "".join(f"N{n},S{n},Leeds,F,UK\n" for n in range(1100))
    dataset_of(
        f"given,surname,town,sex,country\nAnn,Quarrie,Leeds,F,UK\nAnn,Quarrie,York,M,FR\n{crowd}Ann,Quarie,York,M,FR\n"
    )
    assert keys(search("quarrie")) == [0, 1, 1102]


@pytest.mark.full
def test_a_group_that_is_too_large_to_follow_is_named(user, members, finished, search, work, monkeypatch):
    finished(Spec(id_a="id"), members)
    monkeypatch.setattr(links, "MAX_GROUP_ROWS", 2)
    request = search(EMAIL)
    [gap] = request.unsearched
    assert (gap["subject"], "was not followed" in gap["why"]) == (str(members.pk), True)
    requests.erase(user, request, [0])
    work()
    request.refresh_from_db()
    assert gap["why"] in [line["text"] for line in request.receipt["unreached"]]
