from django.apps import AppConfig


class WorkerConfig(AppConfig):
    name = "worker"

    def ready(self) -> None:
        from worker.celery import app

        # The apps below this one send messages through Celery's default app, from any thread.
        app.set_default()
