from django.urls import path

from worker import views

app_name = "worker"
urlpatterns = [path("", views.overview, name="overview")]
