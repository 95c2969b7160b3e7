from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "classroom.lti"
    verbose_name = "LMS"

    def ready(self) -> None:
        from classroom.courses.signals import places_merged
        from classroom.lti.places import on_places_merged

        places_merged.connect(on_places_merged)
