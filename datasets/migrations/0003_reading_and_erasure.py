from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0002_leave_to_core"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="encoding",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="dataset",
            name="header_row",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="upload_removed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="dataset",
            name="erased_rows",
            field=models.JSONField(default=list),
        ),
    ]
