"""Sampled Bayesian matching, against every matching of a tiny case and against planted truths."""

from functools import cache
from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import betainc, gammaln

import linkwright
from linkwright.methods import bayesian
from linkwright.models.bayesian.likelihood import MAX_DIFFERING
from linkwright.models.bayesian.sampler import sample, split_r_hat
from linkwright.synth.people import generate_two
from recordlinkage_site.cli import main
from tests.engine.people import f1, frame, linked, pairs
from tests.paths import SHARED

# Rivals, twins in both files, a slip, a stranger and an empty cell.
A = frame("""id,given name,surname,born,town
    1,Ann,Lee,1970-03-14,York
    2,Ann,Lee,1970-03-14,Leeds
    3,Robert,Cole,1981-07-21,York
    4,Cy,Young,1955-11-30,""")
B = frame("""id,given name,surname,born,town
    5,Ann,Lee,1970-03-14,York
    6,Ann,Lee,1970-03-14,Bath
    7,Robart,Cole,1981-07-21,York
    8,Cy,Young,1955-11-30,York
    9,Ed,Fox,1990-01-19,Ely""")


def log_marginal(counts, prior, distribution):
    """The probability of these outcomes, with each distribution's Dirichlet prior integrated out."""
    totals = [np.bincount(distribution, each) for each in (prior, prior + counts)]
    return (gammaln(prior + counts) - gammaln(prior)).sum() + (gammaln(totals[0]) - gammaln(totals[1])).sum()


def enumerated(likelihood, candidates, of_pair, sizes):
    """Each pair's posterior and that of each number of matches, by summing over every matching."""
    smaller, larger = sorted(sizes)
    by_pair, by_size = np.zeros(len(candidates)), np.zeros(smaller + 1)
    for size in range(smaller + 1):
        # Each size is as likely as any other, and shares that among its matchings.
        prior = factorial(size) * factorial(smaller - size) * factorial(larger - size)
        for links in map(list, combinations(range(len(candidates)), size)):
            if len({*candidates.left[links], *candidates.right[links]}) < 2 * size:
                continue
            matches = np.bincount(
                likelihood.patterns[of_pair[links]].ravel(), minlength=len(likelihood.pairs)
            )
            weight = prior * np.exp(
                log_marginal(matches, likelihood.prior_m, likelihood.distribution)
                + log_marginal(likelihood.pairs - matches, likelihood.prior_u, likelihood.distribution)
            )
            capped, free = (
                np.bincount(likelihood.distribution, (likelihood.prior_m + matches) * side)
                for side in (likelihood.is_capped, ~likelihood.is_capped)
            )
            weight *= betainc(capped[capped > 0], free[capped > 0], MAX_DIFFERING).prod()
            by_pair[links] += weight
            by_size[size] += weight
    return by_pair / by_size.sum(), by_size / by_size.sum()


@pytest.mark.full
@pytest.mark.parametrize("files", [(A, B), (B, A)], ids=["short first", "long first"])
def test_the_posterior_is_that_of_enumerating_every_matching(files, monkeypatch):
    seen = []

    def watched(*arguments, **settings):
        seen.extend([arguments, sample(*arguments, **settings)])
        return seen[-1]

    monkeypatch.setattr(bayesian, "sample", watched)
    job = linkwright.link(*files, id="id", method="bayesian", sweeps=15_000, level=0.02)
    arguments, posterior = seen
    by_pair, by_size = enumerated(*arguments)
    assert len(by_pair) == 20
    assert np.count_nonzero((by_pair > 0.05) & (by_pair < 0.95)) >= 4
    assert posterior.probability == pytest.approx(by_pair, abs=0.02)
    assert np.bincount(posterior.matches, minlength=5) / 15_000 == pytest.approx(by_size, abs=0.02)
    assert job.links.score.max() == pytest.approx(by_pair.max(), abs=0.02)


@cache
def people():
    made = generate_two(600, 400, seed=3)
    return made.a.table.cells.to_pandas(), made.b.table.cells.to_pandas(), made.truth().to_pandas()


def link(a=None, b=None, **settings):
    a, b = (people()[0] if a is None else a), (people()[1] if b is None else b)
    return linkwright.link(a, b, **{"id": "id", "method": "bayesian", "sweeps": 200} | settings)


job = cache(link)


def draws(job):
    return [pairs(draw) for _, draw in job.table("draws").groupby("draw")]


