from django.apps import AppConfig
from django.db.models.signals import pre_delete


class ListsConfig(AppConfig):
    name = "lists"

    def ready(self) -> None:
        from lists.services import lifecycle

        pre_delete.connect(lifecycle.drop_dataset, sender="datasets.Dataset")
