"""Du Bois's presence vector, on files whose cells are missing at known rates."""

import numpy as np
import pandas as pd
import pytest

import linkwright

ROWS = 400


def files():
    """Half the people have no phone in either file, so a match has it in both for 1/2, and others for 1/4."""
    random = np.random.default_rng(1)
    a = pd.DataFrame(
        {name: random.integers(40, size=ROWS).astype(str) for name in ("x", "y", "z", "w", "phone")}
    )
    a.loc[: ROWS // 2 - 1, "phone"] = ""
    return a.assign(id=range(ROWS)), a.assign(id=range(ROWS))


def link(**settings):
    return linkwright.link(
        *files(), id="id", method="fellegi-sunter", metric="exact", blocking="full", **settings
    )


@pytest.mark.parametrize("estimate", ["em", "prior"])
def test_it_recovers_how_often_a_column_is_present_in_matches_and_in_other_pairs(estimate):
    model = link(presence=True, estimate=estimate).summary["model"]
    assert (model["m"][-1], model["u"][-1]) == pytest.approx((0.5, 0.25), abs=0.02)
    assert model["m"][5:9] == model["u"][5:9]  # The columns that are always filled say nothing.


def test_a_missing_cell_then_multiplies_the_odds_by_its_own_ratio():
    def odds_without_a_phone(**settings):
        links = link(weights="2/-2", matches=ROWS, level=0.01, **settings).links
        score = links.score[(links.id_a.astype(int) == 0) & (links.id_b.astype(int) == 0)].item()
        return score / (1 - score)

    model = link(weights="2/-2", matches=ROWS, presence=True).summary["model"]
    ratio = (1 - model["m"][-1]) / (1 - model["u"][-1])
    assert ratio < 0.9
    assert odds_without_a_phone(presence=True) == pytest.approx(ratio * odds_without_a_phone(), rel=1e-3)


def test_a_saved_model_keeps_it():
    job = link(presence=True)
    pd.testing.assert_frame_equal(linkwright.link(*files(), id="id", model=job.model).links, job.links)


def test_it_cannot_go_with_empty_cells_that_disagree():
    with pytest.raises(linkwright.InputError, match="can't also count as a disagreement"):
        link(presence=True, missing="disagree")
