from django.apps import AppConfig
from django.db.models.signals import pre_delete


class DatabasesConfig(AppConfig):
    name = "databases"

    def ready(self) -> None:
        from databases.services import sources, writing
        from lists.services import operations
        from privacy.signals import erased

        operations.READERS[sources.READER] = sources.read
        operations.written.connect(sources.note_load)
        operations.written.connect(writing.after_operation)
        erased.connect(sources.redact)
        pre_delete.connect(writing.withdraw, sender="databases.WriteBack")
