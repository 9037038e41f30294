"""A rule that compares long text by a metric hears that its job was cancelled."""

import numpy as np
import pytest

from linkwright import pipeline
from linkwright.core.pairs import NO_PAIRS
from linkwright.progress import Progress
from linkwright.rules.preview import rule_effects
from tests.engine.methods.tolerance_jobs import settled, table

NOTES = table([(f"note {number} " * 30,) for number in range(6)], ["notes"])
RULE = "notes:smith-waterman"


class CancelsRules(Progress):
    def advance(self, done, doing):
        if doing == "Applying the rules":
            raise InterruptedError


@pytest.mark.parametrize(
    "settings",
    [
        {"method": {"name": "rules", "parameters": {"rules": RULE}}},
        {"always_link": RULE},
        {"never_link": RULE},
    ],
)
def test_a_job_stops_within_a_rule(settings):
    with pytest.raises(InterruptedError):
        pipeline.run(*settled(NOTES, **settings), CancelsRules())


def test_a_preview_stops_within_a_rule():
    with pytest.raises(InterruptedError):
        rule_effects(*settled(NOTES, always_link=RULE), np.arange(6), NO_PAIRS, CancelsRules())
