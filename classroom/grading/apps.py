from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "classroom.grading"

    def ready(self) -> None:
        from classroom.courses.signals import terms_changed
        from classroom.grading.counting import on_terms_changed

        terms_changed.connect(on_terms_changed)
