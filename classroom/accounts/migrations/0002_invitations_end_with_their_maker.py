import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def delete_orphans(apps, schema_editor):
    """Their makers were deleted. A site without an administrator prints a new link as it starts."""
    apps.get_model("accounts", "Invitation").objects.filter(created_by=None, used_at=None).delete()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="invitation",
            name="created_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RunPython(delete_orphans, migrations.RunPython.noop),
    ]
