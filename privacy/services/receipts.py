"""What an erasure did and could not do, in lines that hold none of the person's values."""

from collections import Counter

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from core.models import Owned, Role
from core.models.sharing import owned_models
from core.services.subjects import visible_names
from datasets.models import Dataset
from linkwright.core.wording import counted
from lists.models import List, Operation
from privacy.models import PersonRequest
from privacy.services.findings import OTHER_SHEETS, Held, Visible
from privacy.services.in_jobs import Cleaned

# `text`, and the `kind` and id (`subject`) of what it is about. Names are looked up when it is shown.
Line = dict[str, str]


def line(subject: Owned | None, text: str) -> Line:
    if subject is None:
        return {"kind": "", "subject": "", "text": text}
    return {"kind": str(subject._meta.verbose_name), "subject": str(subject.pk), "text": text}


def of_dataset(dataset: Dataset, rows: int) -> Line:
    done = f"{counted(rows, 'row')} emptied." if rows else "Their ids were replaced."
    return line(dataset, f"{done} The file as it was uploaded is deleted." if dataset.has_upload else done)


def of_job(cleaned: Cleaned) -> Line:
    sentences = ["Its result was made again without them." if cleaned.folder else "It had no result yet."]
    if cleaned.decisions:
        sentences.append(f"{counted(len(cleaned.decisions), 'decision')} about them deleted.")
    if cleaned.edits:
        sentences.append(f"{counted(len(cleaned.edits), 'hand edit')} deleted.")
    if cleaned.loses_truth:
        sentences.append("Its known matches no longer fit, and were taken off it.")
    return line(cleaned.job, " ".join(sentences))


def of_entity(kept: List, entity_id: str) -> Line:
    return line(kept, f"Every record of {entity_id}, with its history. A later load won’t bring them back.")


def unreached(request: PersonRequest, visible: Visible, found: list[Held]) -> list[Line]:
    """Return where the person's values may still be, once the chosen findings are erased."""
    chosen = [each for each in found if each.number in request.chosen]
    people = {each.finding.person for each in chosen}
    locked = Counter(each.subject for each in chosen if not each.may_erase)
    left = Counter(each.subject for each in found if each.finding.person in people and each not in chosen)
    lines = [
        line(subject, f"{counted(count, 'record')} left, because you may not edit it. Ask {subject.owner}.")
        for subject, count in locked.items()
    ]
    lines += [
        line(subject, f"{counted(count, 'record')} found with theirs, which you did not tick.")
        for subject, count in left.items()
    ]
    erased_from = {each.subject for each in chosen if each.may_erase}
    for gap in request.unsearched:
        dataset = visible.datasets.get(gap["subject"])
        is_deleted = gap["why"] == OTHER_SHEETS and dataset in erased_from  # With the uploaded file.
        if dataset and not is_deleted:
            lines.append(line(dataset, gap["why"]))
    loaded = Operation.objects.filter(kind__in=("keep", "load")).exclude(finished__lt=request.created)
    since: list[Owned] = [each for each in visible.datasets.values() if each.created > request.created]
    since += List.for_user(visible.user, Role.VIEWER).filter(pk__in=loaded.values("list"))
    lines += [line(each, "It got rows after the search began. Search again to be sure.") for each in since]
    lines += [
        line(each, "It was made from rows that held them, and isn’t shared with you.")
        for each in _made_from([each.subject for each in chosen if isinstance(each.subject, Dataset)])
        if str(each.pk) not in visible.datasets and not each.allows(visible.user, Role.VIEWER)
    ]
    return lines + [line(None, text) for text in _beyond_the_server()]


def _made_from(datasets: list[Dataset]) -> list[Owned]:
    """Return the datasets, with all the datasets and lists that were made from them."""
    made = list(dict.fromkeys(datasets))
    for source in made:  # The list grows while it is walked.
        made += [each for each in source.derived.all() if each not in made]
    lists = List.objects.filter(job__input_datasets__in=made) | List.objects.filter(
        operations__dataset__in=made
    )
    return [*made, *lists.distinct()]


def _beyond_the_server() -> list[str]:
    texts = [
        "Backups made before now. Restoring one erases this person again only if it finds this server’s "
        "erasure log.",
        "Files that people have downloaded, and the systems that the rows came from or went to.",
        "Anything on this server that isn’t shared with you. It was not searched.",
    ]
    if connection.vendor == "postgresql":
        texts.append("PostgreSQL’s old row versions and write-ahead log, until it reuses their space.")
    if settings.STORAGES["default"]["BACKEND"].endswith("S3Storage"):
        texts.append("Earlier versions of files, if the bucket keeps versions.")
    return texts


def named(user: User, lines: list[Line]) -> list[Line]:
    """Return the lines, each with the `name` by which this user may know its subject."""
    ids, names = [each["subject"] for each in lines if each["subject"]], {"": ""}
    for model in owned_models():
        for subject in model._default_manager.filter(pk__in=ids).select_related("owner"):
            names[str(subject.pk)] = f"One that belongs to {subject.owner}"
    names |= {str(pk): name for pk, name in visible_names(user, ids).items()}
    return [each | {"name": names.get(each["subject"], "Since deleted")} for each in lines]
