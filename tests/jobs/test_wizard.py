import pytest
from django.forms import CheckboxInput

from datasets.models import Dataset
from jobs.models import Job
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Choice


class Wizard:
    """Sends each step as a browser would: what the page shows, with some answers changed."""

    def __init__(self, client):
        self.client, self.page = client, client.get("/jobs/new/", follow=True)

    @property
    def form(self):
        return self.page.context["form"]

    @property
    def slug(self):
        return self.page.context["slug"]

    def send(self, go="next", **answers):
        shown = {field.name: field.value() for field in self.form}
        ticks = [field.name for field in self.form if isinstance(field.field.widget, CheckboxInput)]
        sent = {k: v for k, v in (shown | answers).items() if v is not None and (v or k not in ticks)}
        self.page = self.client.post(self.page.wsgi_request.get_full_path(), sent | {"go": go}, follow=True)
        return self

    def line(self, label):
        return next(line for line in self.form.lines if line.column.label == label)

    def ticked(self):
        return [line.column.label for line in self.form.lines if line.use.value()]


@pytest.fixture
def at_method(client, dataset_of):
    return Wizard(client).send(kind="dedupe").send(dataset=dataset_of().pk)


def test_the_automatic_method_is_the_default_and_skips_the_parameters(at_method):
    assert at_method.send().slug == "columns"
    assert at_method.ticked() == ["given", "surname", "city", "phone"]
    assert at_method.send().slug == "review"
    job = Job.objects.get()
    assert (job.name, job.status, job.spec.method.name, job.spec.id_a) == (
        "Duplicates in people.csv",
        "ready",
        "auto",
        "id",
    )
    assert job.spec.columns == ()  # So that they are chosen from all the rows, as on the command line.


@pytest.mark.full
def test_every_declared_method_and_metric_is_offered_with_its_parameters(at_method):
    for declared in [*METHODS, *METRICS]:
        assert f'value="{declared.name}"' in at_method.page.text
    for metric in METRICS:
        at_method.send(method="tolerance", metric=metric.name)
        assert len(at_method.form.metric.fields) == len(metric.parameters)
        assert at_method.send("back").slug == "method"
        assert metric.settings(Job.objects.get().spec.metric) == metric.settings(Choice(name=metric.name))


def test_going_back_keeps_every_answer(at_method):
    wizard = at_method.send(method="tolerance", metric="qgram").send(
        **{"metric-qgram-q": "3", "missing": "disagree"}
    )
    wizard.send("start", **{wizard.line("city").use.name: False}).send(name="Mine").send().send()
    assert (wizard.form["metric-qgram-q"].value(), wizard.form["missing"].value()) == ("3", "disagree")
    assert wizard.send().ticked() == ["given", "surname", "phone"]
    assert "21 comparisons" in wizard.send().page.text


def test_a_bad_parameter_says_what_to_change(at_method):
    wizard = at_method.send(method="tolerance", metric="jaro").send(**{"metric-jaro-threshold": "85"})
    assert wizard.slug == "parameters"
    assert "must be at most 1, not 85" in wizard.page.text
    crossed = wizard.send(**{"metric-jaro-threshold": "0.9", "metric-jaro-upper": "0.8"})
    assert (crossed.slug, "upper must be at least threshold" in crossed.page.text) == ("parameters", True)


def test_number_columns_start_unticked_under_a_phonetic_metric_and_say_why(at_method):
    wizard = at_method.send(method="tolerance", metric="soundex").send()
    assert wizard.ticked() == ["given", "surname", "city"]
    assert wizard.line("phone").notes == [METRICS["soundex"].unsuitable]


def test_a_column_can_have_a_metric_of_its_own(at_method):
    wizard = at_method.send(method="tolerance").send()
    key = wizard.line("surname").key
    wizard.send(**{f"{key}-metric": "soundex", f"{key}-soundex-length": "6"})
    metric = Job.objects.get().spec.columns[1].metric
    assert (metric.name, metric.parameters["length"]) == ("soundex", 6)


def test_the_id_column_and_no_column_at_all_are_refused(at_method):
    wizard = at_method.send()
    assert "holds the ids" in wizard.send(**{wizard.line("id").use.name: True}).page.text
    assert (
        "at least one column" in wizard.send(**{line.use.name: False for line in wizard.form.lines}).page.text
    )


def test_columns_named_and_split_differently_can_be_paired(client, dataset_of):
    other = dataset_of("who,x9\nAnna Meyer,Bern\nRudolf Kowalczyk,Gdansk\n", "other.csv")
    wizard = Wizard(client).send(kind="merge").send(dataset=dataset_of().pk).send(dataset=other.pk)
    wizard.send(method="tolerance").send()
    city = wizard.line("city")
    answers = {line.use.name: line is city for line in wizard.form.lines} | {f"{city.key}-b": '["x9"]'}
    wizard.send(**answers, join_a=["given", "surname"], join_b=["who"])
    columns = [(column.a, column.b) for column in Job.objects.get().spec.columns]
    assert columns == [(("city",), ("x9",)), (("given", "surname"), ("who",))]


