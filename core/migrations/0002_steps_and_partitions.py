import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="task",
            name="step",
            field=models.CharField(
                choices=[
                    ("read", "Reading a file"),
                    ("plan", "Planning"),
                    ("compare", "Comparing"),
                    ("finish", "Finishing"),
                    ("conclude", "Updating a result"),
                    ("help", "Helping another worker"),
                    ("preview", "Counting pairs"),
                    ("quality", "Checking quality"),
                    ("list", "Working on a list"),
                    ("search", "Searching for a person"),
                    ("erase", "Erasing a person"),
                    ("write-back", "Writing a crosswalk"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Partition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.UUIDField(db_index=True)),
                ("folder", models.CharField(max_length=200)),
                ("stage", models.CharField(max_length=50)),
                ("number", models.PositiveSmallIntegerField()),
                ("file", models.CharField(blank=True, max_length=300)),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="partitions",
                        to="core.task",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("folder", "stage", "number"), name="claimed_once")
                ],
            },
        ),
    ]
