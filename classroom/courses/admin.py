"""Site administrators repair access here. Teaching happens on the course's own pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from classroom.courses.actions import announce_access_change
from classroom.courses.archiving import refuse_if_archived
from classroom.courses.forms import CourseForm
from classroom.courses.models import Assignment, AuditEntry, Course, Membership, Role


class PartOfCourseAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """An archived course's rows are deleted only along with the course or their person."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and obj.course.archived) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        stays = obj and obj.course.archived and self.is_on_own_page(request)
        return not stays and super().has_delete_permission(request, obj)

    def is_on_own_page(self, request: HttpRequest) -> bool:
        """Whether the request is about this model, and not a deletion that cascades to it."""
        assert request.resolver_match
        return str(request.resolver_match.url_name).startswith(f"courses_{self.opts.model_name}_")


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Course)
class CourseAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = CourseForm
    list_display = ["title", "term", "archived", "created_at"]
    list_filter = ["archived"]
    search_fields = ["title", "term"]
    view_on_site = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A course needs a sandbox and an instructor, which “New course” gives it."""
        return False


@admin.register(Membership)
class MembershipAdmin(PartOfCourseAdmin):
    list_display = ["name", "course", "role", "status", "user"]
    list_filter = ["role", "status"]
    list_select_related = ["course", "user"]
    search_fields = ["name", "email", "login", "student_id", "user__username", "course__title"]
    raw_id_fields = ["user"]
    fields = ["course", "user", "name", "role", "status", "email", "login", "student_id"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["course"] if obj else []

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        # An instructor may be added even then, or nobody could reopen a course that has none.
        if obj.role != Role.INSTRUCTOR:
            refuse_if_archived(obj.course)
        super().save_model(request, obj, form, change)
        announce_access_change([obj.pk])
        if form.changed_data:
            text = _("As a site administrator, changed this membership: %(role)s, %(status)s.")
            own = _("As a site administrator, set their own membership: %(role)s, %(status)s.")
            if obj.user_id == request.user.pk:
                # An entry about a membership would be deleted with it.
                _audit(request, obj, own, about=None)
            else:
                _audit(request, obj, text, about=obj)

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        self.delete_queryset(request, Membership.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> None:
        text = _("As a site administrator, deleted a membership: %(role)s, %(status)s.")
        for membership in queryset:
            _audit(request, membership, text, about=None)
        queryset.delete()


def _audit(request: HttpRequest, changed: Membership, text: str, about: Membership | None) -> None:
    state = {"role": changed.get_role_display(), "status": changed.get_status_display()}
    changed.course.audit_entries.create(actor_id=request.user.pk, student=about, text=text % state)


@admin.register(Assignment)
class AssignmentAdmin(ReadOnlyAdmin, PartOfCourseAdmin):
    list_display = ["title", "course", "kind", "published", "due_at"]
    list_filter = ["kind", "published"]
    list_select_related = ["course"]
    search_fields = ["title", "course__title"]
    view_on_site = False

    def has_delete_permission(self, request: HttpRequest, obj: Assignment | None = None) -> bool:
        """Every course has a sandbox."""
        stays = obj and not obj.is_graded and self.is_on_own_page(request)
        return not stays and super().has_delete_permission(request, obj)


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin, PartOfCourseAdmin):
    list_display = ["at", "course", "actor", "student", "text"]
    list_select_related = ["course", "actor", "student"]
    search_fields = ["text", "course__title", "student__name"]

    def has_delete_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return not self.is_on_own_page(request) and super().has_delete_permission(request, obj)
