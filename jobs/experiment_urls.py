from django.urls import path

from jobs.views import experiments

app_name = "experiments"
urlpatterns = [
    path("", experiments.listing, name="list"),
    path("new/", experiments.new, name="new"),
    path("study/", experiments.start_study, name="study"),
    path("compare/", experiments.compare, name="compare"),
    path("disagreement/", experiments.disagreement, name="disagreement"),
    path("<uuid:pk>/", experiments.detail, name="detail"),
    path("<uuid:pk>/cancel/", experiments.cancel, name="cancel"),
    path("<uuid:pk>/delete/", experiments.delete, name="delete"),
]
