import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="accesscode",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="courses.membership",
            ),
        ),
        migrations.AddField(
            model_name="joinlink",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="courses.membership",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="courses.membership",
            ),
        ),
        migrations.AddField(
            model_name="section",
            name="by_hand",
            field=models.BooleanField(default=False),
        ),
    ]
