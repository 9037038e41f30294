"""Double clicks, held keys, Back, and Next pressed too soon."""

from playwright.sync_api import expect

from tests.examples import MEMBERS, PEOPLE, SPEC
from tests.system.browser.actions import begin_job, check_usable, press, shown_pair, upload, wait_for_result


def members_job(name):
    """Queue a job with seven doubtful pairs for this account, and return its address."""
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile

    from datasets.services import store
    from jobs.services import commands

    user = User.objects.get(username=name)
    dataset = store.add(user, SimpleUploadedFile("members.csv", MEMBERS.encode()))
    job = commands.create(user, "Members", SPEC, dataset)
    commands.run(user, job)
    return f"/jobs/{job.pk}/"


def slow_double_click(page, button):
    """The second click comes after the first has had its effect."""
    expect(button).to_be_enabled()  # Buttons rest for a moment when a new pair shows.
    button.hover()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(450)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_double_click_or_a_held_key_acts_once(sign_in, stack):
    page = sign_in("hurried")
    job = stack.call(members_job, "hurried")
    page.goto(job)
    wait_for_result(page)
    page.goto(f"{job}review/doubt/")
    count, same = page.locator("[data-count]"), page.get_by_role("button", name="Same")
    same.dblclick()
    expect(count).to_contain_text("1 answered")
    slow_double_click(page, same)
    expect(count).to_contain_text("2 answered")
    expect(same).to_be_enabled()
    same.focus()
    for _ in range(8):
        page.keyboard.down("Enter")
        page.wait_for_timeout(100)
    page.keyboard.up("Enter")
    expect(count).to_contain_text("3 answered")
    waiting = shown_pair(page)
    slow_double_click(page, page.get_by_role("button", name="Undo"))
    expect(count).to_contain_text("2 answered")
    assert shown_pair(page) != waiting

    page.goto(f"{job}settings/")
    sent_together = """async button => {
        const send = () => fetch(button.form.action, {method: "POST", body: new FormData(button.form)});
        return (await Promise.all([send(), send(), send()])).map(answer => answer.url);
    }"""
    assert len(set(page.locator("#copy-and-change").evaluate(sent_together))) == 1
    page.goto("/")
    expect(page.get_by_role("link", name="Copy of Members", exact=True)).to_have_count(1)


def test_back_and_reload_make_nothing_twice(page):
    page.goto("/jobs/new/")
    press(page, "Next")
    first = page.url
    page.go_back()
    press(page, "Next")
    assert page.url == first

    page.goto("/accounts/tokens/")
    page.get_by_label("What is the token for?").fill("Monthly")
    page.get_by_role("button", name="Make a token").dblclick()
    expect(page.get_by_role("heading", name="Copy your new token now")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Revoke Monthly")).to_have_count(1)


def test_next_waits_for_an_upload_and_each_dataset_is_previewed_in_view(page, tmp_path):
    people, firms = tmp_path / "people.csv", tmp_path / "firms.csv"
    people.write_text(PEOPLE)
    firms.write_text("company,town\nAcme Ltd,Bern\n")
    begin_job(page, "Find duplicates in one file", people)
    press(page, "Back")
    held = []
    page.route("**/upload/", lambda route: held.append(route))
    with page.expect_request("**/upload/"):
        page.locator("input[type=file]").set_input_files(firms)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("firms.csv is still being uploaded")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_role("cell", name="Acme Ltd")).to_be_in_viewport()
    page.unroute("**/upload/")

    page.get_by_label("people.csv").check()
    expect(page.get_by_role("cell", name="Kowalczyk").first).to_be_in_viewport()
    check_usable(page)

    broken = tmp_path / "broken.xlsx"
    broken.write_bytes(b"PK\x03\x04 not a workbook")
    upload(page, broken)
    expect(page.get_by_text("Nothing else has changed")).to_be_visible()
    expect(page.get_by_label("people.csv")).to_be_checked()
