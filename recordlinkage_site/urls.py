from django.urls import include, path

from recordlinkage_site.server.health import health

handler500 = "recordlinkage_site.server.full_disk.server_error"
urlpatterns = [
    path("health", health, name="health"),
    path("accounts/", include("recordlinkage_site.accounts.urls")),
    path("workers/", include("worker.urls")),
    path("api/", include("recordlinkage_site.api.urls")),
    path("", include("recordlinkage_site.teams.urls")),
    path("", include("privacy.urls")),
    path("", include("databases.urls")),
    path("experiments/", include("jobs.experiment_urls")),
    path("datasets/", include("datasets.urls")),
    path("", include("lists.urls")),
    path("", include("jobs.urls")),
]
