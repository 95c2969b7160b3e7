from typing import Any

from django.db import migrations


def hide_merged_entries(apps: Any, schema_editor: Any) -> None:
    """Earlier releases renamed and dropped them. The audit trail names the entry that stayed."""
    people = apps.get_model("courses", "Membership").objects
    entries = apps.get_model("courses", "AuditEntry").objects
    for left in people.filter(name__endswith=" (merged)", status="dropped", user=None):
        text = f"Merged with {left.name.removesuffix(' (merged)')}."
        kept = set(
            entries.filter(course=left.course_id, text=text).values_list("student", flat=True)
        )
        if len(kept) == 1:
            people.filter(pk=left.pk).update(merged_into=kept.pop())


class Migration(migrations.Migration):
    dependencies = [("courses", "0002_merged_entries_and_makers")]
    operations = [migrations.RunPython(hide_merged_entries, migrations.RunPython.noop)]
