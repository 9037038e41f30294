from django.urls import include, path

from jobs.views import actions, browse, dashboard, downloads, explain, overview, wizard

app_name = "jobs"
urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("jobs/new/", wizard.new, name="new"),
    path("jobs/sample/", actions.sample, name="sample"),
    path("jobs/<uuid:pk>/setup/", wizard.review, name="review-settings"),
    path("jobs/<uuid:pk>/setup/<slug:slug>/", wizard.step, name="step"),
    path("jobs/<uuid:pk>/setup/<slug:slug>/upload/", wizard.upload, name="upload"),
    path("jobs/<uuid:pk>/setup/<slug:slug>/try/", wizard.trial, name="trial"),
    path("jobs/<uuid:pk>/run/", actions.run, name="run"),
    path("jobs/<uuid:pk>/cancel/", actions.cancel, name="cancel"),
    path("jobs/<uuid:pk>/copy/", actions.copy, name="copy"),
    path("jobs/<uuid:pk>/rename/", actions.rename, name="rename"),
    path("jobs/<uuid:pk>/adjust/", actions.adjust, name="adjust"),
    path("jobs/<uuid:pk>/delete/", actions.delete, name="delete"),
    path("jobs/<uuid:pk>/", overview.overview, name="overview"),
    path("jobs/<uuid:pk>/settings/", overview.settings, name="settings"),
    path("jobs/<uuid:pk>/pairs/", browse.pairs, name="pairs"),
    path("jobs/<uuid:pk>/pairs/<int:one>/<int:other>/", explain.pair, name="pair"),
    path("jobs/<uuid:pk>/why-not/", explain.why_not, name="why-not"),
    path("jobs/<uuid:pk>/model/", explain.model, name="model"),
    path("jobs/<uuid:pk>/entities/", browse.entities, name="entities"),
    path("jobs/<uuid:pk>/entities/<int:number>/", browse.entity, name="entity"),
    path("jobs/<uuid:pk>/downloads/", overview.downloads, name="downloads"),
    path("jobs/<uuid:pk>/files/<str:name>", downloads.download, name="download"),
    path("jobs/<uuid:pk>/", include("jobs.review.urls")),
    path("jobs/<uuid:pk>/", include("jobs.finishing.urls")),
]