def test_a_first_column_of_codes_names_the_rows_unless_both_files_share_it(client, dataset_of):
    def ids(header_a, header_b):
        a = dataset_of(f"{header_a},surname\n71935,Meyer\n20488,Keller\n55102,Roth\n", "a.csv")
        b = dataset_of(f"{header_b},surname\nL-1,Meier\nL-2,Kohler\nL-3,Roth\n", "b.csv")
        form = Wizard(client).send(kind="merge").send(dataset=a.pk).send(dataset=b.pk).send().form
        return form["id_a"].value() or None, form["id_b"].value() or None

    assert ids("mrn", "Fall") == ("mrn", "Fall")
    assert ids("passport", "passport") == (None, None)


def test_another_dataset_starts_the_columns_afresh(at_method, dataset_of):
    wizard = at_method.send()
    wizard.send("a", **{wizard.line("city").use.name: False})
    wizard.send("review", dataset=dataset_of("company,town\nAcme Ltd,Bern\n", "firms.csv").pk)
    assert (wizard.slug, wizard.ticked()) == ("columns", ["company", "town"])


def test_a_step_cannot_be_left_forward_unanswered_but_can_be_left_back(client):
    wizard = Wizard(client).send().send()
    assert "Upload a file, or choose a dataset" in wizard.page.text
    assert client.get(f"/jobs/{Job.objects.get().pk}/setup/columns/").url.endswith("/setup/a/")
    assert wizard.send("back").slug == "start"


def test_a_job_too_large_to_finish_is_refused_at_the_review(at_method, monkeypatch):
    monkeypatch.setattr("linkwright.methods.tolerance.cost.MAX_COMPARISONS", 20)
    page = at_method.send(method="tolerance").send().send().page.text
    assert "would compare 21 pairs" in page
    assert "/run/" not in page


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_the_review_tells_how_long_the_job_will_take(at_method, method, monkeypatch):
    at_method.send(method=method)
    while at_method.slug != "review":
        at_method.send()
    assert "That is a few seconds" in at_method.page.text
    monkeypatch.setattr("linkwright.methods.cost._TRAINING_SECONDS", 120)
    assert "That is about 2 min" in at_method.client.get(at_method.page.wsgi_request.path).text


def test_the_wizard_never_drops_a_result(client, complete):
    response = client.post(f"/jobs/{complete.pk}/setup/start/", {"kind": "merge"}, follow=True)
    assert "make a copy" in response.text
    assert Job.objects.get().is_complete


def test_a_dataset_of_someone_else_cannot_be_chosen(client, dataset_of, django_user_model):
    theirs = dataset_of()
    Dataset.objects.update(owner=django_user_model.objects.create_user("other"))
    assert Wizard(client).send().send(dataset=theirs.pk).slug == "a"
    client.post(f"/jobs/new/?dataset={theirs.pk}", {"kind": "dedupe"})
    assert not Job.objects.filter(input_datasets=theirs).exists()


def test_the_columns_step_warns_of_stand_ins_and_of_an_assumed_date_order_and_takes_changes(
    client, dataset_of
):
    rows = "surname,born,phone\nMeyer,03/04/1980,999-999-9999\n"
    rows += "Keller,05/06/1975,555 0101\nRoth,01/02/1990,555 0177\n"
    wizard = Wizard(client).send().send(dataset=dataset_of(rows).pk).send()
    assert "whether the day or the month comes first" in wizard.line("born").notes[0]
    assert "999-999-9999" in wizard.line("phone").notes[0]
    assert "Assumed: day first" in wizard.page.text
    born, phone = wizard.line("born").key, wizard.line("phone").key
    wizard.send(**{f"{born}-date_order": "month-first", f"{phone}-kind": "identifier"})
    chosen = [(column.kind, column.date_order) for column in Job.objects.get().spec.columns]
    assert chosen == [("surname", None), ("birth_date", "month-first"), ("identifier", None)]


PRODUCTS = "sku,title\n" + "".join(f"K-{number},Lamp of {number} watts\n" for number in [*range(10, 20), 17])
REPEATED_SKU = "sku can’t be the id of shop.csv, because 2 rows have the value “K-17”."


def test_the_columns_step_says_why_a_likely_id_is_not_offered(client, dataset_of):
    wizard = Wizard(client).send(kind="dedupe").send(dataset=dataset_of(PRODUCTS, "shop.csv").pk).send()
    assert not wizard.form["id_a"].value()
    assert REPEATED_SKU in wizard.page.text


def test_a_chosen_id_with_a_repeated_value_is_refused_and_not_dropped(client, dataset_of):
    wizard = Wizard(client).send(kind="dedupe").send(dataset=dataset_of(PRODUCTS, "shop.csv").pk).send()
    job = Job.objects.get()
    job.spec_json["id_a"] = "sku"
    job.save()
    wizard.page = client.get(wizard.page.wsgi_request.get_full_path())
    assert '<option value="sku" selected>' in wizard.page.text
    assert wizard.send().slug == "columns"
    assert wizard.form.non_field_errors() == [f"{REPEATED_SKU} Choose another id, or mend the file."]
    assert wizard.send(id_a="").slug == "review"
