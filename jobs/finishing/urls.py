from django.urls import path

from jobs.finishing import accuracy_pages, best_level, merged_pages, update_pages

urlpatterns = [
    path("accuracy/", accuracy_pages.accuracy, name="accuracy"),
    path("costs/", accuracy_pages.costs, name="costs"),
    path("best-level/", best_level.use_best_level, name="use-best-level"),
    path("merged/", merged_pages.merged, name="merged"),
    path("merged/rules/", merged_pages.rules, name="merge-rules"),
    path("save/", merged_pages.save, name="save-as-dataset"),
    path("changes/", update_pages.changes, name="changes"),
    path("update/", update_pages.update, name="update"),
    path("update/upload/", update_pages.upload, name="update-upload"),
]
