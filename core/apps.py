from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import pre_delete


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from core import ballast
        from core.models.sharing import owned_models
        from core.services import subjects

        connection_created.connect(ballast.attach)
        for model in owned_models():
            pre_delete.connect(subjects.remove_belongings, sender=model)
