from django.apps import AppConfig
from django.db.models.signals import pre_delete


class DatabasesConfig(AppConfig):
    name = "databases"

    def ready(self) -> None:
        from databases.services import sources, writing
        from lists.services import performing
        from privacy.signals import erased

        performing.READERS[sources.READER] = sources.read
        performing.written.connect(sources.note_load)
        performing.written.connect(writing.after_operation)
        erased.connect(sources.redact)
        pre_delete.connect(writing.withdraw, sender="databases.WriteBack")
