from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_restore_opt_outs")]

    operations = [migrations.RenameField("run", "settled_json", "resolved_spec_json")]
