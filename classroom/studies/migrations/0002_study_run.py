import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]

    operations = [
        migrations.RenameModel("Replay", "StudyRun"),
        migrations.AlterField(
            "studyrun",
            "study",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="studies.study"
            ),
        ),
    ]
