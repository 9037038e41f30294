from django.urls import path

from core.models import Role
from lists.views import downloads, entities, index, loading, matching, merged, settings, suppression, teaching

app_name = "lists"
_TO_LOAD = {"then": "lists:load", "role": Role.EDITOR}
_TO_MATCH = {"then": "lists:match-file", "role": Role.VIEWER}
_TO_SUPPRESS = {"then": "lists:suppression", "role": Role.EDITOR}
urlpatterns = [
    path("lists/", index.index, name="index"),
    path("lists/new/", index.new, name="new"),
    path("jobs/<uuid:pk>/keep/", index.keep, name="keep"),
    path("lists/<uuid:pk>/delete/", index.delete, name="delete"),
    path("lists/<uuid:pk>/", loading.sources, name="sources"),
    path("lists/<uuid:pk>/history/", loading.history, name="history"),
    path("lists/<uuid:pk>/load/", loading.load, name="load"),
    path("lists/<uuid:pk>/load/upload/", loading.upload, _TO_LOAD, name="load-upload"),
    path("lists/<uuid:pk>/undo/", loading.undo, name="undo"),
    path("lists/<uuid:pk>/operations/<int:operation>/", loading.operation, name="operation"),
    path("lists/<uuid:pk>/operations/<int:operation>/confirm/", loading.confirm, name="confirm"),
    path("lists/<uuid:pk>/operations/<int:operation>/cancel/", loading.cancel, name="cancel"),
    path("lists/<uuid:pk>/operations/<int:operation>/files/<str:name>", downloads.matches, name="matches"),
    path("lists/<uuid:pk>/entities/", entities.entities, name="entities"),
    path("lists/<uuid:pk>/entities/<path:entity>/", entities.entity, name="entity"),
    path("lists/<uuid:pk>/merged/", merged.merged, name="merged"),
    path("lists/<uuid:pk>/split/", entities.split, name="split"),
    path("lists/<uuid:pk>/join/", entities.join, name="join"),
    path("lists/<uuid:pk>/cells/", entities.edit_cell, name="edit-cell"),
    path("lists/<uuid:pk>/review/", teaching.questions, name="doubts"),
    path("lists/<uuid:pk>/review/patterns/", teaching.patterns, name="patterns"),
    path("lists/<uuid:pk>/rules/", teaching.rules, name="rules"),
    path("lists/<uuid:pk>/vocabulary/", teaching.vocabulary, name="vocabulary"),
    path("lists/<uuid:pk>/match/", matching.match, name="match"),
    path("lists/<uuid:pk>/match/file/", matching.match_file, name="match-file"),
    path("lists/<uuid:pk>/match/file/upload/", loading.upload, _TO_MATCH, name="match-upload"),
    path("lists/<uuid:pk>/downloads/", downloads.tab, name="downloads"),
    path("lists/<uuid:pk>/suppression/", suppression.page, name="suppression"),
    path("lists/<uuid:pk>/suppression/upload/", loading.upload, _TO_SUPPRESS, name="suppression-upload"),
    path("lists/<uuid:pk>/files/<str:name>", downloads.download, name="download"),
    path("lists/<uuid:pk>/settings/", settings.settings, name="settings"),
    path("lists/<uuid:pk>/rename/", settings.rename, name="rename"),
    path("lists/<uuid:pk>/refit/", settings.refit, name="refit"),
]
