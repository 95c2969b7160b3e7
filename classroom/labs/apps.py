from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "classroom.labs"

    def ready(self) -> None:
        from classroom.courses import signals
        from classroom.labs import notify, pool

        signals.assignment_published.connect(
            lambda assignment, **_: pool.keep_filled(assignment.version_id), weak=False
        )
        signals.access_changed.connect(notify.recheck_members)
