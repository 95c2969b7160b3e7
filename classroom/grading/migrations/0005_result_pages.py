from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0004_standing_revision"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="pages",
            field=models.BinaryField(default=b""),
        ),
    ]
