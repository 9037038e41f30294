"""Work on several threads stops soon after it is cancelled."""

from concurrent.futures import CancelledError

import pytest

from linkwright.core.threads import cancelled_when, in_parallel, in_turn


@pytest.mark.parametrize("threads", ["1", "3"])
def test_nested_work_stops_at_the_next_item_once_it_is_cancelled(threads, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_THREADS", threads)
    done = []
    with pytest.raises(CancelledError), cancelled_when(lambda: len(done) >= 5):
        in_parallel(lambda _: list(in_turn(done.append, range(100))), range(4))
    assert 5 <= len(done) < 5 + 3 * 3
    assert in_parallel(abs, [-1, -2]) == [1, 2]
