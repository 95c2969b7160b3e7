from typing import Any

from django.db import migrations


def queue_forgetting(apps: Any, _editor: Any) -> None:
    labs, task = apps.get_model("labs", "Lab").objects, apps.get_model("background", "Task")
    ids = labs.values_list("pk", flat=True)
    task.objects.bulk_create(task(name="labs.forget_hidden_input", args=[pk]) for pk in ids)


class Migration(migrations.Migration):
    dependencies = [("labs", "0001_initial"), ("background", "0002_task_names")]

    operations = [
        migrations.RemoveField("lab", "suspect_step"),
        migrations.RenameField("lab", "suspect_tries", "deaths"),
        migrations.RunPython(queue_forgetting, migrations.RunPython.noop),
    ]
