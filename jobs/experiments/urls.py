from django.urls import path

from jobs.experiments import views

app_name = "experiments"
urlpatterns = [
    path("", views.listing, name="list"),
    path("new/", views.new, name="new"),
    path("study/", views.start_study, name="study"),
    path("compare/", views.compare, name="compare"),
    path("disagreement/", views.disagreement, name="disagreement"),
    path("<uuid:pk>/", views.detail, name="detail"),
    path("<uuid:pk>/cancel/", views.cancel, name="cancel"),
    path("<uuid:pk>/delete/", views.delete, name="delete"),
]
