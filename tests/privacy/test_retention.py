"""Uploads and jobs that expire."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from core.models import AuditEvent, PendingDeletion
from datasets.models import Dataset
from datasets.services import derive
from datasets.services.recipes import Preparation
from jobs.models import Job
from jobs.services import downloads
from linkwright.spec import Spec
from lists.models import List, Suppression
from privacy.services import retention
from tests.api.script import Script
from tests.datasets.test_repeated_uploads import upload
from worker import reconciler


def pass_days(days):
    for model, field in ((Dataset, "created"), (Job, "created"), (AuditEvent, "time")):
        model.objects.update(**{field: F(field) - timedelta(days=days)})
    for _ in range(2):
        retention.expire()
    PendingDeletion.objects.update(due=timezone.now() - timedelta(seconds=1))
    reconciler.sweep()


def test_nothing_expires_by_default(complete):
    pass_days(10_000)
    assert default_storage.exists(Job.objects.get().sources[0].upload)


def test_an_old_upload_goes_but_a_job_keeps_the_rows_that_it_needs(user, admin, complete, dataset_of):
    dataset_of(name="unused.csv")
    retention.change(admin, 30, None)
    pass_days(29)
    assert Dataset.objects.count() == 2
    pass_days(2)
    assert not default_storage.exists(Dataset.objects.get().upload)
    assert b"p1" in downloads.file_response(user, complete, "entities.csv", bom=False).getvalue()


def test_an_uploads_days_start_afresh_when_the_same_file_is_uploaded_again(
    user, admin, signed_in, dataset_of
):
    dataset_of()
    retention.change(admin, 30, None)
    pass_days(29)
    upload(signed_in(user))
    pass_days(29)
    assert default_storage.exists(Dataset.objects.get().upload)
    pass_days(2)
    assert not Dataset.objects.exists()


def test_a_jobs_days_count_from_its_last_use(user, admin, complete):
    retention.change(admin, 1, 30)
    pass_days(20)
    downloads.file_response(user, complete, "summary.json", bom=False)
    pass_days(20)
    assert Job.objects.exists()
    pass_days(11)
    assert (Job.objects.count(), Dataset.objects.count()) == (0, 0)


def test_a_dataset_waits_for_what_was_prepared_from_it(user, admin, members, work):
    pass_days(20)
    derive.prepare(user, "Prepared", members, Preparation(steps=[{"action": "remove", "column": "id"}]))
    work()
    retention.change(admin, 30, None)
    pass_days(20)
    assert Dataset.objects.count() == 2
    pass_days(11)
    assert Dataset.objects.count() == 0


def test_a_list_outlives_its_job_and_its_upload(api, admin, members, finished, work):
    kept = api("POST", "lists", {"job": str(finished(Spec(id_a="id"), members).pk)})["id"]
    before = api("GET", f"lists/{kept}/files/entities.csv")
    retention.change(admin, 1, 1)
    pass_days(2)
    assert (Job.objects.count(), Dataset.objects.count()) == (0, 0)
    assert api("GET", f"lists/{kept}/files/entities.csv") == before


def test_a_suppression_list_stays_while_a_list_goes_by_it(user, admin, members):
    Suppression.objects.create(list=List.objects.create(owner=user, name="Supporters"), dataset=members)
    retention.change(admin, 1, 1)
    pass_days(2)
    assert Dataset.objects.get().upload_removed


def test_only_an_admin_sets_it_and_the_page_asks_before_deleting(api, user, admin, signed_in, complete):
    days = {"upload_days": 5, "job_days": 5}
    api("PUT", "retention", days, expect=403)
    assert signed_in(user).post("/retention/", days).status_code == 404
    pass_days(6)
    assert "deletes 1 job, 1 dataset" in signed_in(admin).post("/retention/", days).text
    assert api("GET", "retention") == dict.fromkeys(days)
    signed_in(admin).post("/retention/", days | {"confirmed": "5 5"})
    assert api("GET", "retention") == days
    assert Script(admin)("PUT", "retention", dict.fromkeys(days)) == dict.fromkeys(days)
