"""Tasks were stored under the path of their function, which could therefore never move."""

from typing import Any

from django.db import migrations, models

NAMES = {
    "classroom.authoring.library.prove": "authoring.prove",
    "classroom.demo.work_as_classmate": "demo.work_as_classmate",
    "classroom.grading.regrading.apply": "grading.apply_regrade",
    "classroom.grading.regrading.compare": "grading.compare_regrade",
    "classroom.grading.regrading.search": "grading.search_for_regrade",
    "classroom.labs.grader.record_step": "grading.record_step",
    "classroom.labs.pool.add_variant": "labs.add_variant",
    "classroom.lti.roster.sync_roster": "lti.sync_roster",
    "classroom.lti.schedule.take_grades_turn": "lti.return_grades",
    "classroom.ops.retention.clean_up": "ops.clean_up",
    "classroom.rosters.joining.mail_proof": "rosters.mail_proof",
}
# These only paced or woke a worker.
OBSOLETE = ["time.sleep", "classroom.studies.replaying.wake"]


def name_tasks(apps: Any, _editor: Any) -> None:
    tasks = apps.get_model("background", "Task").objects
    tasks.filter(name__in=OBSOLETE).delete()
    for path, name in NAMES.items():
        tasks.filter(name=path).update(name=name)
    # A third argument held evidence, which the task now collects from the journal.
    for task in tasks.filter(name="grading.record_step"):
        tasks.filter(pk=task.pk).update(args=task.args[:2])


class Migration(migrations.Migration):
    dependencies = [("background", "0001_initial")]

    operations = [
        migrations.RenameField("task", "function", "name"),
        # The default lets a restore take this migration back.
        migrations.AlterField("task", "kwargs", models.JSONField(default=dict)),
        migrations.RemoveField("task", "kwargs"),
        migrations.RunPython(name_tasks, migrations.RunPython.noop),
    ]
