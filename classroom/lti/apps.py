from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "classroom.lti"
    verbose_name = "LMS"

    def ready(self) -> None:
        from classroom.courses.signals import memberships_merged
        from classroom.lti.enrolment import on_memberships_merged

        memberships_merged.connect(on_memberships_merged)
