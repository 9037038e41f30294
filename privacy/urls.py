from django.urls import path

from privacy.views import requests, retention

app_name = "privacy"
urlpatterns = [
    path("requests/", requests.start, name="start"),
    path("requests/<uuid:pk>/", requests.detail, name="request"),
    path("requests/<uuid:pk>/export/", requests.export, name="export"),
    path("requests/<uuid:pk>/erase/", requests.erase, name="erase"),
    path("requests/<uuid:pk>/try-again/", requests.try_again, name="try-again"),
    path("retention/", retention.settings, name="retention"),
]
