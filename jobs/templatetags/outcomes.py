"""What a complete job came to, in a few words."""

from typing import Any

from django import template

from core.figures import number
from linkwright.core.wording import counted

register = template.Library()


@register.filter
def outcome(job: Any) -> str:
    """`job` has its summary's `counts` as an attribute, as the list of jobs fetches it."""
    rows, merged = sum(dataset.rows for dataset in job.sources), job.counts["entities"]
    if len(job.sources) == 1:
        return f"{counted(rows - merged, 'duplicate')} removed"
    return f"{counted(rows, 'row')} merged into {number(merged)}"
