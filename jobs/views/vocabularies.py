"""A complete job's vocabulary with what its reviewers' answers suggest, and the saved vocabularies."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from core.views.file_names import named_after
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import Context, delete_view, subject_view
from jobs.forms.vocabulary import VocabularyForm
from jobs.models import Job, Vocabulary
from jobs.services import commands, vocabularies
from jobs.views.frame import result_tab
from linkwright.core.wording import counted

_PER_PAGE = 30


@result_tab("jobs/review/vocabulary.html", post=Role.EDITOR)
def of_job(request: UserRequest, job: Job) -> Context | HttpResponse:
    compared, sources = job.resolved_spec.columns, range(len(job.sources))
    columns = [name for column in compared for source in sources for name in column.names_in(source)]
    about = job.spec.vocabulary, columns, vocabularies.suggested(job)
    form = VocabularyForm(request.POST or None, request.FILES or None, request.user, *about)
    if not form.is_valid():
        return {"form": form, "read_only": not job.allows(request.user, Role.EDITOR)}
    with told_to_user(request):
        if form.result != job.spec.vocabulary:
            commands.revise(request.user, job, vocabulary=form.result)
            return redirect(job)
        messages.info(request, "Nothing was changed. Tick a suggestion, or add an entry.")
    return redirect("jobs:vocabulary", job.pk)


@subject_view(Job, get=None, post=Role.VIEWER)
def save_copy(request: UserRequest, job: Job) -> HttpResponse:
    with told_to_user(request):
        made = vocabularies.create(request.user, request.POST.get("name", ""), job.spec.vocabulary)
        messages.success(request, f"Saved as {made.name}. It is under More, in Vocabularies.")
    if job.is_complete or not job.allows(request.user, Role.EDITOR):
        return redirect("jobs:vocabulary", job.pk)
    return redirect("jobs:step", job.pk, "vocabulary")


@require_http_methods(["GET", "HEAD", "POST"])
def saved(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            made = vocabularies.create(request.user, request.POST.get("name", ""), ())
            return redirect(made)
        return redirect("jobs:vocabularies")
    own = Vocabulary.for_user(request.user, Role.VIEWER).select_related("owner")
    return render(request, "jobs/vocabularies/list.html", {"page": page_of(request, own, _PER_PAGE)})


@subject_view(Vocabulary, post=Role.EDITOR)
def detail(request: UserRequest, vocabulary: Vocabulary) -> HttpResponse:
    form = VocabularyForm(request.POST or None, request.FILES or None, request.user, vocabulary.entries)
    if form.is_valid():
        vocabularies.change(request.user, vocabulary, form.result)
        messages.success(request, f"Saved, with {counted(len(form.result), 'entry,entries')}.")
        return redirect(vocabulary)
    read_only = not vocabulary.allows(request.user, Role.EDITOR)
    context = {"vocabulary": vocabulary, "form": form, "read_only": read_only}
    return render(request, "jobs/vocabularies/detail.html", context)


@subject_view(Vocabulary)
def file(request: UserRequest, vocabulary: Vocabulary) -> HttpResponseBase:
    response = vocabularies.download(request.user, vocabulary, bom=True)
    return named_after(vocabulary, vocabularies.FILE, response)


delete = delete_view(Vocabulary, subjects.delete, "jobs/vocabularies/delete.html", then="jobs:vocabularies")
