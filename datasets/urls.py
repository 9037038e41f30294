from django.urls import path

from datasets.views import browse, changes, generate, prepare, quality, tools, upload

app_name = "datasets"
urlpatterns = [
    path("", browse.listing, name="list"),
    path("upload/", upload.upload, name="upload"),
    path("<uuid:pk>/", browse.detail, name="detail"),
    path("<uuid:pk>/columns/", browse.columns, name="columns"),
    path("<uuid:pk>/quality/", quality.page, name="quality"),
    path("<uuid:pk>/quality/<str:table>.csv", quality.download, name="quality-table"),
    path("<uuid:pk>/settings/", browse.settings, name="settings"),
    path("<uuid:pk>/save/", changes.save, name="save"),
    path("<uuid:pk>/sheet/", changes.choose_sheet, name="sheet"),
    path("<uuid:pk>/read-again/", changes.read_again, name="read-again"),
    path("<uuid:pk>/delete/", changes.delete, name="delete"),
    path("make/", generate.people, name="people"),
    path("<uuid:pk>/mutate/", generate.mutate, name="mutate"),
    path("<uuid:pk>/prepare/", prepare.prepare, name="prepare"),
    path("<uuid:pk>/tools/", tools.tools, name="tools"),
    path("<uuid:pk>/geocode/", tools.geocode, name="geocode"),
    path("<uuid:pk>/geocoded.csv", tools.geocoded, name="geocoded"),
    path("<uuid:pk>/encode/", tools.encode, name="encode"),
]
