import logging
import sys
from importlib import import_module

import psycopg2
import pytest
from django.apps import apps

from jobs.results.files import NotCurrent
from jobs.services import downloads
from linkwright.spec import Spec
from recordlinkage_site.server.logs import Impersonal
from worker import reconciler

restore_opt_outs = import_module("jobs.migrations.0005_restore_opt_outs")


def test_after_an_upgrade_a_list_that_may_have_lost_an_opt_out_waits_to_be_made_again(
    user, dataset_of, finished, work
):
    spec = Spec(method="tolerance", columns=["name"], level=1)
    opted_out, plain = (
        finished(spec, dataset_of(f"name,{column}\nAnn Lee,{one}\nAnn Lee,{other}\nBob Day,\n"))
        for column, one, other in (("Newsletter", "yes", "no"), ("phone", "0113 496 0001", "0113 496 0002"))
    )
    restore_opt_outs.outdate(apps, None)

    def merged(job):
        return downloads.file_response(user, job, "merged.csv", bom=False).getvalue().decode()

    assert "Ann Lee" in merged(plain)
    with pytest.raises(NotCurrent):
        merged(opted_out)
    reconciler.finalise_outdated()
    work()
    assert "Ann Lee,no" in merged(opted_out)


def test_the_locks_of_a_frozen_worker_are_freed_and_nobody_elses(postgres):
    url = postgres.new_database()
    frozen, other, own = (psycopg2.connect(url, application_name=name) for name in ("far-1", "far-2", "own"))
    for number, each in enumerate((frozen, other)):
        each.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [number])
    cursor = own.cursor()
    reconciler.end_transactions(cursor, ["far-1"])
    cursor.execute("SELECT pg_advisory_xact_lock(0)")
    cursor.execute("SELECT pg_try_advisory_xact_lock(1)")
    assert cursor.fetchone() == (False,)
    for each in (frozen, other, own):
        each.close()


def test_a_librarys_account_of_an_error_is_not_logged():
    try:
        raise KeyError("quillfeather".title())
    except KeyError as error:
        record = logging.LogRecord("celery", logging.ERROR, "", 0, "Raised %r", (error,), sys.exc_info())
    logged = Impersonal().format(record)
    assert "KeyError" in logged
    assert "Quillfeather" not in logged
