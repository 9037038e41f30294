from django.urls import path

from datasets.views import generate, prepare, tools

app_name = "making"
urlpatterns = [
    path("make/", generate.people, name="people"),
    path("<uuid:pk>/mutate/", generate.mutate, name="mutate"),
    path("<uuid:pk>/prepare/", prepare.prepare, name="prepare"),
    path("<uuid:pk>/tools/", tools.tools, name="tools"),
    path("<uuid:pk>/geocode/", tools.geocode, name="geocode"),
    path("<uuid:pk>/geocoded.csv", tools.geocoded, name="geocoded"),
    path("<uuid:pk>/encode/", tools.encode, name="encode"),
]
