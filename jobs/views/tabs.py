"""The job page's five tabs, and the pages under each."""

from collections.abc import Callable
from dataclasses import dataclass

from django.urls import reverse

from jobs.models import Job
from jobs.results.reasons import can_explain
from linkwright.schema.meanings import Meaning
from linkwright.schema.schema import Schema


def _complete(job: Job) -> bool:
    return job.is_complete


def _always(job: Job) -> bool:
    return True


def _compares_organisations(job: Job) -> bool:
    types = Schema(job.resolved_spec.columns).types
    has_organisation = any(kind.meaning is Meaning.ORGANISATION for kind in types)
    return has_organisation and not any(kind.names_person for kind in types)


@dataclass(frozen=True)
class Page:
    view: str  # The name of a URL that takes the job's id alone.
    label: str
    shown: Callable[[Job], bool] = _complete


def when(condition: Callable[[Job], object]) -> Callable[[Job], bool]:
    """Return a `Page.shown` for a page that only some complete jobs have."""
    return lambda job: job.is_complete and bool(condition(job))


# A tab opens on the first of its pages that is shown. A new page joins one of these five.
TABS = {
    "Overview": [
        Page("jobs:overview", "Summary", _always),
        Page("jobs:settings", "Settings", _always),
    ],
    "Review": [
        Page("jobs:review", "Questions"),
        Page("jobs:patterns", "Patterns"),
        Page("jobs:entities", "Groups"),
        Page("jobs:pairs", "Pairs"),
        Page("jobs:why-not", "Why not?"),
        Page("jobs:vocabulary", "Vocabulary"),
    ],
    "Merged list": [
        Page("jobs:merged", "Merged rows"),
        Page("jobs:changes", "What changed", when(lambda job: job.summary["changes"])),
        Page("jobs:merge-rules", "Merge rules"),
        Page("jobs:suppression", "Suppression"),
        Page("jobs:mailing", "Mailing"),
        Page("jobs:related", "Related companies", when(_compares_organisations)),
        Page("jobs:merge-plan", "Merge plan"),
        Page("lists:keep", "Keep as a list"),
    ],
    "Accuracy": [
        Page("jobs:accuracy", "How accurate"),
        Page("jobs:link-rates", "Who gets linked"),
        Page("jobs:costs", "Costs"),
        Page("jobs:model", "Model", can_explain),
    ],
    "Downloads": [
        Page("jobs:downloads", "Files"),
    ],
}


@dataclass(frozen=True)
class Link:
    label: str
    address: str
    is_current: bool


def navigation(job: Job, view: str) -> dict[str, list[Link]]:
    """Return the `tabs` and the current tab's `pages`, for the page whose URL is named `view`."""
    tabs, current = [], []
    for label, pages in TABS.items():
        links = [
            Link(page.label, reverse(page.view, args=[job.pk]), page.view == view)
            for page in pages
            if page.shown(job)
        ]
        is_current = any(link.is_current for link in links)
        if links:
            tabs.append(Link(label, links[0].address, is_current))
        if is_current:
            current = links
    return {"tabs": tabs, "pages": current}
