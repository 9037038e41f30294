"""An erasure whose worker is killed in each of its steps still ends with nothing of the person left."""

import os
import signal
from concurrent.futures.process import BrokenProcessPool

import pytest
from django.core.management import call_command
from django.db.models import Q
from django.db.models.functions import Now

from core.models import Task
from datasets.services import store
from jobs.models import Job
from jobs.services import commands
from linkwright.spec import Spec
from lists.models import List
from lists.services import commands as list_commands
from lists.services import stores
from privacy.models import PersonRequest
from privacy.services import erasing, receipts, requests
from tests import inside
from tests.privacy import traces
from tests.privacy.people import EMAIL, VALUES, people
from tests.stack import Stack
from worker import leases

# Within the datasets' transaction, between a list's and the record of it, and before old files are removed.
LAST_WORDS = [(receipts, "of_job"), (receipts, "of_entity"), (erasing, "remove_old_files")]


def ask_to_erase():
    call_command("migrate", verbosity=0)
    user = inside.owner()
    job = commands.create(user, "Members", Spec(id_a="id"), store.add_table(user, people(), name="Members"))
    commands.run(user, job)
    inside.work()
    list_commands.keep(user, Job.objects.get(), sources=["crm"])
    inside.work()
    requests.search(user, EMAIL)
    inside.work()
    request = PersonRequest.objects.get()
    requests.erase(user, request, range(len(request.findings)))
    return records()


def records():
    return stores.store_of(List.objects.get()).info().records


def work(killed_at=None):
    if killed_at is not None:
        setattr(*LAST_WORDS[killed_at], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    leases.release_all(None, Q())
    while Task.objects.update(due=Now()):
        inside.work()
    return PersonRequest.objects.values_list("status", "error").get()


def test_it_carries_on_after_each_kill(tmp_path):
    for step in range(len(LAST_WORDS)):
        with Stack(tmp_path) as stack:
            if not step:
                before = stack.call(ask_to_erase)
            with pytest.raises(BrokenProcessPool):
                stack.call(work, step)
        assert traces.in_folder(stack.home, VALUES)
    with Stack(tmp_path) as stack:
        assert stack.call(work) == ("erased", "")
        assert stack.call(records) == before - 3
        assert traces.in_folder(stack.home, VALUES) == {}
