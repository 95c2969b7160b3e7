from django.apps import apps

from classroom.accounts.models import User
from classroom.grading.adjustments import override
from classroom.ops.personal_data import delete_person, find_person
from tests.teaching.classes import signed_in


def tables_that_say(word):
    return {
        model._meta.label
        for model in apps.get_models()
        if word in str(list(model._base_manager.values())).lower()
    }


def test_no_table_names_a_deleted_person(school):
    student = school.add("Leaver", email="leaver@example.edu", login="leaver")
    school.run(student, "one")
    override(school.assignment, student, 1, "Seen", school.instructor)
    to_one = {"kind": "wall", "student": student.pk}
    school.post("inject", school.assignment, query=to_one, message="Hello", to="student")
    admin = signed_in(User.objects.create_superuser("administrator"))
    admin.post(f"/admin/accounts/user/{student.user_id}/change/", {"username": "leaver"})
    assert {"admin.LogEntry", "courses.AuditEntry"} <= tables_that_say("leaver")
    delete_person(find_person("leaver"))
    assert tables_that_say("leaver") == set()
