from typing import Any

from django.db import migrations


def queue_runs(apps: Any, _editor: Any) -> None:
    tasks = apps.get_model("background", "Task").objects
    for run in apps.get_model("studies", "StudyRun").objects.filter(outcome=None):
        name = "studies.replay" if run.study.course_id else "studies.sweep"
        tasks.create(name=name, args=[run.pk])


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_study_run"), ("background", "0002_task_names")]

    operations = [
        migrations.RemoveField("studyrun", "free_at"),
        migrations.RunPython(queue_runs, migrations.RunPython.noop),
    ]
