from django.db import migrations

MOVED = (
    "comparisons", "dataset_a", "dataset_b", "doing", "finished", "histogram", "planned", "progress",
    "result_files", "result_folder", "result_revision", "result_spec_json", "scores_file", "seconds_left",
    "set_aside", "settled_json", "shards", "started", "summary", "timings",
)  # fmt: skip


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_fill_runs_and_inputs")]

    operations = [migrations.RemoveField("job", name) for name in MOVED]
