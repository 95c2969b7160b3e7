from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0003_hand_ins"),
    ]

    operations = [
        migrations.AddField(
            model_name="standing",
            name="revision",
            field=models.BigIntegerField(default=0),
        ),
    ]
