from django.apps import AppConfig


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
