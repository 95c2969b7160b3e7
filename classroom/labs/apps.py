from collections.abc import Iterable

from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "classroom.labs"

    def ready(self) -> None:
        from classroom.courses import signals
        from classroom.courses.models import Assignment
        from classroom.labs.notify import recheck_members
        from classroom.labs.pool import keep_filled

        def fill_pool(assignment: Assignment, **_: object) -> None:
            keep_filled(assignment.version_id)

        def close_sockets(membership_ids: Iterable[int], **_: object) -> None:
            recheck_members(membership_ids)

        signals.assignment_published.connect(fill_pool, weak=False)
        signals.access_changed.connect(close_sockets, weak=False)
