from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "classroom.grading"

    def ready(self) -> None:
        from classroom.courses.signals import terms_changed, zone_changed
        from classroom.grading import grader
        from classroom.grading.counting import on_terms_changed, on_zone_changed
        from classroom.labs.feedback import register_grader

        register_grader(grader)
        terms_changed.connect(on_terms_changed)
        zone_changed.connect(on_zone_changed)
