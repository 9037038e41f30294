"""A list's rules, vocabulary and questions, on its pages and over REST."""

import pytest

from lists.services import commands, records
from lists.services.stores import store_of
from tests.lists.supporters import STRANGER, crosswalk, rows


@pytest.fixture
def doubtful(user, kept, work):
    commands.configure(user, kept, {"level": 0.999999, "review_from": 0.01})
    work()
    return kept


def groups(kept):
    return len(set(crosswalk(kept).values()))


def test_a_rule_is_built_and_previewed_before_the_list_is_grouped_by_it(client, kept, work):
    page, before = f"/lists/{kept.pk}/rules/", groups(kept)
    assert "shoe_size" in client.post(page, {"never_link": "shoe_size differs"}).text
    previewed = client.post(page, {"go": "rules", "column0": ":surname", "test0": "same"}, follow=True)
    work()
    assert (previewed.context["effects"][0].pairs > 0, groups(kept)) == (True, before)
    client.post(page, {"go": "save", "never_link": previewed.context["form"]["never_link"].value()})
    work()
    assert (store_of(kept).spec.never_link, groups(kept) > before) == ("surname", True)


def test_a_vocabulary_holds_for_records_that_come_later(client, user, kept, work):
    known = next(row for row in rows() if row["surname"])
    client.post(f"/lists/{kept.pk}/vocabulary/", {"text0": "Zzyzx", "means0": known["surname"]})
    work()
    cells = {name: cell for name, cell in known.items() if name != "id"}
    first, second = (store_of(kept).match(cells | change)[0] for change in ({}, {"surname": "ZZYZX"}))
    assert first.reasons == second.reasons
    assert records.put(user, kept, ("crm", "new"), STRANGER) != first.entity_id


def test_a_question_and_a_pattern_are_answered_on_the_page(client, doubtful):
    page, before = f"/lists/{doubtful.pk}/review/", groups(doubtful)
    sides = client.get(page).context["cards"][0]["sides"]
    one, other = ([f"{each.source}/{each.id}" for each in side] for side in sides)
    client.post(page, {"one": one, "other": other, "verdict": "same", "note": "Rang her"})
    assert groups(doubtful) == before - 1
    assert "Rang her" in store_of(doubtful).table("decisions")["note"].to_pylist()
    found = store_of(doubtful).review().patterns()[0]
    said = {"pattern": found["pattern"], "expected": len(found["lines"]), "verdict": "different"}
    assert "All different" in client.get(f"{page}patterns/", {"pattern": found["pattern"]}).text
    assert f"Answered {said['expected']} question" in client.post(f"{page}patterns/", said, follow=True).text


def test_the_same_works_over_rest(api, doubtful):
    kept, before = f"lists/{doubtful.pk}", groups(doubtful)
    [question] = api("GET", f"{kept}/questions?limit=1")["items"]
    a, b = ([{"source": "crm", "id": each["id"]} for each in question[side]] for side in ("one", "other"))
    api("POST", f"{kept}/review/answers", {"a": a, "b": b, "verdict": "same"})
    assert groups(doubtful) == before - 1
    pattern = api("GET", f"{kept}/patterns")["items"][0]
    said = {"pattern": pattern["pattern"], "verdict": "different"}
    assert api("POST", f"{kept}/review/patterns", said)["answered"] == pattern["questions"]
    assert api("GET", f"{kept}/rule-effects?never_link=surname")[0]["pairs"] > 0
    api("PATCH", f"{kept}/settings", {"vocabulary": [{"text": "Bob", "means": "Robert"}]})
    assert api("GET", f"{kept}/settings")["vocabulary"][0]["means"] == "Robert"
