from django.urls import path

from jobs.review import screen, views

urlpatterns = [
    path("review/", views.tab, name="review"),
    path("review/answer/", views.answer, name="answer"),
    path("review/undo/", views.undo, name="undo"),
    path("review/learn/", views.learn, name="learn"),
    path("review/import/", views.import_file, name="import-decisions"),
    path("review/leave/", screen.leave, name="review-leave"),
    path("review/<slug:pile>/", screen.screen, name="review-screen"),
    path("review/<slug:pile>/step/", screen.step, name="review-step"),
    path("entities/<int:number>/split/", views.split, name="split"),
    path("join/<int:one>/", views.partners, name="partners"),
    path("join/", views.join, name="join"),
]
