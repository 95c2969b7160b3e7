from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("lti", "0002_column_link_id"),
    ]

    operations = [
        migrations.AddField(
            model_name="context",
            name="product",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AddField(
            model_name="member",
            name="roster_role",
            field=models.CharField(max_length=16, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="submitted_at",
            field=models.DateTimeField(null=True),
        ),
    ]
