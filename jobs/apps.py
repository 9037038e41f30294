from django.apps import AppConfig
from django.db.models.signals import pre_delete


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from jobs.services import outputs, truth

        # The datasets app can't import this one, so it can't tell a job that one of its files is going.
        pre_delete.connect(truth.drop_truth, sender="datasets.Dataset")
        pre_delete.connect(outputs.drop_suppression_list, sender="datasets.Dataset")
