"""A page that refreshes itself while a list is made must not stop before it shows the list."""

import pytest

from lists.services import commands, lifecycle
from tests.lists.supporters import finished_job


@pytest.mark.parametrize("address", ["/lists/", "/lists/{pk}/"])
def test_work_that_ends_while_the_page_is_made_is_shown_or_asked_for_again(
    address, client, user, work, monkeypatch
):
    kept = commands.keep(user, finished_job(user, work), sources=["crm"])
    current = lifecycle.current

    def once_the_work_has_ended(asked):
        monkeypatch.setattr(lifecycle, "current", current)
        work()
        return current(asked)

    monkeypatch.setattr(lifecycle, "current", once_the_work_has_ended)
    page = client.get(address.format(pk=kept.pk)).text
    assert lifecycle.current is current
    assert "160 rows" in page or 'hx-trigger="every' in page
