from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("worker", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="worker",
            name="machine",
            field=models.CharField(default="", max_length=300),
        ),
    ]
