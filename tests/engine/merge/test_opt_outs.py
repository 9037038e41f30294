import pytest

from tests.engine.merge.test_merging import merged
from tests.engine.scored import concluded, lines, table


def rows(header, *values):
    return table(f"id,name,{header}\n" + "\n".join(f"{n},Al,{value}" for n, value in enumerate(values)))


@pytest.mark.parametrize(
    ("header", "usual", "cautious"),
    [
        ("Mail Opt Out", "N", "Y"),
        ("HasOptedOutOfEmail", "false", "true"),
        ("DoNotCall", "0", "1"),
        ("do_not_contact", "no", "✓"),
        ("Unsubscribed", "No", "2024-03-01"),
        ("No post", "N", "X"),
        ("Deceased", "FALSE", "TRUE"),
        ("Consent withdrawn", "N", "Y"),
        ("Email consent", "Y", "N"),
        ("Marketing opt-in", "1", "0"),
        ("Consent", "Given", "Refused"),
        ("OK to phone", "Yes", "No"),
        ("Newsletter", "Y", "N"),
        ("Email status", "subscribed", "unsubscribed"),
        ("Status", "Active", "Deceased"),
    ],
)
def test_the_cautious_value_beats_a_majority_and_survives_an_update_from_either_side(header, usual, cautious):
    assert merged(rows(header, usual, usual, cautious, ""))[header] == cautious
    for old, new in ((cautious, usual), (usual, cautious)):
        master, update = (table(f"id,name,{header}\n{id},Al,{cell}") for id, cell in (("M", old), ("x", new)))
        assert (
            lines(concluded(master, update, pairs={"Mx": 1}, kind="update"), "merged")[0][header] == cautious
        )


@pytest.mark.parametrize(
    "header", ["Gift Aid", "Name of deceased", "Deadline", "Status", "Email", "Mobile no"]
)
def test_other_columns_keep_the_usual_rule(header):
    result = concluded(rows(header, "Poe", "Poe"), pairs={"01": 1})
    assert result.summary["merge_rules"][header]["rule"] == "commonest"


def test_silence_is_neither_an_opt_out_nor_a_refusal():
    assert merged(rows("Opt out", "N", "unknown", ""))["Opt out"] == "N"
    assert merged(rows("Consent", "Y", "N/A", ""))["Consent"] == "Y"


def test_any_can_be_given_to_any_column_and_the_default_overruled():
    assert merged(rows("vip", "N", "N", "Y"), merge_rules={"vip": "any"})["vip"] == "Y"
    assert merged(rows("Opt out", "N", "N", "Y"), merge_rules={"Opt out": "commonest"})["Opt out"] == "N"


def test_an_opt_out_and_a_consent_never_share_a_column():
    a, b = table("id,name,opt_out\na,Al,N"), table("id,name,consent\nb,Al,N")
    row = merged(a, b, columns=["name", {"a": "opt_out", "b": "consent"}])
    assert (row["opt_out"], row["consent"]) == ("N", "N")


def test_an_update_still_takes_news_that_is_no_less_cautious_and_ignores_another_spelling():
    master = table("id,name,status,opt_out\nM,Al,Active,Y\nN,Bo,Deceased,N")
    result = concluded(
        master, table("id,name,status,opt_out\nx,Al,Lapsed,yes"), pairs={"Mx": 1}, kind="update"
    )
    assert lines(result, "merged")[0].items() >= {"status": "Lapsed", "opt_out": "Y"}.items()


def test_a_plain_yes_counts_in_a_column_that_mostly_holds_dates():
    dated = rows("Opted out", "N", "N", "Y", "2020-01-01", "2021-02-03", "2022-04-05")
    result = concluded(dated, pairs=dict.fromkeys(["01", "02", "12", "34", "35", "45"], 1))
    assert lines(result, "merged")[0]["Opted out"] == "Y"
