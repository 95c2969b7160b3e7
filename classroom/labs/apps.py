from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "classroom.labs"

    def ready(self) -> None:
        from classroom.courses import signals
        from classroom.labs import material, moving, notify, pool

        signals.assignment_published.connect(pool.fill_for)
        signals.site_changed.connect(moving.site_changed)
        signals.access_changed.connect(notify.recheck_members)
        signals.course_copied.connect(material.copy)