def test_it_keeps_households_apart_and_counts_the_matches():
    truth, matches = people()[2], job().summary["model"]["links_per_draw"]
    assert f1(job(), truth) > 0.98
    assert matches["low"] <= matches["median"] <= matches["high"]
    assert matches["median"] == pytest.approx(len(truth), rel=0.03)


def test_the_draws_are_one_to_one_and_as_many_as_asked_and_agree_with_the_scores():
    many = link(draws=300)
    table = many.table("draws")
    assert table.draw.unique().tolist() == list(range(1, 301))
    assert not table.duplicated(["draw", "id_a"]).any()
    assert not table.duplicated(["draw", "id_b"]).any()
    shares, links = table.groupby(["id_a", "id_b"]).size() / 300, many.links.set_index(["id_a", "id_b"])
    assert shares[links.index].tolist() == pytest.approx(links.score.tolist(), abs=1e-6)


def test_twins_in_both_files_share_their_partners_evenly():
    a, b, truth = people()
    one, other = a[a.id == truth.id_a[0]], b[b.id == truth.id_b[0]]
    links = link(
        pd.concat([a, one.assign(id="twin a")]), pd.concat([b, other.assign(id="twin b")]), sweeps=1000
    )
    table = links.table("draws")
    assert set(table.id_b[table.id_a == "twin a"]) == {"twin b", truth.id_b[0]}


def test_the_seed_decides_the_draws_and_the_order_of_rows_does_not():
    a, b, _ = people()
    assert draws(link(a[::-1], b.sample(frac=1, random_state=0))) == draws(job()) != draws(link(seed=1))


def test_every_draw_follows_the_reviewers_and_the_rules():
    (one, partner), (other, wrong), (third, refused) = job().links[["id_a", "id_b"]].values[:3]
    for draw in draws(job().decide(one, wrong, "same").decide(third, refused, "different")):
        assert {one, wrong} in draw
        assert not draw & {frozenset(each) for each in [(one, partner), (other, wrong), (third, refused)]}

    a, b, _ = people()
    table = link(never_link="surname differs").table("draws")
    surnames = [
        rows.set_index("id").surname[ids].str.lower().values
        for rows, ids in ((a, table.id_a), (b, table.id_b))
    ]
    assert all(x[0] == y[0] for x, y in zip(*surnames, strict=True) if x and y)


def test_files_with_nobody_in_common_get_no_links():
    a, b, truth = people()
    assert not linked(link(a[~a.id.isin(truth.id_a)], b[~b.id.isin(truth.id_b)]))


@pytest.mark.parametrize("text", ["id,x\n1,a", "id,x\n1,a\n2,a", "id,x,y\n1,a,\n2,,b\n3,,"])
def test_tiny_or_sparse_files_give_a_result(text):
    assert len(link(frame(text), frame(text)).entities) == 2 * text.count("\n")


def test_its_merged_list_is_updated_by_the_automatic_method():
    updated = job().update(people()[1][:20]).summary
    assert (updated["spec"]["method"]["name"], updated["changes"]["added"]) == ("auto", 0)


def test_the_command_line_refuses_draws_of_another_method_before_it_reads(tmp_path):
    (empty := tmp_path / "a.csv").touch()
    done = CliRunner().invoke(main, ["link", str(empty), "--also", "draws", "--out", str(tmp_path / "out")])
    assert "Only the method bayesian draws" in done.output


def test_a_drifting_chain_is_told_from_a_settled_one():
    noise = np.random.default_rng(0).normal(0, 10, 1001)
    assert split_r_hat(noise) < 1.01 < 1.1 < split_r_hat(noise + np.arange(1001) / 20)


def test_what_it_cannot_do_is_refused(monkeypatch):
    with pytest.raises(linkwright.InputError, match="links two files in which nobody is listed twice"):
        linkwright.link(A, method="bayesian")
    with pytest.raises(linkwright.InputError, match="Only the method bayesian draws"):
        linkwright.link(A, B).table("draws")
    monkeypatch.setattr(bayesian, "MAX_DRAWN_LINKS", 40)
    with pytest.raises(linkwright.InputError, match="at most 10 draws"):
        link(A, B)


@pytest.mark.full
@pytest.mark.skipif(not (SHARED / "data").exists(), reason="The labelled sets are not beside the project.")
@pytest.mark.parametrize(("name", "floor"), [("febrl4", 0.99), ("nltcs", 0.84), ("census", 0.9)])
def test_it_reaches_its_floor_on_public_sets(name, floor):
    folder = SHARED / "data" / name
    found = link(folder / "a.csv", folder / "b.csv", truth=folder / "truth.csv")
    assert found.summary["accuracy"]["links"]["f1"] >= floor
