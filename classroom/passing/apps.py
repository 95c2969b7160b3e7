from django.apps import AppConfig
from django.db.models.signals import pre_save


class PassingConfig(AppConfig):
    name = "classroom.passing"

    def ready(self) -> None:
        from classroom.courses.models import Course
        from classroom.courses.signals import memberships_merged
        from classroom.passing import certificates

        pre_save.connect(certificates.before_archiving, Course)
        memberships_merged.connect(certificates.on_merged)
