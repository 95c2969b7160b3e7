from classroom.accounts.models import User
from classroom.courses.actions import audit
from classroom.courses.models import AuditEntry, Course
from tests.teaching.classes import signed_in


def test_the_audit_trail_and_the_sandbox_go_only_with_their_course(school):
    admin = signed_in(User.objects.create_superuser("administrator"))
    audit(school.instructor, "Something happened.")
    rows = {"auditentry": AuditEntry.objects.first(), "assignment": school.course.sandbox}
    for name, row in rows.items():
        admin.post(f"/admin/courses/{name}/{row.pk}/delete/", {"post": "yes"})
        in_bulk = {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"}
        admin.post(f"/admin/courses/{name}/", in_bulk)
        assert type(row).objects.filter(pk=row.pk).exists(), name
    admin.post(f"/admin/courses/course/{school.course.pk}/delete/", {"post": "yes"})
    assert not Course.objects.exists()


def test_an_archived_courses_people_and_assignments_cannot_be_changed(school):
    admin = signed_in(User.objects.create_superuser("administrator"))
    student, assignment = school.add("student"), school.assignment
    Course.objects.update(archived=True)
    fields = {"course": school.course.pk, "name": "New", "role": "student", "status": "active"}
    for page in (f"membership/{student.pk}/change", "membership/add"):
        assert admin.post(f"/admin/courses/{page}/", fields).status_code == 403
    for page in (f"membership/{student.pk}", f"assignment/{assignment.pk}"):
        assert admin.post(f"/admin/courses/{page}/delete/", {"post": "yes"}).status_code == 403
    assert admin.post(f"/admin/courses/course/{school.course.pk}/delete/", {"post": "yes"}).url
