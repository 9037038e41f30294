from django.urls import path

from datasets.making import inventing, preparing

app_name = "making"
urlpatterns = [
    path("make/", inventing.people, name="people"),
    path("<uuid:pk>/mutate/", inventing.mutate, name="mutate"),
    path("<uuid:pk>/prepare/", preparing.prepare, name="prepare"),
]
