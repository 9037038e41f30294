"""An admin's page that sets how long uploads and jobs are kept."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.http import UserRequest
from core.services.sharing import require_admin
from privacy.models import Retention
from privacy.services import retention


class RetentionForm(forms.Form):
    upload_days = forms.IntegerField(
        label="Days to keep uploads",
        required=False,
        min_value=1,
        max_value=retention.MAX_DAYS,
        help_text="Then the dataset is deleted. If a job still uses it, only the original file goes for now.",
    )
    job_days = forms.IntegerField(
        label="Days to keep jobs",
        required=False,
        min_value=1,
        max_value=retention.MAX_DAYS,
        help_text="Counted from when anyone last ran, reviewed, changed or downloaded the job.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: UserRequest) -> HttpResponse:
    """Settings that would delete something at once are confirmed first."""
    require_admin(request.user)
    now = retention.current()
    initial = {"upload_days": now.upload_days, "job_days": now.job_days}
    form = RetentionForm(request.POST if request.method == "POST" else None, initial=initial)
    due = {}
    if form.is_valid():
        due = {
            name: each.count()
            for name, each in vars(retention.expired(Retention(**form.cleaned_data))).items()
        }
        asked = "{upload_days} {job_days}".format(**form.cleaned_data)
        if not any(due.values()) or request.POST.get("confirmed") == asked:
            retention.change(request.user, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("privacy:retention")
        due["asked"] = asked
    return render(request, "privacy/retention.html", {"form": form, "due": due})
