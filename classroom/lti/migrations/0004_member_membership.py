from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("lti", "0003_roster_role_and_submissions")]
    operations = [migrations.RenameField("member", "place", "membership")]
