from jobs.services import commands, decisions
from linkwright.spec import Spec

SUPPORTERS = """id,name,postcode,dob,joined,last_updated,Mail Opt Out
10001,Ann Cole,43210,1970-01-02,2019-01-01,2020-01-01,N
10002,Ann Cole,43210,1970-01-02,2019-01-01,2021-01-01,N
10003,Ann Cole,44101,1970-01-02,2018-01-01,2019-01-01,Y
"""


def test_an_opt_out_is_kept_and_the_pages_say_so_and_offer_only_real_dates(
    client, finished, dataset_of, table
):
    job = finished(Spec(id_a="id", columns=["name"], method="tolerance", level=1), dataset_of(SUPPORTERS))
    assert [row["Mail Opt Out"] for row in table(job, "merged")] == ["Y"]
    for address in ("merged", "merged/rules"):
        page = client.get(f"/jobs/{job.pk}/{address}/")
        assert "<b>Mail Opt Out</b> is yes if any row says yes" in page.text
    form = page.context["form"]
    assert [name for name, _ in form.fields["by-0"].choices] == ["last_updated", "joined"]
    assert form.lines[-1][1].initial == "any"


def test_splitting_off_the_row_that_others_were_joined_to_keeps_them_together(user, job, groups):
    for row in (5, 7):
        groups(job)
        decisions.join(user, job, 3, row)
    assert "m3 m5 m7" in groups(job)
    decisions.split(user, job, [3])
    assert "m5 m7" in groups(job)


def test_the_wizard_previews_what_each_rule_joins_and_parts(user, client, dataset_of, work):
    firms = [
        f"{name},{20 + n}-53807{n}2,Ely" for n, name in enumerate(["Acme", "Bolt", "Cogs", "Dyno", "Echo"])
    ]
    firms += ["<b>Zed</b>,20-5380702,Rye", "Fuse,PENDING,Hull", "Gear,PENDING,Bath", "Bolt,21-5380712,Leeds"]
    spec = Spec(kind="dedupe", always_link="tax_id", never_link="name + city differs")
    job = commands.create(
        user, "Firms", spec, dataset_of("name,tax_id,city\n" + "\n".join(firms)), draft=True
    )
    assert "Trying the rules" in client.get(f"/jobs/{job.pk}/setup/rules/").text
    client.post(f"/jobs/{job.pk}/setup/rules/try/")
    work()
    page = client.post(f"/jobs/{job.pk}/setup/rules/try/")
    always, never = page.context["counted"]["rules"]
    assert (always["pairs"], always["rows"], never["pairs"]) == (1, 2, 1)
    assert always["notes"] == ["Rules treat stand-ins in tax_id as empty: 'PENDING' (2)."]
    assert "&lt;b&gt;Zed" in page.text
    assert "Leeds" in page.text
