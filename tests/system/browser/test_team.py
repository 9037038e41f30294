"""An admin brings a colleague in, and a script's author reads the API's reference."""

import re
import uuid

from playwright.sync_api import expect

from tests.system.browser.actions import check_usable, press
from tests.system.browser.conftest import PASSWORD


def test_an_invited_colleague_opens_a_shared_job_and_the_trail_says_so(page, sign_in):
    name = f"auditor-{uuid.uuid4().hex[:6]}"
    page.get_by_role("button", name="Try with sample data").first.click()
    expect(page.get_by_role("link", name="Download", exact=True)).to_be_visible()
    job = page.url

    page.locator("#more").click()
    press(page, "Accounts and teams")
    press(page, "New team")
    page.get_by_label("Name", exact=True).fill(f"Team of {name}")
    press(page, "Save")
    page.goto(job)
    press(page, "Share")
    check_usable(page)
    press(page, "Invite someone")
    page.get_by_label("Username").fill(name)
    page.get_by_label(f"Team of {name}").check()
    page.get_by_role("button", name="Make the link").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    link = page.get_by_label("Link", exact=True).input_value()

    press(page, "Now choose what they may do")
    page.get_by_label(f"Team of {name}").select_option("Viewer")
    press(page, "Save")

    other = sign_in()
    other.context.clear_cookies()
    other.goto(link)
    for box in other.get_by_label("New password").all():
        box.fill(PASSWORD)
    other.get_by_role("button", name="Save and sign in").click()
    other.get_by_role("link", name=re.compile("^Sample: ")).click()
    expect(other).to_have_url(job)
    expect(other.get_by_role("link", name="Share")).to_have_count(0)
    assert other.request.get(f"{job}files/report.html").ok

    page.get_by_role("link", name="Who did what with it").click()
    expect(page.get_by_role("listitem").first).to_contain_text(re.compile(rf"{name}\s*Download"))


def test_a_new_token_works_in_the_reference_which_loads_nothing_from_elsewhere(page):
    page.get_by_label("Your account").click()
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What is the token for?").fill("Trying it out")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("New token").input_value()

    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(token)
    page.locator(".auth-container .authorize").click()
    page.locator(".auth-container .btn-done").click()
    page.get_by_text("List Jobs").click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/jobs*") as answer:
        page.get_by_role("button", name="Execute").click()
    assert answer.value.json() == []
