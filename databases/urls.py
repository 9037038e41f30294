from django.urls import path

from databases.views import connections, of_list

app_name = "databases"
urlpatterns = [
    path("connections/", connections.index, name="connections"),
    path("connections/new/", connections.edit, name="new"),
    path("connections/<uuid:pk>/", connections.edit, name="edit"),
    path("connections/<uuid:pk>/delete/", connections.delete, name="delete"),
    path("lists/<uuid:pk>/database-sources/", of_list.connect, name="connect"),
    path("lists/<uuid:pk>/database-sources/<str:source>/", of_list.change_source, name="source"),
    path("lists/<uuid:pk>/write-back/", of_list.write_back, name="write-back"),
]
