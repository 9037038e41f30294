"""A list's pages, through Django's test client."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import AuditEvent, Role
from core.services.sharing import share
from lists.models import List
from lists.services import commands, records
from lists.services.stores import store_of
from tests.lists.supporters import STRANGER, crosswalk, dataset, largest, rows

MARKUP = "<img src=x onerror=alert(1)>"


def lines_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def merged(client, kept):
    return {line["entity_id"]: line for line in lines_of(client.get(f"/lists/{kept.pk}/files/merged.csv"))}


def test_every_page_of_an_empty_list_opens_and_its_first_file_fills_it(client, user, work):
    client.post("/lists/new/", {"name": "Donors"})
    page = f"/lists/{List.objects.get().pk}/"
    for tab in ("", "history/", "entities/", "review/", "match/", "match/file/", "downloads/", "settings/"):
        assert client.get(page + tab).status_code == 200
    assert "There are no rows" in client.get(f"{page}merged/").text
    assert "This list is empty" in client.get(f"{page}files/merged.csv", follow=True).text
    answers = {"source": "/", "name": "crm", "id": "id", "holds": "all"}
    preview = client.post(f"{page}load/?dataset={dataset(user, work, rows()).pk}", answers).url
    work()
    client.post(f"{preview}confirm/")
    work()
    assert "160 rows in" in client.get("/lists/").text


def test_the_merged_rows_are_sorted_and_filtered_as_the_address_asks(client, kept, monkeypatch):
    page, births = (
        f"/lists/{kept.pk}/merged/",
        [row["date_of_birth"] for row in merged(client, kept).values()],
    )
    shown = client.get(page, {"sort": "date_of_birth", "desc": 1, "f.date_of_birth": "<1980"}).context
    expected = sorted((birth for birth in births if "" < birth < "1980"), reverse=True)
    assert [row["date_of_birth"] for row in shown["records"]][:10] == expected[:10]
    monkeypatch.setattr("lists.views.merged.MAX_RECORDS", 100)
    assert "more than 100 rows" in client.get(page).text


def test_a_file_is_offered_to_the_source_that_has_its_columns(client, user, kept, work):
    def offered(lines):
        address = f"/lists/{kept.pk}/load/?dataset={dataset(user, work, lines).pk}"
        return address, client.get(address).context["form"]["source"].value()

    assert offered([row | {"note": ""} for row in rows()])[1] == "crm"
    address, source = offered([{"Name": "Ann Lee", "E-mail": "ann@example.org"}])
    assert source == "/"
    for name, refusal in (("CRM", "There is a source called CRM"), ("a/b", "with no slash")):
        assert refusal in client.post(address, {"source": "/", "name": name, "holds": "all"}).text
    assert kept.operations.count() == 1


def test_a_column_whose_name_says_nothing_is_paired_by_hand(client, user, kept, work):
    record = largest(kept)[0]
    line = {f"F{n}": record.cells[name] for n, name in enumerate(["given_name", "surname", "date_of_birth"])}
    paired = {"column-0": "given_name", "column-1": "surname", "column-2": "date_of_birth"}
    address = f"/lists/{kept.pk}/load/?dataset={dataset(user, work, [line | {'gift': '£25'}]).pk}"
    preview = client.post(address, {"source": "/", "name": "gifts", "holds": "all", **paired}).url
    work()
    assert "F1 (as surname)" in client.get(preview).text
    client.post(f"{preview}confirm/")
    work()
    assert "gift:</span> £25" in client.get(f"/lists/{kept.pk}/entities/{record.entity_id}/").text


def test_a_held_load_shows_until_someone_answers_and_only_an_editor_may(
    client, user, colleague, team, signed_in, kept, work
):
    held = commands.load(user, kept, "crm", dataset(user, work, rows()[:20]))
    work()
    share(user, kept, team, Role.VIEWER)
    viewer, page = signed_in(colleague), f"/lists/{kept.pk}/operations/{held.pk}/"
    assert "A load waits" in viewer.get("/lists/").text
    assert "was held" in viewer.get(f"/lists/{kept.pk}/").text
    assert "Load it all the same" not in viewer.get(page).text
    assert [viewer.post(f"{page}{button}/").status_code for button in ("confirm", "cancel")] == [404, 404]
    assert "Load it all the same" in client.get(page).text
    assert "was held" not in client.post(f"{page}cancel/", follow=True).text


def test_a_split_a_join_and_an_edit_hold_through_a_load_and_the_retired_id_redirects(
    client, user, kept, work
):
    page, group = f"/lists/{kept.pk}/", largest(kept)
    own = group[0].entity_id
    client.post(f"{page}split/", {"entity": own, "rows": f"crm/{group[-1].id}"})
    other = records.put(user, kept, ("crm", "n1"), STRANGER)
    assert other in client.get(f"{page}join/", {"entity": own, "q": "quarrie"}).text
    client.post(f"{page}join/", {"entity": other, "other": own})
    client.post(f"{page}cells/", {"entity": own, "column": "city", "value": "Ambleforth"})
    later = [*rows(), STRANGER | {"id": "n1"}]
    changed = {each.id for each in group} | {"n1"}
    later = [row | {"city": "Ely"} if row["id"] in changed else row for row in later]
    commands.load(user, kept, "crm", dataset(user, work, later))
    work()
    ids = crosswalk(kept)
    assert ids["n1"] == own != ids[group[-1].id]
    assert merged(client, kept)[own]["city"] == "Ambleforth"
    followed = client.get(f"{page}entities/{other}/", follow=True)
    assert followed.redirect_chain == [(f"{page}entities/{own}/", 302)]
    for words in ("Edited by owner", "owner decided that they are the same", "crm n1 was changed"):
        assert words in followed.text
    client.post(f"{page}cells/", {"entity": own, "column": "city", "take-back": ""})
    assert merged(client, kept)[own]["city"] == "Ely"


def test_a_deleted_row_is_not_found_and_its_id_says_that_it_is_gone(client, user, kept, work):
    page = f"/lists/{kept.pk}/entities/"
    entity = records.put(user, kept, ("crm", "n1"), STRANGER)
    assert entity in client.get(page, {"q": "ottoline QUARRIE"}).text
    commands.load(user, kept, "crm", dataset(user, work, rows()))
    work()
    assert client.get(page, {"q": "quarrie"}).context["groups"] == []
    assert [client.get(f"{page}{each}/").status_code for each in (entity, "never")] == [410, 404]


def test_paging_reaches_every_group_once(client, kept):
    seen, query = [], {}
    while True:
        context = client.get(f"/lists/{kept.pk}/entities/", query).context
        seen += [group["id"] for group in context["groups"]]
        if not context["has_more"]:
            break
        query = {"after": seen[-1]}
    assert sorted(seen) == sorted(set(crosswalk(kept).values()))


def test_the_match_form_finds_a_person_by_a_few_values_and_adds_nothing(client, kept):
    record, fields = largest(kept)[0], store_of(kept).info().fields
    typed = {
        f"field-{fields.index(name)}": record.cells[name]
        for name in ("given_name", "surname", "date_of_birth")
    }
    best, _ = client.post(f"/lists/{kept.pk}/match/", typed).context["matches"][0]
    assert (best.entity_id, best.decision) == (record.entity_id, "link")
    assert client.post(f"/lists/{kept.pk}/match/", {"field-0": " "}).context["problem"]
    assert store_of(kept).info().revision == 1


def test_a_viewer_matches_a_file_which_nobody_else_sees(client, user, colleague, team, signed_in, kept, work):
    share(user, kept, team, Role.VIEWER)
    viewer, known = signed_in(colleague), largest(kept)[0]
    file = io.StringIO()
    writer = csv.DictWriter(file, ["id", *STRANGER, "decision"], extrasaction="ignore")
    writer.writeheader()
    writer.writerows([STRANGER | {"id": "q1", "decision": "=1+1"}, known.cells | {"id": "q2"}])
    upload = {"file": SimpleUploadedFile("asked.csv", file.getvalue().encode())}
    chosen = viewer.post(f"/lists/{kept.pk}/match/file/upload/", upload).url
    work()
    page = viewer.post(chosen).url
    work()
    stranger, found = lines_of(viewer.get(f"{page}files/matches.csv"))
    assert (stranger["id"], stranger["decision"], stranger["surname"]) == ("q1", "no link", "Quarrie")
    assert stranger["decision (file)"] == "'=1+1"
    assert (found["id"], found["entity_id"]) == ("q2", known.entity_id)
    assert [client.get(each).status_code for each in (page, f"{page}files/matches.csv")] == [404, 404]
    assert len(crosswalk(kept)) == 160


def test_settings_regroup_and_merge_the_list_and_a_bad_rule_changes_nothing(client, kept, work):
    page, before = f"/lists/{kept.pk}/settings/", crosswalk(kept)
    assert "shoe_size" in client.post(f"/lists/{kept.pk}/rules/", {"never_link": "shoe_size equal"}).text
    work()
    assert crosswalk(kept) == before
    columns = [name for [name], _, _ in client.get(page).context["merging"].lines]
    client.post(page, {"form": "merging", f"rule-{columns.index('given_name')}": "keep-all"})
    work()
    assert any(
        ";" in line["given_name"] or "|" in line["given_name"] for line in merged(client, kept).values()
    )
    client.post(f"/lists/{kept.pk}/rules/", {"never_link": "surname same"})
    work()
    assert len(set(crosswalk(kept).values())) > len(set(before.values()))


def test_text_from_rows_stays_text_and_out_of_the_audit_trail(client, user, kept, work):
    page, odd = f"/lists/{kept.pk}/", STRANGER | {"id": f"a/{MARKUP}", "city": MARKUP}
    previewed = commands.load(user, kept, "crm", dataset(user, work, [odd]), append=True, consent="none")
    work()
    pages = [client.get(f"{page}operations/{previewed.pk}/")]
    commands.confirm(user, previewed)
    work()
    entity = records.put(user, kept, ("crm", "n2"), STRANGER)
    records.edit_cell(user, kept, entity, "surname", MARKUP)
    typed = {f"field-{store_of(kept).info().fields.index('email')}": STRANGER["email"], "field-0": MARKUP}
    pages += [client.get(f"{page}entities/", {"q": "quarrie"}), client.post(f"{page}match/", typed)]
    pages += [client.get(f"{page}entities/{entity}/", {"edit": "surname"})]
    assert [("&lt;" in each.text, "<img src=x" in each.text) for each in pages] == [(True, False)] * 4
    client.post(f"{page}split/", {"entity": entity, "rows": f"crm/{odd['id']}"})
    assert crosswalk(kept)["n2"] != crosswalk(kept)[odd["id"]]
    events = AuditEvent.objects.filter(subject=kept.pk).order_by("id")
    assert [each.action for each in events] == [
        "create",
        "preview load",
        "load",
        "put record",
        "edit cell",
        "split",
    ]
    assert "img" not in str(list(events.values()))
