from django.apps import AppConfig
from django.db.models.signals import pre_delete


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from jobs.services import commands

        # The datasets app can't import this one, so it can't tell a job that its truth file is going.
        pre_delete.connect(commands.drop_truth, sender="datasets.Dataset")
