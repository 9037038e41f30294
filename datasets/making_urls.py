from django.urls import path

from datasets.views import generate, prepare

app_name = "making"
urlpatterns = [
    path("make/", generate.people, name="people"),
    path("<uuid:pk>/mutate/", generate.mutate, name="mutate"),
    path("<uuid:pk>/prepare/", prepare.prepare, name="prepare"),
]
