"""Give up the tables that belong to the app `core` from here on. Its first migration takes them over."""

from django.db import migrations

# Each model, and the name of its table in `core`. A model comes before those that it points at.
TABLES = {
    "AuditEvent": "core_auditevent",
    "Litter": "core_pendingdeletion",
    "Loan": "core_derivedgrant",
    "Share": "core_share",
    "Task": "core_task",
    "Team": "core_team",
}


class Migration(migrations.Migration):
    dependencies = [("datasets", "0001_initial")]

    operations = [
        *(migrations.AlterModelTable(model, table) for model, table in TABLES.items()),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel(model) for model in TABLES]
        ),
    ]
