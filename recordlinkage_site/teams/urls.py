from django.urls import path

from datasets.models import Dataset
from jobs.models import Job, Vocabulary
from lists.models import List
from recordlinkage_site.teams.views import audit_log, people, sharing

app_name = "teams"
urlpatterns = [
    path("people/", people.listing, name="people"),
    path("people/invite/", people.invite, name="invite"),
    path("people/<int:person>/", people.person, name="person"),
    path("people/teams/new/", people.team, name="new-team"),
    path("people/teams/<int:team>/", people.team, name="team"),
    path("people/teams/<int:team>/delete/", people.delete_team, name="delete-team"),
    path("audit/", audit_log.page, name="audit"),
    path("audit/audit.csv", audit_log.download, name="audit-download"),
    path("datasets/<uuid:pk>/sharing/", sharing.sharing, {"model": Dataset}, name="share-dataset"),
    path("vocabularies/<uuid:pk>/sharing/", sharing.sharing, {"model": Vocabulary}, name="share-vocabulary"),
    path("jobs/<uuid:pk>/sharing/", sharing.sharing, {"model": Job}, name="share-job"),
    path("lists/<uuid:pk>/sharing/", sharing.sharing, {"model": List}, name="share-list"),
]
